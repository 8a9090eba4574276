"""Imports. Each belongs to its whole file, wherever it stands. A relative one gets an absolute path."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.python.context import Context, StatementHandler

if TYPE_CHECKING:
    from tree_sitter import Node


def _names(cx: Context, node: Node) -> list[tuple[str, str]]:
    """Each imported name, with its alias if it has one."""
    return [
        (cx.text(each.child_by_field_name("name") or each), cx.text(each.child_by_field_name("alias")))
        for each in node.children_by_field_name("name")
    ]


def _import(cx: Context, node: Node) -> list[ir.Stmt]:
    for name, alias in _names(cx, node):
        module = name if alias else name.partition(".")[0]
        cx.module.imports.append(ir.Import(module, "*", alias or module, *node.byte_range))
    return []


def _import_from(cx: Context, node: Node) -> list[ir.Stmt]:
    written = specifier = cx.text(node.child_by_field_name("module_name"))
    if dots := len(written) - len(written.lstrip(".")):
        specifier = posixpath.normpath(
            posixpath.join(cx.module.path, *[".."] * dots, *written[dots:].split("."))
        )
    if any(child.type == "wildcard_import" for child in node.children):
        cx.module.star_exports.append(specifier)
    is_own_package = written == "." and cx.module.path.endswith("/__init__.py")
    for name, alias in _names(cx, node):
        source = (f"{specifier}/{name}", "*") if is_own_package else (specifier, name)
        cx.module.imports.append(ir.Import(*source, alias or name, *node.byte_range))
    return []


STATEMENTS: dict[str, StatementHandler] = {
    "import_statement": _import,
    "import_from_statement": _import_from,
    "future_import_statement": lambda cx, node: [],
}
