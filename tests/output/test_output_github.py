import pytest
from sample_reports import finding, render, report

from pwlint.report import Place, ReportedProblem

WRITE = Place("written here", "a.ts", 4, 3, 4, 20)
CONFIG = Place("two projects", "b.ts", 2, 1, 3, 2)


def test_findings_and_problems_become_annotations_from_the_repository_root():
    findings = finding(WRITE, CONFIG, hint="rename it"), finding(CONFIG, severity="advice")
    problem = ReportedProblem("syntax", "c.ts", 7, "broken")

    out, _ = render(report(*findings, problems=(problem,)), "github", root="e2e")

    assert out.splitlines() == [
        "::error title=pwlint (a-rule),file=e2e/a.ts,line=4,endLine=4,col=3,endColumn=20"
        "::e2e/a.ts:4:3: it broke%0Ahint: rename it%0Ae2e/b.ts:2:1: two projects",
        "::notice title=pwlint (a-rule),file=e2e/b.ts,line=2,endLine=3::e2e/b.ts:2:1: it broke",
        "::warning title=pwlint problem (syntax),file=e2e/c.ts,line=7::broken",
    ]


def test_separators_in_a_path_or_message_are_escaped():
    out, _ = render(report(finding(Place("", "a,line=9::%.ts", 1, 1, 1, 2), message="100%0A")), "github")

    assert "file=a%2Cline=9%3A%3A%25.ts," in out
    assert out.endswith(": 100%250A\n")


@pytest.mark.parametrize(
    "text", ["::debug::x", "\u00a0 ::debug::x", "a\n::debug::x", "a\r::debug::x", "a ##[debug]x"]
)
def test_the_users_text_starts_no_command_on_either_stream(text):
    at = Place(text, text, 1, 1, 1, 2)
    problem = ReportedProblem("syntax", text, 1, text)
    found = report(finding(at, at, message=text, hint=text), problems=(problem,), notes=(text,))

    out, err = render(found, "github", statistics=True)

    assert [line.split()[0] for line in out.splitlines()] == ["::error", "::warning"]
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in err.splitlines())


def test_related_places_beyond_five_are_counted():
    out, _ = render(report(finding(WRITE, *[CONFIG] * 8)), "github")

    assert out.count("two projects") == 5
    assert out.endswith("%0Aand 3 more places\n")
