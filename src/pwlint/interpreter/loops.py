"""Repetition. Short known loops are unrolled; any other runs once, as a pass that stands for all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat

from pwlint.interpreter.branches import Body, Outcome, attempt, commit, condition_of, land, merge
from pwlint.interpreter.convert import count_of, to_term
from pwlint.interpreter.heap import ABSENT, Journal
from pwlint.interpreter.keyed import NAMES_ONLY, KeyedByName, note_read
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import LONGEST_ARRAY
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.values import SCALARS, YIELDED, Arr, Foreign, Maybe, Obj, Spanned, Value
from pwlint.source import Site
from pwlint.summary.effects import Region
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, Op, Term, operation

_UNROLLED_IN_A_TEST = 12
_LONGEST_SPELT_TEXT = 1000

Visit = Callable[[Value, Value], str | None]


def unroll_limit(m: Machine) -> int:
    """Loops at load time declare tests and projects, so each of their passes counts."""
    return LONGEST_ARRAY if m.routine is m.loading else _UNROLLED_IN_A_TEST


def report_long_table(m: Machine, test: Site, regions: Sequence[Region]) -> None:
    """Says so if the test stands for the rows of a table that is too long to follow."""
    if any(
        type(each.condition) is int and each.condition > LONGEST_ARRAY and each.repeats for each in regions
    ):
        m.give_up(test, f"this test is declared for more than {LONGEST_ARRAY:,} rows")


def counting_from(m: Machine, first: Term) -> Term:
    """A loop's counter in any pass. An `index` is 0 in the first one."""
    return m.draw("index") if first == 0 else apply("+", first, m.draw("index"))


def _carried(m: Machine, writes: Journal) -> Journal:
    """What the written cells may hold when a later pass starts."""
    carried: Journal = {}
    for (store, key), after in writes.items():
        before = store.slots.get(key, ABSENT)
        if isinstance(key, (Hole, Op)) or before is after:
            continue
        if isinstance(after, SCALARS) or (type(after) is Foreign and not after.is_known):
            if type(before) is int and m.routine.kind == "test" and store.born > m.heap.routine_born:
                carried[store, key] = counting_from(m, before)
            else:
                counts = isinstance(before, (int, Hole)) and not isinstance(before, bool)
                carried[store, key] = m.draw("counter" if counts else "carried")
    return carried


def any_pass(m: Machine, regions: Sequence[Region], body: Body) -> Outcome:
    """Runs the body as any pass. If it changes older cells, it runs again with those unknown."""
    effects, resized, promised = len(m.routine.effects), len(m.heap.resized), len(m.promised)
    assertions, jumps, results = m.routine.assertions, len(m.jumps), len(m.frame.results)
    asserted = len(m.asserted)
    outcome = attempt(m, regions, body)
    has_changed = outcome.writes or (m.heap.measured and len(m.heap.resized) > resized)
    repeats = has_changed and any(region.repeats for region in regions)
    carried = _carried(m, outcome.writes) if repeats else {}
    changed = [array for array, _, _ in m.heap.resized[resized:]] if repeats else ()
    growing = m.heap.measured.intersection(changed) - m.heap.growing
    if carried or growing:
        del m.routine.effects[effects:], m.promised[promised:], m.jumps[jumps:], m.frame.results[results:]
        del m.asserted[asserted:]
        m.routine.assertions = assertions
        m.heap.undo_resizes(resized)
        regions[-1].left = regions[-1].resumes = 0
        for (store, key), value in carried.items():
            m.heap.write(store, key, value)
        m.heap.growing |= growing
        outcome = attempt(m, regions, body)
        m.heap.growing -= growing
    land(m, jumps, "continue")
    for region in regions:
        region.end = m.tick()
    if outcome.writes:
        commit(m, condition_of(m, regions), outcome.writes, {})
    return outcome


def unknown_items(m: Machine, source: Value, node: Spanned) -> Arr:
    """The items of something whose contents are not in view."""
    if type(source) is Foreign:
        source.mark = None
    term = to_term(m, source, depth=0)
    loop = m.region("loop", node, term)
    item: Value = m.unknown()
    if isinstance(source, (Hole, Op)):
        item = operation("get", (term, m.draw("index")))
    elif type(source) is Foreign and source.source is not None and type(item) is Foreign:
        item.source = operation("item", [source.source])
    return m.array((), [Maybe((loop,), item)])


def as_array(m: Machine, source: Value, node: Spanned) -> Arr:
    if type(source) is Arr:
        return source
    if isinstance(source, str) and len(source) <= _LONGEST_SPELT_TEXT:
        return m.array(list(source))
    if isinstance(source, Obj) and source.is_map:
        return entries_of(m, source, node)
    if type(source) is Foreign and source.key == YIELDED and source.args and source.epoch is m.epoch:
        # A generator gives its items once, and only the routine that started it is sure to get the first.
        (items,), source.args = source.args, None
        return as_array(m, items, node)
    return unknown_items(m, source, node)


def entries_of(m: Machine, source: Value, node: Spanned, *, reads_values: bool = True) -> Arr:
    if type(source) is Arr:
        pairs = [m.array((index, item)) for index, item in enumerate(source.items)]
        maybes = [Maybe(regions, m.array((m.draw("index"), item))) for regions, item in source.maybes]
        return m.array(pairs, maybes)
    known = source.slots.items() if isinstance(source, Obj) else ()
    pairs = [m.array(pair) for pair in known if not isinstance(pair[0], (Hole, Op))]
    if isinstance(source, Obj) and not source.is_open:
        return m.array(pairs)
    assume_awaited(source)
    if isinstance(source, Obj):
        note_read(m, source, None if reads_values else NAMES_ONLY)
    loop = m.region("loop", node, m.draw("unknown"))
    if group := m.state(KeyedByName).groups.get(source) if isinstance(source, Obj) else None:
        group.loops.add(loop.serial)
    return m.array(pairs, [Maybe((loop,), m.array((m.unknown(), group.members if group else m.unknown())))])


def _one_pass_for_all(m: Machine, array: Arr, node: Spanned) -> Maybe:
    """For a list that is too long to unroll."""
    assume_awaited(array)
    loop = m.region("loop", node, count_of(array))
    first, *_, last = array.values()
    return Maybe((loop,), merge(m, m.draw("index"), first, last) if first != last else m.unknown())


def for_each(m: Machine, source: Value, node: Spanned, visit: Visit) -> str | None:
    """Calls `visit` with each item and its index. Gives a jump that certainly leaves the loop's function."""
    array = as_array(m, source, node)
    outer, jumps = m.regions, len(m.jumps)
    jump = None
    passes: Sequence[tuple[Sequence[Region], Value]]
    if len(array.items) + len(array.maybes) > unroll_limit(m):
        passes = [_one_pass_for_all(m, array, node)]
    else:
        passes = [*zip(repeat(()), array.items), *array.maybes]
    for index, (regions, item) in enumerate(passes):
        if not m.step(node):
            assume_awaited(array)
            break
        if regions:
            # The copies keep their serials, so values drawn in the first loop still vary with its passes.
            again = [
                Region(region.kind, region.serial, m.site(node), region.condition, region.arm, end=m.tick())
                for region in regions
            ]
            any_pass(m, again, partial(_visit_any, m, visit, item))
            continue
        jump = run_pass(m, partial(visit, item, index))
        if jump:
            break
    m.regions = outer
    land(m, jumps, "break")
    return jump if jump in ("return", "throw") else None


def _visit_any(m: Machine, visit: Visit, item: Value) -> str | None:
    return visit(item, m.draw("index"))


def run_pass(m: Machine, body: Body) -> str | None:
    """One certain pass. An arm that may have left the loop still bounds the later passes."""
    regions, jumps = m.regions, len(m.jumps)
    jump = body()
    if len(m.jumps) > jumps and any(kind == "continue" for kind, _ in m.jumps[jumps:]):
        m.regions = regions
        land(m, jumps, "continue")
        return None
    return None if jump == "continue" else jump
