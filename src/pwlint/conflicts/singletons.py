"""Resources with a single instance: a part of a shared login, and a setting."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.app_data import AppData, all_write_alike, relies_on, without_writers
from pwlint.conflicts.places import SETTINGS, Place, Places, RecordAccess
from pwlint.conflicts.policies import is_ordinary
from pwlint.conflicts.resources import Addressing, Conflict, Shown, Verdict
from pwlint.conflicts.subjects import Layer
from pwlint.inference.sessions import is_own_login
from pwlint.source import Site
from pwlint.summary.effects import Effect, RecordEffect, Target
from pwlint.summary.terms import describe, is_fresh
from pwlint.summary.urls import joined, segments_of
from pwlint.summary.words import has_word, lexicon, words_in, words_of


@dataclass(eq=False, kw_only=True)
class Singleton(AppData):
    """Its accesses are the changes. `part` names it, and `is_of_login` says that a login has it."""

    part: str
    is_of_login: bool
    harmful: Sequence[RecordAccess]

    @property
    def name(self) -> str:
        return f"the shared login's {self.part}" if self.is_of_login else self.part

    @property
    def at_fault(self) -> Sequence[RecordAccess]:
        return [use for use in self.harmful if use.execution.routine.kind in ("test", "group")]

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        return iter(()) if self.place.is_own else super().find_conflicts()

    def why_safe(self) -> Verdict:
        if self.place.is_own or (self.is_of_login and not self.others):
            return Verdict("cold", "own-login")
        # Any test may rely on a setting, through the application.
        others = self.others if self.is_of_login else self.context.bystanders
        return self.why_no_race(self.overlaps_with(self.accesses, others), self.accesses, others)

    @property
    def kind(self) -> str:
        return "part of a login" if self.is_of_login else "global setting"

    @property
    def layer(self) -> Layer:
        return "identity" if self.is_of_login else "data"

    def title(self, shown: Shown) -> str:
        login = self.place.login
        whose = shown(login.key) if login.kind in ("saved", "user") else "a token's user"
        whose = whose if login.is_shared else "a test's own login"
        return f"the {self.part} of {whose}" if self.is_of_login else self.part.replace("`", "")

    @property
    def remedy(self) -> str:
        return "own-account" if self.is_of_login else "take-turns"

    @property
    def addressing(self) -> Addressing:
        return "handle" if self.place.is_own else "singularity"

    def shared_at(self, other: Access[Effect]) -> Site | None:
        """Where the other test gets the login."""
        return other.effect.site if self.is_of_login and type(other.effect) is Effect else None


def fields_of_setting(effect: RecordEffect) -> list[str]:
    return list(effect.target.fields or [""]) if effect.target else []


def universal_part(noun: str, field: str, is_global: bool) -> str:
    """What every test under a login reads, or every test at all. Empty for any other setting."""
    words = (field or noun).split()
    if has_word((*noun.split(), *words), "closes-site") or (is_global and _guards_access(words)):
        return field or noun
    parts = ("locale-part",) if is_global else ("account-part", "of-a-session")
    last = [word for word in (*noun.split()[-1:], *words[-1:]) if word in lexicon(*parts)]
    return last[-1] if last else ""


def _guards_access(words: Sequence[str]) -> bool:
    return has_word(words, "demand") and has_word(words, "sign-in", "authenticate", "credential")


def _changes(effect: RecordEffect, _: Target) -> bool:
    return effect.action != "read"


def _may_reach_others(effect: RecordEffect, target: Target) -> bool:
    is_own = is_fresh(target.scope) or (is_own_login(effect.login) and not target.is_global)
    return target.extent == "setting" and effect.action != "read" and not is_own


def changes_a_shared_setting(places: Places) -> bool:
    """A quick test, which holds wherever a singleton has a conflict."""
    return bool(places.nouns(_may_reach_others))


def singletons(places: Places) -> Iterator[Singleton]:
    found = places.of(SETTINGS, where=_changes)
    # Reads are many, and none meets a change to a test's own settings.
    if not all(place.is_own for place in found):
        found = places.of(SETTINGS)
    by_field: dict[str, dict[Place, list[RecordAccess]]] = {}
    for place, uses in found.items():
        for use in uses:
            for field in fields_of_setting(use.effect):
                by_field.setdefault(field, {}).setdefault(place, []).append(use)
    for field, near in by_field.items():
        for place, changes in near.items():
            if place.action != "read":
                yield _singleton(places, place, field, changes, by_field)


def _singleton(
    places: Places,
    place: Place,
    field: str,
    changes: list[RecordAccess],
    by_field: dict[str, dict[Place, list[RecordAccess]]],
) -> Singleton:
    writes, readers = _writes_and_reads(places, place, field, changes[0], by_field)
    effect = changes[0].effect
    is_personal = place.is_personal or has_word(words_of(effect.collection), "own", "preference")
    part = universal_part(place.noun, field, place.is_global or _guards_access(field.split()))
    is_of_login = not place.is_global and (is_personal or part in lexicon("account-part", "of-a-session"))
    harmful, is_alike = changes, all_write_alike(writes, field)
    if part:
        readers += _users(places, place, part) if is_of_login else places.context.bystanders
        harmful = [use for use in changes if not _is_usual(use, field)]
    elif is_alike:
        harmful = [use for use in changes if use.effect.phase == "body"]
    if part == "cart":
        # It changes no other page, and a test that signs in by itself may get a new one.
        readers = [use for use in readers if type(use.effect) is not Effect]
        writes, readers = (writes, readers) if place.login.kind == "saved" else ([], [])
    elif part == "session" or (part == "password" and not place.login.is_shared):
        writes, readers = [], _users(places, place, part)
    bodies = [use for use in harmful if use.effect.phase != "teardown" and not use.effect.is_restore]
    return Singleton(
        places.context,
        f"{place.noun} {field}",
        changes,
        backend=places.backend(place),
        place=place,
        others=without_writers(readers, writes) if is_alike else [*readers, *writes],
        part=(part or field or place.noun or "settings") if is_of_login else _name(changes[0], place, field),
        is_of_login=is_of_login,
        harmful=bodies or harmful,
    )


def _writes_and_reads(
    places: Places,
    place: Place,
    field: str,
    change: RecordAccess,
    by_field: dict[str, dict[Place, list[RecordAccess]]],
) -> tuple[list[RecordAccess], list[Access[Effect]]]:
    """The accesses that name this setting, or the whole group that it is in."""
    writes: list[RecordAccess] = []
    readers: list[Access[Effect]] = []
    for name in (field, "") if field else by_field:
        for other, uses in by_field.get(name, {}).items():
            if _is_same_setting(place, field, other, name) and places.may_meet(place, other):
                if other.action == "read":
                    readers += (use for use in uses if _may_read(use, change))
                elif bool(name) == bool(field) or (place.noun and place.noun == other.noun):
                    writes += uses
                elif field and change.effect.phase != "body" and place.noun == other.noun:
                    # A hook resets it because some test changes it, as one with unknown fields may.
                    writes += uses
    return writes, readers


def _is_same_setting(place: Place, field: str, other: Place, other_field: str) -> bool:
    """A page and a request may call one group of settings by two names, but a field's name then decides."""
    if field and other_field:
        return place.noun == other.noun or place.is_on_page != other.is_on_page

    is_inside = other.action == "read" and place.noun.startswith(f"{other.noun} ")
    return place.noun == other.noun or is_inside or not other.noun


def _may_read(read: RecordAccess, change: RecordAccess) -> bool:
    """A request that names no field reads what lies at or below its own path."""
    if read.effect.channel != "http" or read.effect.basis == "declared":
        return relies_on(read)
    if not read.effect.is_asserted:
        return False
    own, changed = (describe(joined(segments_of(use.effect.collection))) for use in (read, change))
    if change.effect.channel == "http":
        return relies_on(read) and (changed.startswith(own) or own.startswith(changed))
    return relies_on(read) and bool(read.effect.target and read.effect.target.noun)


def _users(places: Places, place: Place, part: str) -> list[Access[Effect]]:
    """A test that signs in by itself has a session of its own."""
    logins = places.logins
    if not place.login.is_shared:
        return []
    if part == "session":
        users: Uses = logins.users.get(place.login, ()) if place.login.kind == "saved" else ()
    else:
        users = logins.users_of_account(logins.account_of(place.login))
    return list(filter(is_ordinary, users))


def _is_usual(change: RecordAccess, field: str) -> bool:
    """Whether it sets the language or time zone that tests mostly expect."""
    target = change.effect.target
    value = change.execution.value(target.fields.get(field)) if target else None
    return isinstance(value, str) and has_word(words_in(value)[:1], "usual-locale")


def _name(change: RecordAccess, place: Place, field: str) -> str:
    effect = change.effect
    if effect.channel == "database":
        return f"`{field}` in `{describe(effect.collection)}`"
    if effect.channel == "http":
        return f"`{describe(change.execution.value(effect.collection)).partition('?')[0]}`"
    return f"the setting `{field or place.noun}`" if field or place.noun else "the settings"
