"""Sending a report to the terminal or to a file."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from io import StringIO
from pathlib import Path
from typing import TextIO

from pwlint.options import Options
from pwlint.output.formats import FORMATS, RuleHelp, write_report
from pwlint.output.totals import closing_lines, what_was_not_checked
from pwlint.output.wording import counted, log_line
from pwlint.quoting import quoted_lines
from pwlint.report import Report
from pwlint.settings.model import Settings
from pwlint.workspace.paths import join
from pwlint.workspace.root import find_root
from pwlint.workspace.saving import as_read


def deliver(
    report: Report,
    rules: Mapping[str, RuleHelp],
    options: Options,
    settings: Settings,
    stream: TextIO,
    *,
    is_unrelated: bool,
) -> None:
    """A run on unrelated files prints no text, but a program that expects a document still gets one."""
    is_text = not FORMATS[settings.output_format].for_machines
    root = posixpath.relpath(options.cwd, find_root(options.cwd))
    with open_output(settings.output_file) if settings.output_file else nullcontext(stream) as out:
        if is_unrelated and is_text:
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
            color=settings.color,
            quiet=settings.quiet,
        )
    if settings.output_file and is_text:
        sys.stderr.writelines(f"{line}\n" for line in closing_lines(report, quiet=settings.quiet))


def print_problems(report: Report) -> None:
    for problem in report.problems:
        place = f"{problem.path}:{problem.line}: " if problem.path else ""
        print(log_line(f"{place}problem[{problem.kind}]: {problem.message}"), file=sys.stderr)


def print_preview_summary(report: Report, *, quiet: bool) -> None:
    checked = f"{counted(report.files, 'file')} and {counted(report.tests, 'test')}"
    fixed, left = counted(report.fixed, "finding"), len(report.findings)
    if not quiet:
        print(f"Checked {checked}: the diff fixes {fixed}, and leaves {left:,}.", file=sys.stderr)
    sys.stderr.writelines(f"{line}\n" for line in what_was_not_checked(report.problems))


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """The file is written at the end, and only if all went well."""
    from pwlint.workspace.writing import write_file

    yield (text := StringIO())
    write_file(path, text.getvalue().encode(errors="backslashreplace"))


def source_lines(options: Options, path: str) -> Sequence[str]:
    """With secrets masked."""
    file = join(options.cwd, path)
    try:
        content = options.overlays[file] if file in options.overlays else Path(file).read_bytes()
    except OSError:
        return []  # Gone since it was checked; the finding still stands.
    return quoted_lines(path, as_read(content).decode(errors="replace"))
