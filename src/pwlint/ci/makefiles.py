"""The rules and variables of a makefile."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from pwlint.ci.package_scripts import Project, Script
from pwlint.source import Site
from pwlint.summary.pipelines import marker
from pwlint.workspace.paths import join

_RULE = re.compile(
    rb"(?m)^([^\s:=#][^\n:=#]*):(?!:?=)([^\n#=]*)(?:#.*)?\n((?:(?:\t(?:.*\\\r?\n)*.*|#.*|\r?)(?:\n|\Z))*)"
)
_RECIPE_LINE = re.compile(rb"(?m)^\t([@+-]*)((?:.*\\\r?\n)*[^\r\n]*)")
_ASSIGNMENT = re.compile(r"(?m)^ *(export +)?([\w.]+) *([:?+]?)= *((?:.*\\\n)*[^\n#]*)")
_INCLUDE = re.compile(r"(?m)^[-s]?include +([^\n#]*)")
_REFERENCE = re.compile(r"\$\$|\$[({](\w+)[)}]|\$([@*])")


class MakeRule:
    def __init__(self, file: str, found: re.Match[bytes]) -> None:
        self.targets = found[1].decode().split()
        self.prerequisites = found[2].decode()
        offset = found.start(3)
        self.lines = [
            (
                line[2].decode().replace("\r", "") + " || true" * (b"-" in line[1]),
                Site(file, offset + line.start(2), offset + line.end(2)),
            )
            for line in _RECIPE_LINE.finditer(found[3])
        ]

    def recipe(self, variables: Mapping[str, str]) -> list[Script]:
        return [Script(expanded(command, variables), site) for command, site in self.lines]


class _File(NamedTuple):
    path: str
    source: bytes
    text: str


class Makefile:
    """A makefile together with those that it includes."""

    def __init__(self, files: tuple[_File, ...]) -> None:
        text = "\n".join(file.text for file in reversed(files))
        rules = [MakeRule(file.path, found) for file in files for found in _RULE.finditer(file.source)]
        assignments = _ASSIGNMENT.findall(text)
        self._assignments = [
            (name, kind, value.replace("\\\n", " ").strip()) for _, name, kind, value in assignments
        ]
        self._rules: dict[str, list[MakeRule]] = {}
        for rule in rules:
            for target in dict.fromkeys(rule.targets):
                self._rules.setdefault(target, []).append(rule)
        self._patterns = [(name, rule) for rule in rules for name in rule.targets if "%" in name]
        self.exported = [name for export, name, _, _ in assignments if export]
        self.targets = [name for name in self._rules if not name.startswith(".") and "%" not in name]
        self.has_one_shell = ".ONESHELL:" in text

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        """One that is set twice probably stands under a condition, and is unknown."""
        found: dict[str, str] = {}
        for name, kind, value in self._assignments:
            if kind == "?":
                found.setdefault(name, environment.get(name, value))
            elif kind == "+":
                found[name] = f"{found.get(name, '')} {value}"
            else:
                found[name] = value if found.get(name, value) == value else marker(name)
        return found

    def ignores_failure(self, target: str) -> bool:
        lists = (rule.prerequisites.split() for rule in self._rules.get(".IGNORE", ()))
        return any(not listed or target in listed for listed in lists)

    def rules_for(self, target: str) -> list[tuple[str, MakeRule]]:
        """Each with the stem if it is a pattern rule. One counts if no other has a recipe."""
        found = [("", rule) for rule in self._rules.get(target, ())]
        if any(rule.lines for _, rule in found):
            return found
        for pattern, rule in self._patterns:
            head, _, tail = pattern.partition("%")
            if (head or tail) and target.startswith(head) and target.endswith(tail):
                return [*found, (target.removeprefix(head).removesuffix(tail), rule)]
        return found


# Every prerequisite, in every job of a matrix, comes back to the same files.
_makefile = lru_cache(maxsize=16)(Makefile)


@lru_cache(maxsize=16)
def _included(text: str) -> list[str]:
    return [name for name in " ".join(_INCLUDE.findall(text)).split() if ".env" not in name]


def read_makefile(project: Project, path: str, cwd: str) -> Makefile:
    paths = dict.fromkeys([path, *(join(cwd, name) for name in _included(project.commands_in(path)))])
    return _makefile(tuple(_File(each, project.source(each), project.text(each)) for each in paths))


def expanded(text: str, variables: Mapping[str, str], depth: int = 3) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name is None:
            return "$"
        return (
            expanded(variables[name], variables, depth - 1) if depth and name in variables else f"${{{name}}}"
        )

    return _REFERENCE.sub(value, text, count=40)[:10_000]
