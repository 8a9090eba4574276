"""Summaries that stay in memory until a file they came from changes."""

from __future__ import annotations

from collections.abc import Sequence, Set

import msgspec

from pwlint.engine.summarising import Progress, Summariser, summarise
from pwlint.runners.sources import ProjectSources
from pwlint.summary.file_summary import Entry, FileSummary


class KeptSummaries(Summariser):
    """Summarises in this process: a fork is not safe beside the thread that reads the editor's messages."""

    def __init__(self, sources: ProjectSources) -> None:
        super().__init__(sources, cache=None, jobs=1)
        self._kept: dict[tuple[str, str], tuple[Entry, FileSummary, Set[str]]] = {}
        sources.workspace.dependants.add(self)

    def use(self, sources: ProjectSources) -> None:
        """Goes on with new sources of the same workspace."""
        self._sources = sources

    def summaries(self, entries: Sequence[Entry], progress: Progress | None = None) -> list[FileSummary]:
        found: list[FileSummary] = []
        for entry in entries:
            key = entry.role, entry.path
            if key not in self._kept or self._kept[key][0] != entry:
                if progress:
                    progress(len(found), len(entries))
                encoded, consulted = summarise(self._sources, entry)
                self._kept[key] = entry, msgspec.msgpack.decode(encoded, type=FileSummary), consulted
            found.append(self._kept[key][1])
        return found

    def forget(self, paths: Set[str]) -> None:
        self._kept = {key: kept for key, kept in self._kept.items() if kept[2].isdisjoint(paths)}
