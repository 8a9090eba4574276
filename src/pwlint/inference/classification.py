"""From the events of a file's routines to their effects on application data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from pwlint.declarations import DeclaredAccess
from pwlint.inference.addresses import OWN, head_of
from pwlint.inference.answers import Answers
from pwlint.inference.declared import declared_call
from pwlint.inference.identities import is_isolated
from pwlint.inference.kept_pages import KeptPages
from pwlint.inference.keys import note_found
from pwlint.inference.page_reads import EQUALITIES
from pwlint.inference.pages import Pages
from pwlint.inference.playwright_calls import note_call
from pwlint.inference.queries import client_effect, command_effect, follow_own_query, follow_query
from pwlint.inference.requests import follow_request
from pwlint.inference.sessions import Sessions, is_plainly_own
from pwlint.inference.state import Creation, RoutineState
from pwlint.inference.sweeps import asked_of, is_narrowed, may_fill_a_page
from pwlint.summary import events
from pwlint.summary.coarseness import fine_holes
from pwlint.summary.effects import (
    AnyEffect,
    BrowserChange,
    EnvironmentUse,
    Event,
    FileEffect,
    Listen,
    RecordEffect,
    Reliance,
)
from pwlint.summary.file_summary import Routine, SignIn, encoded
from pwlint.summary.services import is_mailbox
from pwlint.summary.terms import Hole, Op, Term, is_fresh, is_known, kinds, operation, operations

_SERIAL = attrgetter("serial")


def classify(
    routines: Sequence[Routine], declared: Sequence[DeclaredAccess] = (), *, keeps_calls: bool = False
) -> set[int]:
    """Replaces each routine's events, and gives the declarations that matched.

    A hook's answers, logins and pages may be used in a test, so a file's routines come together.
    """
    answers, matched, kept = Answers(), set[int](), KeptPages()
    hooks: defaultdict[int, list[Sessions]] = defaultdict(list)
    for routine in routines:
        sessions = Sessions(routine, hooks[routine.tests[0]] if routine.tests else ())
        state = RoutineState(routine, answers, sessions, declared, matched)
        recorded, routine.effects = routine.effects, state.compared
        classifier = _Classifier(state)
        classifier.follow(recorded, keeps_calls=keeps_calls)
        routine.effects += kept.needed_by(routine, recorded) if classifier.has_kept_page else ()
        routine.effects.sort(key=_SERIAL)
        state.listed.sort(key=_SERIAL)
        routine.encoded_listed, routine.encoded_own = encoded(state.listed), encoded(state.own)
        routine.encoded_added = encoded(state.added)
        routine.added_nouns = sorted({head_of(act.target.noun) for act in state.added if act.target})
        for index in routine.tests if routine.kind != "test" else ():
            hooks[index].append(sessions)
    return matched


class _Classifier:
    def __init__(self, state: RoutineState) -> None:
        self._state = state
        self._pages = Pages(state)

    @property
    def has_kept_page(self) -> bool:
        return any(type(page) is Hole and page.lifetime != "attempt" for page in self._pages.used)

    def follow(self, recorded: Sequence[AnyEffect], *, keeps_calls: bool) -> None:
        state, routine = self._state, self._state.routine
        state.uses_storage = routine.uses_storage = events.StorageUse in map(type, recorded)
        for event in recorded:
            if keeps_calls:
                note_call(state, event)
            if type(event) is events.OwnQuery:
                follow_own_query(state, event)
            elif type(event) is FileEffect or type(event) is EnvironmentUse:
                self._keep(event)
            elif isinstance(event, events.PageEvent):
                self._pages.follow(event)
                if type(event) is events.Navigation:
                    self._note_newest_mail(event, event.url)
            elif isinstance(event, events.Exchange):
                self._exchange(event)
            elif isinstance(event, events.AnswerCheck):
                self._check(event)
            elif isinstance(event, events.Credentials):
                login = None if event.value is None else operation("token", [event.value])
                state.sessions.change(event, event.client, login)
            elif isinstance(event, events.Command):
                effect = command_effect(state, event)
                state.add(effect, is_compared=effect.action == "delete")
            elif not isinstance(event, events.StorageUse):
                self._keep(event)
        self._pages.writes.leave()
        if routine.kind == "test":
            routine.logins = state.sessions.used()
        self._settle()

    def _keep(self, effect: AnyEffect) -> None:
        state = self._state
        (state.listed if type(effect) is BrowserChange else state.compared).append(effect)
        if type(effect) is RecordEffect and effect.action == "mock":
            state.add_mock(effect.collection)
        elif type(effect) is FileEffect and effect.callee == "storageState" and effect.action == "read":
            state.sessions.saved = SignIn(effect.path, effect.site)
        elif type(effect) is Listen and kinds(effect.port):
            state.sessions.has_own_backend = True

    def _exchange(self, event: events.Exchange) -> None:
        state = self._state
        if isinstance(event, events.Request):
            effect, has_address = follow_request(state, event), True
            self._note_newest_mail(event, event.url)
            if event.is_passed and event.chain and effect.action != "create":
                effect.site, effect.chain = event.chain[-1], event.chain[:-1]
        elif isinstance(event, events.Query):
            effect = follow_query(state, event)
            has_address = event.action in ("read", "delete") or bool(effect.identity or effect.target)
        elif isinstance(event, events.DeclaredCall):
            effect, has_address = declared_call(state, event), True
        else:
            assert isinstance(event, events.ClientCall)
            effect, has_address = client_effect(event), False
        state.routine.shows_server |= has_address
        for said in (effect.collection, effect.parent, effect.detail):
            if type(said) is Op or type(said) is Hole:
                state.routine.issued |= state.answers.issued(said)
        state.answers.add(event.answer, effect, is_own=effect.action == "create")
        is_compared = has_address and (not is_isolated(effect) or effect.action == "list")
        if effect.action == "create" and effect.target:
            values = {name: (value, effect.site) for name, value in effect.target.fields.items()}
            state.add_creation(Creation(effect, values, event.answer))
        elif effect.action in ("read", "delete") and state.creations:
            self._note_keys(effect)
        if effect.action == "create" and effect.identity and not is_compared:
            effect.detail = None  # Seeded rows would be most of a summary.
        state.add(effect, is_compared)

    def _note_keys(self, effect: RecordEffect) -> None:
        """A search shows no key, since it may well find several records."""
        key = effect.target.key if effect.target and effect.target.extent == "member" else None
        asked = asked_of(effect) if effect.action == "delete" else {}
        for name in (key, *asked.values()):
            if isinstance(name, str):
                note_found(self._state, name, effect.site)

    def _check(self, check: events.AnswerCheck) -> None:
        for read in (*self._state.answers.behind(check.subject), *self._state.answers.behind(check.expected)):
            read.is_asserted = True
        effect = next(self._state.answers.behind(check.subject), None)
        if effect is None:
            self._pages.check_value(check)
        elif not check.matcher:
            effect.may_fail = True
        elif not check.is_negated and _is_whole_list(effect) and (reliance := self._reliance(check, effect)):
            self._rely(check, effect, reliance)

    def _rely(self, event: Event, listing: RecordEffect, reliance: Reliance) -> None:
        assert listing.target
        read = RecordEffect(action="list", channel=listing.channel, host=listing.host, login=listing.login)
        read.collection, read.target = listing.collection, replace(listing.target, part=reliance)
        self._state.add(event.place(read))

    def _note_newest_mail(self, event: Event, value: Term) -> None:
        """A test that opens a link from the first mail, or that mail itself, takes it for its own."""
        for picked in operations(value, "position"):
            for listing in self._state.answers.behind(picked):
                if (
                    _is_whole_list(listing)
                    and is_mailbox(listing.host)
                    and not any(operations(value, "found"))
                ):
                    self._rely(event, listing, "position")
                    return

    def _reliance(self, check: events.AnswerCheck, listing: RecordEffect) -> Reliance | None:
        is_count = bool(listing.target and listing.target.part == "count")
        is_picked = any(operations(check.subject, "position"))
        if any(operations(check.subject, "found")):
            return None
        if is_picked:
            is_own = is_mailbox(listing.host) or self._state.creation_of(check.expected)
            return "position" if is_own else None
        is_length = is_count or check.matcher == "toHaveLength" or any(operations(check.subject, "length"))
        if check.expected == operation("list", ()) and check.matcher in EQUALITIES:
            return "empty" if _is_whole(check.subject) else None
        if not is_length or check.matcher not in EQUALITIES or not _is_whole(check.subject):
            return None
        if check.expected == 0:
            return "empty"
        if is_known(check.expected):
            return "count" if is_count or not may_fill_a_page(check.expected, asked_of(listing)) else None
        compared = self._state.answers.behind(check.expected)
        return "count" if any(other.action == "read" and other is not listing for other in compared) else None

    def _settle(self) -> None:
        """Only the whole routine shows which records are its own, and which changes put something back."""
        state = self._state
        for creation, keyed in state.keyed:
            keyed.may_fail = creation.may_fail
        targeted = [
            effect
            for effect in (*state.compared, *state.listed)
            if type(effect) is RecordEffect and effect.target
        ]
        written = (effect.target for effect in targeted if effect.action in ("create", "update"))
        own = {
            value for target in written if target for value in target.fields.values() if value != target.key
        }
        for effect in targeted:
            target = effect.target
            assert target
            if target.extent == "member" and isinstance(target.key, str) and target.key in own:
                effect.target = replace(target, key=OWN)
            elif target.extent == "setting" and effect.action != "read":
                values = operation("list", target.fields.values())
                was_read = any(other.action == "read" for other in state.answers.behind(values))
                effect.is_restore |= was_read or self._pages.reads.was_looked_up(values)
        listed, state.listed = state.listed, []
        for act in listed:
            if type(act) is RecordEffect and act.target and state.routine.kind == "test" and _adds_a_row(act):
                (state.own if is_plainly_own(act, act.target) else state.added).append(act)
            else:
                (state.own if _concerns_only_its_test(act) else state.listed).append(act)


def _is_whole_list(effect: RecordEffect) -> bool:
    is_list = effect.action == "read" and effect.target is not None and effect.target.extent == "list"
    return is_list and not (effect.channel == "http" and is_narrowed(effect))


def _is_whole(subject: Term) -> bool:
    """Whether it is a part of an answer, and not something worked out from its items."""
    if not isinstance(subject, Op):
        return isinstance(subject, Hole)
    return subject.name == "from" and not any(any(operations(subject, name)) for name in ("item", "beside"))


def _adds_a_row(act: RecordEffect) -> bool:
    is_row = act.action == "create" and act.channel == "database"
    return is_row and (not act.identity or any(map(_is_drawn, act.identity.values())))


def _concerns_only_its_test(act: AnyEffect) -> bool:
    """A change whose address may not be resolved is counted in every check, so it stays listed."""
    if not isinstance(act, RecordEffect):
        return True
    if act.action == "read":
        return act.target is None or is_fresh(act.target.key) or is_plainly_own(act, act.target)
    is_drawn = any(map(_is_drawn, act.identity.values()))
    return is_drawn and act.action == "create" and act.target is not None and is_plainly_own(act, act.target)


def _is_drawn(name: Term) -> bool:
    return any(hole.kind == "random" and hole.lifetime == "attempt" for hole in fine_holes(name))
