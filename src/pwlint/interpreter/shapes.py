"""Comparing the arguments of two calls, and copying what one of them made for the other."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator, Set
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

from msgspec.structs import replace

from pwlint.interpreter.deferred import Deferred, LazySlots, Members, has_deferred, new_instance
from pwlint.interpreter.heap import BEFORE_ALL
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import SCALAR_TYPES, Arr, Class, Closure, Foreign, Keywords, Maybe, Obj, Value
from pwlint.summary.effects import Region
from pwlint.summary.terms import DRAWN_PER_ATTEMPT, Hole, Op, Term

_DEEPEST_SHAPE = 8
_COPIED = frozenset({Arr, Deferred, Foreign, Keywords, Obj})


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
        self.is_for_copying = False
        self.has_fixture_value = False
        """Whether a hook or a fixture has made one of those, which may then lead to their variables."""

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
        if type(value) is Closure and value.bound:
            raise NoShape  # It has the age of its method, not that of its instance.
        if isinstance(value, (Obj, Arr, Closure)) and value.born < self.routine_born:
            self.has_fixture_value |= value.born >= 0
            return value
        self.parts[value] = len(self.parts)
        if depth and isinstance(value, Obj):
            return self._object(value, depth - 1)
        if depth and type(value) is Arr:
            return len(value.maybes), *self.shapes(value.values(), depth - 1)
        if isinstance(value, (Class, Closure)) and value.born < 0:
            del self.parts[value]
            return value
        raise NoShape

    def shapes(self, values: Iterable[Value], depth: int = _DEEPEST_SHAPE) -> list[Hashable]:
        return [each if type(each) is str or each is None else self.shape(each, depth) for each in values]

    def _object(self, value: Obj, depth: int) -> Hashable:
        slots = value.slots
        members: Iterable[Value] = dict.values(slots)
        if type(slots) is Members and self.read is not None:
            members = [*map(slots.__getitem__, filter(self.read.__contains__, dict.keys(slots)))]
        elif type(slots) is not dict and has_deferred(value):
            members = self._with_inputs_of_deferred(members)
        names = tuple(dict.keys(slots))
        if value.is_map:
            names = tuple(self.shapes(names, depth))
        return (
            type(value).__name__,
            value.cls,
            value.is_open,
            value.is_map,
            names,
            *self.shapes(members, depth),
        )

    def _with_inputs_of_deferred(self, members: Iterable[Any]) -> Iterator[Value]:
        """Enough to tell whether they can be copied. It does not show what they will be."""
        for member, _ in groupby(members):
            if type(member) is not Deferred:
                yield member
            elif self.is_for_copying and member.is_portable:
                yield from member.scope.slots.values()
            else:
                raise NoShape

    def _foreign(self, value: Foreign, depth: int) -> Hashable:
        if value.epoch.lifetime != "attempt":
            self.has_fixture_value |= value in self._changed_foreign
            return value
        if value in self.parts:
            return self.parts[value]
        if value.slots and value in self._changed_foreign:
            raise NoShape
        self.parts[value] = len(self.parts)
        number = self.serials.setdefault(value.born, len(self.serials))
        if not value.is_known:
            mark = None if value.slots else value.mark
            return number, value.name, mark, value.package, value.source and self._numbered(value.source)
        if value.slots:
            return value
        # A locator's text says what clicking it does.
        made_from = self.shapes(value.args, depth - 1) if value.args else ()
        return number, value.name, value.key, value.owner and self.shape(value.owner, depth), *made_from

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
    A copy from some inputs to the same ones keeps every draw.
    """

    def __init__(self, m: Machine, old: Inputs, new: Inputs, made: range) -> None:
        self._m = m
        self._made = made
        self.shift = 0
        self._keeps_draws = old is new
        self._copies: dict[Any, Any] = dict(zip(old.parts, new.parts, strict=True))
        self._serials = {} if old is new else dict(zip(old.serials, new.serials, strict=True))
        self._regions: dict[int, Region] = {}
        self._ops: dict[int, Op] = {}
        """By the `id` of the original, which the record of the call keeps alive."""

    def pair(self, old: Foreign, new: Foreign) -> bool:
        """False if another value already stands for the old one."""
        self._copies.setdefault(old, new)
        return self._serials.setdefault(old.born, new.born) == new.born

    def serial(self, old: int) -> int:
        return self._serials.get(old) or (old + self.shift if old in self._made else old)

    def regions(self, old: tuple[Region, ...]) -> tuple[Region, ...]:
        return tuple(map(self.region, old)) if old else ()

    def region(self, old: Region) -> Region:
        if old.serial not in self._made:
            return old
        copy = self._regions.get(id(old))
        if copy is None:
            copy = self._regions[id(old)] = replace(old)
            if not self._keeps_draws:
                copy.serial, copy.condition = self.serial(old.serial), self.term(old.condition)
                copy.end = old.end and self.serial(old.end)
                if old.left:
                    copy.left, copy.resumes = self.serial(old.left), self.serial(old.resumes)
        return copy

    def data(self, part: Any) -> Any:
        """A field of an effect."""
        if type(part) is tuple:
            return tuple(map(self.data, part))
        return {key: self.data(item) for key, item in part.items()} if type(part) is dict else self.term(part)

    def term(self, term: Term) -> Term:
        if self._keeps_draws:
            return term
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

    def value(self, value: Any) -> Any:
        if type(value) is Hole or type(value) is Op:
            return self.term(value)
        if type(value) not in _COPIED:
            return value
        copy = self._copies.get(value)
        if copy is not None or value.born not in self._made:
            return copy or value
        if type(value) is Foreign:
            copy = self._foreign(value)
        elif type(value) is Deferred:
            copy = self._copies[value] = value.with_inputs(self.value, self.serial(value.born))
        else:
            copy = self._array(value) if type(value) is Arr else self._object(value)
        may_be_absent = self._m.heap.may_be_absent
        if value in may_be_absent:
            may_be_absent[cast(Value, copy)] = self.term(may_be_absent[value])
        return copy

    def _object(self, old: Obj) -> Obj:
        born = self.serial(old.born)
        copy = self._copies[old] = new_instance(self._m, old.cls, born) if old.cls else type(old)({}, born)
        if type(old.slots) is LazySlots:
            copy.slots = LazySlots()
        slots, copied, last, own = copy.slots, self.value, None, None
        for key, item in dict.items(old.slots):
            # One deferred value stands for a whole run of members.
            if item is not last:
                last, own = item, item if type(item) is str else copied(item)
            slots[key if type(key) is str else copied(key)] = own
        copy.is_open, copy.is_map, copy.literal = old.is_open, old.is_map, old.literal
        return copy

    def _array(self, old: Arr) -> Arr:
        copy = self._copies[old] = Arr((), self.serial(old.born))
        if old.maybes:
            copy.maybes = tuple(
                Maybe(self.regions(regions), self.value(item)) for regions, item in old.maybes
            )
        copy.items, copy.literal = tuple(map(self.value, old.items)), old.literal
        return copy

    def _foreign(self, old: Foreign) -> Any:
        owner = old.owner and self.value(old.owner)
        if old in self._copies:  # It is among its owner's members.
            return self._copies[old]
        args = [*map(self.value, old.args)] if old.is_known and old.args else old.args
        born, source = self.serial(old.born), old.source and self.term(old.source)
        copy = self._copies[old] = Foreign(
            old.name, born, self._m.epoch, old.is_known, owner, old.key, args, source, old.package, old.mark
        )
        for key, member in old.slots.items():
            copy.slots[key] = self.value(member)
        return copy
