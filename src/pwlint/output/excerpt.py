"""Lines of one file with labelled spans drawn under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace
from rich.text import Text

from pwlint.output.line_view import LineView
from pwlint.output.wording import printable
from pwlint.report import Place

FRAME = "bold blue"
_NARROWEST_SOURCE = 30


class Label(NamedTuple):
    place: Place
    style: str
    is_primary: bool

    @property
    def pointer(self) -> str:
        return "^" if self.is_primary else "-"


class _Mark(NamedTuple):
    """A row under a source line: a whole span, or one end of a span of several lines."""

    kind: Literal["whole", "opens", "closes"]
    at: int
    label: Label


def gutter(digits: int, number: int | None = None) -> Text:
    return Text.assemble((f"{number or '':>{digits}} | ", FRAME))


class Excerpt:
    """A span of several lines is bracketed by a bar, which runs down a lane left of the source."""

    def __init__(
        self, lines: Sequence[str], labels: Sequence[Label], digits: int, width: int, encoding: str
    ) -> None:
        self._lines = lines
        self._labels = sorted(
            dict.fromkeys(label._replace(place=_trimmed(label.place, lines)) for label in labels),
            key=lambda label: (label.place.line, label.place.column, -label.place.end_line),
        )
        self._lanes = _assign_lanes(self._labels)
        self._lane_count = max(self._lanes.values(), default=-1) + 1
        self._open: dict[int, Label] = {}
        self._digits = digits
        self._width = max(_NARROWEST_SOURCE, width - len(gutter(digits)) - 2 * self._lane_count)
        self._encoding = encoding
        self.is_masked = False
        """Whether the rows so far show text that was masked."""

    def rows(self) -> Iterator[Text]:
        previous = None
        for number in self._shown_lines():
            if previous is not None and number > previous + 1:
                yield Text.assemble((f"{'...':<{self._digits + 3}}", FRAME), self._bars())
            yield from self._line_rows(number)
            previous = number

    def _shown_lines(self) -> list[int]:
        shown = set()
        for label in self._labels:
            first, last = label.place.line, label.place.end_line
            shown |= {first, min(first + 1, last), last}
            if label.is_primary:
                around = [number for number in (first - 1, last + 1) if 1 <= number <= len(self._lines)]
                shown |= {number for number in around if self._lines[number - 1].strip()}
        # A single hidden line would take as much room as the dots that replace it.
        return sorted(shown | {number + 1 for number in shown if number + 2 in shown})

    def _line_rows(self, number: int) -> Iterator[Text]:
        line = self._lines[number - 1]
        view = None
        for mark in self._marks(number):
            # Marks far apart on a long line each get their own piece of it.
            if view is None or not view.shows(mark.at):
                view = LineView(line, mark.at, self._width, self._encoding)
                yield self._source_row(number, view)
            yield gutter(self._digits) + self._draw(mark, view)
        if view is None:
            yield self._source_row(number, LineView(line, 0, self._width, self._encoding))

    def _source_row(self, number: int, view: LineView) -> Text:
        self.is_masked |= view.is_masked
        return gutter(self._digits, number) + self._bars() + view.text

    def _marks(self, number: int) -> list[_Mark]:
        marks = []
        for label in self._labels:
            place = label.place
            if place.line == number:
                marks.append(_Mark("opens" if label in self._lanes else "whole", place.column - 1, label))
            elif place.end_line == number:
                marks.append(_Mark("closes", max(0, place.end_column - 2), label))
        return sorted(marks, key=lambda mark: mark.at)

    def _draw(self, mark: _Mark, view: LineView) -> Text:
        label, cell = mark.label, view.cell(mark.at)
        message = f" {printable(label.place.message)}"
        if mark.kind == "whole":
            underline = label.pointer * max(1, view.cell(label.place.end_column - 1) - cell)
            return Text.assemble(self._bars(), " " * cell, (underline + message, label.style))
        lane = self._lanes[label]
        arm = "_" * (2 * (self._lane_count - lane) - 1 + cell) + label.pointer
        if mark.kind == "opens":
            self._open[lane] = label
            return Text.assemble(self._bars(lane), (f" {arm}", label.style))
        del self._open[lane]
        return Text.assemble(self._bars(lane), (f"|{arm}{message}", label.style))

    def _bars(self, before_lane: int | None = None) -> Text:
        lanes = range(self._lane_count if before_lane is None else before_lane)
        return Text.assemble(*(("| ", self._open[n].style) if n in self._open else "  " for n in lanes))


def _trimmed(place: Place, lines: Sequence[str]) -> Place:
    """`place` without a final line break, so that it ends on a line that has some of its text."""
    last = place.end_line - 1 if place.end_column == 1 else place.end_line
    last = max(place.line, min(last, len(lines)))
    if last == place.end_line:
        return place
    return replace(place, end_line=last, end_column=len(lines[last - 1]) + 1)


def _assign_lanes(labels: Sequence[Label]) -> dict[Label, int]:
    lanes: dict[Label, int] = {}
    for label in labels:
        if label.place.end_line > label.place.line:
            taken = [lane for other, lane in lanes.items() if other.place.end_line >= label.place.line]
            lanes[label] = max(taken, default=-1) + 1
    return lanes
