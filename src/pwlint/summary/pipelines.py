"""What a CI workflow does, with its matrices, actions and scripts followed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from pwlint.source import Site
from pwlint.summary.effects import NOWHERE

_MARKED = re.compile("\ue000([^\ue001]*)\ue001")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 32
STATE_THE_LAUNCH = "state them under `[schedule]` in pwlint.toml, or try them with `--workers` and `--shards`"


def marker(name: str, *, varies: bool = True) -> str:
    """Stands in text for a value that is not known. One that does not vary is the same all through a run."""
    plain = re.sub(r"[^\w.]+", "_", name).lstrip("_")
    return f"\ue000{'__' if varies else ''}{plain}\ue001"


def is_settled(text: str) -> bool:
    return "\ue000" not in text


def may_vary(text: str) -> bool:
    return "\ue000__" in text


def readable(text: str) -> str:
    return _MARKED.sub(lambda found: f"<{found[1].removeprefix('__')}>", text)


def spelt_out(pattern: str) -> list[str]:
    """The patterns that one with braces stands for."""
    choices = [pattern]
    while len(choices) <= _MOST_CHOICES and any(map(_BRACES.search, choices)):
        pending, choices = choices, []
        for text in pending:
            found = _BRACES.search(text)
            parts = found[1].split(",") if found else []
            choices += [text.replace(found[0], part, 1) for part in parts if found] or [text]
    return choices


@dataclass(eq=False)
class Invocation:
    """One start of a test runner, or of `merge-reports`. `site` is the command, in a workflow or a script.

    One that is not certain stands under a condition of its script. A rerun starts only after tests have
    failed. The tool `list` is `playwright test --list`, and `units` is a pytest with no browser tests.
    """

    tool: Literal["test", "merge", "list", "pytest", "units"]
    site: Site
    cwd: str
    args: list[str]
    variables: dict[str, str]
    is_certain: bool = True
    is_concurrent: bool = False
    follows_failure: bool = False
    is_rerun: bool = False
    is_split_by_file: bool = False
    runs_playwright: bool = True
    """False for a pytest that turns out to select no test with Playwright in it."""
    unexported: frozenset[str] = frozenset()
    """The `variables` that only its shell set. It gets one only if the shell inherited that name."""

    @property
    def leaves_evidence(self) -> bool:
        return self.runs_playwright and self.tool not in ("list", "units")

    def repeats(self, other: Invocation) -> bool:
        is_same = (self.cwd, self.args) == (other.cwd, other.args)
        return is_same or not {"--last-failed", "--lf"}.isdisjoint(self.args)

    @property
    def updates_snapshots(self) -> bool:
        return any(word == "-u" or word.startswith("--update-snapshots") for word in self.args)


@dataclass
class Copy:
    """A command that copies or moves files. A source is an absolute glob, and ends in `/.` for its contents.

    With `has_one_target`, all that it takes goes straight into the folder `target`.
    `follows_failure` says that it runs even when the tests of its step fail.
    """

    sources: list[str]
    target: str
    site: Site
    takes_folders: bool
    has_one_target: bool
    follows_failure: bool = False


@dataclass(frozen=True)
class Mask:
    """What hides a failed status."""

    site: Site
    reason: str


@dataclass(frozen=True)
class Gate:
    """A step's or a job's condition, with the verdicts that are not known left as None.

    `scope` names the composite actions around it. `residue` is the part that only the run can settle.
    `head` stands for a step that has no condition.
    """

    on_success: bool | None
    on_failure: bool | None
    site: Site | None
    residue: str = ""
    scope: tuple[int, ...] = ()
    head: Site | None = None
    serial: int = field(default_factory=count().__next__)
    """Tells it from another that reads the same, and survives the cache."""


@dataclass(frozen=True)
class Given:
    """An input as it evaluates, with where its key and its value stand."""

    text: str
    site: Site
    value_site: Site


@dataclass(eq=False)
class Upload:
    """`paths` are absolute patterns. One that starts with `!` takes back what those before it have taken.

    Unless it `excludes_folders`, it must match each file itself. Without an archive, the one file's name
    is the artifact's.
    """

    name: Given
    paths: list[Given]
    keeps_hidden: bool
    refuses_second: bool
    overwrites: bool = False
    excludes_folders: bool = True
    ignores_case: bool = False
    has_archive: bool = True
    takes_untracked: bool = False
    workspace_root: str = ""
    """For files that only later jobs can get, the folder to which their names are relative."""


@dataclass(eq=False)
class Download:
    """`pattern` is an artifact's name, a job's, or a glob that is empty for all.

    `flattens` puts the artifacts in one folder.
    """

    pattern: str
    folder: str
    flattens: Site | None
    selects_by: Literal["glob", "name", "job"] = "glob"


@dataclass(eq=False)
class Step:
    """`head` is its `uses` or `run` key. `actions` are the runners and other commands that it starts.

    `fails` says whether it fails when its tests do, and `failure_status` with which status.
    `retry` is what runs them again after a failure.
    `exported` are the variables that it sets for later steps. `has_exit` says that a script of it can
    exit with a failure, and `raises_failure` that it does so on an earlier step's result.
    """

    head: Site
    whole: Site
    gates: tuple[Gate, ...] = ()
    actions: list[Invocation | list[str]] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    fails: bool | None = None
    failure_status: int | None = None
    mask: Mask | None = None
    retry: Site | None = None
    can_fail_later: bool = False
    has_exit: bool = False
    raises_failure: bool = False
    is_followed: bool = True
    exported: dict[str, str] = field(default_factory=dict)
    upload: Upload | None = None
    download: Download | None = None

    @property
    def invocations(self) -> list[Invocation]:
        """Those that run or merge tests when all of them pass."""
        started = (action for action in self.actions if isinstance(action, Invocation))
        return [command for command in started if command.leaves_evidence and not command.is_rerun]

    @property
    def tests(self) -> list[Invocation]:
        return [each for each in self.invocations if each.tool != "merge"]

    @property
    def commands(self) -> list[list[str]]:
        return [each for each in self.actions if isinstance(each, list)]

    @property
    def residue(self) -> tuple[str, ...]:
        return tuple(gate.residue for gate in self.gates if gate.residue)

    def stopped_by(self, failed: Step) -> Gate | None:
        """The condition that certainly skips it once the other step has failed."""
        # The step that calls an action around both had passed its gate before the failure.
        for gate in (gate for gate in self.gates if gate not in failed.gates):
            # Inside a composite action, only a failure within that action shows.
            is_seen = any(each.scope == gate.scope for each in failed.gates)
            if (gate.on_failure if is_seen else gate.on_success) is False:
                return gate
        return None


@dataclass(eq=False)
class Job:
    """One cell of one job. `needs` are the names of the jobs that it waits for.

    `head` is its `needs` key, or else its first one. `axes` are the keys of `cell` from its own matrix.
    """

    name: str
    site: Site
    gate: Gate
    cell: dict[str, str] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    mask: Mask | None = None
    retry: Site | None = None
    timeout: Given | None = None
    head: Site = NOWHERE
    axes: tuple[str, ...] = ()
    has_outputs: bool = False
    takes_turns: bool = False
    """Whether the service may keep it from running beside its other cells, or beside other jobs."""

    def waits_for(self, other: Job) -> bool:
        """Directly. The jobs of a called workflow are named after the job that calls it."""
        return any(f"{other.name}/".startswith(f"{name}/") for name in self.needs)

    @property
    def label(self) -> str:
        return readable(f"{self.name} ({', '.join(self.cell.values())})" if self.cell else self.name)


@dataclass(eq=False)
class Pipeline:
    """One workflow with all that it calls. `shards_seen` is the total of an unfollowed `--shard`."""

    path: str
    system: Literal["github", "gitlab", "azure", "circleci"]
    jobs: list[Job] = field(default_factory=list)
    shards_seen: int = 1
    flags_seen: set[str] = field(default_factory=set)
    """The flags that the test commands which are not followed may have."""

    def all_invocations(self) -> list[tuple[Job, Invocation]]:
        actions = ((job, action) for job in self.jobs for step in job.steps for action in step.actions)
        return [(job, action) for job, action in actions if isinstance(action, Invocation)]

    def pytest_commands(self) -> list[tuple[Job, Invocation]]:
        started = self.all_invocations()
        return [
            (job, command) for job, command in started if command.tool == "pytest" and not command.is_rerun
        ]
