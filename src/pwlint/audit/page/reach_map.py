"""The map of which tests reach which resources: a grid, which stays legible where lines would tangle."""

from __future__ import annotations

import math
import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pwlint.audit.document import ListedTest, Row

MOST_COLUMNS = 32
WIDTH = 1200
_NARROWEST_LABEL, _WIDEST_LABEL, _WIDEST_COLUMN, _OVERHANG = 390, 600, 44, 100
_CHARACTER_WIDTH, _SLANTED_CHARACTER = 7.3, 4.8
_SMALLEST_RADIUS, _LARGEST_RADIUS = 3.5, 9.0


@dataclass(frozen=True)
class Column:
    label: str
    tests: Sequence[int]


@dataclass(frozen=True)
class Cell:
    column: int
    writers: int
    readers: int
    radius: float


class ReachMap:
    """A column is a test, a file, or a run of neighbouring files, whichever is the finest that fits."""

    width = WIDTH
    row_height = 24
    heading_length = 30

    def __init__(self, tests: Sequence[ListedTest]) -> None:
        self.unit, self.columns = _columns(tests)
        self._column_of = {test: index for index, each in enumerate(self.columns) for test in each.tests}
        count = len(self.columns) or 1
        self.column_width = min(_WIDEST_COLUMN, (WIDTH - _NARROWEST_LABEL - _OVERHANG) // count)
        self.label_width = min(_WIDEST_LABEL, WIDTH - _OVERHANG - count * self.column_width)
        self.label_length = int(self.label_width / _CHARACTER_WIDTH) - 6
        longest = max((len(column.label) for column in self.columns), default=0)
        self.head_height = 16 + int(min(longest, self.heading_length) * _SLANTED_CHARACTER)
        self._largest = max((len(column.tests) for column in self.columns), default=1)

    def centre(self, column: int) -> int:
        return self.label_width + column * self.column_width + self.column_width // 2

    def cells(self, row: Row) -> list[Cell]:
        actors = row.reached_by
        writers, readers = (
            Counter(self._column_of[test] for test in tests)
            for tests in (actors.writing_tests, actors.reading_tests)
        )
        return [
            Cell(column, writers[column], readers[column], self._radius(writers[column] or readers[column]))
            for column in sorted(writers + readers)
        ]

    def _radius(self, count: int) -> float:
        share = math.sqrt(count / self._largest) if self._largest > 1 else 0.5
        return round(_SMALLEST_RADIUS + (_LARGEST_RADIUS - _SMALLEST_RADIUS) * share, 1)


def _columns(tests: Sequence[ListedTest]) -> tuple[str, list[Column]]:
    if len(tests) <= MOST_COLUMNS:
        return "test", [Column(test.title, [index]) for index, test in enumerate(tests)]
    files: dict[str, list[int]] = {}
    for index, test in enumerate(tests):
        files.setdefault(test.path, []).append(index)
    shared = posixpath.commonpath([posixpath.dirname(path) for path in files])
    groups = {path.removeprefix(shared).lstrip("/"): own for path, own in files.items()}
    if len(groups) <= MOST_COLUMNS:
        return "file", [Column(path, own) for path, own in groups.items()]
    return "folder, file or run of files", _merged(groups)


def _merged(files: dict[str, list[int]]) -> list[Column]:
    """Gathers the deepest folders first, and then joins the smallest neighbours."""
    groups = files
    for depth in range(max(path.count("/") for path in files), 0, -1):
        groups = {}
        for path, own in files.items():
            folders = path.split("/")[:-1]
            groups.setdefault("/".join(folders[:depth]) + "/" if folders else path, []).extend(own)
        if len(groups) <= MOST_COLUMNS:
            break
    if len(groups) < MOST_COLUMNS // 4:
        groups = files
    runs = [([name], own) for name, own in groups.items()]
    while len(runs) > MOST_COLUMNS:
        at = min(range(len(runs) - 1), key=lambda index: len(runs[index][1]) + len(runs[index + 1][1]))
        (names, own), (more_names, more) = runs[at : at + 2]
        runs[at : at + 2] = [(names + more_names, own + more)]
    return [Column(names[0] + (f" +{len(names) - 1}" if names[1:] else ""), own) for names, own in runs]
