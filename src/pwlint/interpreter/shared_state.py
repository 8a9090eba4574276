"""What routines have put into the variables, objects and lists that outlive them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from typing import Any

from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.shapes import Inputs, NoShape
from pwlint.interpreter.values import Arr, Closure, Native, Promise, Scope, Store, Value

_MOST_CELLS = 64
"""More take longer to compare than most helpers take to run."""


class SharedState:
    """A helper may read it, so it counts among the arguments of a call.

    Unless it `is_all`, it lacks the variables of hooks and fixtures, such as a list of what to clean up.
    A module's function gets to those only through a value that it is given, or through the rest of the
    state, if that `may_lead_further`.
    """

    def __init__(self, *, is_all: bool) -> None:
        self.is_all = is_all
        self.may_lead_further = False
        self._moment: Hashable = None
        self._inputs = Inputs(())
        self._may_hide_changes = False
        self._number = 0
        self._numbers: dict[Hashable, int] = {}

    def now(self, m: Machine) -> tuple[Hashable, Inputs]:
        """What is equal for states of one shape, and the values in this one."""
        heap = m.heap
        if (moment := (heap.shared_writes, m.epoch, m.phase)) != self._moment:
            self._number = self._numbers.setdefault(self._shape(m), len(self._numbers))
            self._moment = moment
            if self.is_all:
                heap.shared_parts = self._inputs.parts
            else:
                heap.module_parts = self._inputs.parts
        return (self.is_all, self._number, self._may_hide_changes and heap.member_writes), self._inputs.copy()

    def _shape(self, m: Machine) -> Hashable:
        heap = m.heap
        cells = [cell for cell in heap.shared_cells if self._includes(cell[0])]
        arrays = [*filter(self._includes, heap.shared_arrays)]
        try:
            self._inputs = Inputs(heap.changed_foreign)
            self._may_hide_changes = self.may_lead_further = False
            return shape_of_cells(m, cells, self._inputs), _shape_of_arrays(m, arrays, self._inputs)
        except NoShape:
            self._inputs, self.may_lead_further = Inputs(heap.changed_foreign), True
            in_arrays = (item for array in arrays for item in array.values())
            self._may_hide_changes = holds_own_values(m, cells) or _has_own(m, in_arrays)
            return heap.shared_writes

    def _includes(self, store: Store | Arr) -> bool:
        if self.is_all or store.born <= 0:
            return True
        # The catalog may hold on to any object that the source does not make itself.
        return not (
            type(store) is Scope or getattr(store, "literal", None) or getattr(store, "is_map", False)
        )


def holds_own_values(m: Machine, cells: Iterable[tuple[Store, Any]]) -> bool:
    """Whether the routine has put in something of its own, which it can change with no shared write."""
    return _has_own(m, (dict.get(store.slots, key) for store, key in cells))


def _has_own(m: Machine, values: Iterable[Value]) -> bool:
    return any(
        _has_no_age(value) or (isinstance(value, (Store, Arr)) and value.born >= m.heap.routine_born)
        for value in values
    )


def _has_no_age(value: Value) -> bool:
    """A bound function or a promise may hold something younger than it seems to be."""
    return isinstance(value, (Promise, Native)) or (type(value) is Closure and bool(value.bound))


def shape_of_cells(m: Machine, cells: Collection[tuple[Store, Any]], inputs: Inputs) -> Hashable:
    if len(cells) > _MOST_CELLS:
        raise NoShape
    keys = inputs.shapes(key for store, key in cells if getattr(store, "is_map", False))
    inherited = [cell in m.shared.leftovers and cell not in m.heap.kept for cell in cells]
    values = (store.slots.get(key, ABSENT) for store, key in cells)
    shapes = [value if value is ABSENT else inputs.shape(value) for value in values]
    return *keys, *shapes, *inherited, any(inherited) and m.phase


def _shape_of_arrays(m: Machine, arrays: Collection[Arr], inputs: Inputs) -> Hashable:
    if sum(1 + len(array.items) + len(array.maybes) for array in arrays) > _MOST_CELLS:
        raise NoShape
    return *map(inputs.shape, arrays), *[array in m.shared.filled for array in arrays]
