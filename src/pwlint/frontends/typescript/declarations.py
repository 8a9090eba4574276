"""The declarations that only TypeScript has: types, enums, namespaces and `declare`."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.trees import MAX_DEPTH, first_part, parts_of
from pwlint.frontends.typescript.annotations import annotation_of, combined
from pwlint.frontends.typescript.context import Context, StatementHandler, block_of
from pwlint.frontends.typescript.patterns import property_key

if TYPE_CHECKING:
    from tree_sitter import Node


def publish(owner: str, name: str, start: int, end: int) -> ir.Stmt:
    """`owner.name = name`"""
    member = ir.Member(ir.Name(owner, start), name, start, end)
    return ir.Evaluate(ir.Assign(member, ir.Name(name, start), start, end), start, end)


def _declare_type(cx: Context, node: Node, annotation: ir.Annotation | None) -> None:
    if annotation is not None and (name := node.child_by_field_name("name")) is not None:
        cx.hoisted.append(ir.DeclareType(cx.text(name), annotation))


def _type_alias(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    _declare_type(cx, node, annotation_of(node.child_by_field_name("value"), cx.source))


def _interface(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    bases = [base for part in parts_of(node) if part.type == "extends_type_clause" for base in parts_of(part)]
    parts = [*bases, node.child_by_field_name("body")]
    _declare_type(cx, node, combined([annotation_of(part, cx.source) for part in parts]))


def _ambient(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    # A declared value lives elsewhere, and binding its name here would hide it.
    inner = first_part(node)
    if inner is not None and inner.type in ("type_alias_declaration", "interface_declaration"):
        cx.statement(inner, out)


def _enum(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    if (name_node := node.child_by_field_name("name")) is None:
        return
    name = cx.name(name_node)
    members = _enum_members(cx, node)
    if all(isinstance(member.value, ir.Const) for member in members):
        out.append(ir.Declare(name, ir.ObjectLiteral([*members], *node.byte_range)))
        return
    # A computed member may read the earlier ones, by their bare names or through the enum.
    steps: list[ir.Stmt] = []
    for member in members:
        if isinstance(member.key, str):
            steps.append(ir.Declare(ir.Name(member.key, member.start), member.value))
            steps.append(publish(name.id, member.key, member.start, member.end))
    out += [ir.Declare(name, ir.ObjectLiteral([], *node.byte_range)), block_of(steps)]


def _enum_members(cx: Context, node: Node) -> list[ir.Entry]:
    members = []
    following: ir.Expr = ir.Const(0)
    for member in parts_of(node.child_by_field_name("body")):
        start, end = member.byte_range
        if member.type == "enum_assignment":
            key, value = property_key(cx, member.child(0)), cx.expression(member.child_by_field_name("value"))
        else:
            key, value = property_key(cx, member), following
        members.append(ir.Entry(key, value, start, end))
        if isinstance(value, ir.Const) and isinstance(value.value, int | float):
            following = ir.Const(value.value + 1)
        elif isinstance(key, str):
            following = ir.Binary("+", ir.Name(key, start), ir.Const(1), start, end)
    return members


def _namespace(cx: Context, node: Node, out: list[ir.Stmt]) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.type == "string":
        return
    start, end = node.byte_range
    path = [part.strip() for part in cx.text(name).split(".")][:MAX_DEPTH]
    outer, cx.namespace = cx.namespace, path[-1]
    body = cx.block(node.child_by_field_name("body"))
    cx.namespace = outer
    for owner, inner in reversed(list(pairwise(path))):
        empty = ir.ObjectLiteral([], start, end)
        earlier = ir.Logical("??", ir.Member(ir.Name(owner, start), inner, start, end), empty)
        body = block_of([ir.Declare(ir.Name(inner, start), earlier), publish(owner, inner, start, end), body])
    # A namespace adds to an earlier namespace, class, function or enum of the same name.
    if not any(_declares(statement, path[0]) for statement in (*cx.hoisted, *out)):
        out.append(ir.Declare(ir.Name(path[0], name.start_byte), ir.ObjectLiteral([], start, end)))
    out.append(body)


def _declares(statement: ir.Stmt, name: str) -> bool:
    return (
        isinstance(statement, ir.Declare)
        and isinstance(statement.target, ir.Name)
        and statement.target.id == name
    )


STATEMENTS: dict[str, StatementHandler] = {
    "type_alias_declaration": _type_alias,
    "interface_declaration": _interface,
    "ambient_declaration": _ambient,
    "enum_declaration": _enum,
    "internal_module": _namespace,
    "module": _namespace,
}
