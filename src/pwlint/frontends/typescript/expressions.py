"""Literals and operators."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pwlint import ir
from pwlint.frontends.trees import first_part, parts_of
from pwlint.frontends.typescript.annotations import annotation_of
from pwlint.frontends.typescript.chains import item, template_pieces
from pwlint.frontends.typescript.context import Context, ExpressionHandler
from pwlint.frontends.typescript.functions import method, named
from pwlint.frontends.typescript.grammar import kinds_in
from pwlint.frontends.typescript.literals import number_value, string_value
from pwlint.frontends.typescript.patterns import elements, property_key, target

if TYPE_CHECKING:
    from tree_sitter import Node

_UNARY: dict[str, Literal["!", "-", "+", "~", "typeof", "void", "delete"]] = {
    "!": "!",
    "-": "-",
    "+": "+",
    "~": "~",
    "typeof": "typeof",
    "void": "void",
    "delete": "delete",
}
_LOGICAL: dict[str, Literal["&&", "||", "??"]] = {"&&": "&&", "||": "||", "??": "??"}
_STRICT_EQUALITY = {"===": "==", "!==": "!="}
_JSX_CONTAINERS = {"jsx_element", "jsx_opening_element", "jsx_self_closing_element", "jsx_attribute"}


def opaque(cx: Context, node: Node) -> ir.Expr:
    return ir.Opaque([cx.expression(part) for part in parts_of(node)])


def cast(value: ir.Expr, annotation: ir.Annotation | None) -> ir.Expr:
    return value if annotation is None else ir.Cast(value, annotation)


def _operator(node: Node) -> str:
    token = node.child_by_field_name("operator")
    return "" if token is None else token.type


def _last_operand(cx: Context, node: Node) -> ir.Expr:
    return cx.expression(node.child(node.child_count - 1))


def _regex(cx: Context, node: Node) -> ir.Expr:
    pattern, _, flags = cx.text(node)[1:].rpartition("/")
    return ir.Regex(pattern, flags)


def _template(cx: Context, node: Node) -> ir.Expr:
    texts, values = template_pieces(cx, node)
    if not values:
        return ir.Const(texts[0])
    parts: list[ir.Expr] = [ir.Const(texts[0])] if texts[0] else []
    for value, text in zip(values, texts[1:], strict=True):
        parts.append(value)
        if text:
            parts.append(ir.Const(text))
    return ir.Template(parts)


def _meta_property(cx: Context, node: Node) -> ir.Expr:
    return ir.Name("import.meta", node.start_byte) if "import" in kinds_in(node) else ir.Opaque([])


def _array(cx: Context, node: Node) -> ir.Expr:
    values = [ir.Const(None) if child is None else item(cx, child) for child in elements(node)]
    return ir.ArrayLiteral(values, node.start_byte, node.end_byte)


def _object(cx: Context, node: Node) -> ir.Expr:
    entries: list[ir.Entry | ir.Spread] = []
    for child in node.named_children:
        kind = child.type
        if kind == "pair":
            key = property_key(cx, child.child(0))
            value = named(cx.expression(child.child_by_field_name("value")), key)
            entries.append(ir.Entry(key, value, child.start_byte, child.end_byte))
        elif kind == "shorthand_property_identifier":
            name = cx.name(child)
            entries.append(ir.Entry(name.id, name, name.start, child.end_byte))
        elif kind == "spread_element":
            entries.append(ir.Spread(_last_operand(cx, child)))
        elif kind == "method_definition" and (entry := method(cx, child)):
            entries.append(entry)
    return ir.ObjectLiteral(entries, node.start_byte, node.end_byte)


def _parenthesized(cx: Context, node: Node) -> ir.Expr:
    value = cx.expression(first_part(node))
    cx.misgrouping = None
    return cast(value, cx.docs.type_at(node.start_byte))


def _unary(cx: Context, node: Node) -> ir.Expr:
    op, operand = _UNARY.get(_operator(node)), _last_operand(cx, node)
    if op == "-" and isinstance(operand, ir.Const) and isinstance(operand.value, int | float):
        return ir.Const(-operand.value)
    return ir.Opaque([operand]) if op is None else ir.Unary(op, operand)


def _binary(cx: Context, node: Node) -> ir.Expr:
    left, op, right = cx.expression(node.child(0)), _operator(node), _last_operand(cx, node)
    if logical := _LOGICAL.get(op):
        return ir.Logical(logical, left, right)
    return ir.Binary(_STRICT_EQUALITY.get(op, op), left, right, node.start_byte, node.end_byte)


def _conditional(cx: Context, node: Node) -> ir.Expr:
    test = cx.expression(node.child(0))
    return ir.Conditional(
        test, cx.expression(node.child_by_field_name("consequence")), _last_operand(cx, node)
    )


def _assignment(cx: Context, node: Node) -> ir.Expr:
    start, end = node.byte_range
    assigned = target(cx, node.child_by_field_name("left"))
    value = _last_operand(cx, node)
    if not isinstance(value, ir.Cast):
        value = cast(value, cx.docs.type_at(start))
    return ir.Assign(assigned, value, start, end, _operator(node).removesuffix("="))


def _update(cx: Context, node: Node) -> ir.Expr:
    updated, op = target(cx, node.child_by_field_name("argument")), _operator(node)
    is_postfix = node.children[0].is_named
    return ir.Assign(updated, ir.Const(1), node.start_byte, node.end_byte, op[:1], gives_old=is_postfix)


def _yield(cx: Context, node: Node) -> ir.Expr:
    operand = first_part(node)
    value = ir.Const(None) if operand is None else cx.expression(operand)
    return ir.Yield(value, delegates="*" in kinds_in(node))


def _as(cx: Context, node: Node) -> ir.Expr:
    return cast(cx.expression(node.child(0)), annotation_of(node.child(node.child_count - 1), cx.source))


def _type_assertion(cx: Context, node: Node) -> ir.Expr:
    return cast(_last_operand(cx, node), annotation_of(first_part(node.child(0)), cx.source))


def _jsx(cx: Context, node: Node) -> ir.Expr:
    parts: list[ir.Expr] = []
    for child in node.named_children:
        if child.type in _JSX_CONTAINERS:
            nested = cx.expression(child)
            parts += nested.parts if isinstance(nested, ir.Opaque) else [nested]
        elif child.type == "jsx_expression" and (inner := first_part(child)) is not None:
            value = item(cx, inner)
            parts.append(value.value if isinstance(value, ir.Spread) else value)
    return ir.Opaque(parts)


EXPRESSIONS: dict[str, ExpressionHandler] = {
    **dict.fromkeys(("identifier", "this", "super", "import"), Context.name),
    **dict.fromkeys(("null", "undefined"), lambda cx, node: ir.Const(None)),
    **dict.fromkeys(_JSX_CONTAINERS, _jsx),
    "true": lambda cx, node: ir.Const(True),
    "false": lambda cx, node: ir.Const(False),
    "number": lambda cx, node: ir.Const(number_value(cx.text(node))),
    "string": lambda cx, node: ir.Const(string_value(node, cx.source)),
    "private_property_identifier": lambda cx, node: ir.Const(cx.text(node)),
    "regex": _regex,
    "template_string": _template,
    "meta_property": _meta_property,
    "array": _array,
    "object": _object,
    "parenthesized_expression": _parenthesized,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "ternary_expression": _conditional,
    "assignment_expression": _assignment,
    "augmented_assignment_expression": _assignment,
    "update_expression": _update,
    "await_expression": lambda cx, node: ir.Await(_last_operand(cx, node)),
    "yield_expression": _yield,
    "sequence_expression": lambda cx, node: ir.Sequence([cx.expression(part) for part in parts_of(node)]),
    "as_expression": _as,
    "type_assertion": _type_assertion,
    "satisfies_expression": lambda cx, node: cx.expression(node.child(0)),
}
