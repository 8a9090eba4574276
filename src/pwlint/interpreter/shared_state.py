"""What routines have put into the variables, objects and lists that outlive them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from typing import Any

from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.shapes import Inputs, NoShape
from pwlint.interpreter.values import Arr, Store, Value

_MOST_CELLS = 64
"""More take longer to compare than most helpers take to run."""


class SharedState:
    """A helper may read any of it, so it counts among the arguments of every call."""

    def __init__(self) -> None:
        self._moment: Hashable = None
        self._inputs = Inputs(())
        self._may_hide_changes = False
        self._number = 0
        self._numbers: dict[Hashable, int] = {}

    def now(self, m: Machine) -> tuple[Hashable, Inputs]:
        """What is equal for states of one shape, and the values in this one."""
        heap = m.heap
        if (moment := (heap.shared_writes, m.epoch, m.phase)) != self._moment:
            shape: Hashable
            try:
                inputs, self._may_hide_changes = Inputs(heap.changed_foreign), False
                shape = shape_of_cells(m, heap.shared_cells, inputs), _shape_of_arrays(m, inputs)
            except NoShape:
                inputs, shape = Inputs(heap.changed_foreign), heap.shared_writes
                in_arrays = (item for array in heap.shared_arrays for item in array.values())
                self._may_hide_changes = holds_own_values(m, heap.shared_cells) or _has_own(m, in_arrays)
            self._number = self._numbers.setdefault(shape, len(self._numbers))
            self._moment, self._inputs, heap.shared_parts = moment, inputs, inputs.parts
        return (self._number, self._may_hide_changes and heap.member_writes), self._inputs.copy()


def holds_own_values(m: Machine, cells: Iterable[tuple[Store, Any]]) -> bool:
    """Whether the routine has put in something of its own, which it can change with no shared write."""
    return _has_own(m, (dict.get(store.slots, key) for store, key in cells))


def _has_own(m: Machine, values: Iterable[Value]) -> bool:
    return any(isinstance(value, (Store, Arr)) and value.born >= m.heap.routine_born for value in values)


def shape_of_cells(m: Machine, cells: Collection[tuple[Store, Any]], inputs: Inputs) -> Hashable:
    if len(cells) > _MOST_CELLS:
        raise NoShape
    inherited = [cell in m.shared.leftovers and cell not in m.heap.kept for cell in cells]
    values = (store.slots.get(key, ABSENT) for store, key in cells)
    shapes = [value if value is ABSENT else inputs.shape(value) for value in values]
    return *shapes, *inherited, any(inherited) and m.phase


def _shape_of_arrays(m: Machine, inputs: Inputs) -> Hashable:
    arrays = m.heap.shared_arrays
    if sum(1 + len(array.items) + len(array.maybes) for array in arrays) > _MOST_CELLS:
        raise NoShape
    return *map(inputs.shape, arrays), *[array in m.shared.filled for array in arrays]
