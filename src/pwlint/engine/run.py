"""One run of `pwlint check`, on workspaces that are made for it."""

from __future__ import annotations

import gc
import os
import posixpath

from msgspec.structs import replace

import pwlint
from pwlint.engine.outcome import Outcome, conclude
from pwlint.engine.project import CheckedProject, check_project
from pwlint.engine.tracing import Progress, Tracer, prepare_process
from pwlint.options import Options
from pwlint.report import Report
from pwlint.runners.sources import ProjectSources
from pwlint.workspace.cache import Cache
from pwlint.workspace.files import Workspace, find_root
from pwlint.workspace.paths import ancestors

CACHE_FOLDER = ".pwlint_cache"


def check(options: Options, progress: Progress | None = None) -> Report:
    return examine(options, progress).report


def examine(options: Options, progress: Progress | None = None, *, says_stale: bool = True) -> Outcome:
    """The report, with the rules and baselines behind it. No baseline is written."""
    was_collecting = gc.isenabled()
    prepare_process()
    try:
        projects = [
            _check_root(root, replace(options, paths=tuple(named)) if options.paths else options, progress)
            for root, named in _by_root(options).items()
        ]
        return conclude(projects, options, says_stale=says_stale)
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


def _own_version() -> str:
    """The version, and the newest change to pwlint's own files, which an editable install can make."""
    folder = os.path.dirname(pwlint.__file__)
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    newest = max(os.stat(file).st_mtime_ns for file in files if file.endswith((".py", ".json")))
    return f"{pwlint.__version__} {newest}"


def _check_root(root: str, options: Options, progress: Progress | None) -> CheckedProject:
    sources = ProjectSources(Workspace(root, options.overlays, also=options.paths or [options.cwd]))
    cache = None
    if options.use_cache:
        cache = Cache(posixpath.join(root, CACHE_FOLDER), f"{_own_version()} {sources.resolver.salt()}")
    return check_project(sources, Tracer(sources, cache, options.jobs), options, progress)
