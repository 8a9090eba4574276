"""From a workspace to summaries and schedules."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pwlint.api.suite import Suite
from pwlint.engine.bdd.suites import BddSuites
from pwlint.engine.discovery import ASKS_FOR_A_PAGE, Discovery, Kind
from pwlint.engine.launching import Launcher, located
from pwlint.engine.limits import crowded_paths, intricate_patterns
from pwlint.engine.parallel_jobs import parallel_job_schedules
from pwlint.engine.python_suites import PythonSuites
from pwlint.engine.summarising import Progress, Summariser
from pwlint.engine.unmatched_declarations import unmatched_declarations
from pwlint.engine.workflow_files import workflows_of
from pwlint.options import Options
from pwlint.queries.configs import reporters_of
from pwlint.queries.jobs import Started
from pwlint.queries.suite_files import SuiteFiles
from pwlint.queries.workflows import Workflow
from pwlint.runners.sources import ProjectSources
from pwlint.schedule.building import build_launch
from pwlint.schedule.launches import DEFAULT_SPEC, Launch
from pwlint.schedule.schedule import Schedule
from pwlint.source import Problem, Site, Unfollowed
from pwlint.summary.file_summary import UNSET, Entry, FileSummary, Role
from pwlint.summary.memory import Memory
from pwlint.summary.pipelines import STATE_THE_LAUNCH
from pwlint.summary.terms import Hole, Term
from pwlint.summary.visibility import Visibility
from pwlint.workspace.versions import newest_playwright

_NOTE_ON_PYTEST = (
    "No pytest config was found, so a local run was assumed to have one process, Chromium and no reruns."
)
_SKIPPED = "its tests ask for a page, but its `test` is not imported from Playwright, so they are not checked"
_DEFAULTS = "Playwright's defaults"


class Analysis(Struct):
    """`summaries` are those of the files that have to do with Playwright.

    `testless` are the files that gave no test although nothing kept them from being read.
    `essential` are the traces of specs, features, steps, configs and the global `hooks` of each launch.
    """

    summaries: list[FileSummary]
    schedules: list[Schedule]
    problems: list[Problem]
    notes: list[str]
    workflows: list[Workflow]
    testless: dict[str, Kind]
    essential: list[FileSummary]
    hooks: dict[Launch, list[str]]
    unfollowed: list[Unfollowed]

    def suite(self, excused: frozenset[Site] = frozenset()) -> Suite:
        return Suite(self.summaries, self.schedules, excused, self.workflows)

    @property
    def workflow_files(self) -> set[str]:
        """The workflows, actions, scripts and pytest configs on the way to a test command."""
        steps = [step for workflow in self.workflows for job in workflow.jobs for step in job.steps]
        sites = [*(step.head for step in steps), *(each.site for step in steps for each in step.invocations)]
        launches = (schedule.launch for schedule in self.schedules)
        options = (launch.config or "" for launch in launches if launch.runner.configured_by == "flags")
        paths = {*(site.file for site in sites), *(workflow.path for workflow in self.workflows), *options}
        return paths - {""}


def analyse(
    sources: ProjectSources,
    summariser: Summariser,
    options: Options,
    progress: Progress | None,
    is_excluded: Callable[[str], bool] = lambda path: False,
) -> Analysis:
    discovery = Discovery(sources, is_excluded)
    declarations = replace(options.declarations, schedules=(), keeps_calls=bool(options.runs))
    candidates = options.playwright_configs or discovery.config_candidates()
    configs = summariser.summaries([Entry(path, "config") for path in candidates])
    if not options.playwright_configs:
        configs = discovery.configs(configs)
    workflows = workflows_of(sources.workspace, summariser.cache)
    launcher = Launcher(sources, options, configs, workflows.pipelines)
    launches = list(launcher.launches())
    hooks = {launch: list(_global_hooks(sources, launch)) for launch in launches}
    hook_paths = {path for paths in hooks.values() for path in paths}
    bdd = BddSuites(sources, summariser, options)
    of_cucumber = bdd.launches(launches)
    python = PythonSuites(sources, options, workflows.pipelines)
    kinds = discovery.modules(launches, options.paths)
    for path, kind in () if options.playwright_configs else python.test_files().items():
        kinds[path] = "excluded" if is_excluded(path) else kind
    roles: dict[str, Role] = {path: kind for path, kind in kinds.items() if kind in ("spec", "module")}
    roles.update(dict.fromkeys(sorted(hook_paths), "global"))
    for config in configs:
        roles.pop(config.path, None)
    launches += of_cucumber
    reporters = _reporter_options(sources, launches)

    def entry(path: str, role: Role) -> Entry:
        passed = reporters.get(path, ())
        return Entry(path, role, declarations, is_reporter=path in reporters, reporter_options=passed)

    entries = [entry(path, role) for path, role in roles.items()]
    entries = bdd.entries(python.with_surveys(entries, declarations), is_excluded)
    traced = {summary.path: summary for summary in summariser.summaries(entries, progress)}
    imported = {module for summary in (*configs, *traced.values()) for module in summary.modules}
    imported |= reporters.keys()
    imported -= {*traced, *(config.path for config in configs)}
    entries = [entry(path, "module") for path in sorted(imported) if kinds.get(path) == "if imported"]
    traced |= {summary.path: summary for summary in summariser.summaries(entries)}

    specs = [summary for summary in traced.values() if summary.tests and not summary.path.endswith(".py")]
    python_tests = [summary for summary in traced.values() if summary.tests and summary.path.endswith(".py")]
    files = frozenset(sources.workspace.files())
    for summary in traced.values():
        if any(routine.kind == "reporter" for routine in summary.routines):
            summary.playwright_version = newest_playwright(sources.workspace, summary.path)
    memory = summariser.memory
    memory.keep_only([*configs, *traced.values()])
    schedules = [
        Schedule(
            launch, specs, [traced[path] for path in hooks.get(launch, ()) if path in traced], files, memory
        )
        for launch in launches
    ]
    schedules += parallel_job_schedules(schedules, workflows.pipelines)
    scheduled = {summary.path for schedule in schedules for summary in schedule.summaries}
    folders = tuple(posixpath.dirname(config.path) + "/" for config in configs)
    strays = [
        summary for summary in specs if summary.path not in scheduled and not summary.path.startswith(folders)
    ]
    if options.playwright_configs:
        strays = []
    schedules += _default_schedules(sources, strays, options, memory)
    schedules += [
        Schedule(launch, python_tests, [], files, memory) for launch in python.launches(python_tests)
    ]
    named = tuple(f"{path.rstrip('/')}/" for path in options.paths or [options.cwd])
    assumed = sum(f"{summary.path}/".startswith(named) for summary in strays)
    notes = [_note_on_defaults(assumed, bool(configs))] if assumed else []

    if any(
        each.launch.runner.configured_by == "flags" and not each.launch.config and not each.launch.invocations
        for each in schedules
    ):
        notes.append(_NOTE_ON_PYTEST)
    relevant = [
        *configs,
        *bdd.used_configs(traced),
        *(summary for summary in traced.values() if summary.uses_playwright or summary.path in hook_paths),
    ]
    unread = [
        summary
        for summary in traced.values()
        if _may_hide_tests(sources, summary, bool(relevant))
        or (summary.problems and roles.get(summary.path) == "spec")
    ]
    essential = [
        *configs,
        *bdd.used_configs(traced),
        *(
            summary
            for summary in (*relevant, *unread)
            if summary.path in bdd.files or _is_run(sources, summary, roles.get(summary.path), bool(configs))
        ),
    ]
    # Summaries are kept between runs, so what depends on more than one file stands apart from them.
    crowded = Visibility((), frozenset(), memory).ask_each(crowded_paths, specs + python_tests)
    late = [
        *intricate_patterns(launches, discovery.code),
        *((summary.path, found) for summary, found in crowded),
        *(
            (path, Problem(Site(path, 0, 0), "skipped", _SKIPPED))
            for path in kinds
            if kinds[path] == "skipped"
        ),
    ]
    essential += [FileSummary(path, problems=[problem]) for path, problem in late]
    problems = {problem for summary in (*relevant, *unread, *essential) for problem in summary.problems}
    problems |= {*workflows.problems, *launcher.problems} if relevant or workflows.pipelines else set()
    problems |= bdd.problems if relevant else set()
    if relevant:
        problems.update(
            unmatched_declarations(sources.workspace, options.declarations.accesses, traced.values())
        )
    by_invocation = {each: schedule for schedule in schedules for each in schedule.launch.invocations}
    for each in (each for pipeline in workflows.pipelines for _, each in pipeline.pytest_commands()):
        each.runs_playwright = each in by_invocation and any(by_invocation[each].all_attempts())
    suites = {schedule: SuiteFiles(schedule, traced) for schedule in schedules}
    started = Started(
        {command: schedule.launch for command, schedule in by_invocation.items()}
        | dict([*launcher.unscheduled(), *python.unscheduled()]),
        {command: suites[schedule] for command, schedule in by_invocation.items()},
    )
    followed = [Workflow(pipeline, sources.workspace.root, started) for pipeline in workflows.pipelines]
    testless = _testless(
        {path: kinds[path] for path in kinds if path not in hook_paths}, [*configs, *traced.values()]
    )
    unfollowed = [*workflows.unfollowed, *launcher.unfollowed]
    unfollowed += _lost_launches(sources, [*workflows.problems, *launcher.problems], unfollowed)
    return Analysis(
        relevant, schedules, sorted(problems), notes, followed, testless, essential, hooks, unfollowed
    )


def _lost_launches(
    sources: ProjectSources, problems: Sequence[Problem], known: Sequence[Unfollowed]
) -> list[Unfollowed]:
    sites = {entry.site for entry in known}
    return [
        Unfollowed(
            problem.site,
            "launch",
            posixpath.relpath(problem.site.file, sources.workspace.root),
            f"{problem.message}, so its workers and shards are unknown; {STATE_THE_LAUNCH}",
        )
        for problem in problems
        if problem.kind == "launch" and problem.site not in sites
    ]


def _is_run(sources: ProjectSources, summary: FileSummary, role: Role | None, has_configs: bool) -> bool:
    """Whether the runner loads it. Beside a config, a name like a spec's may be another runner's."""
    if summary.tests or role in ("spec", "global"):
        return True
    is_playwrights = summary.uses_playwright or b"playwright" in sources.text(summary.path)
    if any(each.kind == "import" and "was not found" in each.message for each in summary.problems):
        is_playwrights = is_playwrights or bool(ASKS_FOR_A_PAGE.search(sources.text(summary.path)))
    return bool(DEFAULT_SPEC.search(summary.path)) and (is_playwrights or not has_configs)


def _testless(kinds: dict[str, Kind], summaries: Sequence[FileSummary]) -> dict[str, Kind]:
    """A file that another loads is a helper, whatever its name."""
    seen = {summary.path for summary in summaries if summary.tests or summary.problems or summary.settings}
    seen |= {module for summary in summaries for module in summary.modules if module != summary.path}
    foreign = {
        summary.path
        for summary in summaries
        if not summary.uses_playwright and DEFAULT_SPEC.search(summary.path)
    }
    return {
        path: "unit test" if kind == "module" and path in foreign else kind
        for path, kind in kinds.items()
        if path not in seen
    }


def _may_hide_tests(sources: ProjectSources, summary: FileSummary, has_suite: bool) -> bool:
    """Whether it may be Playwright code, for all that could be seen of it."""
    if not summary.problems or summary.uses_playwright:
        return False
    is_only_syntax = all(
        problem.kind == "syntax" and problem.site.file == summary.path for problem in summary.problems
    )
    return (
        not is_only_syntax
        or b"playwright" in sources.text(summary.path)
        or (has_suite and not summary.modules[1:])
    )


def _reporter_options(
    sources: ProjectSources, launches: Sequence[Launch]
) -> dict[str, tuple[tuple[str, Term], ...]]:
    """By reporter file. One summary serves all launches, so it gets only the values that they agree on."""
    given: dict[str, list[dict[str, Term]]] = {}
    for launch in launches:
        for name, options in reporters_of(launch) if launch.reporter_files else ():
            values = {key: launch.settle(option.as_term()) for key, option in (options.fields or {}).items()}
            for path in located(sources, launch, [name]):
                given.setdefault(path, []).append(values)
    return {
        path: tuple((key, _agreed([use.get(key) for use in uses])) for key in sorted(set().union(*uses)))
        for path, uses in given.items()
    }


def _agreed(values: Sequence[Term]) -> Term:
    return values[0] if len(set(values)) == 1 else Hole("unknown")


def _global_hooks(sources: ProjectSources, launch: Launch) -> Iterator[str]:
    listed = (
        setting for key in ("globalSetup", "globalTeardown") for setting in launch.settings[key].as_list()
    )
    return located(sources, launch, [launch.settle(setting.value) for setting in listed])


def _default_schedules(
    sources: ProjectSources, strays: Sequence[FileSummary], options: Options, memory: Memory
) -> Iterator[Schedule]:
    files = frozenset(sources.workspace.files() if strays else ())
    by_package: dict[str, list[FileSummary]] = {}
    for summary in strays:
        package = sources.resolver.package_folder(summary.path) or sources.workspace.root
        by_package.setdefault(package, []).append(summary)
    for folder, specs in by_package.items():
        launch = build_launch(Launch(_DEFAULTS, None, folder, UNSET, {}), folder, options.what_if)
        yield Schedule(launch, specs, [], files, memory)


def _note_on_defaults(count: int, has_configs: bool) -> str:
    assumed = f"{_DEFAULTS} were assumed: one project, several workers, no retries."
    if not has_configs:
        return f"No Playwright config was found, so {assumed}"
    return f"No config covers {count} of the spec files, so for them {assumed}"
