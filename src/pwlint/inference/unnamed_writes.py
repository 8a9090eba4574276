"""Writes that no label shows: an edit that saves itself, and a click whose request the test waits for."""

from __future__ import annotations

from typing import NamedTuple

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, read_address
from pwlint.inference.forms import field_name, is_fixed_record, is_settings_page, setting_fields
from pwlint.inference.identities import is_reset
from pwlint.inference.locators import Locator, plain_text
from pwlint.inference.page_state import Edit, Page, on_page, page_effect, page_target
from pwlint.inference.state import RoutineState
from pwlint.summary.effects import RecordAction, RecordEffect, Target
from pwlint.summary.events import ExpectedRequest, LocatorEvent, PageCheck
from pwlint.summary.terms import Term
from pwlint.summary.urls import split_url
from pwlint.summary.words import has_word, lexicon, words_in

_ACTIONS: dict[str, RecordAction] = {"post": "create", "put": "update", "patch": "update", "delete": "delete"}
_READS_A_VALUE = ("toHaveValue", "toBeChecked", "toHaveText", "toContainText", "toHaveAttribute")


class _Action(NamedTuple):
    event: LocatorEvent
    control: Locator
    page: Page
    edits: tuple[Edit, ...]

    @property
    def fields(self) -> dict[str, Term]:
        return setting_fields(self.edits)


class UnnamedWrites:
    """`last_control` is the last one that was clicked, which may have opened a list of options."""

    def __init__(self, state: RoutineState) -> None:
        self._state = state
        self._unsaved: list[_Action] = []
        self._left: list[_Action] = []
        self._saved: set[str] = set()
        self._expected: ExpectedRequest | None = None
        self._last: _Action | None = None
        self._is_last_saved = False
        self.last_control = Locator()

    def expect(self, event: ExpectedRequest) -> None:
        self._expected = event if event.verb in _ACTIONS and not self._is_last_saved else None

    def edit(self, edit: Edit, page: Page) -> None:
        action = _Action(edit.event, edit.control, page, (edit,))
        if not edit.event.is_typed and self._send(action):
            return
        self._last, self._is_last_saved = action, False
        if page.opener or not (page.address.area or page.address.key is not None) or not action.fields:
            return
        name = field_name(edit.control)
        earlier = [other for other in (*self._left, *self._unsaved) if field_name(other.control) == name]
        is_usual = has_word(words_in(plain_text(edit.event.value))[:1], "usual-locale")
        is_put_back = edit.event.phase == "teardown" or (name in lexicon("locale-part") and is_usual)
        if name in self._saved or (earlier and is_put_back):
            self._save([*earlier, action], "the test, which puts it back")
        else:
            self._unsaved.append(action)

    def click(
        self, event: LocatorEvent, control: Locator, page: Page, is_saved: bool, is_dropped: bool
    ) -> None:
        action = _Action(event, control, page, page.edits)
        self.last_control, self._last, self._is_last_saved = control, action, is_saved
        if is_saved or is_dropped:
            self._unsaved, self._expected = [], None
        elif self._send(action):
            self._unsaved = []
        elif is_reset(control.words) and is_settings_page(page):
            named = set(control.words) - lexicon("reset", "label-filler")
            undone = [edit for edit in self._unsaved if not named.isdisjoint(edit.control.words)]
            for change in self._save(undone, "the test, which puts it back"):
                assert change.target
                target = replace(change.target, fields=dict.fromkeys(change.target.fields))
                self._add(action, "update", target, f"the click on `{control.shown}`").is_restore = True

    def leave(self) -> None:
        self._settle()
        self._left, self._unsaved = [*self._left, *self._unsaved], []

    def check(self, event: PageCheck, control: Locator) -> None:
        self._settle()
        if self._left and event.matcher in _READS_A_VALUE:
            kept = [edit for edit in self._left if field_name(edit.control) == field_name(control)]
            if kept and _expects_the_new_value(event, kept[-1]):
                self._save(kept[-1:], "the test, which finds the new value after a reload")
        if self._unsaved and not event.is_negated and self._last is self._unsaved[-1]:
            if has_word(words_in(f"{control.label} {plain_text(event.expected)}"), "saved"):
                self._save(self._unsaved[-1:], "the message that the test expects next")

    def _settle(self) -> None:
        """A wait that no action follows was for the action before it."""
        if self._expected and self._last and not self._is_last_saved:
            self._send(self._last)
        self._expected, self._is_last_saved = None, False

    def _save(self, edits: list[_Action], why: str) -> list[RecordEffect]:
        found = []
        for edit in edits:
            self._saved.add(field_name(edit.control))
            is_in_browser = self._state.uses_storage or has_word(edit.control.words, "browser-preference")
            if not is_in_browser and (target := self._changed(edit)):
                found.append(self._add(edit, "update", target, why))
        self._left = [edit for edit in self._left if all(edit is not saved for saved in edits)]
        self._unsaved = [edit for edit in self._unsaved if all(edit is not saved for saved in edits)]
        return found

    def _changed(self, action: _Action) -> Target | None:
        page = action.page
        if is_settings_page(page):
            return page_target(self._state, "setting", page.address, **action.fields)
        address = page.record(action.control)
        is_fixed = address.noun and address.key != OWN and is_fixed_record(page, address, is_sure=False)
        return page_target(self._state, "member", address, **action.fields) if is_fixed else None

    def _send(self, action: _Action) -> bool:
        expected, self._expected = self._expected, None
        if expected is None or expected.page != action.event.page:
            return False
        address, verb = read_address(split_url(expected.url)[1]), _ACTIONS[expected.verb]
        target = None
        if verb == "create" and address.is_list and not address.verb:
            inside = action.page.address.within(address.noun)
            target = page_target(
                self._state, "list", replace(inside, parents=address.parents or inside.parents)
            )
        elif verb != "create" and address.key is not None:
            target = page_target(
                self._state, "member", address, **action.fields or {action.control.label: OWN}
            )
        elif verb == "update" and address.area and not address.is_plural:
            target = page_target(self._state, "setting", address, **action.fields)
        elif verb == "update":
            target = self._changed(action)
        if target:
            target = replace(target, is_on_page=False)
            self._add(action, verb, target, f"the {expected.verb.upper()} that the test waits for")
        self._is_last_saved = True
        return True

    def _add(self, action: _Action, verb: RecordAction, target: Target, why: str) -> RecordEffect:
        effect = page_effect(self._state, action.event, action.page, verb, target, why + on_page(action.page))
        return self._state.add(effect, is_compared=verb != "create")


def _expects_the_new_value(check: PageCheck, edit: _Action) -> bool:
    """A test may also reload to see that an edit is lost."""
    value = next(iter(edit.fields.values()))
    if check.matcher == "toBeChecked":
        is_on = (check.expected is not False) != check.is_negated
        return not isinstance(value, bool) or not isinstance(check.expected, bool | None) or value == is_on
    is_other = isinstance(value, str) and isinstance(check.expected, str) and check.matcher == "toHaveValue"
    return not check.is_negated and not (is_other and value != check.expected)
