"""Sending a report to the terminal or to a file."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TextIO

from pwlint.options import Options
from pwlint.output.formats import FORMATS, RuleHelp, write_report
from pwlint.output.summary import closing_lines
from pwlint.output.wording import counted, printable
from pwlint.report import Report
from pwlint.settings.model import Settings
from pwlint.workspace.paths import join
from pwlint.workspace.root import find_root


def deliver(
    report: Report,
    rules: Mapping[str, RuleHelp],
    options: Options,
    settings: Settings,
    stream: TextIO,
    *,
    is_quiet: bool,
) -> None:
    """A quiet run prints no text, but a program that expects a document still gets one."""
    is_text = not FORMATS[settings.output_format].for_machines
    root = posixpath.relpath(options.cwd, find_root(options.cwd))
    with open_output(settings.output_file) if settings.output_file else nullcontext(stream) as out:
        if is_quiet and is_text:
            return
        write_report(
            report,
            settings.output_format,
            cache(partial(source_lines, options)),
            out,
            sys.stderr,
            rules=rules,
            statistics=settings.statistics,
            root="" if root == "." else root,
        )
    if settings.output_file and is_text:
        print(*closing_lines(report), sep="\n", file=sys.stderr)


def print_problems(report: Report) -> None:
    for problem in report.problems:
        place = f"{problem.path}:{problem.line}: " if problem.path else ""
        print(printable(f"{place}problem[{problem.kind}]: {problem.message}"), file=sys.stderr)


def print_preview_summary(report: Report) -> None:
    checked = f"{counted(report.files, 'file')} and {counted(report.tests, 'test')}"
    mended, left = counted(report.fixed, "finding"), len(report.findings)
    print(f"Checked {checked}: the diff mends {mended}, and leaves {left:,}.", file=sys.stderr)


def open_output(path: str) -> TextIO:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return open(path, "w", encoding="utf-8", errors="backslashreplace", newline="\n")


def source_lines(options: Options, path: str) -> list[str]:
    file = join(options.cwd, path)
    try:
        content = options.overlays[file] if file in options.overlays else Path(file).read_bytes()
    except OSError:
        return []  # Gone since it was checked; the finding still stands.
    text = content.decode("utf-8-sig", errors="replace")
    # Not splitlines(), which also breaks at form feeds and would shift the line numbers.
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
