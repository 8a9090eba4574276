"""What belongs to one browser context, and so to one test."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.resources import AfterFailure, Resource, Verdict
from pwlint.summary.effects import BrowserChange
from pwlint.summary.services import BROWSER_CLOCK, BROWSER_STORAGE


class _BrowserState(Resource[BrowserChange]):
    addressing = "handle"
    after_failure = AfterFailure("ends-with-context")

    def find_conflicts(self) -> Iterable[None]:
        return ()

    def why_safe(self) -> Verdict:
        return Verdict("cold", "per-context")


class _Storage(_BrowserState):
    kind = "browser storage"
    layer = "identity"


class _Clock(_BrowserState):
    kind = "browser clock"
    layer = "time"


def browser_state(context: LaunchContext) -> Iterator[Resource[BrowserChange]]:
    def calls_of(callees: frozenset[str]) -> list[Access[BrowserChange]]:
        return [
            access
            for summary, routine in context.routines
            for effect in routine.own
            if isinstance(effect, BrowserChange) and effect.callee in callees
            for access in context.first_attempts(summary, routine, effect)
        ]

    yield _Storage(context, "cookies, localStorage and sessionStorage", calls_of(BROWSER_STORAGE))
    yield _Clock(context, "page.clock", calls_of(BROWSER_CLOCK))
