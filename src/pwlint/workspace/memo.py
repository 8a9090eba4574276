"""Remembering an answer together with the files it came from."""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import Generic, TypeVar, TypeVarTuple

from pwlint.workspace.files import Workspace

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")


class Memo(Generic[*Arguments, Answer]):
    """A memoised function that shows up in the workspace's recordings as if it ran every time."""

    def __init__(self, workspace: Workspace, compute: Callable[[*Arguments], Answer]) -> None:
        self._workspace = workspace
        self._compute = compute
        self._known: dict[tuple[*Arguments], tuple[Answer, set[str]]] = {}
        workspace.dependants.add(self)

    def __call__(self, *arguments: *Arguments) -> Answer:
        if arguments in self._known:
            answer, consulted = self._known[arguments]
            self._workspace.note(consulted)
            return answer
        with self._workspace.recording() as consulted:
            answer = self._compute(*arguments)
        self._known[arguments] = answer, consulted
        return answer

    def forget(self, paths: Set[str]) -> None:
        for arguments in [key for key, (_, read) in self._known.items() if not read.isdisjoint(paths)]:
            del self._known[arguments]
