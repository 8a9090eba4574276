"""`pwlint rule`."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from pwlint.cli.arguments import Parser, existing_path, one_of
from pwlint.cli.exit_code import ExitCode
from pwlint.cli.run_flags import add_trust_flags, is_trusted
from pwlint.options import Options
from pwlint.output.wording import json_text, printable

if TYPE_CHECKING:
    from pwlint.api import Rule

SUMMARY = "list the rules, or show one's page"
FORMATS = ("full", "json")
_LINK_TO_THE_MANUAL = re.compile(r"\[([^\]]+)\]\(([\w-]+\.md)[^)]*\)")


def build_parser() -> Parser:
    parser = Parser("rule", "[options] [NAME]", "List the rules, or show the manual page of one.")
    parser.add_argument("name", nargs="?", metavar="NAME", help="a rule, such as shared-file-path")
    parser.add_argument("--config", metavar="FILE", help="take the plugins from this settings file")
    parser.add_argument(
        "--output-format", type=one_of(FORMATS), metavar="FORMAT", help="full, json (default: full)"
    )
    add_trust_flags(parser)
    return parser


def run(arguments: argparse.Namespace) -> ExitCode:
    from pwlint.engine.registry import find_rule
    from pwlint.engine.rulebook import rulebook_of_folder

    cwd = Path.cwd()
    config = arguments.config and existing_path(arguments.config, cwd)
    options = Options(
        cwd=cwd.resolve().as_posix(),
        config=config,
        use_plugins=not arguments.no_plugins,
        is_trusted=is_trusted(arguments),
    )
    rulebook = rulebook_of_folder(options)
    for note in rulebook.notes:
        print(printable(note), file=sys.stderr)
    rules = rulebook.rules
    named = None if arguments.name is None else find_rule(arguments.name, rules)
    if arguments.output_format == "json":
        print(json_text(_facts(named) if named else [_facts(rules[name]) for name in sorted(rules)]))
    else:
        print(_page(named) if named else _listing(rules.values()))
    return ExitCode.OK


def _facts(rule: Rule) -> dict[str, object]:
    return {
        "name": rule.name,
        "family": rule.family,
        "severity": rule.severity,
        "default": rule.is_default,
        "default_in_python": "pytest" in rule.runners and (rule.is_default or rule.is_default_in_python),
        "runners": list(rule.runners),
        "eslint_rules": list(rule.eslint_rules),
        "summary": rule.summary,
        "page": rule.page,
    }


def _default_state(rule: Rule) -> str:
    if rule.is_default:
        return "on by default"
    return "on by default only for Python" if rule.is_default_in_python else "off by default"


def _listing(known: Iterable[Rule]) -> str:
    rules = sorted(known, key=lambda rule: (rule.family, rule.name))
    width = max((len(rule.name) for rule in rules), default=0)
    lines = []
    for family, members in groupby(rules, key=lambda rule: rule.family):
        lines.append(family)
        for rule in members:
            off = "" if rule.is_default else f" ({_default_state(rule)})"
            runners = _runners_in_columns(rule)
            lines.append(f"  {rule.name:<{width}}  {rule.severity:<7}  {runners}  {rule.summary}{off}")
        lines.append("")
    return "\n".join(
        [*lines, "js: for Playwright Test. py: for pytest.", "`pwlint rule NAME` shows a rule's page."]
    )


def _runners_in_columns(rule: Rule) -> str:
    return f"{'js' * ('playwright' in rule.runners):2} {'py' * ('pytest' in rule.runners):2}"


def _page(rule: Rule) -> str:
    from pwlint.engine.registry import load_rules

    state = _default_state(rule)
    runners = ", ".join(rule.runners)
    facts = f"Family: {rule.family}. Severity: {rule.severity}. Runners: {runners}. It is {state}."
    options = ", ".join(
        f"`{name}` ({json.dumps(value, default=str)})" for name, value in rule.options.items()
    )
    facts += f"\nOptions, with their defaults: {options}." if options else ""
    page = rule.page.strip()
    if rule.name in load_rules():
        page = _LINK_TO_THE_MANUAL.sub(r"\1 (`docs/\2` in pwlint's repository)", page)
    return f"# {rule.name}\n\n{facts}\n\n{page}"
