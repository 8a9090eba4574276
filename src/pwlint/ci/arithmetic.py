"""A shell's arithmetic on whole numbers, as far as counters need it."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping

from pwlint.summary.pipelines import marker

_LONGEST_EXPRESSION = 200
_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_EXPANSION = re.compile(r"\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)")
_STEP = re.compile(r"(\+\+|--)?([A-Za-z_]\w*)(\+\+|--)?")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*) *([-+*]?)=(?!=)(.*)")
_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def number_in(words: list[str]) -> int | None:
    return int(words[0]) if len(words) == 1 and _NUMBER.fullmatch(words[0]) else None


def value_of(expression: str, variables: Mapping[str, list[str]]) -> int | None:
    def value(node: ast.AST) -> int | None:
        match node:
            case ast.Constant(int(number)):
                return number_in([str(number)])
            case ast.Name(name):
                return number_in(variables.get(name, []))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
                first, second = value(left), value(right)
                return None if first is None or second is None else int(_OPERATORS[type(op)](first, second))
        return None

    # Python reads these operators as a shell does.
    text = _EXPANSION.sub(r"\1\2", expression).strip()
    if len(text) > _LONGEST_EXPRESSION or not re.fullmatch(r"[\w ()*+<=>!-]+", text):
        return None
    try:
        return value(ast.parse(text, mode="eval").body)
    except SyntaxError:
        return None


def let(expression: str, variables: dict[str, list[str]]) -> int | None:
    """Gives its value, and makes its assignment."""
    expression, is_postfix = expression.strip(), False
    if (step := _STEP.fullmatch(expression)) and (sign := step[1] or step[3]):
        expression, is_postfix = f"{step[2]} {sign[0]}= 1", not step[1]
    if not (assigned := _ASSIGNMENT.fullmatch(expression)):
        return value_of(expression, variables)
    name, op, given = assigned.groups()
    before, after = value_of(name, variables), value_of(f"{name} {op} ({given})" if op else given, variables)
    variables[name] = [marker(name) if after is None else str(after)]
    return before if is_postfix else after
