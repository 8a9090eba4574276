"""An audit, with positions as people count them. Its JSON form is public, and docs/audit.md describes it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from msgspec import Struct

from pwlint.conflicts.resources import Addressing, Level
from pwlint.conflicts.subjects import Layer
from pwlint.options import WhatIf
from pwlint.report import ReportedProblem, ReportedUnfollowed

Role: TypeAlias = Literal["writes", "reads", "calls", "related", "setting"]


class Spot(Struct, frozen=True, order=True):
    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Mention(Struct, frozen=True):
    role: Role
    message: str
    place: Spot


class Statement(Struct, frozen=True):
    """A sentence, with its kind for programs, and the place that it rests on."""

    kind: str
    text: str
    place: Spot | None = None


class Parallelism(Struct, frozen=True, kw_only=True):
    """One launch. `workers` is None where the machine decides, which counts as several."""

    name: str
    runner: str
    workers: int | None
    shards: int
    retries: int
    fully_parallel: bool
    projects: tuple[str, ...]
    summary: str


class ListedTest(Struct, frozen=True):
    """`path` is the file that the runner loads for it."""

    path: str
    title: str
    place: Spot


class Actors(Struct, frozen=True, kw_only=True):
    """Tests are indexes into the audit's `test_list`."""

    writing_tests: tuple[int, ...]
    reading_tests: tuple[int, ...]
    projects: tuple[str, ...]
    setup: bool
    shards: int
    summary: str

    @property
    def test_count(self) -> int:
        return len(self.writing_tests) + len(self.reading_tests)


class Party(Struct, frozen=True):
    """One side of a meeting. `run` is its project, with the repeat and the attempt after the first."""

    title: str
    run: str


class Standing(Struct, frozen=True):
    """The verdict under some of the launches, which are indexes into the audit's."""

    verdict: Level
    launches: tuple[int, ...]
    held_by: tuple[Statement, ...]


class Change(Struct, frozen=True):
    """What the what-if flags do to it under these launches. `was` is None where it is new."""

    was: Level | None
    becomes: Level
    launches: tuple[int, ...]


class Row(Struct, frozen=True, kw_only=True):
    """One resource, or several `addresses` that the same code reaches in the same way.

    The `id` does not depend on other rows or on line numbers. `cause` is what leaves it unresolved.
    """

    id: str
    layer: Layer
    kind: str
    name: str
    addresses: tuple[str, ...]
    verdict: Level
    reason: str
    addressing: Addressing
    places: tuple[Mention, ...]
    reached_by: Actors
    left_behind: Statement
    held_by: tuple[Statement, ...]
    way_out: Statement | None
    question: str | None
    cause: str | None
    witness: tuple[Party, ...]
    under: tuple[Standing, ...]
    change: Change | None
    rules: tuple[str, ...]
    isolated: bool


class LayerSummary(Struct, frozen=True, kw_only=True):
    id: Layer
    title: str
    verdict: Level
    counts: dict[Level, int]
    question: str


class Gap(Struct, frozen=True, kw_only=True):
    """Something that is not known to be safe. `text` says how to settle it, and `tests` how many reach it."""

    kind: str
    text: str
    place: Spot | None
    tests: int


class Answer(Struct, frozen=True, kw_only=True):
    """`conflicts` counts the hot rows, and `parallel_today` those of the `tests` that are in none."""

    verdict: Literal["blocked", "unknown", "clear"]
    text: str
    conflicts: int
    tests: int
    parallel_today: int
    gaps: tuple[Gap, ...]


class Step(Struct, frozen=True, kw_only=True):
    """One edit. Of its `tests`, it `frees` those whose other conflicts the earlier steps have removed."""

    title: str
    kind: str
    remedy: str
    places: tuple[Spot, ...]
    frees: int = 0
    parallel_after: int = 0
    tests: tuple[int, ...]
    rows: tuple[str, ...]


class Audit(Struct, frozen=True, kw_only=True):
    """`today` are the launches without the `what_if` flags, in the order of `launches`."""

    version: int = 1
    answer: Answer
    plan: tuple[Step, ...]
    has_patch: bool
    files: int
    tests: int
    launches: tuple[Parallelism, ...]
    what_if: WhatIf | None
    today: tuple[Parallelism, ...] | None
    layers: tuple[LayerSummary, ...]
    unresolved: int
    surfaces: tuple[Row, ...]
    test_list: tuple[ListedTest, ...]
    problems: tuple[ReportedProblem, ...]
    unfollowed: tuple[ReportedUnfollowed, ...]
    notes: tuple[str, ...]

    def rows(self, layer: Layer, *verdicts: Level) -> list[Row]:
        return [row for row in self.surfaces if row.layer == layer and row.verdict in verdicts]
