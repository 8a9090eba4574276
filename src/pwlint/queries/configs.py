"""A config over all its launches: its options, its retries and its destinations."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from pwlint.playwright_table import table
from pwlint.schedule.launches import Launch, Project
from pwlint.schedule.schedule import Schedule
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.file_summary import UNSET, Setting
from pwlint.summary.operators import substitute
from pwlint.summary.pipelines import is_settled
from pwlint.summary.terms import TODAY, Hole, Op, Term, concat, holes, is_known, truth

Level: TypeAlias = Literal["top", "project", "use", "reporter", "launchOptions", "contextOptions"]

_NOT_IN_USE: dict[Level, list[str]] = {
    "launchOptions": "args chromiumSandbox devtools downloadsPath executablePath slowMo".split(),
    "contextOptions": "recordHar recordVideo strictSelectors".split(),
}


@dataclass(frozen=True)
class Option:
    """One key as it is written. `known` are the keys that its level reads, and `holder` is the object.

    One that `is_passed_over` stands in an object that is used only when some variable is set.
    """

    key: str
    setting: Setting
    level: Level
    known: Sequence[str]
    holder: Setting
    launch: Launch
    reporter: str = ""
    is_passed_over: bool = False

    @property
    def is_unstable(self) -> bool:
        """Whether each process works its value out anew. A variable that the run is started with pins it."""
        value, assigned = self.setting.value, self.launch.assigned
        # The package's scripts are read only for a value that nothing else pins.
        return is_unstable(value, assigned) and is_unstable(
            _when_set(value, self.launch.given_variables()), assigned
        )

    @property
    def home(self) -> Level | None:
        """The level that would read it, if this one does not."""
        keys = table().config
        levels: dict[Level, list[str]] = {
            "top": keys.top,
            "project": keys.project,
            "use": keys.use,
            **_NOT_IN_USE,
        }
        return (
            None
            if self.key in self.known
            else next((level for level in levels if self.key in levels[level]), None)
        )


@dataclass(frozen=True)
class Destination:
    """Where a run writes. `order` is a reporter's place in the list, and -1 for test output.

    `file_name` is the name that the blob reporter is told to use in its folder.
    """

    name: str
    path: Term
    site: Site
    order: int
    kind: str = "results"
    is_folder: bool = True
    is_emptied_at_start: bool = False
    is_emptied_at_end: bool = False
    file_name: Term = None

    def holds(self, other: Destination) -> bool:
        return self.path == other.path or self.path in paths.folders_above(other.path)


def capture_modes(key: str) -> Sequence[str]:
    """Empty for an option that captures nothing."""
    return table().config.modes.get(key, ())


def capture_mode(launch: Launch, setting: Setting) -> Term:
    return launch.settle((setting["mode"] if setting.fields else setting).value)


def reporters_of(launch: Launch) -> Iterator[tuple[Term, Setting]]:
    """Each reporter's name or path, with its options."""
    for entry in launch.settings["reporter"].as_list():
        name, *options = entry.as_list() or [UNSET]
        yield launch.settle(name.value), options[0] if options else Setting(entry.site, fields={})


def has_only_built_in_reporters(launch: Launch) -> bool:
    known = (*table().config.reporters, "dot", "line", "list", "github", "null")
    return launch.runner.configured_by == "flags" or all(name in known for name, _ in reporters_of(launch))


def is_unstable(term: Term, assigned: Sequence[str]) -> bool:
    """Whether each process works it out anew. A variable that the first one sets pins it for the others."""

    def pinned(part: Hole | Op) -> Term:
        is_choice = isinstance(part, Op) and part.name == "?"
        tests = holes(part.args[0]) if isinstance(part, Op) and is_choice else ()
        return "" if any(hole.kind == "env" and hole.origin in assigned for hole in tests) else part

    drawn = (hole for hole in holes(substitute(term, pinned)) if hole != TODAY)
    return any(hole.kind in ("random", "clock") for hole in drawn)


def _when_set(term: Term, names: Sequence[str]) -> Term:
    """Takes the arms for variables that hold some text. A choice that turns on which text is left out."""

    def is_set(part: Hole | Op) -> bool:
        return isinstance(part, Hole) and part.kind == "env" and part.origin in names

    def arm(part: Hole | Op) -> Term:
        if not (isinstance(part, Op) and part.name == "?" and any(map(is_set, holes(part.args[0])))):
            return part
        verdict = truth(
            substitute(part.args[0], lambda test: concat([test, "set"]) if is_set(test) else test)
        )
        return "" if verdict is None else part.args[1 if verdict else 2]

    return substitute(term, arm)


class Config:
    def __init__(self, schedules: Sequence[Schedule]) -> None:
        self._schedules = schedules
        self.launches = [schedule.launch for schedule in schedules]

    def options(self) -> Iterator[Option]:
        for launch in self.launches:
            yield from _options(launch, launch.settings, "top", is_passed_over=False)
            for name, options in reporters_of(launch):
                known = table().config.reporters.get(str(name))
                for key, setting in (options.fields or {}).items():
                    if setting and known is not None:
                        yield Option(key, setting, "reporter", known, options, launch, str(name))

    def retrying_projects(self, launch: Launch) -> list[Project]:
        """Those in which a test has retries, by the config or by its groups."""
        schedule = self._schedules[self.launches.index(launch)]
        if not any(group.retries is not None for summary in schedule.summaries for group in summary.groups):
            return [project for project in launch.projects if project.retries]
        retried = {run.project for attempts in schedule.all_attempts() for run in attempts if run.retries}
        return [project for project in launch.projects if project in retried]

    def retry_sites(self, launch: Launch) -> list[Site]:
        """Where the retries of its tests come from: its projects' settings first, and then groups."""
        settings = [
            project.settings["retries"].site
            for project in self.retrying_projects(launch)
            if project.retries and "retries" in project.settings
        ]
        schedule = self._schedules[self.launches.index(launch)]
        for summary in schedule.summaries:
            has_own = any(group.retries_site for group in summary.groups)
            for index, test in enumerate(summary.tests if has_own else ()):
                sites = [group.retries_site for group in summary.ancestors(test) if group.retries_site]
                if sites and any(run.retries for run in schedule.attempts(summary, index)):
                    settings.append(sites[-1])
        return settings

    def may_retry(self, project_name: Term = None) -> bool:
        """Whether any launch may retry a test, of this project if one is named."""
        return any(self._may_retry_in(launch, project_name) for launch in self.launches)

    def _may_retry_in(self, launch: Launch, project_name: Term = None) -> bool:
        if (launch.settings.is_open and "retries" not in launch.forced) or "--retries" in launch.flags_seen:
            return True
        retrying = self.retrying_projects(launch)
        return any(
            project in retrying or not is_known(project.settings.get("retries", UNSET).as_term())
            for project in launch.projects
            if project_name in (project.name, None)
        )

    def has_idle_gate(self, launch: Launch) -> bool:
        """Whether its flaky gate meets no retries. A flag meets only those of the command that has it."""
        flag = launch.forced.get("failOnFlakyTests")
        sharing = [other for other in self.launches if flag in (None, other.forced.get("failOnFlakyTests"))]
        return bool(self.flaky_gate(launch)) and not any(map(self._may_retry_in, sharing))

    def flaky_gate(self, launch: Launch) -> bool | None:
        """None when it cannot be told."""
        setting = launch.flaky_gate
        may_be_hidden = launch.settings.is_open and not setting and launch.has("failOnFlakyTests")
        if "--fail-on-flaky-tests" in launch.flags_seen or may_be_hidden:
            return None
        return truth(setting.value)

    @staticmethod
    def destinations(launch: Launch) -> list[Destination]:
        is_emptied = "no:playwright" not in launch.flags.given.get("-p", ())
        found = [
            Destination(
                "`outputDir`",
                paths.normalise(project.output_dir),
                project.settings.get("outputDir", UNSET).site,
                -1,
                is_emptied_at_start=is_emptied,
            )
            for project in launch.projects
        ]
        place = _pytest_report if launch.runner.configured_by == "flags" else _playwright_report
        for order, (name, options) in enumerate(reporters_of(launch)):
            if not options.is_open and (destination := place(launch, str(name), options, order)):
                found.append(destination)
        return found


def _options(launch: Launch, holder: Setting, level: Level, *, is_passed_over: bool) -> Iterator[Option]:
    keys = table().config
    known = keys.top if level == "top" else keys.project if level == "project" else keys.use
    for key, setting in (holder.fields or {}).items():
        if setting:
            yield Option(key, setting, level, known, holder, launch, is_passed_over=is_passed_over)
    for project in holder["projects"].as_list() if level == "top" else ():
        yield from _options(launch, project, "project", is_passed_over=is_passed_over)
    if level != "use":
        yield from _options(launch, holder["use"], "use", is_passed_over=is_passed_over)
    for other in holder.passed_over:
        yield from _options(launch, other, level, is_passed_over=True)


def _pytest_report(launch: Launch, name: str, options: Setting, order: int) -> Destination | None:
    given, is_folder = options["outputFile"], name == "allure"
    return Destination(
        f"the {name} reporter's {'folder' if is_folder else 'file'}",
        paths.seen_from(launch.folder, launch.settle(given.value)),
        given.site,
        order,
        name,
        is_folder=is_folder,
        is_emptied_at_start=is_folder and "--clean-alluredir" in launch.flags.given,
    )


def _playwright_report(launch: Launch, name: str, options: Setting, order: int) -> Destination | None:
    """A variable is seen from the working folder, and an option from the config's."""
    home = posixpath.dirname(launch.config) if launch.config else launch.folder
    prefix = f"PLAYWRIGHT_{name.upper()}"

    def first_given(variables: Sequence[str], key: str) -> Term:
        if value := next(filter(None, (_variable(launch, variable) for variable in variables)), None):
            return paths.seen_from(launch.folder, value)
        value = launch.settle(options[key].value)
        return paths.seen_from(home, value) if value else None

    def at(path: Term, key: str, *, is_folder: bool) -> Destination:
        label = f"the {name} reporter's {'folder' if is_folder else 'file'}"
        site = (options[key] or options).site
        return Destination(label, path, site, order, name, is_folder=is_folder, is_emptied_at_end=is_folder)

    if name == "html":
        folder = first_given([f"{prefix}_OUTPUT_DIR", "PLAYWRIGHT_HTML_REPORT"], "outputFolder")
        return at(folder or f"{launch.package}/playwright-report", "outputFolder", is_folder=True)
    if name not in table().config.reporters:
        return None
    if file := first_given([f"{prefix}_OUTPUT_FILE"], "outputFile"):
        return at(file, "outputFile", is_folder=False)
    folder = first_given([f"{prefix}_OUTPUT_DIR"], "outputDir")
    file_name = _variable(launch, f"{prefix}_OUTPUT_NAME") or launch.settle(options["fileName"].value)
    if name != "blob":
        path = paths.normalise(paths.resolve([folder or home, file_name])) if file_name else None
        return at(path, "outputFile", is_folder=False) if path else None
    return replace(
        at(folder or f"{launch.package}/blob-report", "outputDir", is_folder=True),
        is_emptied_at_end=not _variable(launch, "PWTEST_BLOB_DO_NOT_REMOVE"),
        file_name=file_name or None,
    )


def _variable(launch: Launch, name: str) -> Term:
    """Reporters read it after the config has run."""
    if name in launch.reporter_variables:
        value = launch.settle(launch.reporter_variables[name])
        return None if value == Hole("env", origin=name) else value
    is_open = any(not is_settled(command.variables.get(name, "")) for command in launch.invocations)
    return Hole("env", origin=name) if is_open else launch.variables.get(name)
