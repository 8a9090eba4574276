"""Imports and exports."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.trees import first_part, parts_of
from pwlint.frontends.typescript.context import Context, StatementHandler
from pwlint.frontends.typescript.declarations import publish
from pwlint.frontends.typescript.grammar import kinds_in
from pwlint.frontends.typescript.literals import string_value
from pwlint.frontends.typescript.patterns import bound_names

if TYPE_CHECKING:
    from tree_sitter import Node


def assign_module_exports(value: ir.Expr, start: int, end: int) -> ir.Stmt:
    exports = ir.Member(ir.Name("module", start), "exports", start, end)
    return ir.Evaluate(ir.Assign(exports, value, start, end), start, end)


def _spelling(cx: Context, node: Node | None) -> str:
    if node is None:
        return ""
    return string_value(node, cx.source) if node.type == "string" else cx.text(node)


def _specifiers(cx: Context, braces: Node) -> Iterator[tuple[str, str, bool]]:
    """The name, alias and type mark of each `type a as b` between braces."""
    for specifier in parts_of(braces):
        name = _spelling(cx, specifier.child_by_field_name("name"))
        alias = _spelling(cx, specifier.child_by_field_name("alias"))
        yield name, alias or name, specifier.child_count > 1 and "type" in kinds_in(specifier)


def _imported_names(cx: Context, clause: Node) -> Iterator[tuple[str, str, bool]]:
    for part in parts_of(clause):
        if part.type == "named_imports":
            yield from _specifiers(cx, part)
        elif part.type == "namespace_import":
            yield "*", _spelling(cx, first_part(part)), False
        else:
            yield "default", cx.text(part), False


def _import(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    start, end = node.byte_range
    clause = first_part(node)
    if clause is None:
        return
    if clause.type == "import_require_clause":
        required = cx.expression(clause.child_by_field_name("source"))
        call = ir.Call(ir.Name("require", start), [required], start, end)
        out.append(ir.Declare(cx.name(clause.children[0]), call))
        return
    specifier = _spelling(cx, node.child_by_field_name("source"))
    is_type = "type" in kinds_in(node)
    names = list(_imported_names(cx, clause)) if clause.type == "import_clause" else []
    for name, local, is_type_name in names or [("", "", False)]:
        cx.module.imports.append(ir.Import(specifier, name, local, start, end, is_type or is_type_name))


def _import_alias(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    if parts := parts_of(node):
        out.append(ir.Declare(cx.name(parts[0]), cx.expression(parts[-1])))


def _export(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    keywords = kinds_in(node)
    if (declaration := node.child_by_field_name("declaration")) is not None:
        for name in _declare(cx, declaration, out):
            _add_export(cx, node, "default" if "default" in keywords else name, name, out)
    elif (value := node.child_by_field_name("value")) is not None:
        _export_default(cx, value, out)
    elif (source := node.child_by_field_name("source")) is not None:
        _reexport(cx, node, _spelling(cx, source), "type" in keywords)
    elif "=" in keywords:
        out.append(assign_module_exports(cx.expression(first_part(node)), *node.byte_range))
    elif "export_clause" in keywords and (clause := first_part(node)) is not None:
        for local, exported, _ in _specifiers(cx, clause):
            _add_export(cx, node, exported, local, out)


def _declare(cx: Context, node: Node, out: list[ir.Stmt]) -> list[str]:
    """Lowers a declaration, and gives the names that it declares."""
    statements_before, variables_before = len(out), len(cx.variables)
    cx.statement(node, out)
    if node.type == "variable_declaration":
        return cx.variables[variables_before:]
    declaration = first_part(node) if node.type == "ambient_declaration" else node
    if declaration is not None and (name := declaration.child_by_field_name("name")) is not None:
        return [cx.text(name).partition(".")[0]]
    added = out[statements_before:]
    return [name for each in added if isinstance(each, ir.Declare) for name in bound_names(each.target)]


def _add_export(cx: Context, node: Node, exported: str, local: str, out: list[ir.Stmt]) -> None:
    if not cx.namespace:
        cx.module.exports[exported] = local
    elif not _only_declares_a_type(node):
        out.append(publish(cx.namespace, local, *node.byte_range))


def _only_declares_a_type(export: Node) -> bool:
    return not kinds_in(export).isdisjoint(("interface_declaration", "type_alias_declaration"))


def _export_default(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    if node.type == "identifier":
        cx.module.exports["default"] = cx.text(node)
    else:
        out.append(ir.Declare(ir.Name(ir.DEFAULT_EXPORT, node.start_byte), cx.expression(node)))
        cx.module.exports["default"] = ir.DEFAULT_EXPORT


def _reexport(cx: Context, node: Node, specifier: str, is_type: bool) -> None:
    clause = first_part(node)
    if clause is None or clause.type == "string":
        cx.module.star_exports.append(specifier)
        return
    is_namespace = clause.type == "namespace_export"
    names = [("*", _spelling(cx, clause.children[-1]), False)] if is_namespace else _specifiers(cx, clause)
    for name, exported, is_type_name in names:
        local = f"*export {exported}*"
        cx.module.imports.append(ir.Import(specifier, name, local, *node.byte_range, is_type or is_type_name))
        cx.module.exports[exported] = local


STATEMENTS: dict[str, StatementHandler] = {
    "import_statement": _import,
    "import_alias": _import_alias,
    "export_statement": _export,
}
