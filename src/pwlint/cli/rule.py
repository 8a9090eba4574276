"""`pwlint rule`."""

from __future__ import annotations

import argparse
from itertools import groupby

from pwlint.cli.arguments import Parser
from pwlint.cli.exit_code import ExitCode

SUMMARY = "list the rules, or show one's page"


def build_parser() -> Parser:
    parser = Parser("rule", "[NAME]", "List the rules, or show the manual page of one.")
    parser.add_argument("name", nargs="?", metavar="NAME", help="a rule, such as shared-file-path")
    return parser


def run(arguments: argparse.Namespace) -> ExitCode:
    print(_listing() if arguments.name is None else _page(arguments.name))
    return ExitCode.OK


def _listing() -> str:
    from pwlint.engine.registry import load_rules

    rules = sorted(load_rules().values(), key=lambda rule: (rule.family, rule.name))
    width = max((len(rule.name) for rule in rules), default=0)
    lines = []
    for family, members in groupby(rules, key=lambda rule: rule.family):
        lines.append(family)
        for rule in members:
            off = "" if rule.is_default else " (off by default)"
            lines.append(f"  {rule.name:<{width}}  {rule.severity:<7}  {rule.summary}{off}")
        lines.append("")
    return "\n".join([*lines, "`pwlint rule NAME` shows a rule's page."])


def _page(name: str) -> str:
    from pwlint.engine.registry import find_rule

    rule = find_rule(name)
    state = "on" if rule.is_default else "off"
    facts = f"Family: {rule.family}. Severity: {rule.severity}. It is {state} by default."
    return f"# {rule.name}\n\n{facts}\n\n{rule.page.strip()}"
