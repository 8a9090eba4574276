"""`expect`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pwlint.catalog import playwright_api
from pwlint.catalog.callbacks import run_callback
from pwlint.catalog.registry import Invocation, calls, member
from pwlint.interpreter.promises import lose_sight
from pwlint.interpreter.values import Closure, Foreign, Value


class Assertion(NamedTuple):
    subject: Value
    matcher: str
    expected: Sequence[Value]
    is_negated: bool


OBSERVERS: list[Callable[[Invocation, Assertion], None]] = []
"""Parts of the catalog that learn from what is asserted."""

member("pw.expect", "test.expect", "expect.soft")(lambda m, owner: m.known("expect"))
calls("expect.extend", "expect.configure", "pw.mergeExpects")(lambda c: c.m.known("expect"))
member("expectation.resolves")(lambda m, owner: owner)
member("expectation.not", "expectation.rejects")(lambda m, owner: m.known("expectation", owner, owner.args))


@calls("expect", "expect.poll")
def _expect(c: Invocation) -> Value:
    subject = c.arg(0)
    lose_sight(subject)
    if c.key == "poll":
        subject = run_callback(c.m, subject, (), c.node, "retrying")
    return c.m.known("expectation", None, [subject])


@calls("expectation.*")
def _match(c: Invocation) -> Value:
    assert isinstance(c.owner, Foreign) and c.owner.args
    subject = c.owner.args[0]
    if isinstance(subject, Closure):
        run_callback(c.m, subject, (), c.node, "retrying" if c.key == "toPass" else "try")
    assertion = Assertion(subject, c.key, c.args, is_negated=c.owner.owner is not None)
    for observe in OBSERVERS:
        observe(c, assertion)
    c.m.routine.assertions += 1
    return c.later(None) if playwright_api.table().matchers.get(c.key) == "async" else None
