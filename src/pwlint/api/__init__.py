"""All that a rule may import."""

from pwlint.api.rule import Finding, Rule
from pwlint.fixes import AddAwait, Edit, Fix
from pwlint.model.accesses import Access, Axis, Meeting
from pwlint.model.executions import Execution
from pwlint.model.files import SharedFile, Wipe
from pwlint.model.launches import Launch, Project
from pwlint.model.overwrites import Overwrite
from pwlint.model.records import SharedRecord
from pwlint.model.resources import callers, listing, values_for
from pwlint.model.suite import Suite
from pwlint.source import Note, Site
from pwlint.trace.effects import Attach, Call, Drop, Effect, FileEffect, KeyedStore, RecordEffect, Region
from pwlint.trace.files import Routine, Setting
from pwlint.trace.terms import Term, describe, kinds

__all__ = [
    "Access",
    "AddAwait",
    "Attach",
    "Axis",
    "Call",
    "Drop",
    "Edit",
    "Effect",
    "Execution",
    "FileEffect",
    "Finding",
    "Fix",
    "KeyedStore",
    "Launch",
    "Meeting",
    "Note",
    "Overwrite",
    "Project",
    "RecordEffect",
    "Region",
    "Routine",
    "Rule",
    "Setting",
    "SharedFile",
    "SharedRecord",
    "Site",
    "Suite",
    "Term",
    "Wipe",
    "callers",
    "describe",
    "kinds",
    "listing",
    "values_for",
]
