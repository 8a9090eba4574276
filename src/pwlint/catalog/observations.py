"""Assertions, throws and subscripts that say something of their own. Most leave no effect."""

from __future__ import annotations

from pwlint.catalog.assertions import OBSERVERS, Assertion
from pwlint.catalog.registry import Invocation, calls, guesses, guesses_where, member
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.keyed import note_use
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Foreign, Maybe, Obj, Spanned, Value
from pwlint.summary.effects import (
    MORE_THAN_ANY_RUN_STARTS,
    Check,
    EnvironmentUse,
    ExpectedFailure,
    PoolPick,
    Snapshot,
    Throw,
)
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Hole, Op, concat, fields_of, kinds, operation, operations, pieces

_SNAPSHOTS = ("toHaveScreenshot", "toMatchSnapshot", "toMatchAriaSnapshot")


def depends_on_retry(m: Machine) -> bool:
    return any("retry" in kinds(region.condition) for region in m.regions)


def _observe(c: Invocation, assertion: Assertion) -> None:
    m, subject = c.m, assertion.subject
    if c.key in _SNAPSHOTS:
        is_named_first = c.key != "toMatchAriaSnapshot" and not isinstance(c.arg(0), Obj)
        name = to_term(m, c.arg(0) if is_named_first else c.option(0, "name"))
        if name is not None:
            c.record(Snapshot(name=name), name)
    if (isinstance(subject, (Hole, Op)) and "retry" in kinds(subject)) or (m.regions and depends_on_retry(m)):
        c.record(
            Check(
                subject=to_term(m, subject),
                matcher=c.key,
                expected=c.term(0),
                is_negated=assertion.is_negated,
            )
        )


OBSERVERS.append(_observe)


@calls("TestInfo.snapshotPath")
def _snapshot_path(c: Invocation) -> Value:
    name = concat(term for term in c.terms() if not fields_of(term))
    c.record(Snapshot(name=name), name)
    return c.result()


def note_throw(m: Machine, node: Spanned) -> None:
    note_use(m, ())
    m.pass_failures_on()
    if m.routine.kind == "reporter" or depends_on_retry(m):
        m.record(Throw(), m.site(node))


@member("Suite.tests")
def _own_tests(m: Machine, suite: Foreign) -> Value:
    """Unlike those of `allTests()`, they have one project and one group, so no two share a title."""
    loop = m.region("loop", m.routine.site, operation("ownTests", [Hole("tests")]))
    return m.array((), [Maybe((loop,), m.known("TestCase", suite))])


class Caches:
    """Lists that were empty when a worker's index first met them, and so are filled on demand."""

    def __init__(self) -> None:
        self.lists: set[Value] = set()


def _may_be_key(owner: Value, key: Hole | Op) -> bool:
    """A name that holds the test, or text that no entry has, is not meant to pick an entry."""
    texts = [piece for piece in pieces(key) if isinstance(piece, str)]
    if texts and isinstance(owner, Obj):
        return any(all(text in str(name) for text in texts) for name in owner.slots)
    return "testId" not in kinds(key)


def note_subscript(m: Machine, owner: Value, key: Hole | Op, node: Spanned) -> None:
    if "workerIndex" not in kinds(key) or not _may_be_key(owner, key):
        return
    if isinstance(owner, Arr) and not owner.values():
        m.state(Caches).lists.add(owner)
    if owner not in m.state(Caches).lists:
        size = len(owner.items) if isinstance(owner, Arr) and not owner.maybes else None
        if not isinstance(owner, Obj) or (owner.slots and not owner.is_open):
            m.record(
                PoolPick(index=key, size=len(owner.slots) if isinstance(owner, Obj) else size), m.site(node)
            )


def note_picks(m: Machine, kept: Arr) -> None:
    """Items that are kept for having a name with a wrapped worker number are picked from a pool."""
    for region in kept.maybes[0].regions if kept.maybes else ():
        names = operations(region.condition, "concat") if "workerIndex" in kinds(region.condition) else ()
        for index in (remainder for name in names for remainder in operations(name, "%")):
            size = index.args[1]
            if "workerIndex" in kinds(index) and isinstance(size, int) and size < MORE_THAN_ANY_RUN_STARTS:
                m.record(PoolPick(index=index, size=size), region.site)


@calls("console.*")
def log(c: Invocation) -> Value:
    """An item or a variable that is read only to be printed is nobody's resource."""
    note_use(c.m, c.args)
    effects = c.m.routine.effects
    while (
        effects and isinstance(effects[-1], (PoolPick, EnvironmentUse)) and c.site.contains(effects[-1].site)
    ):
        effects.pop()
    return None


@guesses("", "ok", "equal", "strictEqual", "notEqual", "notStrictEqual")
def _node_assertion(c: Invocation) -> None:
    if c.package.partition("/")[0] == "assert" and "retry" in kinds(c.term(0)):
        matcher = "toBe" if c.key.lower().endswith("equal") else "toBeTruthy"
        c.record(Check(subject=c.term(0), matcher=matcher, expected=c.term(1), is_negated="not" in c.key))


@guesses_where(lambda callee: callee.package.partition("/")[0] == "assert")
def _node_assertion_throws(c: Invocation) -> None:
    is_gate = c.m.routine.kind == "reporter" and c.key != "ifError"
    # A bare `assert(value)` only narrows a type; one on a comparison is a verdict.
    is_verdict = isinstance(c.arg(0), Op) or c.key.lower().endswith("equal")
    if c.key == "fail" or (is_gate and is_verdict):
        note_throw(c.m, c.node)


class Annotations:
    """The last routine that has annotated itself."""

    routine: Routine | None = None


def note_expected_failure(c: Invocation, reason: Value) -> None:
    is_annotated = c.m.state(Annotations).routine is c.m.routine
    c.record(ExpectedFailure(has_reason=is_annotated or reason not in (None, "")))


calls("TestInfo.fail")(lambda c: note_expected_failure(c, c.arg(1)))


@guesses("push")
def _annotate(c: Invocation) -> None:
    if isinstance(c.owner, Foreign) and c.owner.name == "TestInfo.annotations":
        c.m.state(Annotations).routine = c.m.routine
        for effect in c.m.routine.effects:
            if isinstance(effect, ExpectedFailure):
                effect.has_reason = True
