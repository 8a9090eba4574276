"""Promises and timers."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.catalog.callbacks import run_callback
from pwlint.catalog.registry import Invocation, calls, guesses, methods
from pwlint.interpreter.branches import branch
from pwlint.interpreter.calls import call_back, has_thrown
from pwlint.interpreter.convert import settled
from pwlint.interpreter.loops import as_array
from pwlint.interpreter.machine import Spanned
from pwlint.interpreter.promises import hold, lose_sight
from pwlint.interpreter.values import Closure, Maybe, Native, Value
from pwlint.trace.effects import RecordEffect
from pwlint.trace.terms import FAILURE


@calls(*methods("Promise", "all allSettled race any"))
def _combine(c: Invocation) -> Value:
    array = as_array(c.m, c.arg(0), c.node)
    combined = c.later(None)
    items = [hold(combined, item) for item in array.items]
    maybes = [Maybe(regions, hold(combined, item)) for regions, item in array.maybes]
    combined.value = c.m.array(items, maybes) if c.key == "all" else c.m.unknown()
    return combined


@calls("Promise.resolve")
def _resolve(c: Invocation) -> Value:
    promise = c.later(None)
    promise.value = hold(promise, c.arg(0))
    return promise


@calls("Promise")
def _new_promise(c: Invocation) -> Value:
    def settle(args: Sequence[Value], node: Spanned) -> Value:
        lose_sight(c.m.array(args))
        return None

    lose_sight(call_back(c.m, c.arg(0), [Native(settle), Native(settle)], c.node))
    return c.later(c.m.unknown())


@calls(*methods("promise", "then catch finally"))
def _chain(c: Invocation) -> Value:
    m = c.m
    chained = c.later(None)
    chained.value = hold(chained, c.owner)
    if c.callbacks():
        chained.paused = m.tick()

    if any(isinstance(arg, Native) for arg in c.args):
        lose_sight(chained)  # It settles a promise that was made by hand.

    def on_failure(handler: Value) -> str | None:
        return "throw" if has_thrown(hold(chained, call_back(m, handler, [m.unknown()], c.node))) else None

    if c.key == "then" and c.arg(0) is not None:
        chained.value = hold(chained, call_back(m, c.arg(0), [chained.value], c.node))
    handler = c.arg(1) if c.key == "then" else c.arg(0)
    if isinstance(handler, Closure) and c.key == "finally":
        outer = m.regions
        m.regions += (m.region("finally", c.node),)
        on_failure(handler)
        m.regions = outer
    elif isinstance(handler, Closure):
        tried = [effect for effect, promise in m.promised[-3:] if promise is c.owner]
        jumps = len(m.jumps)
        branch(m, FAILURE, c.node, lambda: on_failure(handler), kinds=("catch", "try"))
        for effect in tried:
            if isinstance(effect, RecordEffect):
                effect.may_fail = len(m.jumps) == jumps
    return chained


guesses("then", "catch", "finally")(lambda c: _chain(c) if c.callbacks() else None)


@calls("setTimeout", "setImmediate", "setInterval")
def _timer(c: Invocation) -> Value:
    run_callback(c.m, c.arg(0), (), c.node, "handler" if c.name == "setInterval" else "callback")
    return c.result()


calls("util.promisify")(lambda c: settled(c.arg(0)) if not c.callbacks() else c.m.unknown())
