"""Getting the summaries of entry files: from the cache, from worker processes, or here."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import msgspec

from pwlint.options import UsageError
from pwlint.source import Problem, Site
from pwlint.summary.file_summary import Entry, FileSummary
from pwlint.summary.memory import Memory
from pwlint.workspace.cache import Cache
from pwlint.workspace.files import Workspace
from pwlint.workspace.paths import is_utf8

if TYPE_CHECKING:
    from pwlint.runners.sources import ProjectSources

Progress: TypeAlias = Callable[[int, int], None]
_Summarised: TypeAlias = tuple[Entry, bytes, dict[str, str]]

_BYTES_WORTH_A_PROCESS = 150_000
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_DEEPEST_RECURSION = 10_000
_DECODER = msgspec.msgpack.Decoder(FileSummary)


def prepare_process() -> None:
    """Interpretation recurs as deep as the code nests, and makes objects far faster than it frees them."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_RECURSION))
    gc.disable()


def _runner_for(entry: Entry) -> Callable[[ProjectSources, Entry], FileSummary]:
    if entry.path.endswith(".py"):
        from pwlint.runners.pytest.entries import summarise_python

        return summarise_python
    if entry.role in ("feature", "steps", "bdd-config", "profiles"):
        from pwlint.runners.bdd.entries import summarise_bdd

        return summarise_bdd
    from pwlint.runners.entries import summarise_script

    return summarise_script


def summarise(sources: ProjectSources, entry: Entry) -> tuple[bytes, set[str]]:
    """The encoded summary, and the paths that were read or looked for."""
    with sources.workspace.recording() as consulted:
        try:
            summary = _runner_for(entry)(sources, entry)
            summary.problems += [each for each in sources.resolver.problems if each.site.file in consulted]
            encoded = msgspec.msgpack.encode(summary)
        except RecursionError:
            problem = Problem(Site(entry.path, 0, 0), "limit", "code and calls together nest too deep")
            encoded = msgspec.msgpack.encode(FileSummary(entry.path, problems=[problem]))
        except Exception as error:
            # One file that the analysis cannot handle must not cost the user all the others.
            message = f"could not be analysed: {type(error).__name__}: {error}"
            problem = Problem(Site(entry.path, 0, 0), "internal", message)
            encoded = msgspec.msgpack.encode(FileSummary(entry.path, problems=[problem]))
    if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect(0)
    return encoded, consulted


# CPython keeps frames in blocks of 16 KB, and maps and unmaps a block each time the calls cross its
# end, which costs deep interpretation up to a third of its time. A frame that asks for a little over
# 4 MB gets a block of 8 MB, and the calls below it fit in the rest.
summarise.__code__ = summarise.__code__.replace(co_stacksize=2**19)


def _stamped(sources: ProjectSources, entry: Entry) -> _Summarised:
    encoded, consulted = summarise(sources, entry)
    return entry, encoded, {path: sources.workspace.stamp(path) for path in consulted}


_worker_sources: list[ProjectSources] = []


def _start_worker(root: str, overlays: Mapping[str, bytes], also: Sequence[str]) -> None:
    from pwlint.runners.sources import ProjectSources

    prepare_process()
    gc.freeze()  # A collection would copy every page that a forked worker shares with its parent.
    if not _worker_sources:  # A forked worker has inherited them.
        _worker_sources.append(ProjectSources(Workspace(root, overlays, also)))


def _trace_in_worker(entry: Entry) -> _Summarised:
    return _stamped(_worker_sources[0], entry)


class Summariser:
    def __init__(self, sources: ProjectSources, cache: Cache | None, jobs: int | None) -> None:
        self.memory = Memory()
        self._sources = sources
        self.cache = cache
        self._jobs = jobs or os.cpu_count() or 1

    def summaries(self, entries: Sequence[Entry], progress: Progress | None = None) -> list[FileSummary]:
        found: dict[Entry, FileSummary] = {}
        for entry in entries:
            if not is_utf8(entry.path):
                problem = Problem(Site(entry.path, 0, 0), "encoding", "its path is not UTF-8; rename it")
                found[entry] = FileSummary(entry.path, problems=[problem])
            elif self.cache and (kept := self.cache.load(_key(entry), self._sources.workspace)):
                found[entry] = _DECODER.decode(kept)
        computed: dict[Entry, bytes] = {}
        for entry, payload, stamps in self._compute([entry for entry in entries if entry not in found]):
            computed[entry] = payload
            if self.cache:
                self.cache.store(_key(entry), stamps, payload)
            if progress:
                progress(len(found) + len(computed), len(entries))
        # Decoded any earlier, they would be walked by the collections that free what interpretation leaves.
        found |= {entry: _DECODER.decode(payload) for entry, payload in computed.items()}
        return [found[entry] for entry in entries]

    def _here(self, entry: Entry) -> _Summarised:
        """Only the cache needs the stamps."""
        return (
            _stamped(self._sources, entry) if self.cache else (entry, summarise(self._sources, entry)[0], {})
        )

    def _compute(self, entries: list[Entry]) -> Iterator[_Summarised]:
        size = sum(len(self._sources.text(entry.path)) for entry in entries)
        jobs = min(self._jobs, len(entries), size // _BYTES_WORTH_A_PROCESS)
        if jobs < 2:
            yield from map(self._here, entries)
            return
        from pwlint.engine.pool import WorkerLost, in_processes

        # The largest files go first, so that no process is left with one at the end.
        entries.sort(key=lambda entry: -len(self._sources.text(entry.path)))
        # Forked workers inherit what this one imports and reads, such as the suite's fixtures.
        yield self._here(entries.pop(_first_to_warm_up(entries)))
        _worker_sources[:] = [self._sources]
        workspace = self._sources.workspace
        try:
            for found in in_processes(
                _trace_in_worker, entries, jobs, partial(_start_worker, *workspace.arguments)
            ):
                workspace.adopt(found[2])
                yield found
        except WorkerLost as lost:
            raise UsageError(
                f"a worker process was killed twice while it read {os.path.relpath(lost.item.path)}, "
                "perhaps for lack of memory; lower `--jobs`, or exclude that file"
            ) from None
        finally:
            _worker_sources.clear()


def _first_to_warm_up(entries: Sequence[Entry]) -> int:
    """A small spec, if there is one."""
    specs = [index for index, entry in enumerate(entries) if entry.role == "spec"] or range(len(entries))
    return specs[len(specs) * 3 // 4]


def _key(entry: Entry) -> str:
    return repr(entry)
