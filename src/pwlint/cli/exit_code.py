"""How a run ends."""

from enum import IntEnum

from pwlint.report import SEVERITIES, Report

THRESHOLDS = (*SEVERITIES, "never")


class ExitCode(IntEnum):
    OK = 0
    FINDINGS = 1
    NOT_DONE = 2
    # What a shell reports for SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def exit_code(report: Report, fail_on: str) -> ExitCode:
    if report.crashed:
        return ExitCode.NOT_DONE
    failing = () if fail_on == "never" else THRESHOLDS[: THRESHOLDS.index(fail_on) + 1]
    failed = any(finding.severity in failing for finding in report.findings)
    return ExitCode.FINDINGS if failed else ExitCode.OK
