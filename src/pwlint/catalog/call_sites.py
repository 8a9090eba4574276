"""Entering Playwright's calls in the table of sites."""

from __future__ import annotations

from functools import cache

from pwlint import ir
from pwlint.catalog.playwright_api import IN_THE_PROJECT
from pwlint.catalog.registry import CALLS, Invocation
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import NOT_READ
from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.site_recorder import waiting_on
from pwlint.interpreter.syntax import free_names, is_awaited_next, is_guarded, is_in_loop
from pwlint.interpreter.values import Arr, Closure, Foreign, Obj, Promise, Scope, Value
from pwlint.playwright_table import table
from pwlint.source import Site
from pwlint.summary import strings
from pwlint.summary.file_summary import FUNCTION
from pwlint.summary.sites import (
    ASYNC_FUNCTION,
    LISTENERS,
    NAVIGATIONS,
    SLEEP,
    AssertedRead,
    CallSite,
    Capture,
)
from pwlint.summary.terms import Hole, Term, record

_ACTORS = "Page Frame Locator ElementHandle Keyboard Mouse Touchscreen FileChooser".split()
_SETS_UP = frozenset(
    """addInitScript addLocatorHandler close dispose emulateMedia exposeBinding exposeFunction
    removeLocatorHandler route routeWebSocket setExtraHTTPHeaders setViewportSize unroute
    unrouteAll""".split()
)
"""Playwright takes these in the order of the calls, so the next awaited one comes after them anyway."""

_PRESSES = (".click", ".dblclick", ".press", ".tap")
_LONGEST_HELPER = 100
"""In actions."""

_TIMERS = frozenset(
    {"npm:timers/promises.setTimeout", "npm:timers/promises.scheduler.wait", "npm:timers.promises.setTimeout"}
    | {"time.sleep", "asyncio.sleep"}
)
_FUNCTION_POSITIONS = {
    **dict.fromkeys("addInitScript evaluate evaluateAll evaluateHandle waitForFunction".split(), 0),
    **dict.fromkeys(("$eval", "$$eval"), 1),
}
_BROWSER_GLOBALS = frozenset(
    """Blob Event File FormData Headers Request Response TextDecoder TextEncoder URL URLSearchParams WebSocket
    Worker console crypto document fetch history localStorage location navigator performance screen self
    sessionStorage setInterval setTimeout window""".split()
)
_ASSERTION_LIBRARIES = ("assert", "chai", "expect", "should")
_UNRESOLVED_FILES = (*IN_THE_PROJECT, NOT_READ)
_NOT_CONSTANT = Hole("unknown")


@cache
def _actions() -> frozenset[str]:
    found = {
        f"{kind}.{key}"
        for kind in _ACTORS
        for key, signature in table().classes[kind].items()
        if signature.startswith("async") and key not in _SETS_UP
    }
    return frozenset({*found, "BrowserContext.waitForEvent", "test.step", "mount"})


def _needs_await(c: Invocation) -> str:
    """A matcher such as `toBe` needs no `await` elsewhere, so what stands before it is named instead."""
    if table().matchers.get(c.key, "async") == "async" or type(c.owner) is not Foreign:
        return c.name
    keys = (step.key for step in c.owner.lineage())
    return next((f"expectation.{key}" for key in keys if key in ("poll", "resolves", "rejects")), c.name)


def note_call(c: Invocation, result: Value) -> Value:
    """Gives the result back."""
    sites = c.m.sites
    if type(result) is Promise:
        sites.acting_calls += 1
        if sites.is_on and (c.name in _actions() or c.name.startswith("expectation.")):
            if c.name.endswith(LISTENERS):
                _excuse_trigger(c)
            sites.actions.append((result, _needs_await(c), result.span))
    if c.name in sites.callees and c.name != SLEEP:
        _enter(c)
    if sites.is_thorough:
        sites.last_call = c.node
        if c.key in _FUNCTION_POSITIONS and type(c.owner) is Foreign and c.owner.is_known:
            _note_captures(c, c.arg(_FUNCTION_POSITIONS[c.key]))
        elif c.name in _TIMERS:
            note_sleep(c, c.arg(0), c.m.frame)
        elif c.name in ("test.skip", "test.fixme", "TestInfo.skip", "TestInfo.fixme") and c.m.regions:
            sites.guards.note(c.m, c.node, is_assertion=False)
        elif c.key == "storageState" and c.option(0, "path") is not None:
            sites.checks += 1  # Saving a login is all that a setup test is for.
    return result


def _excuse_trigger(c: Invocation) -> None:
    """An action is left running on purpose where the next call waits for the event that it causes."""
    sites, function = c.m.sites, c.m.frame.function
    if not sites.actions or function is None or function.takes_keywords:
        return  # In Python, the action would never start.
    *_, started = waiting_on(sites.actions[-1][0])
    file, start, end = started.span
    if started.is_discarded and file == c.m.file and function.start <= start and end <= c.node.start:
        held = (action for action in sites.actions[-_LONGEST_HELPER:] if started in waiting_on(action[0]))
        _, callee, origin = next(held)
        triggers = (*NAVIGATIONS, *_PRESSES) if origin == started.span else NAVIGATIONS
        if callee.endswith(triggers) and is_awaited_next(function, start, c.node):
            sites.excused.add(started)


def _constant(value: Value, depth: int = 1) -> Term:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if type(value) is Closure:
        return ASYNC_FUNCTION if value.node.is_async else FUNCTION
    if depth and isinstance(value, Obj) and value.cls is None:
        return record({str(key): _constant(item, 0) for key, item in value.slots.items()})
    return _NOT_CONSTANT


def _enter(c: Invocation) -> None:
    m, site = c.m, c.site
    bodies = [body.node.start for body in c.callbacks() if site.contains(body.site)]
    head = Site(site.file, site.start, bodies[0]) if bodies else site
    args = tuple(map(_constant, c.args))
    is_conditional = c.name.startswith(("test.", "TestInfo.")) and _is_conditional(c)
    if (key := (head, c.name, args, is_conditional)) not in m.sites.calls:
        options = c.args[-1] if c.args else None
        written = options.literal if isinstance(options, Obj) else None
        origin = Site(written[0], written[1].start, written[1].end) if written else None
        m.sites.calls[key] = CallSite(*key, origin if origin and not site.contains(origin) else None)


def _is_conditional(c: Invocation) -> bool:
    m, function = c.m, c.m.frame.function
    is_spelt_out = type(c.node) is ir.Call and getattr(c.node.callee, "key", None) == c.key
    if (m.sites.is_in_uncalled_code and function is None) or (c.name in m.sites.chosen and not is_spelt_out):
        return True
    is_declaration = bool(c.callbacks())
    if not is_declaration and (m.sites.is_in_uncalled_code or any(each.kind != "try" for each in m.regions)):
        return True
    module = m.modules.get(m.file)
    return is_guarded(function.body if function else module.code.body if module else (), c.node)


def note_sleep(c: Invocation, duration: Value, frame: Frame) -> None:
    """`frame` is the call that waits. If that is all it does, its caller is the one who sleeps."""
    m = c.m
    is_in_test = m.routine.kind in ("test", "group", "worker")
    if not is_in_test or duration in (None, 0) or any(each.kind == "handler" for each in m.regions):
        return
    site, origin = c.site, None
    if _polls(frame, site):
        return
    if frame.node and frame.caller and frame.function and _is_one_expression(frame.function):
        site, origin = Site(frame.file, frame.node.start, frame.node.end), site
        # Each call of this helper is a site of its own, so it must not be replayed.
        m.heap.oldest_change = min(m.heap.oldest_change, frame.born - 2)
        if _polls(frame.caller, site):
            return
    m.sites.calls.setdefault((site, SLEEP), CallSite(site, SLEEP, origin=origin))


def _polls(frame: Frame, sleep: Site) -> bool:
    return frame.function is not None and is_in_loop(frame.function, sleep.start)


def _is_one_expression(function: ir.Function) -> bool:
    return len(function.body) == 1 and isinstance(function.body[0], (ir.Return, ir.Evaluate))


def _note_captures(c: Invocation, function: Value) -> None:
    if type(function) is Closure:
        file = function.scope.module.path
        for name in free_names(function.node):
            if name.id not in _BROWSER_GLOBALS and _is_declared(name.id, function.scope):
                site = Site(file, name.start, name.start + len(name.id.encode()))
                c.m.sites.captures.add(Capture(site, name.id, c.site))


def _is_declared(name: str, scope: Scope) -> bool:
    current: Scope | None = scope
    while current is not None:
        if (found := current.slots.get(name, ABSENT)) is not ABSENT:
            return name != "this" or isinstance(found, Obj)
        current = current.parent
    return name in scope.module.imports and not scope.module.imports[name].is_type


def note_assertion(c: Invocation, subject: Value, is_polled: bool) -> None:
    m = c.m
    m.sites.note_check(m, c.node, is_assertion=True)
    if type(subject) is Arr and not subject.items and len(subject.maybes) == 1:
        subject = subject.maybes[0].value  # A list that Playwright gave is known by its items.
    if type(subject) is not Foreign or subject.args is None or type(subject.owner) is not Foreign:
        return
    # A helper that is handed the value has no locator to assert on.
    if subject.owner.is_known and not any(each.node and each.born > subject.born for each in m.frame.stack()):
        is_retried = is_polled or any(each.kind == "retrying" for each in m.regions)
        callee = f"{subject.owner.name}.{subject.key}"
        m.sites.reads.add(AssertedRead(c.site, callee, c.key, is_retried, not m.sites.is_in_uncalled_code))


def note_unknown_call(c: Invocation) -> None:
    """Code that is not in view may assert, if it is the project's own or is handed a page."""
    m = c.m
    m.sites.acting_calls += 1
    steps = c.owner.lineage() if type(c.owner) is Foreign else []
    if (steps and steps[-1].is_known) or any(each.kind == "handler" for each in m.regions):
        return
    given = [*c.args, *(arg for step in steps for arg in step.args or ())]
    package = steps[-1].package if steps else ""
    if package.startswith(_ASSERTION_LIBRARIES):
        m.sites.note_check(m, c.node, is_assertion=False)
    elif any(map(_is_actor, given)):
        m.sites.checks += 1
    elif not package or package.startswith(_UNRESOLVED_FILES):
        is_new_global = getattr(c.node, "constructs", False) and len(steps) == 1 and not package
        m.sites.checks += not is_new_global and c.key not in _well_known_methods()


@cache
def _well_known_methods() -> frozenset[str]:
    """Whatever has a method of such a name, it is unlikely to assert there."""
    keys = (name.rpartition(".")[2] for name in CALLS if name.startswith(("array.", "map.")))
    return frozenset({*keys, *strings.METHODS, *(key for kind in _ACTORS for key in table().classes[kind])})


def _is_actor(value: Value) -> bool:
    parts = value.slots.values() if isinstance(value, Obj) else [value]
    return any(type(part) is Foreign and part.is_known and part.name in _ACTORS for part in parts)


def is_listener(m: Machine, promise: Value) -> bool:
    """Whether the promise was just made by a call that only waits."""
    return any(each is promise and ".waitFor" in name for each, name, _ in m.sites.actions[-8:])
