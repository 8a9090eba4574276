"""One run of `pwlint check`, on workspaces that are made for it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from pwlint.engine.outcome import Outcome, conclude
from pwlint.engine.project import check_project
from pwlint.engine.summarising import Progress, Summariser, prepare_process
from pwlint.engine.unresolved import count_unresolved
from pwlint.options import Options
from pwlint.report import Report
from pwlint.runners.sources import ProjectSources
from pwlint.workspace.cache import Cache, cache_of
from pwlint.workspace.files import Workspace, find_root
from pwlint.workspace.paths import ancestors


def check(options: Options, progress: Progress | None = None) -> Report:
    return examine(options, progress).report


def examine(
    options: Options,
    progress: Progress | None = None,
    *,
    says_stale: bool = True,
    workspace: Workspace | None = None,
) -> Outcome:
    """The report, with the rules and baselines behind it. No baseline is written.

    `workspace` is that of the run's only project, if there is one already.
    """
    with analysis_process():
        checked = [
            check_project(sources, Summariser(sources, cache, own.jobs), own, progress)
            for sources, cache, own in projects(options, workspace)
        ]
        return conclude(
            checked, options, says_stale=says_stale, unresolved=sum(map(count_unresolved, checked))
        )


@contextmanager
def analysis_process() -> Iterator[None]:
    was_collecting = gc.isenabled()
    prepare_process()
    try:
        yield
    finally:
        if was_collecting:
            # Without this, the first collection would go through everything that the run has made.
            gc.freeze()
            gc.enable()
            gc.unfreeze()


def _by_root(options: Options) -> dict[str, list[str]]:
    roots = {path: find_root(path) for path in options.paths or [options.cwd]}
    found = set(roots.values())
    named: dict[str, list[str]] = {}
    for path, root in sorted(roots.items()):
        named.setdefault(min(found.intersection(ancestors(root)), key=len), []).append(path)
    return named


def projects(
    options: Options, workspace: Workspace | None = None
) -> Iterator[tuple[ProjectSources, Cache | None, Options]]:
    """Each project that the paths lie in, with the options narrowed to it."""
    for root, named in _by_root(options).items():
        own = replace(options, paths=tuple(named)) if options.paths else options
        sources = ProjectSources(workspace or Workspace(root, own.overlays, also=own.paths or [own.cwd]))
        yield sources, cache_of(root, sources.resolver.salt(), own.cache_dir) if own.use_cache else None, own
