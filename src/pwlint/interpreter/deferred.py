"""Variables and fields whose values are worked out when they are first read.

A suite defines far more than one test uses: every helper of a module, every locator of a page
object, every page object of a manager. `runners/deferral.py` finds the assignments that can wait.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

from pwlint import ir
from pwlint.interpreter.heap import ABSENT, Heap
from pwlint.interpreter.machine import Machine, evaluate, execute
from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.sources import Assignments, Item
from pwlint.interpreter.values import (
    SCALAR_TYPES,
    Arr,
    Class,
    Closure,
    Foreign,
    Keywords,
    LinearClass,
    Obj,
    Scope,
    Store,
    Value,
    holder_of,
)

if TYPE_CHECKING:
    from _collections_abc import dict_items, dict_values


class Deferred:
    """Stands in the slots for each value of some assignments.

    If it `is_portable`, the values read no local variable but those that its `scope` holds itself.
    """

    __slots__ = ("born", "epoch", "is_portable", "m", "scope", "values")

    def __init__(
        self, m: Machine, values: Mapping[str, ir.Expr | ir.Block], scope: Scope, *, is_portable: bool
    ) -> None:
        self.m = m
        self.values = values
        self.scope = scope
        self.is_portable = is_portable
        self.born = m.heap.serial
        self.epoch = m.epoch

    def with_inputs(self, change: Callable[[Value], Value], born: int) -> Deferred:
        inputs = {name: change(value) for name, value in self.scope.slots.items()}
        scope = Scope(self.scope.parent, self.scope.module, born, inputs)
        copy = Deferred(self.m, self.values, scope, is_portable=True)
        copy.born = born
        return copy

    def make(self, key: str) -> Value:
        m, node, path = self.m, self.values[key], self.scope.module.path
        if isinstance(node, ir.Function):
            closure = cast(Closure, evaluate(m, node, self.scope))
            closure.born = self.born
            return closure
        if isinstance(node, ir.Block):
            with m.at_load_time(path):
                start, inner = m.tick(), m.scope(self.scope)
                execute(m, node.body[:-1], inner)
                value = evaluate(m, cast(ir.Assign, cast(ir.Evaluate, node.body[-1]).value).value, inner)
                _backdate(value, range(start, m.heap.serial + 1), self.born)
            return value
        saved = m.frame, m.file, m.epoch, m.regions
        start = m.tick()
        m.frame, m.file, m.epoch, m.regions = Frame(None, None, None, path, (), start), path, self.epoch, ()
        value = evaluate(m, node, self.scope)
        m.frame, m.file, m.epoch, m.regions = saved
        _backdate(value, range(start, m.heap.serial + 1), self.born)
        return value


_AGED = frozenset({Arr, Class, Closure, Deferred, Keywords, LinearClass, Obj, Scope})


def _backdate(value: Any, made: range, born: int) -> None:
    """A branch undoes its writes to older values only, so these must be as old as their assignment."""
    if type(value) in _AGED and value.born in made:
        value.born = born
        parts = dict.values(value.slots) if isinstance(value, Store) else getattr(value, "items", ())
        # One deferred value may fill thousands of slots in a row.
        for part, _ in groupby(parts):
            if type(part) in _AGED:
                _backdate(part, made, born)
        if isinstance(value, (Closure, Class, Deferred)):
            _backdate(value.scope, made, born)


class LazySlots(dict[Any, Value]):
    """Slots that make a deferred value when it is read. `dict.values(slots)` passes over those."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Value:
        found: Any = dict.__getitem__(self, key)
        return self._made(key, found) if type(found) is Deferred else found

    def get(self, key: Any, default: Any = None) -> Any:
        found: object = dict.get(self, key, default)
        return self._made(key, found) if type(found) is Deferred else found

    def _made(self, key: str, deferred: Deferred) -> Value:
        self[key] = deferred.m.unknown()  # What a circle of imports sees in the meantime.
        value = self[key] = deferred.make(key)
        return value

    def _make_all(self) -> None:
        for key in list(self):
            self.get(key)

    def __iter__(self) -> Iterator[Any]:
        # Overriding this keeps `update` and `**` from copying the raw entries.
        return dict.__iter__(self)

    def items(self) -> dict_items[Any, Value]:
        self._make_all()
        return dict.items(self)

    def values(self) -> dict_values[Any, Value]:
        self._make_all()
        return dict.values(self)

    def setdefault(self, key: Any, default: Value = None) -> Value:
        return self[key] if key in self else dict.setdefault(self, key, default)


class Members(LazySlots):
    """The slots of an instance. A helper's call depends only on those that it reads, so reads are noted."""

    __slots__ = ("heap",)
    heap: Heap

    def __getitem__(self, key: Any) -> Value:
        self.heap.members_read.add(key)
        found: Any = dict.__getitem__(self, key)
        return self._made(key, found) if type(found) is Deferred else found

    def get(self, key: Any, default: Any = None) -> Any:
        self.heap.members_read.add(key)
        found: object = dict.get(self, key, default)
        return self._made(key, found) if type(found) is Deferred else found


def new_instance(m: Machine, cls: Class, born: int) -> Obj:
    slots = Members()
    slots.heap = m.heap
    return Obj(slots, born, cls)


def has_deferred(owner: Store) -> bool:
    return Deferred in map(type, dict.values(owner.slots))


def deferred_functions(owner: Store) -> set[str]:
    """The members that are functions, and have not been read."""
    members: Iterable[tuple[str, object]] = dict.items(owner.slots)
    return {key for key, each in members if type(each) is Deferred and type(each.values[key]) is ir.Function}


def undeferred(
    m: Machine, steps: Sequence[Item | Assignments[Item]], target: Store, scope: Scope
) -> Iterator[Item]:
    """Defers what can wait, and gives the rest, each when its turn has come."""
    for step in steps:
        if not isinstance(step, Assignments):
            yield step
        elif not defer(m, step, target, scope):
            yield from step.written


def defer(m: Machine, assignments: Assignments[Any], target: Store, scope: Scope) -> bool:
    if target.born < m.heap.journal_born or target.born < m.heap.routine_born:
        return False  # The writes have to be noted, so that they can be taken back.
    if assignments.builds_locators and not m.library.can_defer_locators:
        return False
    is_own = scope.module.path == m.entry
    # The run of uncalled code needs these, but finds another file's top-level functions itself.
    has_code = bool(assignments.files or (assignments.functions and (is_own or scope.parent)))
    if has_code and (m.sites.is_in_uncalled_code or (is_own and m.definitions is not None)):
        return False
    has_inputs = bool(assignments.variables or assignments.members)
    if has_inputs:
        captured = _captured(m, assignments, scope)
        if captured is None:
            return False
        scope = captured
    if type(target.slots) is dict:
        target.slots = LazySlots(target.slots)  # type: ignore[misc]
    deferred = Deferred(m, assignments.values, scope, is_portable=has_inputs and not assignments.has_closures)
    target.slots.update(dict.fromkeys(assignments.values, cast(Value, deferred)))
    target.slots.update(assignments.constants)
    if has_code:
        m.unbuilt.setdefault(assignments, target)
    return True


def _captured(m: Machine, assignments: Assignments[Any], scope: Scope) -> Scope | None:
    """A scope with what the values read, as it is now. None if any of that could change or run code."""
    variables = {name: _local(name, scope) for name in assignments.variables}
    inputs = [*variables.values()]
    if assignments.members:
        receiver = _local(assignments.receiver, scope)
        if not isinstance(receiver, Obj) or receiver.born < m.heap.routine_born:
            return None
        members = {key: receiver.slots.get(key, ABSENT) for key in assignments.members}
        variables[assignments.receiver] = Obj(members, m.heap.serial)
        inputs += members.values()
    for value in inputs:
        if not (
            value.is_known and not value.slots if type(value) is Foreign else type(value) in SCALAR_TYPES
        ):
            return None
    return Scope(scope, scope.module, m.heap.serial, variables)


def _local(name: str, scope: Scope) -> Value:
    holder = holder_of(name, scope)
    return holder.slots[name] if holder.parent else ABSENT
