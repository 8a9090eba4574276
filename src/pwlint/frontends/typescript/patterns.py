"""What can be bound or assigned to: names, members and destructuring patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.trees import first_part, parts_of
from pwlint.frontends.typescript.chains import as_key
from pwlint.frontends.typescript.context import Context
from pwlint.frontends.typescript.literals import number_value, string_value

if TYPE_CHECKING:
    from tree_sitter import Node

_UNUSABLE_TARGET = "*invalid*"


def target(cx: Context, node: Node | None) -> ir.Target:
    if node is None or cx.is_too_deep(node):
        return ir.Name(_UNUSABLE_TARGET, 0)
    kind = node.type
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        return cx.name(node)
    if kind in ("object_pattern", "array_pattern"):
        cx.depth += 1
        pattern = _object_pattern(cx, node) if kind == "object_pattern" else _array_pattern(cx, node)
        cx.depth -= 1
        return pattern
    value = cx.expression(node)
    while isinstance(value, ir.Cast):
        value = value.value
    return value if isinstance(value, ir.Name | ir.Member) else ir.Name(_UNUSABLE_TARGET, node.start_byte)


def binding(cx: Context, node: Node | None) -> ir.Binding:
    if node is not None:
        kind = node.type
        if kind == "rest_pattern":
            return ir.Binding(target(cx, first_part(node)), is_rest=True)
        if kind in ("assignment_pattern", "object_assignment_pattern"):
            return ir.Binding(target(cx, node.child(0)), cx.expression(node.child_by_field_name("right")))
    return ir.Binding(target(cx, node))


def property_key(cx: Context, node: Node | None) -> str | ir.Expr:
    if node is None:
        return ir.Opaque([])
    kind = node.type
    if kind == "string":
        return string_value(node, cx.source)
    if kind == "computed_property_name":
        return as_key(cx.expression(first_part(node)))
    return str(number_value(cx.text(node))) if kind == "number" else cx.text(node)


def bound_names(pattern: ir.Target) -> list[str]:
    if isinstance(pattern, ir.Name):
        return [pattern.id]
    if isinstance(pattern, ir.Member):
        return []
    return [name for part in pattern.parts if part is not None for name in bound_names(part.target)]


def elements(array: Node) -> list[Node | None]:
    """The elements of an array or an array pattern, with None for each hole."""
    found: list[Node | None] = []
    expects_element = True
    for child in array.children:
        if child.is_extra:
            continue
        if child.is_named:
            found.append(child)
            expects_element = False
        elif child.type == ",":
            if expects_element:
                found.append(None)
            expects_element = True
    return found


def _array_pattern(cx: Context, node: Node) -> ir.ArrayPattern:
    return ir.ArrayPattern([None if child is None else binding(cx, child) for child in elements(node)])


def _object_pattern(cx: Context, node: Node) -> ir.ObjectPattern:
    parts = []
    for child in parts_of(node):
        if child.type == "pair_pattern":
            part = binding(cx, child.child_by_field_name("value"))
            part.key = property_key(cx, child.child(0))
        else:
            part = binding(cx, child)
            if isinstance(part.target, ir.Name) and not part.is_rest:
                part.key = part.target.id
        parts.append(part)
    return ir.ObjectPattern(parts)
