"""The `full` format: each finding with the source of every place in its witness."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from rich.text import Text

from pwlint.output.color import print_styled
from pwlint.output.details import MOST_RELATED_PLACES, remarks
from pwlint.output.excerpt import FRAME, Excerpt, Label, gutter
from pwlint.output.line_view import LineView
from pwlint.output.wording import counted, printable
from pwlint.report import Place, ReportedEdit, ReportedFinding, ReportedFix, Severity

_PIPED_WIDTH = 120
_NARROWEST_LINE = 30
_MOST_CORRECTIONS = 6
_STYLES: dict[Severity, str] = {"error": "bold red", "warning": "bold yellow", "advice": "bold cyan"}


def draw_findings(
    findings: Sequence[ReportedFinding],
    source_lines: Callable[[str], Sequence[str]],
    stream: TextIO,
    color: str,
) -> None:
    width = shutil.get_terminal_size().columns if stream.isatty() else _PIPED_WIDTH
    encoding = stream.encoding or "utf-8"
    rows = [row for finding in findings for row in _rows(finding, source_lines, width, encoding)]
    print_styled(rows, stream, color)


def _rows(
    finding: ReportedFinding, source_lines: Callable[[str], Sequence[str]], width: int, encoding: str
) -> Iterator[Text]:
    style = _STYLES[finding.severity]
    yield Text.assemble(
        (f"{finding.severity}[{finding.rule}]", style), (f": {printable(finding.message)}", "bold")
    )

    primary = Place(
        finding.label, finding.path, finding.line, finding.column, finding.end_line, finding.end_column
    )
    labels = [Label(primary, style, is_primary=True)]
    labels += [Label(place, FRAME, is_primary=False) for place in finding.related[:MOST_RELATED_PLACES]]
    digits = len(str(max(label.place.end_line for label in labels) + 1))

    is_masked = False
    for path in dict.fromkeys(label.place.path for label in labels):
        in_file = [label for label in labels if label.place.path == path]
        first = in_file[0]
        arrow = "-->" if first.is_primary else ":::"
        yield Text.assemble((f"{'':{digits}}{arrow} ", FRAME), _position(first.place))
        yield gutter(digits)
        lines = source_lines(path)
        if all(1 <= label.place.line <= len(lines) for label in in_file):
            excerpt = Excerpt(lines, in_file, digits, width, encoding)
            yield from excerpt.rows()
            is_masked |= excerpt.is_masked
        else:
            for label in in_file:
                yield gutter(digits) + f"{_position(label.place)}  {printable(label.place.message)}"
        yield gutter(digits)

    footer = (f"{'':{digits}} = ", FRAME)
    if (hidden := len(finding.related) - MOST_RELATED_PLACES) > 0:
        yield Text.assemble(footer, f"and {counted(hidden, 'more place')}")
    if is_masked:
        yield Text.assemble(footer, ("note", "bold"), ": stars cover text that may be a secret")
    for title, (text, *rest) in remarks(finding):
        yield Text.assemble(footer, (title, "bold"), f": {printable(text)}")
        indent = f"{'':{digits}}   {'or':>{len(title)}}"
        yield from (Text(f"{indent}: {printable(line)}") for line in rest)
    for number, line, changed in _corrected(finding.fix, source_lines) if finding.fix else ():
        view = LineView(line, changed, max(width - digits - 3, _NARROWEST_LINE), encoding)
        yield Text.assemble((f"{number:>{digits}} + ", "bold green"), view.text)
    yield Text.assemble(footer, ("see", "bold"), f": `pwlint rule {printable(finding.rule)}`")
    yield Text()


def _corrected(
    fix: ReportedFix, source_lines: Callable[[str], Sequence[str]]
) -> Iterator[tuple[int, str, int]]:
    """The lines that a fix changes or adds, each with its number and the index of its first change."""
    groups: list[list[ReportedEdit]] = []
    for edit in fix.edits:
        if groups and (groups[-1][-1].path, groups[-1][-1].end_line) == (edit.path, edit.line):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for edits in groups[:_MOST_CORRECTIONS]:
        first, lines = edits[0], source_lines(edits[0].path)
        if edits[-1].end_line > len(lines):
            continue
        text = lines[first.line - 1][: first.column - 1]
        for edit, following in zip(edits, [*edits[1:], None], strict=True):
            end = following.column - 1 if following else None
            text += edit.text + lines[edit.end_line - 1][edit.end_column - 1 : end]
        for line in text.replace("\r", "").split("\n"):
            if line.strip() and line not in lines[first.line - 1 : edits[-1].end_line]:
                yield first.line, line, min(first.column, len(line)) - 1


def _position(place: Place) -> str:
    return f"{printable(place.path)}:{place.line}:{place.column}"
