"""Containers and databases that tests make under a name."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pwlint.catalog.registry import Invocation
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.values import Foreign
from pwlint.summary.effects import RecordEffect
from pwlint.summary.services import LOCAL
from pwlint.summary.terms import Term, filled, holes, kinds, marked, operation, pieces

_NAME = r"""["'`]?([\w\0.-]+)"""
_SWITCH = r"(?:-[dPit]+|--(?:detach|init|interactive|privileged|rm|tty))(?!\S)"
_OPTION = rf"{_SWITCH}|(?!{_SWITCH})-[^\s=]+(?:=|\s+)\S+"
# The options end at the image. What follows it is for the program inside.
_STARTS_CONTAINER = re.compile(
    rf"\b(?:docker|podman) (?:container )?(?:run|create)(?:\s+(?:{_OPTION}))*?\s+--name[= ]{_NAME}"
)
_REMOVES_CONTAINER = re.compile(r"\b(?:docker|podman) (?:container )?(?:rm|prune)\b| --rm\b")
_DEFINITION = re.compile(rf"(?i)\s*(create|drop)\s+(database|schema)\s+(if\s+(?:not\s+)?exists\s+)?{_NAME}")


def create(c: Invocation, noun: str, name: Term, server: Iterable[Term] = ()) -> None:
    """Code that makes it after a look, or that catches the refusal, only makes sure that it is there."""
    regions = c.m.regions
    c.m.heap.forbid_replay()  # The regions around a caller count too.
    if any(region.kind in ("try", "catch") or "unknown" in kinds(region.condition) for region in regions):
        return
    effect = RecordEffect(action="create", channel="call", host=LOCAL, collection=f"{noun}s")
    effect.identity = {noun: name}
    own = [hole for part in server for hole in holes(part)]
    effect.parent = operation("parents", own) if own else None
    c.record(effect, name)


def remove(c: Invocation, noun: str) -> None:
    c.record(RecordEffect(action="delete", channel="call", collection=f"{noun}s", detail=noun))


def note_command(c: Invocation, line: Term) -> None:
    text = marked(line)
    if _REMOVES_CONTAINER.search(text):
        remove(c, "container")
    if (found := _STARTS_CONTAINER.search(text)) and "||" not in text:
        create(c, "container", filled(found[1], pieces(line)))


def note_statement(c: Invocation, statement: Term) -> None:
    """The values that the connection was opened with may make the server the worker's own."""
    if not (found := _DEFINITION.match(marked(statement))):
        return
    verb, noun, is_conditional, name = found.groups()
    steps = c.owner.lineage() if isinstance(c.owner, Foreign) else []
    if verb.lower() == "drop":
        remove(c, noun.lower())
    elif not is_conditional and not c.package.startswith(("@electric-sql/pglite", "pg-mem", "duckdb")):
        server = [to_term(c.m, arg) for step in steps for arg in step.args or ()]
        create(c, noun.lower(), filled(name, pieces(statement)), server)
