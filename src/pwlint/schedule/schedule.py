"""Which executions a launch has."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator
from functools import partial

from pwlint.schedule.building import drop_unneeded_projects, retries_of
from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import Launch, Project
from pwlint.schedule.locks import asked_locks, has_locks
from pwlint.schedule.selection import Candidate
from pwlint.summary.file_summary import FileSummary, Group, Routine, Setting, Test
from pwlint.summary.memory import Memory
from pwlint.summary.terms import Term, kinds, truth
from pwlint.workspace.paths import relative

_PROJECT_KINDS = frozenset({"project", "use"})


class Schedule:
    def __init__(
        self,
        launch: Launch,
        specs: list[FileSummary],
        global_hooks: list[FileSummary],
        files: Container[Term],
        memory: Memory,
    ) -> None:
        self.launch = launch
        self.files = files
        self.memory = memory
        runs_features = any(project.features for project in launch.projects)
        if launch.runner.configured_by == "playwright config" and not runs_features:
            # A monorepo has many launches, and each runs only the few specs below its test folders.
            folders = tuple({project.test_dir.rstrip("/") + "/" for project in launch.projects})
            specs = [summary for summary in specs if summary.path.startswith(folders)]
        is_narrowed = launch.selection.locations or launch.selection.looks_at_tests
        if is_narrowed and any(project.is_dependency for project in launch.projects):
            drop_unneeded_projects(launch, partial(_has_tests, launch, specs))
        self._projects = {
            summary.path: [project for project in launch.projects if project.runs_file(summary.path)]
            for summary in specs
        }
        self.summaries = [*(summary for summary in specs if self._projects[summary.path]), *global_hooks]
        self._first_attempts: dict[tuple[str, int], list[Execution]] = {}
        self._locks: dict[tuple[Project, str], list[frozenset[Term]]] = {}
        self._executions: dict[Routine, list[Execution]] = {}
        self._first_executions: dict[Routine, list[Execution]] = {}

    def executions(self, summary: FileSummary, routine: Routine) -> list[Execution]:
        """Enough of them to show each way in which the routine runs again."""
        if routine not in self._executions:
            found = self._executions[routine] = []
            is_retried = routine.kind == "test" or self.launch.runner.replaces_failed_worker
            for first in self.first_executions(summary, routine):
                found.append(first)
                for retry in range(1, min(first.retries, 2) + 1 if is_retried else 1):
                    found.append(first.attempt(routine, first.project, retry))
        return self._executions[routine]

    def first_executions(self, summary: FileSummary, routine: Routine) -> list[Execution]:
        """The same without the retries."""
        if routine not in self._first_executions:
            self._first_executions[routine] = list(self._list(summary, routine))
        return self._first_executions[routine]

    def _list(self, summary: FileSummary, routine: Routine) -> Iterator[Execution]:
        if routine.kind == "run":
            yield Execution(self.launch, self.launch.projects[0], summary, routine, job="run")
            return
        if routine.kind not in ("test", "group", "worker", "load") or not self._projects.get(summary.path):
            return
        jobs: dict[tuple[Project, int], set[Hashable]] = {}
        is_one_process = self.launch.runner.uses_xdist and self.launch.workers == self.launch.shards == 1
        most_jobs = 1 if is_one_process else 2
        for index in range(len(summary.tests)) if routine.kind == "load" else routine.tests:
            for first in self.attempts(summary, index):
                project = first.project if routine.is_per_project else self.launch.projects[0]
                seen = jobs.setdefault((project, first.repeat), set())
                if routine.kind != "test" and (first.job in seen or len(seen) >= most_jobs):
                    continue
                seen.add(first.job)
                yield first.attempt(routine, project, 0)

    def all_attempts(self) -> Iterator[list[Execution]]:
        return (
            self.attempts(summary, index) for summary in self.summaries for index in range(len(summary.tests))
        )

    def attempts(self, summary: FileSummary, index: int) -> list[Execution]:
        """The first attempts at a test: one per project that runs it, with a second for repeats and twins."""
        key = summary.path, index
        if key not in self._first_attempts:
            test = summary.tests[index]
            self._first_attempts[key] = [
                execution
                for project in self._projects.get(summary.path, [])[: None if test.is_per_project else 1]
                for repeat in range(min(project.repeat_each, 2))
                for twin in range(1 + test.is_many)
                if (execution := self._first_attempt(project, summary, index, repeat, twin))
            ]
        return self._first_attempts[key]

    def _first_attempt(
        self, project: Project, summary: FileSummary, index: int, repeat: int, twin: int
    ) -> Execution | None:
        test = summary.tests[index]
        if test.profiles is not None and project.features[summary.path].isdisjoint(test.profiles):
            return None
        groups = summary.ancestors(test)
        execution = Execution(
            self.launch, project, summary, Routine("test", test.site), test, index, twin, repeat
        )
        path_conditions: list[Term] = []
        for condition in [condition for part in (*groups, test) for condition in part.skip_when]:
            settled = execution.condition(condition)
            if truth(settled):
                return None
            if truth(settled) is None and kinds(condition) & _PROJECT_KINDS:
                path_conditions.append(settled)
        if (test.regions and not _is_declared(execution, test)) or not _is_selected(execution, project):
            return None
        if self.launch.parallel_jobs:
            execution.ci_jobs = _selecting_jobs(execution)
            if not execution.ci_jobs:
                return None
        own = next((group.retries for group in reversed(groups) if group.retries is not None), test.retries)
        execution.retries = project.retries if own is None else retries_of(self.launch, Setting(value=own))
        execution.locks = self._held_locks(project, summary, index)
        execution.path_conditions = tuple(path_conditions)
        execution.job = (
            project,
            repeat,
            summary.path,
            test.workers,
            _unit(project, groups, (index, twin)),
        )
        if self.launch.runner.uses_xdist:
            execution.job = _scheduled_together(execution, test)
        return execution

    def _held_locks(self, project: Project, summary: FileSummary, index: int) -> frozenset[Term]:
        key = project, summary.path
        if key not in self._locks:
            self._locks[key] = self._locks_of_tests(project, summary) if has_locks(summary) else []
        return self._locks[key][index] if self._locks[key] else frozenset()

    def _locks_of_tests(self, project: Project, summary: FileSummary) -> list[frozenset[Term]]:
        """A job of Playwright's holds the locks of all its selected tests, also of the skipped ones."""
        asked = [asked_locks(self.launch, summary, test) for test in summary.tests]
        if self.launch.runner.configured_by != "playwright config":
            return asked
        jobs = [
            (test.workers, _unit(project, summary.ancestors(test), index))
            for index, test in enumerate(summary.tests)
        ]
        held: dict[Hashable, frozenset[Term]] = dict.fromkeys(jobs, frozenset())
        for index, test in enumerate(summary.tests):
            run = Execution(self.launch, project, summary, Routine("test", test.site), test, index)
            if asked[index] and _is_declared(run, test) and _is_selected(run, project):
                held[jobs[index]] |= asked[index]
        return [held[job] for job in jobs]


def _is_declared(run: Execution, test: Test) -> bool:
    conditions = (region.condition for region in test.regions if region.kind == "branch")
    return not any(truth(run.condition(condition)) is False for condition in conditions)


def _is_selected(run: Execution, project: Project) -> bool:
    if not project.looks_at_tests or run.test is None:
        return True
    path, declared = run.summary.path, [*run.summary.ancestors(run.test), run.test]
    file = relative(path, run.launch.root_dir)
    return project.runs_test(Candidate(project.name, path, file, run.titles()[1:], declared, run.launch.tags))


def _has_tests(launch: Launch, specs: list[FileSummary], project: Project) -> bool:
    return any(
        _is_selected(Execution(launch, project, summary, Routine("test", test.site), test, index), project)
        for summary in specs
        if project.runs_file(summary.path)
        for index, test in enumerate(summary.tests)
    )


def _selecting_jobs(run: Execution) -> frozenset[int]:
    return frozenset(
        number
        for number, launches in enumerate(run.launch.parallel_jobs)
        for launch in launches
        for project in launch.projects
        if project.name == run.project.name
        and project.runs_file(run.summary.path)
        and _is_selected(run, project)
    )


def _scheduled_together(run: Execution, test: Test) -> Hashable:
    """What xdist hands to a worker as one piece."""
    match run.launch.distribution:
        case "loadfile":
            return run.summary.path
        case "loadscope":
            return run.summary.path, test.group
        case "loadgroup" if test.affinity is not None:
            return "group", test.affinity
        case "each":
            return "worker", run.repeat
    return run.project, run.repeat, run.test_key


def _unit(project: Project, groups: list[Group], alone: Hashable) -> Hashable:
    """What the test shares a job with: its file, its outermost ordered group, or nothing."""
    if not project.is_fully_parallel and not any(group.mode == "parallel" for group in groups):
        return "file"
    return next((group.site for group in groups if group.mode in ("serial", "default")), alone)
