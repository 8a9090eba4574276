"""Queries that only do again what an earlier one of the same call did, as when a helper seeds many rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import astuple

from pwlint.inference.identities import identity_of, is_reference
from pwlint.summary.effects import OWN_FIELDS, AnyEffect
from pwlint.summary.events import OwnQuery, Query
from pwlint.summary.terms import DRAWN_PER_ATTEMPT, Hole, Op, Term, fields_of, holes, is_fresh, literals


def without_repeats(effects: Sequence[AnyEffect], used: Iterable[int]) -> list[AnyEffect]:
    """A repeat stays if its answer is among the `used` draws, or is part of an effect that stays."""
    numbers: dict[Hashable, int] = {}
    sources: dict[Term, int] = {}
    repeats: dict[AnyEffect, int] = {}
    for effect in effects:
        if (type(effect) is OwnQuery or type(effect) is Query) and type(effect.answer) is Hole:
            if (what := _what_it_does(effect, sources)) is not None:
                if what in numbers:
                    repeats[effect] = effect.answer.serial
                sources[effect.answer] = numbers.setdefault(what, len(numbers))
    if not repeats:
        return list(effects)
    needed, kept = set(used), []
    for effect in reversed(effects):
        if effect not in repeats or repeats[effect] in needed:
            kept.append(effect)
            conditions = [region.condition for region in effect.regions]
            needed.update(_draws([*astuple(effect)[OWN_FIELDS], *conditions]))
    return kept[::-1]


def _what_it_does(query: OwnQuery | Query, sources: dict[Term, int]) -> Hashable:
    """None for a query that names a record which another test could name too."""
    if isinstance(query, OwnQuery):
        is_drawn = type(query.owner) is Hole and query.owner.kind in ("random", "clock")
        data: Hashable = is_drawn or (sources.get(query.owner, query.owner),), *literals(query.name)
    else:
        fields = fields_of(query.fields)
        if query.action != "create" or any(map(is_reference, fields)) or identity_of(fields):
            return None
        values = (
            (name, *literals(part)) if is_fresh(part) else (name, part) for name, part in fields.items()
        )
        data = query.connection, *values
    around = [
        (region.site, region.arm, is_fresh(region.condition) or region.condition) for region in query.regions
    ]
    return query.site, query.table, query.may_fail, data, *around


def _draws(parts: Iterable[Any]) -> Iterator[int]:
    for part in parts:
        if type(part) is tuple:
            yield from _draws(part)
        elif type(part) is dict:
            yield from _draws(part.values())
        elif type(part) is Hole:
            yield part.serial
        elif type(part) is Op and part.traits & DRAWN_PER_ATTEMPT:
            yield from [hole.serial for hole in holes(part)]
