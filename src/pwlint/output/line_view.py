"""One source line as a terminal shows it, and where its characters land."""

from __future__ import annotations

from rich.cells import cell_len

from pwlint.output.wording import printable
from pwlint.quoting import MaskedLine

_CUT = "..."
_TAB = "    "


class LineView:
    """The part of `line` around the character at `focus` that fits in `width` cells."""

    def __init__(self, line: str, focus: int, width: int, encoding: str) -> None:
        self._line = line
        self._encoding = encoding
        self._start, self._end = 0, len(line)
        if self._reach(0, width) < len(line):
            room = width - 2 * len(_CUT)
            if focus > self._reach(0, room * 2 // 3):
                self._start = max(0, focus - room // 4)
                while self._reach(self._start, room // 3) < min(focus, len(line)):
                    self._start += 1
            self._end = self._reach(self._start, room)
        self._lead = _CUT if self._start else ""

    @property
    def text(self) -> str:
        tail = _CUT if self._end < len(self._line) else ""
        return self._lead + self._spelt(self._line[self._start : self._end]) + tail

    @property
    def is_masked(self) -> bool:
        return isinstance(self._line, MaskedLine) and any(map(self.shows, self._line.covered))

    def shows(self, index: int) -> bool:
        return self._start <= index and (index < self._end or self._end == len(self._line))

    def cell(self, index: int) -> int:
        """The cell in which the character at `index` starts, or the view's end if it lies beyond."""
        return len(self._lead) + cell_len(self._spelt(self._line[self._start : min(index, self._end)]))

    def _reach(self, start: int, cells: int) -> int:
        """The index after the last character that fits in `cells`, counting from `start`."""
        for index in range(start, len(self._line)):
            cells -= cell_len(self._spelt(self._line[index]))
            if cells < 0:
                return index
        return len(self._line)

    def _spelt(self, text: str) -> str:
        # Escaping what the encoding lacks here, not in the stream, keeps the underlines in place.
        shown = printable(text.replace("\t", _TAB))
        return shown.encode(self._encoding, "backslashreplace").decode(self._encoding)
