"""Notes on the files that look like tests but gave none."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence

from pwlint.api.wording import listing
from pwlint.engine.analysis import Analysis
from pwlint.engine.coverage import Coverage
from pwlint.engine.discovery import Kind

_MOST_NAMES = 3
_ALWAYS: dict[Kind, str] = {
    "spec": "A Playwright config matches {files}, but no test could be seen there. "
    "Tests that a package declares, or that come from data read at run time, are not checked.",
    "other runner": "A Playwright config matches {files}, written for another test runner and not checked.",
}
_WITHOUT_A_SUITE: dict[Kind, str] = {
    "unmatched": "No Playwright config matches {files}, so the tests there are not checked. "
    "See `testDir` and `testMatch`.",
    "unit test": "The tests in {files} do not use Playwright.",
    "excluded": "`exclude` leaves out {files}.",
}


def notes_on_unseen(
    analysis: Analysis, coverage: Coverage, has_tests: bool, is_withheld: Callable[[str], bool]
) -> Iterator[str]:
    cwd = coverage.options.cwd
    importers = (summary for summary in analysis.summaries if coverage.is_named(summary.path))
    if paths := sorted({path for summary in importers for path in summary.modules if is_withheld(path)}):
        yield (
            f"The values in {_listed(paths, cwd)} are unknown: "
            "files that git ignores, and files outside the project, are not read."
        )
    for kind, note in (_ALWAYS if has_tests else _ALWAYS | _WITHOUT_A_SUITE).items():
        is_asked = coverage.is_within if kind == "excluded" else coverage.is_named
        if paths := [path for path, each in analysis.testless.items() if each == kind and is_asked(path)]:
            yield note.format(files=_listed(paths, cwd))
    if (
        has_tests
        or any(summary.tests for summary in analysis.summaries)
        or {*_ALWAYS, "unmatched"} & {*analysis.testless.values()}
    ):
        return
    launches = {each.launch.config: each.launch for each in reversed(analysis.schedules)}
    for config, launch in launches.items():
        is_playwrights = launch.runner.configured_by == "playwright config"
        if config and is_playwrights and coverage.is_named(config) and not analysis.problems:
            folders = _listed(sorted({project.test_dir for project in launch.projects}), cwd)
            yield f"{_listed([config], cwd)} looks for tests in {folders}, and none were recognised there."


def _listed(paths: Sequence[str], cwd: str) -> str:
    names = [f"`{posixpath.relpath(path, cwd)}`" for path in paths[:_MOST_NAMES]]
    names += [f"{len(paths) - _MOST_NAMES:,} more"] if len(paths) > _MOST_NAMES else []
    return listing(names)
