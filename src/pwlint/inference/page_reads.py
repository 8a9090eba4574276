"""What the assertions on a page rely on: a list's length or order, a record, or a setting."""

from __future__ import annotations

from typing import NamedTuple

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address, are_same_noun, head_of
from pwlint.inference.forms import field_name, is_settings_page
from pwlint.inference.keys import note_found
from pwlint.inference.locators import Locator, is_fixed, plain_text
from pwlint.inference.page_state import Page, on_page, page_effect, page_target
from pwlint.inference.state import Creation, RoutineState
from pwlint.inference.sweeps import may_fill_a_page
from pwlint.summary.effects import Reliance, Target
from pwlint.summary.events import AnswerCheck, LocatorEvent, Look, PageCheck
from pwlint.summary.terms import Term, holes, is_known, items_of, operations
from pwlint.summary.urls import query_values
from pwlint.summary.words import has_word, words_in

EQUALITIES = ("toBe", "toEqual", "toStrictEqual", "toHaveLength", "toHaveCount")
_BOUNDS: dict[str, Reliance] = {"toBeLessThan": "no more", "toBeLessThanOrEqual": "no more"}
_BOUNDS |= {"toBeGreaterThan": "no fewer", "toBeGreaterThanOrEqual": "no fewer"}
_READS_A_VALUE = ("toHaveValue", "toBeChecked", "toHaveText", "toContainText")
ABSENCES = ("toBeHidden", "toHaveCount")
_RECORD_ROLES = ("text", "link", "cell", "gridcell", "heading")


class _Seen(NamedTuple):
    event: LocatorEvent
    control: Locator
    page: Page
    creations: int
    login: Term


class PageReads:
    def __init__(self, state: RoutineState) -> None:
        self._state = state
        self._looks: dict[Term, _Seen] = {}
        self._picked: _Seen | None = None
        self._named: dict[tuple[tuple[str, str], ...], _Seen] = {}
        self._named_before: dict[tuple[tuple[str, str], ...], _Seen] = {}
        self._noted: set[tuple[str, str, Term]] = set()

    def look(self, event: Look, control: Locator, page: Page) -> None:
        self._state.looks[event.answer] = not event.is_count
        self._looks[event.answer] = self._seen(event, control, page)
        if control.is_by_position and not event.is_count:
            self._named[control.rows] = self._looks[event.answer]

    def _seen(self, event: LocatorEvent, control: Locator, page: Page) -> _Seen:
        return _Seen(
            event, control, page, len(self._state.creations), self._state.sessions.login(event.client)
        )

    def was_looked_up(self, value: Term) -> bool:
        return any(hole in self._looks for hole in holes(value))

    def leave(self) -> None:
        self._picked, self._named_before, self._named = None, self._named_before | self._named, {}

    def _take_again(self, control: Locator, event: LocatorEvent) -> None:
        """A row whose text was read before the page was loaded again may now be another."""
        if control.rows not in self._named and (earlier := self._named_before.pop(control.rows, None)):
            again = earlier._replace(event=event)
            self._rely(again, self._list(earlier), "position", "the row that is taken twice", earlier)

    def act(self, event: LocatorEvent, control: Locator, page: Page, is_change: bool) -> None:
        if control.is_by_position:
            self._take_again(control, event)
            self._picked = self._seen(event, control, page)
        elif control.row is not None or control.role == "link":
            self._read_record(event, control, page)
        picked = self._picked
        if is_change and picked and not any(region.kind == "loop" for region in event.regions):
            for creation in self._state.creations[picked.creations - 1 : picked.creations]:
                self._by_position(picked, creation)

    def check(self, event: PageCheck, control: Locator, page: Page) -> None:
        seen = self._seen(event, control, page)
        if control.is_all_rows and not event.is_negated:
            if event.matcher == "toHaveCount":
                self._count(seen, seen, event.expected, "count")
            elif event.matcher == "toHaveText" and (texts := items_of(event.expected)) is not None:
                self._count(seen, seen, len(texts), "count")
        if (event.is_negated and event.matcher != "toBeChecked") or event.matcher in ABSENCES:
            if event.matcher == "toHaveCount" and event.expected == 1 and not event.is_negated:
                self._read_record(event, control, page)
            return
        picked = seen if control.is_by_position else self._picked
        if control.is_by_position and self.was_looked_up(event.expected):
            self._take_again(control, event)
        if picked and self._state.creations:
            own = self._state.creation_of(event.expected) or self._state.creation_of(control.name)
            if own and any(own is earlier for earlier in self._state.creations[: picked.creations]):
                self._by_position(picked, own)
        text = control if event.matcher == "toBeVisible" else _expected_text(event)
        if _shows_no_records(text, page.address):
            self._rely(seen, self._list(seen, is_exact=True), "empty", f"the text `{text.shown}`")
        elif (
            event.matcher in _READS_A_VALUE
            and is_settings_page(page)
            and control.role not in ("status", "alert")
        ):
            if name := field_name(control):
                target = page_target(self._state, "setting", page.address, **{name: None})
                self._read(event, page, target, "the check of its value")
        else:
            self._read_record(event, control, page)

    def check_value(self, event: AnswerCheck) -> None:
        seen = next((self._looks[hole] for hole in holes(event.subject) if hole in self._looks), None)
        if seen is None or event.is_negated:
            return
        assert isinstance(seen.event, Look)
        asserted = seen._replace(event=event.place(replace(seen.event, is_passed=False)))
        if any(len(count.args) > 2 for count in operations(event.subject, "count")):
            return  # Only some of the rows are counted.
        if seen.event.is_count and seen.control.is_all_rows:
            reliance = "count" if event.matcher in EQUALITIES else _BOUNDS.get(event.matcher)
            if reliance and (reliance == "count" or not is_known(event.expected)):
                self._count(seen, asserted, event.expected, reliance)
        elif seen.control.is_all_rows and event.subject == seen.event.answer and event.matcher in EQUALITIES:
            texts = items_of(event.expected)
            self._count(seen, asserted, event.expected if texts is None else len(texts), "count")
        elif seen.control.is_by_position and (own := self._state.creation_of(event.expected)):
            self._by_position(asserted, own)

    def _count(self, seen: _Seen, asserted: _Seen, expected: Term, reliance: Reliance) -> None:
        earlier = next((self._looks[hole] for hole in holes(expected) if hole in self._looks), None)
        if earlier and earlier.control.is_all_rows and earlier.control.rows == seen.control.rows:
            # A filter between the two counts does not stop other tests from changing the list.
            if reliance != "count" or not seen.page.is_searched:
                self._rely(asserted, self._list(earlier), reliance, "two counts of its rows", earlier)
        elif isinstance(expected, int) and not (seen.page.has_created and expected == 0):
            if not may_fill_a_page(expected, query_values(seen.page.path)):
                target = self._list(seen, is_exact=True)
                self._rely(asserted, target, reliance if expected else "empty", "the count of its rows")

    def _by_position(self, picked: _Seen, creation: Creation) -> None:
        target, made = self._list(picked), creation.effect.target
        if target and made and are_same_noun(target.noun, made.noun):
            self._rely(picked, target, "position", "the row that the test assumes is its own")
            self._picked = None

    def _list(self, seen: _Seen, is_exact: bool = False) -> Target | None:
        page, control = seen.page, seen.control
        address = page.address.within(control.noun)
        if (
            control.is_own
            or page.is_searched
            or page.picked is not None
            or not address.is_list
            or address.verb
        ):
            return None
        if is_exact and (page.is_touched or page.edits or page.opener):
            return None
        made = self._state.creations[seen.creations - 1].effect.target if page.has_created else None
        if page.has_created and not (made and are_same_noun(made.noun, address.noun)):
            return None
        return page_target(self._state, "list", address)

    def _rely(
        self,
        seen: _Seen,
        target: Target | None,
        reliance: Reliance,
        what: str,
        earlier: _Seen | None = None,
    ) -> None:
        if target and seen.event.phase == "body" and not self._state.is_conditional(seen.event):
            target = replace(target, part=reliance)
            effect = page_effect(
                self._state, seen.event, seen.page, "list", target, what + on_page(seen.page)
            )
            if earlier:
                # An account that the test has made since is a row of the list, and not its owner.
                effect.found_at, effect.login = earlier.event.site, earlier.login
            self._state.add(effect)

    def _read_record(self, event: LocatorEvent, control: Locator, page: Page) -> None:
        name = (
            control.row
            if control.row is not None
            else control.name
            if control.role in _RECORD_ROLES
            else None
        )
        if name is None or name == OWN or not is_fixed(name) or control.is_widened:
            return
        is_listed = page.address.is_list and not page.has_created and page.picked is None
        is_in_row = control.row is not None or control.role in ("link", "cell", "gridcell")
        if control.is_strict and not control.is_own and (is_listed or is_in_row):
            note_found(self._state, name, event.site)
        address = page.address.within(control.noun)
        if is_listed and (key := ("member", address.noun, name)) not in self._noted:
            self._noted.add(key)
            target = page_target(self._state, "member", replace(address, key=name))
            self._read(event, page, target, "a locator with its name")

    def _read(self, event: LocatorEvent, page: Page, target: Target | None, what: str) -> None:
        if target:
            effect = page_effect(self._state, event, page, "read", target, what + on_page(page))
            self._state.add(effect, is_compared=False)


def _expected_text(check: PageCheck) -> Locator:
    text = plain_text(check.expected) if check.matcher in ("toHaveText", "toContainText") else ""
    return Locator(label=text, words=words_in(text))


def _shows_no_records(control: Locator, address: Address) -> bool:
    if not address.is_list or control.is_widened or not has_word(control.words, "no-records"):
        return False
    if not control.is_visible:
        return has_word(control.words, "empty-state")
    return head_of(address.noun) in control.words and not has_word(control.words, "no-match")
