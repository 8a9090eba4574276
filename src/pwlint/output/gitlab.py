"""The `gitlab` format: a Code Quality report."""

from __future__ import annotations

from pwlint.output.context import Context
from pwlint.output.wording import printable
from pwlint.report import Report, Severity

_SEVERITIES: dict[Severity, str] = {"error": "major", "warning": "minor", "advice": "info"}


def code_quality_issues(report: Report, context: Context) -> list[dict[str, object]]:
    return [
        {
            "check_name": finding.rule,
            # The merge request shows only this text, so it carries the hint.
            "description": printable(
                f"{finding.rule}: {finding.message}" + (f" (hint: {finding.hint})" if finding.hint else "")
            ),
            "fingerprint": finding.fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": printable(context.repository_path(finding.path)),
                "lines": {"begin": finding.line, "end": finding.end_line},
            },
        }
        for finding in report.findings
    ]
