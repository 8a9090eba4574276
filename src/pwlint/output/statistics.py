"""The table of `--statistics`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from pwlint.report import ReportedFinding


def statistics_table(findings: Sequence[ReportedFinding]) -> Iterator[str]:
    if not findings:
        return
    totals = Counter(finding.rule for finding in findings)
    fixes = Counter((finding.rule, finding.fix.safety) for finding in findings if finding.fix)
    yield "findings  safe fixes  unsafe fixes  rule"
    for rule in sorted(totals, key=lambda rule: (-totals[rule], rule)):
        yield f"{totals[rule]:>8,}  {fixes[rule, 'safe']:>10,}  {fixes[rule, 'unsafe']:>12,}  {rule}"
    yield ""
