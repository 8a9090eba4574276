"""The questions that rules ask."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from pwlint.model.files import Disk, SharedFile, Wipe
from pwlint.model.launches import Launch
from pwlint.model.overwrites import Overwrite, overwrites
from pwlint.model.records import SharedRecord, shared_records
from pwlint.model.schedule import Schedule
from pwlint.model.visibility import Visibility
from pwlint.source import Site
from pwlint.trace.effects import Effect
from pwlint.trace.files import Routine, Trace

E = TypeVar("E", bound=Effect)


class Suite:
    """Everything that pwlint knows about a project. Answers are worked out on first use."""

    def __init__(
        self, traces: Sequence[Trace], schedules: Sequence[Schedule], excused: frozenset[Site] = frozenset()
    ) -> None:
        self._traces = traces
        self._schedules = schedules
        self._visibility = Visibility(traces, excused)

    @property
    def launches(self) -> list[Launch]:
        return [schedule.launch for schedule in self._schedules]

    @cached_property
    def _routines(self) -> list[Routine]:
        return [routine for _, routine in self._visibility.routines()]

    def effects(self, kind: type[E]) -> Iterator[tuple[Routine, E]]:
        """Each effect of this kind, with the routine that performs it. No launch is involved."""
        for routine in self._routines:
            for effect in self._visibility.effects(routine):
                if isinstance(effect, kind):
                    yield routine, effect

    def overwrites(self) -> Iterator[Overwrite]:
        """The files that one attempt writes more than once."""
        for routine in self._routines:
            yield from overwrites(self._visibility.effects(routine))

    @cached_property
    def _disks(self) -> list[Disk]:
        return [Disk(schedule, self._visibility) for schedule in self._schedules]

    def shared_files(self) -> Iterator[SharedFile]:
        """Each path outside the tests' own folders that is written or deleted, once per launch."""
        for disk in self._disks:
            yield from disk.files

    def wipes(self) -> Iterator[Wipe]:
        """The folders that one execution deletes while another has files in them."""
        for disk in self._disks:
            yield from disk.wipes()

    @cached_property
    def _records(self) -> list[SharedRecord]:
        return [
            record for schedule in self._schedules for record in shared_records(schedule, self._visibility)
        ]

    def shared_records(self) -> Iterator[SharedRecord]:
        """Each piece of application data that has the same identity in every attempt, once per launch."""
        return iter(self._records)
