"""Where a page is, and what has been entered there."""

from __future__ import annotations

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address
from pwlint.inference.locators import Locator
from pwlint.inference.state import RoutineState
from pwlint.summary.effects import Extent, RecordAction, RecordEffect, Target
from pwlint.summary.events import Input, LocatorEvent, PageEvent
from pwlint.summary.terms import Term, describe
from pwlint.summary.urls import joined, segments_of


class Edit(Struct, frozen=True):
    event: Input
    control: Locator

    @property
    def is_password(self) -> bool:
        return self.event.is_typed and "password" in self.control.words


class Page(Struct, frozen=True):
    """`path` is the last one that was known, and `address` also follows the links clicked since.

    `opener` is the click that led to a form, and `picked` the name of the row that was last clicked in.
    After its own creation the test may be on the new record's page. A page that `is_searched` shows some
    of its records, and one that `is_touched` may do so.
    """

    host: Term = None
    path: Term = ""
    address: Address = Address()
    opener: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    picked: Term = None
    has_created: bool = False
    is_searched: bool = False
    is_touched: bool = False

    def cleared(self) -> Page:
        return replace(self, edits=(), opener=())

    def record(self, control: Locator, noun: str = "") -> Address:
        """The record that a control acts on. `noun` is what the control calls it."""
        row = self.picked if control.row is None else control.row
        address = self.address.within(control.noun or noun)
        if row is not None:
            # The rows on a record's page are something else than that record.
            is_inside = address.key is not None
            return replace(address.within("row"), key=OWN) if is_inside else replace(address, key=row)
        is_unknown = self.has_created or control.is_own or control.rows or address.key is None
        return replace(address, key=OWN) if is_unknown else address


def page_effect(
    state: RoutineState,
    event: PageEvent,
    page: Page,
    action: RecordAction,
    target: Target | None,
    evidence: str,
) -> RecordEffect:
    """A function that only clicks the locator which it is given is not the place to change."""
    effect = event.place(RecordEffect(action=action, channel="form", basis="inferred", target=target))
    effect.host, effect.collection = event.base if page.host is None else page.host, page.path
    effect.login, effect.evidence = state.sessions.login(event.client), evidence
    if isinstance(event, LocatorEvent) and event.is_passed and event.chain:
        effect.site, effect.chain = event.chain[-1], event.chain[:-1]
    return effect


def page_target(state: RoutineState, extent: Extent, address: Address, /, **fields: Term) -> Target | None:
    """None where a route answers in the backend's place."""
    nouns = (address.noun, address.part, "setting preference user" if extent == "setting" else "")
    target = None if state.mocks and state.is_mocked(*nouns) else state.target(extent, address, **fields)
    return target and replace(target, is_on_page=True)


def on_page(page: Page) -> str:
    return _at(page.path)


@lru_cache(maxsize=1024)
def _at(path: Term) -> str:
    shown = describe(joined(segments_of(path)))
    return f" at `{shown}`" if shown.strip("/") and "<" not in shown else ""


def clicked(control: Locator, page: Page) -> str:
    return (f"the click on `{control.shown}`" if control.label else "the submitted form") + on_page(page)
