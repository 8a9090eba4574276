"""The calls of Playwright's browser API that give handles or take callbacks."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint import ir
from pwlint.catalog.callbacks import Listeners, run_callback, run_listener
from pwlint.catalog.filesystem import touch
from pwlint.catalog.handles import track
from pwlint.catalog.playwright_api import plain_result
from pwlint.catalog.programs import start_browser
from pwlint.catalog.registry import Invocation, calls, gives
from pwlint.interpreter.convert import settled, to_term
from pwlint.interpreter.values import Closure, Foreign, Obj, Value
from pwlint.playwright_table import table
from pwlint.summary.effects import Attach, FileEffect, Handle, RecordEffect
from pwlint.summary.terms import Mark, items_of

_HAPPEN_ONCE = frozenset({"close", "crash", "disconnected"})


gives("storage-state")(lambda c, effects: c.pending_promise(c.result(mark="storageState"), *effects))


@calls("Page.routeFromHAR", "BrowserContext.routeFromHAR")
def _route_from_har(c: Invocation) -> Value:
    records = c.option(1, "update") is True
    if not records:
        c.record(RecordEffect(action="mock", channel="http", collection=to_term(c.m, c.option(1, "url"))))
    if records and isinstance(c.owner, Foreign) and c.owner.key == "newContext":
        track(c, c.owner, Handle(kind="HAR", path=c.term(0)))
    return c.pending_promise(None, touch(c, "write" if records else "read", c.arg(0), makes_parents=True))


@gives("context")
def _new_context(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    index = int(c.key == "launchPersistentContext")
    har = c.option(index, "recordHar", "path")
    context = plain_result(c)
    if har is not None or isinstance(c.option(index, "recordVideo"), Obj):
        track(c, settled(context), Handle(kind="video" if har is None else "HAR", path=to_term(c.m, har)))
    return context


@gives("browser")
def _launch(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    start_browser(c, list(items_of(to_term(c.m, c.option(0, "args"))) or ()))
    return plain_result(c)


calls(*(f"{kind}.url" for kind in ("Page", "Frame", "Request", "Response", "APIResponse")))(
    lambda c: c.result(mark="url")
)
calls("BrowserContext.cookies", "APIRequestContext.cookies")(
    lambda c: c.pending_promise(c.result(mark="cookies"))
)
calls("Request.allHeaders", "Request.headersArray")(lambda c: c.pending_promise(c.result(mark="allHeaders")))
calls("Request.headers")(lambda c: c.result(mark="headers"))
MARKED_MEMBERS: dict[Mark, dict[str, Mark]] = {
    "url": {"href": "url", "pathname": "url"},
    "storageState": {"cookies": "cookies"},
    "headers": {"authorization": "authorization", "cookie": "authorization"},
    "allHeaders": {"authorization": "authorization", "cookie": "authorization"},
}


@calls("Request.headerValue")
def _header(c: Invocation) -> Value:
    return c.pending_promise(
        c.result(mark="authorization" if str(c.arg(0)).lower() in ("authorization", "cookie") else None)
    )


def _event_value(c: Invocation) -> Value:
    gives = table().events.get(c.name.partition(".")[0], {}).get(str(c.arg(0)))
    return c.result(gives, is_known=True) if gives else c.m.unknown()


_EMITTERS = ("Page", "BrowserContext", "Browser", "WebSocket", "Worker", "ElectronApplication")


@calls(*(f"{kind}.{key}" for kind in _EMITTERS for key in ("on", "addListener", "prependListener", "once")))
def _listen(c: Invocation) -> Value:
    is_once = c.key == "once" or c.arg(0) in _HAPPEN_ONCE
    run_listener(c.m, c.arg(1), [_event_value(c)], c.node, "callback" if is_once else "handler")
    return c.owner


@calls(*(f"{kind}.removeAllListeners" for kind in ("Page", "BrowserContext", "Browser")))
def _remove_listeners(c: Invocation) -> Value:
    if c.option(1, "behavior") == "wait":
        c.m.state(Listeners).wait()
    return c.pending_promise(None)


calls(*(f"{kind}.waitForEvent" for kind in _EMITTERS))(lambda c: c.pending_promise(_event_value(c)))


class Routes:
    """Fixtures mock whole backends for each test. A handler that touches no file is followed once."""

    def __init__(self) -> None:
        self.quiet: set[ir.Function] = set()


@calls("Page.route", "BrowserContext.route")
def _route(c: Invocation) -> Value:
    c.record(RecordEffect(action="mock", channel="http", collection=to_term(c.m, c.arg(0))))
    handler, quiet = c.arg(1), c.m.state(Routes).quiet
    if isinstance(handler, Closure) and handler.node not in quiet:
        effects = len(c.m.routine.effects)
        run_callback(c.m, handler, [c.m.known("Route"), c.m.known("Request")], c.node, "handler")
        keeps_files = any(isinstance(each, (FileEffect, Attach)) for each in c.m.routine.effects[effects:])
        if not keeps_files and handler.scope.module.path != c.m.entry:
            quiet.add(handler.node)
            c.m.heap.forbid_replay()
    return plain_result(c)


@calls(
    *(f"{kind}.{key}" for kind in ("Page", "BrowserContext") for key in ("exposeFunction", "exposeBinding"))
)
def _expose(c: Invocation) -> Value:
    run_callback(c.m, c.arg(1), (), c.node, "handler")
    return plain_result(c)
