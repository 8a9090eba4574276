"""All that a rule may import."""

from pwlint.api.rule import Finding, Rule
from pwlint.model.accesses import Access, Axis, Meeting
from pwlint.model.executions import Execution
from pwlint.model.files import SharedFile, Wipe
from pwlint.model.launches import Launch, Project
from pwlint.model.overwrites import Overwrite
from pwlint.model.records import SharedRecord
from pwlint.model.resources import callers, listing, values_for
from pwlint.model.suite import Suite
from pwlint.source import Note, Site
from pwlint.trace.effects import Attach, Drop, Effect, FileEffect, KeyedStore, RecordEffect, Region
from pwlint.trace.files import Routine, Setting
from pwlint.trace.terms import Term, describe, kinds

__all__ = [
    "Access",
    "Attach",
    "Axis",
    "Drop",
    "Effect",
    "Execution",
    "FileEffect",
    "Finding",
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
