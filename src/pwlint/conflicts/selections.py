"""Which records of a collection or a service a request, a query or a command reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.subjects import LAYER_OF, Subject, subject_of
from pwlint.redaction import program_of
from pwlint.schedule.executions import Execution
from pwlint.summary.coarseness import fine_holes
from pwlint.summary.effects import RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.services import PROGRAM, package_of, service_named
from pwlint.summary.terms import Term, describe, fields_of, holes, items_of, operation
from pwlint.summary.urls import has_query, joined, last_segment, segments_of, without_ids, written_text
from pwlint.summary.visibility import Visibility
from pwlint.summary.words import has_word, nouns_of, words_in

Selection: TypeAlias = Literal[
    "named", "visit", "read", "test", "worker", "unknown", "added", "opaque", "fixed", "all"
]
"""`named` ones are resources of their own. What an `opaque` one changes cannot be told."""

_STOPS_OTHERS = re.compile(
    r"\b(?:pkill|killall|kill-port|fuser -k|taskkill /IM|systemctl (?:stop|restart)"
    r"|(?:docker|podman)(?:[ -]compose)?\b.* (?:down|stop|restart|kill))\b"
)
_NEW_CONTAINER = re.compile(r"\b(?:run|create)\b.* --name[ =](\S+)")
_LOADED_HOST = ("unknown", "module")
_ORIGIN = re.compile(r"[a-z]+://[^/?#]+|<\$\w+>")
_NO_ADDRESS = "an unknown URL"


def selection_of(context: LaunchContext, act: RecordEffect, run: Execution) -> Selection | None:
    if act.channel == "form" and act.action in ("read", "list"):
        return "visit" if act.callee == "Page.goto" else None
    if act.host == PROGRAM:
        command = run.value(act.collection)
        is_for_all = context.owner_of(command) == "nobody"
        stops = _STOPS_OTHERS.search(written_text(command)) or subject_of(act, run, PROGRAM) == "clock"
        return "all" if is_for_all and stops and not _names_own_container(act, run) else "opaque"
    spelling = address_of(act)
    owner = context.owner_of(run.value(spelling), spelling)
    if act.action == "login":
        return None if owner == "nobody" or not act.identity else owner
    if act.action in ("read", "list") or _only_asks(act):
        return "test" if owner == "test" and subject_of(act, run, run.value(act.host)) == "mail" else "read"
    if owner in ("nobody", "unknown") and _only_adds(act):
        return "added"
    if owner != "nobody":
        return owner
    if act.channel == "http" and not act.collection:
        return "opaque"
    if act.action == "delete" or has_word(words_in(written_text(act.collection))[-2:], "empty-all"):
        return "opaque" if act.may_fail else "all" if _is_wholesale(act) else "fixed"
    if (act.channel, act.action, act.detail) == ("database", "update", None):
        return "all"
    is_explicit = act.channel == "database" or act.callee.lower().endswith(("put", "patch"))
    return "fixed" if is_explicit and act.action != "create" and not act.may_fail else "opaque"


def _names_own_container(command: RecordEffect, run: Execution) -> bool:
    """Whether it is about a container that the same routine starts."""
    acts = (act for act in (*run.routine.effects, *run.routine.listed) if isinstance(act, RecordEffect))
    lines = (describe(act.collection) for act in acts if act.host == PROGRAM)
    started = {found[1] for line in lines if (found := _NEW_CONTAINER.search(line))}
    return not started.isdisjoint(describe(command.collection).split())


def acts_that_may_be_unknown(summary: FileSummary, _: Visibility) -> Iterator[tuple[Routine, RecordEffect]]:
    """A quick choice, which holds every act whose selection is `unknown` in some execution."""
    issued = {hole for routine in summary.routines for hole in routine.issued}
    for routine in summary.routines:
        for act in (*routine.effects, *routine.listed):
            if (
                isinstance(act, RecordEffect)
                and act.action not in ("read", "list")
                and not _only_adds(act)
                and is_real(act)
            ):
                drawn = (hole for hole in fine_holes(address_of(act)) if hole.lifetime == "attempt")
                if not any(hole.kind in ("random", "clock") or hole in issued for hole in drawn):
                    yield routine, act


def may_reach_everyone(summary: FileSummary, _: Visibility) -> Iterator[tuple[Routine, RecordEffect]]:
    """The acts that may empty a service, stop a program or set the server's clock."""
    for routine in summary.routines:
        for act in (*routine.effects, *routine.listed):
            if (
                not isinstance(act, RecordEffect)
                or act.action in ("read", "list", "login")
                or act.channel in ("form", "database")
            ):
                continue
            text = written_text(act.collection)
            if act.host == PROGRAM:
                is_wide = bool(_STOPS_OTHERS.search(text)) or "date" in text or "clock" in text
            else:
                is_emptied = act.action == "delete" and is_real(act) and _is_wholesale(act)
                is_wide = (
                    is_emptied or has_word(words_in(text), "empty-all", "clock") or "time" in words_in(text)
                )
            if is_wide:
                yield routine, act


def is_real(act: RecordEffect) -> bool:
    """A mock reaches no backend, and a click or a call that only sounds like a removal proves nothing."""
    if act.action == "delete" and act.channel == "form":
        return False
    if act.action == "delete" and act.channel == "call" and act.host is None:
        is_query = bool(fields_of(act.detail)) or act.callee.endswith("Many")
        return bool(act.collection) and (is_query or act.detail is None) and not _is_service_call(act)
    return act.action != "mock"


def _only_adds(act: RecordEffect) -> bool:
    """Whether the backend chooses the key. A POST to anything but a collection may do anything."""
    if act.action != "create" or act.identity.keys() - {"name"}:
        return False
    last = written_text(last_segment(act.collection))
    is_plural = last.endswith("s") and not last.endswith(("ss", "us"))
    return act.channel != "http" or is_plural or has_word(words_in(last), "create")


def _only_asks(act: RecordEffect) -> bool:
    last = written_text(segments_of(act.collection)[-1])
    return act.callee.lower().endswith("post") and has_word(words_in(last)[:1], "ask")


def _is_service_call(act: RecordEffect) -> bool:
    return service_named(package_of(act.callee)) is not None


def address_of(act: RecordEffect) -> Term:
    """The parts that choose the record. What a request sends to change it is its content."""
    if act.action == "login":
        return operation("list", act.identity.values())
    is_content = act.channel == "http" and act.action not in ("read", "delete")
    has_key = act.action == "create" and act.identity
    detail = None if is_content or has_key else act.detail
    if act.channel == "call" and act.action == "update" and (arguments := items_of(detail)):
        # A client takes the key first, and then what to store under it.
        detail = arguments[0] if isinstance(arguments[0], str) else detail
    # A host that a module works out is the same in every process, unless it is the whole address.
    host = [
        hole for hole in holes(act.host) if not act.collection or (hole.kind, hole.lifetime) != _LOADED_HOST
    ]
    return operation("list", [*host, act.collection, act.parent, *act.identity.values(), detail])


def _is_wholesale(act: RecordEffect) -> bool:
    """Whether a removal names no one record."""
    if act.channel == "http":
        last = last_segment(act.collection)
        if not isinstance(last, str) or has_query(act.collection) or re.search(r"[\d@.]", last):
            return False
        return act.detail is None and (last.endswith("s") or not nouns_of(last))
    if isinstance(act.detail, str):
        return act.channel == "database" and not re.search(r"(?i)\bwhere\b", act.detail)
    chosen = fields_of(act.detail).get("where", act.detail)
    return chosen is None or items_of(chosen) == () or chosen == operation("record", ())


def collection_name(act: RecordEffect, run: Execution, subject: Subject, selection: Selection) -> str:
    host, path = run.value(act.host), run.value(act.collection)
    collection = describe(path)
    if selection == "visit":
        origin = _ORIGIN.match(describe(host))
        return re.sub(r"(?<!/)(?:<…>)+$", "", origin[0]) if origin else _NO_ADDRESS
    if host == PROGRAM:
        return program_of(collection)
    if act.action == "login":
        return f"a login as {describe(run.value(next(iter(act.identity.values()))))}"
    if package := package_of(act.callee) if _is_service_call(act) else "":
        return f"{package}: {collection}"
    if selection != "fixed":
        collection = describe(without_ids(path) or joined(segments_of(path))) or collection
    is_elsewhere = act.channel in ("http", "graphql") and subject not in ("data", "account")
    where = describe(host) if is_elsewhere and host and LAYER_OF[subject] == "external" else ""
    fields = " and ".join(f"{key} {describe(run.value(value))}" for key, value in act.identity.items())
    form = f"a form with the {fields}" if fields else "a form"
    return where + collection or (form if act.channel == "form" else _NO_ADDRESS)
