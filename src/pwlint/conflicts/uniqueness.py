"""Which executions a name tells apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from pwlint.conflicts.pairing import Axis
from pwlint.schedule.launches import Launch
from pwlint.summary.effects import MORE_THAN_ANY_RUN_STARTS
from pwlint.summary.terms import REMEMBERED_TERMS, TODAY, Hole, Op, Term, kinds, operations

TELLS_APART: dict[Axis, frozenset[str]] = {
    "test": frozenset({"title", "titlePath", "testId"}),
    "project": frozenset({"project", "testId"}),
    "repeat": frozenset({"repeat", "testId"}),
    "retry": frozenset({"retry"}),
    "shard": frozenset({"sharding", "testId"}),
    "worker": frozenset({"workerIndex", "parallelIndex"}),
}
_ALWAYS_COARSE = re.compile(r"\.get(?:UTC)?(?:Day|Hours|Minutes)|date|choice")
_FINE_FORMAT = re.compile(r"%[SsfcTX]")
_KEEP_ALL = frozenset({"concat", "from", "list", "parents", "record"})
_UP_TO_MINUTES = len("2000-01-01T00:00")
_FEWEST_CHOICES = 1000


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


def fine_holes(term: Term) -> Iterator[Hole]:
    """The holes that keep enough of their value to tell executions apart."""
    if type(term) is Hole and term != TODAY:
        yield term
    elif type(term) is Op and term.traits and (term.name in _KEEP_ALL or not _is_coarse(term)):
        for arg in term.args:
            if type(arg) is not str:
                yield from fine_holes(arg)


def _is_coarse(term: Op) -> bool:
    match term:
        case Op(".slice" | ".substring" | ".substr", (Op(".toISOString"), 0, int(end))):
            return end <= _UP_TO_MINUTES
        case Op("strftime" | ".formatted", (_, str(pattern))):
            return "%" in pattern[:-1] and not _FINE_FORMAT.search(pattern)
        case Op("Math.floor" | "Math.round" | "Math.ceil", (Op("*", (Hole("random"), int(choices))),)):
            return choices < _FEWEST_CHOICES
    return bool(_ALWAYS_COARSE.fullmatch(term.name))
