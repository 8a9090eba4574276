"""The syntax that the IR has no node for."""

from __future__ import annotations

from pwlint.catalog.answers import mark_part
from pwlint.catalog.arrays import item_at, sliced
from pwlint.catalog.objects import assign, has_key
from pwlint.catalog.python.arguments import finished
from pwlint.catalog.python.browser import negated
from pwlint.catalog.python.call_sites import is_retried
from pwlint.catalog.python.text import percent_formatted
from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.calls import get_member
from pwlint.interpreter.convert import from_term, to_term
from pwlint.interpreter.expressions import operate, spread_into
from pwlint.interpreter.loops import as_array
from pwlint.interpreter.members import LONGEST_ARRAY
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.values import SCALARS, Arr, Foreign, Obj, Promise, Value
from pwlint.summary import paths
from pwlint.summary.operators import apply
from pwlint.summary.terms import Term, pieces


def joined(segments: list[Term]) -> Term:
    """An absolute segment replaces those before it."""
    rooted = [index for index, segment in enumerate(segments) if paths.is_absolute(segment)]
    return paths.join(segments[rooted[-1] if rooted else 0 :]) or "."


class PathObjects:
    """The terms that were made as a `Path`. They are followed as text, which pytest names otherwise."""

    def __init__(self) -> None:
        self.terms: set[Term] = set()


def path_object(c: Invocation, segments: list[Term]) -> Term:
    path = joined(segments)
    c.m.state(PathObjects).terms.add(path)
    return path


def _concatenated(c: Invocation, *lists: Value) -> Value:
    parts = [as_array(c.m, each, c.node) for each in lists]
    if sum(len(part.values()) for part in parts) > LONGEST_ARRAY:
        return c.m.unknown()
    return c.m.array(
        [item for part in parts for item in part.items], [item for part in parts for item in part.maybes]
    )


@calls("py.syntax.operate")
def _operate(c: Invocation) -> Value:
    op, left, right = c.args
    has_number = any(isinstance(side, (int, float)) for side in (left, right))
    if op == "/" and not has_number:
        return path_object(c, [c.term(1), c.term(2)])
    if op == "%" and isinstance(left, str):
        return percent_formatted(c.m, left, right)
    if op == "+" and (isinstance(left, Arr) or isinstance(right, Arr)):
        return _concatenated(c, left, right)
    if op == "|=":
        return assign(c, left, [right]) if isinstance(left, Obj) else operate(c.m, "|", left, right)
    if op == "|" and isinstance(left, Obj):
        merged = c.m.object()
        spread_into(c.m, merged, left)
        spread_into(c.m, merged, right)
        return merged
    if op == "//":
        return apply("Math.floor", apply("/", c.term(1), c.term(2)))
    if op == "*" and any(isinstance(side, (str, Arr)) for side in (left, right)):
        return apply(".repeat", c.term(1), c.term(2)) if isinstance(left, str) else c.m.unknown()
    return operate(c.m, str(op), left, right)


@calls("py.syntax.contains")
def _contains(c: Invocation) -> Value:
    container, item = c.args
    if isinstance(container, Foreign) and container.name == "env":
        return apply("!=", to_term(c.m, get_member(c.m, container, item)), None)
    if isinstance(container, Obj) and container.cls is None:
        return has_key(c, container, item)
    if isinstance(container, Arr) and not container.maybes and len(container.items) < 10:
        verdict: Term = False
        for each in container.items:
            verdict = apply("?", to_term(c.m, operate(c.m, "==", item, each)), True, verdict)
        return verdict
    return apply(".includes", c.term(0), c.term(1))


@calls("py.syntax.slice")
def _slice(c: Invocation) -> Value:
    owner, *bounds = c.args
    if isinstance(owner, Arr):
        return sliced(c, owner, *bounds) if len(bounds) < 3 else c.m.unknown()
    return from_term(c.m, apply(".slice" if len(bounds) < 3 else ".stride", *c.terms()))


@calls("py.syntax.from_end")
def _from_end(c: Invocation) -> Value:
    owner = c.arg(0)
    if isinstance(owner, Arr):
        return finished(item_at(c, owner, c.arg(1)))
    if isinstance(owner, Foreign):
        last = Foreign("", c.m.tick(), c.m.epoch, False, owner, "at", None, owner.source)
        mark_part(last)
        return last
    return apply(".at", c.term(0), c.term(1))


@calls("py.syntax.format")
def _format(c: Invocation) -> Value:
    value = c.term(0)
    return value if len(pieces(value)) > 1 else apply(".formatted", value, c.term(1))


@calls("py.syntax.assert")
def _assert(c: Invocation) -> Value:
    matcher, is_negated, subject, *expected = c.args
    return _check(c, str(matcher), is_negated is True, subject, expected)


_UNITTEST_MATCHERS = {"Equal": "toBe", "NotEqual": "toBe", "True": "toBeTruthy", "False": "toBeTruthy"}


@calls(*(f"py.instance.assert{name}" for name in (*_UNITTEST_MATCHERS, "In", "NotIn")))
def _unittest_assertion(c: Invocation) -> Value:
    name = c.key.removeprefix("assert")
    subject, other = (c.arg(1), c.arg(0)) if name.endswith("In") else (c.arg(0), c.arg(1))
    matcher = _UNITTEST_MATCHERS.get(name, "toContain")
    expected = [] if matcher == "toBeTruthy" else [other]
    return _check(c, matcher, name.startswith(("Not", "False")), subject, expected)


def _check(c: Invocation, matcher: str, is_negated: bool, subject: Value, expected: list[Value]) -> Value:
    m, outer = c.m, c.m.regions
    assume_awaited(subject)
    if not isinstance(subject, (Foreign, Arr, Obj, Promise, *SCALARS)):
        subject = m.unknown()
    expectation = m.known("expectation", None, [subject])
    if m.sites.is_thorough and is_retried(m):
        m.regions += (m.region("retrying", c.node),)
    m.library.method(m, negated(m, expectation) if is_negated else expectation, matcher, expected, c.node)
    m.regions = outer
    return None
