"""A click that deletes or archives may only ask a question, and what follows it is the answer."""

from __future__ import annotations

from pwlint.inference.addresses import OWN
from pwlint.inference.forms import Purpose
from pwlint.inference.locators import Locator, plain_text
from pwlint.summary.effects import RecordEffect
from pwlint.summary.events import Click, Dismissal, PageCheck
from pwlint.summary.words import has_word, words_in

_SHOWS = ("toBeVisible", "toContainText", "toHaveText")


class Confirmations:
    def __init__(self) -> None:
        self._last_click: list[RecordEffect] = []
        self._unanswered: list[RecordEffect] = []
        self._refuses_next = False

    def click(self, event: Click, purpose: Purpose, found: list[RecordEffect], *, has_edits: bool) -> None:
        """`found` is what this click does by its own label."""
        if not (found or self._last_click or self._unanswered):
            return
        if purpose == "cancel":
            self._drop()
        for effect in self._unanswered:
            effect.may_fail = False
        if purpose == "confirm" and not found and not event.is_passed:
            # The click that answers a dialog is where the change happens.
            for effect in self._last_click:
                event.place(effect)
        for effect in self._last_click:
            # Nobody deletes one thing twice, so the first `Delete` only opened the dialog.
            if purpose == "remove" and effect.target and effect.target.key != OWN:
                effect.may_fail |= any(effect.target == other.target for other in found)
        self._unanswered = []
        may_ask = purpose == "remove" or not has_edits
        self._last_click = [effect for effect in found if effect.target and may_ask]
        if self._refuses_next and self._last_click:
            self._refuses_next = False
            self._drop()

    def dismiss(self, event: Dismissal) -> None:
        if event.is_ahead:
            self._refuses_next = True
        else:
            self._drop()

    def is_asked(self, check: PageCheck, control: Locator) -> bool:
        """Whether the test sees a question after the last click, which then waits for another."""
        if not self._last_click or check.is_negated or check.matcher not in _SHOWS:
            return False
        if not has_word((*control.all_words, *words_in(plain_text(check.expected))), "question"):
            return False
        self._unanswered += [effect for effect in self._last_click if not effect.may_fail]
        for effect in self._unanswered:
            effect.may_fail = True
        return True

    def _drop(self) -> None:
        for effect in self._last_click:
            effect.may_fail = True
        self._last_click, self._unanswered = [], []
