"""The launches of each config: outside CI, and on CI as its workflows start it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from pwlint.declarations import DeclaredSchedule
from pwlint.options import Options, WhatIf
from pwlint.queries.configs import reporters_of
from pwlint.runners.sources import ProjectSources
from pwlint.schedule.building import build_launch
from pwlint.schedule.flags import Flags, known_variables, read_flags
from pwlint.schedule.launches import Launch
from pwlint.schedule.selection import selection_of
from pwlint.source import Problem, Unfollowed
from pwlint.summary.file_summary import ENVIRONMENTS, UNSET, FileSummary, Setting
from pwlint.summary.pipelines import Invocation, Job, Pipeline, readable
from pwlint.summary.terms import Hole, Term
from pwlint.workspace.paths import join
from pwlint.workspace.positions import Positions
from pwlint.workspace.versions import has_feature, newest_playwright

_WHERE = {"laptop": "outside CI", "CI": "on CI"}
_FLAGS = ("--retries", "--fail-on-flaky-tests")
_MOST_LAUNCHES = 40


def config_of(invocation: Invocation, configs: Mapping[str, FileSummary]) -> FileSummary | None:
    given = join(invocation.cwd, read_flags(invocation.args).last("--config") or ".")
    in_folder = (f"{given}/playwright.config.{ending}" for ending in ("ts", "js", "mts", "mjs", "cts", "cjs"))
    return next((configs[path] for path in (given, *in_folder) if path in configs), None)


def environment_of(invocation: Invocation) -> str:
    """A step that empties or unsets `CI` gets what a run outside CI does."""
    return "laptop" if invocation.variables.get("CI") == "" else "CI"


def located(sources: ProjectSources, launch: Launch, specifiers: Sequence[Term]) -> Iterator[str]:
    folder = posixpath.dirname(launch.config or "")
    for specifier in specifiers:
        if isinstance(specifier, str) and launch.config:
            if found := sources.locate(
                f"./{posixpath.relpath(join(folder, specifier), folder)}", launch.config
            ):
                yield found


def apply_declared_schedule(launch: Launch, options: Options, shards: int | None = None) -> WhatIf:
    """Gives the workers and shards to assume. The what-if flags win over the settings."""
    listed = (
        schedule for schedule in reversed(options.declarations.schedules) if schedule.config == launch.config
    )
    declared, asked = next(listed, DeclaredSchedule("")), options.what_if
    launch.has_backend_per_shard = declared.backend_per_shard
    return replace(
        asked, workers=asked.workers or declared.workers, shards=asked.shards or declared.shards or shards
    )


class Launcher:
    def __init__(
        self,
        sources: ProjectSources,
        options: Options,
        configs: Sequence[FileSummary],
        pipelines: Sequence[Pipeline],
    ) -> None:
        self._sources = sources
        self._options = options
        self._configs = {config.path: config for config in configs}
        self._pipelines = pipelines
        self._positions = Positions(sources.workspace)
        self.problems: set[Problem] = set()
        self.unfollowed: set[Unfollowed] = set()

    def launches(self) -> Iterator[Launch]:
        starts: dict[str, list[tuple[Pipeline, Job, Invocation]]] = {path: [] for path in self._configs}
        for pipeline in self._pipelines:
            for job in pipeline.jobs:
                for each in (each for step in job.steps for each in step.tests if each.tool == "test"):
                    if config := config_of(each, self._configs):
                        starts[config.path].append((pipeline, job, each))
                    elif read_flags(each.args).last("--config") and not self._options.playwright_configs:
                        self.problems.add(
                            Problem(each.site, "launch", "the config of this command was not found")
                        )
        merging = self._merging_configs()
        for path, config in self._configs.items():
            if path in merging and not starts[path]:
                continue
            yield self._build(self._plain(config, "laptop", [command for _, _, command in starts[path]]))
            if starts[path]:
                yield from self._started(config, starts[path])
            else:
                shards = max((pipeline.shards_seen for pipeline in self._pipelines), default=1)
                yield self._build(self._plain(config, "CI"), shards if shards > 1 else None)

    def unscheduled(self) -> Iterator[tuple[Invocation, Launch]]:
        """The commands that write where a launch does, and add no tests: merges, listings and reruns."""
        for pipeline in self._pipelines:
            for job, command in pipeline.all_invocations():
                if command.tool == "merge" and "--config" not in read_flags(command.args).given:
                    yield command, self._merge_without_config(command)
                elif command.tool in ("merge", "list") or (command.tool == "test" and command.is_rerun):
                    if config := config_of(command, self._configs):
                        yield command, self._from_command(config, [(pipeline, job, command)])

    def _merge_without_config(self, command: Invocation) -> Launch:
        settings = Setting(fields=read_flags(command.args).settings(command.site, command.cwd))
        variables = known_variables(command.variables)
        launch = Launch("merge-reports", None, command.cwd, settings, variables, invocations=[command])
        package = self._sources.resolver.package_folder(command.cwd) or command.cwd
        return build_launch(launch, package, WhatIf())

    def _merging_configs(self) -> set[str]:
        """Those that `merge-reports` is given, and that say nothing about running tests."""
        steps = (step for pipeline in self._pipelines for job in pipeline.jobs for step in job.steps)
        merges = (each for step in steps for each in step.invocations if each.tool == "merge")
        configs = (config_of(each, self._configs) for each in merges)
        return {
            config.path
            for config in filter(None, configs)
            if not posixpath.basename(config.path).startswith("playwright.config.")
            and all(
                (each.fields or {}).keys() <= {"reporter", "testDir"} for each in config.settings.values()
            )
        }

    def _plain(self, config: FileSummary, environment: str, on_ci: Sequence[Invocation] = ()) -> Launch:
        name = f"{posixpath.relpath(config.path, self._options.cwd)} {_WHERE[environment]}"
        settings, folder = config.settings.get(environment, UNSET), posixpath.dirname(config.path)
        launch = Launch(name, config.path, folder, settings, ENVIRONMENTS[environment])
        launch.reporter_variables = config.reporter_variables.get(environment, {})
        root = self._sources.workspace.root
        packages = {self._sources.resolver.package_folder(config.path) or root, root}
        scripts = b"".join(self._sources.text(f"{each}/package.json") for each in packages)
        launch.given_variables = cache(partial(self._set_by_scripts, config, packages, on_ci))
        hidden = {flag for pipeline in self._pipelines for flag in pipeline.flags_seen}
        launch.flags_seen = frozenset(flag for flag in _FLAGS if flag.encode() in scripts or flag in hidden)
        return launch

    def _set_by_scripts(
        self, config: FileSummary, packages: set[str], on_ci: Sequence[Invocation]
    ) -> Sequence[str]:
        from pwlint.ci.script_launches import commands_of_scripts

        commands = commands_of_scripts(self._sources.workspace, packages)
        own = [command for command in commands if config_of(command, self._configs) is config]
        # With no script, the workflows are all that shows how the suite is started.
        return _set_by_all(own or on_ci)

    def _started(
        self, config: FileSummary, starts: list[tuple[Pipeline, Job, Invocation]]
    ) -> Iterator[Launch]:
        """The cells that differ only in their shard are one launch."""
        read = b"".join(self._sources.text(module) for module in config.modules)
        groups: dict[object, list[tuple[Pipeline, Job, Invocation]]] = {}
        for start in starts:
            each, flags = start[2], read_flags(start[2].args)
            deciding = {
                name: value
                for name, value in each.variables.items()
                if (name.encode() in read or name.startswith(("PLAYWRIGHT_", "PWTEST_BLOB_")))
                and not re.search("SHARD|NODE_INDEX", name)
            }
            given = {name: values for name, values in flags.given.items() if name != "--shard"}
            groups.setdefault(
                repr((each.site, each.cwd, given, flags.filters, flags.after_dashes, flags.shards, deciding)),
                [],
            ).append(start)
        for group in list(groups.values())[:_MOST_LAUNCHES]:
            yield self._from_command(config, group)
        for (_, _, each), *_ in list(groups.values())[_MOST_LAUNCHES:][:1]:
            message = f"a config is started in more than {_MOST_LAUNCHES} ways; the rest are not checked"
            self.problems.add(Problem(each.site, "limit", message))

    def _from_command(self, config: FileSummary, group: list[tuple[Pipeline, Job, Invocation]]) -> Launch:
        pipeline, job, first = group[0]
        flags = read_flags(first.args)
        variables = known_variables(first.variables)
        for name, value in first.variables.items():
            if flags.shards and any(each.variables.get(name) != value for _, _, each in group):
                variables[name] = Hole("shard")
        if not has_feature(newest_playwright(self._sources.workspace, config.path), "arguments after --"):
            flags.filters += flags.after_dashes
        forced = flags.settings(first.site, first.cwd)
        environment = environment_of(first)
        written = config.settings.get(environment, UNSET)
        if written["projects"] or written.is_open:
            forced.pop("projects", None)  # Playwright refuses `--browser` beside projects.
        fields = {**(written.fields or {}), **{key: forced[key] for key in forced if key != "repeatEach"}}
        if added := flags.reporters("--add-reporter", first.site):
            fields["reporter"] = Setting(first.site, items=[*fields.get("reporter", UNSET).as_list(), *added])
        settings = replace(written, fields=fields)
        workflow = posixpath.relpath(pipeline.path, self._options.cwd)
        name = f"job {job.name} of {workflow}{_summary(flags)}"
        launch = Launch(name, config.path, first.cwd, settings, {**variables, **ENVIRONMENTS[environment]})
        launch.reporter_variables = config.reporter_variables.get(environment, {})
        launch.flags, launch.forced, launch.invocations = flags, forced, [each for _, _, each in group]
        launch.given_variables = partial(_set_by_all, launch.invocations)
        launch.selection = selection_of(
            flags,
            read=lambda path: self._sources.text(join(first.cwd, path)).decode(errors="replace"),
            line_of=lambda site: self._positions.of(site.file, site.start)[0],
        )
        unused = [config.settings.get("laptop", UNSET), *([written] if "reporter" in forced else [])]
        launch.replaced_reporters = Setting(first.site, items=[own["reporter"] for own in unused]).as_term()
        return self._build(launch, flags.shards)

    def _build(self, launch: Launch, shards: int | None = None) -> Launch:
        assert launch.config
        what_if = apply_declared_schedule(launch, self._options, shards)
        launch.version = newest_playwright(self._sources.workspace, launch.config)
        launch.assigned = self._configs[launch.config].assigned
        launch.reporter_files = frozenset(
            located(self._sources, launch, [name for name, _ in reporters_of(launch)])
        )
        package = self._sources.resolver.package_folder(launch.config) or posixpath.dirname(launch.config)
        return build_launch(launch, package, what_if)


def _set_by_all(commands: Sequence[Invocation]) -> Sequence[str]:
    given = [
        {name for name, value in command.variables.items() if value} - command.unexported
        for command in commands
    ]
    return sorted(set.intersection(*given)) if given else ()


def _summary(flags: Flags) -> str:
    shown = flags.spelt("--project", "--workers", "--retries")
    shown += [f"{flags.shards} shards"] if flags.shards else []
    return readable(f" ({', '.join(shown)})") if shown else ""
