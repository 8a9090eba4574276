"""One way of starting Playwright: a config, in an environment, with its projects."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from pwlint.schedule.flags import Flags
from pwlint.schedule.runner import PLAYWRIGHT_TEST, Runner, Words
from pwlint.schedule.selection import EVERY_TEST, Candidate, Selection, any_matches
from pwlint.source import Site
from pwlint.summary.file_summary import UNSET, Setting
from pwlint.summary.operators import substitute, usual_truth
from pwlint.summary.pipelines import Invocation, is_settled
from pwlint.summary.terms import Hole, Op, Term, is_known, kinds, literals, truth
from pwlint.workspace.paths import join
from pwlint.workspace.versions import Feature, Version, has_feature, has_option

DEFAULT_SPEC = re.compile(r"(?i)\.(?:spec|test)\.[cm]?[jt]sx?$|/test_[^/]*\.py$|_test\.py$")
_LOOPBACK = re.compile(r"//(?:[\w.-]*localhost|127\.|0\.0\.0\.0|\[::1\])")
# An editor asks about every spec again after each edit.
_REMEMBERED_ANSWERS = 32_768

_PYTEST_DEFAULTS = dict.fromkeys(("--tracing", "--video", "--screenshot"), "off")

Backend = Literal["own", "shared", "unknown"]


@dataclass(eq=False)
class Project:
    """`workers` is its own limit, if it has one. A doubtful project may not run what it seems to.

    `features` are the Gherkin files that it runs, each with the names of the profiles that it runs them in.
    """

    name: Term
    site: Site
    test_dir: str
    output_dir: Term
    settings: dict[str, Setting]
    use: dict[str, Setting]
    match: list[Term]
    ignore: list[Term]
    grep: list[Term]
    grep_invert: list[Term]
    retries: int = 0
    repeat_each: int = 1
    workers: int | None = None
    is_fully_parallel: bool = False
    may_be_absent: bool = False
    is_chosen: bool = False
    """Whether the command asks for it, and not only another project."""
    is_dependency: bool = False
    is_setup: bool = False
    """Whether it prepares or tidies up for others. A dependency may also hold ordinary tests."""
    phase: int = 0
    selection: Selection = EVERY_TEST
    features: dict[str, set[str]] = field(default_factory=dict)
    runs_specs: bool = True

    def runs_file(self, path: str) -> bool:
        if path.endswith(".feature") or not self.runs_specs:
            return path in self.features
        if not _runs_file(path, self.test_dir, tuple(self.match), tuple(self.ignore)):
            return False
        return self.selection.has_file(path)

    @property
    def looks_at_tests(self) -> bool:
        """Whether it may run only some of a file's tests."""
        return bool(self.grep or self.grep_invert) or self.selection.looks_at_tests

    def runs_test(self, test: Candidate) -> bool:
        title = test.grep_title
        is_wanted = not self.grep or any_matches(self.grep, title)
        return is_wanted and not any_matches(self.grep_invert, title) and self.selection.has_test(test)


@lru_cache(maxsize=_REMEMBERED_ANSWERS)
def _runs_file(path: str, test_dir: str, match: tuple[Term, ...], ignore: tuple[Term, ...]) -> bool:
    if not path.startswith(test_dir.rstrip("/") + "/"):
        return False
    is_matched = any_matches(match, path) if match else DEFAULT_SPEC.search(path)
    return bool(is_matched) and not any_matches(ignore, path)


@dataclass(eq=False)
class Launch:
    """One way to start the suite. `workers` is None where the machine decides, which counts as several.

    `assigned` are the environment variables that the config sets. `flags_seen` are flags that the
    package's scripts mention, and so may pass. `invocations` are the workflow commands that start it,
    and `forced` the settings that their `flags` put over the config's and each project's.
    """

    name: str
    config: str | None
    folder: str
    settings: Setting
    variables: Mapping[str, Term]
    projects: list[Project] = field(default_factory=list)
    workers: int | None = None
    shards: int = 1
    has_backend_per_shard: bool | None = None
    package: str = ""
    assigned: Sequence[str] = ()
    given_variables: Callable[[], Sequence[str]] = tuple
    """Gives the names of the environment variables that every command which may start it passes on."""
    reporter_variables: Mapping[str, Term] = field(default_factory=dict)
    """The values that the config gives to the variables which reporters read."""
    flags_seen: frozenset[str] = frozenset()
    reporter_files: frozenset[str] = frozenset()
    flags: Flags = field(default_factory=Flags)
    selection: Selection = EVERY_TEST
    forced: dict[str, Setting] = field(default_factory=dict)
    invocations: Sequence[Invocation] = ()
    replaced_reporters: Term = None
    """Those that the config has outside CI, or that `--reporter` takes the place of."""
    runner: Runner = PLAYWRIGHT_TEST
    distribution: str = ""
    """The `--dist` mode of xdist, or nothing without it."""
    version: Version | None = None
    """That of Playwright Test, if it is the runner and the project says which."""
    parallel_jobs: Sequence[Sequence[Launch]] = ()
    """If it stands for CI jobs that run at once, the launches of each. They count as its shards."""

    def has(self, feature: Feature) -> bool:
        return has_feature(self.version, feature)

    def has_option(self, *words: str) -> bool:
        return has_option(self.version, *words)

    @property
    def words(self) -> Words:
        """The runner's words, which offer nothing that this version ignores."""
        if self.parallel_jobs:
            return replace(self.runner.words, machine="job")
        if self.has("lock"):
            return self.runner.words
        place = (
            "the same project, with `workers: 1`"
            if self.has("project workers")
            else "a tag, and run that tag separately with `--workers=1`"
        )
        return replace(self.runner.words, lock=place)

    @property
    def captures(self) -> dict[str, Setting]:
        """In pytest, which of `trace`, `video` and `screenshot` are on."""
        use = self.projects[0].use if self.runner.configured_by == "flags" else {}
        return {key: use[key] for key in ("trace", "video", "screenshot") if key in use}

    @property
    def flaky_gate(self) -> Setting:
        """The flag, or the option if this version reads it."""
        is_read = self.has("failOnFlakyTests") or "failOnFlakyTests" in self.forced
        return self.settings["failOnFlakyTests"] if is_read else UNSET

    @property
    def has_flaky_gate(self) -> bool:
        return bool(truth(self.settle(self.flaky_gate.value)))

    @property
    def has_open_reporters(self) -> bool:
        """Whether a reporter of the suite's own, or one that is not in view, may write anywhere."""
        listed = self.settings["reporter"].as_list()
        return bool(self.reporter_files) or any(
            each.is_uncertain or not is_known(self.settle(each.value)) for each in listed
        )

    @cached_property
    def root_dir(self) -> str:
        """The top level's `testDir`, from which titles and test lists name files."""
        test_dir = self.settle(self.settings["testDir"].value)
        folder = posixpath.dirname(self.config) if self.config else self.folder
        return join(folder, test_dir if isinstance(test_dir, str) else ".")

    @cached_property
    def tags(self) -> list[Term]:
        return [self.settle(tag.value) for tag in self.settings["tag"].as_list()] if self.has("tag") else []

    @cached_property
    def is_split_by_file(self) -> bool:
        """Whether each shard gets whole files, with all their projects."""
        return bool(self.invocations) and all(start.is_split_by_file for start in self.invocations)

    @property
    def is_on_ci(self) -> bool:
        return bool(self.variables.get("CI"))

    def settle(self, term: Term) -> Term:
        """The value when no optional variable is set."""
        return substitute(term, self.fill)

    def fill(self, part: Hole | Op) -> Term:
        if isinstance(part, Op):
            verdict = usual_truth(part.args[0]) if part.name == "?" else None
            return part if verdict is None else part.args[1 if verdict else 2]
        if part.kind == "env":
            return self.variables.get(part.origin, part)
        if part.kind == "flag" and self.runner.configured_by == "flags":
            given = self.flags.last(part.origin) or _PYTEST_DEFAULTS.get(part.origin)
            return given if given and is_settled(given) else part
        if part.kind == "distributed":
            return bool(self.distribution)
        return self.folder if part.kind == "cwd" else part

    def backend(self, project: Project, host: Term) -> Backend:
        """Whether each shard has a backend of its own at this host."""
        if self.has_backend_per_shard is not None and host != "bucket":
            return "own" if self.has_backend_per_shard else "shared"
        text = "".join(literals(host))
        if not _LOOPBACK.search(text):
            return "shared" if "://" in text or host == "bucket" else "unknown"
        is_per_worker = not kinds(host).isdisjoint(("parallelIndex", "workerIndex"))
        return "own" if is_per_worker or project.settings.get("webServer") else "unknown"
