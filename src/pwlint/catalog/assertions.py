"""`expect`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pwlint.catalog.call_sites import note_assertion
from pwlint.catalog.callbacks import run_callback
from pwlint.catalog.registry import Invocation, calls, member
from pwlint.interpreter.convert import holes_behind
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.recorder import Asserted
from pwlint.interpreter.values import Closure, Foreign, Obj, Promise, Value
from pwlint.playwright_table import table
from pwlint.source import Site
from pwlint.summary.terms import Term, holes

_IS_SOFT = "*soft"


class Assertion(NamedTuple):
    subject: Value
    matcher: str
    expected: Sequence[Value]
    is_negated: bool


def asserted_at(m: Machine, data: Term) -> Site | None:
    """The routine's first assertion on a draw that the data holds."""
    drawn = {hole for hole in holes(data) if hole.lifetime}
    on_it = (
        earlier for earlier in m.asserted if drawn and drawn.intersection(holes_behind(m, earlier.subject))
    )
    return next((earlier.site for earlier in on_it), None)


OBSERVERS: list[Callable[[Invocation, Assertion], None]] = []
"""Parts of the catalog that learn from what is asserted."""


def _modified(word: str, m: Machine, owner: Foreign) -> Value:
    return Foreign("expectation", m.tick(), m.epoch, True, owner, word, owner.args)


member("pw.expect", "test.expect")(lambda m, owner: m.known("expect"))
calls("pw.mergeExpects")(lambda c: c.m.known("expect"))
for _word in ("not", "resolves", "rejects"):
    member(f"expectation.{_word}")(partial(_modified, _word))


@calls("expect.configure")
def _configure(c: Invocation) -> Value:
    configured = c.m.known("expect")
    was_soft = isinstance(c.owner, Foreign) and _IS_SOFT in c.owner.slots
    if (soft := c.option(0, "soft")) is True or (was_soft and soft is None):
        configured.slots[_IS_SOFT] = True
    return configured


@calls("expect.extend")
def _extend(c: Invocation) -> Value:
    matchers = c.arg(0)
    for name, matcher in matchers.slots.items() if isinstance(matchers, Obj) else ():
        c.m.sites.matchers[name] = isinstance(matcher, Closure) and matcher.node.is_async
    return c.m.known("expect")


@calls("expect", "expect.poll", "expect.soft")
def _expect(c: Invocation) -> Value:
    subject = c.arg(0)
    assume_awaited(subject)
    if c.key == "poll":
        subject = run_callback(c.m, subject, (), c.node, "retrying")
    expectation = c.m.known("expectation", None, [subject])
    expectation.key = c.key or ("soft" if type(c.owner) is Foreign and _IS_SOFT in c.owner.slots else "")
    return expectation


@calls("expectation.*")
def _match(c: Invocation) -> Value:
    assert isinstance(c.owner, Foreign) and c.owner.args
    subject = c.owner.args[0]
    if isinstance(subject, Closure):
        run_callback(c.m, subject, (), c.node, "retrying" if c.key == "toPass" else "try")
    words = [step.key for step in c.owner.lineage()]
    assertion = Assertion(subject, c.key, c.args, is_negated="not" in words or "rejects" in words)
    for observe in OBSERVERS:
        observe(c, assertion)
    c.m.routine.assertions += 1
    if c.m.sites.is_thorough:
        note_assertion(c, subject, is_polled=words[-1] == "poll")
    waits = words[-1] == "poll" or "resolves" in words or "rejects" in words
    is_async = waits or c.m.sites.matchers.get(c.key, table().matchers.get(c.key) == "async")
    promise = c.pending_promise(None) if is_async else None
    if words[-1] != "soft":
        c.m.asserted.append(Asserted(subject, c.site, promise or c.m.frame.promise))
    if promise:
        return promise
    if isinstance(subject, Promise) and c.key in table().matchers and c.key != "toBeInstanceOf":
        c.m.sites.mistaken.add(subject)
    return None
