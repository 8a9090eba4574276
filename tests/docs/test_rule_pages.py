"""Runs the examples of each rule's page. A block may start with a comment that names its file."""

import re
import runpy
from pathlib import Path

import pytest

import pwlint_rules
from pwlint.engine.registry import rules_in
from pwlint.testing import check_folder

ROOT = Path(__file__).parents[2]
RULES = {rule.name: rule for rule in rules_in(pwlint_rules)}


def example(page, heading):
    section = re.search(rf"(?ms)^## {heading}\n(.*?)(?=^## |\Z)", page)
    assert section, f"the page has no {heading} example"
    files = {}
    for block in re.findall(r"(?s)```\w+\n(.*?)```", section[1]):
        named = re.match(r"(?://|#) ([\w./-]+\.\w+)\n", block)
        files[named[1] if named else "example.spec.ts"] = block[named.end() if named else 0 :]
    return files


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("heading", ["Bad", "Good"])
def test_only_the_bad_example_is_reported(name, heading, tmp_path):
    # A good example shows only the files that differ.
    for path, text in (example(RULES[name].page, "Bad") | example(RULES[name].page, heading)).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    report = check_folder(tmp_path, ["--extend-select", name])
    assert report.problems == ()
    assert (name in {finding.rule for finding in report.findings}) == (heading == "Bad")


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "write_rule_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"](), "run the script"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
