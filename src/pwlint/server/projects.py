"""Checking the projects of the open files. Only the checking thread comes here."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace
from pygls.workspace import PositionCodec

from pwlint.engine.fixing import fix
from pwlint.engine.outcome import Outcome
from pwlint.engine.summarising import Progress
from pwlint.options import Options, UsageError
from pwlint.server.documents import Document
from pwlint.server.live_project import LiveProject
from pwlint.server.results import Results, Shown
from pwlint.server.roots import folder_of, is_checked, root_of
from pwlint.server.uris import uri_of
from pwlint.workspace.paths import join

# The editor's own TypeScript support marks syntax errors, and half-typed code is full of them.
_FAILURES = ("rule-crash", "internal")


class Superseded(Exception):
    """A newer edit has made the check pointless."""


@dataclass(frozen=True)
class EditorState:
    """`documents` are the open ones, by path."""

    documents: dict[str, Document]
    folders: frozenset[str]
    is_trusted: bool
    codec: PositionCodec


class Projects:
    def __init__(self) -> None:
        self._live: dict[str, LiveProject] = {}

    def check(self, state: EditorState, looks_at_disk: bool, progress: Progress) -> Results:
        wanted = {options.cwd: options for options in _options_by_root(state)}
        # Editors close one file before they open the next, which must not cost a cold start.
        self._live = {
            root: project
            for root, project in self._live.items()
            if root in wanted or any(root_of(f"{folder}/.", [folder]) == root for folder in state.folders)
        }
        for project in self._live.values() if looks_at_disk else ():
            project.look_at_disk()
        results = Results()
        for root, options in wanted.items():
            try:
                self._collect(results, self._checked(options, progress), options, state)
            except Superseded:
                raise
            except (UsageError, OSError) as error:
                results.complaints.add(f"pwlint cannot check {root}: {error}")
            except Exception as error:
                logging.exception("Checking %s failed", root)
                results.complaints.add(f"pwlint failed on {root}: {type(error).__name__}: {error}")
        return results

    def _checked(self, options: Options, progress: Progress) -> Outcome:
        project = self._project(options.cwd)
        try:
            return project.check(options, progress)
        except FileNotFoundError:
            # A change of branch can remove a file between the look for it and the read.
            project.look_at_disk()
            return project.check(options, progress)

    def fixed_text(self, state: EditorState, path: str) -> str | None:
        """What `pwlint check --fix` makes of an open file, if it changes anything."""
        options = next((each for each in _options_by_root(state) if path in each.paths), None)
        if options is None:
            return None
        project = self._project(options.cwd)
        fixing = fix(
            replace(options, paths=(path,)), unsafe=False, check=lambda each: project.check(each).report
        )
        return fixing.text(path).decode() if path in fixing.fixed_texts else None

    def _project(self, root: str) -> LiveProject:
        if root not in self._live:
            self._live[root] = LiveProject(root)
        return self._live[root]

    def _collect(self, results: Results, outcome: Outcome, options: Options, state: EditorState) -> None:
        root, documents = options.cwd, dict[str, Document]()
        found: dict[str, list[Shown]] = {path: [] for path in options.paths}
        sides = {each.finding: each.sides for project in outcome.projects for each in project.instances}
        for finding in outcome.report.findings:
            edits = finding.fix.edits if finding.fix else ()
            for name in {finding.path, *(each.path for each in finding.related), *(e.path for e in edits)}:
                if name not in documents:
                    documents[name] = self._document(root, join(root, name), state)
            shown = Shown(finding, outcome.rules[finding.rule], documents)
            found.setdefault(join(root, finding.path), []).append(shown)
            for side in sides[finding]:
                is_own_line = side.path == finding.path and side.line <= finding.line <= side.end_line
                if join(root, side.path) in options.paths and not is_own_line:
                    found[join(root, side.path)].append(shown.at(side))
        # Where projects nest, an open file's own project speaks for it.
        results.findings |= {
            path: each
            for path, each in found.items()
            if path in options.paths or path not in state.documents or not is_checked(path)
        }
        for project in outcome.projects:
            results.complaints.update(f"pwlint: {note}" for note in project.coverage.rulebook.notes)
        for problem in outcome.report.problems:
            if problem.kind in _FAILURES:
                results.complaints.add(f"pwlint: {problem.path} {problem.message}".replace("  ", " "))
            elif problem.kind == "syntax" and problem.path.endswith((".yml", ".yaml")):
                results.half_typed.add(join(root, problem.path))

    def _document(self, root: str, path: str, state: EditorState) -> Document:
        if path in state.documents:
            return state.documents[path]
        return Document(uri_of(path), self._live[root].sources.text(path).decode(), None, state.codec)


def _options_by_root(state: EditorState) -> Iterator[Options]:
    overlays = {path: document.content for path, document in state.documents.items()}
    named: dict[str, list[str]] = {}
    for path in sorted(filter(is_checked, state.documents)):
        named.setdefault(root_of(path, state.folders), []).append(path)
    for root, paths in named.items():
        # Trust was given to the workspace, not to the project of any file that is opened beside it.
        is_trusted = state.is_trusted and any(folder_of(path, state.folders) for path in paths)
        yield Options(
            cwd=root,
            paths=tuple(paths),
            overlays=overlays,
            force_exclude=True,
            is_trusted=is_trusted,
            skips_untrusted_plugins=True,
        )
