"""What could hide an access or a launch from a run."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from pwlint.engine.analysis import Analysis
from pwlint.engine.coverage import Coverage
from pwlint.engine.reporting import Reporting
from pwlint.report import ReportedUnfollowed
from pwlint.schedule.schedule import Schedule
from pwlint.source import Site, Unfollowed

_MATCH_IT = "see `testDir` and `testMatch`, name its config with `--playwright-config`, or `exclude` the file"


def reported_unfollowed(
    analysis: Analysis, coverage: Coverage, reporting: Reporting
) -> Iterator[ReportedUnfollowed]:
    """One for each kind and name. An import that is a problem already is not named twice."""
    troubled = {problem.site for problem in analysis.problems if problem.kind == "import"}
    groups: dict[tuple[str, str], list[Unfollowed]] = {}
    for entry in _behind_named_tests(analysis, coverage).union(_idle_specs(analysis, coverage)):
        if not coverage.is_excluded(entry.site.file) and not (troubled and entry.site in troubled):
            groups.setdefault((entry.kind, entry.name), []).append(entry)
    firsts = ((min(group), len({entry.site for entry in group})) for group in groups.values())
    for first, count in sorted(firsts, key=lambda pair: (pair[0].kind == "spec", pair[0])):
        yield reporting.unfollowed(first, count)


def concerns(schedule: Schedule, coverage: Coverage) -> bool:
    """Whether a named file has a part in the launch."""
    launch = schedule.launch
    modules = set[str]().union(*(summary.modules for summary in schedule.summaries))
    starters = (
        launch.config or "",
        *launch.reporter_files,
        *(start.site.file for start in launch.invocations),
    )
    return any(map(coverage.is_named, (*starters, *modules)))


def _behind_named_tests(analysis: Analysis, coverage: Coverage) -> set[Unfollowed]:
    """Any test of a launch can be the other side of a named test's collision."""
    schedules = [schedule for schedule in analysis.schedules if concerns(schedule, coverage)]
    configs = {schedule.launch.config for schedule in schedules}
    declared = {schedule.config for schedule in coverage.rulebook.analysis_options().declarations.schedules}
    paths = {summary.path for schedule in schedules for summary in schedule.summaries}
    paths.update(*(analysis.hooks.get(schedule.launch, ()) for schedule in schedules))
    found = set(analysis.unfollowed if configs - declared else ())
    for summary in analysis.summaries:
        if (summary.path in paths or summary.path in configs) and not coverage.is_excluded(summary.path):
            if summary.path in declared:
                found.update(entry for entry in summary.unfollowed if entry.kind != "preset")
            else:
                found.update(summary.unfollowed)
    return found


def _idle_specs(analysis: Analysis, coverage: Coverage) -> Iterator[Unfollowed]:
    scheduled = {summary.path: summary for schedule in analysis.schedules for summary in schedule.summaries}
    run = {module for summary in scheduled.values() for module in summary.modules}
    idle = [summary.path for summary in analysis.summaries if summary.tests and summary.path not in run]
    idle += (path for path, kind in analysis.testless.items() if kind == "unmatched")
    for path in idle:
        if coverage.is_named(path) and not path.endswith(".py"):
            name = posixpath.relpath(path, coverage.options.cwd)
            message = (
                f"no project is known to run this file, so it is not checked for collisions; {_MATCH_IT}"
            )
            yield Unfollowed(Site(path, 0, 0), "spec", name, message)
