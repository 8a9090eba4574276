"""Files outside a test's own folder, and when one execution's file is lost to another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.after_failure import file_after_failure
from pwlint.conflicts.pairing import Pair, clearest
from pwlint.conflicts.policies import is_ordinary
from pwlint.conflicts.resources import (
    AfterFailure,
    Conflict,
    Resource,
    Shown,
    Sides,
    Verdict,
    held_apart,
    is_written_once,
    overlaps,
)
from pwlint.conflicts.subjects import Layer
from pwlint.conflicts.uniqueness import names_a_test
from pwlint.schedule.barriers import Barrier, are_in_series
from pwlint.schedule.executions import Execution
from pwlint.source import Note, Site
from pwlint.summary import paths
from pwlint.summary.effects import NEVER, Effect, FileEffect
from pwlint.summary.terms import Term, describe, holes, kinds, literals

FileAccess = Access[FileEffect]

_ALLURE_FILES = ("environment.properties", "environment.xml", "categories.json", "executor.json")
CHANGES = ("write", "append", "delete")
_TAKE_A_LOGIN = ("storageState", "storage_state")
INDEXES = frozenset({"parallelIndex", "workerIndex"})
_OWN_NAMES = INDEXES | {"testFolder", "testId"}
_RENAMES = (".rename", ".renameSync", ".replace")


@dataclass
class Marks:
    """What a launch's files know of their writes.

    `locked` ones follow a file lock, and `if_missing` ones a look at whether the file is there.
    Those `on_failure` still happen once the test has failed.
    `listed` ones are followed by a listing of their folder, which is a look at the file.
    `relays` are those of helpers that get a worker's index from some callers only.
    """

    locked: set[FileEffect] = field(default_factory=set)
    if_missing: set[FileEffect] = field(default_factory=set)
    on_failure: set[FileEffect] = field(default_factory=set)
    listed: set[FileEffect] = field(default_factory=set)
    relays: set[Site] = field(default_factory=set)


@dataclass(eq=False, kw_only=True)
class SharedFile(Resource[FileEffect]):
    """A path outside the tests' own folders that something writes or deletes."""

    marks: Marks
    wipe: Conflict[FileEffect] | None = None
    """Its `second` deletes this folder while its `first` has a file in it."""

    def site_of(self, pair: Pair[FileEffect]) -> Site:
        """The place to change."""
        write = pair.second.effect
        is_callers_choice = write.site in self.marks.relays and kinds(self.address) & INDEXES
        return write.named_at if is_callers_choice and write.named_at else pair.site

    @property
    def name(self) -> str:
        text = describe(self.address)
        return text.removeprefix(self.launch.folder + "/")

    @property
    def common_calls(self) -> frozenset[tuple[Site, ...]] | None:
        """The calls that lead to its writes, if a helper makes them all. Its other files have the same."""
        chains = frozenset(each.effect.chain for each in self.writers)
        return chains if all(chains) else None

    @property
    def reads(self) -> Uses:
        return self.doing("read", "check")

    def doing(self, *actions: str) -> list[FileAccess]:
        return [each for each in self.accesses if each.effect.action in actions]

    @cached_property
    def writers(self) -> list[FileAccess]:
        locked, if_missing = self.marks.locked, self.marks.if_missing
        writers = [
            each for each in self.accesses if each.effect.action == "write" and each.effect not in locked
        ]
        if if_missing.isdisjoint([each.effect for each in writers]):
            return writers
        first_phase = min(map(_phase, writers))
        if self.address in self.context.schedule.files and not self.doing("delete"):
            return [write for write in writers if write.effect not in if_missing]
        # Code that writes only a missing file does nothing once a setup has made it.
        return [
            each
            for each in writers
            if each.effect not in if_missing
            or (
                _phase(each) == first_phase and not _is_reference(each.effect) and not _is_atomic(each.effect)
            )
        ]

    @cached_property
    def is_read_back(self) -> bool:
        """Whether it is input or scratch space, and not evidence that someone looks at after the run."""
        if any(write.effect in self.marks.listed for write in self.writers):
            return True
        written = {each.execution.routine: each.effect.serial for each in reversed(self.writers)}
        return bool(self.doing("read", "check")) or any(
            each.effect.serial > written.get(each.execution.routine, each.effect.serial)
            for each in self.doing("delete")
        )

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        yield from (self.loss, self.loss_to_replacement, self.wipe, *self.unordered_reads, self.removal)

    @cached_property
    def removal(self) -> Conflict[FileEffect] | None:
        """Its `second` deletes the file while its `first` needs to read it."""
        deletes = [use for use in self.doing("delete") if use.effect.deletes_all]
        if not deletes or self.loss or self.wipe or any(self.unordered_reads):
            return None
        return self.race(self._needed_reads, deletes, "deleted-while-read")

    @property
    def _needed_reads(self) -> list[FileAccess]:
        """Those by code that neither looks first, nor catches a failure, nor holds a file lock."""
        checking = {check.execution.routine for check in self.doing("check")}
        return [
            read
            for read in self.doing("read")
            if read.execution.routine not in checking
            and not any(region.kind == "try" for region in read.effect.regions)
            and not any(getattr(effect, "action", "") == "lock" for effect in read.execution.routine.effects)
        ]

    @cached_property
    def loss(self) -> Conflict[FileEffect] | None:
        """A conflict in which one execution replaces what another still needs."""
        if not (pair := self._losing_pair()):
            return None
        if not self.is_read_back:
            sides = Sides(self.writers, self.writers, _loses_evidence)
            return self.conflict(pair, "overwrite", "overwritten", sides)
        users = [*self.writers, *self.doing("read")]
        sides = Sides(users, self.writers, lambda other: other.overlaps or self._outlives_its_writer(other))
        return self.conflict(pair, "overwrite", "read-back", sides)

    def _losing_pair(self) -> Pair[FileEffect] | None:
        losers = self.writers
        if are_of_one_test([write.execution for write in self.writers]):
            # Its attempts run in turn, so all that can be lost is the evidence of one that failed.
            losers = [write for write in self.writers if write.effect in self.marks.on_failure]
            if not losers or not any(write.execution.retry for write in self.writers):
                return None
        if self._describes_the_run:
            return None
        if not self.is_read_back:
            return clearest(filter(_loses_evidence, self.pairing.pairs(losers, self.writers)), _breadth)
        pairs = list(self.pairing.pairs(self.writers, self.writers))
        if found := clearest(each for each in pairs if each.overlaps or self._outlives_its_writer(each)):
            return found
        if not any(pair.axis != "retry" for pair in pairs):
            return None
        return clearest(
            each for each in self.pairing.pairs(self.doing("read"), self.writers) if each.overlaps
        )

    @property
    def _describes_the_run(self) -> bool:
        """Whether it is one of the files in which Allure is told about the run, alike by every worker."""
        is_per_worker = all(each.execution.routine.kind != "test" for each in self.writers)
        return is_per_worker and paths.basename(self.address) in _ALLURE_FILES

    def _outlives_its_writer(self, pair: Pair[FileEffect]) -> bool:
        """Two projects write it, and it is first read when both have ended."""
        one, other = pair.first.execution.project, pair.second.execution.project
        readers = self.doing("read", "check")
        is_read_later = bool(readers) and all(each.execution.project.phase > one.phase for each in readers)
        return pair.axis == "project" and one.phase == other.phase and is_read_later

    @cached_property
    def loss_to_replacement(self) -> Conflict[FileEffect] | None:
        """A worker writes its slot's file once, and so does the worker that replaces it after a failure."""
        if not self.pairing.is_per_slot or self.pairing.is_per_process or self.is_read_back:
            return None
        for write in self.writers:
            if write.execution.routine.kind in ("worker", "group") and self._is_written_again(write):
                return self.conflict(Pair(write, write, "worker", overlaps=False), "overwrite", "slot-reused")
        return None

    @property
    def unordered_reads(self) -> Iterator[Conflict[FileEffect] | None]:
        """The reads by tests that nothing makes wait for a writer."""
        # A file that is in the repository is there before any test writes it.
        if (
            kinds(self.address)
            or not self.writers
            or self.address in self.context.schedule.files
            or self.loss
        ):
            return
        is_optional = {check.execution.routine for check in self.doing("check")}
        for read in self.doing("read"):
            run, is_guarded = read.execution, any(region.kind == "try" for region in read.effect.regions)
            if run.routine.kind == "test" and run.routine not in is_optional and not is_guarded:
                if not any(_comes_first(write.execution, run) for write in self.writers):
                    pair = Pair(self.writers[0], read, "test", overlaps=False)
                    yield self.conflict(pair, "order", "file-not-written")

    def why_safe(self) -> Verdict:
        owner, is_per_slot = (
            self.context.owner_of(self.address),
            self.has("parallelIndex") and not self.has("workerIndex"),
        )
        if self.names_its_test:
            return Verdict("cold", "per-test")
        if owner == "unknown":
            return Verdict("unresolved", "unresolved")
        if is_written_once(self.writes, self.reads) and not is_per_slot:
            return Verdict("cold", "written-once")
        if owner == "worker" and (self.is_read_back or not is_per_slot):
            return Verdict("cold", "per-worker")
        replacing = self.writers or ([] if self.doing("write") else self.doing("delete"))
        changes = [*replacing, *self.doing("append")]
        if overlaps(changes, self.doing("read"), self.pairing, only_others=True).within_run:
            return Verdict("unseen", "changed-while-read")
        found = overlaps(self.writes, self.reads, self.pairing)
        if found.within_run:
            return Verdict("warm", "nothing-lost", [self._own_guard()])
        return held_apart(self.launch, found.barriers)

    def _own_guard(self) -> Barrier:
        """Why executions that do overlap lose nothing."""
        unguarded = set(self.writers)
        if guarded := [write for write in self.doing("write") if write not in unguarded]:
            return Barrier("file-lock", guarded[0].effect.site)
        if appends := self.doing("append"):
            return Barrier("appends", appends[0].effect.site)
        return Barrier("not-needed", self.accesses[0].effect.site)

    def _is_written_again(self, first: FileAccess) -> bool:
        """By a retry, for another spec, or for the tests that are left."""
        run, summary = first.execution, first.execution.summary
        others = (each.execution for each in self.writers)
        if any(other.retry != run.retry or other.summary is not summary for other in others):
            return True
        return kinds(first.effect.path).isdisjoint(("title", "titlePath", "testId")) and any(
            index > run.index
            and True not in summary.tests[index].skip_when
            and not are_in_series(summary, run.index, index)
            for index in run.routine.tests
        )

    @property
    def names_its_test(self) -> bool:
        return all(names_a_test(effect.path) for effect in {each.effect for each in self.accesses})

    @property
    def is_latent(self) -> bool:
        """Whether one more test, project or worker would collide here."""
        if not self.writers or self.names_its_test or self.pairing.is_per_process or self.pairing.is_per_slot:
            return False
        return any(is_ordinary(write) and not _is_named_by_its_only_run(write) for write in self.writers)

    @property
    def _is_login(self) -> bool:
        return any(use.effect.callee.endswith(_TAKE_A_LOGIN) for use in self.accesses)

    @property
    def kind(self) -> str:
        return (
            "saved login" if self._is_login else "file" if self.doing("write", "append") else "deleted path"
        )

    @property
    def layer(self) -> Layer:
        return "identity" if self._is_login else "filesystem"

    def title(self, shown: Shown) -> str:
        return shown(self.address)

    @property
    def remedy(self) -> str:
        writing = {write.execution.routine for write in self.writes}
        is_for_others = any(read.execution.routine not in writing for read in self.doing("read"))
        return "write-once" if is_for_others or self._is_login else "own-file"

    @property
    def notes(self) -> list[Note]:
        return [Note(self.wipe.first.effect.site, "keeps a file there")] if self.wipe else []

    @property
    def after_failure(self) -> AfterFailure:
        return file_after_failure(self.writes)


def _is_named_by_its_only_run(write: FileAccess) -> bool:
    """A test that uses none of pytest-playwright's browsers runs once, however many there are."""
    test = write.execution.test
    return (
        test is not None
        and not test.is_per_project
        and bool(kinds(write.effect.path) & {"title", "titlePath"})
    )


def are_of_one_test(runs: Sequence[Execution]) -> bool:
    return all(run.is_attempt_of(runs[0]) for run in runs)


def _comes_first(writer: Execution, reader: Execution) -> bool:
    if writer.routine.kind == "run" or writer.project.phase < reader.project.phase:
        return True
    if writer.routine.kind != "test" and writer.summary is reader.summary:
        return True
    if writer.job == reader.job:
        return writer.index <= reader.index
    projects, launch = reader.launch.projects, reader.launch
    places = [(projects.index(each.project), each.summary.path, each.index) for each in (writer, reader)]
    has_one_worker = launch.workers == 1 or (writer.project is reader.project and reader.project.workers == 1)
    return has_one_worker and launch.shards == 1 and places[0] <= places[1]


def _loses_evidence(pair: Pair[FileEffect]) -> bool:
    kinds_of_routine = {pair.first.execution.routine.kind, pair.second.execution.routine.kind}
    if kinds_of_routine & {"load", "run"}:
        # What is written before the tests start is a blank or a default.
        return pair.overlaps
    return pair.axis != "retry" or pair.first.effect.runs_on_failure


def _breadth(each: FileAccess) -> int:
    """A hook takes part in the collisions of many tests, so blaming it gives one finding for them all."""
    scope = {"test": 0, "group": 1}.get(each.execution.routine.kind, 2)
    return 3 * scope + ("body", "setup", "teardown").index(each.effect.phase)


def _phase(each: FileAccess) -> int:
    return -1 if each.execution.routine.kind == "run" else each.execution.project.phase


def _is_atomic(write: FileEffect) -> bool:
    """Whether it moves a finished file of its own into place, so that no reader sees half of one."""
    is_move = write.callee.endswith(_RENAMES)
    return is_move and any(hole.lifetime or hole.kind in _OWN_NAMES for hole in holes(write.content))


def _is_reference(write: FileEffect) -> bool:
    """Whether a missing file gets the same content from anyone, or is recorded by a test that then fails."""
    is_constant = write.content is not None and not kinds(write.content)
    return is_constant or any(region.kind == "branch" and region.resumes == NEVER for region in write.regions)


def is_in_test_folder(path: Term) -> bool:
    return "testFolder" in kinds(path) and not any(".." in text for text in literals(path))
