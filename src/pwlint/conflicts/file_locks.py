"""The file locks that a test holds while it acts."""

from __future__ import annotations

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.pairing import Pair
from pwlint.schedule.barriers import Barrier
from pwlint.source import Site
from pwlint.summary.effects import Effect, FileEffect
from pwlint.summary.terms import Term, holes


def common_file_lock(pair: Pair[Effect]) -> Barrier | None:
    """Shards run on different machines, where each has its own lock."""
    held = _held(pair.second) if pair.axis != "shard" else {}
    common = [held[path] for path in _held(pair.first) if path in held] if held else []
    return Barrier("held-file-lock", common[0]) if common else None


def _held(use: Access[Effect]) -> dict[Term, Site]:
    """A use with no place in the routine, such as of a login, counts as under each of its locks."""
    held: dict[Term, Site] = {}
    run, moment = use.execution, use.effect.serial
    for effect in run.routine.effects if run.launch.runner.uses_xdist else ():
        if type(effect) is FileEffect and (effect.serial < moment or not moment):
            if effect.action == "lock":
                held[run.value(effect.path)] = effect.site
            elif effect.action == "unlock" and moment:
                held.pop(run.value(effect.path), None)
    return {path: site for path, site in held.items() if not _is_per_worker(path)}


def _is_per_worker(path: Term) -> bool:
    return any(hole.kind in ("random", "workerIndex", "parallelIndex") for hole in holes(path))
