"""What stays when a test fails between a change and its end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from pwlint.conflicts.accesses import Uses
from pwlint.conflicts.context import record_effects
from pwlint.conflicts.resources import AfterFailure
from pwlint.inference.addresses import are_same_noun
from pwlint.schedule.executions import Execution
from pwlint.summary import paths
from pwlint.summary.effects import Effect, FileEffect, RecordEffect
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Term
from pwlint.summary.words import nouns_of

E = TypeVar("E", bound=Effect)

_STAYS = AfterFailure("stays")
_NOTHING = AfterFailure("nothing")
_WORST_FIRST = ("stays", "skipped", "reset", "removed")


@lru_cache(maxsize=1024)
def _holders(path: Term) -> frozenset[Term]:
    return frozenset({path, *paths.folders_above(path)})


def file_after_failure(writes: Uses) -> AfterFailure:
    def undoes(other: FileEffect, change: FileEffect) -> bool:
        return other.action == "delete" and other.path in _holders(change.path)

    def listed(routine: Routine) -> Iterable[FileEffect]:
        return (effect for effect in routine.effects if isinstance(effect, FileEffect))

    return _worst(_leftovers(writes, FileEffect, listed, undoes)) if writes else _NOTHING


def record_after_failure(writes: Uses) -> AfterFailure:
    def undoes(other: RecordEffect, change: RecordEffect) -> bool:
        if other.action == "delete":
            if other.target and change.target and are_same_noun(other.target.noun, change.target.noun):
                return True
            nouns = nouns_of(other.collection)
            is_general = not nouns and other.channel != "form"
            return other is change or is_general or bool(nouns & nouns_of(change.collection))
        is_restored = other.action == change.action == "update" and other.collection == change.collection
        return is_restored and other.serial > change.serial

    # A change that is made in a teardown is the restoring one.
    changes = [each for each in writes if not each.effect.runs_on_failure] or writes
    return _worst(_leftovers(changes, RecordEffect, record_effects, undoes)) if writes else _NOTHING


def _worst(leftovers: Iterable[AfterFailure]) -> AfterFailure:
    found = []
    for each in leftovers:
        if each is _STAYS:
            return each
        found.append(each)
    return min(
        found, key=lambda each: _WORST_FIRST.index(each.outcome), default=AfterFailure("stays-removed")
    )


def _leftovers(
    writes: Uses, kind: type[E], listed: Callable[[Routine], Iterable[E]], undoes: Callable[[E, E], bool]
) -> Iterator[AfterFailure]:
    for change, run in {each.effect: each.execution for each in writes}.items():
        if isinstance(change, kind):
            undoing = [
                (routine is run.routine, each)
                for routine in _around(run)
                for each in listed(routine)
                if undoes(each, change)
            ]
            # A removal is itself the clean-up, and is judged with the change that it undoes.
            if not any(each is change for _, each in undoing):
                yield _after_failure(change, undoing)


def _around(run: Execution) -> Iterator[Routine]:
    """Its own routine, and the hooks and worker fixtures that serve it."""
    for routine in run.summary.routines:
        if routine is run.routine or (routine.kind != "test" and run.index in routine.tests):
            yield routine


def _after_failure(change: Effect, undoing: list[tuple[bool, E]]) -> AfterFailure:
    if sure := [each for _, each in undoing if each.runs_on_failure]:
        return AfterFailure("removed", sure[0].site)
    if resets := [each for is_own, each in undoing if not is_own or each.serial < change.serial]:
        return AfterFailure("reset", resets[0].site)
    if undoing:
        return AfterFailure("skipped", undoing[0][1].site)
    return _STAYS
