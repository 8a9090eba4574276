"""What keeps an audit from knowing that tests are safe, and what would settle each such thing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.audit.document import Gap, Row, Spot
from pwlint.audit.project import AuditedProject
from pwlint.audit.resources import SurfaceGroup
from pwlint.audit.rows import RowMaker
from pwlint.audit.surfaces import Surface
from pwlint.audit.unknowns import source_of, unknown_part
from pwlint.audit.wording import code
from pwlint.catalog.playwright_api import SUGGESTED_NAME
from pwlint.conflicts.accesses import Access
from pwlint.source import UnfollowedKind
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.terms import holes, pieces

_TABLES = "with `[[writes]]` or `[[reads]]`"
_SHARED_AND_CHANGED = ("users-unseen", "backend-unseen", "changed-while-read", "folder-changed-while-read")
_FOR_UNFOLLOWED: dict[UnfollowedKind, str] = {
    "package": f"declare what the calls into {{}} do, {_TABLES}",
    "import": "make the import {} readable, or declare its calls",
    "launch": "state under `[schedule]` how {} starts the suite",
    "ci-service": "state under `[schedule]` how {} starts the suite",
    "preset": "write in the config itself what {} gives it",
    "spec": "let a project run {}, or `exclude` it",
}


class GapMaker:
    def __init__(self, project: AuditedProject, rows: RowMaker) -> None:
        self._project = project
        self._rows = rows
        self._found: dict[str, tuple[str, Spot | None, set[int]]] = {}

    def _note(self, kind: str, text: str, place: Spot | None, tests: set[int]) -> None:
        self._found.setdefault(text, (kind, place, set()))[2].update(tests)

    def add(self, row: Row, resources: Sequence[SurfaceGroup]) -> None:
        surfaces = [surface for resource in resources for surface in resource.surfaces]
        if row.verdict == "unresolved":
            self._add_unresolved(surfaces)
        for surface in surfaces if row.verdict == "unseen" else ():
            if _changes_something_shared(surface) and _can_overlap(surface):
                self._add_unseen(row, surface)

    def _add_unresolved(self, surfaces: Sequence[Surface]) -> None:
        by_effect: dict[Effect, tuple[Surface, list[Access[Effect]]]] = {}
        for surface in surfaces:
            for use in surface.writes:
                by_effect.setdefault(use.effect, (surface, []))[1].append(use)
        for effect, (surface, uses) in by_effect.items():
            place, hole = self._rows.spot(effect.site), unknown_part(surface, uses[0])
            # What gives a whole URL, such as a router, is no source of unique names.
            is_url = isinstance(effect, RecordEffect) and hole in (
                *holes(effect.host),
                pieces(effect.collection)[0],
            )
            if (function := source_of(hole).function) and not is_url:
                text = f'declare `unique-functions = ["{function}"]`, if each call gives a new value'
            elif isinstance(effect, RecordEffect):
                text = f"declare which record {code(place)} changes, {_TABLES}"
            elif hole and hole.source == SUGGESTED_NAME:
                folder = code("output_path" if effect.site.is_python else "testInfo.outputPath()")
                text = f"save downloads under {folder}, since two tests can get the same suggested name"
            else:
                text = f"declare in `unique-functions` the function that gives {code(place)} its name"
            self._note("unresolved", text, place, self._rows.tests_of(uses))

    def _add_unseen(self, row: Row, surface: Surface) -> None:
        assert surface.resource
        reason, place = surface.resource.verdict.reason, self._rows.spot(surface.writes[0].effect.site)
        if reason == "backend-unseen":
            text = "declare `backend-per-shard` under `[schedule]`"
        elif reason == "users-unseen":
            text = (
                f"run the tests that change {code(row.name)} alone, or declare who uses it with `[[reads]]`"
            )
        else:
            text = f"let no test change {code(row.name)} while another can read it"
        self._note("unseen", text, place, self._rows.tests_of(surface.writes))

    def gaps(self) -> Iterator[Gap]:
        totals = self._project.checked.totals
        reaching: dict[tuple[str, str], set[int]] = {}
        for summary in self._project.asked.analysis.summaries:
            # A summary does not say which of its tests make the call.
            tests = self._rows.numbers_of((summary.path, index) for index in range(len(summary.tests)))
            for key in {(entry.kind, entry.name) for entry in summary.unfollowed}:
                reaching.setdefault(key, set()).update(tests)
        for problem in totals.problems:
            if problem.blocking or problem.kind == "rule-crash":
                place = Spot(problem.path, problem.line, 1) if problem.path else None
                text = f"correct the problem in {code(problem.path)}" if place else "correct the crashed rule"
                self._note("problem", text, place, set())
        for entry in totals.unfollowed:
            text, place = (
                _FOR_UNFOLLOWED[entry.kind].format(code(entry.name)),
                Spot(entry.path, entry.line, 1),
            )
            self._note("unfollowed", text, place, reaching.get((entry.kind, entry.name), set()))
        for text, (kind, place, tests) in self._found.items():
            yield Gap(kind=kind, text=text, place=place, tests=len(tests))


def _changes_something_shared(surface: Surface) -> bool:
    """A write that is not seen to reach anything shared is a question on its row, and no gap."""
    return bool(
        surface.writes and surface.resource and surface.resource.verdict.reason in _SHARED_AND_CHANGED
    )


def _can_overlap(surface: Surface) -> bool:
    return surface.launch is not None and (surface.launch.workers != 1 or surface.launch.shards > 1)
