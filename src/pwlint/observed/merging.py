"""Puts what a run's requests did in the place of what was inferred from the source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from pwlint.conflicts.context import record_effects
from pwlint.conflicts.logins import OWN_LOGIN
from pwlint.inference.addresses import are_same_noun, head_of
from pwlint.inference.sessions import user
from pwlint.inference.sweeps import is_narrowed, may_fill_a_page
from pwlint.observed.matching import MatchedAttempt, SourceCall
from pwlint.observed.ownership import Ownership
from pwlint.observed.traffic import (
    OWN_VALUE,
    Traffic,
    has_socket,
    is_refused,
    is_sweep,
    is_vague,
    is_write,
    site_of,
)
from pwlint.recordings.model import Request
from pwlint.source import Site
from pwlint.summary.effects import RecordEffect, Target
from pwlint.summary.file_summary import Routine, encoded
from pwlint.summary.observed import PlaywrightCall
from pwlint.summary.terms import Term, describe, is_fresh, is_known, operation
from pwlint.summary.urls import joined, segments_of


@dataclass
class _Sent:
    """What one call sent, in any attempt. `loaded` are the reads that a page's script or a client made.

    The `vague` writes do not say whether they add, change or delete. `is_complete` says that some
    attempt shows all that the call does when nothing disturbs it.
    """

    source: SourceCall
    effects: dict[tuple[object, ...], RecordEffect] = field(default_factory=dict)
    loaded: list[RecordEffect] = field(default_factory=list)
    vague: set[RecordEffect] = field(default_factory=set)
    mocked_nouns: set[str] = field(default_factory=set)
    is_complete: bool = False
    is_refused: bool = False

    @property
    def writes(self) -> list[RecordEffect]:
        return [effect for effect in self.effects.values() if is_write(effect)]


class _Shown(NamedTuple):
    """The paths of an attempt's pages, and whether its trace has all that they sent."""

    pages: set[str]
    is_complete: bool


def merge_requests(
    attempts: Sequence[MatchedAttempt], traffic: Traffic, ownership: Ownership
) -> set[RecordEffect]:
    """Changes the routines, and gives the effects that are new."""
    by_routine: defaultdict[Routine, dict[PlaywrightCall, _Sent]] = defaultdict(dict)
    for matched in attempts:
        attempt = matched.attempt
        shown = _Shown(
            pages={
                sent.path
                for sent in attempt.requests
                if sent.method == "GET" and sent.resource_type == "document"
            },
            is_complete=attempt.is_traced and attempt.status != "interrupted" and not has_socket(attempt),
        )
        for source, requests in _requests_by_call(matched, traffic).items():
            sent = by_routine[source.routine].setdefault(source.call, _Sent(source))
            _add_attempt(sent, matched, requests, shown, traffic, ownership)
    _move_to_callers([sent for calls in by_routine.values() for sent in calls.values()])
    sent_effects = (
        effect
        for calls in by_routine.values()
        for sent in calls.values()
        for effect in (*sent.writes, *sent.loaded)
    )
    nouns = {head_of(effect.target.noun) for effect in sent_effects if effect.target}
    return {
        effect for routine, calls in by_routine.items() for effect in _Merge(routine, calls, nouns).apply()
    }


def _move_to_callers(calls: list[_Sent]) -> None:
    """A helper whose click sends different things for different callers is not the place to change."""
    purposes: defaultdict[Site, set[frozenset[object]]] = defaultdict(set)
    for sent in calls:
        if sent.writes:
            done = frozenset((write.action, write.target and write.target.noun) for write in sent.writes)
            purposes[sent.source.call.site].add(done)
    for effect in (effect for sent in calls for effect in sent.effects.values()):
        if effect.chain and len(purposes.get(effect.site, ())) > 1:
            effect.site, effect.chain = effect.chain[-1], effect.chain[:-1]


def _requests_by_call(matched: MatchedAttempt, traffic: Traffic) -> dict[SourceCall, list[Request]]:
    found: dict[SourceCall, list[Request]] = {source: [] for source in matched.calls.values()}
    for request in matched.attempt.requests:
        if request.action in matched.calls and traffic.is_about_data(request):
            found[matched.calls[request.action]].append(request)
    return found


def _add_attempt(
    sent: _Sent,
    matched: MatchedAttempt,
    requests: list[Request],
    shown: _Shown,
    traffic: Traffic,
    ownership: Ownership,
) -> None:
    attempt, call = matched.attempt, sent.source.call
    first_host = attempt.requests[0].host if attempt.requests else ""
    was_refused = False
    for request in requests:
        effect = traffic.effect(request, ownership.path_of(request))
        if effect.basis != "declared" and traffic.effect(request).basis == "declared":
            effect = traffic.effect(request)  # The entry spells out what looked like an id.
        if request.is_mocked:
            sent.mocked_nouns.add(head_of(effect.target.noun) if effect.target else "")
        elif is_refused(request) and is_write(effect):
            was_refused = True
        elif not is_refused(request) or attempt.has_failed:
            login = _login(matched, request, call, ownership)
            host = call.base if site_of(request.host) == site_of(first_host) else f"https://{request.host}"
            key = request.method, effect.collection, host, login
            if key not in sent.effects:
                sent.effects[key] = _placed(effect, call, request.method, host, login)
                if effect.action == "read" and request.resource_type != "document":
                    sent.loaded.append(sent.effects[key])
                elif is_write(effect) and effect.basis != "declared" and is_vague(request, shown.pages):
                    sent.vague.add(sent.effects[key])
                    if effect.action == "create" and request.resource_type != "document":
                        sent.effects[key].may_fail = True  # A server action may only read.
    # In a failed attempt, the refusal may be the very harm that another test did.
    is_undisturbed = not attempt.has_failed or not was_refused
    sent.is_complete |= shown.is_complete and is_undisturbed
    sent.is_refused |= was_refused


def _login(matched: MatchedAttempt, request: Request, call: PlaywrightCall, ownership: Ownership) -> Term:
    sender = ownership.sender(matched, request)
    if sender.login == sender.in_source:
        return call.login
    return user(OWN_VALUE) if sender.login == OWN_LOGIN else operation("token", [sender.login.key])


def _placed(effect: RecordEffect, call: PlaywrightCall, method: str, host: Term, login: Term) -> RecordEffect:
    site, chain = (
        (call.chain[-1], call.chain[:-1]) if call.is_passed and call.chain else (call.site, call.chain)
    )
    shown = describe(joined(segments_of(effect.collection))).replace(describe(OWN_VALUE), "<id>")
    placed = call.place(replace(effect, host=host, login=login, evidence=f"`{method} {shown}`"))
    # The call that passed a name may have passed another than the request has.
    placed.site, placed.chain, placed.named_at = site, chain, None
    # What a page loads goes into what the test then checks.
    placed.is_asserted = effect.action == "read" and call.kind != "request"
    if (target := effect.target) and target.extent == "setting" and is_write(effect) and not target.noun:
        # With no field to go by, only the noun keeps the site's settings apart from a login's.
        placed.target = replace(target, noun="site" if target.is_global else "preferences")
    return placed


def is_about_same_data(one: Target | None, other: Target | None) -> bool:
    """A page and a request may call one group of settings by two names."""
    if one is None or other is None:
        return False
    if "setting" in (one.extent, other.extent):
        return one.extent == other.extent
    return one.noun == other.noun or are_same_noun(one.noun, other.noun)


def _is_fixed_member(target: Target | None) -> bool:
    return bool(
        target and target.extent == "member" and isinstance(target.key, str) and not is_fresh(target.scope)
    )


def _confirm(effect: RecordEffect, seen: RecordEffect) -> None:
    """The source still knows more than a request without its body: the fields, and a row's name."""
    effect.basis, effect.evidence = seen.basis, seen.evidence
    if is_fresh(seen.login) and not is_fresh(effect.login):
        effect.login, effect.parent = seen.login, operation("parents", [effect.parent, seen.login])
    if effect.target and seen.target and is_fresh(seen.target.scope):
        effect.target = replace(effect.target, scope=seen.target.scope)


class _Merge:
    """One routine. `nouns` are those that the run's requests have, apart from the addresses of pages."""

    def __init__(self, routine: Routine, calls: dict[PlaywrightCall, _Sent], nouns: set[str]) -> None:
        self._routine = routine
        self._calls = calls
        self._nouns = nouns
        self._by_serial: defaultdict[int, list[RecordEffect]] = defaultdict(list)
        for effect in record_effects(routine):
            self._by_serial[effect.serial].append(effect)
        declared = (
            effect for found in self._by_serial.values() for effect in found if effect.basis == "declared"
        )
        self._declared = {
            (effect.site, effect.serial if effect.channel != "call" else None) for effect in declared
        }
        self._retracted: set[RecordEffect] = set()
        self._known: set[RecordEffect] = set()
        """The observed effects that an effect from the source stands for."""

    def apply(self) -> list[RecordEffect]:
        ordered = sorted(self._calls.values(), key=lambda sent: sent.source.call.serial)
        free = [sent for sent in ordered if not self._is_declared(sent.source.call)]
        for sent, following in pairwise([*free, None]):
            assert sent
            for effect in self._effects_of(sent.source):
                if effect.channel == "form" and is_write(effect):
                    self._merge_guess(effect, sent, following)
                elif sent.source.call.kind == "request":
                    self._merge_request(effect, sent)
        added = list(self._merge_reads())
        added += (
            effect
            for sent in free
            for effect in sent.effects.values()
            if effect not in self._known and _is_compared(effect)
        )
        routine = self._routine
        routine.shows_server |= any(map(is_write, added))
        routine.effects += [effect for effect in added if effect.action != "read"]
        listed = [*routine.listed, *(effect for effect in added if effect.action == "read")]
        for effects, wanted in ((routine.effects, routine.effects), (routine.listed, listed)):
            effects[:] = sorted(
                (one for one in wanted if one not in self._retracted), key=lambda one: one.serial
            )
        routine.encoded_listed = encoded(routine.listed)
        return added

    def _effects_of(self, source: SourceCall) -> list[RecordEffect]:
        return self._by_serial.get(source.call.serial, []) if source.is_followed else []

    def _is_declared(self, call: PlaywrightCall) -> bool:
        places = (call.site, *call.chain)
        return any((site, serial) in self._declared for site in places for serial in (None, call.serial))

    def _merge_guess(self, guess: RecordEffect, sent: _Sent, following: _Sent | None) -> None:
        writes, target = sent.writes, guess.target
        if not sent.effects and following and following.source.call.kind == "action":
            # A click that sends nothing may open a dialog, whose button then does what the first one said.
            is_answer = not any(map(is_write, self._effects_of(following.source)))
            writes = [write for write in following.writes if is_answer and write.action == guess.action]
        for seen in writes:
            says_little = seen in sent.vague and (guess.action != "create" or seen.action == "create")
            is_alike = says_little or (seen.action == "create") == (guess.action == "create")
            if seen.channel == "graphql" or (
                is_alike and (not target or is_about_same_data(target, seen.target))
            ):
                _confirm(guess, seen)
                if (
                    target
                    and seen.target
                    and target.extent == seen.target.extent == "member"
                    and not says_little
                ):
                    guess.action = seen.action
                elif says_little and seen.action == "update":
                    seen.action = guess.action
                if target and (
                    not _is_fixed_member(seen.target) or (seen.target and seen.target.key == target.key)
                ):
                    if is_sweep(guess) or not is_sweep(seen):
                        self._known.add(seen)
                return
        # The page's noun may be only another name for what the requests are about.
        is_other_name = bool(target and head_of(target.noun) not in self._nouns)
        is_open = any(
            not is_fresh(seen.login)
            and (not seen.target or (is_other_name and not is_fresh(seen.collection)))
            for seen in writes
        )
        if sent.is_complete and not is_open:
            self._retracted.add(guess)

    def _merge_request(self, request: RecordEffect, sent: _Sent) -> None:
        seen = next(iter(sent.effects.values()), None)
        if sent.is_refused and not sent.writes:
            request.may_fail |= sent.is_complete
        elif seen:
            target = request.target
            is_unresolved = not is_known(request.collection) and (
                (target is None and not is_sweep(seen))
                or (
                    target is not None
                    and target.extent == "member"
                    and not _is_fixed_member(target)
                    and _is_fixed_member(seen.target)
                )
            )
            if not is_unresolved:
                self._known.update(one for one in sent.effects.values() if one is seen or is_write(one))
            if request.basis == "modelled":
                _confirm(request, seen)

    def _merge_reads(self) -> Iterator[RecordEffect]:
        """Confirms the assertions by what their page had read, and gives the counts that are new."""
        calls = sorted({*self._routine.calls, *self._calls}, key=lambda call: call.serial)
        page: list[_Sent] = []
        for call in calls:
            if call.kind == "navigation":
                page = []
            if call in self._calls:
                page.append(self._calls[call])
            at_call = self._by_serial.get(call.serial, [])
            reads = [effect for effect in at_call if effect.action in ("read", "list") and effect.target]
            for read in reads:
                if read.basis == "inferred" or (read.basis == "modelled" and read.action == "list"):
                    self._merge_read(read, page)
            is_untouched = all(sent.source.call.kind != "action" for sent in page)
            if call.count is not None and not reads and is_untouched and call.phase == "body":
                if (listing := _only_list(page)) and listing.target and not may_fill_a_page(call.count, {}):
                    target = replace(listing.target, part="count" if call.count else "empty")
                    count = replace(listing, action="list", target=target)
                    yield _placed(count, call, "GET", listing.host, listing.login)

    def _merge_read(self, read: RecordEffect, page: list[_Sent]) -> None:
        assert read.target
        noun = head_of(read.target.noun)
        loaded = [effect for sent in page for effect in sent.loaded]
        is_mocked = any(noun in sent.mocked_nouns for sent in page)
        candidates = (
            loaded if is_mocked else [*loaded, *(one for sent in page for one in sent.effects.values())]
        )
        alike = (
            one for one in candidates if one.action == "read" and is_about_same_data(read.target, one.target)
        )
        seen = next(alike, None)
        listing = _only_list(page) if read.action == "list" and noun not in self._nouns else None
        if listing and listing.target and read.channel == "form" and not is_mocked:
            read.target = replace(listing.target, part=read.target.part)
            _confirm(read, listing)
        elif seen:
            _confirm(read, seen)
        elif is_mocked and read.channel == "form":
            self._retracted.add(read)


def _only_list(page: list[_Sent]) -> RecordEffect | None:
    """The list that a page shows, if its script loads just one."""
    lists = {
        effect.target.noun: effect
        for sent in page
        for effect in sent.loaded
        if effect.target and effect.target.extent == "list" and sent.source.call.kind != "request"
    }
    return next((effect for effect in lists.values() if len(lists) == 1 and not is_narrowed(effect)), None)


def _is_compared(effect: RecordEffect) -> bool:
    """Whether a policy or the audit has a use for it. Only an assertion makes a test rely on a whole list."""
    if effect.may_fail:
        return False
    if effect.action != "read":
        return effect.action != "login" and (effect.target is not None or effect.channel == "http")
    return _is_fixed_member(effect.target) or bool(effect.target and effect.target.extent == "setting")
