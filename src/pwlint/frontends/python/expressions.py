"""Names, members, calls and operators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.python.annotations import annotation_of
from pwlint.frontends.python.context import YIELD, Context, ExpressionHandler, intrinsic
from pwlint.frontends.python.literals import item, key_of
from pwlint.frontends.trees import MAX_DEPTH, first_part, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

OWN_CLASS = "*own class"
_SAME_AS = {"is": "==", "is not": "!=", "<>": "!="}
_HOLD_A_MARK = ("assignment", "conditional_expression", "decorator", "keyword_argument", "list", "tuple")
_LISTS = ("list", "tuple", "list_comprehension")


def _attribute(cx: Context, node: Node) -> ir.Expr:
    owner, key = cx.field(node, "object"), cx.text(node.child_by_field_name("attribute"))
    if key == "__class__":
        return intrinsic("type", node, owner)
    is_of_marks = getattr(owner, "key", None) == "mark" or getattr(owner, "id", None) == "mark"
    if is_of_marks and node.parent is not None and node.parent.type in _HOLD_A_MARK:
        if node != node.parent.child_by_field_name("left"):
            return intrinsic("mark", node, owner, ir.Const(key))
    return ir.Member(owner, key, *node.byte_range)


def _subscript(cx: Context, node: Node) -> ir.Expr:
    owner, key = cx.field(node, "value"), node.child_by_field_name("subscript")
    if key is not None and key.type == "slice":
        bounds: list[ir.Expr] = [ir.Const(None)]
        for part in key.children:
            if part.type == ":":
                bounds.append(ir.Const(None))
            elif not part.is_extra:
                bounds[-1] = cx.expression(part)
        return intrinsic("slice", node, owner, *bounds)
    if key is not None and key.type == "unary_operator":
        return intrinsic("from_end", node, owner, cx.expression(key))
    return ir.Member(owner, key_of(cx.expression(key)), *node.byte_range)


def _call(cx: Context, node: Node) -> ir.Expr:
    callee, given = cx.field(node, "function"), node.child_by_field_name("arguments")
    if isinstance(callee, ir.Name) and callee.id == "super":
        names = (ir.Name(name, callee.start) for name in (OWN_CLASS, cx.scope.first_parameter))
        return intrinsic("super", node, *names)
    if given is None or given.type != "argument_list":
        return ir.Call(callee, [cx.expression(given)], *node.byte_range)
    args: list[ir.Expr | ir.Spread] = []
    named: list[ir.Entry | ir.Spread] = []
    for part in parts_of(given):
        if part.type == "keyword_argument":
            name = cx.text(part.child_by_field_name("name"))
            named.append(ir.Entry(name, cx.field(part, "value"), *part.byte_range))
        elif part.type == "dictionary_splat":
            named.append(ir.Spread(cx.expression(first_part(part))))
        else:
            args.append(item(cx, part))
    if named:
        args.append(ir.Keywords(named, *given.byte_range))
    return ir.Call(callee, args, *node.byte_range)


def _is_plain(op: str, *operands: Node | None) -> bool:
    """Whether the operator means what it does in the IR."""
    return op in ("+", "-") and not any(each is not None and each.type in _LISTS for each in operands)


def _binary(cx: Context, node: Node) -> ir.Expr:
    op = cx.text(node.child_by_field_name("operator"))
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if _is_plain(op, left, right):
        return ir.Binary(op, cx.expression(left), cx.expression(right), *node.byte_range)
    return intrinsic("operate", node, ir.Const(op), cx.expression(left), cx.expression(right))


def comparisons(node: Node) -> list[tuple[str, Node, Node]]:
    operands = parts_of(node)[:MAX_DEPTH]
    operators = (_SAME_AS.get(each.type, each.type) for each in node.children_by_field_name("operators"))
    return list(zip(operators, operands, operands[1:], strict=False))


def _comparison(cx: Context, node: Node) -> ir.Expr:
    whole: ir.Expr | None = None
    cx.at_most(parts_of(node))
    for op, left, right in comparisons(node):
        # The middle of a chain is lowered only once, or nested chains would double at each level.
        first, second = cx.expression(left) if whole is None else ir.Opaque([]), cx.expression(right)
        one: ir.Expr = ir.Binary(op, first, second, *node.byte_range)
        if op in ("in", "not in"):
            one = intrinsic("contains", node, second, first)
            one = one if op == "in" else ir.Unary("!", one)
        whole = one if whole is None else ir.Logical("&&", whole, one)
    return whole or ir.Opaque([])


def _boolean(cx: Context, node: Node) -> ir.Expr:
    is_and = cx.text(node.child_by_field_name("operator")) == "and"
    return ir.Logical("&&" if is_and else "||", cx.field(node, "left"), cx.field(node, "right"))


def _unary(cx: Context, node: Node) -> ir.Expr:
    op, operand = cx.text(node.child_by_field_name("operator")), cx.field(node, "argument")
    return ir.Unary("-" if op == "-" else "+" if op == "+" else "~", operand)


def _conditional(cx: Context, node: Node) -> ir.Expr:
    parts = [*map(cx.expression, parts_of(node))]
    return ir.Conditional(parts[1], parts[0], parts[2]) if len(parts) == 3 else ir.Opaque(parts)


def _assignment(cx: Context, node: Node) -> ir.Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    written = node.child_by_field_name("type")
    annotation, value = annotation_of(cx, written), cx.expression(right)
    if written is not None and cx.scope.prefix:
        cx.scope.fields.append(ir.Entry(cx.text(left), ir.Const(None), *node.byte_range, False, annotation))
    if right is None:
        return ir.Const(None)
    return ir.Assign(cx.target(left), ir.Cast(value, annotation) if annotation else value, *node.byte_range)


def _augmented(cx: Context, node: Node) -> ir.Expr:
    op = cx.text(node.child_by_field_name("operator"))[:-1]
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if _is_plain(op, right):
        return ir.Assign(cx.target(left), cx.expression(right), *node.byte_range, op=op)
    op = "|=" if op == "|" else op  # It changes a dictionary in place.
    value = intrinsic("operate", node, ir.Const(op), cx.expression(left), cx.expression(right))
    return ir.Assign(cx.target(left), value, *node.byte_range)


def _yield(cx: Context, node: Node) -> ir.Expr:
    cx.scope.yields = True
    receiver, given = ir.Name(YIELD, node.start_byte), first_part(node)
    value = cx.expression(given) if given else ir.Const(None)
    if any(child.type == "from" for child in node.children):
        return intrinsic("yield_from", node, value, receiver)
    return ir.Call(receiver, [value], *node.byte_range)


EXPRESSIONS: dict[str, ExpressionHandler] = {
    "identifier": lambda cx, node: cx.name(cx.text(node), node.start_byte),
    "attribute": _attribute,
    "subscript": _subscript,
    "call": _call,
    "binary_operator": _binary,
    "comparison_operator": _comparison,
    "boolean_operator": _boolean,
    "unary_operator": _unary,
    "not_operator": lambda cx, node: ir.Unary("!", cx.field(node, "argument")),
    "conditional_expression": _conditional,
    "assignment": _assignment,
    "augmented_assignment": _augmented,
    "named_expression": lambda cx, node: ir.Assign(
        cx.target(node.child_by_field_name("name")), cx.field(node, "value"), *node.byte_range
    ),
    "await": lambda cx, node: ir.Await(cx.expression(first_part(node))),
    "yield": _yield,
    "parenthesized_expression": lambda cx, node: cx.expression(first_part(node)),
}
