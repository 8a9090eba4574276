"""Pure operations on terms: folded where the arguments allow it, and kept for later where not."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from pwlint.summary import paths, python_strings, strings
from pwlint.summary.dates import MAY_DROP_TIME, day_of
from pwlint.summary.terms import (
    Hole,
    Op,
    Term,
    concat,
    fields_of,
    is_known,
    is_nullish,
    items_of,
    operation,
    pieces,
    text_of,
    truth,
)

_LEADING_NUMBER = re.compile(r"\s*[-+]?\d+(\.\d+)?")


def _number(value: Any) -> float:
    try:
        return float(0 if value == "" else value)
    except (TypeError, ValueError):
        return math.nan


def _tidy(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _numeric(function: Callable[..., float]) -> Callable[..., Term]:
    return lambda *args: _tidy(float(function(*map(_number, args))))


def _parse_float(value: Any) -> int | float:
    found = _LEADING_NUMBER.match(text_of(value))
    return _tidy(float(found[0])) if found else math.nan


def _parse_int(value: Any, radix: int = 10) -> Term:
    if radix != 10:
        raise ValueError(radix)
    number = _parse_float(value)
    return number if math.isnan(number) else int(number)


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Term, Term], Term]:
    def ordered(left: Term, right: Term) -> Term:
        if isinstance(left, str) and isinstance(right, str):
            return compare(left, right)
        return compare(_number(left), _number(right))

    return ordered


def _is_joined(term: Term) -> bool:
    return type(term) is Op and term.name == "concat"


def _add(left: Term, right: Term) -> Term:
    if type(left) is str or type(right) is str or _is_joined(left) or _is_joined(right):
        return concat((left, right))
    if isinstance(left, (Hole, Op)) or isinstance(right, (Hole, Op)):
        return operation("+", (left, right))
    return _tidy(_number(left) + _number(right))


def _equal(left: Term, right: Term) -> Term:
    if is_known(left) and is_known(right):
        return left == right
    if (left is None and is_nullish(right) is False) or (right is None and is_nullish(left) is False):
        return False
    if _starts_otherwise(left, right) or _starts_otherwise(right, left):
        return False
    return operation("==", (left, right))


def _starts_otherwise(text: Term, constant: Term) -> bool:
    first = pieces(text)[0]
    return isinstance(first, str) and isinstance(constant, str) and not constant.startswith(first)


def negate(term: Term) -> Term:
    verdict = truth(term)
    return operation("!", (term,)) if verdict is None else not verdict


def _choose(condition: Term, then: Term, otherwise: Term) -> Term:
    verdict = truth(condition)
    if verdict is None:
        return then if then == otherwise else operation("?", (condition, then, otherwise))
    return then if verdict else otherwise


def both(left: Term, right: Term) -> Term:
    """A condition that holds when both do."""
    first, second = truth(left), truth(right)
    if first is False or second is False:
        return False
    if first or second:
        return right if first else left
    return operation("and", (left, right))


def _get(owner: Term, key: Term) -> Term:
    if owner is None:
        return None
    if type(owner) is Op and owner.name == "record" and isinstance(key, (str, int)):
        return fields_of(owner).get(str(key))
    first, *rest = pieces(owner)
    if key in ("pathname", "href") and isinstance(first, str) and first.startswith("file://"):
        # A file's URL is kept as its text.
        return concat([first.removeprefix("file://"), *rest]) if key == "pathname" else owner
    items = owner if isinstance(owner, str) else items_of(owner)
    if items is not None and key == "length":
        return len(items)
    if items is not None and isinstance(key, int):
        return items[key] if 0 <= key < len(items) else None
    return day_of(operation("get", (owner, key)))


def _type_of(term: Term) -> Term:
    if type(term) is Op and term.name == "concat":
        return "string"
    if isinstance(term, (Hole, Op)):
        return "object" if is_known(term) else operation("typeof", (term,))
    if term is None:
        # null and undefined are one value here, and nearly every such test is for undefined.
        return "undefined"
    return "boolean" if isinstance(term, bool) else "string" if isinstance(term, str) else "number"


_WITH_HOLES: dict[str, Callable[..., Term]] = {
    "!": negate,
    "!=": lambda left, right: negate(_equal(left, right)),
    "+": _add,
    "==": _equal,
    "?": _choose,
    "and": both,
    "basename": paths.basename,
    "concat": lambda *parts: concat(parts),
    "dirname": paths.dirname,
    "extname": paths.extname,
    "get": _get,
    "typeof": _type_of,
}

_WHEN_KNOWN: dict[str, Callable[..., Term]] = {
    "-": _numeric(operator.sub),
    "*": _numeric(operator.mul),
    "/": _numeric(operator.truediv),
    "%": _numeric(math.fmod),
    "**": _numeric(math.pow),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "Math.abs": _numeric(abs),
    "Math.ceil": _numeric(math.ceil),
    "Math.floor": _numeric(math.floor),
    "Math.max": _numeric(max),
    "Math.min": _numeric(min),
    "Math.round": _numeric(lambda number: math.floor(number + 0.5)),
    "Math.trunc": _numeric(math.trunc),
    "Number": _numeric(float),
    "parseFloat": _parse_float,
    "parseInt": _parse_int,
    **strings.FUNCTIONS,
    **{f".{name}": method for name, method in (strings.METHODS | python_strings.METHODS).items()},
}

PURE_FUNCTIONS = frozenset(name for name in _WHEN_KNOWN if name[0].isalpha())


def apply(name: str, *args: Term) -> Term:
    """A method's name starts with a dot, and its receiver is the first argument."""
    if name in _WITH_HOLES:
        return _WITH_HOLES[name](*args)
    if name == ".join" and items_of(args[0]) is not None:
        return strings.METHODS["join"](*args[:2])
    if name[0] == "." and args[0] is None:
        return None
    if name in _WHEN_KNOWN and all(map(is_known, args)):
        try:
            return _WHEN_KNOWN[name](*args)
        except (ArithmeticError, AttributeError, TypeError, ValueError):
            pass  # Arguments of a shape that is not modelled leave the operation as it stands.
    return day_of(operation(name, args)) if name in MAY_DROP_TIME else operation(name, args)


def substitute(term: Term, fill: Callable[[Hole | Op], Term]) -> Term:
    """Folds again, with `fill` applied to each hole, and to each operation that stays one."""
    if type(term) is Hole:
        return fill(term)
    if type(term) is not Op:
        return term
    folded = apply(term.name, *[substitute(arg, fill) for arg in term.args])
    return fill(folded) if type(folded) is Op else folded


def without(term: Term, *dropped: str) -> Term:
    """The term as if all holes of these kinds had one value."""
    return substitute(
        term, lambda part: Hole(part.kind) if type(part) is Hole and part.kind in dropped else part
    )


def usual_truth(condition: Term) -> bool | None:
    """The verdict when nothing has thrown and no optional environment variable is set."""
    return truth(
        substitute(condition, lambda part: None if type(part) is Hole and _is_optional(part) else part)
    )


def _is_optional(hole: Hole) -> bool:
    return hole.kind in ("env", "failure")
