"""Lists and dictionaries. Tuples and sets are lists too."""

from __future__ import annotations

from itertools import product

from pwlint.catalog import arrays, objects
from pwlint.catalog.arrays import in_any_order
from pwlint.catalog.observations import note_subscript
from pwlint.catalog.python.arguments import finished, given, spellings
from pwlint.catalog.python.generators import iterable
from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.expressions import operate, spread_into
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.keywords import split
from pwlint.interpreter.loops import (
    as_array,
    counting_from,
    entries_of,
    for_each,
    unknown_items,
    unroll_limit,
)
from pwlint.interpreter.members import lookup, push, scramble, set_member, slot_key
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.values import Arr, Maybe, Obj, Value
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, Op, operation, operations


def _listed(c: Invocation, position: int = 0) -> Arr:
    return as_array(c.m, iterable(c.m, c.arg(position), c.node), c.node)


@calls(*spellings("builtins", "list tuple set frozenset sorted reversed"))
def _list(c: Invocation) -> Value:
    source = _listed(c) if c.args else c.m.array(())
    items = dict.fromkeys(source.items) if c.name.endswith("set") else source.items
    if c.name.endswith("sorted") and len(c.args) == 1 and {*map(type, items)} in ({str}, {int}):
        items = tuple(sorted(items, key=lambda item: item if isinstance(item, int) else str(item)))
    return c.m.array(list(items)[:: -1 if c.name.endswith("reversed") else 1], source.maybes)


@calls("py.builtins.iter")
def _iterator(c: Invocation) -> Value:
    """Each `next` gives another item, so none is taken for the first."""
    return in_any_order(c, _listed(c)) if len(c.args) == 1 else c.m.unknown()


@calls("py.builtins.range")
def _range(c: Invocation) -> Value:
    bounds = [bound for bound in c.args if isinstance(bound, int)]
    if 0 < len(bounds) == len(c.args) < 4 and bounds[2:] != [0]:
        if len(numbers := range(*bounds)[: unroll_limit(c.m) + 1]) <= unroll_limit(c.m):
            return c.m.array(numbers)
    loop = c.m.region("loop", c.node, to_term(c.m, c.args[-1] if c.args else None))
    return c.m.array((), [Maybe((loop,), counting_from(c.m, c.term(0) if len(c.args) > 1 else 0))])


@calls("py.builtins.enumerate")
def _enumerate(c: Invocation) -> Value:
    pairs, start = entries_of(c.m, _listed(c), c.node), given(c, "iterable start")[1] or 0
    for pair in pairs.values():
        if isinstance(pair, Arr):
            pair.items = operate(c.m, "+", pair.items[0], start), pair.items[1]
    return pairs


@calls("py.builtins.zip", "py.itertools.product")
def _combined(c: Invocation) -> Value:
    lists = [_listed(c, position) for position in range(len(split(c.args)[0]))]
    if any(each.maybes for each in lists) or not lists:
        return unknown_items(c.m, c.m.unknown(), c.node)
    columns = [each.items for each in lists]
    rows = zip(*columns, strict=False) if c.name.endswith("zip") else product(*columns)
    return c.m.array([c.m.array(row) for row, _ in zip(rows, range(1000), strict=False)])


calls("py.builtins.map")(lambda c: arrays.mapped(c, _listed(c, 1), c.arg(0)))
calls("py.list.append", "py.list.add")(arrays.add)
calls("py.list.copy")(lambda c: arrays.sliced(c, as_array(c.m, c.owner, c.node)))
calls(*spellings("list", "sort index count"))(lambda c: c.m.unknown())


@calls("py.list.pop")
def _pop(c: Invocation) -> Value:
    if c.arg(0) in (None, -1, 0):
        return finished(arrays.take(c, 0 if c.arg(0) == 0 else -1))
    scramble(c.m, as_array(c.m, c.owner, c.node), c.node)
    return c.m.unknown()


@calls("py.builtins.filter")
def _filter(c: Invocation) -> Value:
    if isinstance(c.arg(1), (Hole, Op)):
        return operation("filter", [c.term(1)])
    if c.callbacks():
        return arrays.filtered(c, _listed(c, 1), c.arg(0))
    assume_awaited(c.arg(1))
    return c.m.unknown()


@calls("py.list.extend")
def _extend(c: Invocation) -> Value:
    array = as_array(c.m, c.owner, c.node)
    for_each(c.m, _listed(c), c.node, lambda item, index: push(c.m, array, [item]))
    return None


@calls("py.builtins.dict", "py.syntax.dict", "py.collections.OrderedDict")
def _dictionary(c: Invocation) -> Value:
    built = c.m.object()
    for source in c.args:
        if isinstance(source, Arr):
            built = objects.from_pairs(c, source)
        else:
            spread_into(c.m, built, source)
    return built


calls("py.dict.items")(lambda c: entries_of(c.m, c.owner, c.node))
calls("py.dict.keys", "py.dict.values")(lambda c: objects.column(c.m, c.owner, c.key, c.node))
calls("py.dict.copy")(lambda c: objects.clone(c, c.owner))
calls("py.dict.update")(lambda c: objects.assign(c, c.owner, c.args))
calls("py.copy.copy", "py.copy.deepcopy")(
    lambda c: objects.clone(c, c.arg(0)) if getattr(c.arg(0), "cls", 1) is None else c.m.unknown()
)


@calls(*spellings("dict", "get pop setdefault"))
def _entry(c: Invocation) -> Value:
    m, owner = c.m, c.owner
    assert isinstance(owner, Obj)
    key, first_effect = slot_key(m, owner, c.arg(0)), len(m.routine.effects)
    if isinstance(key, str):
        m.shared.note_read(owner, key, c.node)
    elif isinstance(key, (Hole, Op)) and len(c.args) == 1:
        note_subscript(m, owner, key, c.node)
    if len(c.args) > 1:
        m.shared.tolerate_absence(first_effect)
    found = lookup(m, owner, key)
    if c.key == "pop":
        m.heap.write(owner, key, ABSENT)
    elif c.key == "setdefault" and found is None:
        set_member(m, owner, c.arg(0), c.arg(1), c.node)
    return c.arg(1) if found is None else found


@calls("py.text.get")
def _entry_of_a_choice(c: Invocation) -> Value:
    """Of a dictionary that is there only under some condition."""
    owner = to_term(c.m, c.owner)
    if not any(operations(owner, "record")):
        return c.result()
    found = apply("get", owner, c.term(0))
    return apply("?", apply("==", found, None), c.term(1), found)
