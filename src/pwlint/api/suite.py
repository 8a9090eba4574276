"""The questions that rules ask."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, TypeVar, overload

from pwlint.conflicts.accesses import Access, accesses_of
from pwlint.conflicts.cleanups import LateCleanup, late_cleanups
from pwlint.conflicts.files import SharedFile
from pwlint.conflicts.ports import Port
from pwlint.conflicts.records import SharedRecord
from pwlint.conflicts.resources import Conflict, Resource
from pwlint.conflicts.table import Table
from pwlint.queries.attachments import collapsed
from pwlint.queries.configs import Config, is_unstable
from pwlint.queries.declared_tests import DeclaredTest, declared_test
from pwlint.queries.folders import FolderClash, evidence_in_output, folder_clashes, lookalike_tests
from pwlint.queries.gathering import FlatCopy, flat_copies
from pwlint.queries.overwrites import Overwrite, scheduled_overwrites, settled_overwrites
from pwlint.queries.reporters import Reporter
from pwlint.queries.sites import Sites
from pwlint.queries.workflows import Workflow
from pwlint.schedule.launches import Launch
from pwlint.schedule.schedule import Schedule
from pwlint.source import Site
from pwlint.summary.effects import Attach, Call, Effect, FileEffect, KeyedStore
from pwlint.summary.file_summary import Declaration, FileSummary, Routine
from pwlint.summary.memory import Memory
from pwlint.summary.terms import Term
from pwlint.summary.visibility import Visibility, is_skipped

E = TypeVar("E", bound=Effect)
R = TypeVar("R", bound=Resource[Any])


def _computed_titles(summary: FileSummary, _: Visibility) -> Iterator[tuple[int, Declaration]]:
    for index, test in enumerate(summary.tests):
        yield from (
            (index, each) for each in (*summary.ancestors(test), test) if not isinstance(each.title, str)
        )


class Suite:
    """Everything that pwlint knows about a project. Answers are worked out on first use."""

    sites: Sites
    """Places in the source, whether or not they run. Name each question in the rule's `surveys`."""
    workflows: Sequence[Workflow]
    """Each CI file, with its jobs, steps and artifacts."""

    def __init__(
        self,
        summaries: Sequence[FileSummary],
        schedules: Sequence[Schedule],
        excused: frozenset[Site] = frozenset(),
        workflows: Sequence[Workflow] = (),
    ) -> None:
        self.workflows = workflows
        self._summaries = summaries
        self._schedules = [schedule for schedule in schedules if not schedule.launch.parallel_jobs]
        self._visibility = Visibility(summaries, excused, schedules[0].memory if schedules else Memory())
        self._table = Table(schedules, self._visibility)
        self._watches: Sequence[str] = ()
        self.sites = Sites(summaries, ())

    def limited_to(self, watches: Sequence[str], surveys: Sequence[str]) -> Suite:
        """The suite as one rule sees it: without what only other rules have had recorded."""
        view = copy(self)
        view._watches, view.sites = watches, Sites(self._summaries, surveys)
        return view

    @property
    def launches(self) -> list[Launch]:
        """Each way in which the suite is started: by a config alone, or by a command in CI."""
        return [schedule.launch for schedule in self._schedules]

    def effects(self, kind: type[E]) -> Iterator[tuple[Routine, E]]:
        """Each effect of this kind, with the routine that performs it. No launch is involved."""
        found = self._visibility.of_kind(kind)
        return (pair for pair in found if self._is_visible(pair[1])) if issubclass(Call, kind) else found

    def tests(self) -> list[DeclaredTest]:
        """Every test that is not skipped."""
        return [
            declared_test(summary, index)
            for summary in self._summaries
            for index in range(len(summary.tests))
            if not is_skipped(summary, index)
        ]

    def tests_of(self, routine: Routine) -> list[DeclaredTest]:
        """The test that a routine runs, or all that it serves if it is a `beforeAll` or a worker fixture.

        Code outside tests, such as a global setup or a function that nothing calls, has none.
        """
        summary = self._summary_by_routine[routine]
        return [declared_test(summary, index) for index in routine.tests if not is_skipped(summary, index)]

    @cached_property
    def _summary_by_routine(self) -> dict[Routine, FileSummary]:
        return {routine: summary for summary in self._summaries for routine in summary.routines}

    def _is_visible(self, effect: Effect) -> bool:
        return not isinstance(effect, Call) or effect.callee in self._watches

    def accesses(self, kind: type[E], where: Callable[[E], object] = bool) -> Iterator[Access[E]]:
        """Each effect of this kind that passes `where`, once per execution that gets to it."""
        if chosen := {effect for _, effect in self.effects(kind) if where(effect)}:
            for schedule in self._schedules:
                yield from accesses_of(schedule, self._visibility, kind, chosen.__contains__)

    @overload
    def contended(
        self, kind: type[E], address_of: Callable[[Access[E]], Term], where: Callable[[E], object] = ...
    ) -> list[Resource[E]]: ...

    @overload
    def contended(
        self,
        kind: type[E],
        address_of: Callable[[Access[E]], Term],
        where: Callable[[E], object] = ...,
        *,
        resource: type[R],
    ) -> list[R]: ...

    def contended(
        self,
        kind: type[E],
        address_of: Callable[[Access[E]], Term],
        where: Callable[[E], object] = bool,
        *,
        resource: type[Resource[Any]] = Resource,
    ) -> Sequence[Resource[Any]]:
        """The same accesses, grouped per launch by an address that the caller works out.

        With a subclass of `Resource`, they are a kind of their own, which an audit lists too.
        """
        chosen = {effect for _, effect in self.effects(kind) if where(effect)}
        return self._table.group(resource, kind, address_of, chosen.__contains__) if chosen else []

    def resources(self) -> Iterator[Resource[Any]]:
        """Everything that executions can share, once per launch."""
        return self._table.resources()

    def unresolved(self) -> Iterator[Resource[Any]]:
        """Those of `resources()` whose address could not be worked out, and which nothing else makes hot."""
        heated = {cleanup.change for cleanup in self.late_cleanups()}
        return (
            resource
            for resource in self._table.unresolved()
            if heated.isdisjoint(use.effect for use in resource.writes)
        )

    def overwrites(self) -> Iterator[Overwrite]:
        """The files that one attempt writes more than once."""
        yield from (overwrite for _, overwrite in self._visibility.ask_all(settled_overwrites))
        yield from scheduled_overwrites(self.effects(FileEffect), partial(self.accesses, Effect))

    def shared_files(self) -> Iterator[SharedFile]:
        """Each path outside the tests' own folders that is written or deleted, once per launch."""
        return iter(self._table.files)

    def files_at_risk(self) -> Iterator[SharedFile]:
        """Enough of `shared_files()` to show every conflict, today or under other settings."""
        return iter(self._table.files_at_risk)

    def lost_attachments(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose two sides, attempts of a recorded run, attached one and the same file."""
        return (conflict for file in self._table.attached_files for conflict in file.conflicts)

    def wipes(self) -> Iterator[Conflict[FileEffect]]:
        """The conflicts whose `second` deletes a folder while the `first` has a file in it."""
        return (file.wipe for file in self._table.files_at_risk if file.wipe)

    def shared_records(self) -> Iterator[SharedRecord]:
        """Each piece of application data that has the same identity in every attempt, once per launch."""
        return iter(self._table.records)

    def records_created_by(self, effect: Effect) -> Sequence[SharedRecord]:
        """Those of `shared_records()` that this effect creates."""
        return self._table.records_by_creator.get(effect, ())

    def folder_clashes(self) -> Iterator[FolderClash]:
        """The executions that Playwright gives one output folder."""
        lookalikes = lookalike_tests(self._summaries, self._visibility)
        for schedule in self._schedules:
            yield from folder_clashes(schedule, lookalikes)

    def disturbances(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` changes a login or a setting that the `first` relies on."""
        clocks = (service for service in self._table.services if service.subject == "clock")
        singles = (*self._table.singletons_at_risk, *clocks)
        return (conflict for single in singles for conflict in single.conflicts)

    def record_changes(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` changes a record with a fixed id that the `first` uses."""
        return (conflict for record in self._table.changed_records for conflict in record.conflicts)

    def wide_cleanups(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` removes many records, of which the `first` made or needs one."""
        services = (service for service in self._table.services if service.subject != "clock")
        return (conflict for swept in (*self._table.swept_lists, *services) for conflict in swept.conflicts)

    def dependencies(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` needs a variable, a file or a record that only the `first` sets."""
        yield from (conflict for record in self._table.needed_records for conflict in record.conflicts)
        yield from (conflict for variable in self._table.variables for conflict in variable.conflicts)
        yield from (
            conflict for file in self._table.files_at_risk for conflict in file.unordered_reads if conflict
        )

    def ports(self) -> Iterator[Port]:
        """Each port that a test or a program that it starts listens on, once per launch."""
        return iter(self._table.ports)

    def environment_leaks(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` reads an environment variable that the `first` left changed."""
        return (conflict for variable in self._table.environment for conflict in variable.conflicts)

    def positional_reads(self) -> Iterator[Conflict[Effect]]:
        """The conflicts whose `second` relies on the order or length of a list that the `first` changes."""
        return (conflict for found in self._table.lists for conflict in found.conflicts)

    def late_cleanups(self) -> Iterator[LateCleanup]:
        """Clean-ups in a test's body that a failed assertion skips."""
        found = (cleanup for _, cleanup in self._visibility.ask_all(late_cleanups))
        return (cleanup for cleanup in found if self._table.keeps_on_server(cleanup.change))

    def collapsed_attachments(self) -> Iterator[KeyedStore]:
        """The maps and sets that keep one attachment of each name, where a name may repeat."""
        return collapsed((store for _, store in self.effects(KeyedStore)), self.effects(Attach))

    def flat_copies(self) -> Iterator[FlatCopy]:
        """Where a global hook or a reporter copies a file of each test's folder to one place."""
        for summary, routine in self._visibility.around_tests:
            for schedule in self._schedules:
                if summary.path in schedule.launch.reporter_files or summary in schedule.summaries:
                    yield from flat_copies(schedule, self._visibility.effects(routine))

    def reporters(self) -> Iterator[Reporter]:
        """Each custom reporter, with its effects."""
        for summary, routine in self._visibility.around_tests:
            if routine.kind == "reporter":
                registering = [each for each in self._schedules if summary.path in each.launch.reporter_files]
                effects = [effect for effect in self._visibility.effects(routine) if self._is_visible(effect)]
                yield Reporter(routine, effects, registering, summary.playwright_version)

    @cached_property
    def configs(self) -> list[Config]:
        """Each Playwright config, with its launches."""
        paths = dict.fromkeys(
            launch.config
            for launch in self.launches
            if launch.config and launch.runner.configured_by == "playwright config"
        )
        return [Config([each for each in self._schedules if each.launch.config == path]) for path in paths]

    @cached_property
    def reruns_tests(self) -> bool:
        """Whether pytest may rerun a test in any launch, by a flag or a mark."""
        schedules = [each for each in self._schedules if each.launch.runner.configured_by == "flags"]
        return any("--reruns" in each.launch.flags.given for each in schedules) or any(
            run.retries for each in schedules for attempts in each.all_attempts() for run in attempts
        )

    def wiped_by_workers(self) -> Iterator[tuple[Launch, Site]]:
        """Each launch under xdist whose workers delete `--output`, with something that is saved there."""
        for schedule in self._schedules:
            if schedule.launch.distribution and (saved := evidence_in_output(schedule, self._visibility)):
                yield schedule.launch, saved

    def is_fixture(self, name: str) -> bool:
        """Whether the suite, or a package that it builds on, may define a fixture of this name."""
        scripts = (summary for summary in self._summaries if not summary.path.endswith(".py"))
        return any(name in summary.fixtures or "*" in summary.fixtures for summary in scripts)

    def unstable_declarations(self) -> Iterator[Declaration]:
        """The live tests and groups whose title is another in each process."""
        for schedule in self._schedules:
            is_one_process = schedule.launch.runner.uses_xdist and not schedule.launch.distribution
            summaries = () if is_one_process else schedule.summaries
            for summary, (index, each) in self._visibility.ask_each(_computed_titles, summaries):
                assigned = [*schedule.launch.assigned, *summary.assigned]
                if is_unstable(each.title, assigned) and schedule.attempts(summary, index):
                    yield each
