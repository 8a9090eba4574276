"""What a team declares about a call, a request or a control. It replaces whatever would be inferred there."""

from __future__ import annotations

import re

from msgspec.structs import replace

from pwlint.declarations import DeclaredAccess, Verb
from pwlint.inference.addresses import OWN, Address, noun_in, read_address
from pwlint.inference.identities import identity_of
from pwlint.inference.locators import Locator
from pwlint.inference.page_state import Page, page_effect
from pwlint.inference.state import Creation, RoutineState
from pwlint.summary.effects import Extent, RecordAction, RecordEffect
from pwlint.summary.events import DeclaredCall, LocatorEvent, Request
from pwlint.summary.terms import Term, fields_of, operation
from pwlint.summary.urls import joined, query_values, segments_of, split_url, written_text
from pwlint.summary.words import words_in

_ACTIONS: dict[Verb, RecordAction] = {
    "creates": "create",
    "reads": "read",
    "lists": "list",
    "writes": "update",
    "deletes": "delete",
}


def declared_call(state: RoutineState, call: DeclaredCall) -> RecordEffect:
    declared = state.declared[call.index]
    assert declared.callee
    effect = call.place(RecordEffect(action="read", channel="call"))
    effect.collection = declared.resource or declared.callee.name
    effect.login = state.sessions.login("browser")
    _apply(state, call.index, effect, Address(noun_in(words_in(effect.collection)), call.key))
    state.declared_calls.add(call.site)
    return effect


def declare_request(
    state: RoutineState, request: Request, effect: RecordEffect, fields: dict[str, Term]
) -> bool:
    for index, declared in enumerate(state.declared):
        verb, _, pattern = declared.request.partition(" ")
        path = split_url(request.url, request.base)[1] if verb.lower() == request.verb else None
        if path is None or (address := _address_at(declared, pattern, path)) is None:
            continue
        if declared.field:
            key = _field(query_values(path) | fields, declared.field)
            address = replace(address, key=OWN if key is None else key)
        elif declared.verb == "creates" and address.key is None:
            address = replace(address, key=next(iter(identity_of(fields).values()), None))
        _apply(state, index, effect, address)
        return True
    return False


def declare_click(
    state: RoutineState, click: LocatorEvent, control: Locator, page: Page
) -> list[RecordEffect] | None:
    for index, declared in enumerate(state.declared):
        if not declared.control or not _matches(declared.control.lower(), control.label.lower()):
            continue
        opened = _address_at(declared, declared.page, page.path) if declared.page else page.address
        if opened is None:
            continue
        effect = page_effect(state, click, page, "read", None, "")
        _apply(state, index, effect, _clicked_address(declared, control, page, opened))
        if declared.verb == "creates":
            values = {name: (value, effect.site) for name, value in effect.identity.items()}
            state.add_creation(Creation(effect, values))
        return [effect]
    return None


def _clicked_address(declared: DeclaredAccess, control: Locator, page: Page, opened: Address) -> Address:
    if _is_of_a_list(declared):
        listed = opened.within(_noun(declared) or control.noun)
        if page.picked is not None or control.is_own:
            listed = replace(listed, parents=(*listed.parents, OWN))
        return replace(listed, key=_typed(declared, page) if declared.verb == "creates" else None)
    address = page.record(control)
    if declared.field:
        return replace(address, key=_typed(declared, page) or OWN)
    is_in_a_row = control.row is not None or page.picked is not None or control.rows
    return address if is_in_a_row or page.has_created or control.is_own else opened


def _typed(declared: DeclaredAccess, page: Page) -> Term:
    """What was typed into the input whose label holds the words of `field`, or else into the first."""
    wanted = set(words_in(declared.field))
    typed = (edit for edit in page.edits if edit.event.is_typed and not edit.is_password)
    return next((edit.event.value for edit in typed if wanted <= set(edit.control.words)), None)


def _field(fields: dict[str, Term], name: str) -> Term:
    """A wrapper such as `{user: {...}}` may have been taken off already."""
    first, _, rest = name.partition(".")
    return _field(fields_of(fields.get(first)) or fields, rest) if rest else fields.get(first)


def _matches(pattern: str, text: str) -> bool:
    """Only `*` is special, since labels hold `?` and brackets."""
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text))


def _address_at(declared: DeclaredAccess, pattern: str, path: Term) -> Address | None:
    """None unless the path ends as the pattern does. Its last `*` is a record's key, or a list's parent."""
    wanted = [segment for segment in pattern.split("/") if segment]
    segments = [segment for segment in segments_of(path) if segment != ""]
    start = len(segments) - len(wanted)
    if start < 0 or (start and not wanted):
        return None
    if not all(map(_matches, wanted, map(written_text, segments[start:]))):
        return None
    last = max((index for index, glob in enumerate(wanted, start) if "*" in glob), default=None)
    if last is None:
        address = read_address(path)
    else:
        address = read_address(joined(segments[:last]))
        parents = address.parents if address.key is None else (*address.parents, address.key)
        address = replace(address, key=segments[last], parents=parents)
    is_named_by_path = declared.verb == "creates" and last == len(segments) - 1
    if not _is_of_a_list(declared) or is_named_by_path:
        return address
    return replace(address.within(_noun(declared) or read_address(path).noun), key=None)


def _is_of_a_list(declared: DeclaredAccess) -> bool:
    return declared.verb in ("creates", "lists") or declared.is_all


def _noun(declared: DeclaredAccess) -> str:
    return noun_in(words_in(declared.resource)) or declared.resource


def _apply(state: RoutineState, index: int, effect: RecordEffect, address: Address) -> None:
    declared = state.declared[index]
    state.matched.add(index)
    verb, noun = declared.verb, _noun(declared) or address.noun
    effect.action, effect.basis, effect.evidence, effect.identity = _ACTIONS[verb], "declared", "", {}
    key = None if declared.is_all else address.key
    if key is None and not _is_of_a_list(declared) and (verb == "deletes" or address.is_plural):
        key = OWN  # One of the records, and nothing shows which.
    extent: Extent = "list"
    if verb in ("reads", "writes") or (verb == "deletes" and key is not None):
        extent = "setting" if key is None else "member"
    fields: dict[str, Term] = {"": OWN} if verb == "writes" else {}
    is_personal = declared.owner == "login"
    if verb == "creates" and key is not None:
        effect.identity = fields = {declared.field.rpartition(".")[2] or "key": key}
        if is_personal:
            effect.parent = operation("parents", [effect.parent, effect.login])
    if not noun and not (verb == "deletes" and declared.is_all):
        return  # A target with no noun stands for all data.
    at = Address(noun, key, address.parents, address.under, part=noun)
    if target := state.target(extent, at, **fields):
        part = "count" if verb == "lists" else ""
        effect.target = replace(target, part=part, is_global=not is_personal, is_personal=is_personal)
