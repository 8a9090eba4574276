"""The locks that a test asks for, and those that keep two executions apart."""

from __future__ import annotations

from operator import attrgetter

from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import Launch
from pwlint.source import Site
from pwlint.summary.effects import NOWHERE
from pwlint.summary.file_summary import Declaration, FileSummary, Group, Test
from pwlint.summary.terms import Term

EXCLUSIVE = "-exclusive-"


def has_locks(summary: FileSummary) -> bool:
    return any(map(attrgetter("locks"), summary.tests)) or any(
        group.locks or group.configured_locks for group in summary.groups
    )


def asked_locks(launch: Launch, summary: FileSummary, test: Test) -> frozenset[Term]:
    return frozenset(lock for part in (*summary.ancestors(test), test) for lock in _declared(launch, part))


def _declared(launch: Launch, part: Declaration) -> list[Term]:
    if isinstance(part, Group) and launch.has("lock in describe.configure"):
        return [*part.locks, *part.configured_locks]
    return part.locks if launch.has("lock") else []


def separating_locks(one: Execution, other: Execution) -> frozenset[Term]:
    """Those that both hold, and the exclusive one if either does."""
    common = one.locks & other.locks
    is_alone = (EXCLUSIVE in one.locks or EXCLUSIVE in other.locks) and one.launch.has("exclusive lock")
    return common | {EXCLUSIVE} if is_alone else common


def lock_site(lock: Term, one: Execution, other: Execution) -> Site:
    """The nearest declaration that asks for it, which may be another test of the job."""
    run = one if lock in one.locks else other
    own = (run.test, *run.summary.ancestors(run.test)[::-1]) if run.test else ()
    declared = (*own, *run.summary.tests, *run.summary.groups)
    return next((part.site for part in declared if lock in _declared(run.launch, part)), NOWHERE)
