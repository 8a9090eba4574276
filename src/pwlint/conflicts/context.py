"""What the policies know of one launch."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Literal, TypeAlias, TypeVar

from pwlint.conflicts.accesses import Access, access
from pwlint.conflicts.subjects import is_remote
from pwlint.conflicts.uniqueness import names_a_test
from pwlint.schedule.schedule import Schedule
from pwlint.summary.coarseness import fine_holes
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.file_summary import UNSET, FileSummary, Routine, SignIn
from pwlint.summary.services import BROWSER_BACKENDS, PRACTICE_SITES
from pwlint.summary.terms import COUNTER, Hole, Op, Term, holes, is_fresh, literals
from pwlint.summary.visibility import Visibility
from pwlint.summary.words import words_of

E = TypeVar("E", bound=Effect)
Owner: TypeAlias = Literal["test", "worker", "unknown", "nobody"]

_UNIQUE_DRAWS = frozenset({"random", "clock"})


class LaunchContext:
    def __init__(self, schedule: Schedule, visibility: Visibility) -> None:
        self.schedule = schedule
        self.launch = schedule.launch
        self.visibility = visibility

    @cached_property
    def bystanders(self) -> list[Access[Effect]]:
        """Every test, as a user of something that there is only one of."""
        anything = Effect()
        return [
            Access(run, anything, run.path_conditions, "read")
            for runs in self.schedule.all_attempts()
            for run in runs
        ]

    @cached_property
    def routines(self) -> list[tuple[FileSummary, Routine]]:
        return [(summary, routine) for summary in self.schedule.summaries for routine in summary.routines]

    def first_attempts(self, summary: FileSummary, routine: Routine, effect: E) -> Iterator[Access[E]]:
        return filter(None, [access(run, effect) for run in self.schedule.first_executions(summary, routine)])

    def reaches_server(self, effect: RecordEffect, host: Term) -> bool:
        """A page may keep its data in the browser, which each test has to itself."""
        if effect.channel != "form" or effect.basis != "inferred":
            return True
        if any(name in text for text in literals(host) for name in PRACTICE_SITES):
            return False
        if self._mocks_in_browser:
            return False
        return self._shows_server or (is_remote(host) and not self._uses_storage)

    @cached_property
    def _mocks_in_browser(self) -> bool:
        servers = (project.settings.get("webServer", UNSET).as_term() for project in self.launch.projects)
        return any(word in BROWSER_BACKENDS for server in servers for word in words_of(server))

    @cached_property
    def _shows_server(self) -> bool:
        is_saved = any(project.use.get("storageState") for project in self.launch.projects)
        return is_saved or any(
            routine.shows_server or any(map(_is_saved, routine.logins)) for _, routine in self.routines
        )

    @cached_property
    def _uses_storage(self) -> bool:
        return any(routine.uses_storage for _, routine in self.routines)

    @cached_property
    def _issued(self) -> set[Term]:
        return {hole for _, routine in self.routines for hole in routine.issued}

    def owner_of(self, address: Term, spelling: Term = None) -> Owner:
        """Who alone can name it. `spelling` is the address before the runner's values are filled in."""
        left = list(holes(address))
        unique = [hole for hole in fine_holes(address) if self._is_unique(hole)]
        if names_a_test(spelling) or any(hole.lifetime in ("attempt", "job") for hole in unique):
            return "test"
        if unique or any(hole.kind in ("parallelIndex", "workerIndex") for hole in left):
            return "test" if COUNTER in left and is_fresh(address) else "worker"
        return "unknown" if any(hole.lifetime for hole in left) else "nobody"

    def _is_unique(self, hole: Hole) -> bool:
        return hole.lifetime != "run" and (hole.kind in _UNIQUE_DRAWS or hole in self._issued)


def _is_saved(signed: SignIn) -> bool:
    return isinstance(signed.login, Op) and signed.login.name == "saved" and bool(signed.site.file)


def record_effects(routine: Routine) -> list[RecordEffect]:
    found = [
        effect
        for effect in (*routine.effects, *routine.listed, *routine.added, *routine.own)
        if isinstance(effect, RecordEffect)
    ]
    return sorted(found, key=attrgetter("serial"))
