"""What Python adds to the table of sites: timers, assertion packages, retries and dropped coroutines."""

from __future__ import annotations

import re

from pwlint import ir
from pwlint.catalog.call_sites import note_sleep
from pwlint.catalog.programs import note_pause
from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.convert import settled
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import discard
from pwlint.interpreter.syntax import walk
from pwlint.interpreter.values import Closure, Foreign, Promise, Spanned, Value
from pwlint.summary.sites import SLEEP

_ASSERTION_PACKAGE = re.compile(r"(?:pytest_check|hamcrest|assertpy|delayed_assert|expects|jsonschema)\b")
_RETRY_PACKAGE = re.compile(r"(?:tenacity|retrying|retry|backoff|stamina)\b")


class Retried:
    """The functions that a package calls again when they fail."""

    def __init__(self) -> None:
        self.functions: set[ir.Function] = set()


def note_decorator(m: Machine, decorator: Foreign, target: Closure) -> None:
    if _RETRY_PACKAGE.match(decorator.package):
        m.state(Retried).functions.add(target.node)


def is_retried(m: Machine) -> bool:
    """Whether a failure here is caught and tried again."""
    functions = [frame.function for frame in m.frame.stack() if frame.function]
    if not m.state(Retried).functions.isdisjoint(functions):
        return True
    tries = {(each.site.start, each.site.end) for each in m.regions if each.kind == "try"}
    loops = [node for node in walk(functions if tries else ()) if isinstance(node, (ir.Loop, ir.ForEach))]
    return any(isinstance(node, ir.Try) and (node.start, node.end) in tries for node in walk(loops))


def note_package_call(m: Machine, owner: Value, key: str, node: Spanned) -> None:
    """`key` is empty where `owner` itself is called."""
    if type(owner) is Foreign and not owner.is_known:
        if _ASSERTION_PACKAGE.match(owner.package) or (key or owner.key).startswith(("assert", "raise_for")):
            m.sites.note_check(m, node, is_assertion=False)


def note_coroutine(m: Machine, promise: Promise, callee: str) -> None:
    """One that nothing awaits never starts, so even a call that only sets the page up counts."""
    actions = m.sites.actions
    if m.sites.is_on and not (actions and actions[-1][0] is promise):
        actions.append((promise, callee, promise.span))


@calls("py.time.sleep", "py.asyncio.sleep")
def _sleep(c: Invocation) -> Value:
    note_pause(c.m)
    c.m.sites.acting_calls += 1
    if SLEEP in c.m.sites.callees:
        note_sleep(c, c.arg(0), c.m.frame)
    return None


@calls("py.asyncio.iscoroutinefunction", "py.inspect.iscoroutinefunction")
def _asks_if_asynchronous(c: Invocation) -> Value:
    if function := c.m.frame.function:
        c.m.sites.dispatchers.add(c.m.site(function))
    return c.m.unknown()


@calls("py.syntax.returned")
def _returned(c: Invocation) -> Value:
    """Awaiting a coroutine does not await the one that it returns."""
    if isinstance(c.arg(0), Promise):
        discard(c.arg(0))
    return settled(c.arg(0))
