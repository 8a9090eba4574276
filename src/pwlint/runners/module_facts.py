"""What is asked about a module before it runs. Its IR decides; its text can only rule it out unparsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pwlint import ir
from pwlint.interpreter.syntax import walk

_HOOK = r"(?:before|after)(?:Each|All)|use"
_HOOK_CALL = re.compile(rf"(?m)^[ \t]*+[\w.]*\b(?:{_HOOK}|describe\.configure)\(".encode())
_EVIDENCE = r"\battach|\boutput(?:Path|Dir)\b|\bon(?:Test|Step)?(?:Begin|End)\b|\bReporter\b"
_PARTS_OF_EVIDENCE = (b"attach", b"outputPath", b"outputDir", b"Begin", b"End", b"Reporter")
"""The search for these is ten times as fast."""
_PACKAGE = r"@playwright/[\w-]+|playwright(?:-core|/test)?"
_QUOTED_PACKAGE = re.compile(rf"""['"](?:{_PACKAGE})['"]""".encode())


class Fact(NamedTuple):
    may_hold: Callable[[bytes], bool]
    holds: Callable[[ir.Module], bool]


def _declares_hooks(code: ir.Module) -> bool:
    for node in walk(code.body, skips=(ir.Function, ir.Declare)):
        match node:
            case ir.Call(ir.Name(name) | ir.Member(key=str(name))) if re.fullmatch(_HOOK, name):
                return True
            case ir.Call(ir.Member(ir.Name("describe") | ir.Member(key="describe"), "configure")):
                return True
    return False


def _names(code: ir.Module) -> Iterator[str]:
    for node in walk([*code.body, *code.imports]):
        match node:
            case ir.Name(name) | ir.Import(name=name):
                yield name
            case ir.Member(key=str(name)) | ir.Entry(str(name)) | ir.Binding(key=str(name)):
                yield name


def _specifiers(code: ir.Module) -> Iterator[str]:
    yield from (*code.star_exports, *(entry.specifier for entry in code.imports))
    for node in walk(code.body):
        match node:
            case ir.Call(ir.Name("require" | "import"), [ir.Const(str(name))]) | ir.Annotation(module=name):
                yield name


DECLARES_HOOKS = Fact(lambda text: bool(_HOOK_CALL.search(text)), _declares_hooks)
MAY_FAIL_ALONE = Fact(
    lambda text: (
        any(map(text.__contains__, _PARTS_OF_EVIDENCE)) and bool(re.search(_EVIDENCE.encode(), text))
    ),
    lambda code: any(map(re.compile(_EVIDENCE).match, _names(code))),
)
"""Only code that attaches, names an output path or reports has faults that show without a caller."""
IMPORTS_PLAYWRIGHT = Fact(
    lambda text: b"playwright" in text and bool(_QUOTED_PACKAGE.search(text)),
    lambda code: any(map(re.compile(_PACKAGE).fullmatch, _specifiers(code))),
)
"""Such a script may say by its types which values are pages, so it is an entry file."""
