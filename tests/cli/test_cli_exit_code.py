import pytest

from pwlint.cli.exit_code import exit_code
from pwlint.report import SEVERITIES, Report, ReportedFinding, ReportedProblem


def report(severities=(), problem_kinds=()):
    return Report(
        files=1,
        tests=1,
        findings=tuple(
            ReportedFinding("a-rule", severity, "", "", "", "a.ts", 1, 1, 1, 2, (), "", ())
            for severity in severities
        ),
        problems=tuple(ReportedProblem(kind, "a.ts", 1, "") for kind in problem_kinds),
    )


@pytest.mark.parametrize(
    ("fail_on", "codes"),
    [("error", [1, 0, 0]), ("warning", [1, 1, 0]), ("advice", [1, 1, 1]), ("never", [0, 0, 0])],
)
def test_findings_fail_the_run_from_the_threshold_up(fail_on, codes):
    assert [exit_code(report([severity]), fail_on) for severity in SEVERITIES] == codes


def test_a_crashed_rule_outranks_findings_and_the_threshold():
    assert exit_code(report(["error"], ["rule-crash"]), "never") == 2


def test_an_unreadable_file_does_not_fail_the_run():
    assert exit_code(report(problem_kinds=["syntax"]), "advice") == 0
