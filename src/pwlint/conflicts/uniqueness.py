"""Which executions a name tells apart."""

from __future__ import annotations

from functools import lru_cache

from pwlint.conflicts.pairing import Axis
from pwlint.schedule.launches import Launch
from pwlint.summary.effects import MORE_THAN_ANY_RUN_STARTS
from pwlint.summary.terms import REMEMBERED_TERMS, Term, kinds, operations

TELLS_APART: dict[Axis, frozenset[str]] = {
    "test": frozenset({"title", "titlePath", "testId"}),
    "project": frozenset({"project", "testId"}),
    "repeat": frozenset({"repeat", "testId"}),
    "retry": frozenset({"retry"}),
    "shard": frozenset({"sharding", "testId"}),
    "worker": frozenset({"workerIndex", "parallelIndex"}),
}


@lru_cache(maxsize=REMEMBERED_TERMS)
def names_a_test(spelling: Term) -> bool:
    """Whether the spelling differs between any two tests, in one project or in two."""
    return all(kinds(spelling) & TELLS_APART[axis] for axis in ("test", "project"))


def wraps_round(name: Term, launch: Launch) -> bool:
    """Whether it holds `workerIndex` modulo a number that a run's processes can reach, outside a pool."""
    if launch.workers == 1 or launch.runner.has_fixed_workers or any(operations(name, "get")):
        return False
    return any(
        "workerIndex" in kinds(remainder)
        and not (
            isinstance(remainder.args[1], (int, float)) and remainder.args[1] >= MORE_THAN_ANY_RUN_STARTS
        )
        for remainder in operations(name, "%")
    )
