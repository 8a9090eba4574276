"""Lists of records: those that a test reads by position or count, and those that a clean-up empties."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.app_data import AppData, relies_on
from pwlint.conflicts.logins import NOBODY, is_own
from pwlint.conflicts.places import Place, Places, RecordAccess, is_same_list
from pwlint.conflicts.resources import Shown, Verdict
from pwlint.redaction import program_of
from pwlint.summary.effects import Effect, RecordEffect, Target
from pwlint.summary.services import MAILBOX, PROGRAM
from pwlint.summary.terms import Op, Term, describe
from pwlint.summary.urls import joined, segments_of
from pwlint.summary.words import has_phrase

_HARMED_BY = {"empty": ("create",), "no more": ("create",), "no fewer": ("delete",)}
_TESTS = {"starts": str.startswith, "ends": str.endswith, "contains": str.__contains__}
_WORDED = {"starts": "starts with", "ends": "ends with", "contains": "contains"}


def _title(use: RecordAccess, place: Place) -> str:
    path = use.execution.value(use.effect.collection)
    if use.effect.host == PROGRAM:
        return program_of(describe(path))
    is_spelt = use.effect.channel != "form" and (use.mode != "delete" or isinstance(path, str))
    return describe(joined(segments_of(path))) if is_spelt and path else f"the {place.noun} list"


class CountedList(AppData):
    """Its accesses are the reads that rely on its order or length, and `others` the changes."""

    kind = "collection"
    remedy = "by-id"
    addressing = "position"
    reason = "read-by-position"

    @property
    def name(self) -> str:
        return "the inbox" if self.place.noun == MAILBOX else f"the {self.place.noun} list"

    def title(self, shown: Shown) -> str:
        return _title(self.accesses[0], self.place)

    @property
    def writes(self) -> Uses:
        return self.others


def _lists(effect: RecordEffect, _: Target) -> bool:
    return effect.action == "list"


def counted_lists(places: Places) -> Iterator[CountedList]:
    for noun in places.nouns(_lists):
        found = dict(places.of(noun))
        for place, uses in places.of(noun, is_own=True).items() if noun == "user" else ():
            if place.action == "create":
                found[place] = [*found.get(place, ()), *uses]
        # The application sends the mail, and a test that looks for one has made it do so.
        actions = ("read",) if noun == MAILBOX else ("create", "delete")
        writers = [place for place in found if place.action in actions]
        for place, reads in found.items():
            if place.action == "list" and not place.is_own:
                harmful = actions if noun == MAILBOX else _HARMED_BY.get(place.part, actions)
                changes = [
                    use
                    for other in writers
                    if other.action in harmful and _is_listed(places, other, place)
                    for use in found[other]
                    if not use.effect.may_fail and not _has_own_parent(use)
                ]
                if changes:
                    backend = places.backend(place)
                    yield CountedList(
                        places.context, place.noun, reads, backend=backend, place=place, others=changes
                    )


def _is_listed(places: Places, change: Place, listing: Place) -> bool:
    """Whoever makes an account, it shows in the one list of users."""
    is_account = change.noun == "user" and change.scope is None
    return places.may_meet(change._replace(login=listing.login) if is_account else change, listing)


def _has_own_parent(use: RecordAccess) -> bool:
    parent = use.effect.parent
    references = parent.args if isinstance(parent, Op) and use.effect.channel != "form" else ()
    return any(is_own(use.execution.value(part)) for part in references if not _is_headers(part))


def _is_headers(part: Term) -> bool:
    return isinstance(part, Op) and part.name == "record"


@dataclass(eq=False, kw_only=True)
class SweptList(AppData):
    """Its accesses remove all its records, or all that match. `others` made or need one of them."""

    kind = "collection"
    remedy = "own-data"
    addressing = "singularity"
    reason = "swept"

    def why_safe(self) -> Verdict:
        """Any test may rely on what is emptied, through the application."""
        others = self.context.bystanders if self.place.extent == "list" else self.others
        return self.why_no_race(self.overlaps_with(self.accesses, others), self.accesses, others)

    @property
    def name(self) -> str:
        noun, key, login = self.place.noun, self.place.key, self.place.login
        noun += f" of `{describe(login.key)}`" if noun and login.kind == "user" else ""
        if tests := [f"{_WORDED[test.name]} `{describe(test.args[0])}`" for test in _patterns(key)]:
            return f"every {noun or 'record'} whose name {' or '.join(tests)}"
        return f"every {noun}" if noun else "all of the application's data"

    def title(self, shown: Shown) -> str:
        return _title(self.accesses[0], self.place)


def _deletes_many(effect: RecordEffect, target: Target) -> bool:
    return effect.action == "delete" and target.extent in ("list", "matching")


def _uses(effect: RecordEffect, _: Target) -> bool:
    return effect.action != "delete"


def swept_lists(places: Places) -> Iterator[SweptList]:
    for noun in places.nouns(_deletes_many):
        for place, sweeps in places.of(noun).items():
            is_shared = not place.is_own or (not noun and place.scope is None)
            is_sweep = place.action == "delete" and (place.extent == "list" or _patterns(place.key))
            if is_sweep and is_shared and not has_phrase(place.noun, "disposable"):
                others = list(_victims(places, noun, place, sweeps))
                yield SweptList(
                    places.context, noun, sweeps, backend=places.backend(place), place=place, others=others
                )


def _victims(places: Places, noun: str, sweep: Place, sweeps: list[RecordAccess]) -> Iterator[Access[Effect]]:
    # A query or a reset goes past logins and parents, which a request under a login does not.
    is_query = sweeps[0].effect.channel == "database"
    is_direct = not noun or (is_query and sweep.login == NOBODY and sweep.scope is None)
    is_found = False
    near = [
        places.of(other, is_own=is_own)
        for is_own in {False, is_direct or noun == "user"}
        for other in (
            [noun] if noun else dict.fromkeys([*places.nouns(_uses, is_own=is_own), *places.added_nouns()])
        )
    ]
    for place, uses in (pair for found in near for pair in found.items()):
        is_reached = place.application == sweep.application and (not noun or is_same_list(place, sweep))
        if place.action == "delete" or not (is_reached if is_direct else places.may_meet(sweep, place)):
            continue
        if sweep.login != NOBODY and is_query and places.logins.account_of(place.login) != sweep.login:
            continue
        uses = [use for use in uses if not use.effect.may_fail]
        if sweep.extent == "matching":
            uses = [use for use in uses if place.action == "create" and _is_matched(sweep.key, use)]
        elif place.action == "read":
            uses = list(filter(relies_on, uses)) if place.extent == "member" else []
        is_found |= bool(uses)
        yield from uses
    if sweep.extent == "list":
        # Tests clean up what they need cleaned, so another run of the same clean-up is evidence enough.
        yield from sweeps
    if not noun and not is_found and sweep.extent == "list":
        yield from (use for users in places.logins.users.values() for use in users)


def _patterns(key: Term) -> list[Op]:
    choices = key.args if isinstance(key, Op) and key.name == "either" else (key,)
    return [choice for choice in choices if isinstance(choice, Op) and choice.name in _TESTS]


def _is_matched(key: Term, creation: RecordAccess) -> bool:
    target = creation.effect.target
    assert target
    names = [describe(creation.execution.value(name)) for name in target.fields.values()]
    return any(_TESTS[test.name](name, describe(test.args[0])) for test in _patterns(key) for name in names)
