"""JavaScript's string and list methods on known arguments. A ValueError means "cannot tell"."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from pwlint.summary.terms import LONGEST_TEXT, Op, Term, concat, items_of, operation, text_of
from pwlint.workspace.globs import compile_js_regex

_GROUP_REFERENCE = re.compile(r"\$(\d|&|\$)")


def pattern_in(term: Term, text: str) -> tuple[re.Pattern[str], bool]:
    """The compiled pattern, and whether it is global."""
    if isinstance(term, str):
        return re.compile(re.escape(term)), False
    if isinstance(term, Op) and term.name == "regex":
        source, flags = map(str, term.args)
        if compiled := compile_js_regex(source, flags, text):
            return compiled, "g" in flags
    raise ValueError(term)


def _replace(text: str, search: Term, replacement: str, everywhere: bool = False) -> Term:
    pattern, is_global = pattern_in(search, text)
    if len(text) * len(replacement) > LONGEST_TEXT * 50:
        raise ValueError(text)

    def expand(match: re.Match[str]) -> str:
        groups = {"$": "$", "&": match[0], **{str(n): g or "" for n, g in enumerate(match.groups(), 1)}}
        return _GROUP_REFERENCE.sub(lambda found: groups.get(found[1], found[0]), replacement)

    return concat([pattern.sub(expand, text, count=0 if is_global or everywhere else 1)])


def _split(text: str, separator: Term, limit: int | None = None) -> Term:
    parts = list(text) if separator == "" else pattern_in(separator, text)[0].split(text)
    return operation("list", parts[:limit])


def _match(text: str, search: Term) -> Term:
    pattern, is_global = pattern_in(search, text)
    found = list(pattern.finditer(text))
    if not found:
        return None
    return operation(
        "list", [match[0] for match in found] if is_global else [found[0][0], *found[0].groups()]
    )


def _sequence(term: Term) -> Any:
    items = term if isinstance(term, str) else items_of(term)
    if items is None:
        raise ValueError(term)
    return items


def _slice(term: Term, start: int | None = None, end: int | None = None) -> Term:
    part = _sequence(term)[start:end]
    return part if isinstance(part, str) else operation("list", part)


def _at(term: Term, index: int) -> Term:
    items = _sequence(term)
    found: Term = items[index] if -len(items) <= index < len(items) else None
    return found


def _padding(text: str, width: int, filler: str) -> str:
    missing = max(min(width, LONGEST_TEXT) - len(text), 0)
    return (filler[:missing] * missing)[:missing]


def _substring(text: str, start: int, end: int | None = None) -> str:
    low, high = sorted((max(start, 0), len(text) if end is None else max(end, 0)))
    return text[low:high]


def _repeat(text: str, count: int) -> str:
    if len(text) * count > LONGEST_TEXT:
        raise ValueError(count)
    return text * count


def _join(term: Term, separator: Term = ",") -> Term:
    return concat(
        [part for item in _sequence(term) for part in (separator, "" if item is None else item)][1:]
    )


def _to_string(term: Term) -> str:
    if isinstance(term, Op):
        raise ValueError(term)
    return str(concat([term]))


METHODS: dict[str, Callable[..., Term]] = {
    "at": _at,
    "charAt": lambda text, index=0: text[index : index + 1],
    "concat": lambda text, *more: concat([text + "", *more]),
    "endsWith": str.endswith,
    "includes": lambda term, part: part in _sequence(term),
    "indexOf": str.find,
    "join": _join,
    "lastIndexOf": str.rfind,
    "match": _match,
    "normalize": lambda text, form="": text.encode("ascii").decode(),
    "padEnd": lambda text, width, filler=" ": text + _padding(text, width, text_of(filler)),
    "padStart": lambda text, width, filler=" ": _padding(text, width, text_of(filler)) + text,
    "pop": lambda term: _at(term, -1),
    "repeat": _repeat,
    "replace": _replace,
    "replaceAll": lambda text, search, replacement: _replace(text, search, replacement, everywhere=True),
    "slice": _slice,
    "split": _split,
    "startsWith": str.startswith,
    "substr": lambda text, start, length=None: text[start:][:length],
    "substring": _substring,
    "test": lambda regex, text: bool(pattern_in(regex, text)[0].search(text)),
    "toLocaleLowerCase": str.lower,
    "toLocaleUpperCase": str.upper,
    "toLowerCase": str.lower,
    "toString": _to_string,
    "toUpperCase": str.upper,
    "trim": str.strip,
    "trimEnd": str.rstrip,
    "trimStart": str.lstrip,
}

FUNCTIONS: dict[str, Callable[..., Term]] = {
    "encodeURIComponent": lambda value: quote(text_of(value), safe="!'()*"),
}
