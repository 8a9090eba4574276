"""Which code counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, TypeVarTuple

from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, Effect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.memory import Memory

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")
E = TypeVar("E", bound=Effect)
Effects: TypeAlias = list[tuple[Routine, Any]]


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
        found = self.ask_each(question, self._summaries, *arguments)
        return [pair for _, pair in found if pair[0] in self._counted]

    def of_kind(self, kind: type[E]) -> Iterator[tuple[Routine, E]]:
        """The effects of the routines that count, one type after the other."""
        for own, lists in self._by_type.items():
            if issubclass(own, kind):
                yield from (pair for pairs in lists for pair in pairs if pair[0] in self._counted)

    @cached_property
    def _by_type(self) -> dict[type, list[Effects]]:
        found: dict[type, list[Effects]] = {}
        for _, (own, pairs) in self.ask_each(effects_by_type, self._summaries):
            found.setdefault(own, []).append(pairs)
        return found

    @cached_property
    def _counted(self) -> set[Routine]:
        """All but the routines of skipped tests, and of functions that some other file does call."""
        uncalled = [routine for _, routine in self.ask_each(_uncalled, self._summaries)]
        wanted = {routine.site.file for routine in uncalled}
        called = {
            (file, start)
            for summary in self._summaries
            for file in wanted & summary.called.keys()
            for start in summary.called[file]
        }
        unskipped = set[Routine]().union(*(self.ask(_unskipped, summary) for summary in self._summaries))
        return unskipped - {each for each in uncalled if (each.site.file, each.site.start) in called}

    def effects(self, routine: Routine) -> Sequence[AnyEffect]:
        return self.counted(routine.effects)

    def counted(self, effects: Sequence[AnyEffect]) -> Sequence[AnyEffect]:
        if not self._excused:
            return effects
        return [effect for effect in effects if self._excused.isdisjoint(effect.chain)]

    @cached_property
    def around_tests(self) -> list[tuple[FileSummary, Routine]]:
        """The global hooks and the reporters."""
        return self.ask_each(_around_tests, self._summaries)


def effects_by_type(summary: FileSummary, visibility: Visibility) -> Iterable[tuple[type, Effects]]:
    found: dict[type, Effects] = {}
    for routine in summary.routines:
        for effect in visibility.effects(routine):
            found.setdefault(type(effect), []).append((routine, effect))
    return found.items()


def effects_of(summary: FileSummary, visibility: Visibility, kind: type[E]) -> list[tuple[Routine, E]]:
    """In the order in which they happen."""
    found = [pairs for own, pairs in visibility.ask(effects_by_type, summary) if issubclass(own, kind)]
    if len(found) < 2:
        return found[0] if found else []
    return [
        (routine, effect)
        for routine in summary.routines
        for effect in visibility.effects(routine)
        if isinstance(effect, kind)
    ]


def _around_tests(summary: FileSummary, visibility: Visibility) -> Iterator[Routine]:
    return (each for each in visibility.ask(_unskipped, summary) if each.kind in ("run", "reporter"))


def _uncalled(summary: FileSummary, _: Visibility) -> Iterator[Routine]:
    return (routine for routine in summary.routines if routine.kind == "uncalled")


def _unskipped(summary: FileSummary, _: Visibility) -> Iterator[Routine]:
    for routine in summary.routines:
        if not routine.tests or not all(is_skipped(summary, index) for index in routine.tests):
            yield routine


def is_skipped(summary: FileSummary, index: int) -> bool:
    test = summary.tests[index]
    return any(condition is True for each in (test, *summary.ancestors(test)) for condition in each.skip_when)
