"""Which readings of the clock keep only the day, and so are the same throughout a run."""

from __future__ import annotations

import re

from pwlint.summary.terms import TODAY, Hole, Op, Term, kinds, literals, operation

_DAY_METHODS = frozenset(
    """.getDate .getFullYear .getMonth .getUTCDate .getUTCFullYear .getUTCMonth .toDateString .toISODate
    .date""".split()
)
_SLICES = (".slice", ".substring", ".substr")
MAY_DROP_TIME = _DAY_METHODS | {
    *_SLICES,
    ".format",
    ".formatted",
    ".toFormat",
    ".toLocaleDateString",
    "strftime",
}
_ISO_TEXTS = (".toISOString", ".toJSON", ".toISO", "isoformat")
_DAY_TOKENS = re.compile(r"(?:[YyMDd]|(?<!L)LL?(?!L)|[^A-Za-z])+")
_DAY_DIRECTIVES = re.compile(r"(?:%-?[aAbBdDeFjmUWxyY]|[^%])+")
_TIME_OPTIONS = frozenset({"hour", "minute", "second", "timeStyle"})


def day_of(reading: Op) -> Op:
    """The reading with `TODAY` for its clock, if nothing of the time is left in it."""
    is_day = bool(reading.args) and kinds(reading.args[0]) == {"clock"} and _drops_time(reading)
    return operation(reading.name, map(_today, reading.args)) if is_day else reading


def _today(term: Term) -> Term:
    if isinstance(term, Op):
        return operation(term.name, map(_today, term.args))
    return TODAY if isinstance(term, Hole) and term.kind == "clock" else term


def _drops_time(reading: Op) -> bool:
    match reading:
        case Op(name, (text, 0 | None, int(end))) if name in _SLICES:
            return 0 < end <= _length_of_day(text)
        case Op("get", (Op(".split" | ".str.split", (text, "T")), 0)):
            return bool(_length_of_day(text))
        case Op("get", (_, "year" | "month" | "day")):
            return True
        case Op(".format" | ".toFormat", (_, str(pattern))):
            return bool(_DAY_TOKENS.fullmatch(pattern))
        case Op("strftime" | ".formatted", (_, str(pattern))):
            return "%" in pattern and bool(_DAY_DIRECTIVES.fullmatch(pattern))
        case Op(".toLocaleDateString"):
            return _TIME_OPTIONS.isdisjoint(literals(reading))
    return reading.name in _DAY_METHODS


def _length_of_day(text: Term) -> int:
    """How many characters at the start of the text are sure to be the date's."""
    match text:
        case Op(name) if name in _ISO_TEXTS:
            return len("2000-01-01")
        case Op(".replace" | ".replaceAll" | ".str.replace", (inner, _, str(filler))):
            return min(_length_of_day(inner), len(f"2000{filler}01{filler}01"))
    return 0
