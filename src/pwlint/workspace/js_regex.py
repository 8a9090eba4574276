"""JavaScript regular expressions, translated for Python's `re`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import takewhile
from math import prod

from msgspec import Struct

_Ranges = list[tuple[int, int]]

_QUANTIFIER = r"(?:([*+?])|\{(\d+)(,(\d*))?\})\??"
_LINE_ENDS = r"\n\r\u2028\u2029"
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "b": "\b", "0": "\0"}
_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SHORTHANDS: dict[str, _Ranges] = {
    "d": [(0x30, 0x39)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
    "s": sorted([(0x2000, 0x200A), *((ord(space), ord(space)) for space in _SPACES)]),
}
# Backtracking over an ambiguous group grows exponentially with its number of repeats.
_MAX_AMBIGUOUS_REPEATS = 4
_MOST_ATTEMPTS = 10**8


class _Untranslatable(Exception):
    pass


class _Piece(Struct):
    text: str
    first: str | None = None  # The character that every match starts with, if there is one.
    ambiguous: bool = False  # Whether it may match in several ways from one position.
    ways: Callable[[str], int] = lambda subject: 1  # At most how many, in a given text.
    is_literal: bool = False
    repeated: _Piece | None = None  # What it matches a varying number of times.


def compile_js_regex(pattern: str, flags: str, subject: str = "") -> re.Pattern[str] | None:
    """None if the regex is invalid, has no equal in Python, or may backtrack for long in `subject`."""
    if (translated := _translated(pattern, flags)) is None:
        return None
    compiled, whole = translated
    starts = 1 if pattern.startswith("^") and "|" not in pattern and "m" not in flags else len(subject) + 1
    return compiled if starts * whole.ways(subject) <= _MOST_ATTEMPTS else None


@lru_cache(maxsize=1024)
def _translated(pattern: str, flags: str) -> tuple[re.Pattern[str], _Piece] | None:
    if not set(flags) <= set("dgimsuvy"):
        return None
    try:
        whole = _Translator(pattern, flags).translate()
        text = rf"\A(?:{whole.text})" if "y" in flags else whole.text
        return re.compile(text, re.IGNORECASE if "i" in flags else 0), whole
    except (_Untranslatable, re.error, ValueError, OverflowError, RecursionError):
        return None


class _Translator:
    def __init__(self, pattern: str, flags: str) -> None:
        self._pattern = pattern
        self._flags = flags
        self._unicode = "u" in flags or "v" in flags
        self._at = 0

    def translate(self) -> _Piece:
        piece = self._alternatives()
        if self._at < len(self._pattern):
            raise _Untranslatable
        return piece

    def _take(self, syntax: str) -> re.Match[str] | None:
        match = re.compile(syntax, re.DOTALL | re.ASCII).match(self._pattern, self._at)
        if match:
            self._at = match.end()
        return match

    def _next(self) -> str:
        if self._at == len(self._pattern):
            raise _Untranslatable
        self._at += 1
        return self._pattern[self._at - 1]

    def _alternatives(self) -> _Piece:
        options = [self._sequence()]
        while self._take(r"\|"):
            options.append(self._sequence())
        if len(options) == 1:
            return options[0]
        overlap = len({option.first for option in options} - {None}) < len(options)
        ambiguous = overlap or any(option.ambiguous for option in options)

        def ways(subject: str) -> int:
            counts = [option.ways(subject) for option in options]
            return sum(counts) if overlap else max(counts)

        return _Piece("|".join(option.text for option in options), None, ambiguous, ways)

    def _sequence(self) -> _Piece:
        pieces = []
        while self._pattern[self._at : self._at + 1] not in ("", "|", ")"):
            pieces.append(self._repeated(self._atom()))
        text = "".join(piece.text for piece in pieces)
        ambiguous = any(piece.ambiguous for piece in pieces)
        factors = [piece.ways for piece in pieces if not piece.is_literal]
        for index, piece in enumerate(pieces):
            if piece.repeated:
                after = "".join(each.text for each in takewhile(lambda p: p.is_literal, pieces[index + 1 :]))
                factors.append(partial(_stops, piece.repeated.text, after))

        def ways(subject: str) -> int:
            return prod(factor(subject) for factor in factors)

        return _Piece(text, pieces[0].first if pieces else None, ambiguous, ways)

    def _repeated(self, atom: _Piece) -> _Piece:
        quantifier = self._take(_QUANTIFIER)
        if quantifier is None:
            return atom
        symbol, least, comma, most = quantifier.groups()
        limit = "1" if symbol == "?" else most if comma else least
        if atom.ambiguous and (not limit or int(limit) > _MAX_AMBIGUOUS_REPEATS):
            raise _Untranslatable
        varies = bool(symbol or comma)
        # A group may match nothing, and then each pass that it must make still takes time and memory.
        forced = max(int(least or 1), 1) ** 2 if atom.text.startswith("(") else 1

        def ways(subject: str) -> int:
            if limit == "1":
                return atom.ways(subject) + varies
            each = min(atom.ways(subject), _MOST_ATTEMPTS + 1)
            return forced * prod([each] * (int(limit) if atom.ambiguous else 1))

        repeated = atom if varies and limit != "1" else None
        return _Piece(atom.text + quantifier[0], None, atom.ambiguous or varies, ways, repeated=repeated)

    def _atom(self) -> _Piece:
        if self._take(_QUANTIFIER):  # Nothing to repeat. Python would read `a++` as possessive.
            raise _Untranslatable
        character = self._next()
        multiline = "m" in self._flags
        match character:
            case "(":
                return self._group()
            case "[":
                return _Piece(self._character_class())
            case ".":
                return _Piece("(?s:.)" if "s" in self._flags else f"[^{_LINE_ENDS}]")
            case "^":
                return _Piece(f"(?<![^{_LINE_ENDS}])" if multiline else r"\A")
            case "$":
                return _Piece(f"(?![^{_LINE_ENDS}])" if multiline else r"\Z")
            case "\\":
                return self._escaped_atom()
        return _literal(character)

    def _group(self) -> _Piece:
        if kind := self._take(r"\?(?:[:=!]|<[=!])"):
            opening = f"({kind[0]}"
        elif name := self._take(r"\?<(\w+)>"):
            opening = f"(?P<{name[1]}>"
        else:
            opening = "("
        body = self._alternatives()
        if not self._take(r"\)"):
            raise _Untranslatable
        if opening in ("(?=", "(?!", "(?<=", "(?<!"):  # A lookaround is never entered again to backtrack.
            return _Piece(f"{opening}{body.text})", ways=body.ways)
        return _Piece(f"{opening}{body.text})", body.first, body.ambiguous, body.ways)

    def _escaped_atom(self) -> _Piece:
        if self._take("b"):
            return _Piece(r"(?a:\b)")
        if self._take("B"):
            return _Piece(r"(?a:(?!\b))")  # Python's own `\B` fails on empty text.
        # In JavaScript, a reference to a group that took no part matches the empty string.
        if number := self._take(r"[1-9]\d*"):
            return _Piece(rf"(?({number[0]})\{number[0]})")
        if name := self._take(r"k<(\w+)>"):
            return _Piece(f"(?({name[1]})(?P={name[1]}))")
        escape = self._escape()
        return _literal(escape) if isinstance(escape, str) else _Piece(f"[{_spell(escape)}]")

    def _escape(self) -> str | _Ranges:
        """The character or the set that follows a backslash."""
        if pair := self._take(r"u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})"):
            return bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be")
        if code := self._take(r"x[\da-fA-F]{2}|u[\da-fA-F]{4}"):
            return chr(int(code[0][1:], 16))
        if self._unicode and (code := self._take(r"u\{([\da-fA-F]+)\}")):
            return chr(int(code[1], 16))
        if control := self._take("c([a-zA-Z])"):
            return chr(ord(control[1]) % 32)
        if self._take(r"c|0\d|[1-9]") or (self._unicode and self._take("[pPq]")):
            raise _Untranslatable
        character = self._next()
        if character in "dws":
            return _SHORTHANDS[character]
        if character in "DWS":
            return _complement(_SHORTHANDS[character.lower()])
        return _CONTROLS.get(character, character)

    def _character_class(self) -> str:
        negated = self._take(r"\^")
        members = []
        while not self._take(r"\]"):
            low = self._class_member()
            if self._take(r"-(?!\])"):
                high = self._class_member()
                if isinstance(low, str) and isinstance(high, str):
                    members.append(_spell([(ord(low), ord(high))]))
                else:
                    members += [_spell(low), _spell("-"), _spell(high)]
            else:
                members.append(_spell(low))
        if not members:
            return "(?s:.)" if negated else "(?!)"
        return f"[{'^' if negated else ''}{''.join(members)}]"

    def _class_member(self) -> str | _Ranges:
        if "v" in self._flags and self._take(r"\[|&&|-"):  # Nested sets and set operations.
            raise _Untranslatable
        character = self._next()
        return self._escape() if character == "\\" else character


def _literal(character: str) -> _Piece:
    return _Piece(re.escape(character), character.lower(), is_literal=True)


def _stops(repeated: str, after: str, subject: str) -> int:
    """At most how many places a repeat can stop at and go on, with the literal text that comes `after`."""
    places = len(re.findall(f"(?i)(?={after})", subject)) if after else len(subject) + 1
    if repeated.startswith("("):  # A group may refer to another, and so cannot be tried alone.
        return max(places, 1)
    longest = max(map(len, re.findall(f"(?i)(?:{repeated})+", subject)), default=0)
    return max(min(places, longest + 1), 1)


def _spell(members: str | _Ranges) -> str:
    ranges = [(ord(members), ord(members))] if isinstance(members, str) else members
    return "".join(rf"\U{low:08x}-\U{high:08x}" for low, high in ranges)


def _complement(ranges: _Ranges) -> _Ranges:
    lows = [0, *(high + 1 for _, high in ranges)]
    highs = [*(low - 1 for low, _ in ranges), sys.maxunicode]
    return [(low, high) for low, high in zip(lows, highs, strict=True) if low <= high]
