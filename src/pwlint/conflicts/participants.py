"""All the accesses and tests that take part in a conflict, of which its pair is only the clearest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from pwlint.conflicts.accesses import Uses
from pwlint.conflicts.resources import Conflict
from pwlint.schedule.executions import Execution
from pwlint.schedule.schedule import Schedule
from pwlint.summary.effects import Effect

TestKey: TypeAlias = tuple[str, int]
"""A spec's path, and the test's index in its summary."""


class Participants(NamedTuple):
    """Each of the `firsts` conflicts with one of the `seconds` at least, and the other way round."""

    firsts: Uses
    seconds: Uses


def merge_alike(conflicts: Iterable[Conflict[Effect]]) -> Iterator[Conflict[Effect]]:
    """Many changes that disturb the same readers become one, so that the readers are gone through once."""
    alike: dict[Hashable, list[Conflict[Effect]]] = {}
    for index, conflict in enumerate(conflicts):
        sides = conflict.sides
        if conflict.first is conflict.second:
            # A fault that one execution shows by itself stands for all that run the same code.
            alike[conflict.reason, conflict.site] = [conflict]
        elif sides:
            kind = conflict.reason, conflict.harm, conflict.axis
            alike.setdefault((kind, id(sides.firsts), sides.is_harmful, id(sides.pairing)), []).append(
                conflict
            )
        else:
            alike[index] = [conflict]
    for first, *others in alike.values():
        if others and first.sides:
            seconds = [use for other in (first, *others) if other.sides for use in other.sides.seconds]
            first = replace(first, sides=first.sides._replace(seconds=seconds))
        yield first


def participants(conflict: Conflict[Effect]) -> Participants:
    resource, sides = conflict.resource, conflict.sides
    if conflict.first is conflict.second and sides is None:
        # One execution shows the fault by itself, and so does every other that runs this code.
        alike = [use for use in resource.accesses if use.effect.site == conflict.first.effect.site]
        return Participants(alike, alike)
    if sides is None:
        return Participants([conflict.first], [conflict.second])
    pairing = sides.pairing or resource.pairing
    firsts, seconds = pairing.partnered(sides.firsts, sides.seconds, sides.is_harmful)
    return Participants(firsts or [conflict.first], seconds or [conflict.second])


def tests_of(uses: Uses, schedule: Schedule) -> set[TestKey]:
    """A hook or a worker fixture acts for each test that it serves, and a global setup for none."""
    runs = {(use.execution.routine, use.execution.index): use.execution for use in uses}
    return {(run.summary.path, index) for run in runs.values() for index in _served(run, schedule)}


def _served(run: Execution, schedule: Schedule) -> Iterator[int]:
    if run.test is None:
        return iter(())
    if run.routine.kind == "test":
        return iter((run.index,))
    indexes = range(len(run.summary.tests)) if run.routine.kind == "load" else run.routine.tests
    return (index for index in indexes if schedule.attempts(run.summary, index))
