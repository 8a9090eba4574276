"""The age of values, and the journal of writes that lets a branch or a test be taken back."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, cast

from pwlint.interpreter.values import Arr, Foreign, Maybe, Obj, Scope, Store, Value
from pwlint.summary.terms import Term

_LOADING_STARTS = -(10**12)
"""Modules load on first use, but on a clock of their own, so that they are older than any test."""
_SERIALS_PER_LOAD = 10**9
BEFORE_ALL = -(10**18)

ENTRY_CODE = object()
"""Among the members that a helper has read, it says that code of the entry file has run."""
RECENT_PATHS = object()
"""Likewise, that a call has been compared with the paths of the routine's last effects."""
ABSENT = cast(Value, object())
Journal: TypeAlias = dict[tuple[Store, Any], Value]


class Heap:
    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.serial = 1
        self._earliest_load = _LOADING_STARTS
        self._other_serial = _LOADING_STARTS
        self.routine_born = 0
        self.journal: Journal = {}
        self.journal_born = BEFORE_ALL
        self.resized: list[tuple[Arr, tuple[Value, ...], tuple[Maybe, ...]]] = []
        self.measured: set[Arr] = set()
        """The lists whose length was read in a loop that is younger than they are."""
        self.growing: set[Arr] = set()
        """Those of them that the open loops add to."""
        self.kept: Journal = {}
        """The cells older than the routine that it has written."""
        self.oldest_change = 0
        self.helper_born = BEFORE_ALL
        self.members_set: list[tuple[Obj, str]] = []
        """What the open helpers have set on the routine's older objects. It is no `oldest_change`."""
        self.shared_cells: dict[tuple[Store, Any], None] = {}
        """The cells that some routine has written although they are older than it."""
        self.own_cells: dict[tuple[Store, Any], None] = {}
        """The same for the entry file's variables, which only its own functions read."""
        self.shared_arrays: dict[Arr, None] = {}
        self.module_parts: Container[object] = ()
        """What the cells and arrays of modules hold."""
        self.shared_parts: Container[object] = ()
        """The same, with those of hooks and fixtures."""
        self.shared_writes = 0
        """It grows whenever any of that may have changed."""
        self.member_writes = 0
        """It grows whenever a variable, an object or a list that no open helper has made may have changed."""
        self.library_changes = 0
        self.members_read: set[Hashable] = set()
        """The names that the innermost helper has read from instances of classes, and the marks above."""
        self.changed_foreign: set[Foreign] = set()
        """The values from outside on which code has set a member, and those that they were got from."""
        self.may_be_absent: dict[Value, Term] = {}
        """Objects that one arm of a branch left where the other left nothing, and when they are there."""
        self.passed_over: dict[Value, list[Value]] = {}
        """For an object, those that would have been chosen in its place with some variable set."""

    def tick(self) -> int:
        self.serial += 1
        return self.serial

    def forbid_replay(self) -> None:
        """The open calls have done something that a copy of their effects would not show."""
        self.oldest_change = BEFORE_ALL

    def note_change(self, born: int) -> None:
        """The catalog has changed what it knows of something that was made at `born`."""
        self.oldest_change = min(self.oldest_change, born)
        self.library_changes += born < self.routine_born

    def count_write(self, store: Store | Arr) -> None:
        """Taking a write back counts too, since a helper may give something else after it."""
        if store.born < self.routine_born or store in self.module_parts or store in self.shared_parts:
            self.shared_writes += 1
        elif not BEFORE_ALL < self.helper_born <= store.born:
            self.member_writes += 1

    def write(self, store: Store, key: Any, value: Value) -> None:
        born = store.born
        if type(store) is Foreign:
            self.changed_foreign.update(store.lineage())
        if born < self.helper_born:
            if type(store) is Obj and type(key) is str and born > self.routine_born > 0:
                self.members_set.append((store, key))
            elif born < self.oldest_change:
                self.oldest_change = born
        if born < self.journal_born:
            self.journal.setdefault((store, key), store.slots.get(key, ABSENT))
        if born < self.routine_born:
            self.shared_writes += 1
            self.kept.setdefault((store, key), store.slots.get(key, ABSENT))
            is_own = type(store) is Scope and store.module.path == self.entry
            (self.own_cells if is_own else self.shared_cells)[store, key] = None
        else:
            self.count_write(store)
        if value is ABSENT:
            store.slots.pop(key, None)
        else:
            store.slots[key] = value

    def take_back(self, journal: Journal) -> None:
        """Afterwards, the journal holds what had been written."""
        for cell, before in journal.items():
            store, key = cell
            journal[cell] = store.slots.get(key, ABSENT)
            self.count_write(store)
            if before is ABSENT:
                store.slots.pop(key, None)
            else:
                store.slots[key] = before

    def resize(self, array: Arr, items: Sequence[Value], maybes: Sequence[Maybe]) -> None:
        self.oldest_change = min(self.oldest_change, array.born)
        self.count_write(array)
        if array.born < self.routine_born:
            self.shared_arrays[array] = None
        if array.born < self.journal_born or array.born < self.routine_born:
            self.resized.append((array, array.items, array.maybes))
        array.items, array.maybes = tuple(items), tuple(maybes)

    def undo_resizes(self, count: int) -> None:
        while len(self.resized) > count:
            array, items, maybes = self.resized.pop()
            array.items, array.maybes = items, maybes
            self.count_write(array)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """A module loads once and for good, whatever branch or test first needs it."""
        is_nested = self.serial < 0
        resumes = self.serial if is_nested and self.journal_born > BEFORE_ALL else None
        saved = self.journal, self.journal_born, self.resized, self.oldest_change
        self.journal, self.journal_born, self.resized = {}, BEFORE_ALL, []
        if not is_nested:
            self.serial, self._other_serial = self._other_serial, self.serial
        elif resumes is not None:
            # It has to be older than the branch that is open, or that would not take its writes back.
            self.serial = self._earliest_load = self._earliest_load - _SERIALS_PER_LOAD
        try:
            yield
        finally:
            self.journal, self.journal_born, self.resized, self.oldest_change = saved
            if not is_nested:
                self.serial, self._other_serial = self._other_serial, self.serial
            elif resumes is not None:
                self.serial = resumes
