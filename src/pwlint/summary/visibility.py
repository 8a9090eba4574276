"""Which code counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, TypeVarTuple

from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, Effect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.memory import Memory

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")
E = TypeVar("E", bound=Effect)


class Visibility:
    """`excused` are call sites whose effects a comment has taken out of the picture."""

    def __init__(self, summaries: Sequence[FileSummary], excused: frozenset[Site], memory: Memory) -> None:
        self._summaries = summaries
        self._excused = excused
        self._memory = Memory() if excused else memory

    def ask(
        self,
        question: Callable[[FileSummary, Visibility, *Arguments], Iterable[Answer]],
        summary: FileSummary,
        *arguments: *Arguments,
    ) -> Sequence[Answer]:
        """Remembers the answer, so `question` must be a module's function that looks at no other summary."""
        known: dict[FileSummary, list[Answer]] = self._memory[question, arguments]
        if summary not in known:
            known[summary] = list(question(summary, self, *arguments))
        return known[summary]

    def ask_each(
        self,
        question: Callable[[FileSummary, Visibility, *Arguments], Iterable[Answer]],
        summaries: Iterable[FileSummary],
        *arguments: *Arguments,
    ) -> list[tuple[FileSummary, Answer]]:
        """As `ask`, with each answer beside the summary that it is from."""
        known: dict[FileSummary, list[Answer]] = self._memory[question, arguments]
        return [
            (summary, answer)
            for summary in summaries
            for answer in (known[summary] if summary in known else self.ask(question, summary, *arguments))
        ]

    def ask_all(
        self,
        question: Callable[[FileSummary, Visibility, *Arguments], Iterable[tuple[Routine, Answer]]],
        *arguments: *Arguments,
    ) -> list[tuple[Routine, Answer]]:
        """The answers from every summary, for the routines that count."""
        counted = self._counted
        return [
            pair for _, pair in self.ask_each(question, self._summaries, *arguments) if pair[0] in counted
        ]

    @cached_property
    def _counted(self) -> set[Routine]:
        return {routine for _, routine in self._routines}

    def effects(self, routine: Routine) -> Sequence[AnyEffect]:
        return self.counted(routine.effects)

    def counted(self, effects: Sequence[AnyEffect]) -> Sequence[AnyEffect]:
        if not self._excused:
            return effects
        return [effect for effect in effects if self._excused.isdisjoint(effect.chain)]

    @cached_property
    def around_tests(self) -> list[tuple[FileSummary, Routine]]:
        """The global hooks and the reporters."""
        return [pair for pair in self._routines if pair[1].kind in ("run", "reporter")]

    @cached_property
    def _routines(self) -> list[tuple[FileSummary, Routine]]:
        """All but those of skipped tests, and of functions that some other file does call."""
        unskipped = self.ask_each(_unskipped, self._summaries)
        wanted = {routine.site.file for _, routine in unskipped if routine.kind == "uncalled"}
        called = {
            (file, start)
            for summary in self._summaries
            for file in wanted & summary.called.keys()
            for start in summary.called[file]
        }
        return [
            (summary, routine)
            for summary, routine in unskipped
            if routine.kind != "uncalled" or (routine.site.file, routine.site.start) not in called
        ]


def effects_of(summary: FileSummary, visibility: Visibility, kind: type[E]) -> list[tuple[Routine, E]]:
    return [
        (routine, effect)
        for routine in summary.routines
        for effect in visibility.effects(routine)
        if isinstance(effect, kind)
    ]


def _unskipped(summary: FileSummary, _: Visibility) -> Iterator[Routine]:
    for routine in summary.routines:
        if not routine.tests or not all(is_skipped(summary, index) for index in routine.tests):
            yield routine


def is_skipped(summary: FileSummary, index: int) -> bool:
    test = summary.tests[index]
    return any(condition is True for each in (test, *summary.ancestors(test)) for condition in each.skip_when)
