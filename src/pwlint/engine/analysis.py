"""From a workspace to traces and schedules."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pwlint.engine.discovery import Discovery
from pwlint.engine.tracing import Progress, Tracer
from pwlint.knowledge import DeclaredSchedule
from pwlint.model.configs import reporters_of
from pwlint.model.launches import Launch, build_launch
from pwlint.model.memory import Memory
from pwlint.model.schedule import Schedule
from pwlint.options import Options
from pwlint.runners.sources import ProjectSources
from pwlint.source import Problem
from pwlint.trace.files import ENVIRONMENTS, UNSET, Entry, Trace
from pwlint.trace.terms import Term
from pwlint.workspace.versions import newest_playwright

_FLAGS = ("--retries", "--fail-on-flaky-tests")
_WHERE = {"laptop": "on a laptop", "CI": "on CI"}
_DEFAULTS = "Playwright's defaults"


@dataclass
class Analysis:
    """`traces` are those of the files that have to do with Playwright."""

    traces: list[Trace]
    schedules: list[Schedule]
    problems: list[Problem]
    notes: list[str]


def analyse(sources: ProjectSources, tracer: Tracer, options: Options, progress: Progress | None) -> Analysis:
    discovery = Discovery(sources.workspace)
    knowledge = replace(options.knowledge, schedules=())
    candidates = options.playwright_configs or discovery.config_candidates()
    configs = tracer.traces([Entry(path, "config") for path in candidates])
    if not options.playwright_configs:
        configs = discovery.configs(configs)
    launches = [launch for config in configs for launch in _launches(sources, config, options)]
    hooks = {launch: list(_global_hooks(sources, launch)) for launch in launches}
    hook_paths = {path for paths in hooks.values() for path in paths}
    paths = {*discovery.modules(launches), *hook_paths} - {trace.path for trace in configs}
    entries = [Entry(path, "global" if path in hook_paths else "module", knowledge) for path in sorted(paths)]
    traced = {trace.path: trace for trace in tracer.traces(entries, progress)}

    specs = [trace for trace in traced.values() if trace.tests]
    files = frozenset(sources.workspace.files())
    for trace in traced.values():
        if any(routine.kind == "reporter" for routine in trace.routines):
            trace.playwright_version = newest_playwright(sources.workspace, trace.path)
    memory = tracer.memory
    memory.keep_only([*configs, *traced.values()])
    schedules = [
        Schedule(launch, specs, [traced[path] for path in hooks[launch] if path in traced], files, memory)
        for launch in launches
    ]
    scheduled = {trace.path for schedule in schedules for trace in schedule.traces}
    folders = tuple(posixpath.dirname(config.path) + "/" for config in configs)
    strays = [trace for trace in specs if trace.path not in scheduled and not trace.path.startswith(folders)]
    if options.playwright_configs:
        strays = []
    schedules += _default_schedules(sources, strays, options, memory)
    named = tuple(f"{path.rstrip('/')}/" for path in options.paths or [options.cwd])
    assumed = sum(f"{trace.path}/".startswith(named) for trace in strays)
    notes = [_note_on_defaults(assumed, bool(configs))] if assumed else []

    relevant = [
        *configs,
        *(trace for trace in traced.values() if trace.uses_playwright or trace.path in hook_paths),
    ]
    unread = [trace for trace in traced.values() if _may_hide_tests(sources, trace, bool(relevant))]
    problems = sorted({problem for trace in (*relevant, *unread) for problem in trace.problems})
    return Analysis(relevant, schedules, problems, notes)


def _may_hide_tests(sources: ProjectSources, trace: Trace, has_suite: bool) -> bool:
    """Whether it may be Playwright code, for all that could be seen of it."""
    if not trace.problems or trace.uses_playwright:
        return False
    is_only_syntax = all(
        problem.kind == "syntax" and problem.site.file == trace.path for problem in trace.problems
    )
    return (
        not is_only_syntax
        or b"playwright" in sources.text(trace.path)
        or (has_suite and not trace.modules[1:])
    )


def _launches(sources: ProjectSources, config: Trace, options: Options) -> Iterator[Launch]:
    folder = posixpath.dirname(config.path)
    package = sources.resolver.package_folder(config.path) or folder
    name = posixpath.relpath(config.path, options.cwd)
    listed = (each for each in reversed(options.knowledge.schedules) if each.config == config.path)
    declared, flags = next(listed, DeclaredSchedule(config.path)), options.what_if
    what_if = replace(
        flags, workers=flags.workers or declared.workers, shards=flags.shards or declared.shards
    )
    flags_seen = _flags_seen(sources, package)
    for environment, variables in ENVIRONMENTS.items():
        settings = config.settings.get(environment, UNSET)
        launch = Launch(f"{name} {_WHERE[environment]}", config.path, folder, settings, variables)
        launch.has_backend_per_shard = declared.backend_per_shard
        launch.assigned, launch.flags_seen = config.assigned, flags_seen
        launch.reporter_files = frozenset(
            _located(sources, launch, [name for name, _ in reporters_of(launch)])
        )
        yield build_launch(launch, package, what_if)


def _flags_seen(sources: ProjectSources, package: str) -> frozenset[str]:
    workspace = sources.workspace
    workflows = (path for path in workspace.files() if path.endswith((".yml", ".yaml")) and "/.git" in path)
    texts = [
        sources.text(path)
        for path in (f"{package}/package.json", f"{workspace.root}/package.json", *workflows)
    ]
    return frozenset(flag for flag in _FLAGS if any(flag.encode() in text for text in texts))


def _global_hooks(sources: ProjectSources, launch: Launch) -> Iterator[str]:
    listed = (
        setting for key in ("globalSetup", "globalTeardown") for setting in launch.settings[key].as_list()
    )
    return _located(sources, launch, [launch.settle(setting.value) for setting in listed])


def _located(sources: ProjectSources, launch: Launch, specifiers: Sequence[Term]) -> Iterator[str]:
    for specifier in specifiers:
        if isinstance(specifier, str) and launch.config:
            relative = posixpath.relpath(posixpath.join(launch.folder, specifier), launch.folder)
            if found := sources.locate(f"./{relative}", launch.config):
                yield found


def _default_schedules(
    sources: ProjectSources, strays: Sequence[Trace], options: Options, memory: Memory
) -> Iterator[Schedule]:
    files = frozenset(sources.workspace.files() if strays else ())
    by_package: dict[str, list[Trace]] = {}
    for trace in strays:
        package = sources.resolver.package_folder(trace.path) or sources.workspace.root
        by_package.setdefault(package, []).append(trace)
    for folder, specs in by_package.items():
        yield Schedule(
            build_launch(Launch(_DEFAULTS, None, folder, UNSET, {}), folder, options.what_if),
            specs,
            [],
            files,
            memory,
        )


def _note_on_defaults(count: int, has_configs: bool) -> str:
    assumed = f"{_DEFAULTS} were assumed: one project, several workers, no retries."
    if not has_configs:
        return f"No Playwright config was found, so {assumed}"
    return f"No config covers {count} of the spec files, so for them {assumed}"
