"""Servers, programs, threads and tasks."""

from __future__ import annotations

import shlex

from pwlint.catalog.asynchrony import together
from pwlint.catalog.ports import PortTry, listen, try_port
from pwlint.catalog.programs import start_program
from pwlint.catalog.python.arguments import finished, given, named, spellings
from pwlint.catalog.registry import Invocation, calls, guesses_for
from pwlint.interpreter.calls import call_back
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.keywords import split
from pwlint.interpreter.loops import any_pass
from pwlint.interpreter.promises import assume_awaited, hold
from pwlint.interpreter.values import Arr, Foreign, Keywords, Obj, Value
from pwlint.summary.terms import filled, marked, pieces


class Sockets:
    """A socket that is bound and never listens only probes its port, unless it is one for datagrams."""

    def __init__(self) -> None:
        self.bound: dict[Value, tuple[Value, PortTry]] = {}
        self.datagrams: set[Value] = set()


@calls("py.socket.socket")
def _socket(c: Invocation) -> Value:
    made, kind = c.m.known("py.sockets"), given(c, "family type")[1]
    if isinstance(kind, Foreign) and kind.key == "SOCK_DGRAM":
        c.m.state(Sockets).datagrams.add(made)
    return made


@calls("py.sockets.bind", "py.sockets.connect", "py.sockets.connect_ex")
def _try_address(c: Invocation) -> Value:
    address = c.arg(0)
    host, port, *_ = [*(address.items if isinstance(address, Arr) else ()), None, None]
    is_caught = any(region.kind == "try" for region in c.m.regions)
    if c.key == "bind" and c.owner in c.m.state(Sockets).datagrams and not is_caught:
        listen(c, to_term(c.m, port), host)
        return c.m.unknown()
    made = try_port(c, to_term(c.m, port), is_released=True)
    if c.key == "bind":
        c.m.state(Sockets).bound[c.owner] = host, made
    return c.m.unknown()


@calls("py.sockets.listen")
def _accept(c: Invocation) -> Value:
    host, made = c.m.state(Sockets).bound.get(c.owner, (None, None))
    if made:
        made.is_released = False
        if effect := listen(c, made.port, host):
            effect.site = made.place[-1]
    return None


@calls("py.shlex.split")
def _words(c: Invocation) -> Value:
    line = c.term(0)
    try:
        return c.m.array([filled(word, pieces(line)) for word in shlex.split(marked(line))])
    except ValueError:
        return c.m.unknown()


@calls("py.subprocess.Popen", *spellings("asyncio", "create_subprocess_exec create_subprocess_shell"))
@calls(*spellings("subprocess", "run call check_call check_output"), "py.os.system")
def _program(c: Invocation) -> Value:
    command = c.m.array(split(c.args)[0]) if c.key.endswith("exec") else given(c, "args")[0]
    first, *rest = (command.values() if isinstance(command, Arr) else [command]) or [None]
    is_waited_for = c.key != "Popen" and not c.key.startswith("create")
    words = [to_term(c.m, word) for word in (first, *rest)]
    start_program(c, words, named(c, "env"), is_waited_for=is_waited_for)
    process = c.m.unknown()
    process.args = c.args
    c.args = [first, c.m.array(rest)]
    for guess in guesses_for(c):
        guess(c)
    return process


def _run_elsewhere(c: Invocation, function: Value, args: list[Value]) -> Value:
    """On a thread of its own, where no coroutine is running."""
    promise, c.m.frame.promise = c.m.frame.promise, None
    region = c.m.region("callback", c.node, c.m.draw("unknown"))
    any_pass(c.m, [region], lambda: assume_awaited(call_back(c.m, function, args, c.node)))
    c.m.frame.promise = promise
    return c.m.unknown()


@calls("py.threading.Thread", "py.multiprocessing.Process")
def _thread(c: Invocation) -> Value:
    target, args, keywords = (named(c, name) for name in ("target", "args", "kwargs"))
    passed = list(args.items) if isinstance(args, Arr) else []
    passed += [Keywords(dict(keywords.slots), c.m.heap.serial)] if isinstance(keywords, Obj) else []
    return c.m.unknown() if target is None else _run_elsewhere(c, target, passed)


calls("py.asyncio.to_thread")(lambda c: _run_elsewhere(c, c.arg(0), list(c.args[1:])))


calls("py.asyncio.gather")(lambda c: together(c, c.m.array(split(c.args)[0]), keeps_values=True))


@calls("py.asyncio.wait_for")
def _limited(c: Invocation) -> Value:
    promise = c.m.promise(None, c.node)
    promise.value = hold(promise, given(c, "fut")[0])
    return promise


_AWAITABLE_PARAMETERS = {
    "run": "main",
    "create_task": "coro",
    "ensure_future": "coro_or_future",
    "wait": "fs",
    "shield": "arg",
}


@calls(*(f"py.asyncio.{name}" for name in _AWAITABLE_PARAMETERS))
def _schedule(c: Invocation) -> Value:
    """A task runs whether or not it is awaited."""
    result = finished(given(c, _AWAITABLE_PARAMETERS[c.key])[0])
    return result if c.key == "run" or isinstance(result, Foreign) else c.m.unknown()
