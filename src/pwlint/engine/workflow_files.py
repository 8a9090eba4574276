"""Reading a project's workflows, once for as long as the files that they lead to stay the same."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from pwlint.source import Problem
from pwlint.trace.pipelines import Pipeline
from pwlint.workspace.files import Workspace

_WORKFLOW = re.compile(r"/(?:\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml)")


@dataclass
class Workflows:
    """`stamps` are those of every file that was read or looked for."""

    pipelines: list[Pipeline] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)


_known: WeakKeyDictionary[Workspace, tuple[list[str], Workflows]] = WeakKeyDictionary()


def workflows_of(workspace: Workspace) -> Workflows:
    files = workspace.files()
    if workspace in _known:
        listed, known = _known[workspace]
        if listed == files and all(workspace.stamp(path) == stamp for path, stamp in known.stamps.items()):
            return known
    found = Workflows()
    if paths := [path for path in files if _WORKFLOW.fullmatch(path, len(workspace.root))]:
        from pwlint.pipelines.reading import read_pipelines

        with workspace.recording() as consulted:
            found.pipelines, found.problems = read_pipelines(workspace, paths)
        found.stamps = {path: workspace.stamp(path) for path in consulted}
    _known[workspace] = files, found
    return found
