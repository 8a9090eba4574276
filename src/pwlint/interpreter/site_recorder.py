"""What is gathered for the table of sites while code runs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from pwlint import ir
from pwlint.declarations import Declarations
from pwlint.interpreter.guards import Guards
from pwlint.interpreter.recorder import Recorder
from pwlint.interpreter.values import Class, Closure, Foreign, Native, Obj, Promise, Scope, Spanned, Value
from pwlint.source import Site
from pwlint.summary.sites import AssertedRead, CallSite, Capture, IdleStatement

Span: TypeAlias = tuple[str, int, int]
Action: TypeAlias = tuple[Promise, str, Span]
"""A promise that has to be waited for, with the callee and the place of the call behind it."""


class PassedOver(NamedTuple):
    """Statements that a known condition kept from running."""

    body: Sequence[ir.Stmt]
    scope: Scope
    is_detached: bool


class SiteCounts(Struct, gc=False):
    actions: int
    acting_calls: int
    checks: int


class SiteChanges(NamedTuple):
    """What a helper's call adds, besides the sites inside it, which are the same each time."""

    action: Action | None
    acting_calls: int
    checks: int


class SiteRecorder:
    """Off unless a selected rule asks for it. Most of it is kept only when it `is_thorough`.

    `acting_calls` counts the calls that do something, and `checks` whatever may fail a test on purpose.
    `excused` promises are let go deliberately, and `mistaken` ones are taken for their values.
    `chosen` names the library functions that a condition picked, as in `slow ? test.skip : test`.
    """

    def __init__(self, declarations: Declarations) -> None:
        self.is_on = bool(declarations.surveyed)
        self.is_thorough = declarations.is_thorough
        self.callees = frozenset(declarations.surveyed)
        self.is_in_uncalled_code = False
        self.is_detached = False
        self.acting_calls = 0
        self.checks = 0
        self.last_call: Spanned | None = None

        self.actions: list[Action] = []
        self.excused: set[Promise] = set()
        self.mistaken: set[Promise] = set()
        self.chosen: set[str] = set()
        self.dispatchers: set[Site] = set()
        """The functions that ask whether another is asynchronous, and so call it in both ways."""
        self.matchers: dict[str, bool] = {}
        """The suite's own matchers, and whether each is asynchronous."""
        self.guards = Guards()

        self.passed_over: dict[ir.Node, PassedOver] = {}
        self.closures: dict[ir.Function, Closure] = {}
        self.instances: dict[Class, Obj] = {}

        self.calls: dict[Hashable, CallSite] = {}
        self.idle: set[IdleStatement] = set()
        self.reads: set[AssertedRead] = set()
        self.captures: set[Capture] = set()
        self.tests: dict[Site, tuple[Site, bool]] = {}
        """For each test's head: its body, and whether any test declared there checks something."""
        self.uncalled_checks: set[Site] = set()

    def pass_over(self, m: Recorder, body: Sequence[ir.Stmt], scope: Scope) -> None:
        if self.is_on and body and body[0] not in self.passed_over:
            self.passed_over[body[0]] = PassedOver(body, scope, self.cannot_wait(m))

    def pass_over_operand(self, m: Recorder, node: ir.Expr, scope: Scope) -> None:
        if self.is_on and isinstance(node, (ir.Await, ir.Call)) and node not in self.passed_over:
            self.passed_over[node] = PassedOver([ir.Return(node)], scope, self.cannot_wait(m))

    def cannot_wait(self, m: Recorder) -> bool:
        """Whether the running function is one that no test waits for: a listener, a timer, a script."""
        frame = m.frame
        if frame.function is None or (m.routine is m.loading and frame.node is None):
            return self.is_detached or m.routine is m.loading
        if frame.node is not None or frame.caller is None:
            return False
        if not frame.function.is_async and frame.args and isinstance(frame.args[0], Native):
            return True  # It is handed the means to say when it is done.
        around = [region.kind for region in m.regions if frame.caller.born < region.serial < frame.born]
        return "handler" in around[-1:] or ("callback" in around[-1:] and not frame.function.is_async)

    def note_idle(self, m: Recorder, value: Value, node: ir.Evaluate, acting_calls: int) -> None:
        """`acting_calls` is the count from before the statement."""
        written = node.value.value if type(node.value) is ir.Await else node.value
        if type(value) is not Foreign or not isinstance(written, (ir.Call, ir.Member)):
            return
        # Where the statement calls a helper, that may have been called for what else it does.
        is_only_a_value = (
            type(written) is ir.Member or written is self.last_call or self.acting_calls == acting_calls
        )
        if value.name and is_only_a_value and any(each.is_known for each in value.lineage()):
            self.idle.add(IdleStatement(m.site(written), value.name))

    def note_check(self, m: Recorder, node: Spanned, is_assertion: bool, is_direct: bool = True) -> None:
        """An assertion, or another deliberate end of a test, such as a `throw`."""
        self.checks += 1
        self.acting_calls += 1
        if self.is_in_uncalled_code:
            calls = (Site(each.file, each.node.start, each.node.end) for each in m.frame.stack() if each.node)
            self.uncalled_checks.add(next(calls, m.site(node)))
        elif m.routine.kind == "test" and m.phase == "body":
            self.guards.note(m, node, is_assertion, is_direct)

    def note_test(self, head: Site, body: Site, checks: bool) -> None:
        self.tests[head] = body, checks or self.tests.get(head, (body, False))[1]

    def setting(self, m: Recorder) -> Hashable:
        """What the sites inside a helper depend on, besides its arguments."""
        if not self.is_thorough:
            return None
        kinds = frozenset(each.kind for each in m.regions if each.kind in ("handler", "retrying"))
        return kinds, m.phase, m.routine.kind

    def counts(self) -> SiteCounts:
        return SiteCounts(len(self.actions), self.acting_calls, self.checks)

    def has_acted(self, before: SiteCounts) -> bool:
        return self.acting_calls > before.acting_calls or self.checks > before.checks

    def site_changes(self, before: SiteCounts, result: Value) -> SiteChanges:
        actions = self.actions[before.actions :] if type(result) is Promise else ()
        held = (each for each in actions if result in waiting_on(each[0]))
        return SiteChanges(
            next(held, None), self.acting_calls - before.acting_calls, self.checks - before.checks
        )

    def repeat(self, site_changes: SiteChanges, result: Value) -> None:
        self.acting_calls += site_changes.acting_calls
        self.checks += site_changes.checks
        if site_changes.action and type(result) is Promise:
            self.actions.append((result, *site_changes.action[1:]))


def waiting_on(promise: Promise) -> list[Promise]:
    """The promise, then all that wait for it."""
    reached, seen = [promise], {promise}
    for waiting in reached:
        for holder in waiting.holders:
            if holder not in seen:
                seen.add(holder)
                reached.append(holder)
    return reached
