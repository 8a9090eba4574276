"""Playwright's `test` object: what loading a spec declares."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, field

from pwlint.catalog import playwright_api
from pwlint.catalog.observations import note_expected_failure
from pwlint.catalog.registry import Invocation, calls, guesses, member, methods, option_of
from pwlint.catalog.test_info import skip_routine
from pwlint.interpreter.branches import condition_of
from pwlint.interpreter.calls import call_back
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.expressions import condition_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited, hold
from pwlint.interpreter.values import Arr, Closure, Foreign, Value
from pwlint.playwright_table import table
from pwlint.runners.fixtures import Fixture, fixtures_in
from pwlint.source import Site
from pwlint.summary.effects import Override
from pwlint.summary.file_summary import Group, Mode, Test
from pwlint.summary.operators import both
from pwlint.summary.terms import Term

_MODES: dict[object, Mode] = {"default": "default", "parallel": "parallel", "serial": "serial"}
_HOOKS = "beforeAll beforeEach afterEach afterAll"


class Runnable(Struct, eq=False):
    """A test's body, a hook, or a condition for skipping, with the fixtures of its `test` object."""

    function: Value
    fixtures: Sequence[Fixture]
    site: Site


class DeclaredGroup(Struct, eq=False):
    """A group, with what the summary does not keep."""

    index: int
    parent: DeclaredGroup | None
    children: list[DeclaredGroup | int] = field(default_factory=list)
    hooks: dict[str, list[Runnable]] = field(default_factory=dict)
    overrides: list[Fixture] = field(default_factory=list)

    def lineage(self) -> list[DeclaredGroup]:
        """Outermost first."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def tests(self) -> list[int]:
        return [
            test for child in self.children for test in ([child] if isinstance(child, int) else child.tests())
        ]


class DeclaredTests:
    def __init__(self) -> None:
        self.groups = [Group("", Site("", 0, 0))]
        self.tests: list[Test] = []
        self.bodies: list[tuple[Runnable, DeclaredGroup]] = []
        self.root = self.current = DeclaredGroup(0, None)
        self.fixtures: dict[Foreign, list[Fixture]] = {}

    def test_object(self, m: Machine, fixtures: list[Fixture]) -> Foreign:
        created = m.known("test")
        self.fixtures[created] = fixtures
        return created

    def fixtures_of(self, value: Value) -> list[Fixture]:
        lineage = value.lineage() if isinstance(value, Foreign) else ()
        return next((self.fixtures[source] for source in lineage if source in self.fixtures), [])


@member("pw.test", "pw.default", "pw._baseTest")
def _base_test(m: Machine, owner: Foreign) -> Value:
    m.state(playwright_api.Usage).is_imported = True
    return m.state(DeclaredTests).test_object(m, [])


@calls("test.extend")
def _extend(c: Invocation) -> Value:
    declared = c.m.state(DeclaredTests)
    inherited = declared.fixtures_of(c.owner)
    return declared.test_object(c.m, [*inherited, *fixtures_in(c.m, c.arg(0), inherited, c.site)])


@calls("pw.mergeTests")
def _merge(c: Invocation) -> Value:
    declared = c.m.state(DeclaredTests)
    if not all(isinstance(arg, Foreign) and arg.is_known for arg in c.args):
        c.m.state(playwright_api.Usage).has_foreign_fixtures = True
    merged = dict.fromkeys(fixture for arg in c.args for fixture in declared.fixtures_of(arg))
    return declared.test_object(c.m, list(merged))


@guesses("Proxy")
def _proxied(c: Invocation) -> Value:
    """A proxy around `test` is taken to pass its calls on."""
    target = c.arg(0)
    return target if isinstance(target, Foreign) and target.name == "test" else None


@calls("test.use")
def _use(c: Invocation) -> Value:
    declared = c.m.state(DeclaredTests)
    if c.m.routine is c.m.loading:
        overrides = fixtures_in(c.m, c.arg(0), declared.fixtures_of(c.owner), c.site)
        declared.current.overrides += overrides
        keys = table().config
        for each in overrides:
            if each.name in keys.modes or (each.name in keys.top and each.name not in keys.use):
                mode = option_of(c.m, each.value, "mode") or each.value
                c.m.record(Override(key=each.name, value=to_term(c.m, mode, depth=0)), each.site)
    return None


def _listed(m: Machine, details: Value, key: str) -> list[Term]:
    found = option_of(m, details, key)
    return [
        to_term(m, item)
        for item in (found.values() if isinstance(found, Arr) else [found])
        if item is not None
    ]


def _head(c: Invocation) -> Site:
    """A declaration up to its body, which is what a reader looks for. It may be a call of a wrapper."""
    for body in c.callbacks():
        wrappers = [frame for frame in c.m.frame.stack() if body in frame.args]
        for call in (
            c.site,
            *(Site(each.file, each.node.start, each.node.end) for each in wrappers if each.node),
        ):
            if call.contains(body.site):
                return Site(call.file, call.start, body.node.start)
    return c.site


def _calls(c: Invocation) -> tuple[Site, ...]:
    chain = c.m.frame.chain()
    return (*chain, c.site) if chain else ()


@calls("test", *methods("test", "only skip fixme fail slow fail.only"))
def _test(c: Invocation) -> Value:
    m, declared = c.m, c.m.state(DeclaredTests)
    is_skip = c.key in ("skip", "fixme")
    is_declaration = len(c.args) > 1 and (c.name in ("test", "test.only") or isinstance(c.args[-1], Closure))
    if c.name.startswith("test.fail"):
        note_expected_failure(c, c.option(1, "annotation") if is_declaration else c.arg(1))
    if m.routine is not m.loading:
        return skip_routine(c) if is_skip else None
    if is_declaration:
        details = c.arg(1)
        test = Test(c.term(0), _head(c), group=declared.current.index, regions=m.regions)
        test.locks, test.tags = _listed(m, details, "lock"), _listed(m, details, "tag")
        test.skip_when, test.calls = [True] if is_skip else [], _calls(c)
        declared.current.children.append(len(declared.tests))
        declared.tests.append(test)
        declared.bodies.append(
            (Runnable(c.args[-1], declared.fixtures_of(c.owner), test.site), declared.current)
        )
    elif is_skip and isinstance(c.arg(0), Closure):
        condition = Runnable(c.arg(0), declared.fixtures_of(c.owner), c.site)
        declared.current.hooks.setdefault("skip", []).append(condition)
    elif is_skip:
        holds = condition_term(m, c.arg(0)) if c.args else True
        declared.groups[declared.current.index].skip_when.append(both(condition_of(m, m.regions), holds))
    return None


@calls(
    *(
        f"test.describe{mode}{last}"
        for mode in ("", ".serial", ".parallel")
        for last in ("", ".only", ".skip", ".fixme")
    )
)
def _describe(c: Invocation) -> Value:
    m, declared = c.m, c.m.state(DeclaredTests)
    if m.routine is not m.loading or not c.args:
        return None
    outer = declared.current
    group = Group(c.term(0) if len(c.args) > 1 else "", _head(c), parent=outer.index, calls=_calls(c))
    group.locks, group.tags = _listed(m, c.arg(1), "lock"), _listed(m, c.arg(1), "tag")
    group.skip_when = [True] if c.key in ("skip", "fixme") else []
    for word in c.name.split("."):
        if word in _MODES:
            group.mode, group.mode_site = _MODES[word], group.site
    declared.current = DeclaredGroup(len(declared.groups), outer)
    declared.groups.append(group)
    outer.children.append(declared.current)
    assume_awaited(call_back(m, c.args[-1], (), c.node))
    declared.current = outer
    return None


@calls("test.describe.configure")
def _configure(c: Invocation) -> Value:
    declared = c.m.state(DeclaredTests)
    group = declared.groups[declared.current.index]
    mode = c.option(0, "mode")
    if mode is not None:
        # A mode that cannot be told is taken as the one that allows no overlap.
        group.mode, group.mode_site = _MODES.get(mode, "default"), c.site
    if (retries := c.option(0, "retries")) is not None:
        group.retries, group.retries_site = to_term(c.m, retries), c.site
    group.configured_locks += _listed(c.m, c.arg(0), "lock")
    return None


@calls(*methods("test", _HOOKS))
def _hook(c: Invocation) -> Value:
    declared = c.m.state(DeclaredTests)
    if c.args and c.m.routine is c.m.loading:
        hook = Runnable(c.args[-1], declared.fixtures_of(c.owner), _head(c))
        declared.current.hooks.setdefault(c.key, []).append(hook)
    return None


@calls("test.step")
def _step(c: Invocation) -> Value:
    step = c.pending_promise(None)
    step.value = hold(step, call_back(c.m, c.arg(1), [c.m.known("TestStepInfo")], c.node))
    return step


calls("test.step.skip")(lambda c: c.pending_promise(None))
calls("test.setTimeout")(lambda c: None)
calls("test.info")(lambda c: c.m.known("TestInfo"))
