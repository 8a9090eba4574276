"""Reading and writing the members of a value."""

from __future__ import annotations

from collections.abc import Hashable

from pwlint.interpreter.convert import is_symbolic, length_of, to_term
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.keyed import (
    KeyedByName,
    group_in_loop,
    is_by_name,
    note_read,
    note_test,
    note_use,
    picked_member,
)
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.values import (
    SCALARS,
    Arr,
    Class,
    Closure,
    Foreign,
    LinearClass,
    Maybe,
    Module,
    Native,
    Obj,
    Spanned,
    Store,
    Value,
)
from pwlint.summary.effects import KeyedStore, Region
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, Op, Term, holes, kinds, operation, operations, text_of

LONGEST_ARRAY = 10_000


def slot_key(m: Machine, owner: Value, key: Value) -> Hashable:
    if isinstance(key, str):
        return key
    if isinstance(key, (int, float, type(None))):
        return key if isinstance(owner, Obj) and owner.is_map else text_of(key)
    return to_term(m, key, depth=1) if isinstance(key, (Foreign, Hole, Op, Arr)) else key


def stored_member(m: Machine, owner: Value, key: Value) -> Value:
    """A member as it is stored: a getter is not run, and a module's export is not looked up."""
    if isinstance(owner, Obj):
        return _object_member(m, owner, key if type(key) is str else slot_key(m, owner, key))
    if type(owner) is Foreign:
        found = owner.slots.get(key, ABSENT) if isinstance(key, str) else ABSENT
        return m.library.member(m, owner, key) if found is ABSENT else found
    if type(owner) is Arr:
        return _array_member(m, owner, key)
    if isinstance(owner, SCALARS):
        # An absent owner is nearly always a value that was set somewhere out of view.
        return m.library.part(m, owner, key)
    if isinstance(owner, Class):
        for cls in owner.lineage():
            if key in cls.slots:
                return cls.slots[key]
        return owner.node.name if key == "name" else m.unknown()
    if isinstance(owner, (Closure, Native)):
        if key == "prototype":
            return owner.slots.setdefault(key, m.object())
        if key == "name" and type(owner) is Closure and owner.node.name and key not in owner.slots:
            return owner.node.name
        return owner.slots.get(key) if key in owner.slots else m.unknown()
    return m.unknown()


def _object_member(m: Machine, owner: Obj, key: Hashable) -> Value:
    if type(key) in (Hole, Op):
        return lookup(m, owner, key)
    if owner.is_map:
        return m.unknown() if owner.is_open or key != "size" else len(owner.slots)
    found = owner.slots.get(key, ABSENT)
    if found is ABSENT and type(owner.cls) is LinearClass:
        found = holder.slots[key] if (holder := owner.cls.holder(key)) else ABSENT
    elif found is ABSENT and owner.cls is not None:
        found = owner.cls if key == "constructor" else owner.cls.method(key) or ABSENT
    if found is not ABSENT:
        return found
    if not owner.is_open:
        return None
    note_read(m, owner, str(key))
    unknown = owner.slots[key] = m.unknown()
    return unknown


class Lookups:
    """The entries that a reporter has looked for, each with the call of the hook that did."""

    def __init__(self) -> None:
        self.hooks: dict[tuple[Value, Hashable], list[Frame]] = {}


def note_lookup(m: Machine, owner: Obj, key: Hashable) -> None:
    if m.routine.kind == "reporter":
        m.state(Lookups).hooks[owner, key] = m.frame.stack()[:2]


def lookup(m: Machine, owner: Obj, key: Hashable) -> Value:
    """An entry of a map, or of an object used as one."""
    note_lookup(m, owner, key)
    if owner.is_open and not is_by_name(key):
        note_read(m, owner, key if isinstance(key, str) else None)
    found = owner.slots.get(key, ABSENT)
    if found is not ABSENT:
        return found
    if not isinstance(key, (Hole, Op)):
        return m.unknown() if owner.is_open else None
    if owner.is_open and (group := group_in_loop(m, owner)):
        return group.members
    if owner.slots and not owner.is_open and not any(hole.lifetime for hole in holes(key)):
        return apply("get", to_term(m, owner), key)
    assume_awaited(owner)
    entry = operation("entry", (owner.born, key, m.draw("unknown")))
    note_test(m, owner, key, entry)
    return entry


def _array_member(m: Machine, array: Arr, key: Value) -> Value:
    if key in ("length", "size"):
        if array.maybes:
            note_use(m, [m.array((), [Maybe(array.maybes[0].regions, None)])])
        is_in_later_attempt = m.routine.kind == "reporter" and array.born < m.heap.routine_born and m.regions
        # A reporter's list that is empty here may be added to further down, by earlier attempts.
        return m.draw("counter") if is_in_later_attempt and not array.values() else length_of(m, array)
    if isinstance(key, int) and 0 <= key < len(array.items):
        return array.items[key]
    if isinstance(key, int) and not array.maybes:
        return None
    if is_symbolic(key) and not array.maybes:
        assume_awaited(array)
        first = array.items[0] if array.items else None
        if type(first) is Foreign and first.is_known:
            return first
        return apply("get", to_term(m, array), to_term(m, key))
    if isinstance(key, int):
        return item_by_position(m, array)
    return m.unknown() if isinstance(key, str) else any_item(m, array)


def item_by_position(m: Machine, array: Arr) -> Value:
    """Of a list whose length is not known."""
    return picked_member(m, array) or any_item(m, array)


def any_item(m: Machine, array: Arr) -> Value:
    """One item, when which one is not known. Only an item that stands for many keeps its shape."""
    assume_awaited(array)
    values = array.values()
    if len(values) == 1 and isinstance(values[0], (Obj, Foreign)) and not _has_draws(m, values[0]):
        return values[0]
    return m.unknown()


def _has_draws(m: Machine, value: Obj | Foreign) -> bool:
    if type(value) is Foreign:
        return not value.is_known
    return any(hole.lifetime for hole in holes(to_term(m, value)))


def too_many(m: Machine, node: Spanned) -> Maybe:
    """Stands for the items that a list has past its limit."""
    return Maybe((m.region("loop", node, LONGEST_ARRAY + 1),), m.unknown())


def push(m: Machine, array: Arr, values: list[Value]) -> None:
    regions = m.regions_since(array.born) if m.regions else ()
    if len(array.items) + len(array.maybes) > LONGEST_ARRAY:
        assume_awaited(m.array(values))
    elif regions:
        m.heap.resize(array, array.items, [*array.maybes, *(Maybe(regions, value) for value in values)])
    elif array.maybes:
        here = m.region("branch", m.routine.site)
        m.heap.resize(array, array.items, [*array.maybes, *(Maybe((here,), value) for value in values)])
    else:
        m.heap.resize(array, array.items + tuple(values), ())


def scramble(m: Machine, array: Arr, node: Spanned) -> None:
    """After a change that is not followed, the array may hold anything."""
    assume_awaited(array)
    loop = m.region("loop", node, m.draw("unknown"))
    m.heap.resize(array, (), [Maybe((loop,), m.unknown())])


def open_up(m: Machine, value: Obj) -> None:
    """From now on it may have members that are not in view."""
    if not value.is_open:
        value.is_open = True
        m.heap.note_change(value.born)
        m.heap.count_write(value)


def set_member(m: Machine, owner: Value, key: Value, value: Value, node: Spanned) -> None:
    if type(owner) is Obj and type(key) is str:
        m.heap.write(owner, key, value)
        note_use(m, (value,), is_read=False)
        return
    if type(owner) is Arr:
        if key == "length" and value == 0 and not m.regions_since(owner.born):
            assume_awaited(owner)
            m.heap.resize(owner, (), ())
        elif key == len(owner.items):
            push(m, owner, [value])
        else:
            if isinstance(key, (Hole, Op)) and not owner.values():
                m.library.indexed(m, owner, key, node)
            assume_awaited(value)
            scramble(m, owner, node)
        return
    if type(owner) is Module:
        owner = owner.scope  # type: ignore[assignment]
    slot = slot_key(m, owner, key)
    if not isinstance(slot, str) or not isinstance(owner, Obj):
        assume_awaited(value)
    if type(slot) is Hole or type(slot) is Op:
        note_keyed_store(m, owner, slot, value, node)
        if isinstance(owner, Obj):
            open_up(m, owner)
    if isinstance(owner, Store):
        m.heap.write(owner, slot, value)
    if type(owner) is Foreign and owner.is_known:
        if owner is m.shared.environment:
            m.shared.note_environment_change(slot, node, value)
        elif m.shared.environment and m.library.member(m, owner, key) is m.shared.environment:
            m.shared.note_environment_change(None, node)
    else:
        note_use(m, [value], is_read=False)


class SuiteEntries(dict[tuple[Value, Hashable], Region]):
    """The entries that stand for one for each of a suite's own tests, with the loop that stored them."""


def note_keyed_store(m: Machine, container: Value, key: Hole | Op, value: Value, node: Spanned) -> None:
    """Records a store whose key the runner fills in, since two such keys may be equal."""
    if all(hole.lifetime for hole in holes(key)):
        return
    term = to_term(m, value)
    if is_by_name(key):
        term = _first_stored(term)
    builds_on_entry = any(entry.args[1] == key for entry in operations(term, "entry"))
    store = KeyedStore(key=key, value=term, accumulates=builds_on_entry or _holds_collection(value))
    was_looked_up = m.state(Lookups).hooks.get((container, key)) == m.frame.stack()[:2]
    is_group = _holds_collection(value, 0) and not _lists_attachments(value)
    store.may_merge = builds_on_entry or is_group or (was_looked_up and _may_take_more(m, value))
    loop = next((region for region in m.regions if region.repeats), None)
    store.outlives_loop = not isinstance(container, Store) or loop in m.regions_since(container.born)
    store.within = container if isinstance(container, (Hole, Op)) else None
    m.record(store, m.site(node))
    if own := next((region for region in m.regions if region.is_over_own_tests), None):
        m.state(SuiteEntries)[container, key] = own
    if is_by_name(key):
        m.state(KeyedByName).containers[store] = container
        if _holds_collection(value) and not builds_on_entry and _has_one_attachment(value, term):
            m.state(KeyedByName).single_items.add(store)


def _has_one_attachment(value: Value, term: Term) -> bool:
    """As `[path]` has, and unlike a list that was filtered from all of them."""
    parts = [value, *value.slots.values()] if isinstance(value, Obj) else [value]
    is_fixed = not any(type(part) is Arr and part.maybes for part in parts)
    return is_fixed and not kinds(term).isdisjoint(("attachmentPath", "attachmentBody"))


def _first_stored(term: Term) -> Term:
    """The value in `entry ?? value`, which keeps the entry as it is."""
    arms = term.args[1:] if type(term) is Op and term.name == "?" else ()
    new = [arm for arm in arms if not (type(arm) is Op and arm.name == "entry")]
    return new[0] if len(new) == 1 else term


def _lists_attachments(value: Value) -> bool:
    """Such a list is one attempt's own, and not a group of results."""
    if type(value) is not Arr or value.items or not value.maybes:
        return False
    return all("attachments" in kinds(maybe.regions[0].condition) for maybe in value.maybes)


def _may_take_more(m: Machine, value: Value) -> bool:
    """Not so a result itself, or what is stored after a look at the retry: that replaces an attempt."""
    if isinstance(value, SCALARS) or (type(value) is Foreign and value.is_known):
        return False
    return _holds_collection(value) or not any("retry" in kinds(region.condition) for region in m.regions)


def _holds_collection(value: Value, depth: int = 1) -> bool:
    if isinstance(value, Obj) and not value.is_map:
        parts = value.slots.values()
        return not parts or (depth > 0 and any(_holds_collection(part, depth - 1) for part in parts))
    return isinstance(value, (Arr, Obj))
