"""The accesses to application data in one launch, by the data that they are about."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.logins import NOBODY, OWN_LOGIN, Login, Logins, is_own, login_of
from pwlint.conflicts.subjects import application_of, constant_host, subject_of
from pwlint.conflicts.uniqueness import names_a_test
from pwlint.inference.addresses import are_same_noun, head_of
from pwlint.inference.sessions import is_plainly_own
from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import Backend
from pwlint.summary.effects import AnyEffect, Extent, RecordAction, RecordEffect, Target
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.operators import substitute
from pwlint.summary.services import MAILBOX
from pwlint.summary.terms import Term, operations
from pwlint.summary.visibility import Visibility
from pwlint.summary.words import has_word, words_in

RecordAccess = Access[RecordEffect]
Choice = Callable[[RecordEffect, Target], object]
SETTINGS = "(settings)"
"""All settings stand under this one noun, since a page and a request may call one setting by two names."""

_NO_RECORD = re.compile(r"[0-]+|9{4,}|-1")
_PRIVATE = "(own)"


class _Act(NamedTuple):
    noun: str
    summary: FileSummary
    routine: Routine
    effect: RecordEffect
    target: Target


class Place(NamedTuple):
    """A `Target` as one execution has it. Only a page has a `host`."""

    action: RecordAction
    extent: Extent
    noun: str
    key: Term
    part: str
    scope: Term
    application: Term
    login: Login
    under: str
    host: Term
    is_on_page: bool
    is_global: bool
    is_personal: bool

    @property
    def is_own(self) -> bool:
        """Whether only one test or worker can be there."""
        return self.scope == _PRIVATE or (self.login == OWN_LOGIN and not self.is_global)

    @property
    def is_fixed_member(self) -> bool:
        return (
            self.extent == "member"
            and self.key != _PRIVATE
            and not self.is_own
            and not names_no_record(self.key)
        )


def is_same_list(one: Place, other: Place) -> bool:
    """`/budget/categories` is `budget_categories`, while `tokens` are not `reset_tokens`."""
    if one.is_on_page and other.is_on_page and (one.host, one.under) != (other.host, other.under):
        return False
    short, long = sorted((one, other), key=lambda place: len(place.noun))
    return are_same_noun(one.noun, other.noun) and set(long.noun.split()) <= set(
        f"{short.under} {short.noun}".split()
    )


def names_no_record(key: Term) -> bool:
    """Tests ask for such an id to see it refused."""
    return isinstance(key, str) and (
        bool(_NO_RECORD.fullmatch(key)) or has_word(words_in(key.replace("non-", "non")), "absent")
    )


def _noun_of(target: Target) -> str:
    return SETTINGS if target.extent == "setting" else head_of(target.noun)


def _sweeps(effect: RecordEffect, target: Target) -> bool:
    """A loop that deletes what it has listed means to succeed, even if it catches the failures."""
    is_repeated = effect.channel != "form" and any(region.kind == "loop" for region in effect.regions)
    return (
        is_repeated
        and effect.action == "delete"
        and any(operations(effect.collection, "item"))
        and target.extent != "member"
    )


def _acts(
    summary: FileSummary, routine: Routine, effects: Sequence[AnyEffect], is_own: bool
) -> Iterator[_Act]:
    for effect in effects:
        if type(effect) is RecordEffect and (target := effect.target):
            is_done = not effect.may_fail or effect.action in ("read", "create") or _sweeps(effect, target)
            if is_done and is_plainly_own(effect, target) == is_own:
                yield _Act(_noun_of(target), summary, routine, effect, target)


def _by_noun(summary: FileSummary, visibility: Visibility, is_own: bool) -> Iterator[_Act]:
    for routine in summary.routines:
        effects = [*routine.effects, *routine.listed, *(routine.own if is_own else ())]
        yield from _acts(summary, routine, visibility.counted(effects), is_own)


def _added_rows(summary: FileSummary, visibility: Visibility, noun: str) -> Iterator[_Act]:
    for routine in summary.routines:
        if noun in routine.added_nouns:
            acts = _acts(summary, routine, visibility.counted(routine.added), is_own=False)
            yield from (act for act in acts if act.noun == noun)


def _nouns(summary: FileSummary, visibility: Visibility, where: Choice, is_own: bool) -> set[str]:
    return {act.noun for act in visibility.ask(_by_noun, summary, is_own) if where(act.effect, act.target)}


class Places:
    """An effect gets its executions only once a policy asks for its noun."""

    def __init__(self, context: LaunchContext) -> None:
        self.context = context
        self.logins = Logins(context)
        self._acts: dict[bool, dict[str, list[_Act]]] = {}
        self._places: dict[tuple[str, bool, Choice | None], dict[Place, list[RecordAccess]]] = {}
        self._backends: dict[Place, Backend] = {}

    def _by_noun(self, is_own: bool) -> dict[str, list[_Act]]:
        if is_own not in self._acts:
            found = self._acts[is_own] = {}
            for _, act in self.context.visibility.ask_each(_by_noun, self.context.schedule.summaries, is_own):
                found.setdefault(act.noun, []).append(act)
        return self._acts[is_own]

    def nouns(self, where: Choice, *, is_own: bool = False) -> list[str]:
        """The answer is remembered by `where`, which must be a module's function."""
        ask_each, summaries = self.context.visibility.ask_each, self.context.schedule.summaries
        found = {noun for _, noun in ask_each(_nouns, summaries, where, is_own)}
        return [noun for noun in self._by_noun(is_own) if noun in found] if found else []

    def effects(self, noun: str) -> Iterator[tuple[RecordEffect, Target]]:
        return ((act.effect, act.target) for act in self._acts_on(noun, is_own=False))

    def added_nouns(self) -> list[str]:
        """Those of new rows with no fixed key, which `nouns` leaves out."""
        return sorted({noun for _, routine in self.context.routines for noun in routine.added_nouns})

    def _acts_on(self, noun: str, is_own: bool) -> Iterator[_Act]:
        yield from self._by_noun(is_own).get(noun, ())
        summaries = () if is_own else self.context.schedule.summaries
        yield from (act for _, act in self.context.visibility.ask_each(_added_rows, summaries, noun))

    def of(
        self, noun: str, *, is_own: bool = False, where: Choice | None = None
    ) -> dict[Place, list[RecordAccess]]:
        """With `is_own`, the accesses that only a query, a reset or a list of users can meet."""
        if (noun, is_own, where) not in self._places:
            places = self._places[noun, is_own, where] = {}
            for _, summary, routine, effect, target in self._acts_on(noun, is_own):
                if where is None or where(effect, target):
                    for use in self.context.first_attempts(summary, routine, effect):
                        if place := self._place(effect, use.execution):
                            places.setdefault(place, []).append(use)
        return self._places[noun, is_own, where]

    def backend(self, place: Place) -> Backend:
        return self._backends[place]

    def _place(self, effect: RecordEffect, run: Execution) -> Place | None:
        target, host = effect.target, substitute(run.value(effect.host), constant_host)
        assert target
        if is_own(host) or not self.context.reaches_server(effect, host):
            return None
        if effect.channel == "http" and subject_of(effect, run, host) == "clock":
            return None
        key, scope = (
            _PRIVATE if is_own(value := run.value(term)) or names_a_test(term) else value
            for term in (target.key, target.scope)
        )
        place = Place(
            "update" if effect.action == "replace" else effect.action,
            target.extent,
            target.noun,
            str(key) if isinstance(key, int) else key,
            target.part,
            scope,
            application_of(run, host),
            NOBODY if target.noun == MAILBOX else login_of(run, effect.login),
            target.under,
            host if target.is_on_page else None,
            target.is_on_page,
            target.is_global,
            target.is_personal,
        )
        if place not in self._backends:
            self._backends[place] = run.launch.backend(run.project, host or place.application)
        return place

    def may_meet(self, one: Place, other: Place) -> bool:
        """Whether the two can be about the same list, or the same settings."""
        if one.application != other.application or one.scope != other.scope or one.is_own or other.is_own:
            return False
        if one.extent != "setting" and not is_same_list(one, other):
            return False
        is_by_id = one.extent == other.extent == "member" and not (one.is_personal or other.is_personal)
        return (
            is_by_id or one.is_global or other.is_global or self._may_be_one_account(one.login, other.login)
        )

    def _may_be_one_account(self, one: Login, other: Login) -> bool:
        """A client with a token of its own, or with none, mostly seeds the data of the page's user."""
        is_named = {one.kind, other.kind} <= {"saved", "user"} or one.kind == other.kind
        return not is_named or self.logins.account_of(one) == self.logins.account_of(other)
