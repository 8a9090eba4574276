"""Code that may or may not run: each arm runs on the same heap, and their writes are merged."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec import Struct

from pwlint.interpreter.convert import is_unknown, to_term
from pwlint.interpreter.heap import ABSENT, Journal
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import assume_awaited, hold
from pwlint.interpreter.values import SCALAR_TYPES, Arr, Foreign, Maybe, Obj, Promise, Scope, Spanned, Value
from pwlint.summary.effects import NEVER, NOWHERE, Region, RegionKind
from pwlint.summary.operators import apply, both, negate, usual_truth
from pwlint.summary.terms import Op, Term, kinds, operations

_LARGEST_PRESENCE = 12
Body = Callable[[], str | None]


class Outcome(Struct):
    jump: str | None
    writes: Journal
    regions: tuple[Region, ...]


def attempt(m: Machine, regions: Sequence[Region], body: Body) -> Outcome:
    """Runs the body inside the regions, then takes back what it wrote to older cells."""
    heap, outer = m.heap, m.regions
    journal, journal_born = heap.journal, heap.journal_born
    writes = heap.journal = {}
    heap.journal_born = heap.serial = heap.serial + 1
    m.regions = (*outer, *regions)
    jump = body()
    if writes:
        heap.take_back(writes)
    inner = m.regions
    heap.journal, heap.journal_born, m.regions = journal, journal_born, outer
    if regions:
        last = regions[-1]
        last.end = heap.serial = heap.serial + 1
        if jump and not last.left:
            last.left, last.resumes = last.end, NEVER if jump == "throw" else last.end
            m.jumps.append((jump, last))
    return Outcome(jump, writes, inner)


def land(m: Machine, since: int, *kinds: str) -> None:
    """Control resumes here for the jumps of these kinds that were made after `since` jumps."""
    if len(m.jumps) > since:
        here = m.tick()
        for kind, region in m.jumps[since:]:
            if kind in kinds:
                region.resumes = here
        m.jumps[since:] = [jump for jump in m.jumps[since:] if jump[0] not in kinds]
        m.tick()


def _lasting(m: Machine, outcome: Outcome) -> Journal:
    if outcome.jump != "return":
        return outcome.writes
    born = m.frame.born
    return {
        cell: value
        for cell, value in outcome.writes.items()
        if not (isinstance(cell[0], Scope) and cell[0].born >= born)
    }


def commit(m: Machine, condition: Term, first: Journal, second: Journal) -> None:
    for cell in {**first, **second}:
        store, key = cell
        before = store.slots.get(key, ABSENT)
        then, otherwise = first.get(cell, before), second.get(cell, before)
        if then is not ABSENT or otherwise is not ABSENT:
            then, otherwise = (None if arm is ABSENT else arm for arm in (then, otherwise))
            m.heap.write(store, key, merge(m, condition, then, otherwise))


def branch(
    m: Machine,
    condition: Term,
    node: Spanned,
    then: Body,
    otherwise: Body | None = None,
    kinds: tuple[RegionKind, RegionKind] = ("branch", "branch"),
) -> str | None:
    first = m.region(kinds[0], node, condition)
    one = attempt(m, (first,), then)
    if not (otherwise or one.jump or one.writes):
        return None
    second = Region(kinds[1], first.serial, first.site, negate(condition), 1)
    other = attempt(m, (second,), otherwise) if otherwise else Outcome(None, {}, (*m.regions, second))
    if "throw" in (one.jump, other.jump):
        survivor = other if one.jump == "throw" else one
        commit(m, True, survivor.writes, {})
        return survivor.jump
    if one.writes or other.writes:
        if bool(one.jump) == bool(other.jump):
            commit(m, condition, one.writes, other.writes)
        else:
            _commit_around_jump(m, condition, one, other)
    if one.jump and other.jump:
        return min(one.jump, other.jump, key=("continue", "break", "return").index)
    if one.jump or other.jump:
        # What follows runs only in the arm that did not jump.
        m.regions = other.regions if one.jump else one.regions
    return None


def _commit_around_jump(m: Machine, condition: Term, one: Outcome, other: Outcome) -> None:
    """After a return, the function's own variables are those of the arm that goes on."""
    jumper, survivor = (one, other) if one.jump else (other, one)
    own = {}
    if jumper.jump == "return":
        own = {
            cell: value
            for cell, value in survivor.writes.items()
            if isinstance(cell[0], Scope) and cell[0].born >= m.frame.born
        }
    first, second = (
        {cell: value for cell, value in _lasting(m, outcome).items() if cell not in own}
        for outcome in (one, other)
    )
    commit(m, condition, first, second)
    commit(m, True, own, {})


def perhaps(m: Machine, condition: Term, node: Spanned, compute: Callable[[], Value]) -> Value:
    """The value of code that runs only where the condition holds."""
    results: list[Value] = []
    branch(m, condition, node, lambda: results.append(compute()))
    return results[0]


def choose(
    m: Machine, condition: Term, node: Spanned, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    results: list[Value] = []
    branch(m, condition, node, lambda: results.append(then()), lambda: results.append(otherwise()))
    return merge(m, condition, results[0], results[1])


def condition_of(m: Machine, regions: Sequence[Region]) -> Term:
    condition: Term = True
    for region in regions:
        condition = both(condition, m.draw("unknown") if region.repeats else region.condition)
    return condition


def merge(m: Machine, condition: Term, then: Value, otherwise: Value, depth: int = 3) -> Value:
    if then is otherwise or condition is True:
        return then
    if _is_scalar(then) and _is_scalar(otherwise):
        if None in (then, otherwise) and (is_unknown(then) or is_unknown(otherwise)):
            return then or otherwise
        if type(then) is Foreign and type(otherwise) is Foreign and (client := _same_client(then, otherwise)):
            return client
        return apply("?", condition, to_term(m, then), to_term(m, otherwise))
    if type(then) is Promise or type(otherwise) is Promise:
        span = then.span if type(then) is Promise else otherwise.span  # type: ignore[union-attr]
        either = Promise(None, span)
        either.value = merge(m, condition, hold(either, then), hold(either, otherwise), depth)
        return either
    verdict = usual_truth(condition)
    chosen = then if verdict else otherwise
    if verdict is not None and then is not None and otherwise is not None:
        other = otherwise if verdict else then
        assume_awaited(other)
        if type(chosen) is Obj and type(other) is Obj:
            m.heap.passed_over.setdefault(chosen, []).append(other)
        return chosen
    merged = _merge_objects(m, condition, then, otherwise, depth)
    presence = [
        False if arm in (None, False) else m.heap.may_be_absent.get(arm, True) for arm in (then, otherwise)
    ]
    if presence != [True, True]:
        there = apply("?", condition, *presence)
        # A cache that each test may fill would add to it without end, and each branch on it keep a copy.
        is_noise = type(there) is Op and there.size > _LARGEST_PRESENCE and kinds(there) == {"unknown"}
        m.heap.may_be_absent[merged] = m.draw("unknown") if is_noise else there
    return merged


def _same_client(one: Foreign, other: Foreign) -> Foreign | None:
    """As in `globalThis.db ?? new Client()`, where the first is what an earlier load has made."""
    for made, kept in ((one, other), (other, one)):
        if made.package and made.args is not None and made.key[:1].isupper():
            is_bare = not (kept.name or kept.owner or kept.args or kept.source)
            if is_bare or (kept.name == made.name and not made.args and not kept.args):
                return made
    return None


def _is_scalar(value: Value) -> bool:
    return not value.is_known if type(value) is Foreign else type(value) in SCALAR_TYPES


def _merge_objects(m: Machine, condition: Term, then: Value, otherwise: Value, depth: int) -> Value:
    for one, other in ((then, otherwise), (otherwise, then)):
        if other is None or other is False:
            return one
        if (
            type(other) is Arr
            and not other.values()
            and _is_scalar(one)
            and any(operations(to_term(m, one), "from"))
        ):
            return one  # As in `body.items ?? []`.
        if type(other) is Op and other.name == "entry" and type(one) is Arr:
            # `groups.get(key) ?? []` is a list either way.
            loop = Region("loop", m.tick(), NOWHERE, m.draw("unknown"))
            return m.array(one.items, [*one.maybes, Maybe((loop,), m.unknown())])
        if type(one) is Foreign and one.is_known:
            if _is_scalar(other) or (type(other) is Foreign and other.name == one.name):
                return one
    if type(then) is Arr and type(otherwise) is Arr:
        serial = m.tick()
        arms = (
            Region("branch", serial, NOWHERE, condition),
            Region("branch", serial, NOWHERE, negate(condition), 1),
        )
        maybes = [
            Maybe((arm, *regions), value)
            for arm, array in zip(arms, (then, otherwise), strict=True)
            for regions, value in (*(Maybe((), item) for item in array.items), *array.maybes)
        ]
        if len(maybes) <= 100:
            return m.array((), maybes)
    if depth and isinstance(then, Obj) and isinstance(otherwise, Obj) and then.cls is otherwise.cls:
        merged = Obj({}, m.heap.serial, then.cls)
        for key in {**then.slots, **otherwise.slots}:
            merged.slots[key] = merge(m, condition, then.slots.get(key), otherwise.slots.get(key), depth - 1)
        merged.is_open, merged.is_map = then.is_open or otherwise.is_open, then.is_map
        merged.literal, merged.sources = then.literal, (then, otherwise)
        return merged
    assume_awaited(then)
    assume_awaited(otherwise)
    return m.unknown()
