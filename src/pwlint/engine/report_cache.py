"""The last report of a project, given again without loading the analysis when nothing has changed."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

import msgspec

from pwlint.options import Options
from pwlint.report import Report, RuleHelp
from pwlint.settings.requirements import installations
from pwlint.workspace.cache import cache_of
from pwlint.workspace.files import Workspace, digest, find_root

if TYPE_CHECKING:
    from pwlint.engine.outcome import Outcome

_KEY = "report"


class Recalled(msgspec.Struct):
    report: Report
    rules: dict[str, RuleHelp]


class Recall:
    """It serves only a run on one project, with no unsaved text, no recorded run and no plugin."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._started = time.time_ns()
        roots = {find_root(path) for path in options.paths or [options.cwd]}
        is_repeatable = options.use_cache and not options.overlays and not options.runs
        self._root = roots.pop() if len(roots) == 1 and is_repeatable else None
        self.workspace: Workspace | None = None
        """With the files that `load` has listed and read, for the run that follows."""

    def _salt(self, workspace: Workspace) -> str:
        return digest(ascii((self._options, installations(), workspace.files())).encode())

    def load(self) -> Recalled | None:
        if self._root is None:
            return None
        workspace = self.workspace = Workspace(self._root, also=self._options.paths or [self._options.cwd])
        cache = cache_of(self._root, self._salt(workspace), self._options.cache_dir)
        payload = cache and cache.load(_KEY, workspace)
        return msgspec.msgpack.decode(payload, type=Recalled) if payload else None

    def store(self, outcome: Outcome) -> None:
        if self._root is None or outcome.report.crashed or outcome.projects[0].has_plugins:
            return
        project = outcome.projects[0]
        # These are not read through the workspace, so what it finds there now must be what was read.
        stored = [*project.settings_files, *(baseline.path for baseline in outcome.baselines)]
        if any(os.path.isfile(path) and os.stat(path).st_mtime_ns >= self._started for path in stored):
            return
        workspace = project.workspace
        stamps = {path: workspace.stamp(path) for path in (*workspace.looked_at(), *stored)}
        try:
            payload = msgspec.msgpack.encode(Recalled(outcome.report, outcome.help))
        except UnicodeEncodeError:
            return
        if cache := cache_of(self._root, self._salt(workspace), self._options.cache_dir):
            cache.store(_KEY, stamps, payload)
