"""What pwlint knows about one line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pwlint.audit import wording
from pwlint.audit.building import numbered
from pwlint.audit.document import Parallelism
from pwlint.audit.holes import deed_of, hole_notes
from pwlint.audit.idle_lines import why_no_effect
from pwlint.audit.parallelism import project_name, title_of
from pwlint.audit.project import AuditedProject, audited_projects
from pwlint.audit.reasons import findings_at
from pwlint.audit.resources import SurfaceGroup, distinct, folded, resources_of
from pwlint.audit.rows import RowMaker
from pwlint.audit.wording import code, some
from pwlint.conflicts.accesses import access
from pwlint.engine.run import analysis_process
from pwlint.engine.summarising import Progress
from pwlint.options import Options
from pwlint.output.wording import counted, log_line
from pwlint.redaction import redacted
from pwlint.report import Report
from pwlint.schedule.executions import Execution
from pwlint.schedule.runner import PLAYWRIGHT_TEST, PYTEST, Runner
from pwlint.source import Site
from pwlint.summary.effects import Effect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.terms import Term, describe

_MOST_LISTED = 6
_LONGEST_SOURCE = 160
_Doing = tuple[FileSummary, Routine, Effect]


def explain(
    options: Options, line: int, source: str, progress: Progress | None = None
) -> tuple[list[str], Report]:
    """The one path of the options is the file. The report says what was checked."""
    with analysis_process():
        [project] = audited_projects(replace(options, serves_every_rule=True), progress)
        return [
            log_line(redacted(text)) for text in _Explanation(project, line).lines(source)
        ], project.checked.totals


def _capped(blocks: Sequence[Sequence[str]], noun: str, indent: str = "") -> Iterator[str]:
    yield from (line for block in blocks[:_MOST_LISTED] for line in block)
    if len(blocks) > _MOST_LISTED:
        yield f"{indent}and {counted(len(blocks) - _MOST_LISTED, f'more {noun}')}"


def _spelt(parts: dict[str, Term], runner: Runner) -> list[str]:
    return [f"{name} {code(runner.words.with_hole_names(describe(term)))}" for name, term in parts.items()]


def _field(label: str, text: str) -> str:
    return f"  {label:<12} {text}"


class _Explanation:
    def __init__(self, project: AuditedProject, line: int) -> None:
        self._project = project
        self._file, self._line = project.options.paths[0], line
        self._launches: list[Parallelism] = []
        self._numbers = numbered(project.asked, self._launches)
        self._rows = RowMaker(project, self._numbers, [])
        self._sites: set[Site] = set()

    def _starts_here(self, site: Site) -> bool:
        return site.file == self._file and self._rows.spot(site).line == self._line

    def _covers_here(self, site: Site) -> bool:
        if site.file != self._file:
            return False
        place = self._project.reporting.place(site, "")
        return place.line <= self._line <= place.end_line

    def _doings(self) -> list[_Doing]:
        """The effects at the line or below a call on it; failing that, in the nearest call around it."""
        found = [
            (summary, routine, effect)
            for summary in self._project.asked.analysis.summaries
            if self._file in summary.modules
            for routine in summary.routines
            for effect in sorted(
                (*routine.effects, *routine.listed, *routine.added, *routine.own),
                key=lambda effect: effect.serial,
            )
            if deed_of(effect)
        ]
        sites = {site for _, _, effect in found for site in (effect.site, *effect.chain)}
        self._sites = set(filter(self._starts_here, sites))
        if not self._sites:
            # A call that holds other calls, such as a step, says nothing about a line inside it.
            around = (site for site in sites if self._covers_here(site))
            self._sites = {a for a in around if not any(a.contains(b) and a != b for b in sites)}
        return [each for each in found if not self._sites.isdisjoint((each[2].site, *each[2].chain))]

    def lines(self, source: str) -> Iterator[str]:
        doings = self._doings()
        yield f"{self._rows.spot(Site(self._file, 0, 0)).path}:{self._line}"
        yield f"  {source.strip()[:_LONGEST_SOURCE]}"
        yield ""
        reached = {effect.site for _, _, effect in doings}
        yield from list(findings_at(self._project, self._is_here, reached)) or ["No rule finds a fault here."]
        groups: dict[object, list[_Doing]] = {}
        for doing in doings:
            deed, parts = deed_of(doing[2]) or ("", {})
            groups.setdefault((doing[2].site, deed, *map(describe, parts.values())), []).append(doing)
        yield from _capped([["", *self._effect(group)] for group in groups.values()], "effect")
        resources = self._resources({effect for _, _, effect in doings})
        yield from _capped([["", *self._resource(each)] for each in folded(resources)], "resource")
        if not doings and not resources:
            yield from ("", why_no_effect(self._project, self._file, self._line))
        for problem in self._project.checked.totals.problems:
            yield f"{problem.path}:{problem.line}: problem[{problem.kind}]: {problem.message}"
        yield from (f"note: {note}" for note in self._project.checked.totals.notes)

    def _is_here(self, site: Site) -> bool:
        return site in self._sites or self._starts_here(site)

    def _effect(self, doings: Sequence[_Doing]) -> Iterator[str]:
        effect = doings[0][2]
        deed, parts = deed_of(effect) or ("", {})
        runner = PYTEST if effect.site.is_python else PLAYWRIGHT_TEST
        # Python's calls are known under the names of their JavaScript twins.
        callee = effect.callee.removeprefix("npm:")
        how = f" with {code(callee)}" if callee and runner is not PYTEST else ""
        yield f"Effect: {deed}{how}, at {code(self._rows.spot(effect.site))}"
        callers = dict.fromkeys(str(self._rows.spot(each.chain[0])) for _, _, each in doings if each.chain)
        if callers:
            yield _field("Called from", some(list(callers)))
        if spelt := _spelt({name: term for name, term in parts.items() if term}, runner):
            yield _field("Uses", ", ".join(spelt))
            notes = list(hole_notes(parts, runner)) or ["it is the same in every test, project and retry"]
            yield from (_field("", note) for note in notes)
        runs = [
            run
            for schedule in self._project.asked.schedules
            for summary, routine, each in doings
            if any(summary is other for other in schedule.summaries)
            for run in schedule.executions(summary, routine)
            if access(run, each)
        ]
        if not runs:
            yield _field("Run by", _why_unreached(doings[0][1]))
            return
        filled = _spelt({name: runs[0].value(term) for name, term in parts.items() if term}, runner)
        if changed := [each for each in filled if each not in spelt]:
            example = f"{code(title_of(runs[0]))} in {code(project_name(runs[0].project))}"
            yield _field("Filled in", f"{', '.join(changed)}, for {example}")
        yield from self._executions(runs)
        for number in dict.fromkeys(self._numbers[run.launch] for run in runs):
            yield _field("Run as", f"{code(self._launches[number].name)}: {self._launches[number].summary}")
        configs = dict.fromkeys(run.launch.config for run in runs if run.launch.config)
        paths = [self._rows.spot(Site(path, 0, 0)).path for path in configs]
        yield _field("Config", some(paths) if paths else "none, so the runner's defaults")

    def _executions(self, runs: Sequence[Execution]) -> Iterator[str]:
        by_test: dict[object, list[Execution]] = {}
        for run in runs:
            by_test.setdefault((run.routine, run.index if run.routine.kind == "test" else 0), []).append(run)
        texts = [_executions_of(own) for own in by_test.values()]
        blocks = [[_field("" if index else "Run by", text)] for index, text in enumerate(texts)]
        return _capped(blocks, "test", _field("", ""))

    def _resources(self, effects: set[Effect]) -> list[SurfaceGroup]:
        """Those that the line reaches, that a test declared on it reaches, or that its setting bears on."""
        found = []
        for surface in self._project.asked.surfaces:
            uses = (*surface.writes, *surface.reads)
            sites = [*(note.site for note in surface.notes), *(hold.site for hold in surface.judgement.holds)]
            if not effects:
                sites += (use.effect.site for use in uses)
                sites += (use.execution.test.site for use in uses if use.execution.test)
            if any(use.effect in effects for use in uses) or any(map(self._starts_here, sites)):
                found.append(surface)
        return distinct(resources_of(found))

    def _resource(self, resources: Sequence[SurfaceGroup]) -> Iterator[str]:
        row = self._rows.row(resources)
        yield f"Resource: {code(row.name)} ({wording.kind_of(row)}) is {wording.layer_verdict(row.verdict)}"
        yield f"  {wording.reason_of(row)}"
        facts = [*wording.four_answers(row), *wording.circumstances(self._launches, row)]
        yield from (_field(*fact) for fact in facts if fact.label != "Reported as")
        for setting in (each for each in row.places if each.role == "setting"):
            yield _field("Because", f"{setting.message} ({code(setting.place)})")
        yield from (_field(*fact) for fact in wording.next_step(row))


def _executions_of(runs: Sequence[Execution]) -> str:
    run = runs[0]
    if run.test is None:
        return f"{title_of(run)}, once in each shard"
    how = {
        "group": f"set-up around {counted(len(run.routine.tests), 'test')}, once per worker that runs them",
        "worker": f"a fixture of {counted(len(run.routine.tests), 'test')}, once per worker",
        "load": "the top level of a module, once per worker",
    }
    retries = max((each.retries for each in runs if each.retry), default=0)
    again = f", with up to {counted(retries + 1, 'attempt')}" if retries else ""
    projects = some(list(dict.fromkeys(project_name(each.project) for each in runs)), 4)
    return f"{how.get(run.routine.kind) or code(title_of(run))} in {projects}{again}"


def _why_unreached(routine: Routine) -> str:
    if routine.kind == "reporter":
        return "the reporter, for each result of the run"
    if routine.kind == "uncalled":
        return "none: no call of this function was found, so only faults inside one call are looked for"
    return "none: the test is skipped, no project runs its file, or a condition rules this out"
