"""The project's modules as IR, each lowered once."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec

from pwlint import ir
from pwlint.frontends import lower
from pwlint.runners import module_facts
from pwlint.runners.barrels import Barrels
from pwlint.runners.deferral import Deferral
from pwlint.source import Problem, Site
from pwlint.workspace.files import Unreadable, Workspace
from pwlint.workspace.memo import Memo
from pwlint.workspace.packages import Resolver
from pwlint.workspace.paths import ancestors, join, parent
from pwlint.workspace.python_modules import PythonModules

Answer = TypeVar("Answer")

_LARGEST_DATA = 100_000
"""In bytes. Each test that reads the file gets a copy of its own."""


class ProjectSources:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.resolver = Resolver(workspace)
        self.python = PythonModules(workspace)
        self._lowered: dict[str, tuple[str, ir.Module]] = {}
        self._acts = Memo(workspace, partial(self._has, module_facts.DECLARES_HOOKS))
        self.imports_playwright = Memo(workspace, partial(self._has, module_facts.IMPORTS_PLAYWRIGHT))
        self._skimmed: dict[tuple[object, str], tuple[bytes, Any]] = {}
        self.may_fail_alone = partial(self._has, module_facts.MAY_FAIL_ALONE)
        self.star_sources = Barrels(workspace, self, self.text).star_sources
        deferral = Deferral(workspace, self)
        self.outline, self.statements, self.entries = deferral.outline, deferral.statements, deferral.entries

    def _has(self, fact: module_facts.Fact, path: str) -> bool:
        return fact.may_hold(self.text(path)) and fact.holds(self.code(path))

    def skim(self, question: Callable[[bytes], Answer], path: str) -> Answer:
        """An editor asks of every file after each edit, so the answer is kept. Pass a module's function."""
        text, known = self.text(path), self._skimmed.get((question, path))
        if known is None or known[0] is not text:
            known = self._skimmed[question, path] = text, question(text)
        answer: Answer = known[1]
        return answer

    def text(self, path: str) -> bytes:
        try:
            return self.workspace.source(path)
        except Unreadable:
            return b""

    def locate(self, specifier: str, importer: str) -> str | None:
        return (self.python if importer.endswith(".py") else self.resolver).resolve(specifier, importer)

    def is_lost_alias(self, specifier: str, importer: str, *, needs_a_file: bool) -> bool:
        if "/" not in specifier or not self.resolver.is_undeclared(specifier, importer):
            return False
        return not needs_a_file or self.resolver.looks_like_alias(specifier, importer)

    def data(self, path: str, entry: str) -> object:
        root = self.workspace.root
        sought = {join(folder, path) for folder in ancestors(parent(entry)) if len(folder) >= len(root)}
        found = [file for file in sought if self.workspace.is_file(file)]
        text = self.text(found[0]) if len(found) == 1 else b""
        try:
            return msgspec.json.decode(text) if len(text) <= _LARGEST_DATA else None
        except (msgspec.DecodeError, RecursionError):
            return None

    def is_withheld(self, path: str) -> bool:
        return self.workspace.is_withheld(path)

    def acts_when_loaded(self, path: str) -> bool:
        """Whether the module declares hooks, and so matters even if none of its names is used."""
        return not path.endswith(".py") and self._acts(path)

    def code(self, path: str) -> ir.Module:
        try:
            source = self.workspace.source(path)
        except Unreadable as error:
            # Generated code and local secrets are no fault. A link among the project's files may be a spec.
            is_fine = self.is_withheld(path) and not self.workspace.is_listed(path)
            problems = [] if is_fine else [Problem(Site(path, 0, 0), error.kind, error.message)]
            return ir.Module(path, problems=problems)
        stamp = self.workspace.stamp(path)
        if path not in self._lowered or self._lowered[path][0] != stamp:
            self._lowered[path] = stamp, lower(path, source)
        return self._lowered[path][1]
