"""A reporter as an actor: which results reach it, and which of them a name tells apart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from pwlint.queries.attachments import COME_ONCE, is_only_for
from pwlint.schedule.barriers import barriers
from pwlint.schedule.executions import Execution
from pwlint.schedule.schedule import Schedule
from pwlint.summary.effects import AnyEffect, Effect, FileEffect, KeyedStore, RecordEffect, Region
from pwlint.summary.file_summary import Routine
from pwlint.summary.operators import substitute
from pwlint.summary.terms import Hole, Op, Term, concat, holes, kinds, operation, operations, truth
from pwlint.workspace.versions import Feature, Version, has_feature

E = TypeVar("E", bound=Effect)

RESULT_KINDS = frozenset(
    "title titlePath testId file line project retry repeat status current attachmentName attachmentPath"
    " attachmentBody".split()
)
_LOOPS_OVER_RESULTS = frozenset({"attempts", "tests", "results"})
_NAMES_A_BRANCH = re.compile(r"BRANCH|^(?:GITHUB|CI_COMMIT)_(?:HEAD_|BASE_)?REF")
_ATTACHMENT_PATH = concat([Hole("outputDir"), "/", Hole("testFolder"), "/", Hole("attachmentFile")])


@dataclass(frozen=True)
class Export:
    """A copy, write or upload of one result's data. `missing` is what its destination lacks."""

    effect: Effect
    destination: Term
    missing: list[str]


class Reporter:
    """`schedules` are the launches that register it. With none, every axis exists."""

    def __init__(
        self,
        routine: Routine,
        effects: Sequence[AnyEffect],
        schedules: Sequence[Schedule],
        playwright_version: Version | None,
    ) -> None:
        self.routine = routine
        self.playwright_version = playwright_version
        self._effects = effects
        self._schedules = schedules

    def has(self, feature: Feature) -> bool:
        return has_feature(self.playwright_version, feature)

    def effects(self, kind: type[E]) -> Iterator[E]:
        return (effect for effect in self._effects if isinstance(effect, kind))

    @cached_property
    def _runs(self) -> list[list[Execution]]:
        runs = [
            [each for attempts in schedule.all_attempts() for each in attempts]
            for schedule in self._schedules
        ]
        return [each for each in runs if each]

    @cached_property
    def sees_overlap(self) -> bool:
        """Whether a test can begin before another has ended."""
        jobs = [list({run.job: run for run in runs}.values())[:50] for runs in self._runs]
        return not jobs or any(
            not any(barriers(one, other)) for runs in jobs for one in runs for other in runs
        )

    def confuses(self, name: Term, effect: Effect, titles_repeat: bool = False) -> list[str]:
        """The axes along which two results give the same name, where the effect runs for each.

        With `titles_repeat`, a bare title tells no tests apart, even where none is used twice yet.
        """
        loops = [loop for loop in effect.repetitions() if kinds(loop.condition) & _LOOPS_OVER_RESULTS]
        if "title" in kinds(name) and _is_for_one_suite(effect):
            return []
        name = substitute(name, lambda part: _ATTACHMENT_PATH if part == Hole("attachmentPath") else part)
        name = _without_attachment_index(name, effect)
        if not loops or ("current" in kinds(name) and not self.sees_overlap):
            return []
        # What is not known of a suite, such as its title, may tell its tests from those of the others.
        if _is_drawn_in(name, effect.repetitions()[0] if loops[0].is_over_own_tests else loops[0]):
            return []
        sees_retries = any("tests" not in kinds(loop.condition) for loop in loops)
        sees_retries = sees_retries and "results" not in kinds(name) and not _picks_an_attempt(effect)
        found = (
            [axis for runs in self._runs for axis in _axes_confused(name, runs)]
            if self._runs
            else _axes_lacking(name)
        )
        # A part picked out of a title may be a case's id.
        if titles_repeat and "title" in kinds(name) and not any(operations(name, "get")):
            # With the file, only the groups of one file can repeat it, and those are in view.
            found += [axis for axis in _axes_lacking(name) if axis == "test" and "file" not in kinds(name)]
        if "current" in kinds(name):
            found = ["test"] if "test" in found or "project" in found else []
        return [
            axis
            for axis in ("test", "project", "repeat", "retry")
            if axis in found and (sees_retries or axis != "retry")
        ]

    def confuses_in(self, store: KeyedStore) -> list[str]:
        """The same for the key of a store, with the keys that lead to its container."""
        keys = operation("list", [*_keys_to(store.within), store.key])
        return self.confuses(store.key if store.within is None else keys, store, titles_repeat=True)

    def exports(self) -> Iterator[Export]:
        for effect in self._effects:
            destination, content = _transfer(effect)
            is_chosen = any(
                kinds(each.condition) & {"carried", "counter", "index"}
                for each in effect.regions
                if not each.repeats
            )
            if destination is None or is_chosen or self._builds_on_earlier(effect, destination, content):
                continue
            is_static = isinstance(content, str) and effect.callee.startswith(
                ("fs.copy", "fs.cp", "fs.promises.c")
            )
            if is_static or not (kinds(destination) | kinds(content)) & RESULT_KINDS:
                continue
            missing = self.confuses(destination, effect)
            if _confuses_attachments(destination, effect):
                missing.append("attachment's position")
            is_per_run = any(
                (hole.lifetime and hole.kind not in ("index", "counter"))
                or (hole.kind == "env" and not _NAMES_A_BRANCH.search(hole.origin))
                for hole in holes(destination)
            )
            if isinstance(effect, RecordEffect) and effect.repetitions() and not is_per_run:
                missing.append("run")
            yield Export(effect, destination, missing)

    def _builds_on_earlier(self, write: Effect, destination: Term, content: Term) -> bool:
        """Whether the file is rewritten from all results so far, or its name is checked first."""
        is_open = any(isinstance(each.args[0], Hole) for each in operations(content, "some"))
        if not kinds(destination) & RESULT_KINDS and (
            is_open or kinds(content) & {"carried", "counter", *_LOOPS_OVER_RESULTS}
        ):
            return True
        if self._holds_its_group(write, destination, content):
            return True
        earlier = (each for each in self.effects(FileEffect) if each.serial < write.serial)
        return any(each.action == "read" and each.path == destination for each in earlier)

    def _holds_its_group(self, write: Effect, destination: Term, content: Term) -> bool:
        """Whether it lists the results so far that share its name, as a file for each spec does."""
        counted = {kind for each in operations(content, "some") for kind in kinds(each.args[0])}
        named_by = kinds(destination) & RESULT_KINDS
        is_grouped = any(
            store.may_merge and store.serial < write.serial and kinds(store.key) == named_by
            for store in self.effects(KeyedStore)
        )
        if "results" in counted and "testId" in named_by:
            return True
        return "attempts" in counted or (is_grouped and bool(counted or any(operations(content, "entry"))))


def _keys_to(container: Term) -> list[Term]:
    """A container that is not in view stands for itself, and may be another one in each pass."""
    if isinstance(container, Op) and container.name == "entry":
        return [container.args[1]]
    if isinstance(container, Op) and container.name == "get":
        return [*_keys_to(container.args[0]), container.args[1]]
    return [container]


def _is_for_one_suite(effect: Effect) -> bool:
    """Whether it repeats only for a single suite's own tests. A walk of the tree has a loop around that."""
    loops = list(effect.repetitions())
    return len(loops) == 1 and loops[0].is_over_own_tests


def _without_attachment_index(name: Term, effect: Effect) -> Term:
    """A position among one attempt's attachments starts again with the next attempt."""
    loops = list(effect.repetitions())
    loop = next((each for each in loops if "attachments" in kinds(each.condition)), None)
    # One loop over the attachments of many attempts counts on through all of them.
    if loop is None or sum(each.site == loop.site for each in loops) > 1:
        return name
    # At the end of the run, the index may be that of a list of tests.
    if effect.hook != "onTestEnd" and "testId" not in kinds(name):
        return name
    indexes = (hole for hole in holes(name) if hole.kind == "index" and hole.serial > loop.serial)
    innermost = max(indexes, key=lambda hole: hole.serial, default=None)
    return substitute(name, lambda part: 0 if part == innermost else part) if innermost else name


def _transfer(effect: AnyEffect) -> tuple[Term, Term]:
    if isinstance(effect, FileEffect) and effect.action == "write":
        return effect.path, effect.content
    if isinstance(effect, RecordEffect) and effect.action == "replace" and "key" in effect.identity:
        return concat([effect.collection, "/", effect.identity["key"]]), Hole("attachmentBody")
    return None, None


def _picks_an_attempt(effect: Effect) -> bool:
    """Whether it runs only for a certain retry, or only for a pass, which no other attempt follows."""
    return any(
        "retry" in kinds(region.condition)
        or truth(substitute(region.condition, lambda part: "failed" if part == Hole("status") else part))
        is False
        for region in effect.regions
        if region.kind == "branch"
    )


def _is_drawn_in(name: Term, loop: Region) -> bool:
    return any(
        hole.kind == "attachmentBody" or (hole.lifetime and hole.serial > loop.serial) for hole in holes(name)
    )


def _confuses_attachments(name: Term, effect: Effect) -> bool:
    loops = [loop for loop in effect.repetitions() if "attachments" in kinds(loop.condition)]
    name = substitute(
        name, lambda part: "" if isinstance(part, Op) and part.name in ("extname", "dirname") else part
    )
    return (
        bool(loops)
        and not is_only_for(effect, COME_ONCE)
        and "attachmentPath" not in kinds(name)
        and not _is_drawn_in(name, loops[-1])
    )


def _axes_lacking(name: Term) -> list[str]:
    has = kinds(name)
    if "testFolder" in has:
        return []
    tells = {
        "test": bool(has & {"testId", "titlePath"}) or has >= {"file", "line"},
        "project": bool(has & {"testId", "project"}),
        "retry": "retry" in has,
    }
    return [axis for axis, is_told in tells.items() if not is_told]


def _axes_confused(name: Term, runs: list[Execution]) -> set[str]:
    found: set[str] = set()
    seen: dict[Term, list[Execution]] = {}
    for run in runs:
        value = run.value(name)
        for other in seen.setdefault(value, [])[-5:]:
            if other.project is run.project:
                found.add("test" if other.test_key != run.test_key else "repeat")
            elif other.test_key == run.test_key and not (
                run.project.may_be_absent or other.project.may_be_absent
            ):
                found.add("project")
            elif other.test_key != run.test_key:
                found.add("test")
        seen[value].append(run)
        if run.retries and "retry" not in found:
            again = copy(run)
            again.retry = 1
            found.update(["retry"] if again.value(name) == value else [])
    return found
