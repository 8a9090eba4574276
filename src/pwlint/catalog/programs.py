"""The ports that a spawned program is told to listen on, and whether its end is waited for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from pwlint import ir
from pwlint.catalog import playwright_api
from pwlint.catalog.ports import as_port, is_found_by_a_scan, take_scan, tries_of
from pwlint.catalog.registry import Invocation, calls, guesses, guesses_where, option_of
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.heap import BEFORE_ALL
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.syntax import free_names
from pwlint.interpreter.values import Closure, Foreign, Native, Obj, Value
from pwlint.summary.effects import Listen
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Term, concat, items_of, kinds, literals, pieces
from pwlint.summary.words import has_word, lexicon, words_in

_PORT_FLAG = re.compile(r"(?:--port[= ]|\bPORT=)(\d+\b|$)")
_DEBUGGING_FLAG = re.compile(r"--remote-debugging-port=(\d+\b|$)")
_PREFIXED_VARIABLE = re.compile(r"\b(?P<name>\w+_PORT)=(\d+\b|$)")
_SHORT_FLAG = re.compile(r"(?: -[pl]|http\.server) (\d+\b|$)")
_TAKES_A_SHORT_FLAG = re.compile(r"\b(?:next|http-server|json-server|serve|http\.server)\b")
_CONTAINER = re.compile(r"\b(?:docker|podman) run\b")
_PUBLISHED_PORT = re.compile(r" (?:-p|--publish)[= ](\d+):\d")
_CLIENT = re.compile(
    r"(?<![\w.-])(?:psql|pg_dump|pg_restore|pg_isready|createdb|dropdb|mysql|mysqldump|mongo|mongosh"
    r"|mongodump|mongoimport|mongorestore|redis-cli|kill-port)(?![\w.-])"
)
_FRAMEWORK_FLAG = re.compile(
    r"(?:--server\.port[= ]|\brunserver (?:[\w.]+:)?"
    r"|(?:--bind[= ]|gunicorn\b.* -b )[\w.]*:|flask\b.* -p )(\d+\b(?!\.)|$)"
)
_ASKS_TO_END = (None, "SIGTERM", "SIGINT", 15, 2)
"""A program may take its time over these, unlike `SIGKILL`."""


class _Child(Struct, eq=False):
    """`args` are those of the call that started it, by which its handle is known."""

    args: Sequence[Value]
    routine: Routine
    listens: list[Listen]
    needs_no_wait: bool
    is_killed: bool = False


class Children:
    def __init__(self) -> None:
        self.started: list[_Child] = []
        self.ending: list[_Child] = []
        """Those that were killed, with no wait so far."""


def _told(arguments: list[Term], flag: re.Pattern[str]) -> Iterator[tuple[str, Term]]:
    """Each port that the flag finds among the arguments of a command, with the name that it has there."""
    parts = pieces(concat(part for argument in arguments for part in (argument, " ")))
    for index, part in enumerate(parts):
        for found in flag.finditer(part) if isinstance(part, str) else ():
            following = parts[index + 1] if index + 1 < len(parts) else None
            yield found.groupdict().get("name", ""), found.groups()[-1] or following


def _variables(m: Machine, environment: Value) -> Iterator[tuple[str, Term]]:
    for name in list(environment.slots) if isinstance(environment, Obj) else ():
        if isinstance(name, str) and (name == "PORT" or name.endswith("_PORT")):
            port = to_term(m, option_of(m, environment, name))
            yield name, pieces(port)[0] if len(pieces(port)) == 1 else port


def _own_ports(variables: dict[str, Term], command: str, *, has_port: bool) -> Iterator[Term]:
    """Of variables such as `APP_PORT` and `DB_PORT`, those that the program does not just connect to."""
    named, open_ports = set(words_in(command)) - lexicon("filler", "server"), []
    for name, port in variables.items():
        words = words_in(name)[:-1]
        is_named = not named.isdisjoint(words)
        if has_word(words, "peer") and not (is_named and not has_port):
            continue
        if is_named or has_word(words[-1:], "listener"):
            has_port |= is_named or kinds(port) != frozenset()
            yield port
        else:
            open_ports.append(port)
    # Beside a port that is clearly its own, another is as likely that of a server it talks to.
    varying = [port for port in open_ports if kinds(port) - {"env", "use"}]
    yield from () if has_port else varying or open_ports


def _listen(c: Invocation, port: Term) -> Listen | None:
    port = as_port(port)
    if is_found_by_a_scan(port) and (start := take_scan(c.m)):
        return c.record(Listen(port=start, is_scanned=True))
    return c.record(Listen(port=port), port) if port else None


def start_browser(c: Invocation, arguments: list[Term]) -> None:
    for _, port in _told(arguments, _DEBUGGING_FLAG):
        _listen(c, port)


def start_program(c: Invocation, arguments: list[Term], environment: Value, *, is_waited_for: bool) -> None:
    """A command that is waited for is no server."""
    command = " ".join(text for argument in arguments for text in literals(argument))
    if _CONTAINER.search(command):
        for _, port in _told(arguments, _PUBLISHED_PORT):
            _listen(c, port)
        return
    if _CLIENT.search(command) or is_waited_for:
        return
    flags = [_PORT_FLAG, _FRAMEWORK_FLAG, *([_SHORT_FLAG] if _TAKES_A_SHORT_FLAG.search(command) else [])]
    variables = dict((*_variables(c.m, environment), *_told(arguments, _PREFIXED_VARIABLE)))
    ports = [port for flag in flags for _, port in _told(arguments, flag)]
    ports += [variables.pop("PORT")] if "PORT" in variables else []
    guessed = list(_own_ports(variables, _PREFIXED_VARIABLE.sub("", command), has_port=bool(ports)))
    ports += [port for _, port in _told(arguments, _DEBUGGING_FLAG)]
    listens = list(filter(None, (_listen(c, port) for port in ports)))
    for listen in filter(None, (_listen(c, port) for port in guessed if port not in ports)):
        listen.is_guessed, listen.is_client = (
            True,
            c.key not in ("spawn", "fork", "Popen") and c.key[:6] != "create",
        )
        listens.append(listen)
    if listens:
        # A package's handle is a promise, whose `await` leaves no trace.
        needs_no_wait = not c.starts_program or any(made.is_released for made in tries_of(c.m))
        c.m.state(Children).started.append(_Child(c.args, c.m.routine, listens, needs_no_wait))


@guesses("spawn", "exec", "execFile", "fork", "execa", "execSync")
def _program(c: Invocation) -> None:
    if c.starts_program or c.package.startswith(("execa", "cross-spawn")):
        arguments = [c.term(0), *(items_of(c.term(1)) or ())]
        start_program(
            c, arguments, c.option(1, "env") or c.option(2, "env"), is_waited_for=c.key.endswith("Sync")
        )


def _child_of(m: Machine, handle: Value) -> _Child | None:
    """`on` gives the handle back, so it may be the end of a chain of calls."""
    while isinstance(handle, Foreign) and m.state(Children).started:
        if child := next((child for child in m.state(Children).started if child.args is handle.args), None):
            m.heap.note_change(BEFORE_ALL)
            return child
        handle = handle.owner if handle.key in ("on", "once") else None
    return None


def is_ending(m: Machine) -> bool:
    return m.routine in [child.routine for child in m.state(Children).ending]


def note_pause(m: Machine) -> None:
    """The routine waits for something, which gives the programs that it killed the time to end."""
    for child in m.state(Children).ending:
        m.heap.note_change(BEFORE_ALL)
        for listen in child.listens if child.routine is m.routine else ():
            listen.killed_at = None
    m.state(Children).ending.clear()


def note_awaited_exit(m: Machine, handle: Value) -> None:
    """A program that is left to end by itself is a client of the ports that it is told about."""
    if child := _child_of(m, handle):
        child.needs_no_wait = True
        for listen in child.listens:
            listen.killed_at, listen.is_client = None, listen.is_guessed and not child.is_killed


@guesses("kill", "terminate", "send_signal")
def _kill(c: Invocation) -> None:
    m, child, signal = c.m, _child_of(c.m, c.owner), c.arg(0)
    is_forced = c.site.is_python and c.key == "kill" and child is not None
    if child is None and m.state(Children).started:
        child, signal = _child_with_id(m, c.arg(0)), c.arg(1)
    if child is None:
        return
    child.is_killed = True
    is_asked = (signal.key if isinstance(signal, Foreign) else signal) in _ASKS_TO_END and not is_forced
    is_in_turn = child.routine is m.routine and not any(
        region.kind in ("callback", "handler", "catch") for region in m.regions
    )
    for listen in child.listens:
        listen.is_client = False
        if is_in_turn and not child.needs_no_wait:
            listen.killed_at = c.site if is_asked else None
            listen.assertions_at_kill = m.routine.assertions
    m.state(Children).ending.append(child)


def _child_with_id(m: Machine, pid: Value) -> _Child | None:
    return _child_of(m, pid.owner) if isinstance(pid, Foreign) and pid.key == "pid" else None


@guesses("on", "once", "addListener")
def _on_exit(c: Invocation) -> None:
    if c.arg(1) in ("exit", "close"):
        note_awaited_exit(c.m, c.arg(0))
    elif c.arg(0) in ("exit", "close") and (child := _child_of(c.m, c.owner)):
        if child.is_killed or _resolves_a_promise(c.m, c.arg(1)):
            note_awaited_exit(c.m, c.owner)


def _resolves_a_promise(m: Machine, listener: Value) -> bool:
    executor, resolve = m.frame.function, m.frame.args[0] if m.frame.args else None
    if not (executor and executor.params and isinstance(resolve, Native)):
        return False
    name = executor.params[0].target
    used = [free.id for free in free_names(listener.node)] if isinstance(listener, Closure) else []
    return listener is resolve or (isinstance(name, ir.Name) and name.id in used)


guesses("wait", "communicate")(lambda c: note_awaited_exit(c.m, c.owner))


@guesses_where(lambda callee: callee.key != "kill")
def _may_wait(c: Invocation) -> None:
    if c.m.state(Children).ending:
        if has_word(words_in(c.key or c.package), "wait") or any(_child_of(c.m, arg) for arg in c.args):
            note_pause(c.m)


@calls("Page.waitForTimeout")
def _sleep(c: Invocation) -> Value:
    note_pause(c.m)
    return playwright_api.result_of(c, playwright_api.classes()["Page"][c.key])
