"""The folder that Playwright gives each attempt: which tests share one, and what exists in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from pwlint.conflicts.accesses import accesses_of
from pwlint.conflicts.files import is_in_test_folder
from pwlint.schedule.executions import Execution
from pwlint.schedule.schedule import Schedule
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.effects import FileEffect, are_exclusive
from pwlint.summary.file_summary import FileSummary
from pwlint.summary.paths import sanitised
from pwlint.summary.terms import Term
from pwlint.summary.visibility import Visibility

_SPEC_ENDING = re.compile(r"\.(?:spec|test)\.[cm]?[jt]sx?$")
_MOST_COMPARED = 20


@dataclass(frozen=True)
class FolderClash:
    """Two executions that get the folder `name`, because of their titles or of their projects' names."""

    first: Execution
    second: Execution
    name: str


def _folder_name(file: str, titles: Sequence[Term]) -> str | None:
    if not all(isinstance(title, str) for title in titles):
        return None
    if file.endswith(".py"):
        return re.sub(r"[\W_]+", "-", " ".join(map(str, [file, *titles])).lower()).strip("-")
    return f"{_SPEC_ENDING.sub('', file).replace('/', '-')}-{sanitised(' '.join(map(str, titles)))}"


def _folder_names(summary: FileSummary, _: Visibility) -> Iterator[str | None]:
    for test in summary.tests:
        titles = [*(group.title for group in summary.ancestors(test) if group.title), test.title]
        yield _folder_name(summary.path, titles)


def lookalike_tests(
    summaries: Sequence[FileSummary], visibility: Visibility
) -> list[list[tuple[FileSummary, int]]]:
    names = [visibility.ask(_folder_names, summary) for summary in summaries]
    repeated = {name for name, count in Counter(chain.from_iterable(names)).items() if name and count > 1}
    groups: dict[str | None, list[tuple[FileSummary, int]]] = {}
    for summary, own in zip(summaries, names, strict=True):
        for index, name in () if repeated.isdisjoint(own) else enumerate(own):
            if name in repeated:
                groups.setdefault(name, []).append((summary, index))
    return [group[:_MOST_COMPARED] for group in groups.values()]


def folder_clashes(
    schedule: Schedule, lookalikes: list[list[tuple[FileSummary, int]]]
) -> Iterator[FolderClash]:
    for group in lookalikes:
        for pair in combinations(group, 2):
            firsts, seconds = (schedule.attempts(*test) for test in pair)
            both = ((one, other) for one in firsts for other in seconds if one.project is other.project)
            for one, other in list(both)[:1]:
                # The very same title is an error of its own, which stops the file from loading.
                if one.titles() != other.titles() and not _are_alternatives(one, other) and _is_used(other):
                    file, *titles = other.titles()
                    yield FolderClash(one, other, _folder_name(str(file), titles) or "")
    for first, second in combinations(schedule.launch.projects, 2):
        names = first.name, second.name
        if not (isinstance(names[0], str) and isinstance(names[1], str)) or names[0] == names[1]:
            continue
        if sanitised(names[0]) == sanitised(names[1]) and first.output_dir == second.output_dir:
            for attempts in schedule.all_attempts():
                runs = {each.project: each for each in attempts}
                if first in runs and second in runs:
                    yield FolderClash(runs[first], runs[second], sanitised(names[1]))
                    break


def _is_used(run: Execution) -> bool:
    """pytest does not empty a test's folder, so it matters only when something is saved there."""
    if run.launch.runner.empties_test_folder or (
        run.launch.captures and run.test and run.test.is_per_project
    ):
        return True
    effects = (effect for each in run.summary.routines if run.index in each.tests for effect in each.effects)
    return any(isinstance(each, FileEffect) and is_in_test_folder(each.path) for each in effects)


def _are_alternatives(one: Execution, other: Execution) -> bool:
    if one.path_conditions and other.path_conditions:
        return True
    return bool(
        one.summary is other.summary
        and one.test
        and other.test
        and are_exclusive(one.test.regions, other.test.regions)
    )


def evidence_in_output(schedule: Schedule, visibility: Visibility) -> Site | None:
    """A capture option or a write that puts files in pytest's `--output`, unless nothing deletes that."""
    if all("delete_output_dir" in summary.fixtures for summary in schedule.summaries):
        return None
    runs = (run for attempts in schedule.all_attempts() for run in attempts)
    if schedule.launch.captures and any(run.test and run.test.is_per_project for run in runs):
        return next(iter(schedule.launch.captures.values())).site
    for each in accesses_of(
        schedule, visibility, FileEffect, lambda effect: effect.action in ("write", "append")
    ):
        if each.execution.project.output_dir in paths.folders_above(each.execution.path(each.effect.path)):
            return each.effect.site
    return None
