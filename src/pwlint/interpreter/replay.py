"""Skipping a call whose result and effects are known from an earlier one.

Suites call the same seed, sign-in and data helpers from every test. When such a call has changed
nothing older than itself but members of its arguments, a later call with arguments of the same shape
gets copies of its result and its effects, with new identities for whatever was drawn.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence, Set
from operator import attrgetter
from typing import Any, NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from pwlint import ir
from pwlint.inference.repeats import without_repeats
from pwlint.interpreter.convert import holes_behind, is_symbolic
from pwlint.interpreter.heap import ABSENT, BEFORE_ALL, ENTRY_CODE, RECENT_PATHS
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import stored_member
from pwlint.interpreter.naming import NameTexts, naming_call
from pwlint.interpreter.promises import is_any_waited, starts_late
from pwlint.interpreter.recorder import Asserted, Frame
from pwlint.interpreter.shapes import Copy, Inputs, NoShape
from pwlint.interpreter.shared_state import SharedState, holds_own_values, shape_of_cells
from pwlint.interpreter.site_recorder import SiteChanges, SiteCounts, waiting_on
from pwlint.interpreter.values import Closure, Foreign, Obj, Promise, Spanned, Value
from pwlint.summary.effects import OWN_FIELDS, AnyEffect, Region
from pwlint.summary.terms import Term, holes, is_fresh, operation

_WORTH_KEEPING = 8
"""In serials, of which a call takes about one per value that it makes."""
_WORTH_COMPARING = 20
"""The same, for a function that is not asynchronous. Most of those cost less than comparing arguments."""
_FIRST_TRIES = 8
_TRIES_PER_REPLAY = 4
"""Comparing and recording a call cost about a quarter of running it."""
_FEW_EFFECTS = 12
_MOST_EFFECTS = 2000
"""Each of the calls that lead to an effect would keep a copy of it."""
_COSTLIEST_VALUE = 500
"""In calls and loop passes."""
_IS_REPLAYABLE = attrgetter("is_replayable")


class _Recorded(NamedTuple):
    """An effect with its chain, regions and assertions counted from the call.

    `is_late` is None if it is over when the call ends, and else says whether it comes after an await.
    """

    effect: AnyEffect
    name_texts: Sequence[str]
    is_late: bool | None


class _Run(NamedTuple):
    """`made` holds the serials of what the call made itself, and `members` what it set on its inputs."""

    inputs: Inputs
    made: range
    result: Value
    is_promised: bool
    members: list[tuple[Obj, str, Value]]
    answer_parts: list[Foreign]
    effects: list[_Recorded]
    jumps: list[tuple[str, Region]]
    assertions: int
    asserted: list[Asserted]
    site_changes: SiteChanges
    drawn_fields: list[list[str]]
    """Those of each effect. The first replay fills it, since most runs have none."""


class _Before(Struct, gc=False):
    """How many of these there were when a call began."""

    effects: int
    steps: int
    promised: int
    jumps: int
    assertions: int
    asserted: int
    sites: SiteCounts


class _Helper:
    """What a function's calls have shown so far. `read` are the members of instances that any has read."""

    __slots__ = ("is_compared", "is_short", "read", "runs", "too_costly", "tries", "worth_keeping")

    def __init__(self, function: ir.Function) -> None:
        self.worth_keeping = _WORTH_KEEPING if function.is_async else _WORTH_COMPARING
        self.is_short = False
        """Whether no call has been worth keeping, so that the next is not watched."""
        self.runs: dict[Hashable, _Run] = {}
        self.read: set[Hashable] = set()
        self.is_compared = False
        self.too_costly: set[bool] = set()
        """Whether the arguments were constants, for the calls that took long and gave nothing known."""
        self.tries = _FIRST_TRIES
        """How many more calls may be compared or recorded in vain."""


class Replays:
    def __init__(self) -> None:
        self.helpers: dict[ir.Function, _Helper] = {}
        self.module_state = SharedState(is_all=False)
        self.whole_state = SharedState(is_all=True)


def is_helper(m: Machine, function: Closure) -> bool:
    """Whether its calls can be compared here: it has no variables around it but those of its module."""
    return function.scope.born < 0 and m.epoch.lifetime == "attempt"


def call_once(
    m: Machine, closure: Closure, args: Sequence[Value], node: Spanned, this: Value, run: Callable[[], Value]
) -> Value:
    heap, routine, function = m.heap, m.routine, closure.node
    helpers, first, compared = m.state(Replays).helpers, len(routine.effects), None
    helper = helpers.get(function)
    if helper is None:
        helper = helpers[function] = _Helper(function)
    elif helper.is_short:
        start = heap.serial
        result = run()
        helper.is_short = heap.serial - start < helper.worth_keeping
        return result
    else:
        if helper.too_costly and _are_constants(args) in helper.too_costly:
            return m.unknown()
        if helper.is_compared and helper.tries > 0:
            compared = _compare(m, closure, this, args, helper.read, first)
            known = compared and helper.runs.get(compared[0])
            if compared and known and (copies := _copies_for(m, known, compared[1])):
                helper.tries += _TRIES_PER_REPLAY
                heap.members_read |= helper.read
                return _replay(m, known, copies, args, node)

    oldest, outer_born, outer_read, outer_set = (
        heap.oldest_change,
        heap.helper_born,
        heap.members_read,
        heap.members_set,
    )
    start = heap.oldest_change = heap.helper_born = heap.serial = heap.serial + 1
    heap.members_read, heap.members_set = set(), []
    read, members_set = heap.members_read, heap.members_set
    before = _Before(
        first, m.steps, len(m.promised), len(m.jumps), routine.assertions, len(m.asserted), m.sites.counts()
    )
    result = run()
    has_changed = heap.oldest_change < start
    heap.oldest_change, heap.helper_born = min(oldest, heap.oldest_change), outer_born
    heap.members_read, heap.members_set = outer_read, outer_set
    outer_read |= read
    if members_set:
        outer_set += [member for member in members_set if member[0].born < outer_born]
    if heap.serial - start < helper.worth_keeping:
        helper.is_short = helper.tries == _FIRST_TRIES and not helper.is_compared
        return result

    helper.tries = max(helper.tries - 1, 0)
    if has_changed or not all(map(_IS_REPLAYABLE, routine.effects[first:])):
        return result
    if m.steps - before.steps > _COSTLIEST_VALUE and not members_set:
        if _only_computes(m, function, args, before) and is_symbolic(result):
            helper.too_costly.add(_are_constants(args))
    helper.is_compared = True
    if helper.tries and (compared is None or not read <= helper.read):
        helper.read |= read
        # Unless the call has set members, its arguments are still as they were.
        compared = None if members_set else _compare(m, closure, this, args, helper.read, first)
    if compared and helper.tries:
        made = range(start, heap.serial + 1)
        if recorded := _record(m, function, compared[1], made, before, result, members_set):
            helper.runs[compared[0]] = recorded
        elif not helper.runs:
            helper.tries = max(helper.tries - _TRIES_PER_REPLAY, 0)
    return result


def _are_constants(args: Sequence[Value]) -> bool:
    return all(isinstance(arg, (str, int, float)) for arg in args)


def _only_computes(m: Machine, function: ir.Function, args: Sequence[Value], before: _Before) -> bool:
    has_acted = len(m.routine.effects) > before.effects or m.routine.assertions > before.assertions
    return not (
        function.is_async or has_acted or m.sites.has_acted(before.sites) or Closure in map(type, args)
    )


def _record(
    m: Machine,
    function: ir.Function,
    inputs: Inputs,
    made: range,
    before: _Before,
    result: Value,
    members_set: Sequence[tuple[Obj, str]],
) -> _Run | None:
    routine, effects = m.routine, m.routine.effects[before.effects :]
    if len(effects) > _MOST_EFFECTS:
        return None
    value = result.value if type(result) is Promise and function.is_async else result
    answer_parts = _parts_read(inputs)
    members = {(owner, key): dict.get(owner.slots, key, ABSENT) for owner, key in members_set}
    if not all(owner in inputs.parts and member is not ABSENT for (owner, _), member in members.items()):
        return None
    held = _copyable([value, *members.values()], inputs, made, has_effects=bool(effects))
    if held is None:
        return None
    if len(effects) > _FEW_EFFECTS:
        effects = routine.effects[before.effects :] = without_repeats(effects, held.serials)
    # The caller may change what it gets, so the record is a copy.
    kept = Copy(m, inputs, inputs, made)
    for part in answer_parts:
        kept.pair(part, part)
    recorded = _recorded(m, effects, before, result, made, kept)
    if recorded is None:
        return None
    assertions = routine.assertions - before.assertions
    return _Run(
        inputs,
        made,
        kept.value(value),
        value is not result,
        [(owner, key, kept.value(member)) for (owner, key), member in members.items()],
        answer_parts,
        recorded,
        [(kind, kept.region(region)) for kind, region in m.jumps[before.jumps :] if effects],
        assertions,
        [Asserted(_draws_in(m, later.subject), later.site) for later in m.asserted[before.asserted :]],
        m.sites.site_changes(before.sites, result),
        [],
    )


def _parts_read(inputs: Inputs) -> list[Foreign]:
    """The members of unknown inputs that code has read, each after its owner. Each is a draw of its own."""
    found = [part for part in inputs.parts if type(part) is Foreign and part.slots and not part.is_known]
    owners = len(found)
    for owner in found:
        found += (part for part in owner.slots.values() if type(part) is Foreign and part.owner is owner)
    return found[owners:]


def _draws_in(m: Machine, subject: Value) -> Term:
    return operation("list", dict.fromkeys(holes_behind(m, subject)))


def _compare(
    m: Machine, closure: Closure, this: Value, args: Sequence[Value], read: Set[Hashable], first: int
) -> tuple[Hashable, Inputs] | None:
    """All that a call depends on, if that can be compared. `first` counts the routine's earlier effects."""
    heap = m.heap
    replays = m.state(Replays)

    def with_state(shared: SharedState) -> tuple[Hashable, Inputs, list[Hashable]]:
        state, inputs = shared.now(m)
        inputs.read, inputs.routine_born = read, heap.routine_born
        return state, inputs, inputs.shapes((this, *closure.bound, *args))

    try:
        state, inputs, shapes = with_state(replays.module_state)
        if inputs.has_fixture_value or replays.module_state.may_lead_further or ENTRY_CODE in read:
            state, inputs, shapes = with_state(replays.whole_state)
    except NoShape:
        return None
    for path in dict.fromkeys(m.library.recent_paths(m, first)) if RECENT_PATHS in read else ():
        # The call can name a path only if it is given all that was drawn for it.
        if all(hole.lifetime != "attempt" or hole.serial in inputs.serials for hole in holes(path)):
            shapes.append(inputs.shape(path))
    if heap.own_cells and ENTRY_CODE in read:
        with_cells = inputs.copy()
        with_cells.read, with_cells.routine_born = read, BEFORE_ALL
        try:
            shapes.append(shape_of_cells(m, heap.own_cells, with_cells))
            inputs, with_cells.routine_born = with_cells, heap.routine_born
        except NoShape:
            shapes.append((heap.shared_writes, holds_own_values(m, heap.own_cells) and heap.member_writes))
    around = state, heap.library_changes, m.sites.setting(m), m.library.pending(m)
    return (closure.scope, *around, len(args), *shapes), inputs


def _copyable(values: Sequence[Value], inputs: Inputs, made: range, *, has_effects: bool) -> Inputs | None:
    """The inputs with all that the values hold, if that can be copied."""
    held = inputs.copy()
    held.is_for_copying = True
    try:
        held.shapes(values)
    except NoShape:
        return None
    # The catalog may have tied an effect to a library's object, such as an open file.
    for part in held.parts if has_effects else ():
        if type(part) is Foreign and part.is_known and part.born in made and part not in inputs.parts:
            return None
    return held


def _recorded(
    m: Machine, effects: Sequence[AnyEffect], before: _Before, result: Value, made: range, kept: Copy
) -> list[_Recorded] | None:
    """None if one of the effects depends on more than the call."""
    outer_calls, promises, found = m.frame.chain(), dict(m.promised[before.promised :]), []
    for effect in effects:
        regions = effect.regions[len(m.regions) :]
        if effect.named_at in outer_calls or (regions and any(each.serial not in made for each in regions)):
            return None
        is_late = None
        waiting = waiting_on(promises[effect]) if effect in promises else []
        if waiting and not is_any_waited(waiting):
            if result not in waiting:
                return None
            is_late = starts_late(effect, promises[effect])
        own = replace(effect)
        own.chain, own.regions = effect.chain[len(outer_calls) + 1 :], kept.regions(regions)
        own.assertions -= before.assertions
        own.fatal_assertions -= before.asserted
        # The arguments of the next call are looked at anew.
        own.named_at = effect.named_at if effect.named_at in own.chain else None
        found.append(_Recorded(own, m.state(NameTexts).get(effect, ()), is_late))
    return found


def _drawn_fields(effect: AnyEffect) -> list[str]:
    return [name for name in effect.__struct_fields__[OWN_FIELDS] if _has_draws(getattr(effect, name))]


def _has_draws(field: Any) -> bool:
    parts = field.values() if type(field) is dict else field if type(field) is tuple else None
    return is_fresh(field) if parts is None else any(map(_has_draws, parts))


def _copies_for(m: Machine, run: _Run, inputs: Inputs) -> Copy | None:
    """None if the first call was given a value and a member of it, and this one two unrelated values."""
    copies = Copy(m, run.inputs, inputs, run.made)
    for part in run.answer_parts:
        own = stored_member(m, copies.value(part.owner), part.key)
        if type(own) is not Foreign or not copies.pair(part, own):
            return None
    return copies


def _replay(m: Machine, run: _Run, copies: Copy, args: Sequence[Value], node: Spanned) -> Value:
    copies.shift = m.heap.serial + 1 - run.made.start
    m.heap.serial += len(run.made)
    result: Value = copies.value(run.result)
    for owner, key, member in run.members:
        m.heap.write(cast(Obj, copies.value(owner)), key, copies.value(member))
    if run.is_promised:
        result = m.promise(result, node)
    if run.effects:
        _repeat_effects(m, run, copies, m.frame.inner(node, m.file, args, m.heap.serial), result)
    m.routine.assertions += run.assertions
    rejected = result if type(result) is Promise else m.frame.promise
    m.asserted += [Asserted(copies.value(first.subject), first.site, rejected) for first in run.asserted]
    m.sites.repeat(run.site_changes, result)
    if run.assertions and m.sites.is_thorough:
        m.sites.note_check(m, node, is_assertion=True, is_direct=False)
    return result


def _repeat_effects(m: Machine, run: _Run, copies: Copy, call: Frame, result: Value) -> None:
    routine, chain = m.routine, call.chain()
    asserted_at = m.asserted[-1].site if m.asserted else None
    if not run.drawn_fields:
        run.drawn_fields.extend(_drawn_fields(recorded.effect) for recorded in run.effects)
    for (recorded, texts, is_late), drawn_fields in zip(run.effects, run.drawn_fields, strict=True):
        effect = replace(recorded)
        for name in drawn_fields:
            setattr(effect, name, copies.data(getattr(recorded, name)))
        effect.chain, effect.serial, effect.phase = (
            chain + recorded.chain,
            copies.serial(recorded.serial),
            m.phase,
        )
        effect.regions = m.regions + copies.regions(recorded.regions) if recorded.regions else m.regions
        effect.assertions += routine.assertions
        effect.fatal_assertions += len(m.asserted)
        effect.last_assertion = recorded.last_assertion if recorded.fatal_assertions else asserted_at
        if texts:
            m.state(NameTexts)[effect], effect.named_at = texts, naming_call(call, texts) or recorded.named_at
        m.total_steps += len(effect.chain)
        routine.effects.append(effect)
        if is_late is not None and isinstance(result, Promise):
            own = Promise(None, result.span)
            own.paused, own.holders = effect.serial - 1 if is_late else None, [result]
            m.promised.append((effect, own))
    m.jumps += [(kind, copies.region(region)) for kind, region in run.jumps]
