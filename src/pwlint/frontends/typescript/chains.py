"""Calls and member accesses, with the grammar's grouping mistakes put right."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.typescript.context import Context, ExpressionHandler, Misgrouping
from pwlint.frontends.typescript.grammar import first_part
from pwlint.frontends.typescript.literals import template_text

if TYPE_CHECKING:
    from tree_sitter import Node

_OPERATORS = {"await_expression", "unary_expression", "binary_expression", "ternary_expression"}
_LAST_OPERAND: dict[type, str] = {
    ir.Await: "value",
    ir.Unary: "operand",
    ir.Binary: "right",
    ir.Logical: "right",
    ir.Conditional: "otherwise",
}


def items(cx: Context, node: Node) -> list[ir.Expr | ir.Spread]:
    """The arguments of a call, or the elements of an array."""
    return [item(cx, child) for child in node.named_children if not child.is_extra]


def item(cx: Context, node: Node) -> ir.Expr | ir.Spread:
    if node.type == "spread_element":
        return ir.Spread(cx.expression(node.child(node.child_count - 1)))
    return cx.expression(node)


def template_pieces(cx: Context, node: Node) -> tuple[list[str], list[ir.Expr]]:
    """The texts of a template, and the values between them."""
    texts, values = [], []
    position = node.start_byte + 1
    for child in node.named_children:
        if child.type == "template_substitution":
            texts.append(template_text(cx.source[position : child.start_byte]))
            values.append(cx.expression(first_part(child)))
            position = child.end_byte
    texts.append(template_text(cx.source[position : node.end_byte - 1]))
    return texts, values


def as_key(key: ir.Expr) -> str | ir.Expr:
    return key.value if isinstance(key, ir.Const) and isinstance(key.value, str) else key


def _member(cx: Context, node: Node) -> ir.Expr:
    owner = cx.expression(node.child(0))
    key = node.child_by_field_name("property")
    member = ir.Member(owner, "" if key is None else cx.text(key), node.start_byte, node.end_byte)
    return member if cx.misgrouping is None else _regroup(cx, member, "owner", cx.misgrouping)


def _subscript(cx: Context, node: Node) -> ir.Expr:
    owner = cx.expression(node.child(0))
    misgrouping = cx.misgrouping
    key = as_key(cx.expression(node.child_by_field_name("index")))
    member = ir.Member(owner, key, node.start_byte, node.end_byte)
    return member if misgrouping is None else _regroup(cx, member, "owner", misgrouping)


def _call(cx: Context, node: Node) -> ir.Expr:
    callee = _operand(cx, node)
    misgrouping = cx.misgrouping
    call = ir.Call(callee, _arguments(cx, node), node.start_byte, node.end_byte)
    return call if misgrouping is None else _regroup(cx, call, "callee", misgrouping)


def _new(cx: Context, node: Node) -> ir.Expr:
    callee = cx.expression(node.child_by_field_name("constructor"))
    return ir.Call(callee, _arguments(cx, node), node.start_byte, node.end_byte, constructs=True)


def _arguments(cx: Context, call: Node) -> list[ir.Expr | ir.Spread]:
    node = call.child_by_field_name("arguments")
    if node is None:
        return []
    if node.type != "template_string":
        return items(cx, node)
    texts, values = template_pieces(cx, node)
    return [ir.ArrayLiteral([ir.Const(text) for text in texts], node.start_byte, node.end_byte), *values]


def _operand(cx: Context, postfix: Node) -> ir.Expr:
    """Lowers what a postfix applies to. No bare operator can be that, so one found here is misgrouped."""
    node = postfix.child(0)
    whole = value = cx.expression(node)
    while node is not None and (slot := _LAST_OPERAND.get(type(value))) and node.type in _OPERATORS:
        node = node.children[-1]
        cx.misgrouping = Misgrouping(whole, value, slot, node.start_byte)
        value = getattr(value, slot)
    return whole


def _regroup(cx: Context, link: ir.Member | ir.Call, subject: str, misgrouping: Misgrouping) -> ir.Expr:
    whole, holder, slot, operand_start = misgrouping
    if getattr(link, subject) is not whole:
        cx.misgrouping = None
        return link
    setattr(link, subject, getattr(holder, slot))
    setattr(holder, slot, link)
    link.start = operand_start
    if isinstance(whole, ir.Binary):
        whole.end = link.end
    cx.misgrouping = misgrouping
    return whole


EXPRESSIONS: dict[str, ExpressionHandler] = {
    "member_expression": _member,
    "nested_identifier": _member,
    "subscript_expression": _subscript,
    "call_expression": _call,
    "new_expression": _new,
    "non_null_expression": _operand,
    "instantiation_expression": _operand,
}
