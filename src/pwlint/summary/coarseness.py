"""Which holes of a term keep enough of their value, as a date cut from the clock does not."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pwlint.summary.terms import TODAY, Hole, Op, Term

_ALWAYS_COARSE = re.compile(r"\.get(?:UTC)?(?:Day|Hours|Minutes)|date|choice")
_FINE_FORMAT = re.compile(r"%[SsfcTX]")
_KEEP_ALL = frozenset({"concat", "from", "list", "parents", "record"})
_UP_TO_MINUTES = len("2000-01-01T00:00")
_FEWEST_CHOICES = 1000


def fine_holes(term: Term) -> list[Hole]:
    """The holes that keep enough of their value to tell executions apart."""
    found: list[Hole] = []
    _gather((term,), found)
    return found


def _gather(parts: Iterable[Term], found: list[Hole]) -> None:
    for part in parts:
        if type(part) is Hole:
            if part.lifetime or part != TODAY:
                found.append(part)
        elif type(part) is Op and part.traits and (part.name in _KEEP_ALL or not _is_coarse(part)):
            _gather(part.args, found)


def _is_coarse(term: Op) -> bool:
    match term:
        case Op(".slice" | ".substring" | ".substr", (Op(".toISOString"), 0, int(end))):
            return end <= _UP_TO_MINUTES
        case Op("strftime" | ".formatted", (_, str(pattern))):
            return "%" in pattern[:-1] and not _FINE_FORMAT.search(pattern)
        case Op("Math.floor" | "Math.round" | "Math.ceil", (Op("*", (Hole("random"), int(choices))),)):
            return choices < _FEWEST_CHOICES
    return bool(_ALWAYS_COARSE.fullmatch(term.name))
