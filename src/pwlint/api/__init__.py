"""All that a rule may import."""

from pwlint.api.rule import Finding, Rule
from pwlint.fixes import (
    AddAwait,
    AddKey,
    AddOption,
    AppendToValue,
    CallMatcher,
    Edit,
    Fix,
    MoveOption,
    RemoveModifier,
    RemoveStatement,
    RenameOption,
    UseMatcher,
)
from pwlint.model.accesses import Access, Axis, Meeting
from pwlint.model.attachments import copied_file, earlier_namesake, secret_in
from pwlint.model.captures import capture_modes
from pwlint.model.configs import Config, Destination, Option, capture_mode, is_unstable
from pwlint.model.executions import Execution
from pwlint.model.files import SharedFile, Wipe, is_in_test_folder
from pwlint.model.flakes import fails_on
from pwlint.model.folders import FolderClash, holds_raw_url, leaves_folder, missing_folder
from pwlint.model.jobs import CiJob
from pwlint.model.launches import Launch, Project
from pwlint.model.ordering import Dependency, LateCleanup
from pwlint.model.overwrites import Overwrite
from pwlint.model.records import SharedRecord, wraps_round
from pwlint.model.reporters import RESULT_KINDS, Export, Reporter
from pwlint.model.resources import callers, listing, values_for
from pwlint.model.schedule import can_overlap
from pwlint.model.sharing import Contended
from pwlint.model.singletons import Disturbance
from pwlint.model.suite import Suite
from pwlint.model.workflows import Artifact, Workflow, missed_paths, wiped_outputs
from pwlint.source import Note, Site
from pwlint.trace.effects import (
    Attach,
    Bypass,
    Call,
    Check,
    Drop,
    Effect,
    ExpectedFailure,
    FileEffect,
    Handle,
    Inherit,
    KeyedStore,
    Listen,
    OutputPath,
    Override,
    PoolPick,
    Position,
    RecordEffect,
    Region,
    Snapshot,
    Throw,
    Work,
)
from pwlint.trace.files import FUNCTION, Declaration, Routine, Setting
from pwlint.trace.operators import without
from pwlint.trace.pipelines import Step, may_vary, readable
from pwlint.trace.python_names import REDEFINITION, SKIP_CALL, SKIP_MARK, name_at
from pwlint.trace.sites import ASYNC_FUNCTION, LISTENERS, SLEEP, CallSite, DroppedPromise
from pwlint.trace.terms import Hole, Term, describe, kinds, operations, pieces

__all__ = [
    "ASYNC_FUNCTION",
    "FUNCTION",
    "LISTENERS",
    "REDEFINITION",
    "RESULT_KINDS",
    "SKIP_CALL",
    "SKIP_MARK",
    "SLEEP",
    "Access",
    "AddAwait",
    "AddKey",
    "AddOption",
    "AppendToValue",
    "Artifact",
    "Attach",
    "Axis",
    "Bypass",
    "Call",
    "CallMatcher",
    "CallSite",
    "Check",
    "CiJob",
    "Config",
    "Contended",
    "Declaration",
    "Dependency",
    "Destination",
    "Disturbance",
    "Drop",
    "DroppedPromise",
    "Edit",
    "Effect",
    "Execution",
    "ExpectedFailure",
    "Export",
    "FileEffect",
    "Finding",
    "Fix",
    "FolderClash",
    "Handle",
    "Hole",
    "Inherit",
    "KeyedStore",
    "LateCleanup",
    "Launch",
    "Listen",
    "Meeting",
    "MoveOption",
    "Note",
    "Option",
    "OutputPath",
    "Override",
    "Overwrite",
    "PoolPick",
    "Position",
    "Project",
    "RecordEffect",
    "Region",
    "RemoveModifier",
    "RemoveStatement",
    "RenameOption",
    "Reporter",
    "Routine",
    "Rule",
    "Setting",
    "SharedFile",
    "SharedRecord",
    "Site",
    "Snapshot",
    "Step",
    "Suite",
    "Term",
    "Throw",
    "UseMatcher",
    "Wipe",
    "Work",
    "Workflow",
    "callers",
    "can_overlap",
    "capture_mode",
    "capture_modes",
    "copied_file",
    "describe",
    "earlier_namesake",
    "fails_on",
    "holds_raw_url",
    "is_in_test_folder",
    "is_unstable",
    "kinds",
    "leaves_folder",
    "listing",
    "may_vary",
    "missed_paths",
    "missing_folder",
    "name_at",
    "operations",
    "pieces",
    "readable",
    "secret_in",
    "values_for",
    "wiped_outputs",
    "without",
    "wraps_round",
]
