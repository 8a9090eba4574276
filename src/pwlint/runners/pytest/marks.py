"""The `pytest` module: what its decorators note on a function, and the calls that end a test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pwlint.catalog.python.arguments import spellings
from pwlint.catalog.registry import Invocation, calls, member
from pwlint.interpreter.branches import condition_of
from pwlint.interpreter.calls import THROWN, get_member
from pwlint.interpreter.expressions import condition_term
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Class, Closure, Foreign, Maybe, Native, Obj, Spanned, Store, Value
from pwlint.runners.pytest.skips import note_skip_call
from pwlint.source import Site
from pwlint.summary.effects import NOWHERE
from pwlint.summary.operators import both, negate
from pwlint.summary.terms import Term

FIXTURE = "*fixture"
_MARKS = "pytestmark"


@dataclass(frozen=True)
class Mark:
    """It is there only where its `condition` holds."""

    name: str
    args: Sequence[Value]
    site: Site
    condition: Term = True

    def argument(self, position: int, name: str) -> Value:
        positional, keywords = split(self.args)
        return positional[position] if position < len(positional) else keywords.slots.get(name)


class Marks:
    def __init__(self) -> None:
        self.known: dict[Value, Mark] = {}


def _mark(m: Machine, mark: Mark) -> Value:
    value = m.known("py.mark")
    m.state(Marks).known[value] = mark
    return value


def listed_marks(m: Machine, value: Value) -> list[Mark]:
    known = m.state(Marks).known
    there = m.heap.may_be_absent.get(value, True)
    listed = (
        [*(Maybe((), each) for each in value.items), *value.maybes]
        if isinstance(value, Arr)
        else [Maybe((), value)]
    )
    return [
        replace(known[each], condition=both(known[each].condition, both(there, condition_of(m, regions))))
        for regions, each in listed
        if each in known
    ]


def show_marks(m: Machine, item: Foreign, marks: Sequence[Mark]) -> None:
    """Lets code ask a test for its marks, of which the closest comes first."""

    def closest(args: Sequence[Value], node: Spanned) -> Value:
        if not args or not isinstance(args[0], str):
            return m.unknown()
        mark = next((each for each in marks if each.name == args[0]), None)
        if mark is None:
            return None
        positional, keywords = split(mark.args)
        return m.object(
            name=mark.name, args=m.array(positional), kwargs=Obj(dict(keywords.slots), m.heap.serial)
        )

    item.slots.update(
        get_closest_marker=Native(closest), keywords=m.object(**{each.name: True for each in marks})
    )


def marks_on(m: Machine, holder: Store) -> list[Mark]:
    """The innermost decorator comes first."""
    return listed_marks(m, holder.slots.get(_MARKS))


@calls("py.syntax.mark")
def _written_mark(c: Invocation) -> Value:
    """Any `x.mark.y` that is not called, which has to know where it stands."""
    owner, name = c.args
    if isinstance(owner, Foreign) and owner.name == "py.pytest.mark":
        return _mark(c.m, Mark(str(name), (), c.site))
    return get_member(c.m, owner, name)


@member("py.pytest.mark.*")
def _bare_mark(m: Machine, lookup: Foreign) -> Value:
    return _mark(m, Mark(str(lookup.args[0]) if lookup.args else "", (), NOWHERE))


calls("py.pytest.mark.*")(lambda c: _mark(c.m, Mark(c.key, c.args, c.site)))
calls("py.unittest.skip")(lambda c: _mark(c.m, Mark("skip", (), c.site)))
calls("py.unittest.skipIf")(lambda c: _mark(c.m, Mark("skipif", c.args, c.site)))
calls("py.unittest.skipUnless")(
    lambda c: _mark(c.m, Mark("skipif", [negate(condition_term(c.m, c.arg(0)))], c.site))
)


@calls("py.mark")
def _apply(c: Invocation) -> Value:
    mark, target = c.m.state(Marks).known[c.owner], c.arg(0)
    if len(c.args) != 1 or not isinstance(target, (Closure, Class)):
        return _mark(c.m, Mark(mark.name, c.args, c.site))
    earlier = target.slots.get(_MARKS)
    around = c.m.regions_since(target.born)
    applied = _mark(
        c.m,
        replace(
            mark,
            site=c.site,
            condition=both(condition_of(c.m, around), c.m.heap.may_be_absent.get(c.owner, True)),
        ),
    )
    target.slots[_MARKS] = c.m.array([*(earlier.items if isinstance(earlier, Arr) else [earlier]), applied])
    return target


@calls("py.pytest.fixture", "py.pytest.yield_fixture", "py.pytest_asyncio.fixture")
def _fixture(c: Invocation) -> Value:
    positional, keywords = split(c.args)

    def note(args: Sequence[Value], node: Spanned) -> Value:
        if args and isinstance(args[0], Closure):
            args[0].slots[FIXTURE] = Obj(dict(keywords.slots), c.m.heap.serial)
        return args[0] if args else None

    return note(positional, c.node) if c.callbacks() else Native(note)


calls("py.pytest.param")(lambda c: c.m.known("py.param", None, c.args))


@calls(*spellings("pytest", "skip xfail fail exit"), "py.instance.skipTest", "py.unittest.SkipTest")
def _end(c: Invocation) -> Value:
    m = c.m
    m.heap.forbid_replay()
    if "skip" in c.key.lower() and (m.routine is not m.loading or m.file == m.entry):
        m.routine.skip_when.append(condition_of(m, m.regions))
        note_skip_call(c)
    if m.sites.is_thorough:
        m.sites.note_check(m, c.node, is_assertion=False)
    m.routine.assertions += c.key == "fail"
    return Foreign(THROWN, m.tick(), m.epoch)


@calls("py.pytest.raises", "py.pytest.warns", "py.instance.assertRaises")
def _raises(c: Invocation) -> Value:
    c.m.routine.assertions += 1
    if c.m.sites.is_thorough:
        c.m.sites.note_check(c.m, c.node, is_assertion=True)
    return c.m.known("py.tolerance")
