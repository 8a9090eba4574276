"""Which of a project's files are worth tracing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from pwlint.model.launches import DEFAULT_SPEC, Launch
from pwlint.trace.files import LOCAL_FAULT_WORDS, PLAYWRIGHT_IMPORT, Trace
from pwlint.workspace.files import Unreadable, Workspace

_CODE = re.compile(r"(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$")
_DEFAULT_CONFIG = re.compile(r"playwright\.config\.\w+")
_NAMED_CONFIG = re.compile(r"(?i)playwright.*\.conf(?:ig)?\b|\bconf(?:ig)?\b.*playwright")
_MAY_BE_CONFIG = re.compile(r"(?i)conf|playwright|\bpw\b")
_SPEAKS_OF_PLAYWRIGHT = re.compile(rb"playwright|\.info\(\)|\.extend\b|onTestEnd")
_DECLARES_TESTS = re.compile(rb"""(?m)^[\w.]+\(\s*['"`].*\basync\b|^[\w.]*\bdescribe[\w.]*\(""")
_OTHER_RUNNER = re.compile(
    rb"""(?:from|require\()\s*['"](?:vitest|@jest/globals|node:test|bun:test|mocha|ava)['"]"""
)


class Discovery:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.code = [path for path in workspace.files() if _CODE.search(path)]

    def _text(self, path: str) -> bytes | None:
        try:
            return self._workspace.source(path)
        except Unreadable:
            return None

    def config_candidates(self) -> Iterator[str]:
        for path in self.code:
            name = posixpath.basename(path)
            if DEFAULT_SPEC.search(name) or not _MAY_BE_CONFIG.search(name):
                continue
            text = self._text(path) or b""
            declares = b"PlaywrightTestConfig" in text or (b"defineConfig" in text and b"playwright" in text)
            if declares or _NAMED_CONFIG.search(name):
                yield path

    def configs(self, candidates: Sequence[Trace]) -> list[Trace]:
        """A file that only lends its settings to another config is never started itself."""
        real = [trace for trace in candidates if self._is_config(trace)]
        lent = {module for trace in real for module in trace.modules if module != trace.path}
        started = [trace for trace in real if trace.path not in lent or _has_default_name(trace.path)]
        return sorted(started, key=lambda trace: not _has_default_name(trace.path))

    def _is_config(self, trace: Trace) -> bool:
        if _has_default_name(trace.path):
            return True
        if not any(setting.fields for setting in trace.settings.values()):
            return False
        is_typed = b"PlaywrightTestConfig" in (self._text(trace.path) or b"")
        return trace.uses_playwright or is_typed or bool(_NAMED_CONFIG.search(posixpath.basename(trace.path)))

    def modules(self, launches: Sequence[Launch]) -> Iterator[str]:
        """Specs, and the files in which a fault can show without a caller."""
        projects = [project for launch in launches for project in launch.projects if project.match]
        for path in self.code:
            is_spec = DEFAULT_SPEC.search(path) or any(project.runs_file(path) for project in projects)
            text = self._text(path)
            if text is None:
                if is_spec:
                    yield path
            elif is_spec:
                if b"playwright" in text or (not _OTHER_RUNNER.search(text) and _imports_something(text)):
                    yield path
            elif _SPEAKS_OF_PLAYWRIGHT.search(text) and LOCAL_FAULT_WORDS.search(text):
                yield path
            elif b"playwright" in text and PLAYWRIGHT_IMPORT.search(text):
                # Tests that no project runs are not part of the suite.
                if not _DECLARES_TESTS.search(text):
                    yield path


def _has_default_name(path: str) -> bool:
    return bool(_DEFAULT_CONFIG.fullmatch(posixpath.basename(path)))


def _imports_something(text: bytes) -> bool:
    return b"import" in text or b"require" in text
