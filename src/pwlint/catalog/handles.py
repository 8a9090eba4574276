"""Write streams and recording contexts, whose files are whole only once they are closed."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.catalog.callbacks import run_listener
from pwlint.catalog.playwright_api import plain_result
from pwlint.catalog.registry import Invocation, calls, gives, guesses, guesses_where, member, methods
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Closure, Foreign, Native, Obj, Value
from pwlint.summary.effects import NEVER, FileEffect, Handle

_ENDINGS = ("finish", "close")


class Handles:
    def __init__(self) -> None:
        self.open: dict[Foreign, Handle] = {}


def track(c: Invocation, value: Value, handle: Handle) -> None:
    # The runner hands a fixture its `use`.
    handle.is_in_fixture = any(
        isinstance(arg, Native) for frame in c.m.frame.stack()[:2] for arg in frame.args
    )
    if isinstance(value, Foreign) and value not in c.m.state(Handles).open:
        c.m.state(Handles).open[value] = c.record(handle)
        written = (call for call in (*handle.chain, handle.site) if call.file in c.m.modules)
        if any(call.start in c.m.modules[call.file].code.disposed for call in written):
            handle.closed = NEVER


def _close(m: Machine, value: Value, depth: int = 1) -> None:
    if isinstance(value, Foreign) and (handle := m.state(Handles).open.get(value)):
        m.heap.note_change(value.born)
        handle.closed = min(handle.closed or NEVER, m.tick())
    elif depth and isinstance(value, (Arr, Obj)):
        for part in value.values() if isinstance(value, Arr) else value.slots.values():
            _close(m, part, depth - 1)


@gives("write-stream")
def _write_stream(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    stream = c.result("writer", is_known=True)
    track(c, stream, Handle(kind="stream", path=effects[0].path if effects else None))
    return stream


@calls(*methods("writer", "on once addListener end close"))
def _on_stream(c: Invocation) -> Value:
    has_listener = any(isinstance(arg, (Closure, Native)) for arg in c.args)
    if has_listener and (c.key in ("end", "close") or c.arg(0) in _ENDINGS):
        _close(c.m, c.owner)
    for callback in c.callbacks():
        run_listener(c.m, callback, (), c.node, "callback")
    return c.owner


@member("writer.writableFinished", "writer.closed")
def _has_finished(m: Machine, stream: Foreign) -> Value:
    _close(m, stream)
    return m.unknown()


@member("writer.path")
def _path(m: Machine, stream: Foreign) -> Value:
    handle = m.state(Handles).open.get(stream)
    return handle.path if handle else m.unknown()


calls("writer.write")(lambda c: c.result())


@guesses("pipe")
def _pipe(c: Invocation) -> Value:
    target = c.arg(0)
    return target if isinstance(target, Foreign) and target.name == "writer" else None


@guesses_where(lambda callee: callee.has_arguments)
def _hand_over(c: Invocation) -> None:
    """Code out of view that is given one may wait for it, as `finished`, `once` and `pipeline` do."""
    if c.m.state(Handles).open:
        for arg in c.args:
            _close(c.m, arg)


@calls("BrowserContext.close", "Browser.close", "Page.close")
def _close_browser(c: Invocation) -> Value:
    owner = c.owner
    assert isinstance(owner, Foreign)
    for value in c.m.state(Handles).open:
        if c.name == "Browser.close":
            is_closed = any(step.name == "Browser" for step in value.lineage())
        elif c.name == "Page.close":
            is_closed = value is owner
        else:
            # A context that was kept in a list or a variable of a hook is no longer told from the others.
            is_closed = value in owner.lineage() or not any(
                step.key == "newContext" for step in owner.lineage()
            )
        if is_closed and value.name != "writer":
            _close(c.m, value)
    return plain_result(c)


@guesses("close")
def _close_something(c: Invocation) -> None:
    for value in c.m.state(Handles).open:
        if value.name != "writer":
            _close(c.m, value)
