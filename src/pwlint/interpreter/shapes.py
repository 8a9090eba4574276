"""Comparing the arguments of two calls, and copying what one of them made for the other."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Set
from functools import lru_cache
from typing import Any

from pwlint.interpreter.deferred import Members, has_deferred, new_instance
from pwlint.interpreter.heap import BEFORE_ALL
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import SCALAR_TYPES, Arr, Class, Closure, Foreign, Maybe, Obj, Value
from pwlint.summary.effects import Region
from pwlint.summary.terms import DRAWN_PER_ATTEMPT, Hole, Op, Term

_DEEPEST_SHAPE = 8


class NoShape(Exception):
    """The value holds a function or a promise, which cannot be compared or copied."""


class Inputs:
    """The values in some arguments that have an identity, and the serials of the draws in them, in order."""

    def __init__(self, changed_foreign: Container[Foreign]) -> None:
        self._changed_foreign = changed_foreign
        self.parts: dict[Value, int] = {}
        self.serials: dict[int, int] = {}
        self.read: Set[Hashable] | None = None
        """The members of instances that count, unless all do."""
        self.routine_born = BEFORE_ALL
        """An object that is older stands for itself, since what routines change in it is shared state."""

    def copy(self) -> Inputs:
        inputs = Inputs(self._changed_foreign)
        inputs.parts, inputs.serials = self.parts.copy(), self.serials.copy()
        inputs.routine_born = self.routine_born
        return inputs

    def shape(self, value: Value, depth: int = _DEEPEST_SHAPE) -> Hashable:
        """Equal for values that a function cannot tell apart."""
        if type(value) is str:
            return value
        if type(value) is Foreign:
            return self._foreign(value, depth)
        if type(value) is Hole or type(value) is Op:
            return self._numbered(value)
        if type(value) in SCALAR_TYPES:
            return type(value).__name__, value
        if value in self.parts:
            return self.parts[value]
        if isinstance(value, (Class, Closure)) and value.born < 0:
            return value
        if isinstance(value, (Obj, Arr, Closure)) and value.born < self.routine_born:
            return value
        self.parts[value] = len(self.parts)
        if depth and isinstance(value, Obj):
            return self._object(value, depth - 1)
        if depth and type(value) is Arr:
            return len(value.maybes), *[self.shape(item, depth - 1) for item in value.values()]
        raise NoShape

    def _object(self, value: Obj, depth: int) -> Hashable:
        slots = value.slots
        if type(slots) is Members and self.read is not None:
            members: Iterable[Value] = [
                slots[key] for key in filter(self.read.__contains__, dict.keys(slots))
            ]
        elif type(slots) is dict or not has_deferred(value):
            members = dict.values(slots)
        else:
            raise NoShape
        shapes = [item if type(item) is str else self.shape(item, depth) for item in members]
        names = tuple(dict.keys(slots))
        return type(value).__name__, value.cls, value.is_open, value.is_map, names, *shapes

    def _foreign(self, value: Foreign, depth: int) -> Hashable:
        if value.epoch.lifetime != "attempt":
            return value
        if value in self.parts:
            return self.parts[value]
        if value.slots and value in self._changed_foreign:
            raise NoShape
        self.parts[value] = len(self.parts)
        number = self.serials.setdefault(value.born, len(self.serials))
        if not value.is_known:
            mark = None if value.slots else value.mark
            return number, value.name, mark, value.package, self._numbered(value.source)
        if value.slots:
            return value
        # A locator's text says what clicking it does.
        made_from = [self.shape(each, depth - 1) for each in value.args or ()]
        return number, value.name, value.key, self.shape(value.owner, depth), *made_from

    def _numbered(self, term: Term) -> Hashable:
        serials = self.serials
        if type(term) is Op and term.traits & DRAWN_PER_ATTEMPT:
            outline, drawn = _without_draws(term)
            return outline, *[serials.setdefault(serial, len(serials)) for serial in drawn]
        if type(term) is Hole and term.lifetime == "attempt":
            return term.kind, serials.setdefault(term.serial, len(serials))
        return term


@lru_cache(maxsize=4096)
def _without_draws(op: Op) -> tuple[Op, list[int]]:
    """The operation with only the kind of each draw, and their serials. Nested calls pass the same on."""
    args, drawn = list(op.args), []
    for index, arg in enumerate(args):
        if type(arg) is Op and arg.traits & DRAWN_PER_ATTEMPT:
            args[index], inner = _without_draws(arg)
            drawn += inner
        elif type(arg) is Hole and arg.lifetime == "attempt":
            args[index] = Hole(arg.kind, "attempt")
            drawn.append(arg.serial)
    return Op(op.name, tuple(args)), drawn


class Copy:
    """Copies what one call made, for another. One draw stays one draw, however often it is used.

    `made` holds the serials that the first call used up, and the copies have them moved by `shift`.
    """

    def __init__(self, m: Machine, old: Inputs, new: Inputs, made: range) -> None:
        self._m = m
        self._made = made
        self.shift = 0
        self._copies = dict(zip(old.parts, new.parts, strict=True))
        self._serials = dict(zip(old.serials, new.serials, strict=True))
        self._regions: dict[int, Region] = {}
        self._ops: dict[int, Op] = {}
        """By the `id` of the original, which the record of the call keeps alive."""

    def pair(self, old: Foreign, new: Foreign) -> bool:
        """False if another value already stands for the old one."""
        self._copies.setdefault(old, new)
        return self._serials.setdefault(old.born, new.born) == new.born

    def serial(self, old: int) -> int:
        return self._serials.get(old) or (old + self.shift if old in self._made else old)

    def region(self, old: Region) -> Region:
        if old.serial not in self._made:
            return old
        if id(old) not in self._regions:
            serials = map(self.serial, (old.end, old.left, old.resumes))
            condition = self.term(old.condition)
            self._regions[id(old)] = Region(
                old.kind, self.serial(old.serial), old.site, condition, old.arm, *serials
            )
        return self._regions[id(old)]

    def data(self, part: Any) -> Any:
        """A field of an effect."""
        if type(part) is tuple:
            return tuple(map(self.data, part))
        return {key: self.data(item) for key, item in part.items()} if type(part) is dict else self.term(part)

    def term(self, term: Term) -> Term:
        if type(term) is Hole:
            return self._hole(term) if term.lifetime == "attempt" else term
        return self._op(term) if type(term) is Op and term.traits & DRAWN_PER_ATTEMPT else term

    def _hole(self, hole: Hole) -> Hole:
        old = hole.serial
        serial = self._serials.get(old) or (old + self.shift if old in self._made else old)
        return Hole(hole.kind, "attempt", hole.origin, serial, hole.source)

    def _op(self, op: Op) -> Op:
        copy = self._ops.get(id(op))
        if copy is None:
            args = list(op.args)
            for index, arg in enumerate(args):
                if type(arg) is Op:
                    if arg.traits & DRAWN_PER_ATTEMPT:
                        args[index] = self._op(arg)
                elif type(arg) is Hole and arg.lifetime == "attempt":
                    args[index] = self._hole(arg)
            copy = self._ops[id(op)] = Op(op.name, tuple(args), op.size, op.traits)
        return copy

    def value(self, value: Value) -> Value:
        m = self._m
        if type(value) is Hole or type(value) is Op:
            return self.term(value)
        if type(value) in SCALAR_TYPES or not isinstance(value, (Foreign, Obj, Arr)):
            return value
        if value in self._copies or value.born not in self._made:
            return self._copies.get(value, value)
        if isinstance(value, Obj):
            born = self.serial(value.born)
            copy = self._copies[value] = (
                new_instance(m, value.cls, born) if value.cls else type(value)({}, born)
            )
            items = dict.items(value.slots)
            copy.slots.update(
                {key if type(key) is str else self.value(key): self.value(item) for key, item in items}
            )
            copy.is_open, copy.is_map, copy.literal = value.is_open, value.is_map, value.literal
        elif type(value) is Arr:
            array = self._copies[value] = Arr((), self.serial(value.born))
            array.maybes = tuple(
                Maybe(tuple(map(self.region, regions)), self.value(item)) for regions, item in value.maybes
            )
            array.items, array.literal = tuple(map(self.value, value.items)), value.literal
        else:
            owner, args = self.value(value.owner), value.args
            if value in self._copies:  # It is among its owner's members.
                return self._copies[value]
            if value.is_known:
                args = args and [self.value(each) for each in args]
            born = self.serial(value.born)
            made = Foreign(value.name, born, m.epoch, value.is_known, owner, value.key, args)
            self._copies[value], made.package, made.mark = made, value.package, value.mark
            made.source = self.term(value.source)
            for key, member in value.slots.items():
                made.slots[key] = self.value(member)
        if value in m.heap.may_be_absent:
            m.heap.may_be_absent[self._copies[value]] = self.term(m.heap.may_be_absent[value])
        return self._copies[value]
