"""Promises and timers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pwlint import ir
from pwlint.catalog.call_sites import is_listener, note_sleep
from pwlint.catalog.callbacks import follow_callback, run_listener
from pwlint.catalog.data import AWAITING_LOOPS, PLAIN_LOOPS
from pwlint.catalog.programs import note_pause
from pwlint.catalog.registry import Invocation, UnseenCall, calls, guesses, guesses_where, methods
from pwlint.interpreter.branches import branch
from pwlint.interpreter.calls import call_back, has_thrown
from pwlint.interpreter.convert import settled
from pwlint.interpreter.loops import as_array
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited, catch_assertions, excuse, hold
from pwlint.interpreter.syntax import free_names
from pwlint.interpreter.values import Closure, Foreign, Maybe, Native, Promise, Spanned, Value
from pwlint.summary.effects import RecordEffect, Work
from pwlint.summary.events import Exchange
from pwlint.summary.terms import FAILURE, kinds

_EACH = re.compile("(?:(?:for)?each|forown|forin)(?:right|objindexed)?", re.IGNORECASE)
_EACH_OR_MAP = re.compile("(?:p-)?(?:each|forEach|map|times)")


def together(c: Invocation, promises: Value, keeps_values: bool) -> Value:
    array = as_array(c.m, promises, c.node)
    combined = c.pending_promise(None)
    items = [hold(combined, item) for item in array.items]
    maybes = [Maybe(regions, hold(combined, item)) for regions, item in array.maybes]
    combined.value = c.m.array(items, maybes) if keeps_values else c.m.unknown()
    if c.key == "allSettled":
        catch_assertions(c.m, combined)
    return combined


calls(*methods("Promise", "all allSettled race any"))(lambda c: together(c, c.arg(0), c.key == "all"))


@calls("Promise.resolve")
def _resolve(c: Invocation) -> Value:
    promise = c.pending_promise(None)
    promise.value = hold(promise, c.arg(0))
    return promise


@calls("Promise.reject")
def _reject(c: Invocation) -> Value:
    c.m.pass_failures_on()
    return c.result()


@calls("Promise")
def _new_promise(c: Invocation) -> Value:
    def settle(args: Sequence[Value], node: Spanned) -> Value:
        assume_awaited(c.m.array(args))
        return None

    promised = len(c.m.promised)
    assume_awaited(call_back(c.m, c.arg(0), [Native(settle), Native(settle)], c.node))
    made = c.pending_promise(c.m.unknown())
    # It presumably settles when the work that it started is done.
    for work in _work_since(c.m, promised):
        hold(made, work)
    return made


def _work_since(m: Machine, first: int) -> list[Promise]:
    return [promise for effect, promise in m.promised[first:] if isinstance(effect, Work)]


@calls(*methods("promise", "then catch finally"))
def _chain(c: Invocation) -> Value:
    m = c.m
    chained = c.pending_promise(None)
    chained.value = hold(chained, c.owner)
    if c.callbacks():
        chained.paused = m.tick()
        if type(c.owner) is Promise:
            c.owner.awaited = c.owner.awaited or chained.paused
    handles_failure = c.key == "catch" or len(c.args) > 1
    if handles_failure or c.owner in m.sites.excused or is_listener(m, c.owner):
        excuse(m, chained)

    if any(isinstance(arg, Native) for arg in c.args):
        assume_awaited(chained)  # It settles a promise that was made by hand.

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
        catch_assertions(m, chained)
        branch(m, FAILURE, c.node, lambda: on_failure(handler), kinds=("catch", "try"))
        for effect in tried:
            if isinstance(effect, (Exchange, RecordEffect)):
                effect.may_fail = len(m.jumps) == jumps
    chained.returned = m.heap.serial
    return chained


@guesses("then", "catch", "finally")
def _chain_on_unknown(c: Invocation) -> Value:
    owner = c.owner
    is_in_hook = c.m.routine.kind == "reporter" and all(each.kind != "callback" for each in c.m.regions)
    if is_in_hook and isinstance(owner, Foreign) and owner.args is not None:
        # A call that is handed a function may be a queue, which is drained by other means.
        if not any(isinstance(arg, Closure) for arg in owner.args):
            c.owner = c.m.library.awaited(c.m, owner, c.node)
    return _chain(c) if c.callbacks() or c.owner is not owner else None


def _library_of(c: Invocation) -> str:
    """`lodash/each` and `lodash.foreach` are lodash too."""
    root = c.owner.lineage()[-1] if isinstance(c.owner, Foreign) else None
    return re.split("[/.]", root.package or root.name)[0] if root else ""


@guesses("on", "once", "addListener")
def _listen_to_node(c: Invocation) -> Value:
    """Node's own emitters let go of what a listener returns. A package's may wait for it."""
    if _library_of(c) not in ("child_process", "events", "fs", "process", "stream") or not c.callbacks():
        return None
    run_listener(c.m, c.arg(1), (), c.node, "callback")
    return c.result()


def _may_be_a_loop(callee: UnseenCall) -> bool:
    name = callee.key or re.split("[/.]", callee.package)[-1]
    return callee.has_arguments and bool(_EACH.fullmatch(name) or _EACH_OR_MAP.match(name))


@guesses_where(_may_be_a_loop)
def _iterate(c: Invocation) -> Value:
    """A package's loop either lets go of its callback's promises, or gives one promise for them all."""
    m, callbacks = c.m, c.callbacks()
    if len(callbacks) != 1 or m.routine is m.loading:
        return None
    library, name = _library_of(c), c.key or re.split("[/.]", c.package)[-1]
    lets_go = library in PLAIN_LOOPS and _EACH.fullmatch(name)
    waits = library in AWAITING_LOOPS and callbacks[0].node.is_async and _EACH_OR_MAP.match(name)
    if not lets_go and not waits:
        return None
    passes = c.pending_promise(m.unknown())
    hold(passes, follow_callback(m, callbacks[0], (), c.node, "loop"))
    if waits:
        return passes
    passes.is_in_list = passes.is_discarded = True
    return c.unknown_result()


@guesses("step")
def _allure_step(c: Invocation) -> Value:
    """It gives a promise of what its body gives."""
    if _library_of(c) not in ("allure-js-commons", "allure-playwright") or not c.callbacks():
        return None
    step = c.pending_promise(None)
    step.value = hold(step, call_back(c.m, c.callbacks()[0], [c.m.unknown()], c.node))
    return step


def _polls_at_the_end(c: Invocation) -> bool:
    """A reporter that sleeps in a loop, once the tests are over, waits for its work without promises."""
    loops = [region for region in c.m.regions if region.repeats]
    is_over = c.m.routine.kind == "reporter" and not any(
        "attempts" in kinds(each.condition) for each in loops
    )
    return is_over and (bool(loops) or c.name == "setInterval")


@calls("setTimeout", "setImmediate", "setInterval")
def _timer(c: Invocation) -> Value:
    note_pause(c.m)
    if _polls_at_the_end(c):
        assume_awaited(c.m.array(_work_since(c.m, 0)))
    if c.m.sites.is_thorough and c.name == "setTimeout":
        _note_if_sleep(c)
    run_listener(c.m, c.arg(0), (), c.node, "handler" if c.name == "setInterval" else "callback")
    return c.result()


def _note_if_sleep(c: Invocation) -> None:
    """It is one where it is promisified, or where a promise does nothing but wait for it."""
    frame, action = c.m.frame, c.arg(0)
    if len(c.args) == 1 and not isinstance(action, (Closure, Native)):
        note_sleep(c, action, frame)
        return
    executor, resolve = frame.function, frame.args[0] if frame.args else None
    if executor and executor.params and len(executor.body) == 1 and isinstance(resolve, Native):
        name = executor.params[0].target
        used = [each.id for each in free_names(action.node)] if isinstance(action, Closure) else []
        if frame.caller and (action is resolve or (isinstance(name, ir.Name) and name.id in used)):
            note_sleep(c, c.arg(1), frame.caller)


@calls("util.promisify")
def _promisify(c: Invocation) -> Value:
    function = settled(c.arg(0))
    if isinstance(function, Native):
        done = Native(lambda args, node: None)
        return Native(lambda args, node: function.run([*args, done], node))
    return c.m.unknown() if c.callbacks() else function
