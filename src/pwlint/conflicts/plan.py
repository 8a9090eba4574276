"""Which conflicts one edit removes, and in what order such edits free the most tests."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pwlint.conflicts.lists import SweptList
from pwlint.conflicts.members import ChangedRecord
from pwlint.conflicts.participants import TestKey, merge_alike, participants, tests_of
from pwlint.conflicts.resources import Conflict, Resource
from pwlint.conflicts.variables import Variable
from pwlint.inference.addresses import head_of
from pwlint.source import Site
from pwlint.summary.effects import Effect


class Cause(NamedTuple):
    """The places to edit for a conflict, the first calls that lead there, and its tests.

    Causes that share one of their `keys` are one.
    """

    conflict: Conflict[Effect]
    sites: Sequence[Site]
    callers: Sequence[Site]
    keys: Sequence[Hashable]
    tests: set[TestKey]


def causes_at(resource: Resource[Any]) -> Iterator[Cause]:
    return map(_cause_of, merge_alike(resource.conflicts))


def _cause_of(conflict: Conflict[Effect]) -> Cause:
    resource, (firsts, seconds) = conflict.resource, participants(conflict)
    is_first_to_blame = conflict.reason in ("left-changed", "file-not-written")
    blamed = [conflict.first, *firsts] if is_first_to_blame else [conflict.second, *seconds]
    effects = dict.fromkeys(use.effect for use in blamed)
    # Where two tests chose one name, the edit is at the call that passed it, and not in the helper.
    is_callers_choice = conflict.axis == "test" and not isinstance(resource, SweptList)
    sites = list(dict.fromkeys((is_callers_choice and effect.named_at) or effect.site for effect in effects))
    places: list[Hashable] = [resource.address, *sites]
    if isinstance(resource, ChangedRecord):
        # A page and a request may call one record by a longer and a shorter noun.
        places.append((head_of(resource.place.noun), resource.place.key))
    if isinstance(resource, Variable):
        # Each test that sets it makes a resource, and one hook serves them all.
        places.append((resource.name, conflict.first.effect.site.file))
    if isinstance(resource, SweptList):
        # A helper or a hook that clears several tables is one cause.
        places += {use.effect.chain[-1] if use.effect.chain else use.execution.routine.site for use in blamed}
    keys: list[Hashable] = [(type(resource), place) for place in places]
    callers = [effect.chain[0] for effect in effects if effect.chain]
    return Cause(conflict, sites, callers, keys, tests_of([*firsts, *seconds], resource.context.schedule))


def joined(keys: Sequence[Iterable[Hashable]]) -> list[list[int]]:
    """The positions of the lists that a chain of shared keys joins, in the order of their first members."""
    leaders = list(range(len(keys)))

    def leader(position: int) -> int:
        while leaders[position] != position:
            leaders[position] = position = leaders[leaders[position]]
        return position

    first_with: dict[Hashable, int] = {}
    for position, own in enumerate(keys):
        for key in own:
            low, high = sorted((leader(first_with.setdefault(key, position)), leader(position)))
            leaders[high] = low
    groups: dict[int, list[int]] = {}
    for position in range(len(keys)):
        groups.setdefault(leader(position), []).append(position)
    return list(groups.values())


def best_first(touched: Sequence[Collection[Hashable]]) -> Iterator[tuple[int, int]]:
    """Each step's position, with the number of tests whose last conflict it removes after those before it.

    `touched` are the tests of each step. Of two steps that free as many, the one goes first that brings
    more tests near to being free, and then the earlier one.
    """
    steps_of: dict[Hashable, list[int]] = {}
    for step, tests in enumerate(touched):
        for test in tests:
            steps_of.setdefault(test, []).append(step)
    # Tests that wait for the same steps are counted together.
    waiting: list[list[tuple[set[int], int]]] = [[] for _ in touched]
    for steps, count in Counter(map(tuple, steps_of.values())).items():
        left = set(steps)
        for step in steps:
            waiting[step].append((left, count))

    def rank(step: int) -> tuple[int, float, int]:
        frees = sum(count for left, count in waiting[step] if len(left) == 1)
        return -frees, -round(sum(count / len(left) for left, count in waiting[step]), 6), step

    # A rank only ever improves, so a step's latest entry is the first to leave the heap.
    heap, done = sorted(map(rank, range(len(touched)))), set[int]()
    while heap:
        minus_frees, _, step = heapq.heappop(heap)
        if step not in done:
            done.add(step)
            yield step, -minus_frees
            for left, _ in waiting[step]:
                left.remove(step)
            for other in {other for left, _ in waiting[step] for other in left}:
                heapq.heappush(heap, rank(other))
