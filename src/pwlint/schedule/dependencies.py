"""Which projects wait for which, and which of them only prepare for others."""

from __future__ import annotations

from itertools import chain

from pwlint.schedule.launches import Launch, Project
from pwlint.summary.file_summary import UNSET
from pwlint.summary.words import words_in


def needed_by(launch: Launch, chosen: list[Project], projects: list[Project]) -> list[Project]:
    needed: list[Project] = []
    for project in chain(chosen, needed):
        listed = [
            *project.settings.get("dependencies", UNSET).as_list(),
            project.settings.get("teardown", UNSET),
        ]
        wanted = [launch.settle(setting.value) for setting in listed if setting]
        needed += [other for other in projects if other.name in wanted and other not in needed]
    return needed


def only_prepares(launch: Launch, project: Project) -> bool:
    """Whether it is a setup project of the config, even where the launch runs none that depend on it."""
    others = launch.settings["projects"].as_list()
    needed = [launch.settle(name.value) for other in others for name in other["dependencies"].as_list()]
    # Where CI starts it by itself, nothing has to depend on it, and only its name tells.
    is_meant_so = project.name in needed or "setup" in words_in(str(project.name))
    return project.is_setup or (is_meant_so and _picks_its_files(launch, project))


def _picks_its_files(launch: Launch, project: Project) -> bool:
    top = launch.settings.fields or {}
    return any(project.settings.get(key) is not top.get(key) for key in ("testMatch", "testDir", "grep"))


def set_phases(launch: Launch, projects: list[Project]) -> None:
    """A project starts after those it depends on, and a teardown after all that depend on its setup."""
    by_name = {project.name: project for project in projects}
    waits: dict[Project, list[Project]] = {project: [] for project in projects}
    for project in projects:
        for name in project.settings.get("dependencies", UNSET).as_list():
            if (earlier := by_name.get(launch.settle(name.value))) is not None:
                waits[project].append(earlier)
                earlier.is_dependency = True
                earlier.is_setup |= _prepares(launch, earlier, project)
    for setup in projects:
        if (teardown := by_name.get(launch.settle(setup.settings.get("teardown", UNSET).value))) is not None:
            teardown.is_dependency = teardown.is_setup = True
            waits[teardown] += _with_dependants(setup, waits, teardown)
    for _ in projects:
        for project, earlier_ones in waits.items():
            project.phase = max((earlier.phase + 1 for earlier in earlier_ones), default=0)


def _with_dependants(setup: Project, waits: dict[Project, list[Project]], but: Project) -> list[Project]:
    found = [setup]
    for project in found:
        found += [each for each in waits if project in waits[each] and each not in found and each is not but]
    return found


def _prepares(launch: Launch, earlier: Project, later: Project) -> bool:
    """Otherwise the dependency only puts ordinary tests in order."""
    takes_tagged_tests = any(tag in other.grep_invert for tag in later.grep for other in launch.projects)
    if takes_tagged_tests:
        # Its copy of a project waits for that project's setup too, which the original marks.
        return False
    return _picks_its_files(launch, earlier) or earlier.may_be_absent
