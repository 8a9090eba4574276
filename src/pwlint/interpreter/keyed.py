"""What becomes of a map or a set that is keyed by the names of attachments."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Obj, Spanned, Value
from pwlint.source import Site
from pwlint.summary.effects import Attach, FileEffect, KeyedStore, Region
from pwlint.summary.file_summary import Routine
from pwlint.summary.operators import substitute
from pwlint.summary.terms import Hole, Op, Term, kinds, truth

NAMES_ONLY = ""
"""A read that asks which names there are, and takes no entry."""
_DATA = frozenset({"attachmentPath", "attachmentBody"})
_DEEPEST_USE = 4


class Use(NamedTuple):
    """A value is handed on. One that `is_kept` has only passed a filter."""

    regions: tuple[Region, ...]
    data: Term
    is_kept: bool = False


class Group(Struct, eq=False):
    """The attachments of any one name, from `groupBy`. `loops` are the serials of loops over all groups."""

    members: Arr
    item: Value
    loops: set[int] = field(default_factory=set)
    picked_in: Region | None = None


class KeyedByName:
    """Nothing is noted until some code has read attachments."""

    def __init__(self) -> None:
        self.is_watching = False
        self.containers: dict[KeyedStore, Value] = {}
        self.reads: dict[Obj, set[str | None]] = {}
        """The names that are read from each object. None stands for any."""
        self.tests: dict[tuple[Value, Hashable], dict[Term, Site | None]] = {}
        """For each key of a container, the terms that tell whether it is there."""
        self.uses: list[Use] = []
        self.single_items: set[KeyedStore] = set()
        """The stores of a collection that has one attachment so far."""
        self.groups: dict[Value, Group] = {}
        """By the object that holds them."""


def is_by_name(key: object) -> bool:
    return isinstance(key, (Hole, Op)) and "attachmentName" in kinds(key)


def is_over_attachments(region: Region) -> bool:
    return region.repeats and "attachments" in kinds(region.condition)


def note_read(m: Machine, owner: Obj, name: str | None = None) -> None:
    if (state := m.state(KeyedByName)).containers:
        state.reads.setdefault(owner, set()).add(name)


def note_test(m: Machine, container: Value, key: Hashable, answer: Term, node: Spanned | None = None) -> None:
    if is_by_name(key):
        m.state(KeyedByName).tests.setdefault((container, key), {})[answer] = m.site(node) if node else None


def group_in_loop(m: Machine, owner: Value) -> Group | None:
    """Where the code runs for each group of the object, under no further condition."""
    groups = m.state(KeyedByName).groups
    group = groups.get(owner) if groups and m.regions else None
    return group if group and m.regions[-1].serial in group.loops else None


def picked_member(m: Machine, array: Arr) -> Value:
    """The attachment, if one is being taken by its position from each group."""
    for owner, group in m.state(KeyedByName).groups.items():
        if group.members is array and group_in_loop(m, owner):
            group.picked_in = m.regions[-1]
            return group.item
    return None


def note_use(m: Machine, values: Sequence[Value], is_kept: bool = False, is_read: bool = True) -> None:
    """The values are printed, listed or handed to code that is out of view."""
    if (state := m.state(KeyedByName)).is_watching:
        for value in values or [None]:
            for regions, part in _parts(value, m.regions, _DEEPEST_USE):
                if isinstance(part, Obj):
                    if is_read and part.is_open:
                        note_read(m, part)
                elif regions:
                    state.uses.append(Use(regions, part if isinstance(part, (Hole, Op)) else None, is_kept))


def _parts(
    value: Value, regions: tuple[Region, ...], depth: int
) -> Iterator[tuple[tuple[Region, ...], Value]]:
    yield regions, value
    if depth and type(value) is Arr:
        for item in value.items[:20]:
            yield from _parts(item, regions, depth - 1)
        for more, item in value.maybes[:20]:
            yield from _parts(item, regions + more, depth - 1)
    elif depth and type(value) is Obj and value.cls is None:
        for item in list(dict.values(value.slots))[:20]:
            yield from _parts(item, regions, depth - 1)


def settle_stores(m: Machine, routines: Sequence[Routine]) -> None:
    """Runs last, because a later hook may read what an earlier one has stored."""
    state = m.state(KeyedByName)
    for routine in routines if state.containers else ():
        stores = [
            effect for effect in routine.effects if type(effect) is KeyedStore and effect in state.containers
        ]
        for store in state.single_items.intersection(stores):
            # It can be added to only after a look at the entry.
            store.accumulates = (state.containers[store], store.key) in state.tests
        # One arm may store a name's first item, while another adds the later ones to its entry.
        extended = {
            (state.containers[store], store.key)
            for store in stores
            if store.accumulates and kinds(store.value) & _DATA
        }
        uses = [*state.uses, *_uses_in(routine)] if stores else []
        for store in stores:
            if group := state.groups.get(state.containers[store]):
                _settle_group(store, group, uses)
            elif not store.accumulates and (state.containers[store], store.key) in extended:
                store.accumulates = True
            else:
                _settle(state, store, uses)


def _uses_in(routine: Routine) -> Iterator[Use]:
    for effect in routine.effects:
        if isinstance(effect, FileEffect):
            yield from (Use(effect.regions, effect.path), Use(effect.regions, effect.content))
        elif isinstance(effect, Attach):
            yield from (Use(effect.regions, effect.path), Use(effect.regions, effect.body))


def _settle_group(store: KeyedStore, group: Group, uses: Sequence[Use]) -> None:
    """Groups lose nothing, unless one member of each is used and the others never are."""
    members = group.members.maybes[0].regions[0].serial
    if not group.picked_in or any(region.serial == members for use in uses for region in use.regions):
        return
    in_loop = (use for use in uses if any(region.serial in group.loops for region in use.regions))
    if data := next((use.data for use in in_loop if kinds(use.data) & _DATA), None):
        store.value, store.picks_at = data, group.picked_in.site
        store.accumulates = store.is_listed = False


def _settle(state: KeyedByName, store: KeyedStore, uses: Sequence[Use]) -> None:
    container = state.containers[store]
    names = {name for owner, read in state.reads.items() if _comes_from(owner, container) for name in read}
    if names and None not in names:
        store.names_read = tuple(sorted(filter(None, names)))
    tests = state.tests.get((container, store.key))
    loop = next((region for region in reversed(store.regions) if region.repeats), None)
    if not tests or loop is None:
        return
    uses = [use for use in uses if any(region.serial == loop.serial for region in use.regions)]
    in_pass = [use for use in uses if any(region.site == loop.site for region in use.regions)]
    if kinds(store.value) & {*_DATA, "index", "counter"} and not names:
        if any(not _is_reached(use, tests, is_repeat=False) for use in in_pass):
            store.names_read = ()
    if any(kinds(use.data) & _DATA and _is_reached(use, tests, is_repeat=True) for use in in_pass):
        return
    of_first = [use for use in uses if not _is_reached(use, tests, is_repeat=True)]
    handed_on = [use for use in of_first if not use.is_kept] or of_first
    if data := next((use.data for use in handed_on if kinds(use.data) & _DATA), None):
        store.value, store.names_read = data, None
        store.accumulates = store.is_listed = False
        store.skips_at = next(filter(None, tests.values()), store.site)


def _comes_from(owner: Obj, container: Value) -> bool:
    seen, pending = {owner}, [owner]
    while pending:
        fresh = set(pending.pop().sources) - seen
        seen |= fresh
        pending += fresh
    return container in seen


def _is_reached(use: Use, tests: dict[Term, Site | None], is_repeat: bool) -> bool:
    def answer(part: Hole | Op) -> Term:
        if part not in tests:
            return part
        if isinstance(part, Op) and part.name == ".indexOf":
            return 0 if is_repeat else -1
        return is_repeat or None

    conditions = (region.condition for region in use.regions if not region.repeats)
    return all(truth(substitute(condition, answer)) is not False for condition in conditions)
