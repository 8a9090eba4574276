"""Listening on a port, in this process or in one that it starts."""

from __future__ import annotations

import re

from pwlint.catalog.registry import Invocation, guesses
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.values import Obj
from pwlint.trace.effects import Listen
from pwlint.trace.terms import Term, concat, items_of, pieces

_PORT_FLAG = re.compile(r"(?:--port[= ]|--remote-debugging-port=|\bPORT=)(\d+\b|$)")
_STARTS_A_PROGRAM = ("spawn", "exec", "execFile", "fork", "execa")


def _listen(c: Invocation, port: Term) -> None:
    if isinstance(port, str):
        port = int(port) if port.isdecimal() and len(port) < 6 else None
    if port:
        c.record(Listen(port=port), port)


@guesses("listen")
def _server(c: Invocation) -> None:
    given = c.option(0, "port") if isinstance(c.arg(0), Obj) else c.arg(0)
    if given not in c.callbacks():
        _listen(c, to_term(c.m, given))


@guesses("WebSocketServer", "Server", "serve")
def _constructed(c: Invocation) -> None:
    _listen(c, to_term(c.m, c.option(0, "port")))


def listen_as_told(c: Invocation, arguments: list[Term]) -> None:
    """Finds a port among the arguments of a command."""
    parts = pieces(concat(part for argument in arguments for part in (argument, " ")))
    for index, part in enumerate(parts):
        if isinstance(part, str) and (found := _PORT_FLAG.search(part)):
            _listen(c, found[1] or (parts[index + 1] if index + 1 < len(parts) else None))


@guesses(*_STARTS_A_PROGRAM)
def _program(c: Invocation) -> None:
    if c.name.startswith(("child_process.", "npm:execa", "npm:cross-spawn")):
        listen_as_told(c, [c.term(0), *(items_of(c.term(1)) or ())])
        for index in (1, 2):
            port = to_term(c.m, c.option(index, "env", "PORT"))
            _listen(c, pieces(port)[0] if len(pieces(port)) == 1 else port)
