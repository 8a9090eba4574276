import json

from sample_reports import finding, render, report

from pwlint.report import Place


def test_a_finding_is_an_issue_with_a_path_from_the_repository_root():
    found = finding(Place("here", "../lib/a.ts", 4, 3, 5, 1), hint="rename it", severity="warning")

    out, _ = render(report(found), "gitlab", root="e2e")

    assert json.loads(out) == [
        {
            "check_name": "a-rule",
            "description": "a-rule: it broke (hint: rename it)",
            "fingerprint": "f",
            "severity": "minor",
            "location": {"path": "lib/a.ts", "lines": {"begin": 4, "end": 5}},
        }
    ]


def test_a_clean_run_is_an_empty_list():
    assert json.loads(render(report(), "gitlab")[0]) == []
