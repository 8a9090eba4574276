"""From byte offsets to the lines and columns that people count."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from pwlint.source import Site
from pwlint.workspace.files import Unreadable, Workspace


class Positions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._line_starts: dict[str, tuple[bytes, list[int]]] = {}

    def of(self, file: str, byte_offset: int) -> tuple[int, int]:
        """The line and the character column, both from 1. An unreadable file has only (1, 1)."""
        source = self._source(file)
        offset = max(0, min(byte_offset, len(source)))
        starts = self._starts(file, source)
        line = bisect_right(starts, offset)
        return line, len(source[starts[line - 1] : offset].decode(errors="ignore")) + 1

    def text(self, site: Site) -> str:
        return self._source(site.file)[site.start : site.end].decode(errors="ignore")

    def _source(self, file: str) -> bytes:
        try:
            return self._workspace.source(file)
        except Unreadable:
            return b""

    def _starts(self, file: str, source: bytes) -> list[int]:
        known = self._line_starts.get(file)
        if known is None or known[0] is not source:  # An editor may have changed the file since.
            known = self._line_starts[file] = source, _line_starts(source)
        return known[1]


@lru_cache(maxsize=32)
def _line_starts(source: bytes) -> list[int]:
    return list(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0))
