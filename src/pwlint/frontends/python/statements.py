"""Control flow."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.python.context import Context, StatementHandler, assign, intrinsic
from pwlint.frontends.python.expressions import comparisons
from pwlint.frontends.trees import first_part, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPORT_ERROR = re.compile(r"^\(?(?:Import|ModuleNotFound)Error\b")
_CATCHES_ASSERTIONS = re.compile(r"\b(?:(?:Base)?Exception|AssertionError)\b")
_CONSTANTS = ("string", "integer", "true", "false", "none")
_MATCHERS = {
    "==": "toBe",
    "!=": "toBe",
    "<": "toBeLessThan",
    "<=": "toBeLessThanOrEqual",
    ">": "toBeGreaterThan",
    ">=": "toBeGreaterThanOrEqual",
    "in": "toContain",
    "not in": "toContain",
}


def _body(cx: Context, node: Node) -> ir.Block:
    return cx.block(next((part for part in parts_of(node) if part.type == "block"), None))


def _head(node: Node) -> tuple[int, int]:
    colon = next((child for child in node.children if child.type == ":"), node)
    return node.start_byte, colon.end_byte


def _first_of(cx: Context, arms: list[tuple[ir.Expr | None, ir.Block, Node]]) -> list[ir.Stmt]:
    """Runs the first arm whose test holds, or that has none."""
    chain: ir.Stmt | None = None
    kept = len(cx.at_most([node for _, _, node in arms]))
    for test, body, node in reversed(arms[:kept]):
        chain = body if test is None else ir.If(test, body, chain, *node.byte_range)
    return [chain] if chain else []


def _if(cx: Context, node: Node) -> list[ir.Stmt]:
    return _first_of(
        cx,
        [
            (None if arm.type == "else_clause" else cx.field(arm, "condition"), _body(cx, arm), arm)
            for arm in (node, *node.children_by_field_name("alternative"))
        ],
    )


def _case_test(cx: Context, subject: ir.Name, clause: Node) -> ir.Expr | None:
    """Only constants are compared. Any other pattern may match."""
    patterns = [part for part in parts_of(clause) if part.type == "case_pattern"]
    if len(patterns) != 1 or clause.child_by_field_name("guard"):
        return ir.Opaque([])
    if cx.text(patterns[0]) == "_":
        return None
    pattern = first_part(patterns[0])
    choices = parts_of(pattern) if pattern and pattern.type == "union_pattern" else parts_of(patterns[0])
    if not choices or any(each.type not in _CONSTANTS for each in choices):
        return ir.Opaque([])
    listed = ir.ArrayLiteral([*map(cx.expression, choices)], *clause.byte_range)
    return intrinsic("contains", clause, listed, subject)


def _match(cx: Context, node: Node) -> list[ir.Stmt]:
    subject = cx.bind(f"*subject {node.start_byte}", node.start_byte)
    clauses = parts_of(node.child_by_field_name("body"))
    arms = [(_case_test(cx, subject, clause), _body(cx, clause), clause) for clause in clauses]
    return [assign(subject, cx.field(node, "subject"), node), *_first_of(cx, arms)]


def _loop(cx: Context, node: Node) -> list[ir.Stmt]:
    loop: ir.Stmt
    if node.type == "while_statement":
        loop = ir.Loop([], cx.field(node, "condition"), None, _body(cx, node), *_head(node))
    else:
        source = intrinsic("iterate", node, cx.field(node, "right"))
        target = cx.target(node.child_by_field_name("left"))
        loop = ir.ForEach(target, source, _body(cx, node), *_head(node), declares=False)
    otherwise = node.child_by_field_name("alternative")
    return [loop, *_first_of(cx, [(ir.Opaque([]), _body(cx, otherwise), otherwise)] if otherwise else [])]


def _handler(cx: Context, clause: Node) -> ir.Block:
    named = (part for part in parts_of(clause) if part.type == "as_pattern")
    errors = [assign(cx.target(each.child_by_field_name("alias")), ir.Opaque([]), each) for each in named]
    return ir.Block([*errors, *_body(cx, clause).body], False)


def _replaces_an_import(cx: Context, clause: Node) -> bool:
    """An optional import is taken to succeed."""
    return clause.type == "except_clause" and bool(_IMPORT_ERROR.search(cx.text(first_part(clause))[:100]))


def _try(cx: Context, node: Node) -> list[ir.Stmt]:
    body, final = _body(cx, node), None
    arms: list[tuple[ir.Expr | None, ir.Block, Node]] = []
    for clause in parts_of(node):
        if _replaces_an_import(cx, clause):
            continue
        if clause.type.startswith("except"):
            arms.append((ir.Opaque([]), _handler(cx, clause), clause))
        elif clause.type == "else_clause":
            body.body += _body(cx, clause).body
        elif clause.type == "finally_clause":
            final = _body(cx, clause)
    handler = ir.Block(_first_of(cx, [*arms[:-1], (None, *arms[-1][1:])]), False) if arms else None
    caught = (
        cx.text(first_part(clause))[:100] if parts_of(clause)[1:] else "Exception" for _, _, clause in arms
    )
    catches_assertions = any(map(_CATCHES_ASSERTIONS.search, caught))
    return [ir.Try(body, None, handler, final, *node.byte_range, catches_assertions=catches_assertions)]


def _with(cx: Context, node: Node) -> list[ir.Stmt]:
    items: list[tuple[ir.Expr, ir.Target | None, Node]] = []
    for part in cx.at_most(parts_of(first_part(node))):
        value, target = part.child_by_field_name("value") or part, None
        if value.type == "parenthesized_expression":
            value = first_part(value) or value
        if value.type == "as_pattern":
            value, target = first_part(value) or value, cx.target(value.child_by_field_name("alias"))
        items.append((intrinsic("manager", value, cx.expression(value)), target, value))
    body = _body(cx, node)
    for manager, target, value in reversed(items):
        body = ir.Block([ir.With(manager, target, body, *value.byte_range)], False)
    return body.body


def _assert(cx: Context, node: Node) -> list[ir.Stmt]:
    test = first_part(node)
    if test is not None and cx.text(test) in ("False", "0"):
        return [ir.Throw(ir.Const(None), *node.byte_range)]
    return [ir.Evaluate(_check(cx, each, node), *node.byte_range) for each in _conjuncts(cx, test)]


def _conjuncts(cx: Context, test: Node | None) -> list[Node | None]:
    later: list[Node | None] = []
    while test is not None:
        if test.type == "parenthesized_expression":
            test = first_part(test)
        elif test.type == "boolean_operator" and cx.text(test.child_by_field_name("operator")) == "and":
            later.append(test.child_by_field_name("right"))
            test = test.child_by_field_name("left")
        else:
            break
    return [test, *reversed(later)]


def _measured(cx: Context, node: Node) -> Node | None:
    """The `x` of `len(x)`."""
    given = node.child_by_field_name("arguments") if node.type == "call" else None
    is_length = given is not None and cx.text(node.child_by_field_name("function")) == "len"
    return first_part(given) if is_length else None


def _check(cx: Context, test: Node | None, node: Node) -> ir.Expr:
    """As the matcher that says the same: its name, whether it is negated, and then its operands."""
    is_negated = False
    while test is not None and test.type in ("not_operator", "parenthesized_expression"):
        is_negated ^= test.type == "not_operator"
        test = first_part(test)
    matcher, operands = "toBeTruthy", [test]
    if test is not None and test.type == "comparison_operator" and len(pairs := comparisons(test)) == 1:
        op, left, right = pairs[0]
        matcher, is_negated = _MATCHERS.get(op, "toBe"), is_negated != (op in ("!=", "not in"))
        if matcher == "toContain" or (matcher == "toBe" and left.type in _CONSTANTS):
            left, right = right, left
        operands = [left, right]
        if matcher == "toBe" and right.type == "none":
            matcher, operands = "toBeNull", [left]
        elif matcher == "toBe" and (measured := _measured(cx, left)):
            matcher, operands = "toHaveLength", [measured, right]
    return intrinsic("assert", node, ir.Const(matcher), ir.Const(is_negated), *map(cx.expression, operands))


def _outer_names(cx: Context, node: Node) -> list[ir.Stmt]:
    cx.scope.outer_names.update(map(cx.text, parts_of(node)))
    return []


def _expression(cx: Context, node: Node) -> list[ir.Stmt]:
    """A docstring leaves nothing."""
    parts = (part for part in parts_of(node) if part.type != "string")
    return [ir.Evaluate(cx.expression(part), *node.byte_range) for part in parts]


def _return(cx: Context, node: Node) -> list[ir.Stmt]:
    given = first_part(node)
    value = cx.expression(given) if given else None
    is_of_coroutine = cx.scope.is_async and isinstance(value, ir.Call)
    return [ir.Return(intrinsic("returned", node, value) if value and is_of_coroutine else value)]


def _delete(cx: Context, node: Node) -> list[ir.Stmt]:
    return [ir.Evaluate(ir.Unary("delete", cx.expression(first_part(node))), *node.byte_range)]


def _type_alias(cx: Context, node: Node) -> list[ir.Stmt]:
    """The grammar takes `type(self).name = value` for one too."""
    left, right = (first_part(part) for part in parts_of(node)[:2])
    if left is None or not cx.text(left).startswith("("):
        return []
    target = innermost = cx.target(left)
    while isinstance(innermost, ir.Member) and isinstance(innermost.owner, ir.Member):
        innermost = innermost.owner
    if isinstance(innermost, ir.Member):
        innermost.owner = intrinsic("type", node, innermost.owner)
    return [assign(target, cx.expression(right), node)]


STATEMENTS: dict[str, StatementHandler] = {
    "expression_statement": _expression,
    "if_statement": _if,
    "match_statement": _match,
    "for_statement": _loop,
    "while_statement": _loop,
    "try_statement": _try,
    "with_statement": _with,
    "assert_statement": _assert,
    "global_statement": _outer_names,
    "nonlocal_statement": _outer_names,
    "delete_statement": _delete,
    "return_statement": _return,
    "raise_statement": lambda cx, node: [ir.Throw(cx.expression(first_part(node)), *node.byte_range)],
    "break_statement": lambda cx, node: [ir.Jump("break")],
    "continue_statement": lambda cx, node: [ir.Jump("continue")],
    "pass_statement": lambda cx, node: [],
    "type_alias_statement": _type_alias,
}
