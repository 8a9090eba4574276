"""Loading rules and choosing among them."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import ModuleType

from pwlint.api import Rule
from pwlint.options import Options, UsageError


def rules_in(module: ModuleType) -> Iterator[Rule]:
    """The rules that a module defines, and those of its submodules if it is a package."""
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, Rule) and value.__module__ == module.__name__:
            yield value()
    for found in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{module.__name__}."):
        yield from rules_in(importlib.import_module(found.name))


@cache
def load_rules() -> dict[str, Rule]:
    rules = rules_in(importlib.import_module("pwlint_rules"))
    return {rule.name: rule for rule in sorted(rules, key=lambda rule: rule.name)}


def find_rule(name: str) -> Rule:
    rules = load_rules()
    if name not in rules:
        raise _unknown(name, rules)
    return rules[name]


def _unknown(name: str, choices: Iterable[str]) -> UsageError:
    from difflib import get_close_matches

    close = get_close_matches(name, choices, n=1)
    advice = f"did you mean `{close[0]}`?" if close else "`pwlint rule` lists them"
    return UsageError(f"no rule is called `{name}`; {advice}")


def _named(rules: Mapping[str, Rule], names: Iterable[str]) -> set[str]:
    groups: dict[str, list[str]] = {"all": list(rules), "default": []}
    for rule in rules.values():
        for group in (rule.name, rule.family, *(["default"] if rule.is_default else [])):
            groups.setdefault(group, []).append(rule.name)
    for name in names:
        if name not in groups:
            raise _unknown(name, groups)
    return {member for name in names for member in groups[name]}


def select_rules(rules: Mapping[str, Rule], options: Options) -> list[Rule]:
    chosen = _named(rules, [*options.select, *options.extend_select]) - _named(rules, options.ignore)
    return [rule for name, rule in rules.items() if name in chosen]
