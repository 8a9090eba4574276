"""Finds each attempt's test in the source, and the call behind each of its actions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from pwlint.observed.lines import Lines
from pwlint.recordings.model import Action, Attempt, Place, RecordedTest, Stack
from pwlint.schedule.executions import Execution
from pwlint.schedule.schedule import Schedule
from pwlint.source import Site
from pwlint.summary.effects import Effect
from pwlint.summary.file_summary import FileSummary, Routine, Test
from pwlint.summary.observed import CallKind, PlaywrightCall
from pwlint.summary.terms import describe

NAVIGATIONS = ("goto", "reload")

_SPEC_ENDING = re.compile(r"\.(?:spec|test)\.[cm]?[jt]sx?$")

# A trace has the protocol's names, which otherwise contain those of the methods.
_METHODS = {
    "fetch": "get post put patch delete head",
    "type": "presssequentially",
    "check": "setchecked",
    "uncheck": "setchecked",
    "fill": "clear",
    "dragAndDrop": "dragto",
    "evaluateExpressionHandle": "evaluatehandle",
    "evalOnSelector": "evaluate",
    "evalOnSelectorAll": "evaluateall evalall",
    "mouseClick": "dblclick",
}


class SourceCall(NamedTuple):
    """With `is_followed` false, the analysis had not seen the call, and inferred nothing from it."""

    routine: Routine
    call: PlaywrightCall
    is_followed: bool = True


@dataclass(eq=False)
class SourceTest:
    """A recorded test as the source has it now, where it starts `shift` lines further down."""

    execution: Execution
    schedule: Schedule
    routine: Routine
    routines: list[Routine]
    line: int
    shift: int
    recorded_line: int

    def moved(self, stack: Stack) -> Iterator[Stack]:
        """Where the frames may be now. Code above the test may have moved with it, or stayed."""
        file = self.routine.site.file
        for first in dict.fromkeys((0, self.recorded_line)) if self.shift else (0,):
            yield tuple(
                replace(place, line=place.line + self.shift)
                if place.file == file and place.line >= first
                else place
                for place in stack
            )


@dataclass(eq=False)
class MatchedAttempt:
    """`test` is None if the source has no such test. An action with no entry in `calls` no longer fits."""

    attempt: Attempt
    test: SourceTest | None
    calls: dict[Action, SourceCall] = field(default_factory=dict)
    misfits: int = 0
    failed_call: SourceCall | None = None

    @property
    def test_key(self) -> tuple[object, ...]:
        """The same in every project."""
        test = self.attempt.test
        return test.file, test.title_path, test.parameters


class Matcher:
    def __init__(self, schedules: Sequence[Schedule], lines: Lines) -> None:
        self._schedules = [schedule for schedule in schedules if not schedule.launch.parallel_jobs]
        self._lines = lines
        self._declared: defaultdict[tuple[str, str | int], list[tuple[FileSummary, int]]] = defaultdict(list)
        summaries = {summary.path: summary for schedule in self._schedules for summary in schedule.summaries}
        for summary in summaries.values():
            for index, test in enumerate(summary.tests):
                for file in {summary.path, test.site.file}:
                    self._declared[file, self._name_of(test)].append((summary, index))
        self._tests: dict[RecordedTest, SourceTest | None] = {}
        self._by_line: dict[Routine, dict[tuple[str, int], list[PlaywrightCall]]] = {}
        self._unfollowed: dict[tuple[Routine, Site, Stack], SourceCall] = {}

    def _name_of(self, test: Test) -> str | int:
        """A test whose title is not known is found by its line."""
        if not isinstance(test.title, str):
            return self._lines.of(test.site).start
        return test.title.partition("[")[0] if test.site.is_python else test.title

    def match(self, attempt: Attempt) -> MatchedAttempt:
        if not attempt.test.line:
            attempt = replace(attempt, test=self._named_by_folder(attempt.test))
        if attempt.test not in self._tests:
            self._tests[attempt.test] = self._test_of(attempt.test)
        matched = MatchedAttempt(attempt, test := self._tests[attempt.test])
        if test is None:
            return matched
        taken: Counter[SourceCall] = Counter()
        previous = None
        # The runner itself makes calls, which have no stack.
        for action in (action for action in attempt.actions if action.stack):
            found = (
                self._call_of(test, action, stack, taken, previous) for stack in test.moved(action.stack)
            )
            if call := next(filter(None, found), None):
                previous = matched.calls[action] = call
                taken[call] += 1
            else:
                matched.misfits += 1
        if attempt.failure and not matched.misfits:
            stack = _in_view(test, next(test.moved(attempt.failure.stack)))
            matched.failed_call = next(reversed(self._calls_at(test, stack)), None) if stack else None
        return matched

    @cached_property
    def _by_folder(self) -> dict[str, RecordedTest]:
        found = {}
        for runs in (runs for schedule in self._schedules for runs in schedule.all_attempts()):
            for run in (run for run in runs if run.test and not run.test.site.is_python):
                file, *titles = map(describe, run.titles())
                project, site = describe(run.project.name or ""), run.summary.tests[run.index].site
                folder = _slug(" ".join([_SPEC_ENDING.sub("", file), *titles, project]))
                found[folder] = RecordedTest(site.file, self._lines.of(site).start, tuple(titles), project)
        return found

    def _named_by_folder(self, recorded: RecordedTest) -> RecordedTest:
        """The trace of a test that opened no page has no title, and is known only by its folder's name."""
        return self._by_folder.get(_slug(recorded.title), recorded)

    def _test_of(self, recorded: RecordedTest) -> SourceTest | None:
        named = self._declared.get((recorded.file, recorded.title)) or self._declared.get(
            (recorded.file, recorded.line)
        )

        def distance(found: tuple[FileSummary, int]) -> tuple[bool, bool, int]:
            test = found[0].tests[found[1]]
            groups = tuple(group.title for group in found[0].ancestors(test) if group.title)
            is_other_set = _slug(describe(test.title).partition("[")[2]) != recorded.parameters
            return (
                groups != recorded.title_path[:-1],
                is_other_set,
                abs(self._lines.of(test.site).start - recorded.line),
            )

        for summary, index in sorted(named or (), key=distance):
            runs = [
                (run, schedule) for schedule in self._schedules for run in schedule.attempts(summary, index)
            ]
            if runs:
                project = _slug(recorded.project or "")
                run, schedule = min(runs, key=lambda pair: _slug(describe(pair[0].project.name)) != project)
                return self._source_test(recorded, run, schedule)
        return None

    def _source_test(self, recorded: RecordedTest, run: Execution, schedule: Schedule) -> SourceTest:
        summary, site = run.summary, run.summary.tests[run.index].site
        routines = [routine for routine in summary.routines if run.index in routine.tests]
        own = next((routine for routine in routines if routine.kind == "test"), None)
        if own is None:
            # A summary leaves out the tests that seem to do nothing.
            own = Routine("test", site, [run.index])
            summary.routines.append(own)
            routines.append(own)
        line = self._lines.of(site).start
        shift = line - recorded.line if recorded.line else 0
        return SourceTest(run, schedule, own, routines, line, shift, recorded.line)

    def _call_of(
        self,
        test: SourceTest,
        action: Action,
        stack: Stack,
        taken: Counter[SourceCall],
        previous: SourceCall | None,
    ) -> SourceCall | None:
        if not (frames := _in_view(test, stack)):
            return None
        kind: CallKind = (
            "request" if action.name == "fetch" else "navigation" if action.name in NAVIGATIONS else "action"
        )
        is_in_library = frames[0] != stack[0]
        names = [
            site
            for site, name in self._lines.methods_at(frames[0]).items()
            if (len(name) > 2 and name in action.name.lower())
            or name in _METHODS.get(action.name, "").split()
        ]
        on_line = [found for found in self._calls_at(test, frames[:1]) if found.call.kind == kind]
        # A request's method may be picked by a variable.
        around = [
            found for found in on_line if kind == "request" or any(map(found.call.site.contains, names))
        ]
        if around:
            called = [found for found in self._calls_at(test, frames) if found in around]
            return min(called, key=taken.__getitem__, default=None)
        if (not names and not is_in_library) or self._is_in_another_test(test, frames):
            return None
        return self._unfollowed_call(test, kind, frames, previous)

    def _calls_at(self, test: SourceTest, frames: Stack) -> list[SourceCall]:
        """Those on the innermost line that are reached from the most of the other lines."""
        calls = [
            SourceCall(routine, call)
            for routine in test.routines
            for call in self._calls_by_line(routine).get((frames[0].file, frames[0].line), ())
        ]
        if not frames[1:] or not any(found.call.chain for found in calls):
            return calls
        shared = [sum(self.leads_to(place, found.call) for place in frames[1:]) for found in calls]
        most = max(1, *shared)
        return [found for found, count in zip(calls, shared, strict=True) if count == most]

    def leads_to(self, place: Place, effect: Effect) -> bool:
        return any(self._lines.covers(site, place) for site in effect.chain)

    def _calls_by_line(self, routine: Routine) -> dict[tuple[str, int], list[PlaywrightCall]]:
        if routine not in self._by_line:
            found = self._by_line[routine] = {}
            for call in routine.calls:
                for line in self._lines.of(call.site):
                    found.setdefault((call.site.file, line), []).append(call)
        return self._by_line[routine]

    def _is_in_another_test(self, test: SourceTest, frames: Stack) -> bool:
        sites = {other.site for other in test.execution.summary.tests}
        inside = {site for site in sites for place in frames if self._lines.covers(site, place)}
        return bool(inside) and test.execution.summary.tests[test.execution.index].site not in inside

    def _unfollowed_call(
        self, test: SourceTest, kind: CallKind, frames: Stack, previous: SourceCall | None
    ) -> SourceCall | None:
        """It takes its login and its place in the routine from the call before it."""
        site, *callers = map(self._lines.site_at, frames)
        if site is None:
            return None
        is_in_body = any(self._lines.covers(test.routine.site, place) for place in frames)
        routine = test.routine if is_in_body or not previous else previous.routine
        call = PlaywrightCall(kind=kind, site=site, chain=tuple(filter(None, reversed(callers))))
        if previous:
            call.login, call.base = previous.call.login, previous.call.base
        if previous and previous.routine is routine:
            call.serial, call.assertions = previous.call.serial, previous.call.assertions
            call.fatal_assertions = previous.call.fatal_assertions
            call.phase = "body" if is_in_body else previous.call.phase
        return self._unfollowed.setdefault(
            (routine, site, frames), SourceCall(routine, call, is_followed=False)
        )


def _in_view(test: SourceTest, stack: Stack) -> Stack:
    return tuple(place for place in stack if place.file in test.execution.summary.modules)


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")
