"""Programs that code starts, and the clients of services."""

from __future__ import annotations

from functools import lru_cache

from pwlint.catalog.databases import run_sql_program
from pwlint.catalog.provisioning import note_command
from pwlint.catalog.registry import Invocation, UnseenCall, guesses_where
from pwlint.interpreter.values import Foreign, Value
from pwlint.summary.events import ClientCall, Command, Credentials
from pwlint.summary.services import package_of, service_named
from pwlint.summary.terms import concat, items_of, operation
from pwlint.summary.words import has_word, words_in

_IN_THE_BACKGROUND = ("spawn", "fork", "Popen", "create_subprocess_exec", "create_subprocess_shell")


@lru_cache(maxsize=4096)
def _service_at_work(package: str, holder: str, key: str) -> str | None:
    words = words_in(key)
    if package and service_named(package):
        is_construction = key[:1].isupper() and not key.endswith("Command")
        is_idle = not words or is_construction or has_word(words, "client-connect") or "key" in words[1:]
        return None if is_idle else package
    is_queued = has_word((*words_in(holder), *words[1:]), "queue") and has_word(words[:1], "start-work")
    return package or "queue" if is_queued else None


def _starts_a_program(callee: UnseenCall) -> bool:
    return callee.starts_program or package_of(callee.name) in ("execa", "cross-spawn")


@guesses_where(_starts_a_program)
def _command(c: Invocation) -> Value:
    parts = [c.term(0), *(items_of(c.term(1)) or ())]
    line = concat([piece for part in parts for piece in (" ", part)][1:])
    if (answer := run_sql_program(c, line)) is not None:
        return answer
    c.note(Command(line=line, keeps_running=c.key in _IN_THE_BACKGROUND))
    note_command(c, line)
    return None


def _reaches_a_service(callee: UnseenCall) -> bool:
    package = package_of(callee.name)
    signs_in = has_word(words_in(callee.key), "sign-in") and bool(package or callee.holder)
    is_at_work = _service_at_work(package, callee.holder, callee.key) is not None
    return (is_at_work or signs_in) and not _starts_a_program(callee)


@guesses_where(_reaches_a_service)
def _service_call(c: Invocation) -> None:
    holder = c.owner.key if isinstance(c.owner, Foreign) and c.owner.args is None else ""
    if service := _service_at_work(package_of(c.name), holder, c.key):
        c.note(ClientCall(service=service, method=c.key, holder=holder, args=operation("list", c.terms())))
    elif c.m.routine is not c.m.loading:
        # A helper out of view signs the page in as whoever its arguments name.
        c.note(Credentials(client="browser", value=operation("list", c.terms())))
