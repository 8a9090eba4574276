from xml.etree import ElementTree

import pytest
from sample_reports import finding, render, report

from pwlint.report import Place, ReportedProblem

WRITE = Place("written here", "a.ts", 4, 3, 4, 20)


def suite_of(report, **options):
    out, _ = render(report, "junit", **options)
    (suite,) = ElementTree.fromstring(out.encode("ascii"))
    return suite


def test_each_finding_and_problem_is_a_case_with_a_name_of_its_own():
    problems = (
        ReportedProblem("syntax", "b.ts", 2, "broken"),
        ReportedProblem("rule-crash", "", 1, "failed"),
    )

    suite = suite_of(report(finding(WRITE, hint="rename it"), finding(WRITE), problems=problems), root="e2e")

    assert suite.attrib == {"name": "pwlint", "tests": "4", "failures": "2", "errors": "1", "skipped": "1"}
    assert [(case.get("classname"), case.get("name"), case[0].tag) for case in suite] == [
        ("e2e/a.ts", "a-rule at 4:3", "failure"),
        ("e2e/a.ts", "a-rule at 4:3 (2)", "failure"),
        ("e2e/b.ts", "syntax at 2", "skipped"),
        ("pwlint", "rule-crash", "error"),
    ]
    assert suite[0][0].text == "e2e/a.ts:4:3: it broke\nhint: rename it"


def test_markup_stays_text_and_what_xml_forbids_is_spelt_out():
    text = '<a b="&">]]>購🛒\x00\x0b\ud800\ufffe\uffff'

    (case,) = suite_of(report(finding(Place(text, text, 1, 1, 1, 2), message=text)))

    assert case.get("classname") == case[0].get("message") == r'<a b="&">]]>購🛒\x00\x0b\ud800\ufffe\uffff'


@pytest.mark.parametrize(("tests", "outcomes"), [(5, []), (0, ["skipped"])])
def test_a_run_without_findings_passes_only_if_it_saw_tests(tests, outcomes):
    (case,) = suite_of(report(tests=tests))

    assert [child.tag for child in case] == outcomes
