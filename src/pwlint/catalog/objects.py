"""Objects, Maps, functions, JSON and the conversions between scalars."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from pwlint.catalog.clients import has_moved, url_text
from pwlint.catalog.observations import note_subscript
from pwlint.catalog.registry import Invocation, calls, guesses, methods
from pwlint.interpreter.calls import call, call_back, get_member
from pwlint.interpreter.convert import is_symbolic, to_term
from pwlint.interpreter.expressions import SPREAD, condition_term, set_from_outside, spread_into
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.keyed import NAMES_ONLY, is_by_name, note_read, note_test, note_use
from pwlint.interpreter.loops import any_pass, as_array, entries_of, for_each
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import (
    SuiteEntries,
    lookup,
    note_keyed_store,
    note_lookup,
    open_up,
    set_member,
    slot_key,
)
from pwlint.interpreter.values import Arr, Closure, Foreign, Maybe, Native, Obj, Spanned, Store, Value
from pwlint.summary.operators import PURE_FUNCTIONS, apply
from pwlint.summary.strings import pattern_in
from pwlint.summary.terms import Hole, Op, Term, concat, operation

_MOST_REPLACED = 8

calls(*PURE_FUNCTIONS)(lambda c: apply(c.name, *c.terms()))
calls("Number.parseInt", "Number.parseFloat")(lambda c: apply(c.key, *c.terms()))
calls("String")(lambda c: concat([c.term(0)]))
calls("Boolean")(lambda c: condition_term(c.m, c.arg(0)))
calls("RegExp")(lambda c: operation("regex", (c.term(0), c.term(1) or "")))
calls("Object.freeze", "Object.seal", "Buffer.from", "URLSearchParams")(lambda c: c.arg(0))


@calls("JSON.stringify")
def _stringify(c: Invocation) -> Value:
    """A replacer may leave out any part of the value."""
    value, content = c.arg(0), c.term(0)
    note_use(c.m, [value])
    if isinstance(value, Foreign) and value.name == "TestResult":
        # Its status marks the text as the data of one attempt.
        content = operation("list", [content, Hole("status")])
    return operation("json" if c.arg(1) is None else "filteredJson", [content])


@guesses("createCDATASection", "createComment", "createTextNode")
def _text_node(c: Invocation) -> Value:
    """A node of any DOM package gives back the text that it was made from."""
    if not c.package or len(c.args) != 1:
        return None
    node = c.m.object(**dict.fromkeys(("data", "nodeValue", "textContent"), c.term(0)))
    node.is_open = True
    return node


@guesses("replace", "replaceAll")
def _replace_by_function(c: Invocation) -> Value:
    """As in a route whose `:id` is filled in."""
    text, function = c.owner, c.arg(1)
    if not isinstance(text, str) or not isinstance(function, Closure):
        return None
    try:
        pattern, is_global = pattern_in(c.term(0), text)
    except ValueError:
        return None
    matches = list(
        islice(pattern.finditer(text), _MOST_REPLACED + 1 if is_global or c.key != "replace" else 1)
    )
    if len(matches) > _MOST_REPLACED:
        return None
    parts: list[Term] = []
    end = 0
    for match in matches:
        named = [c.m.object(**match.groupdict())] if match.groupdict() else []
        given = [match[0], *match.groups(), match.start(), text, *named]
        replacement = call_back(c.m, function, given, c.node)
        parts += text[end : match.start()], to_term(c.m, replacement, 1)
        end = match.end()
    return concat([*parts, text[end:]])


@calls("URL")
def _url(c: Invocation) -> Value:
    address, base = c.term(0), c.term(1)
    if isinstance(base, str) and base.startswith("file://"):
        folder = base[: base.rfind("/") + 1]
        try:
            return urljoin(base, address) if isinstance(address, str) else concat([folder, address])
        except ValueError:
            return c.m.unknown()
    # Its search parameters can be changed in place, so only a file's URL is taken as text.
    return c.result("URL()", mark="url" if isinstance(address, Hole) and address.kind == "url" else None)


@calls("URL().toString")
def _url_as_text(c: Invocation) -> Value:
    if has_moved(c.owner):
        return c.result()
    text = url_text(c.m, c.owner)
    return apply(".toString", text) if isinstance(text, Hole) else text


def clone(c: Invocation, source: Value) -> Value:
    if not isinstance(source, Obj):
        return c.m.unknown()
    copy = c.m.object()
    spread_into(c.m, copy, source)
    return copy


def assign(c: Invocation, target: Value, sources: Sequence[Value]) -> Value:
    def take(source: Value, index: Value = None) -> None:
        if isinstance(source, Foreign) and source.key == SPREAD and source.args:
            for_each(c.m, source.args[0], c.node, take)
        members: dict[Any, Value] = {}
        if isinstance(source, Foreign) and isinstance(target, Store):
            members = c.m.library.own_members(c.m, source) | set_from_outside(c.m, target, source)
        elif isinstance(source, Obj) and isinstance(target, Store):
            members = set_from_outside(c.m, target, source) | dict(source.slots.items())
        for key, value in members.items():
            if isinstance(target, Obj) and isinstance(key, str):
                c.m.shared.note_assignment(target, key, c.node)
            copy = partial(set_member, c.m, target, key, value, c.node)
            if loop := c.m.state(SuiteEntries).get((source, key)):
                any_pass(c.m, [c.m.region("loop", c.node, loop.condition)], copy)
            else:
                copy()
        if target is c.m.shared.environment and (not isinstance(source, Obj) or source.is_open):
            c.m.shared.note_environment_change(None, c.node)
        if isinstance(target, Obj):
            target.sources += (source,) if isinstance(source, Obj) else ()
            if source.is_open if isinstance(source, Obj) else source is not None:
                open_up(c.m, target)

    for source in sources if isinstance(target, Store) else ():
        take(source)
    return target


def column(m: Machine, source: Value, name: str, node: Spanned) -> Arr:
    """`name` is `keys` or `values`."""
    entries, side = entries_of(m, source, node, reads_values=name == "values"), int(name == "values")
    maybes = [Maybe(regions, get_member(m, pair, side)) for regions, pair in entries.maybes]
    return m.array([get_member(m, pair, side) for pair in entries.items], maybes)


calls("structuredClone")(lambda c: clone(c, c.arg(0)))
calls("Object.assign")(lambda c: assign(c, c.arg(0), c.args[1:]))
calls("Object.entries")(lambda c: entries_of(c.m, c.arg(0), c.node))
calls("map.entries")(lambda c: entries_of(c.m, c.owner, c.node))
calls("Object.keys", "Object.values")(lambda c: column(c.m, c.arg(0), c.key, c.node))
calls("map.keys", "map.values")(lambda c: column(c.m, c.owner, c.key, c.node))


def filled(
    c: Invocation, items: Value, pair: Callable[[Value], tuple[Value, Value]], is_map: bool = False
) -> Obj:
    built = Obj({}, c.m.tick())
    built.is_map = is_map
    if items is not None:
        for_each(c.m, items, c.node, lambda item, _: set_member(c.m, built, *pair(item), c.node))
    return built


def from_pairs(c: Invocation, pairs: Value, is_map: bool = False) -> Obj:
    return filled(c, pairs, lambda pair: (get_member(c.m, pair, 0), get_member(c.m, pair, 1)), is_map)


calls("Object.fromEntries", "Map", "WeakMap")(lambda c: from_pairs(c, c.arg(0), c.key != "fromEntries"))


@calls("Object.create")
def _create(c: Invocation) -> Value:
    """Inherited methods are taken as the object's own. Inherited data is not followed."""
    base = c.arg(0)
    if type(base) is Obj and not base.is_open and all(type(item) is Closure for item in base.slots.values()):
        return Obj(dict(base.slots), c.m.tick()) if base.cls is None and len(c.args) == 1 else c.m.unknown()
    return c.m.object() if base is None else c.m.unknown()


@calls("util.inherits", "Object.setPrototypeOf")
def _inherit(c: Invocation) -> Value:
    heir, base = c.arg(0), c.arg(1)
    if c.name == "util.inherits":
        heir, base = get_member(c.m, heir, "prototype"), get_member(c.m, base, "prototype")
    if type(heir) is Obj and base is not None:
        heir.is_open |= not isinstance(base, Obj) or base.is_open
        for key, item in list(base.slots.items()) if isinstance(base, Obj) else ():
            if key not in heir.slots:
                c.m.heap.write(heir, key, item)
    return heir


@calls("map.set")
def _set(c: Invocation) -> Value:
    key = c.arg(0)
    if isinstance(c.owner, Obj) and isinstance(key, str) and is_symbolic(c.arg(1)):
        c.m.shared.note_assignment(c.owner, key, c.node)
    set_member(c.m, c.owner, key, c.arg(1), c.node)
    return c.owner


def _key_read(c: Invocation, owner: Obj, given: Value) -> Hashable:
    key = slot_key(c.m, owner, given)
    if isinstance(key, str):
        c.m.shared.note_read(owner, key, c.node)
    return key


@calls("map.get")
def _get(c: Invocation) -> Value:
    assert isinstance(c.owner, Obj)
    key = _key_read(c, c.owner, c.arg(0))
    if isinstance(key, (Hole, Op)):
        note_subscript(c.m, c.owner, key, c.node)
    return lookup(c.m, c.owner, key)


def has_key(c: Invocation, owner: Value, given: Value) -> Value:
    assert isinstance(owner, Obj)
    first_effect = len(c.m.routine.effects)
    key = _key_read(c, owner, given)
    c.m.shared.tolerate_absence(first_effect)
    note_lookup(c.m, owner, key)
    if isinstance(key, str):
        note_read(c.m, owner, NAMES_ONLY)
    if owner.is_open or isinstance(key, (Hole, Op)):
        answer = c.m.unknown()
        note_test(c.m, owner, key, to_term(c.m, answer), c.node)
        return answer
    return key in owner.slots


calls("map.has", "object.hasOwnProperty")(lambda c: has_key(c, c.owner, c.arg(0)))
calls("Object.hasOwn")(lambda c: has_key(c, c.arg(0), c.arg(1)) if type(c.arg(0)) is Obj else c.m.unknown())


@calls("map.delete", "map.clear")
def _delete(c: Invocation) -> Value:
    assert isinstance(c.owner, Obj)
    for key in [slot_key(c.m, c.owner, c.arg(0))] if c.args else list(c.owner.slots):
        c.m.heap.write(c.owner, key, ABSENT)
    return c.m.unknown()


@calls("map.forEach")
def _for_each(c: Invocation) -> Value:
    def visit(pair: Value, index: Value) -> None:
        call_back(c.m, c.arg(0), [get_member(c.m, pair, 1), get_member(c.m, pair, 0)], c.node)

    for_each(c.m, c.owner, c.node, visit)
    return None


@calls(*methods("function", "call apply"))
def _call(c: Invocation) -> Value:
    args = c.args[1:] if c.key == "call" else as_array(c.m, c.arg(1) or c.m.array(()), c.node).values()
    return call(c.m, c.owner, args, c.node, c.arg(0))


@calls("Reflect.set")
def _reflect_set(c: Invocation) -> Value:
    set_member(c.m, c.arg(0), c.arg(1), c.arg(2), c.node)
    return True


@calls("Reflect.deleteProperty")
def _reflect_delete(c: Invocation) -> Value:
    if isinstance(owner := c.arg(0), Obj):
        c.m.heap.write(owner, slot_key(c.m, owner, c.arg(1)), ABSENT)
    return True


@guesses("set")
def _set_form_field(c: Invocation) -> None:
    """Unlike `append`, it replaces the field of that name."""
    key = c.term(0)
    is_form = isinstance(c.owner, Foreign) and "FormData" in (c.owner.name, c.owner.key)
    if is_form and isinstance(key, (Hole, Op)) and is_by_name(key):
        note_keyed_store(c.m, c.owner, key, c.arg(1), c.node)


@calls("Reflect.apply")
def _reflect(c: Invocation) -> Value:
    return call(c.m, c.arg(0), as_array(c.m, c.arg(2), c.node).values(), c.node, c.arg(1))


@calls("function.bind")
def _bind(c: Invocation) -> Value:
    def run(args: Sequence[Value], node: Spanned) -> Value:
        return call(c.m, c.owner, [*c.args[1:], *args], node, c.arg(0))

    return Native(run)


@guesses("bind", "call", "apply")
def _on_library_function(c: Invocation) -> Value:
    owner = c.owner
    if not isinstance(owner, Foreign) or owner.args is not None or not isinstance(owner.owner, Foreign):
        return None
    is_method_call = owner.owner.is_known or c.arg(0) is owner.owner
    return (_bind if c.key == "bind" else _call)(c) if is_method_call else None
