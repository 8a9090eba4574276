"""What a click on a control does to application data."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address, are_same_noun, head_of, noun_in
from pwlint.inference.identities import is_reset
from pwlint.inference.locators import Locator, is_fixed, plain_text
from pwlint.inference.page_state import Edit, Page, clicked, page_effect, page_target
from pwlint.inference.sessions import user
from pwlint.inference.state import Creation, RoutineState
from pwlint.inference.sweeps import pattern_of
from pwlint.summary.effects import RecordAction, RecordEffect, Target
from pwlint.summary.events import LocatorEvent
from pwlint.summary.terms import Term, filled, marked, operation, pieces
from pwlint.summary.urls import has_query, query_values
from pwlint.summary.words import has_word, lexicon, words_in, words_of

Purpose: TypeAlias = Literal["", "cancel", "remove", "set-state", "open-new", "save", "confirm"]

_PURPOSES: tuple[Purpose, ...] = ("cancel", "remove", "set-state", "open-new", "save", "confirm")
_OPENERS = ("open-new", "open-existing", "sign-up", "join", "sign-in")
_NOT_BUTTONS = ("tab", "option", "heading", "row", "cell", "columnheader", "textbox", "combobox")


@lru_cache(maxsize=4096)
def field_of(words: tuple[str, ...]) -> str | None:
    """The key that an input holds."""
    keys = () if has_word(words, "search-field") else lexicon("key-field")
    return min((key for key in keys if key in "".join(words)), default=None)


@lru_cache(maxsize=4096)
def purpose_of(control: Locator) -> tuple[Purpose, str]:
    """What its label says that it does, and to what. A visible label starts with its verb."""
    words = control.words
    if control.role in _NOT_BUTTONS or has_word(words, "view-control"):
        return "", ""
    if not control.is_visible and has_word(words, "not-a-button"):
        return "", ""
    verbs = words[: 1 + has_word(words[:1], "confirm")] if control.is_visible else words
    purpose: Purpose = next((purpose for purpose in _PURPOSES if has_word(verbs, purpose)), "")
    is_button = control.role in ("button", "menuitem") or not control.is_visible
    if (purpose == "set-state" and not is_button) or (control.role == "link" and purpose != "open-new"):
        return "", ""
    return purpose, noun_in(
        word for word in words if word not in lexicon(*_PURPOSES, "label-filler", "layout")
    )


def submit(
    state: RoutineState, event: LocatorEvent, control: Locator, page: Page
) -> tuple[Page, list[RecordEffect]]:
    """The page afterwards, and what the click did to data."""
    if event.locator and not page.edits and _only_moves(control):
        return page, []
    return _Click(state, event, control, page).follow()


@lru_cache(maxsize=4096)
def _only_moves(control: Locator) -> bool:
    """Whether its label says nothing that could matter while no form is filled in, as most labels do not."""
    meanings = ("sign-out", "cart", "remove", "reset", *_OPENERS)
    return not has_word(control.words, *meanings) and purpose_of(control)[0] in ("", "save", "confirm")


def setting_fields(edits: tuple[Edit, ...]) -> dict[str, Term]:
    named = (edit for edit in edits if not edit.is_password and _setting_name(edit))
    return {
        _setting_name(edit): edit.control.label if _is_choice(edit) else edit.event.value for edit in named
    }


def _is_choice(edit: Edit) -> bool:
    """Whether it picks one of a group, whose name is then that of the setting."""
    return edit.event.value is True and bool(edit.control.group or edit.control.role == "radio")


def _setting_name(edit: Edit) -> str:
    region, _, city = plain_text(edit.event.value).partition("/")
    if city and region.lower() in lexicon("time-zone-region"):
        return "timezone"
    if _is_choice(edit):
        return " ".join(words_in(edit.control.group)) or "option"
    return field_name(edit.control)


@lru_cache(maxsize=4096)
def field_name(control: Locator) -> str:
    """The same for the input that sets a value and the assertion that reads it."""
    group = [word for word in control.all_words if word in lexicon("locale-part")]
    return " ".join(sorted(group) or [word for word in control.words if word not in lexicon("layout")])


def _short_name(control: Locator) -> str:
    """A long label or a selector is no name to show for a field."""
    name = field_name(control)
    return (
        name
        if 0 < len(name.split()) <= 2 and (control.is_visible or name in lexicon("key-field"))
        else "name"
    )


def is_settings_page(page: Page) -> bool:
    address = page.address
    is_of_a_record = address.key is not None or address.parents or page.picked is not None
    is_new = has_word([address.verb, *page.opener], "open-new")
    return bool(address.area) and not (is_of_a_record or is_new or address.is_plural)


def is_fixed_record(page: Page, address: Address, is_sure: bool) -> bool:
    """A plain word after a list's name may be another page, such as `/orders/checkout`."""
    key = address.key
    is_id = not isinstance(key, str) or key != page.address.key or any(map(str.isdigit, key))
    return is_id or is_sure or has_word([address.verb, *page.opener], "open-existing")


class _Click:
    def __init__(self, state: RoutineState, event: LocatorEvent, control: Locator, page: Page) -> None:
        self.state, self.event, self.control, self.page = state, event, control, page
        self.words = control.words if event.locator else ("submit",)
        self.purpose, self.noun = purpose_of(control) if event.locator else ("", "")

    def effect(self, action: RecordAction, target: Target | None) -> RecordEffect:
        return page_effect(
            self.state, self.event, self.page, action, target, clicked(self.control, self.page)
        )

    def follow(self) -> tuple[Page, list[RecordEffect]]:
        page, words = self.page, self.words
        if has_word(words, "sign-out"):
            found = [self._change_login("session")]
            self.state.sessions.change(self.event, self.event.client, None)
            return page.cleared(), found
        if self._changes_cart():
            return page, [self._change_login("cart")]
        if self.purpose == "cancel":
            return replace(page.cleared(), picked=None), []
        is_move = not words or self.control.role in ("link", "tab") or has_word(words[-1:], "not-a-button")
        if page.edits and not is_move and (submitted := self._submitted()):
            return submitted
        if self.purpose == "remove":
            return page, [self._removal()]
        if is_reset(words):
            return page, [self._reset()]
        if self.purpose == "set-state":
            return page, self._change(page.record(self.control, self.noun), {words[0]: OWN}, is_sure=True)
        if not page.edits and has_word(words, *_OPENERS) and not has_word(words, "view-control"):
            return replace(page, opener=words), []
        return page, []

    def _submitted(self) -> tuple[Page, list[RecordEffect]] | None:
        page, words = self.page, self.words
        passwords = [edit for edit in page.edits if edit.is_password]
        keys = {
            field_of(edit.control.words): edit
            for edit in page.edits
            if edit.event.is_typed and edit.event.value
        }
        fields = {key: edit for key, edit in keys.items() if key}
        is_submit = has_word(words, "submit", "finish")
        said = (*words, *(page.opener or words_of(page.path))) if is_submit else words
        if (
            passwords
            and not fields
            and has_word(words, "submit", "change")
            and self._changes_password(passwords)
        ):
            return page.cleared(), [self._change_login("password")]
        if has_word(said, "sign-up", "join") and not has_word(words, "sign-in"):
            return self._signed_up(fields)
        is_bare_login = len(passwords) == 1 and is_submit and not has_word(said, "open-new", "save-only")
        if has_word(said, "sign-in") or (is_bare_login and not page.address.area):
            return self._signed_in(fields)
        if not has_word(said, "person") or has_word(said, "recipient"):
            # An address in any other form is that of a recipient or a contact.
            fields.pop("email", None)
        if any(has_word(edit.control.words, "other-system") for edit in page.edits):
            fields.pop("username", None)
        leads_to_new = has_word([page.address.verb, *page.opener], "open-new")
        if self._adds_a_line(leads_to_new=leads_to_new):
            return page, []
        if self.purpose == "open-new" and not has_word(words, "new", "set-state"):
            return self._created(fields)
        if self.purpose == "save" or is_submit:
            if leads_to_new or has_word(said, "open-new"):
                return self._created(fields)
            return self._saved() if self.purpose in ("save", "confirm") else None
        return None

    def _adds_a_line(self, *, leads_to_new: bool) -> bool:
        """As `Add tag` does in the form for a new article."""
        page = self.page
        form = purpose_of(Locator(words=page.opener))[1] or page.address.noun
        is_other = bool(self.noun and form) and set(self.noun.split()).isdisjoint(form.split())
        is_in_form = is_other and (leads_to_new or bool(page.opener))
        return has_word(self.words[:1], "add") and (is_in_form or has_word(self.words, "view-control"))

    def _changes_cart(self) -> bool:
        words = self.words
        if has_word(words, "cart"):
            return self.control.role != "link" and has_word(words, "open-new", "reset", "no-records")
        return has_word([head_of(self.page.address.noun)], "cart") and has_word(words[:1], "remove")

    def _changes_password(self, passwords: list[Edit]) -> bool:
        if any(has_word(edit.control.words, "present") for edit in passwords):
            return True
        page = self.page
        is_new = any(has_word(edit.control.words, "new") for edit in passwords)
        # A form that was opened from a row is about that row's user.
        is_of_another = page.picked is not None or has_word(words_of(page.path), "for-anyone")
        return is_new and bool(page.address.area) and not is_of_another

    def _change_login(self, part: str) -> RecordEffect:
        return change_login(self.state, self.effect("update", None), part)

    def _keyed(self, action: RecordAction, fields: dict[str, Edit]) -> list[RecordEffect]:
        found = [self.effect(action, None) for _ in fields]
        for record, (key, edit) in zip(found, fields.items(), strict=True):
            record.identity, record.parent = {key: edit.event.value}, operation("page", [self.page.path])
            record.site, record.named_at, record.collection = edit.event.site, edit.event.named_at, ""
            record.chain = self.event.chain
        return found

    def _signed_in(self, fields: dict[str, Edit]) -> tuple[Page, list[RecordEffect]]:
        others = [edit for edit in self.page.edits if edit.event.is_typed and not edit.is_password]
        found = self._keyed("login", {"username": others[0]} if others and not fields else fields)
        self.state.routine.shows_server = True
        for attempt in found[:1]:
            attempt.login = user(next(iter(attempt.identity.values())))
            self.state.sessions.change(self.event, self.event.client, attempt.login, attempt)
        return Page(self.page.host), found

    def _signed_up(self, fields: dict[str, Edit]) -> tuple[Page, list[RecordEffect]]:
        page, found = self._created(fields, Address("user", is_plural=True))
        for effect in found if has_query(self.page.path) else ():
            if effect.identity:
                effect.parent = operation("page", [_sign_up_page(self.page.path)])
        names = sorted((edit.event.value for edit in fields.values()), key=is_fixed)
        self.state.sessions.change(self.event, self.event.client, user(names[0] if names else OWN))
        return page, found

    def _created(
        self, fields: dict[str, Edit], address: Address | None = None
    ) -> tuple[Page, list[RecordEffect]]:
        page = self.page
        if address is None:
            _, opened = purpose_of(Locator(words=page.opener))
            if (
                page.address.verb == "new"
                and opened
                and not set(opened.split()) & set(page.address.noun.split())
            ):
                return page.cleared(), []  # A dialog within the form.
            address = page.address.within(self.noun or opened)
            if page.has_created and not are_same_noun(address.noun, self._last_created()):
                address = replace(address, parents=(OWN,))
            elif address.key is not None or page.picked is not None:
                address = Address(parents=(OWN,))
        typed = [edit for edit in page.edits if edit.event.is_typed and not edit.is_password]
        values = {
            _short_name(edit.control): (edit.event.value, edit.event.named_at or edit.event.site)
            for edit in reversed(typed)
        }
        names = {key: value for key, (value, _) in reversed(values.items())}
        creation = self.effect("create", page_target(self.state, "list", address, **names))
        self.state.add_creation(Creation(creation, values))
        found = [*self._keyed("create", fields), creation]
        for effect in found:
            # A test that looks first only makes sure that the record is there.
            effect.may_fail = self.state.is_conditional(self.event)
        return replace(page.cleared(), has_created=True), found

    def _last_created(self) -> str:
        target = self.state.creations[-1].effect.target if self.state.creations else None
        return target.noun if target else ""

    def _saved(self) -> tuple[Page, list[RecordEffect]]:
        page, fields = self.page, setting_fields(self.page.edits)
        if not is_settings_page(page):
            # On a record's page, `Submit` may send a comment and `Apply` may choose what is shown.
            is_editing = has_word(
                [page.address.verb, *page.address.part.split(), *page.opener], "open-existing", "setting"
            )
            is_other_form = (
                self.control.is_visible and has_word(self.words[:1], "send-form") and not is_editing
            )
            found = [] if is_other_form else self._change(page.record(self.control), fields)
            return replace(page.cleared(), picked=None), found
        target = page_target(self.state, "setting", page.address, **fields) if fields else None
        return page.cleared(), [self.effect("update", target)] if target else []

    def _change(self, address: Address, fields: dict[str, Term], is_sure: bool = False) -> list[RecordEffect]:
        if not address.noun or address.key == OWN or not is_fixed_record(self.page, address, is_sure):
            return []
        target = page_target(self.state, "member", address, **fields)
        return [self.effect("update", target)] if target else []

    def _removal(self) -> RecordEffect:
        page, control = self.page, self.control
        address = page.record(control, self.noun)
        is_repeated = any(region.kind == "loop" for region in self.event.regions) and not control.is_strict
        target = None
        if not address.noun or self._removes_a_part(address) or self.state.depends_on_text(self.event):
            pass
        elif not (is_repeated or has_word(self.words, "every") or self._has_selected_all()):
            target = page_target(self.state, "member", address)
        elif not (control.is_own or page.is_searched or page.has_created or page.picked is not None):
            listed = page.address.within(control.noun or self.noun)
            if listed.is_list and control.row is not None:
                target = page_target(
                    self.state, "matching", replace(listed, key=pattern_of("contains", control.row))
                )
            elif listed.is_list:
                target = page_target(self.state, "list", listed)
        effect = self.effect("delete", target)
        # With no name, it may remove whatever the test has made.
        effect.collection, effect.detail = "", control.row or page.picked
        return effect

    def _has_selected_all(self) -> bool:
        """Any other input or click on the page may have narrowed the list."""
        page = self.page
        if len(page.edits) != 1 or page.is_touched:
            return False
        event, box = page.edits[0].event, page.edits[0].control
        return not event.is_typed and has_word(box.words, "every") and has_word(box.words, "select")

    def _removes_a_part(self, record: Address) -> bool:
        """Whether it removes something inside the record, such as a line of its form."""
        page, control = self.page, self.control
        if control.row is not None:
            known = {*record.noun.split(), *noun_in(words_of(control.row)).split()}
            named = purpose_of(replace(control, words=words_in(control.shown)))[1].split()
            return control.is_visible and bool(named) and known.isdisjoint(named)
        is_below = (
            page.address.key is not None and record.part and not has_word(record.part.split(), "setting")
        )
        return bool(is_below or (page.opener and not has_word(self.words, "remove-record")))

    def _reset(self) -> RecordEffect:
        effect = self.effect("delete", None)
        effect.collection = ""
        return effect


def _sign_up_page(path: Term) -> Term:
    """A plan or a referrer in the query makes no other account, while a shop or an invitation may."""
    is_apart = not all(has_word(words_in(name), "sign-up-detail") for name in query_values(path))
    return path if is_apart else filled(marked(path).partition("?")[0], pieces(path))


def change_login(state: RoutineState, effect: RecordEffect, part: str) -> RecordEffect:
    """A route for the sign-out or for any `auth` address keeps the change from the backend."""
    if not state.is_mocked(
        "auth", *(("logout", "signout", "session") if part == "session" else words_in(part))
    ):
        effect.target = state.target("setting", Address(part=part), **{part: None})
    effect.collection = "logout" if part == "session" else part
    return effect
