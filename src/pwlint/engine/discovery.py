"""Which of a project's files are worth interpreting."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, TypeAlias

from pwlint.engine.skimming import ImportGraph, imports_another_runner, is_bundle, is_unit_test
from pwlint.runners.module_facts import IMPORTS_PLAYWRIGHT, MAY_FAIL_ALONE
from pwlint.runners.sources import ProjectSources
from pwlint.schedule.launches import DEFAULT_SPEC, Launch, Project
from pwlint.summary.file_summary import FileSummary
from pwlint.workspace.files import Unreadable

Kind: TypeAlias = Literal[
    "spec", "module", "if imported", "other runner", "unit test", "unmatched", "excluded", "skipped"
]
"""A `spec` and a `module` are interpreted. A config matches a `spec`, and the file of an `other runner`."""

_CODE = re.compile(r"(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$")
_GENERATED_FROM_A_FEATURE = ".feature.spec.js"
_DEFAULT_CONFIG = re.compile(r"playwright\.config\.\w+")
_NAMED_CONFIG = re.compile(r"(?i)playwright.*\.conf(?:ig)?\b|\bconf(?:ig)?\b.*playwright")
_MAY_BE_CONFIG = re.compile(r"(?i)conf|playwright|\bpw\b")
_CONFIG_FILE = re.compile(r"\.conf(?:ig)?\.[^/]+$")
_EXPORTS_A_CONFIG = re.compile(rb"(?m)^(?:export default|module\.exports =) defineConfig\b")
_HINTS = (b"playwright", b".info()", b".extend", b"onTestEnd")
_DECLARES_TESTS = re.compile(rb"""(?m)^[\w.]+\(\s*['"`].*\basync\b|^[\w.]*\bdescribe[\w.]*\(""")
_DECLARES_A_TEST = re.compile(rb"""\n(?:test|it)(?:\.describe[\w.]*|\.only)?\(\s*['"`]""")
ASKS_FOR_A_PAGE = re.compile(rb"async \(\{[^{}]{0,200}\bpage\b")
_TEST_PACKAGE = re.compile(rb"""['"](?:@playwright/|playwright/(?:test|types/test))""")
_ONLY_IN_A_SUITE = re.compile(rb"(?i)test\.info\(\)|testInfo|onTestEnd")
_STARTS_A_BROWSER = re.compile(rb"\.(?:launch(?:PersistentContext|Server)?|connectOverCDP)\(")
_VENDORED = re.compile(r"/(?:\.yarn|\.pnpm-store|bower_components|vendor(?:ed)?|third[_-]party)/|\.min\.js$")


class Discovery:
    def __init__(self, sources: ProjectSources, is_excluded: Callable[[str], bool]) -> None:
        self._sources = sources
        self._workspace = sources.workspace
        self._is_excluded = is_excluded
        self._imports = ImportGraph(sources)
        self.code = [path for path in self._workspace.files() if _CODE.search(path)]

    def config_candidates(self) -> Iterator[str]:
        for path in self.code:
            name = posixpath.basename(path)
            if DEFAULT_SPEC.search(name):
                continue
            text = self._sources.text(path)
            if _MAY_BE_CONFIG.search(name):
                is_candidate = (
                    bool(_NAMED_CONFIG.search(name)) or _declares_a_config(text) or self._borrows(path, text)
                )
            else:
                is_candidate = b"@playwright/" in text and bool(_EXPORTS_A_CONFIG.search(text))
                is_candidate = is_candidate and not _DECLARES_A_TEST.search(text)
            if is_candidate and not is_bundle(text):
                yield path

    def _borrows(self, path: str, text: bytes) -> bool:
        """Whether it may export what a config, or a function that makes one, gives it."""
        if not _CONFIG_FILE.search(path) or b"defineConfig" in text:
            return False  # That `defineConfig` is another tool's.
        return any(_declares_a_config(self._sources.text(each)) for each in self._imports.imported_by(path))

    def configs(self, candidates: Sequence[FileSummary]) -> list[FileSummary]:
        """A file that only lends its settings to another config is never started itself."""
        real = [summary for summary in candidates if self._is_config(summary)]
        lent = {module for summary in real for module in summary.modules if module != summary.path}
        started = [summary for summary in real if summary.path not in lent or _has_default_name(summary.path)]
        return sorted(started, key=lambda summary: not _has_default_name(summary.path))

    def _is_config(self, summary: FileSummary) -> bool:
        if _has_default_name(summary.path):
            return True
        if not any(setting.fields for setting in summary.settings.values()):
            return False
        is_typed = b"PlaywrightTestConfig" in self._sources.text(summary.path)
        return (
            summary.uses_playwright
            or is_typed
            or bool(_NAMED_CONFIG.search(posixpath.basename(summary.path)))
        )

    def modules(self, launches: Sequence[Launch], named: Collection[str]) -> dict[str, Kind]:
        """Specs, and the files in which a fault can show without a caller."""
        named = set(named)
        projects = {
            (each.test_dir, tuple(each.match), tuple(each.ignore), each.selection.locations): each
            for launch in launches
            for each in launch.projects
        }.values()
        open_folders = tuple(
            {
                f"{each.test_dir}/"
                for launch in launches
                for each in launch.projects
                if _hides_its_match(launch, each)
            }
        )
        reporters = {path for launch in launches for path in launch.reporter_files}
        found: dict[str, Kind] = {}
        for path in (each for each in self.code if not each.endswith(_GENERATED_FROM_A_FEATURE)):
            near = [each for each in projects if path.startswith(each.test_dir)]
            matching = [each for each in near if each.runs_file(path)]
            kind = self._kind_of_spec(path, matching) if matching or DEFAULT_SPEC.search(path) else None
            if not kind and not DEFAULT_SPEC.search(path):
                kind = self._kind_of_helper(path, launches, bool(near))
            if not kind and path in reporters and not is_bundle(self._sources.text(path)):
                kind = "module"
            if kind == "unmatched" and path.startswith(open_folders):
                kind = "spec"
            if path in named and kind not in ("spec", "module"):
                kind = self._kind_of_named(path, kind)
            if kind:
                found[path] = "excluded" if self._is_excluded(path) else kind
        return found

    def _kind_of_named(self, path: str, kind: Kind | None) -> Kind | None:
        """A file of Playwright tests that the user names is checked, or else said to be skipped."""
        text = self._sources.text(path)
        if kind == "unmatched":
            return "module"
        if not (DEFAULT_SPEC.search(path) or kind == "other runner") or not ASKS_FOR_A_PAGE.search(text):
            return kind
        if self._imports.leads_to_playwright(path) and not is_unit_test(text):
            return "module"
        return kind if imports_another_runner(text) else "skipped"

    def _kind_of_spec(self, path: str, matching: Sequence[Project]) -> Kind | None:
        try:
            text = self._workspace.source(path)
        except Unreadable:
            return "spec" if matching else "module"
        is_certain = any(not project.may_be_absent for project in matching)
        imports_it, is_another_runners = self._sources.skim(_signs_of_a_spec, path)
        if is_another_runners:
            return "module" if imports_it else "other runner" if is_certain else "unit test"
        if not is_certain and not imports_it and (is_bundle(text) or not _imports_something(text)):
            return None
        if is_certain or (matching and DEFAULT_SPEC.search(path)):
            return "spec"
        # A project whose folder is not known may seem to match the whole application.
        if DEFAULT_SPEC.search(path) or _DECLARES_TESTS.search(text):
            return "spec" if matching else "module"
        return "module" if imports_it else None

    def _kind_of_helper(self, path: str, launches: Sequence[Launch], is_near_tests: bool) -> Kind | None:
        signs = self._sources.skim(_signs_of_a_helper, path)
        if signs is None:
            return None
        text, (imports_it, may_fail_alone, has_tests) = self._sources.text(path), signs
        if _VENDORED.search(path.removeprefix(self._workspace.root)):
            return "if imported" if imports_it or may_fail_alone else None
        if not may_fail_alone and (not imports_it or _DECLARES_TESTS.search(text)):
            # Tests that no project runs are not part of the suite.
            if not has_tests or is_unit_test(text):
                return None
            is_playwrights = ASKS_FOR_A_PAGE.search(text) or self._imports.leads_to_playwright(path)
            return "unmatched" if is_playwrights else None
        if _TEST_PACKAGE.search(text) or _ONLY_IN_A_SUITE.search(text):
            return "module"
        if launches and not is_near_tests and self._is_application(path, text, launches):
            return "if imported"
        return "module" if self._imports.leads_to_playwright(path) else "if imported"

    def _is_application(self, path: str, text: bytes, launches: Sequence[Launch]) -> bool:
        """Whether it drives a browser for its own ends, or belongs to a package that has no suite."""
        package = self._sources.resolver.package_folder(path)
        is_apart = package and not any(f"{launch.package}/".startswith(f"{package}/") for launch in launches)
        return bool(is_apart or _STARTS_A_BROWSER.search(text))


def _signs_of_a_spec(text: bytes) -> tuple[bool, bool]:
    """Whether it imports Playwright, and whether it is a unit test."""
    imports_it = IMPORTS_PLAYWRIGHT.may_hold(text)
    return imports_it, not (imports_it and _TEST_PACKAGE.search(text)) and is_unit_test(text)


def _signs_of_a_helper(text: bytes) -> tuple[bool, bool, bool] | None:
    """Whether it imports Playwright, may fail alone and declares tests. None if none of that matters."""
    may_fail_alone = any(map(text.__contains__, _HINTS)) and MAY_FAIL_ALONE.may_hold(text)
    signs = IMPORTS_PLAYWRIGHT.may_hold(text), may_fail_alone, bool(_DECLARES_A_TEST.search(text))
    return signs if any(signs) and not is_bundle(text) else None


def _declares_a_config(text: bytes) -> bool:
    return b"PlaywrightTestConfig" in text or (b"defineConfig" in text and b"playwright" in text)


def _hides_its_match(launch: Launch, project: Project) -> bool:
    """Whether a preset or an unknown value may give the project a `testMatch` that is not in view."""
    is_open = launch.settings.is_open or launch.settings.fields is None
    return not project.match and (project.may_be_absent or is_open)


def _has_default_name(path: str) -> bool:
    return bool(_DEFAULT_CONFIG.fullmatch(posixpath.basename(path)))


def _imports_something(text: bytes) -> bool:
    return b"import" in text or b"require" in text
