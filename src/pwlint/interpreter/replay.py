"""Skipping a call that is known to do nothing but give a value.

Suites call the same seed and sign-in helpers from every test. When such a call has left no effect
and changed nothing older than itself, a later call with arguments of the same shape gets a copy
of its result, with new identities for whatever was drawn.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from pwlint.interpreter.machine import Machine, Spanned
from pwlint.interpreter.survey import Echo
from pwlint.interpreter.values import Arr, Closure, Foreign, Maybe, Obj, Promise, Value
from pwlint.trace.terms import Hole, Op, Term, is_fresh

_DEEPEST_SHAPE = 5
_WORTH_KEEPING = 8
"""In serials, of which a call takes about one per value that it makes."""


class _NoShape(Exception):
    """The value holds a function, a promise or an instance, which cannot be compared or copied."""


class _Run(NamedTuple):
    parts: list[Value]
    result: Value
    assertions: int
    echo: Echo


class Replays:
    def __init__(self) -> None:
        self.runs: dict[Hashable, _Run] = {}


def _shape(value: Value, parts: list[Value], depth: int = _DEEPEST_SHAPE) -> Hashable:
    """Equal for values that a function cannot tell apart. `parts` collects those with an identity."""
    if isinstance(value, Foreign):
        if value.epoch.lifetime != "attempt" or (value.is_known and value.slots):
            return value
        parts.append(value)
        return value.name, len(value.lineage()) if value.is_known else 0
    if isinstance(value, (Hole, Op)):
        return "fresh", value if not is_fresh(value) else None
    if value is None or isinstance(value, (str, int, float)):
        return type(value).__name__, value
    parts.append(value)
    if depth and isinstance(value, Obj) and value.cls is None:
        return value.is_open, *((key, _shape(item, parts, depth - 1)) for key, item in value.slots.items())
    if depth and isinstance(value, Arr):
        return len(value.maybes), *(_shape(item, parts, depth - 1) for item in value.values())
    raise _NoShape


def _redrawn(m: Machine, term: Term) -> Term:
    if isinstance(term, Hole):
        return m.draw(term.kind) if term.lifetime == "attempt" else term
    if isinstance(term, Op):
        return Op(term.name, tuple(_redrawn(m, arg) for arg in term.args), term.size)
    return term


def _copy(m: Machine, value: Value, copies: dict[Value, Value]) -> Value:
    if isinstance(value, (Hole, Op)):
        return _redrawn(m, value)
    if not isinstance(value, (Foreign, Obj, Arr)) or value.born < 0:
        return value
    if value in copies:
        return copies[value]
    copy: Value
    if isinstance(value, Obj):
        copy = Obj({key: _copy(m, item, copies) for key, item in value.slots.items()}, m.serial)
        copy.is_open, copy.is_map, copy.literal = value.is_open, value.is_map, value.literal
    elif isinstance(value, Arr):
        maybes = [Maybe(regions, _copy(m, item, copies)) for regions, item in value.maybes]
        copy = m.array([_copy(m, item, copies) for item in value.items], maybes)
    elif value.epoch.lifetime == "attempt":
        copy = Foreign(value.name, m.tick(), m.epoch, value.is_known, value.owner, value.key, value.args)
    else:
        copy = value
    copies[value] = copy
    return copy


def call_once(
    m: Machine, closure: Closure, args: Sequence[Value], node: Spanned, run: Callable[[], Value]
) -> Value:
    parts: list[Value] = []
    writes = m.shared_writes - (m.own_writes if closure.scope.module.path != m.entry else 0)
    try:
        key = closure, writes, m.survey.setting(m), *(_shape(arg, parts) for arg in args)
    except _NoShape:
        return run()
    runs = m.state(Replays).runs
    if known := runs.get(key):
        m.routine.assertions += known.assertions
        copy = m.promise(_copy(m, known.result, dict(zip(known.parts, parts, strict=True))), node)
        m.survey.repeat(known.echo, copy)
        if known.assertions and m.survey.is_thorough:
            m.survey.note_check(m, node, is_assertion=True, is_direct=False)
        return copy

    start, effects, assertions = m.tick(), len(m.routine.effects), m.routine.assertions
    oldest, m.oldest_change = m.oldest_change, start
    tally = m.survey.tally()
    promise = run()
    is_inert = m.oldest_change >= start and len(m.routine.effects) == effects
    m.oldest_change = min(oldest, m.oldest_change)
    if is_inert and m.serial - start >= _WORTH_KEEPING and isinstance(promise, Promise):
        try:
            _shape(promise.value, [])
        except _NoShape:
            return promise
        # The caller may change what it gets, so the record is a copy.
        kept = _copy(m, promise.value, {part: part for part in parts})
        runs[key] = _Run(parts, kept, m.routine.assertions - assertions, m.survey.echo(tally, promise))
    return promise
