"""One run of one routine, and the values that it gives to the holes."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from msgspec.structs import replace

from pwlint.schedule.launches import Launch, Project
from pwlint.summary import paths
from pwlint.summary.file_summary import UNSET, FileSummary, Routine, Test
from pwlint.summary.operators import apply
from pwlint.summary.terms import LEFT_TO_THE_RUNNER, Hole, Op, Term, kinds, operation, record
from pwlint.workspace.paths import relative

_BY_RETRY = ("retry", "testFolder")
_NOT_YET = Hole("unknown")
_NAMES_A_SHARD = re.compile(r"SHARD|NODE_INDEX|JOB_INDEX|JOB_ID|PARALLEL_JOB")


def varies_by_retry(term: Term) -> bool:
    return not kinds(term).isdisjoint(_BY_RETRY)


@dataclass(eq=False, slots=True)
class Execution:
    """`test` is the test that it runs or serves, and `twin` tells two tests of one unknown loop apart.

    Executions with the same `job` run in order, in one process.
    """

    launch: Launch
    project: Project
    summary: FileSummary
    routine: Routine
    test: Test | None = None
    index: int = 0
    twin: int = 0
    repeat: int = 0
    retry: int = 0
    retries: int = 0
    job: Hashable = None
    locks: frozenset[Term] = frozenset()
    path_conditions: tuple[Term, ...] = ()
    """Conditions for running that depend on the project, and that the project does not settle."""
    filled: dict[Hashable, Term] = field(default_factory=dict)
    """The terms that have been worked out, shared with its retries."""
    ci_jobs: frozenset[int] = frozenset()
    """Which of the launch's `parallel_jobs` run it."""

    @property
    def test_key(self) -> tuple[str, int, int]:
        return self.summary.path, self.index, self.twin

    def is_attempt_of(self, other: Execution) -> bool:
        """Whether the two are attempts at one test, and differ at most in their retry."""
        return self.routine is other.routine and self.filled is other.filled and self.routine.kind == "test"

    def attempt(self, routine: Routine, project: Project, retry: int) -> Execution:
        """What runs on behalf of this first attempt at a test."""
        return Execution(
            self.launch, project, self.summary, routine, self.test, self.index, self.twin, self.repeat, retry,
            self.retries, self.job, self.locks, self.path_conditions, self.filled, self.ci_jobs,
        )  # fmt: skip

    def value(self, term: Term) -> Term:
        return self._filled(term, is_value=True)

    def condition(self, term: Term) -> Term:
        """Unlike a value, a condition does not assume that optional variables are unset."""
        return self._filled(term, is_value=False)

    def path(self, term: Term) -> Term:
        return paths.seen_from(self.launch.folder, self.value(term))

    def titles(self) -> list[Term]:
        if self.test is None:
            return []
        file = relative(self.summary.path, self.project.test_dir)
        titles = [
            *(group.title for group in self.summary.ancestors(self.test) if group.title),
            self.test.title,
        ]
        return [file, *(self._title(title) for title in titles)]

    def _title(self, title: Term) -> Term:
        # Playwright needs a title to be the same in every process, whatever it is made from.
        return title if isinstance(title, str) else operation("title", self.test_key)

    def _filled(self, term: Term, is_value: bool) -> Term:
        """As `substitute`, but a part that many effects share is worked out once."""
        if type(term) is not Op:
            if type(term) is not Hole:
                return term
            return self._fill_value(term) if is_value else self._fill(term)
        if term.traits and not term.traits & LEFT_TO_THE_RUNNER and not self.twin:
            return term
        key: Hashable = term, is_value, self.project
        if self.retry and varies_by_retry(term):
            key = key, self.retry
        filled = self.filled.get(key, _NOT_YET)
        if filled is _NOT_YET:
            args = [arg if type(arg) is str else self._filled(arg, is_value) for arg in term.args]
            filled = apply(term.name, *args)
            if type(filled) is Op:
                filled = self._fill_value(filled) if is_value else self._fill(filled)
            self.filled[key] = filled
        return filled

    def _fill_value(self, part: Hole | Op) -> Term:
        filled = self._fill(part)
        return self.launch.fill(filled) if type(filled) is Op else filled

    def _fill(self, part: Hole | Op) -> Term:
        if type(part) is Op:
            if part.name != "option":
                return part
            given = self.launch.settle(self.project.use.get(str(part.args[0]), UNSET).as_term())
            return part.args[1] if given is None else given
        if part.lifetime:
            return replace(part, serial=-part.serial) if self._is_twins(part) else part
        project = self.project
        match part.kind:
            case "title" if self.test:
                return self._title(self.test.title)
            case "titlePath":
                return operation("list", self.titles())
            case "testId":
                return operation("testId", (*self.test_key, project.name, self.repeat))
            case "testFolder":
                return operation("testFolder", (*self.test_key, project.name, self.repeat, self.retry))
            case "file":
                return self.summary.path
            case "line" if self.test:
                return operation("line", (self.test.site.file, self.test.site.start))
            case "project":
                return project.name
            case "retry":
                return self.retry
            case "retries":
                return self.retries
            case "repeat":
                return self.repeat
            case "outputDir":
                return project.output_dir
            case "testDir":
                return project.test_dir
            case "workers":
                return self.launch.workers or part
            case "sharding":
                shards = self.launch.shards
                return record({"current": Hole("shard"), "total": shards}) if shards > 1 else None
            case "env" if self.launch.shards > 1 and _NAMES_A_SHARD.search(part.origin):
                return Hole("shard")
        return self.launch.fill(part)

    def _is_twins(self, hole: Hole) -> bool:
        """Whether the loop that declares the test drew this value, so that its twin has another."""
        if (
            not self.twin
            or self.test is None
            or hole.lifetime != "module"
            or hole.origin != self.summary.path
        ):
            return False
        return any(region.repeats and region.serial < hole.serial for region in self.test.regions)
