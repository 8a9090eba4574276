"""Follows each page of a routine through its navigations, inputs and clicks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address, area_of, entered, read_address
from pwlint.inference.confirmations import Confirmations
from pwlint.inference.declared import declare_click
from pwlint.inference.forms import change_login, purpose_of, submit
from pwlint.inference.locators import Locator, plain_text, read_locator
from pwlint.inference.page_reads import ABSENCES, PageReads
from pwlint.inference.page_state import Edit, Page, on_page, page_effect, page_target
from pwlint.inference.state import RoutineState
from pwlint.inference.unnamed_writes import UnnamedWrites
from pwlint.summary import events
from pwlint.summary.effects import Event, RecordEffect
from pwlint.summary.terms import Op, Term, concat, pieces
from pwlint.summary.urls import query_values, split_url
from pwlint.summary.words import has_phrase, has_word, is_plural, words_in

_BLANK = Page()
_TOGGLES = ("switch", "checkbox", "radio")
_MOVES = ("link", "tab", "menuitem")
_WILDCARD = re.compile(r"[*+?\[\](){}|]|\\[dw]")


class Pages:
    def __init__(self, state: RoutineState) -> None:
        self._state = state
        self._histories: dict[Term, list[tuple[events.PageEvent, Page]]] = {}
        self._confirmations = Confirmations()
        self._submitted: list[RecordEffect] = []
        self.reads = PageReads(state)
        self.writes = UnnamedWrites(state)

    @property
    def used(self) -> Iterable[Term]:
        return self._histories

    def follow(self, event: events.PageEvent) -> None:
        history, page = self._histories.setdefault(event.page, []), _BLANK
        for earlier, left in reversed(history):
            if not earlier.regions or not earlier.excludes(event):
                page = left
                break
        if type(event.client) is Op and event.client == events.DESKTOP:
            self._state.sessions.has_own_backend = True
        after = self._after(page, event)
        if after is not page:
            history.append((event, after))

    def _after(self, page: Page, event: events.PageEvent) -> Page:
        if type(event) is events.Navigation:
            return self._navigate(page, event)
        if type(event) is events.ExpectedRequest:
            self.writes.expect(event)
            return page
        if type(event) is events.Dismissal:
            self._confirmations.dismiss(event)
            return page
        assert isinstance(event, events.LocatorEvent)
        control = read_locator(event.locator, page.address.noun if page.address.is_list else "")
        if type(event) is events.Input:
            return self._enter(page, Edit(event, control))
        if type(event) is events.Click:
            return self._click(page, event, control)
        if type(event) is events.Look:
            self.reads.look(event, control, page)
        elif type(event) is events.PageCheck:
            return self._check(page, event, control)
        return page

    def _navigate(self, page: Page, event: events.Navigation) -> Page:
        state = self._state
        if event.is_awaited:
            return _arrived(page, event.url, event.base)
        self.writes.leave()
        self.reads.leave()
        if event.url is None:
            return replace(page.cleared(), picked=None)
        host, path = split_url(event.url, event.base)
        asked = [name for name in query_values(path) if not has_word(words_in(name), "paging")]
        page = Page(host, path, read_address(path), is_searched=bool(asked))
        address = page.address
        target = None
        if address.key is not None and address.noun:
            target = page_target(state, "member", address)
        elif has_word([address.noun], "cart"):
            target = page_target(state, "setting", Address(part="cart"))
        state.add(
            page_effect(state, event, page, "read", target, f"the visit{on_page(page)}"), is_compared=False
        )
        if isinstance(path, str) and has_word(words_in(path.partition("?")[0])[-1:], "sign-out"):
            state.add(
                change_login(state, page_effect(state, event, page, "update", None, "its address"), "session")
            )
            state.sessions.change(event, event.client, None)
        return page

    def _enter(self, page: Page, edit: Edit) -> Page:
        control = edit.control
        if not edit.event.is_typed and (declared := declare_click(self._state, edit.event, control, page)):
            for effect in declared:
                self._state.add(effect)
            return page
        if control.role == "searchbox" or has_word(control.all_words, "search-field"):
            return page if page.opener else replace(page, is_searched=True)
        if not edit.event.is_typed:
            self.reads.act(edit.event, control, page, is_change=False)
        self.writes.edit(edit, page)
        return replace(page, edits=(*page.edits, edit))

    def _click(self, page: Page, event: events.Click, control: Locator) -> Page:
        if control.role in _TOGGLES or control.role == "option":
            return self._choose(page, event, control)
        state, purpose = self._state, purpose_of(control)[0]
        declared = declare_click(state, event, control, page) if state.declared else None
        after, found = (
            (page.cleared(), declared) if declared is not None else submit(state, event, control, page)
        )
        self._confirmations.click(event, purpose, found, has_edits=bool(page.edits))
        self._submitted = found or self._submitted
        for effect in found:
            is_compared = effect.action != "create" or bool(effect.identity)
            state.add(effect, is_compared)
        is_saved = declared is not None or any(effect.target or effect.identity for effect in found)
        self.writes.click(event, control, page, is_saved, is_dropped=purpose == "cancel")
        self.reads.act(event, control, page, is_change=purpose in ("remove", "set-state"))
        if found or purpose == "cancel":
            return replace(after, picked=control.row) if purpose == "remove" and control.row else after
        if page.edits and page.address.is_list and not page.opener and has_word(control.words, "run-search"):
            return replace(after.cleared(), is_searched=True)
        return _moved(after, control, is_opener=after.opener is not page.opener)

    def _choose(self, page: Page, event: events.Click, control: Locator) -> Page:
        """A click on an option sets the list that was opened before it."""
        is_option = control.role == "option"
        value = control.name if is_option else True if control.role == "radio" else OWN
        chosen = events.Input(
            value=value, is_typed=False, page=event.page, client=event.client, base=event.base
        )
        chosen.is_passed = event.is_passed
        return self._enter(
            page, Edit(event.place(chosen), self.writes.last_control if is_option else control)
        )

    def check_value(self, event: events.AnswerCheck) -> None:
        if self._submitted and _complains(plain_text(event.expected), event):
            self._refuse(event)
        self.reads.check_value(event)

    def _refuse(self, check: Event) -> None:
        """Only the first assertion after a submission tells whether the test wants it refused."""
        for effect in self._submitted:
            effect.may_fail |= effect.assertions == check.assertions

    def _stays_at_form(self, url: str, check: events.PageCheck) -> bool:
        """Whether the test expects the form's own address, or not to arrive at another."""
        is_login = any(effect.action == "login" for effect in self._submitted)
        words = words_in(url)
        is_of_form = has_word(words, "sign-in") if is_login else has_word(words[-1:], "open-new", "sign-up")
        return (is_of_form or has_phrase(url.lower(), "complaint")) != check.is_negated

    def _faults_the_password(self, control: Locator, check: events.PageCheck) -> bool:
        """A message about a new account's password says what is wrong with it, in any words."""
        if check.is_negated or check.matcher in ABSENCES:
            return False
        words = words_in(control.label if control.role == "text" else plain_text(check.expected))
        is_new = any(effect.action == "create" for effect in self._submitted)
        return is_new and "password" in words and not has_word(words, "success")

    def _check(self, page: Page, event: events.PageCheck, control: Locator) -> Page:
        self._state.sessions.use(event.client)
        if self._submitted and not self._confirmations.is_asked(event, control):
            said = f"{control.label} {plain_text(event.expected)}"
            if event.matcher == "toHaveURL":
                is_refused = self._stays_at_form(said, event)
            else:
                is_refused = _complains(said, event) or self._faults_the_password(control, event)
            if is_refused:
                self._refuse(event)
        if event.matcher == "toHaveURL":
            return page if event.is_negated else _arrived(page, event.expected, event.base)
        self.writes.check(event, control)
        self.reads.check(event, control, page)
        return page


def _complains(said: str, event: events.PageCheck | events.AnswerCheck) -> bool:
    # A test that still finds the sign-up form was not let through.
    complains = has_phrase(said.lower(), "complaint") or has_word(words_in(said), "validity", "sign-up")
    return (complains or event.matcher == "toBeDisabled") and not event.is_negated


def _moved(page: Page, control: Locator, is_opener: bool) -> Page:
    """After a click that changes no data."""
    if control.row is not None or control.rows:
        return replace(page, picked=OWN if control.row is None else control.row)
    if is_opener or (control.role != "link" and (page.opener or page.edits)):
        return page
    address = page.address
    if control.is_own:
        return replace(page, address=Address(parents=(OWN,)))
    area = area_of(control.words)
    if control.role not in _MOVES and not (area and control.role == "button"):
        return page if page.is_touched else replace(page, is_touched=True)
    if not area and control.role != "link" and not (control.role == "tab" and is_plural(control.label)):
        return replace(page, is_touched=True)
    if page.has_created or page.picked is not None:
        address = replace(address, key=OWN if page.has_created else page.picked)
    if control.role == "link" and address.is_list and not area and not is_plural(control.label):
        return Page(page.host, "", replace(address, key=control.name or OWN))
    is_inside = control.role == "tab" or address.key is not None
    address = entered(
        address if is_inside else replace(address, part=""), control.words, is_plural(control.label)
    )
    kept = address.area if is_inside or address.area == "application" else ""
    return Page(page.host, "", replace(address, area=(kept or area) if address.key is None else ""))


def _arrived(page: Page, url: Term, base: Term) -> Page:
    """A pattern may show only the end of the path, so the parents known before it still count."""
    is_pattern = isinstance(url, Op) and url.name == "regex"
    if isinstance(url, Op) and is_pattern:
        url = concat(
            part.replace("\\/", "/").strip("^$") if isinstance(part, str) else part
            for part in pieces(url.args[0])
        )
    first = pieces(url)[0]
    if not isinstance(first, str) or "/" not in plain_text(url):
        is_asked = "=" in plain_text(url) and not has_word(words_in(plain_text(url)), "paging")
        return replace(page, is_searched=page.is_searched or is_asked)
    is_whole = not is_pattern and not first.startswith("*")
    path = split_url(url, base)[1] if is_whole else url
    if isinstance(path, str):
        segments = (
            re.sub(r"\[[^\]]*\]", "*", path)
            .lstrip(".*")
            .partition("\\?" if is_pattern else "?")[0]
            .split("/")
        )
        is_open_ended = segments[-1] in ("**", ".*", "?")
        parts = (
            ("/", OWN if _WILDCARD.search(part) else part)
            for part in segments[: -1 if is_open_ended else None]
        )
        path = concat(piece for pair in parts for piece in pair)
    address, known = read_address(path), page.address
    if address.noun == known.noun and address.key is None and known.key is None and not page.has_created:
        return page
    if not is_whole and not address.parents:
        is_inside = address.noun != known.noun and (known.key is not None or page.has_created)
        parents = (*known.parents, known.key or OWN) if is_inside else known.parents
        address = replace(address, parents=parents, area=address.area or known.area)
    if page.has_created and address.key is not None:
        address = replace(address, key=OWN)
    return replace(page, address=address, has_created=False, picked=None)
