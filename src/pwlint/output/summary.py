"""How every run ends: what could not be read, what was assumed, and what was checked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from pwlint.output.wording import counted, printable
from pwlint.report import SEVERITIES, Report, ReportedProblem

MOST_PROBLEMS_OF_A_KIND = 20


def closing_lines(report: Report) -> list[str]:
    lines = [*_problems(report), *(f"note: {note}" for note in report.notes), *_verdict(report)]
    return [printable(line) for line in lines]


def _problems(report: Report) -> Iterator[str]:
    by_kind: defaultdict[str, list[ReportedProblem]] = defaultdict(list)
    for problem in report.problems:
        by_kind[problem.kind].append(problem)
    for kind, problems in by_kind.items():
        for problem in problems[:MOST_PROBLEMS_OF_A_KIND]:
            place = f"{problem.path}:{problem.line}: " if problem.path else ""
            yield f"{place}problem[{kind}]: {problem.message}"
        if (hidden := len(problems) - MOST_PROBLEMS_OF_A_KIND) > 0:
            yield f"problem[{kind}]: and {hidden:,} more, which `--output-format json` lists"


def _verdict(report: Report) -> Iterator[str]:
    files = counted(report.files, "file")
    if report.tests or report.findings:
        yield f"Checked {files} and {counted(report.tests, 'test')}: {_tally(report)}."
    else:
        yield f"No Playwright tests were found ({files} read). Is this the folder that holds the suite?"
    if report.latent:
        faults, them = counted(report.latent, "latent fault"), "it" if report.latent == 1 else "them"
        yield f"{faults}, safe only as the suite runs today; `--strict` shows {them}."
    if report.crashed:
        yield "A rule crashed, so the findings are incomplete."
    elif report.problems:
        yield f"{counted(len(report.problems), 'problem')} kept some code from being checked."


def _tally(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [
        counted(counts[severity], "advice finding" if severity == "advice" else severity)
        for severity in SEVERITIES
        if counts[severity]
    ]
    return ", ".join(parts) or "no findings"
