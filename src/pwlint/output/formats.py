"""The table of output formats."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TextIO, TypeAlias

from pwlint.output.summary import closing_lines
from pwlint.output.wording import printable
from pwlint.report import Report, Severity

SourceLines: TypeAlias = Callable[[str], Sequence[str]]
"""The lines of a reported path, without their endings; none if it cannot be read."""


class RuleHelp(NamedTuple):
    summary: str
    page: str
    severity: Severity


class Format(NamedTuple):
    write: Callable[[Report, SourceLines, TextIO], None]
    for_machines: bool


def _write_full(report: Report, source_lines: SourceLines, stream: TextIO) -> None:
    if report.findings:
        from pwlint.output.full import draw_findings  # Loads rich, which a clean run can do without.

        draw_findings(report.findings, source_lines, stream)


def _write_concise(report: Report, _: SourceLines, stream: TextIO) -> None:
    for finding in report.findings:
        place = f"{finding.path}:{finding.line}:{finding.column}"
        print(printable(f"{place}: {finding.severity}[{finding.rule}]: {finding.message}"), file=stream)


def _write_json(report: Report, _: SourceLines, stream: TextIO) -> None:
    import json

    from msgspec import to_builtins

    # ASCII only, so that it is valid JSON in any console encoding and holds no control character.
    print(json.dumps(to_builtins(report), indent=2, ensure_ascii=True), file=stream)


FORMATS = {
    "full": Format(_write_full, for_machines=False),
    "concise": Format(_write_concise, for_machines=False),
    "json": Format(_write_json, for_machines=True),
}


def write_report(
    report: Report,
    format: str,
    source_lines: SourceLines,
    out: TextIO,
    err: TextIO,
    *,
    rules: Mapping[str, RuleHelp] = {},
    statistics: bool = False,
    root: str = "",
) -> None:
    output_format = FORMATS[format]
    output_format.write(report, source_lines, out)
    out.flush()  # Keeps the summary last where both streams go to one log.
    print(*closing_lines(report), sep="\n", file=err if output_format.for_machines else out)
