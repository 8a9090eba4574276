"""Where execution stands, and the effects that it has had."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from msgspec import Struct

from pwlint import ir
from pwlint.interpreter.heap import BEFORE_ALL, Heap
from pwlint.interpreter.values import Epoch, Promise, Scope, Spanned, Value
from pwlint.source import Problem, Site
from pwlint.summary.effects import AnyEffect, Phase, Region
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Lifetime

STEPS_PER_ROUTINE = 30_000
STEPS_PER_FILE = 1_000_000
E = TypeVar("E", bound=AnyEffect)


class Frame(Struct, eq=False):
    """One call. `node` is None when a library or the runner made it, and `file` is the caller's."""

    caller: Frame | None
    function: ir.Function | None
    node: Spanned | None
    file: str
    args: Sequence[Value]
    born: int
    scope: Scope | None = None
    depth: int = 0
    promise: Promise | None = None
    results: list[tuple[tuple[Region, ...], Value]] = []
    _chain: tuple[Site, ...] | None = None

    def inner(self, node: Spanned | None, file: str, args: Sequence[Value], born: int) -> Frame:
        """For code that runs within it and is no function."""
        return Frame(self, None, node, file, args, born, None, self.depth + 1, self.promise)

    def stack(self) -> list[Frame]:
        """Outermost first."""
        frames = [self]
        while (caller := frames[-1].caller) is not None:
            frames.append(caller)
        return frames[::-1]

    def chain(self) -> tuple[Site, ...]:
        """The written calls that lead here, outermost first."""
        if self._chain is None:
            outer = self.caller.chain() if self.caller else ()
            self._chain = (*outer, Site(self.file, self.node.start, self.node.end)) if self.node else outer
        return self._chain


class Asserted(Struct):
    """`promise` is rejected if it fails."""

    subject: Value
    site: Site
    promise: Promise | None = None


class Recorder:
    """The part of the machine that observers see. It cannot run code."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.heap = Heap(entry)
        self.tick = self.heap.tick
        self.loading = Routine("load", Site(entry, 0, 0))
        self.problems: set[Problem] = set()
        self.promised: list[tuple[AnyEffect, Promise]] = []
        self.total_steps = 0
        self.file = entry
        self.routine = self.loading
        self.steps = 0
        self.phase: Phase = "body"
        self.epoch = Epoch("module", entry)
        self.frame = Frame(None, None, None, entry, (), 0)
        self.regions: tuple[Region, ...] = ()
        self.jumps: list[tuple[str, Region]] = []
        self.asserted: list[Asserted] = []
        """The routine's assertions that end it when they fail."""
        self.caught: list[Asserted] = []
        """Those whose failure is caught, although a later `throw` may pass it on."""

    def site(self, node: Spanned) -> Site:
        return Site(self.file, node.start, node.end)

    def regions_since(self, born: int) -> tuple[Region, ...]:
        """The open regions that a value made at `born` was not made in."""
        return tuple([region for region in self.regions if region.serial > born or region.end > born])

    def step(self, node: Spanned) -> bool:
        """Counts one call or pass, and says whether the budget allows it."""
        self.steps += 1
        self.total_steps += 1
        if self.steps <= STEPS_PER_ROUTINE and self.total_steps <= STEPS_PER_FILE:
            return True
        if self.total_steps > STEPS_PER_FILE:
            self.give_up(Site(self.entry, 0, 0), f"the file makes more than {STEPS_PER_FILE:,} calls")
        else:
            self.give_up(self.routine.site, f"this code makes more than {STEPS_PER_ROUTINE:,} calls")
        return False

    def pass_failures_on(self) -> None:
        self.asserted += self.caught
        self.caught = []

    def give_up(self, site: Site, reason: str) -> None:
        self.problems.add(Problem(site, "limit", f"{reason}; the rest of them were not followed"))

    def record(self, effect: E, site: Site, callee: str = "") -> E:
        effect.site = site
        effect.callee = callee
        chain = effect.chain = self.frame.chain()
        # The chains are most of a summary's size, so they are paid for from the file's budget.
        self.total_steps += len(chain)
        effect.regions = self.regions
        effect.serial = self.heap.serial = self.heap.serial + 1
        effect.phase = self.phase
        effect.assertions = self.routine.assertions
        if self.asserted:
            effect.fatal_assertions, effect.last_assertion = len(self.asserted), self.asserted[-1].site
        self.routine.effects.append(effect)
        return effect

    @contextmanager
    def apart(self) -> Iterator[None]:
        """Runs code that the runner starts, clear of the calls and branches that happen to be open."""
        saved = self.frame, self.regions, self.jumps, self.file, self.phase
        self.frame = Frame(None, None, None, self.file, (), self.heap.serial)
        self.regions, self.jumps = (), []
        try:
            yield
        finally:
            self.frame, self.regions, self.jumps, self.file, self.phase = saved

    @contextmanager
    def running(self, routine: Routine, lifetime: Lifetime, origin: str = "") -> Iterator[None]:
        saved = self.routine, self.heap.routine_born, self.epoch, self.steps, self.heap.kept
        self.routine, self.epoch = routine, Epoch(lifetime, origin or self.entry)
        self.heap.routine_born = BEFORE_ALL if routine is self.loading else self.tick()
        self.steps, self.heap.kept = 0, {}
        assertions, self.asserted, self.caught = (self.asserted, self.caught), [], []
        try:
            with self.apart():
                yield
        finally:
            self.asserted, self.caught = assertions
            self.routine, self.heap.routine_born, self.epoch, self.steps, self.heap.kept = saved
