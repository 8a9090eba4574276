"""A page that outlives a test, and that the next test uses where the last one left it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pwlint.inference.locators import read_locator
from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, Inherit
from pwlint.summary.events import Click, LocatorEvent, Look, Navigation, PageEvent
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Hole, Term
from pwlint.summary.words import has_word


class KeptPages:
    def __init__(self) -> None:
        self._opened_by_hooks: set[Term] = set()
        self._opened_by_tests: dict[Term, tuple[Site, int]] = {}

    def needed_by(self, routine: Routine, recorded: Sequence[AnyEffect]) -> Iterator[Inherit]:
        seen: set[Term] = set()
        for index, event in enumerate(recorded):
            if not isinstance(event, PageEvent) or type(event.page) is not Hole:
                continue
            if event.page.lifetime == "attempt" or event.phase == "teardown":
                continue
            if isinstance(event, Navigation) and event.url is not None and not event.is_awaited:
                seen.add(event.page)
                if routine.kind != "test":
                    self._opened_by_hooks.add(event.page)
                elif event.phase == "body":
                    self._opened_by_tests[event.page] = (
                        event.chain[0] if event.chain else event.site,
                        routine.tests[0],
                    )
            elif isinstance(event, LocatorEvent) and event.page not in seen and routine.kind == "test":
                if _is_only_a_probe(event, islice(recorded, index + 1, None)):
                    continue
                seen.add(event.page)
                opened = self._opened_by_tests.get(event.page)
                if opened and not (event.page in self._opened_by_hooks and _works_anywhere(event)):
                    need = event.place(
                        Inherit(name="page", written=opened[0], writer=opened[1], is_page=True)
                    )
                    need.site, need.chain = (*event.chain, event.site)[0], ()
                    yield need


def _is_only_a_probe(event: LocatorEvent, later: Iterable[AnyEffect]) -> bool:
    """A count does not fail on a blank page, so it needs none if the test opens one before it asserts."""
    if not (isinstance(event, Look) and event.is_count):
        return False
    opens = (other for other in later if isinstance(other, Navigation) and other.url is not None)
    opened = next((other for other in opens if other.page == event.page), None)
    return opened is not None and opened.assertions == event.assertions


def _works_anywhere(event: LocatorEvent) -> bool:
    """A hook opens the application again in each new worker, and its menu is on every page."""
    control = read_locator(event.locator)
    is_move = isinstance(event, Click) and control.role in ("link", "menuitem", "tab")
    return is_move or has_word(control.all_words, "site-menu")
