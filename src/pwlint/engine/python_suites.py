"""Which Python files are worth interpreting, and the ways in which pytest is started on them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pwlint.declarations import UNFINISHED_EXPECTS, Declarations
from pwlint.engine.discovery import Kind
from pwlint.engine.launching import apply_declared_schedule, environment_of
from pwlint.options import Options
from pwlint.runners.sources import ProjectSources
from pwlint.schedule.flags import Flags, known_variables, shell_words
from pwlint.schedule.launches import Launch
from pwlint.schedule.pytest_flags import read_pytest_flags
from pwlint.schedule.pytest_launches import build_pytest_launch
from pwlint.schedule.runner import PYTEST
from pwlint.source import Site
from pwlint.summary.command_lines import with_argument_files
from pwlint.summary.file_summary import ENVIRONMENTS, UNSET, Entry, FileSummary
from pwlint.summary.pipelines import Invocation, Pipeline, is_settled, readable
from pwlint.summary.terms import Term
from pwlint.workspace.paths import ancestors, common_path, join, parent
from pwlint.workspace.pytest_config import PytestConfig

if TYPE_CHECKING:
    from pwlint.engine.python_skimming import PlaywrightUsers

_MANIFEST = re.compile(
    r"/(?:[^/]*requirements[^/]*(?:/[^/]*)?\.(?:txt|in)|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.ini"
    r"|(?:uv|poetry|pdm)\.lock|environment\.ya?ml|noxfile\.py)$"
)
_IMPORTS_PLAYWRIGHT = re.compile(rb"(?:from|import) +(?:pytest_)?playwright")
_USES_PAGE = re.compile(
    rb"def test\w*\((?:self, *)?page\b[^\n]*\n\s+(?:\w+ = |assert )?page\."
    rb"(?:goto|locator|get_by_|screenshot|set_content|wait_for_|request\.|context\.)"
)
_PLUGIN_FLAG = re.compile(rb"--(?:tracing|headed|browser-channel|slowmo|full-page-screenshot)\b")
_SHARD_FLAGS = ("--shard-id", "--group", "--test-group")


class PythonSuites:
    def __init__(self, sources: ProjectSources, options: Options, pipelines: Sequence[Pipeline]) -> None:
        self._sources = sources
        self._options = options
        self._pipelines = pipelines
        self._configs = sources.python.configs
        self._files = sources.workspace.files()
        self._code = [path for path in self._files if path.endswith(".py")]
        self._auto_workers: dict[str, Term] = {}
        self._users: PlaywrightUsers | None = None

    def test_files(self) -> dict[str, Kind]:
        """A project that has nothing to do with Playwright has none."""
        tests = [path for path in self._code if self._configs.for_folder(parent(path)).collects_file(path)]
        if not tests or not self._depends_on_playwright(tests):
            return {}
        from pwlint.engine.python_skimming import PlaywrightUsers

        self._users = users = PlaywrightUsers(self._sources, self._code, set(tests))
        return {path: "module" if self._may_use(users, path) else "unit test" for path in tests}

    def with_surveys(self, entries: list[Entry], declarations: Declarations) -> list[Entry]:
        """An unfinished `expect` takes the thorough survey, but most suites plainly have none."""
        if self._users is None or UNFINISHED_EXPECTS not in declarations.surveyed:
            return entries
        near = self._users.near_unfinished_expects(
            [each.path for each in entries if each.path.endswith(".py")]
        )
        thorough = replace(declarations, is_thorough=True)
        return [replace(entry, declarations=thorough) if entry.path in near else entry for entry in entries]

    def _may_use(self, users: PlaywrightUsers, path: str) -> bool:
        """A file that cannot be read is interpreted for its problem to be named."""
        always_asked = self._configs.for_folder(parent(path))["usefixtures"]
        return not self._sources.text(path) or users.includes(path, always_asked)

    def _depends_on_playwright(self, tests: Sequence[str]) -> bool:
        """A `page` fixture that the project uses and does not define shows the plugin too."""
        text = self._sources.text
        manifests = (path for path in self._files if _MANIFEST.search(path))
        return (
            any(b"playwright" in text(path) for path in manifests)
            or any(b"pytest-playwright" in text(pipeline.path) for pipeline in self._pipelines)
            or any(_PLUGIN_FLAG.search(self._configs.for_folder(parent(path)).source) for path in self._code)
            or any(_IMPORTS_PLAYWRIGHT.search(text(path)) for path in self._code)
            or (
                any(_USES_PAGE.search(text(path)) for path in tests)
                and not any(b"def page(" in text(path) for path in self._code)
            )
        )

    def launches(self, summaries: Sequence[FileSummary]) -> Iterator[Launch]:
        """Each config by itself, and each command of a workflow that selects one of the interpreted tests."""
        self._auto_workers = {summary.path: summary.auto_workers for summary in summaries}
        started = [
            launch
            for launch in self._started()
            if any(launch.projects[0].runs_file(summary.path) for summary in summaries)
        ]
        yield from started
        # Files that have to be named to be run are not run along with the others.
        by_config: dict[tuple[str, str, str], list[str]] = {}
        for summary in summaries:
            config = self._configs.for_folder(parent(summary.path))
            top = posixpath.relpath(summary.path, config.folder).partition("/")[0]
            named = "" if config.finds_unasked(summary.path) else top
            by_config.setdefault((config.path, config.folder, named), []).append(summary.path)
        for files in by_config.values():
            config = self._configs.for_folder(parent(files[0]))
            is_started = any(launch.projects[0].runs_file(path) for launch in started for path in files)
            for environment in ["laptop"] if is_started or not config.path else ENVIRONMENTS:
                shown = (
                    posixpath.relpath(config.path, self._options.cwd) if config.path else "pytest's defaults"
                )
                name = f"{shown} {'on' if environment == 'CI' else 'outside'} CI" if config.path else shown
                launch = Launch(name, config.path or None, config.folder, UNSET, ENVIRONMENTS[environment])
                yield self._build(launch, config, [], files)

    def unscheduled(self) -> Iterator[tuple[Invocation, Launch]]:
        """The commands that add no browser tests, and still load the plugin: unit tests and reruns."""
        for pipeline in self._pipelines:
            has_browser_tests = {
                job for job, command in pipeline.pytest_commands() if command.runs_playwright
            }
            for job, command in pipeline.all_invocations():
                is_extra = command.is_rerun or not command.leaves_evidence
                if command.tool in ("pytest", "units") and is_extra and job in has_browser_tests:
                    args = [*shell_words(command.variables.get("PYTEST_ADDOPTS", "")), *command.args]
                    yield command, self._from_command(f"job {job.name}", command, args)

    @cached_property
    def _paths(self) -> set[str]:
        return {folder for path in self._code for folder in ancestors(path)}

    def _flags(self, args: Sequence[str], cwd: str) -> Flags:
        args = with_argument_files(
            args, lambda path: self._sources.text(join(cwd, path)).decode(errors="replace")
        )
        return read_pytest_flags(args, lambda word: join(cwd, word.partition("::")[0]) in self._paths)

    def _started(self) -> Iterator[Launch]:
        """The cells that differ only in their shard are one launch."""
        launches: dict[str, Launch] = {}
        commands = [(pipeline, *pair) for pipeline in self._pipelines for pair in pipeline.pytest_commands()]
        for pipeline, job, each in commands:
            args = [*shell_words(each.variables.get("PYTEST_ADDOPTS", "")), *each.args]
            flags = self._flags(args, each.cwd)
            given = {name: values for name, values in flags.given.items() if name not in _SHARD_FLAGS}
            key = repr(
                (
                    each.site,
                    each.cwd,
                    given,
                    flags.filters,
                    each.variables.get("PYTEST_XDIST_AUTO_NUM_WORKERS"),
                )
            )
            if key in launches:
                launches[key].invocations = [*launches[key].invocations, each]
            elif not given.keys() & {"--collect-only", "--version", "--help"}:
                shown = flags.spelt("--numprocesses", "--dist", "--browser", "--reruns")
                name = f"job {job.name} of {posixpath.relpath(pipeline.path, self._options.cwd)}"
                launches[key] = self._from_command(
                    readable(f"{name} ({', '.join(shown)})") if shown else name, each, args
                )
        return iter(launches.values())

    def _from_command(self, name: str, command: Invocation, args: list[str]) -> Launch:
        flags = self._flags(args, command.cwd)
        named = [join(command.cwd, word.partition("::")[0]) for word in flags.filters if is_settled(word)]
        chosen = flags.last("--config-file")
        config = self._configs.in_file(join(command.cwd, chosen)) if chosen else None
        config = config or self._configs.for_folder(common_path(named) if named else command.cwd)
        if not named and command.cwd == config.folder and not flags.filters:
            named = [join(config.folder, path) for path in config["testpaths"]]
        variables = {**known_variables(command.variables), **ENVIRONMENTS[environment_of(command)]}
        varying = re.compile("SHARD|NODE_INDEX|GROUP")
        variables = {name: value for name, value in variables.items() if not varying.search(name)}
        launch = Launch(name, config.path or None, command.cwd, UNSET, variables, invocations=[command])
        return self._build(launch, config, args, named or [command.cwd])

    def _build(self, launch: Launch, config: PytestConfig, args: list[str], targets: list[str]) -> Launch:
        keys = {"--base-url": config["base_url"], "--reruns": config["reruns"]}
        variable = launch.variables.get("PYTEST_BASE_URL")
        defaults = [f"{flag}={words[0]}" for flag, words in keys.items() if words]
        defaults += [f"--base-url={variable}"] if isinstance(variable, str) else []
        own = self._flags(args, launch.folder)
        overridden = [each[8:] for each in own.given.get("--override-ini", ()) if each.startswith("addopts=")]
        options = shell_words(overridden[-1]) if overridden else config["addopts"]
        launch.flags = self._flags([*defaults, *options, *args], launch.folder)
        launch.runner, launch.package = PYTEST, config.folder
        what_if = apply_declared_schedule(launch, self._options)
        site_of = partial(_site_of, launch, own, config)
        return build_pytest_launch(launch, targets, site_of, what_if, self._hook_result(targets))

    def _hook_result(self, targets: Sequence[str]) -> Term:
        """A hook that only some of the tests have is in a conftest that loads after the workers start."""
        chosen = set(targets)
        results = {
            term for path, term in self._auto_workers.items() if not chosen.isdisjoint(ancestors(path))
        }
        return results.pop() if len(results) == 1 else None


def _site_of(launch: Launch, own: Flags, config: PytestConfig, flag: str) -> Site:
    if flag in own.given:
        return launch.invocations[0].site
    spellings = (flag, "-n") if flag == "--numprocesses" else (flag,)
    word = next((word for word in config["addopts"] if word.startswith(spellings)), "")
    return config.site("addopts", word) if word else config.site(flag[2:].replace("-", "_"))
