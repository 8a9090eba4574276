"""Arrays and Sets. Python's lists share the public functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pwlint.catalog.answers import found_item
from pwlint.catalog.listings import forget_listing
from pwlint.catalog.objects import has_key
from pwlint.catalog.observations import note_picks, note_subscript
from pwlint.catalog.registry import Invocation, calls, methods
from pwlint.interpreter.branches import branch
from pwlint.interpreter.calls import call_back, call_closure, get_member
from pwlint.interpreter.convert import count_of, is_symbolic, to_term
from pwlint.interpreter.expressions import SPREAD, condition_term
from pwlint.interpreter.keyed import KeyedByName, is_by_name, is_over_attachments, note_test, note_use
from pwlint.interpreter.loops import as_array, entries_of, for_each, unknown_items, unroll_limit
from pwlint.interpreter.members import (
    item_by_position,
    note_keyed_store,
    push,
    scramble,
    set_member,
)
from pwlint.interpreter.promises import discard, hold
from pwlint.interpreter.syntax import free_names
from pwlint.interpreter.values import Arr, Closure, Foreign, Maybe, Native, Obj, Promise, Store, Value
from pwlint.summary.effects import KeyedStore
from pwlint.summary.operators import apply, negate
from pwlint.summary.terms import Hole, Op, Term, kinds, operation


def _receiver(c: Invocation) -> Arr:
    return as_array(c.m, c.owner, c.node)


def _each(c: Invocation, array: Arr, callback: Value, receive: Callable[[Value, Value], None]) -> None:
    """Gives `receive` each item with the callback's result for it."""

    this = c.arg(1) if c.name.startswith("array.") else None
    # Recursion is not followed with an unknown argument, which the index of a child suite is.
    is_walk = c.m.routine.kind == "reporter" and _are_suites(array) and _takes_only_the_item(callback)

    def visit(item: Value, index: Value) -> None:
        args = [item] if is_walk else [item, index, array]
        if this is not None and type(callback) is Closure:
            result = call_closure(c.m, callback, args, c.node, this, is_written=False)
        else:
            result = call_back(c.m, callback, args, c.node)
        if isinstance(result, Promise):
            # It is the list's call that lets the promise go, not the callback that returns it.
            outer = c.pending_promise(None)
            outer.value, outer.is_in_list = hold(outer, result), True
            result = outer
        receive(item, result)

    for_each(c.m, array, c.node, visit)


def _takes_only_the_item(callback: Value) -> bool:
    if type(callback) is not Closure or [param.is_rest for param in callback.node.params] != [False]:
        return False
    return all(name.id != "arguments" for name in free_names(callback.node))


def mapped(c: Invocation, array: Arr, callback: Value) -> Arr:
    results = Arr((), c.m.tick())
    c.m.tick()
    _each(c, array, callback, lambda item, result: push(c.m, results, [result]))
    note_use(c.m, [results], is_read=False)
    return results


@calls("array.forEach")
def _for_each(c: Invocation) -> Value:
    _each(c, _receiver(c), c.arg(0), lambda item, result: discard(result))
    return None


calls("array.map")(lambda c: mapped(c, _receiver(c), c.arg(0)))


def _flattened(c: Invocation, array: Arr) -> Arr:
    items: list[Value] = []
    maybes: list[Maybe] = []
    for regions, value in (*(Maybe((), item) for item in array.items), *array.maybes):
        inner = value if isinstance(value, Arr) or not is_symbolic(value) else as_array(c.m, value, c.node)
        inner = inner if isinstance(inner, Arr) else c.m.array([inner])
        if regions:
            maybes += [Maybe(regions, item) for item in inner.items]
        else:
            items += inner.items
        maybes += [Maybe(regions + more, item) for more, item in inner.maybes]
    if len(items) + len(maybes) > 2000:
        return as_array(c.m, c.m.unknown(), c.node)
    return c.m.array(items, maybes)


calls("array.flat")(lambda c: _flattened(c, _receiver(c)))
calls("array.flatMap")(lambda c: _flattened(c, mapped(c, _receiver(c), c.arg(0))))
calls("array.concat")(lambda c: _flattened(c, c.m.array([c.owner, *c.args])))


def filtered(c: Invocation, array: Arr, callback: Value) -> Arr:
    kept, seen = Arr((), c.m.tick()), Obj({}, c.m.tick())

    def keep(item: Value, verdict: Value) -> None:
        condition = condition_term(c.m, verdict)
        if key := _key_found_first(condition):
            condition = _is_new(c, seen, key, item)
        if condition is True:
            push(c.m, kept, [item])
        elif condition is not False:
            branch(c.m, condition, c.node, lambda: push(c.m, kept, [item]))

    _each(c, array, callback, keep)
    note_picks(c.m, kept)
    note_use(c.m, [kept], is_kept=True, is_read=False)
    return kept


def compared_key(verdict: Term) -> Term:
    """What a comparison of two items of one list looks at, as `a.name === b.name` does at the name."""
    sides = verdict.args if isinstance(verdict, Op) and verdict.name == "==" else ()
    return sides[0] if len({*sides}) == 1 else None


def _key_found_first(condition: Term) -> Term:
    """The key in `all.findIndex((other) => other.key === item.key) === index`, or its `indexOf`."""
    sides = condition.args if isinstance(condition, Op) and condition.name == "==" else ()
    if any(isinstance(side, Hole) and side.kind == "index" for side in sides):
        for side in sides:
            if isinstance(side, Op) and side.name == "findIndex":
                return compared_key(side.args[-1])
            if isinstance(side, Op) and side.name == ".indexOf" and all(map(is_by_name, side.args)):
                return side.args[-1]
    return None


def _is_new(c: Invocation, seen: Obj, key: Value, item: Value) -> Term:
    """To keep the first result of each title is to store the results under their titles."""
    verdict = negate(condition_term(c.m, has_key(c, seen, key)))
    is_title = isinstance(key, (Hole, Op)) and not is_by_name(key) and kinds(key) & {"title", "titlePath"}
    set_member(c.m, seen, key, to_term(c.m, item) if is_title else True, c.node)
    return verdict


def first_of_each(c: Invocation, array: Arr, key_of: Callable[[Value], Value]) -> Arr:
    seen = Obj({}, c.m.tick())
    seen.is_map = True
    return filtered(c, array, Native(lambda args, node: _is_new(c, seen, key_of(args[0]), args[0])))


def zipped(c: Invocation, lists: Sequence[Arr]) -> Arr:
    """Uncertain items line up only where the lists were made from the same one."""
    shapes = {(len(array.items), *map(_conditions, array.maybes)) for array in lists}
    if len(shapes) != 1:
        return unknown_items(c.m, c.m.unknown(), c.node)
    rows = zip(*(array.maybes for array in lists), strict=True)
    maybes = [Maybe(row[0].regions, c.m.array([maybe.value for maybe in row])) for row in rows]
    return c.m.array([c.m.array(row) for row in zip(*(array.items for array in lists), strict=True)], maybes)


def _conditions(maybe: Maybe) -> tuple[Term, ...]:
    """Each read of the attachments draws a length of its own, though they are one list."""
    return tuple(
        Hole("attachments") if is_over_attachments(region) else region.condition for region in maybe.regions
    )


def _seen_before(c: Invocation) -> Term:
    """Whether a list that a loop over attachments fills has one of this name, where that is the question.

    The one pass that stands for all finds the list empty.
    """
    array = c.owner
    if not isinstance(array, Arr) or array.items or array.maybes:
        return None
    if not any(map(is_over_attachments, c.m.regions_since(array.born))):
        return None
    earlier = c.m.object(name=Hole("attachmentName"))
    earlier.is_open = True
    key = compared_key(condition_term(c.m, call_back(c.m, c.arg(0), [earlier], c.node)))
    if not isinstance(key, (Hole, Op)) or not _is_label(key):
        return None
    note_test(c.m, array, key, answer := c.m.draw("unknown"), c.node)
    note_keyed_store(c.m, array, key, True, c.node)
    return answer


calls("array.filter")(lambda c: filtered(c, _receiver(c), c.arg(0)))


@calls("array.find", "array.findLast")
def _find(c: Invocation) -> Value:
    if answer := _seen_before(c):
        return answer
    kept = filtered(c, _receiver(c), c.arg(0))
    if kept.maybes:
        return found_item(c.m, kept)
    return kept.items[0 if c.key == "find" else -1] if kept.items else None


@calls("array.some", "array.every", "array.findIndex")
def _quantify(c: Invocation) -> Value:
    if c.key == "some" and (answer := _seen_before(c)):
        return answer
    verdicts = mapped(c, _receiver(c), c.arg(0))
    terms = [condition_term(c.m, verdict) for verdict in verdicts.values()]
    if verdicts.maybes or c.key == "findIndex":
        return operation(c.key, [count_of(verdicts), *terms])
    result: Term = c.key == "every"
    for term in terms:
        result = apply("?", term, True, result) if c.key == "some" else apply("and", result, term)
    return result


@calls("array.reduce")
def _reduce(c: Invocation) -> Value:
    m, array = c.m, _receiver(c)
    total = Obj({"value": c.arg(1) if len(c.args) > 1 else m.unknown()}, m.tick())

    def visit(item: Value, index: Value) -> None:
        result = call_back(m, c.arg(0), [total.slots["value"], item, index], c.node)
        m.heap.write(total, "value", result)
        if type(result) is Arr:
            note_use(m, [result], is_kept=True, is_read=False)

    for_each(m, array, c.node, visit)
    return total.slots["value"]


@calls("array.push", "array.add")
def add(c: Invocation) -> Value:
    array = _receiver(c)
    _add_arguments(c, array, c.args)
    return count_of(array) if c.key != "add" else array


def _add_arguments(c: Invocation, array: Arr, args: Sequence[Value]) -> None:
    for at, arg in enumerate(args):
        match arg:
            # A spread of unknown length arrives after its certain items, and before two unknown arguments.
            case Foreign(key=kind, args=[Arr(maybes=maybes)]) if kind == SPREAD:
                _add_values(c, array, args[:at])
                for_each(c.m, c.m.array((), maybes), c.node, lambda item, _: _add_values(c, array, [item]))
                return _add_arguments(c, array, args[at + 3 :])
    return _add_values(c, array, args)


def _add_values(c: Invocation, array: Arr, given: Sequence[Value]) -> None:
    if not given:
        return
    values = [value for value in given if c.key != "add" or value not in array.items]
    if array.on_push:
        for value in values:
            array.on_push(value, c.site)
    c.m.shared.note_addition(array, c.node)
    push(c.m, array, values)
    if len(values) == 1 and isinstance(key := values[0], (Hole, Op)) and _is_label(key):
        note_keyed_store(c.m, array, key, True, c.node)
        if (array, key) not in c.m.state(KeyedByName).tests:
            note_use(c.m, values, is_read=False)
    else:
        c.m.state(Listing).note(c)
        note_use(c.m, values, is_read=False)


def _is_label(key: Term) -> bool:
    return is_by_name(key) and not kinds(key) & {"attachmentPath", "attachmentBody", "index"}


class Listing:
    """Remembers which loops add to a list, since a map filled beside one loses nothing."""

    def __init__(self) -> None:
        self.loops: set[int] = set()

    def note(self, c: Invocation) -> None:
        born = c.owner.born if isinstance(c.owner, (Arr, Store)) else 0
        self.loops.update(region.serial for region in c.m.regions_since(born)[-8:] if region.repeats)

    def mark(self, store: KeyedStore) -> None:
        loops = [region.serial for region in store.regions if region.repeats]
        store.is_listed = bool(loops) and loops[-1] in self.loops


def _are_suites(array: Value) -> bool:
    items = array.values() if type(array) is Arr else ()
    return bool(items) and all(type(item) is Foreign and item.name == "Suite" for item in items)


def take(c: Invocation, index: int) -> Value:
    array = _receiver(c)
    # What is taken from a list that outlives the routine depends on what ran before.
    if array.maybes or c.m.regions_since(array.born) or array.born < c.m.heap.routine_born:
        # A reporter's walk of the tree goes on below the root, whichever suite comes next.
        taken: Value = c.m.known("Suite") if _are_suites(array) else None
        scramble(c.m, array, c.node)
        return taken or c.m.unknown()
    items = list(array.items)
    taken = items.pop(index) if items else None
    c.m.heap.resize(array, items, ())
    return taken


def item_at(c: Invocation, array: Arr, index: Value) -> Value:
    if isinstance(index, (Hole, Op)):
        note_subscript(c.m, array, index, c.node)
    if isinstance(index, int) and index < 0:
        return (
            item_by_position(c.m, array) if array.maybes else get_member(c.m, array, len(array.items) + index)
        )
    return get_member(c.m, array, index)


def sliced(c: Invocation, array: Arr, start: Value = None, end: Value = None) -> Value:
    if isinstance(start, int | None) and isinstance(end, int | None) and not array.maybes:
        return c.m.array(array.items[start:end])
    if start or end is not None:
        forget_listing(c.m, array)
    return as_array(c.m, c.m.unknown(), c.node) if array.items else c.m.array((), array.maybes)


calls("array.pop", "array.shift")(lambda c: take(c, -1 if c.key == "pop" else 0))
calls("array.at")(lambda c: item_at(c, _receiver(c), c.arg(0)))
calls("array.slice")(lambda c: sliced(c, _receiver(c), c.arg(0), c.arg(1)))


@calls(*methods("array", "sort toSorted reverse toReversed values"))
def _reordered(c: Invocation) -> Value:
    """The order of items rarely decides an address, so only a reversal is followed."""
    array = _receiver(c)
    if c.key.lower().endswith(("reverse", "reversed")):
        return c.m.array(array.items[::-1], array.maybes)
    return in_any_order(c, array) if c.callbacks() else c.m.array(array.items, array.maybes)


def in_any_order(c: Invocation, array: Arr) -> Arr:
    if len(array.items) > 1:
        region = c.m.region("branch", c.node, c.m.draw("unknown"))
        return c.m.array((), [*(Maybe((region,), item) for item in array.items), *array.maybes])
    return c.m.array(array.items, array.maybes)


calls("array.entries")(lambda c: entries_of(c.m, c.owner, c.node))


@calls("array.keys")
def _keys(c: Invocation) -> Value:
    array = _receiver(c)
    indexes = [Maybe(regions, c.m.draw("index")) for regions, _ in array.maybes]
    return c.m.array(range(len(array.items)), indexes)


@calls("array.fill")
def _fill(c: Invocation) -> Value:
    array = _receiver(c)
    c.m.heap.resize(
        array, [c.arg(0)] * len(array.items), [Maybe(regions, c.arg(0)) for regions, _ in array.maybes]
    )
    return array


@calls(*methods("array", "join includes has indexOf toString"))
def _pure(c: Invocation) -> Value:
    terms = c.terms()
    answer = apply(".includes" if c.key == "has" else f".{c.key}", to_term(c.m, c.owner), *terms)
    if terms:
        note_test(c.m, c.owner, terms[0], answer, c.node)
    return answer


def _of_length(c: Invocation, length: Value) -> Arr:
    if isinstance(length, int) and length <= unroll_limit(c.m):
        return c.m.array([None] * length)
    return c.m.array((), [Maybe((c.m.region("loop", c.node, to_term(c.m, length)),), None)])


@calls("Array")
def _new_array(c: Invocation) -> Value:
    return _of_length(c, c.arg(0)) if len(c.args) == 1 else c.m.array(c.args)


@calls("Array.from")
def _from(c: Invocation) -> Value:
    length = c.option(0, "length")
    source = as_array(c.m, c.arg(0), c.node) if length is None else _of_length(c, length)
    return mapped(c, source, c.arg(1)) if len(c.args) > 1 else c.m.array(source.items, source.maybes)


@calls("Array.isArray")
def _is_array(c: Invocation) -> Value:
    return operation("isArray", c.terms()) if is_symbolic(c.arg(0)) else isinstance(c.arg(0), Arr)


@calls("Set")
def _new_set(c: Invocation) -> Value:
    source = as_array(c.m, c.arg(0), c.node) if c.args else c.m.array(())
    return c.m.array(list(dict.fromkeys(source.items)), source.maybes)
