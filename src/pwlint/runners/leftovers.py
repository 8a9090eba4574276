"""What one test leaves in shared variables for the next."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pwlint.interpreter.convert import is_unknown
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.shared_variables import EarlierWrite
from pwlint.interpreter.values import SCALARS, Maybe, Store, Value
from pwlint.source import Site
from pwlint.summary.effects import Inherit

Assignments = dict[tuple[Store, Any], Site]
_MOST_LATER_WRITERS = 20


@contextmanager
def forgetting(m: Machine, index: int, is_skipped: bool) -> Iterator[None]:
    """The next test cannot rely on what this one left in shared variables: it may not have run."""
    resized, m.shared.assigned, m.shared.filling, m.shared.unpacked = len(m.heap.resized), {}, {}, []
    m.shared.prepared = {}
    yield
    _drop_needless_reads(m)
    if m.shared.prepared and not is_skipped:
        leave_to_other_groups(m, _first_set_by_hooks(m), index)
    for (store, key), before in m.heap.kept.items():
        if _is_unset(before) and not is_skipped and (store, key) in m.shared.assigned:
            m.shared.leftovers[store, key] = EarlierWrite(m.shared.assigned[store, key], index)
        elif (
            not is_skipped
            and (store, key) in m.shared.assigned
            and (first := m.shared.leftovers.get((store, key)))
        ):
            later = *first.later[-_MOST_LATER_WRITERS:], (m.shared.assigned[store, key], index)
            m.shared.leftovers[store, key] = first._replace(later=later)
        after = store.slots.get(key, ABSENT)
        m.heap.count_write(store)
        if is_skipped or (after is ABSENT and before is not ABSENT):
            store.slots.pop(key, None)
            store.slots.update({} if before is ABSENT else {key: before})
        elif after is not ABSENT and after != before and _is_scalar(after):
            store.slots[key] = m.draw("carried")
    grown = {array for array, _, _ in m.heap.resized[resized:] if array.born < m.heap.routine_born}
    contents = {array: array.values() for array in grown}
    m.heap.undo_resizes(resized)
    for array in () if is_skipped else grown:
        if array in m.shared.filling and contents[array]:
            m.shared.filled[array] = EarlierWrite(m.shared.filling[array], index)
        # Whatever waits for this list later waits for this test's promises too.
        assume_awaited(m.array(contents[array]))
        loop = m.region("loop", m.routine.site, m.draw("unknown"))
        array.maybes = (*array.maybes[:1], Maybe((loop,), m.unknown()))[:2]


def _drop_needless_reads(m: Machine) -> None:
    """Code that also sets the variable, or copes without it, does not need the other's value."""
    if Inherit not in map(type, m.routine.effects):
        return
    if m.routine.skip_when:
        m.shared.tolerate_absence(len(m.routine.effects))
    rewritten = {m.shared.leftovers[cell].site for cell in m.heap.kept if cell in m.shared.leftovers}
    rewritten |= {
        read.written for read in m.routine.effects if isinstance(read, Inherit) and read.is_optional
    }
    m.routine.effects[:] = [
        effect
        for effect in m.routine.effects
        if not (isinstance(effect, Inherit) and effect.written in rewritten)
    ]


def _first_set_by_hooks(m: Machine) -> Assignments:
    """The cells that a new process would find empty without the routine's hooks."""
    return {
        cell: site
        for cell, site in m.shared.prepared.items()
        if cell in m.heap.kept and _is_unset(m.heap.kept[cell])
    }


def enter_group(m: Machine) -> Assignments:
    """After a group's before-hooks: its own tests can rely on what they set. Gives what others cannot."""
    _drop_needless_reads(m)
    prepared = _first_set_by_hooks(m)
    for cell in m.heap.kept:
        if m.shared.leftovers.pop(cell, None) and cell in m.shared.prepared:
            prepared[cell] = m.shared.prepared[cell]
    return prepared


def leave_to_other_groups(m: Machine, prepared: Assignments, index: int) -> None:
    """What an after-hook has emptied again is the same in every process."""
    for (store, key), site in prepared.items():
        if not _is_unset(store.slots.get(key, ABSENT)):
            m.shared.leftovers[store, key] = EarlierWrite(site, index, is_from_hook=True)


def _is_unset(value: Value) -> bool:
    return value is ABSENT or (isinstance(value, SCALARS) and (not value or value == -1))


def _is_scalar(value: Value) -> bool:
    return isinstance(value, SCALARS) or is_unknown(value)
