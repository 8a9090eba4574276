"""Specs whose tests cannot be seen, because the file that exports their `test` is not there."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint import ir
from pwlint.runners.sources import ProjectSources
from pwlint.source import Problem, Site

_IN_THE_PROJECT = (".", "@/", "~", "#")


def missing_imports(sources: ProjectSources, path: str) -> Iterator[Problem]:
    code = sources.code(path)
    for entry in code.imports:
        is_missing = entry.specifier.startswith(_IN_THE_PROJECT) and not sources.locate(entry.specifier, path)
        if is_missing and (call := next(_declarations(code, entry.local), None)):
            message = f"`{entry.specifier}` was not found, so the tests of this file are not checked"
            yield Problem(Site(path, call.start, call.start), "import", message)


def _declarations(code: ir.Module, name: str) -> Iterator[ir.Call]:
    """The top-level calls of the name, or of its members, that take a title and a function."""
    values = (each.value for each in code.body if isinstance(each, ir.Evaluate))
    for call in (each for each in values if isinstance(each, ir.Call)):
        callee = call.callee
        while isinstance(callee, ir.Member):
            callee = callee.owner
        if isinstance(callee, ir.Name) and callee.id == name:
            if len(call.args) > 1 and isinstance(call.args[-1], ir.Function):
                yield call
