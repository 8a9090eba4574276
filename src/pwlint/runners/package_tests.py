"""A `test` that a package hands on. In a file that a Playwright config matches, it can only be Playwright's.

The package is not read, so its `test` shows by how it is called. Its own fixtures are unknown values.
"""

from __future__ import annotations

import re
from functools import cache

from pwlint import ir
from pwlint.catalog.playwright_api import Usage, may_hand_on
from pwlint.catalog.registry import CALLS, Invocation, guesses_where
from pwlint.interpreter.calls import call, call_method
from pwlint.interpreter.members import stored_member
from pwlint.interpreter.values import SCALARS, Arr, Closure, Foreign, Obj, Value
from pwlint.runners.fixtures import Fixture
from pwlint.runners.test_object import DeclaredTests

_NAMED_AS_A_TEST = re.compile(r"(?i:^(?:it|setup|teardown)$|^test)|Test$")
_DECLARING = frozenset({"", "only", "skip", "fixme", "fail", "fail.only"})
_HOOKS = frozenset({"beforeAll", "beforeEach", "afterEach", "afterAll"})
_LONGEST_METHOD = 3


class PackageTests:
    """`names` are the values that have been seen to be a `test`, and `objects` stand in for them."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.objects: dict[tuple[Fixture, ...], Foreign] = {}


@guesses_where(lambda callee: callee.package or callee.name == "")
def _as_playwrights(c: Invocation) -> Value:
    m = c.m
    if c.key and m.routine is not m.loading and c.key not in _method_words():
        if not m.state(PackageTests).names:
            return None
    if type(c.owner) is not Foreign or not may_hand_on(m, c.owner):
        return None
    if c.key == "expect" and c.owner.owner is None:
        return call(m, m.known("expect"), c.args, c.node)
    callee = stored_member(m, c.owner, c.key) if c.key else c.owner
    if not isinstance(callee, Foreign) or (callee.is_known and callee.name != "test"):
        return None
    source, words = _split(callee)
    seen = m.state(PackageTests)
    if _shows_a_test(c, ".".join(words)):
        seen.names.add(source.name)
    elif not (source.name and source.name in seen.names) and not _may_be_a_tests(c, source, words):
        return None
    test: Value = _test_object(c, source)
    for word in words[:-1]:
        test = stored_member(m, test, word)
    result = call_method(m, test, words[-1], c.args, c.node) if words else call(m, test, c.args, c.node)
    return m.unknown() if result is None else result


@cache
def _method_words() -> frozenset[str]:
    return frozenset({"expect", *(name.rpartition(".")[2] for name in CALLS if name.startswith("test."))})


def _split(callee: Foreign) -> tuple[Foreign, list[str]]:
    """`kit.test.describe.only` is `kit.test`, and a method that Playwright's `test` has."""
    steps = callee.lineage()
    for length in range(min(_LONGEST_METHOD, len(steps) - 1), 0, -1):
        words = [step.key for step in steps[length - 1 :: -1]]
        if ".".join(["test", *words]) in CALLS and all(step.args is None for step in steps[:length]):
            return steps[length], words
    return callee, []


def _shows_a_test(c: Invocation, method: str) -> bool:
    if c.m.routine is not c.m.loading or not c.args:
        return False
    last = c.args[-1]
    if method == "extend":
        return isinstance(last, Obj) and any(map(_is_fixture, last.slots.values()))
    if method == "describe.configure":
        return True
    if not isinstance(last, Closure) or not _takes_only_fixtures(last):
        return False
    if method not in _DECLARING:
        return method in _HOOKS or method.startswith("describe")
    if len(c.args) < 2 or not isinstance(c.args[0], (Foreign, *SCALARS)):
        return False
    # A mock's `http.get(url, ({ request }) => ...)` has the same shape, but is a method.
    written = c.node.callee if isinstance(c.node, ir.Call) else None
    variable = written.id if isinstance(written, ir.Name) else ""
    if method or _NAMED_AS_A_TEST.search(variable) or _NAMED_AS_A_TEST.search(c.key):
        return True
    return bool(variable) and c.m.file == c.m.entry and last.node.is_async


def _may_be_a_tests(c: Invocation, source: Foreign, words: list[str]) -> bool:
    """A call that may come before any test is declared, or from a helper."""
    if words == ["use"] and c.m.file == c.m.entry and isinstance(c.arg(0), Obj):
        return True
    return bool(words) and bool(_NAMED_AS_A_TEST.search(source.key))


def _takes_only_fixtures(function: Closure) -> bool:
    """Playwright refuses a function whose first parameter is not an object pattern."""
    return all(isinstance(param.target, ir.ObjectPattern) for param in function.node.params[:1])


def _is_fixture(value: Value) -> bool:
    function = value.items[0] if isinstance(value, Arr) and value.items else value
    return isinstance(function, Closure) and len(function.node.params) > 1 and _takes_only_fixtures(function)


def _test_object(c: Invocation, source: Foreign) -> Foreign:
    """A package that is given a `test`, as in `withLogin(test)`, keeps its fixtures."""
    declared, objects, usage = c.m.state(DeclaredTests), c.m.state(PackageTests).objects, c.m.state(Usage)
    usage.is_imported = usage.has_foreign_fixtures = True
    given = (arg for step in source.lineage() for arg in step.args or ())
    fixtures = tuple(dict.fromkeys(fixture for arg in given for fixture in declared.fixtures_of(arg)))
    if fixtures not in objects:
        objects[fixtures] = declared.test_object(c.m, list(fixtures))
    return objects[fixtures]
