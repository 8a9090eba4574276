"""Listening on a port in this process, and looking for a free one."""

from __future__ import annotations

from msgspec import Struct

from pwlint.catalog.callbacks import run_callback
from pwlint.catalog.registry import Invocation, guesses
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.heap import BEFORE_ALL
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, Obj, Value
from pwlint.source import Site
from pwlint.summary.effects import FileEffect, Listen, Region
from pwlint.summary.file_summary import Routine
from pwlint.summary.operators import substitute
from pwlint.summary.terms import Hole, Term, kinds

_OUTCOMES = frozenset({"unknown", "failure"})
_FOUND_BY_A_SCAN = _OUTCOMES | {"index", "counter", "carried"}


class PortTry(Struct, eq=False):
    """One attempt to bind or reach a port. `is_released` says that it leaves the port free.

    `is_repeated` says that the code goes on to another port when this one is taken.
    """

    port: Term
    place: tuple[Site, ...]
    regions: tuple[Region, ...]
    server: Value = None
    effect: Listen | None = None
    is_released: bool = False
    is_repeated: bool = False


class Tries:
    def __init__(self) -> None:
        self.by_routine: dict[Routine, list[PortTry]] = {}
        self.searching: set[Value] = set()
        """The servers whose error handler tries another port."""
        self.probes: set[Value] = set()
        """The servers that close as soon as they listen."""


def tries_of(m: Machine) -> list[PortTry]:
    return m.state(Tries).by_routine.setdefault(m.routine, [])


def as_port(port: Term) -> Term:
    if isinstance(port, str):
        return int(port) if port.isdecimal() and len(port) < 6 else None
    return port


def try_port(c: Invocation, port: Term, server: Value = None, *, is_released: bool) -> PortTry:
    m = c.m
    # A copy of the calling helper's result would leave this try out.
    m.heap.note_change(BEFORE_ALL)
    made = PortTry(as_port(port), (*m.frame.chain(), c.site), m.regions, server, is_released=is_released)
    made.is_repeated = server in m.state(Tries).searching
    for earlier in tries_of(m):
        if _follows_a_refusal(made, earlier):
            earlier.is_repeated = made.is_repeated = True
            _withdraw(m, earlier)
    tries_of(m).append(made)
    return made


def _follows_a_refusal(later: PortTry, earlier: PortTry) -> bool:
    """Whether the same call is made again with another port, under a condition that the first was not."""
    if later.place != earlier.place or later.port == earlier.port:
        return False
    outer = {(region.serial, region.arm) for region in earlier.regions}
    added = (region for region in later.regions if (region.serial, region.arm) not in outer)
    return "counter" in kinds(later.port) or any(
        region.kind == "catch" or (region.kind in ("branch", "loop") and kinds(region.condition) & _OUTCOMES)
        for region in added
    )


def _withdraw(m: Machine, made: PortTry) -> None:
    if made.effect:
        # Marked and not removed, since open loops hold positions in the list of effects.
        made.effect.port, made.effect = None, None


def take_scan(m: Machine) -> Term:
    """The port at which the routine's last search for a free one started, if it left that port free."""
    tries = tries_of(m)
    probes = [made for made in tries if made.is_released]
    if not probes or any(
        isinstance(effect, FileEffect) and effect.action == "lock" for effect in m.routine.effects
    ):
        return None
    first = next(made for made in probes if made.place == probes[-1].place)
    if not first.is_repeated and "index" not in kinds(first.port):
        return None
    return substitute(first.port, lambda part: 0 if isinstance(part, Hole) and part.kind == "index" else part)


def is_found_by_a_scan(port: Term) -> bool:
    return bool(kinds(port) & _FOUND_BY_A_SCAN) and kinds(port) <= _FOUND_BY_A_SCAN | {"env", "use"}


def listen(c: Invocation, port: Term, host: Value = None, server: Value = None) -> Listen | None:
    """A host of the worker's own keeps the port apart."""
    state, port = c.m.state(Tries), as_port(port)
    is_checked = is_found_by_a_scan(port) and take_scan(c.m)
    is_apart = kinds(to_term(c.m, host, depth=0)) & {"parallelIndex", "workerIndex"}
    made = try_port(c, port, server, is_released=server in state.probes)
    if port and not (is_apart or is_checked or made.is_released or made.is_repeated):
        made.effect = c.record(Listen(port=port), port)
    return made.effect


def _server_of(value: Value) -> Value:
    """`listen` and `on` give their server back, so a chain of calls has one."""
    steps = value.lineage() if isinstance(value, Foreign) else []
    return next((step for step in reversed(steps) if step.key in ("createServer", "Server", "listen")), None)


def _closes_at_once(c: Invocation, server: Value, callback: Value) -> None:
    """Runs the callback for `listening`. If all it does is close the server, that is only a probe."""
    m, state = c.m, c.m.state(Tries)
    closings, effects = m.state(_Closings), len(m.routine.effects)
    closings.last = None
    run_callback(m, callback, (), c.node, "callback")
    if closings.last == (server, len(m.regions) + 1, effects):
        state.probes.add(server)
        for made in tries_of(m):
            if made.server is server:
                _withdraw(m, made)


class _Closings:
    last: tuple[Value, int, int] | None = None
    """The server, and how many regions and effects there were."""


@guesses("on", "once")
def _on_event(c: Invocation) -> Value:
    server = _server_of(c.owner) if c.arg(0) in ("error", "listening") and c.callbacks() else None
    if server is None:
        return None
    if c.arg(0) == "listening":
        _closes_at_once(c, server, c.arg(1))
        return c.owner
    tries = tries_of(c.m)
    first = len(tries)
    run_callback(c.m, c.arg(1), (), c.node, "callback")
    if tries[first:]:
        c.m.state(Tries).searching.add(server)
        for made in (*tries[first:], *(made for made in tries[:first] if made.server is server)):
            made.is_repeated = True
            _withdraw(c.m, made)
        del tries[first:]
    return c.owner


@guesses("listen")
def _listen(c: Invocation) -> Value:
    given = c.option(0, "port") if isinstance(c.arg(0), Obj) else c.arg(0)
    server, port = _server_of(c.owner), 0 if given in c.callbacks() else to_term(c.m, given)
    listen(c, port, c.option(0, "host") or c.arg(1), server)
    if server is None or not c.callbacks():
        return None
    _closes_at_once(c, server, c.callbacks()[-1])
    return c.owner


@guesses("close")
def _close(c: Invocation) -> None:
    if (server := _server_of(c.owner)) is not None:
        c.m.state(_Closings).last = server, len(c.m.regions), len(c.m.routine.effects)
        for made in tries_of(c.m):
            made.is_released |= made.server is server
            # A server that may be refused, and is closed before anything uses it, is a probe too.
            is_unused = made.server is server and c.m.routine.effects[-1:] == [made.effect]
            if is_unused and any(region.kind == "try" for region in made.regions):
                _withdraw(c.m, made)


@guesses("connect", "createConnection")
def _connect(c: Invocation) -> None:
    if isinstance(c.owner, Foreign) and c.owner.lineage()[-1].name == "net":
        port = c.option(0, "port") if isinstance(c.arg(0), Obj) else c.arg(0)
        try_port(c, to_term(c.m, port), is_released=True)
