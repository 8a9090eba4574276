"""Between values and terms."""

from __future__ import annotations

from typing import cast

from pwlint.interpreter.deferred import has_deferred
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import SCALAR_TYPES, Arr, Class, Closure, Foreign, Obj, Promise, Value
from pwlint.summary import terms
from pwlint.summary.file_summary import FUNCTION
from pwlint.summary.terms import Hole, Op, Term, operation

_DEEPEST_RECORD = 4
_CONVERSIONS = ("toJSON", "toString", "valueOf")
_COUNTED_ITEMS = 32
"""A count is told apart by the conditions of its last items, so that a push costs no scan of the list."""


def to_term(m: Machine, value: Value, depth: int = _DEEPEST_RECORD) -> Term:
    if type(value) in SCALAR_TYPES:
        return value  # type: ignore[return-value]
    if type(value) is Foreign:
        # A marked value keeps its kind only while no code has looked inside it.
        mark = None if value.slots else value.mark
        hole = Hole(
            mark or "unknown", value.epoch.lifetime, m.entry, value.born, value.package and _call(value)
        )
        is_whole = value.source is None or value.source == hole
        return hole if is_whole else operation("from", (value.source, hole))
    if type(value) is Closure:
        return FUNCTION
    if depth and type(value) is Arr:
        items = [to_term(m, item, depth - 1) for item in value.values()[: terms.LARGEST_TERM]]
        return operation("some", (count_of(value), *items)) if value.maybes else operation("list", items)
    if depth and isinstance(value, Obj) and len(value.slots) < terms.LARGEST_TERM and _is_data(value):
        fields = {
            str(key): item if type(item) is str else to_term(m, item, depth - 1)
            for key, item in value.slots.items()
            if value.cls is None or not str(key).startswith("#")
        }
        known = terms.record(fields)
        return operation("some", (m.draw("unknown"), known)) if value.is_open else known
    return m.draw("unknown")


def holes_behind(m: Machine, value: Value) -> list[Hole]:
    """Those of the value, and of each one that it was got from."""
    sources = value.lineage() if isinstance(value, Foreign) else [value]
    return [hole for source in sources for hole in terms.holes(to_term(m, source, depth=1))]


def _is_data(instance: Obj) -> bool:
    """Whether it is sent as its fields, and is no page object."""
    cls = instance.cls
    if cls is None:
        return True
    if type(cls) is not Class or instance.is_open or has_deferred(instance):
        return False
    names = (method.key for base in cls.lineage() for method in base.node.methods)
    if any(
        not isinstance(name, str) or name in _CONVERSIONS for name in (*names, *dict.keys(instance.slots))
    ):
        return False
    return not any(type(field) is Foreign and field.is_known for field in dict.values(instance.slots))


def _call(value: Foreign) -> str:
    """The package, with the first of its functions on the way to the value."""
    first, step = "", cast(Value, value)
    while type(step) is Foreign:
        if step.args is not None and step.key and not step.key[0].isupper():
            first = step.key
        step = step.owner
    return f"{value.package}#{first}"


def from_term(m: Machine, term: Term) -> Value:
    items = terms.items_of(term)
    return term if items is None else m.array(items)


def count_of(array: Arr) -> Term:
    if not array.maybes:
        return len(array.items)
    conditions = (region.condition for maybe in array.maybes[-_COUNTED_ITEMS:] for region in maybe.regions)
    return operation("count", (len(array.items), *dict.fromkeys(conditions)))


def length_of(m: Machine, array: Arr) -> Term:
    """A list that a loop adds to has another length in each pass."""
    loops = sum(region.repeats for region in m.regions_since(array.born)) if m.regions else 0
    if loops:
        if array in m.heap.growing:
            # A reporter's local list starts empty for each result.
            restarts = m.routine.kind == "reporter" and loops == 1 and array.born > m.heap.routine_born
            return m.draw("index" if restarts else "counter")
        m.heap.measured.add(array)
    return count_of(array)


def size_of(m: Machine, value: Value) -> Term:
    """The number of items in a list or a plain object, and None for any other value."""
    if isinstance(value, Obj) and value.cls is None:
        return m.draw("unknown") if value.is_open else len(value.slots)
    return length_of(m, value) if type(value) is Arr else None


def truth(value: Value) -> bool | None:
    if type(value) in SCALAR_TYPES:
        return terms.truth(value)  # type: ignore[arg-type]
    return None if is_unknown(value) else True


def is_unknown(value: Value) -> bool:
    return type(value) is Foreign and not value.is_known


def is_symbolic(value: Value) -> bool:
    """Whether it is a scalar with holes, or may be one."""
    return not value.is_known if type(value) is Foreign else type(value) in (Hole, Op)


def settled(value: Value) -> Value:
    while type(value) is Promise:
        value = value.value
    return value
