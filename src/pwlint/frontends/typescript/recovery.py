"""Cuts the broken statements out of half-typed code, keeping every offset.

The parser's own recovery pairs brackets wrongly, so one unclosed test swallows the rest of the
file. Indentation still shows what the author meant, and this module goes by that.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from pwlint.frontends.typescript.grammar import Dialect, parse

# A file with more damage than this is not half-typed code, or its indentation means nothing.
_MAX_DAMAGED_PLACES = 12
_MAX_LEVELS = 32
_LONGEST_CHEAP_TEXT = 16_000
"""A longer text is not worth remembering, nor parsing once more just to be sure."""

_COMMENT_OR_TEXT = re.compile(
    rb"(?P<comment>//[^\r\n]*|/\*.*?\*/)|/\*.*|\\."
    rb"""|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?|`(?:[^`\\]|\\.)*+`(?![^\s,;)\].}])""",
    re.DOTALL,
)
_LINE = re.compile(rb"([ \t]*+)(\S[^\r\n]*)|[ \t]+")
_CONTINUATION = re.compile(rb"[)\]}{?:>|&]|\.(?!\.)|</|/>|(?:else|catch|finally)\b")
_CLOSERS = dict(zip(b"([{", b")]}", strict=True))


class Recovery(NamedTuple):
    """`changed` spans all that differs from the original."""

    source: bytes
    first_damage: tuple[int, int] | None
    changed: tuple[int, int]


class _Line(Struct, gc=False):
    """Spans from the line's first code up to the next line's."""

    indent: int
    start: int
    end: int


@lru_cache(maxsize=1)
def masked(source: bytes) -> bytes:
    """Hides comments and texts, so that their brackets and line breaks do not count."""
    return _COMMENT_OR_TEXT.sub(lambda text: (b" " if text["comment"] else b"_") * len(text[0]), source)


def is_balanced(code: bytes) -> bool:
    return all(code.count(opener) == code.count(closer) for opener, closer in _CLOSERS.items())


def recover(dialect: Dialect, source: bytes, error: int) -> Recovery:
    """`error` is where the parser has found the first."""
    repairer = _Repairer(dialect, source, error)
    repairer.repair_all(repairer.lines(), b"", b"", 0)
    changed = (min(repairer.changes), max(repairer.changes)) if repairer.changes else (0, 0)
    return Recovery(bytes(repairer.repaired), min(repairer.damage, default=None), changed)


class _Repairer:
    def __init__(self, dialect: Dialect, source: bytes, error: int) -> None:
        self.dialect = dialect
        self.error = error
        self.changes: list[int] = []
        self.repaired = bytearray(source)
        self.damage: list[tuple[int, int]] = []
        self.code = masked(source)

    def lines(self) -> list[_Line]:
        found = [line for line in _LINE.finditer(self.code) if line[2]]
        bounds = [*(line.start(2) for line in found), len(self.code)]
        return [_Line(len(line[1]), *span) for line, span in zip(found, pairwise(bounds), strict=True)]

    def repair_all(self, lines: list[_Line], before: bytes, after: bytes, level: int) -> None:
        """`before` and `after` are the heads and tails of what encloses these lines."""
        for statement in self._statements(lines):
            if len(self.damage) > _MAX_DAMAGED_PLACES:
                return
            # A long statement at the top, such as a `describe`, would take as long to parse as the file.
            start, end = statement[0].start, statement[-1].end
            is_known_broken = not level and start <= self.error < end and end - start > _LONGEST_CHEAP_TEXT
            if not is_known_broken and self._parses(before + self._text(statement) + after):
                continue
            ends_twice = len(statement) > 1 and statement[-2].indent == statement[-1].indent
            if ends_twice and self._parses(before + self._text(statement[:-1]) + after):
                self._cut(statement[-1:])
                continue
            if level < _MAX_LEVELS:
                self._mend_inside(statement, before, after, level)
            if not self._parses(before + self._text(statement) + after):
                self._cut(statement)

    def _mend_inside(self, statement: list[_Line], before: bytes, after: bytes, level: int) -> None:
        indent = statement[0].indent
        frame = [line for line in statement if line.indent <= indent]
        closers = self._missing_closers(frame)
        if len(frame) == len(statement) or not self._parses(before + self._text(frame) + closers + after):
            return
        body: list[_Line] = []
        for is_body, run in groupby(statement, lambda line: line.indent > indent):
            if is_body:
                body = list(run)
                head = self._text([line for line in frame if line.start < body[0].start])
                tail = self._text([line for line in frame if line.start > body[0].start])
                self.repair_all(body, before + head, tail + closers + after, level + 1)
        if closers:
            self._close(statement, body, closers + b"\n")

    def _close(self, statement: list[_Line], body: list[_Line], closers: bytes) -> None:
        """Writes the closers over the space after the statement, or else over its last part."""
        start, end = statement[0].start, statement[-1].end
        self.damage.append((self._code_end(statement[-1]),) * 2)
        room = self.repaired[start:end]
        if len(room) - len(room.rstrip(b" \t\r\n;")) <= len(closers):
            last = self._statements(body)[-1]
            self._overwrite(last[0].start, last[-1].end)
        position = start + len(self.repaired[start:end].rstrip(b" \t\r\n;"))
        if position + len(closers) <= end:
            self._overwrite(position, end, closers)

    def _statements(self, lines: list[_Line]) -> list[list[_Line]]:
        statements: list[list[_Line]] = []
        for line in lines:
            if statements and self._continues(statements[-1], line):
                statements[-1].append(line)
            else:
                statements.append([line])
        return statements

    def _continues(self, statement: list[_Line], line: _Line) -> bool:
        follows_decorator = self.code.startswith(b"@", statement[-1].start)
        return (
            line.indent > statement[0].indent
            or follows_decorator
            or bool(_CONTINUATION.match(self.code, line.start))
        )

    def _missing_closers(self, lines: list[_Line]) -> bytes:
        expected = bytearray()
        for line in lines:
            for byte in self.code[line.start : line.end]:
                if byte in _CLOSERS:
                    expected.append(_CLOSERS[byte])
                elif expected and byte == expected[-1]:
                    expected.pop()
        return bytes(reversed(expected))

    def _cut(self, lines: list[_Line]) -> None:
        self.damage.append((lines[0].start, self._code_end(lines[-1])))
        self._overwrite(lines[0].start, lines[-1].end)

    def _overwrite(self, start: int, end: int, text: bytes = b"") -> None:
        self.repaired[start:end] = text.ljust(end - start)
        self.changes += start, end

    def _code_end(self, line: _Line) -> int:
        return line.start + len(self.code[line.start : line.end].rstrip())

    def _text(self, lines: list[_Line]) -> bytes:
        return b"".join([self.repaired[line.start : line.end] for line in lines]) + b"\n"

    def _parses(self, source: bytes) -> bool:
        is_short = len(source) <= _LONGEST_CHEAP_TEXT
        return (_is_valid if is_short else _is_valid.__wrapped__)(self.dialect, source)


@lru_cache(maxsize=1024)
def _is_valid(dialect: Dialect, source: bytes) -> bool:
    """In an editor, all statements but one are as they were at the last keystroke."""
    return not parse(dialect, source).has_error
