"""Which code counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.source import Site
from pwlint.trace.effects import AnyEffect
from pwlint.trace.files import Routine, Trace


class Visibility:
    """`excused` are call sites whose effects a comment has taken out of the picture."""

    def __init__(self, traces: Sequence[Trace], excused: frozenset[Site] = frozenset()) -> None:
        self._traces = traces
        self._excused = excused

    def effects(self, routine: Routine) -> Sequence[AnyEffect]:
        if not self._excused:
            return routine.effects
        return [effect for effect in routine.effects if self._excused.isdisjoint(effect.chain)]

    def routines(self) -> Iterator[tuple[Trace, Routine]]:
        """All but those of skipped tests, and of functions that some other file does call."""
        wanted = {
            routine.site.file
            for trace in self._traces
            for routine in trace.routines
            if routine.kind == "uncalled"
        }
        called = {
            (file, start)
            for trace in self._traces
            for file in wanted & trace.called.keys()
            for start in trace.called[file]
        }
        for trace in self._traces:
            for routine in trace.routines:
                if routine.kind == "uncalled" and (routine.site.file, routine.site.start) in called:
                    continue
                if not routine.tests or not all(_is_skipped(trace, index) for index in routine.tests):
                    yield trace, routine


def _is_skipped(trace: Trace, index: int) -> bool:
    test = trace.tests[index]
    return any(condition is True for each in (test, *trace.ancestors(test)) for condition in each.skip_when)
