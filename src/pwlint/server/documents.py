"""A file's text as the editor has it, and positions as the editor counts them."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from pwlint.report import Place, ReportedEdit, ReportedFinding

BOM = "\ufeff"


@dataclass(frozen=True)
class Document:
    """`uri` is spelt as the editor spells it. A file that is not open has no `version`."""

    uri: str
    text: str
    version: int | None
    codec: PositionCodec

    @cached_property
    def content(self) -> bytes:
        # Half of a surrogate pair becomes one character, so no column moves.
        return self.text.encode(errors="replace")

    @property
    def start(self) -> int:
        """The offset of the code, which the engine counts from."""
        return int(self.text.startswith(BOM))

    def offset(self, line: int, column: int) -> int:
        """The index into the text of a report's line and column."""
        return self._report_lines[line - 1] + column - 1

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self._editor_lines, offset) - 1
        return lsp.Position(line, self.codec.client_num_units(self.text[self._editor_lines[line] : offset]))

    def range(self, span: Place | ReportedEdit | ReportedFinding) -> lsp.Range:
        start, end = self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)
        return lsp.Range(self.position(start), self.position(end))

    @cached_property
    def _report_lines(self) -> list[int]:
        return [self.start, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def _editor_lines(self) -> list[int]:
        """The protocol ends a line at a lone carriage return too."""
        return [0, *(match.end() for match in re.finditer("\r\n?|\n", self.text))]
