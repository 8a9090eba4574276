"""A project's conflicts, sorted into the races that a barrier ends and what no barrier does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from pwlint.audit.project import AuditedProject
from pwlint.conflicts.participants import TestKey, merge_alike, participants, tests_of
from pwlint.conflicts.resources import Conflict
from pwlint.conflicts.separation import Race, merged, race_of
from pwlint.source import Site
from pwlint.summary.effects import Effect

Sort = Literal["race", "shards", "overwrite", "leftover", "order", "worker number"]


class Fault(NamedTuple):
    name: str
    sort: Sort


class Survey:
    """`faults` are all conflicts, with a place for each. Those of the sort `race` are the `races`."""

    def __init__(self, project: AuditedProject) -> None:
        self.project = project
        self.faults: dict[Fault, Site] = {}
        self._out_of_order: list[Conflict[Effect]] = []
        races = []
        for conflict in self._conflicts():
            if race := race_of(conflict):
                races.append(race)
            elif conflict.harm == "order":
                self._out_of_order.append(conflict)
            sort = "race" if race else _sort_of(conflict)
            self.faults.setdefault(Fault(conflict.resource.name, sort), conflict.site)
        for late in project.checked.suite.late_cleanups():
            if project.checked.coverage.is_named(late.change.site.file):
                self.faults.setdefault(Fault(late.name, "leftover"), late.change.site)
        self.races = merged(races)

    def _conflicts(self) -> Iterator[Conflict[Effect]]:
        launches = {schedule.launch for schedule in self.project.asked.schedules}
        for resource in self.project.checked.suite.resources():
            if resource.launch in launches:
                yield from merge_alike(filter(self._is_named, resource.conflicts))

    def _is_named(self, conflict: Conflict[Effect]) -> bool:
        sides = conflict.sides
        uses = chain((conflict.first, conflict.second), *((sides.firsts, sides.seconds) if sides else ()))
        files = (file for use in uses for file in (use.execution.summary.path, use.effect.site.file))
        return any(map(self.project.checked.coverage.is_named, files))

    def torn_apart(self, known: Container[Fault]) -> Iterator[Race]:
        """The tests that need each other, and that xdist kept together before its mode was changed."""
        for conflict in self._out_of_order:
            name, schedule = conflict.resource.name, conflict.resource.context.schedule
            if schedule.launch.runner.uses_xdist and Fault(name, "order") not in known:
                firsts, seconds = (frozenset(tests_of(uses, schedule)) for uses in participants(conflict))
                yield Race(name, schedule, firsts, seconds)

    @property
    def tests(self) -> set[TestKey]:
        attempts = (runs for schedule in self.project.asked.schedules for runs in schedule.all_attempts())
        return {(runs[0].summary.path, runs[0].index) for runs in attempts if runs}

    @property
    def runs(self) -> set[frozenset[tuple[TestKey, int]]]:
        """For each launch, how often it runs each test."""
        counts = (
            Counter((run.summary.path, run.index) for runs in schedule.all_attempts() for run in runs)
            for schedule in self.project.checked.analysis.schedules
        )
        return {frozenset(count.items()) for count in counts}


def _sort_of(conflict: Conflict[Effect]) -> Sort:
    if conflict.axis == "shard":
        return "shards"
    if conflict.harm != "race":
        return conflict.harm
    # In turn, the second would meet the record that the first has made.
    return "leftover" if conflict.sides else "worker number"
