"""Records at a fixed address: those that tests change under each other, and those that only a test makes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.app_data import AppData, all_write_alike, relies_on, without_writers
from pwlint.conflicts.logins import Login
from pwlint.conflicts.pairing import Pair
from pwlint.conflicts.places import Place, Places, RecordAccess, names_no_record
from pwlint.conflicts.resources import Conflict, Shown, Verdict, held_apart
from pwlint.inference.addresses import OWN
from pwlint.inference.identities import may_identify
from pwlint.schedule.barriers import barriers
from pwlint.summary.effects import Effect, RecordEffect, Target
from pwlint.summary.terms import Term, describe, fields_of, is_fresh
from pwlint.summary.urls import joined, segments_of
from pwlint.summary.words import has_word, lexicon, words_in


def _name(place: Place) -> str:
    noun = "record" if has_word([place.noun], "setting", "preference") else place.noun
    return f"the {noun} `{describe(place.key)}`"


@dataclass(eq=False, kw_only=True)
class ChangedRecord(AppData):
    """Its accesses are the changes from one side. With `is_harmless`, all writers set it to the same."""

    is_harmless: bool

    kind = "record"
    remedy = "own-data"

    @property
    def name(self) -> str:
        return _name(self.place)

    def title(self, shown: Shown) -> str:
        use = self.accesses[0]
        if use.effect.channel == "http":
            return describe(joined(segments_of(use.execution.value(use.effect.collection))))
        return f"{describe(self.place.key)} in {describe(use.effect.collection) or self.place.noun}"

    @property
    def at_fault(self) -> Sequence[RecordAccess]:
        return [use for use in self.accesses if not self.is_harmless or use.effect.phase == "body"]


def _changes_a_fixed_member(effect: RecordEffect, target: Target) -> bool:
    is_change = _is_at_a_fixed_key(effect, target) and effect.action != "read"
    return is_change and not names_no_record(target.key)


def _is_at_a_fixed_key(effect: RecordEffect, target: Target) -> bool:
    return target.extent == "member" and not is_fresh(target.key)


def _may_be_needed(effect: RecordEffect, target: Target) -> bool:
    return _is_at_a_fixed_key(effect, target) or bool(_names(effect))


def changed_records(places: Places) -> Iterator[ChangedRecord]:
    for noun in places.nouns(_changes_a_fixed_member):
        if not any(place.is_fixed_member for place in places.of(noun, where=_changes_a_fixed_member)):
            continue
        by_key: dict[Term, list[Place]] = {}
        for place in places.of(noun, where=_is_at_a_fixed_key):
            if place.is_fixed_member:
                by_key.setdefault(place.key, []).append(place)
        for near in by_key.values():
            for place in near:
                if place.action in ("update", "delete"):
                    yield _changed_record(places, noun, place, near)


def _locks_out(change: RecordAccess) -> bool:
    """Whether nobody can sign in as the user afterwards."""
    effect = change.effect
    fields = effect.target.fields if effect.target and effect.channel != "http" else fields_of(effect.detail)
    for name, value in fields.items():
        words = [word for word in words_in(name) if word not in lexicon("about-a-user")]
        is_set = value is True or (effect.channel == "form" and value == OWN)
        is_switched = is_set or value is False
        if is_switched and len(words) == 1 and has_word(words, "locks-out" if is_set else "lets-in"):
            return True
    return effect.action == "delete"


def _changed_record(places: Places, noun: str, place: Place, near: Sequence[Place]) -> ChangedRecord:
    uses_at = places.of(noun, where=_is_at_a_fixed_key)
    writes: list[RecordAccess] = []
    readers: list[Access[Effect]] = []
    for other in near:
        if places.may_meet(place, other) and (not place.part or other.part in ("", place.part)):
            uses = uses_at[other]
            if other.action == "read":
                readers += filter(relies_on, uses)
            else:
                writes += uses
    if noun == "user" and any(map(_locks_out, uses_at[place])):
        readers += places.logins.users_of_account(Login("user", place.key))
    is_harmless = all_write_alike(writes)
    # Two clean-ups of one record do not need it.
    rivals = [use for use in writes if use.mode != "delete" or use.effect.phase == "body"]
    return ChangedRecord(
        places.context,
        _name(place),
        uses_at[place],
        backend=places.backend(place),
        place=place,
        others=without_writers(readers, writes) if is_harmless else [*rivals, *readers],
        is_harmless=is_harmless,
    )


@dataclass(eq=False, kw_only=True)
class NeededRecord(AppData):
    """Its accesses need a record that only the `others` create, each in the body of a test."""

    kind = "record"
    remedy = "own-setup"

    @property
    def name(self) -> str:
        return _name(self.place)

    @property
    def writes(self) -> Uses:
        return self.others

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        for need in self.accesses:
            makers = [use for use in self.others if use.execution.project is need.execution.project]
            if makers and not any(any(barriers(use.execution, need.execution)) for use in makers):
                yield self.conflict(Pair(makers[0], need, "test", overlaps=False), "order", "record-not-made")

    def why_safe(self) -> Verdict:
        need = self.accesses[0].execution
        found = (barrier for use in self.others for barrier in barriers(use.execution, need))
        return held_apart(self.launch, list(dict.fromkeys(found)))


def _is_named_member(_: RecordEffect, target: Target) -> bool:
    return target.extent == "member" and isinstance(target.key, str)


def needed_records(places: Places) -> Iterator[NeededRecord]:
    for noun in places.nouns(_is_named_member):
        keys = {target.key for _, target in places.effects(noun) if target.extent == "member"}
        is_made = any(not keys.isdisjoint(_names(effect)) for effect, _ in places.effects(noun))
        found = places.of(noun, where=_may_be_needed) if is_made else {}
        makers: dict[Term, list[tuple[Place, RecordAccess]]] = {}
        for place, uses in found.items():
            for use in uses if place.action == "create" else ():
                for name in _names(use.effect):
                    makers.setdefault(name, []).append((place, use))
        for place, uses in found.items() if makers else ():
            if not place.is_fixed_member or place.action == "delete":
                continue
            made = [use for other, use in makers.get(place.key, ()) if places.may_meet(other, place)]
            if made and all(map(_is_in_a_test, made)) and all(_comes_after(use, made) for use in uses):
                needs = [
                    use for use in without_writers(filter(relies_on, uses), made) if not use.effect.regions
                ]
                if needs := [use for use in uses if use in needs and use.execution.routine.kind == "test"]:
                    backend = places.backend(place)
                    yield NeededRecord(
                        places.context, _name(place), needs, backend=backend, place=place, others=made
                    )


def _names(creation: RecordEffect) -> set[Term]:
    """The first field of a form is the record's name, whatever it is called."""
    target = creation.target
    if creation.action != "create" or not target:
        return set()
    named = [value for field, value in target.fields.items() if may_identify(field) or field == "title"]
    first = list(target.fields.values())[:1] if creation.channel == "form" else []
    return {value for value in (*named, *first) if isinstance(value, str)}


def _is_in_a_test(use: RecordAccess) -> bool:
    run = use.execution
    is_in_body = run.routine.kind == "test" and use.effect.phase == "body"
    return is_in_body and not run.project.is_setup and not use.effect.may_fail


def _comes_after(need: RecordAccess, made: Sequence[RecordAccess]) -> bool:
    """Whether a run in the written order makes the record first. If not, it must be a seeded one."""
    order = need.execution.summary.path, need.execution.index
    return any(
        (use.execution.summary.path, use.execution.index) <= order
        and (use.execution.summary is need.execution.summary or use.basis != "inferred")
        for use in made
    )
