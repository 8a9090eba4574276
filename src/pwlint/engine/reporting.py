"""From causes and problems to the report's paths, lines and columns."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from pwlint.engine.crashes import crash_of
from pwlint.engine.findings import Cause
from pwlint.engine.remedies import caret_of, realise, valid_hint
from pwlint.fixes.remedies import Remedy
from pwlint.redaction import redacted
from pwlint.report import (
    Place,
    ReportedEdit,
    ReportedFinding,
    ReportedFix,
    ReportedProblem,
    ReportedUnfollowed,
    Severity,
)
from pwlint.runners.sources import ProjectSources
from pwlint.source import Note, Problem, Site, Unfollowed
from pwlint.workspace.positions import Positions

if TYPE_CHECKING:
    from pwlint.frontends.carets import Caret


def _printable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


T = TypeVar("T")


class Reporting:
    """`crashes` are those of a caret, a hint or a fix. The finding is reported without that part."""

    def __init__(self, sources: ProjectSources, cwd: str) -> None:
        self.crashes: list[Problem] = []
        self._positions = Positions(sources.workspace)
        self._sources = sources
        self._moved_out: dict[tuple[str, Site], Note] = {}
        self._carets: dict[tuple[str, Site], Site] = {}
        self._caret = cache(self._place_caret)
        self._path = cache(lambda file: posixpath.relpath(file, cwd) if file else "")

    def place(self, site: Site, message: str) -> Place:
        start, end = self._positions.of(site.file, site.start), self._positions.of(site.file, site.end)
        return Place(redacted(message), self._path(site.file), *start, *end)

    def fix(self, remedy: Remedy | None, is_named: Callable[[str], bool]) -> ReportedFix | None:
        fix = remedy and realise(self._sources, remedy)
        if not fix:
            return None
        places = ((self.place(edit.site, ""), edit.text) for edit in fix.edits)
        edits = (ReportedEdit(p.path, p.line, p.column, p.end_line, p.end_column, text) for p, text in places)
        return ReportedFix(
            redacted(fix.title), fix.safety, tuple(edits), all(is_named(edit.site.file) for edit in fix.edits)
        )

    def problem(self, problem: Problem, blocking: bool = False) -> ReportedProblem:
        place = self.place(problem.site, problem.message)
        return ReportedProblem(problem.kind, _printable(place.path), place.line, place.message, blocking)

    def unfollowed(self, first: Unfollowed, count: int) -> ReportedUnfollowed:
        place = self.place(first.site, first.message)
        name, message = _printable(redacted(first.name)), _printable(place.message)
        return ReportedUnfollowed(first.kind, name, count, _printable(place.path), place.line, message)

    def finding(
        self, cause: Cause, severity: Severity, fingerprint: str, is_named: Callable[[str], bool]
    ) -> ReportedFinding:
        finding, rule = cause.finding, cause.rule.name
        caret = self._caret(cause)
        shown = self._free_place(cause, (caret.site, caret.fallback) if caret else ())
        hint = self._contained(
            f"wording a hint of `{rule}`", lambda: valid_hint(self._sources.workspace, finding, shown)
        )
        hint = hint or finding.hint
        place = self.place(shown, finding.label)
        notes = [note for note in cause.related.values() if not self._repeats(note.site, shown)]
        if caret and caret.spelling and finding.address:
            key = finding.address.key
            if not shown.contains(caret.spelling.site):
                notes.append(Note(caret.spelling.site, f"the {key} comes from here"))
            elif caret.spelling.is_constant and shown == caret.spelling.site and key != "path":
                hint = f"a constant is made once per worker, so build the {key} in a function, and {hint}"
        if not self._repeats(finding.site, shown):
            own = (note for note in finding.related if note.site == finding.site)
            notes.insert(0, next(own, Note(finding.site, "used here")))
            if shown.file != finding.site.file:
                self._moved_out[rule, finding.site] = notes[0]
        notes.sort(key=lambda note: not is_named(note.site.file))
        return ReportedFinding(
            rule=cause.rule.name,
            severity=severity,
            message=redacted(finding.message),
            hint=redacted(hint),
            label=place.message,
            path=place.path,
            line=place.line,
            column=place.column,
            end_line=place.end_line,
            end_column=place.end_column,
            related=tuple(self.place(note.site, note.message) for note in notes),
            fingerprint=fingerprint,
            basis=finding.basis,
            holds_under=tuple(map(redacted, cause.launches)),
            fix=self._contained(f"building a fix of `{rule}`", lambda: self.fix(finding.fix, is_named)),
        )

    def points_into(self, cause: Cause, is_named: Callable[[str], bool]) -> bool:
        """A helper that only builds the name holds the caret, and no side of the collision."""
        caret = self._caret(cause)
        return caret is not None and is_named(caret.site.file)

    def _place_caret(self, cause: Cause) -> Caret | None:
        what = f"placing a finding of `{cause.rule.name}`"
        return self._contained(what, lambda: caret_of(self._sources, cause.finding))

    def _contained(self, what: str, build: Callable[[], T]) -> T | None:
        try:
            return build()
        except Exception as error:
            self.crashes.append(crash_of(what, error))
            return None

    def _free_place(self, cause: Cause, wanted: tuple[Site, ...]) -> Site:
        """Several calls may share one expression, and the first has its caret there."""
        own = cause.finding.site
        free = (site for site in wanted if self._carets.setdefault((cause.rule.name, site), own) == own)
        return next(free, own)

    def _repeats(self, site: Site, shown: Site) -> bool:
        """Whether it is the call around the caret, with no line of its own to show."""
        if not site.contains(shown):
            return False
        outer, inner = self.place(site, ""), self.place(shown, "")
        return (outer.line, outer.end_line) == (inner.line, inner.end_line)

    def sides(self, cause: Cause) -> tuple[Place, ...]:
        """The other places of a collision: each access, and the first call in a file that has none.

        A finding whose caret has moved to another file has its own place as a side too.
        """
        moved = self._moved_out.get((cause.rule.name, cause.finding.site))
        related = cause.related.values() if cause.rule.family == "parallel" else ()
        notes = [*filter(None, [moved]), *(note for note in related if note.is_side)]
        for note in related:
            if note.is_caller and all(note.site.file != other.site.file for other in notes):
                notes.append(note)
        return tuple(self.place(note.site, note.message) for note in notes)
