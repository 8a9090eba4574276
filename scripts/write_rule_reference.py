"""Writes docs/rules.md from the rules' docstrings."""

import re
from pathlib import Path

import pwlint_rules
from pwlint.api import Rule
from pwlint.engine.registry import rules_in

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
HEADING = """# Rules

<!-- Written by scripts/write_rule_reference.py from the rules' docstrings. -->

An **error** goes wrong with the code and the config as they are. A **warning** also depends on timing or
on the application. **Advice** is a policy, and does not fail a run. What would only go wrong with
more workers, projects or uses of a helper is counted, and `--strict` shows it.
`pwlint rule NAME` prints a rule's page. The runners are Playwright Test and [pytest](python.md).

| Rule | Family | Severity | Runners | Reports |
|---|---|---|---|---|
"""


def _default_state(rule: Rule) -> str:
    if rule.is_default:
        return ""
    return ", on for Python" if rule.is_default_in_python else ", off"


def reference() -> str:
    rules = sorted(rules_in(pwlint_rules), key=lambda rule: (rule.family, rule.name))
    rows = "".join(
        f"| [`{rule.name}`](#{rule.name}) | {rule.family} | "
        f"{rule.severity}{_default_state(rule)} | "
        f"{', '.join(rule.runners)} | {rule.summary} |\n"
        for rule in rules
    )
    pages = "".join(f"\n## {rule.name}\n\n{re.sub('(?m)^(?=##+ )', '#', rule.page)}" for rule in rules)
    return HEADING + rows + pages


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
