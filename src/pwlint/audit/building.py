"""Running an audit."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint.audit.answer import answer_to
from pwlint.audit.document import Audit, Gap, ListedTest, Parallelism, Row, Step
from pwlint.audit.gaps import GapMaker
from pwlint.audit.layers import LAYERS, summarise
from pwlint.audit.parallelism import parallelism_of
from pwlint.audit.project import AuditedProject, Inventory, audited_projects
from pwlint.audit.races import has_race_to_patch
from pwlint.audit.resources import Numbers, SurfaceGroup, distinct, folded, note_changes, resources_of
from pwlint.audit.rows import RowMaker
from pwlint.audit.steps import StepMaker, in_order
from pwlint.audit.surfaces import VERDICTS
from pwlint.conflicts.plan import causes_at
from pwlint.engine.run import analysis_process
from pwlint.engine.summarising import Progress
from pwlint.options import Options, WhatIf
from pwlint.redaction import redacted_fields


def build_audit(options: Options, progress: Progress | None = None) -> Audit:
    is_what_if = options.what_if != WhatIf()
    launches: list[Parallelism] = []
    today: list[Parallelism] = []
    tests: list[ListedTest] = []
    rows: list[Row] = []
    steps: list[Step] = []
    gaps: list[Gap] = []
    ids: set[str] = set()
    asked_about: set[int] = set()
    totals = []
    has_patch = False
    with analysis_process():
        for project in audited_projects(options, progress):
            numbers = numbered(project.asked, launches)
            resources = resources_of(project.asked.surfaces)
            if is_what_if:
                before = numbered(project.today, today)
                note_changes(resources, numbers, resources_of(project.today.surfaces), before)
            named = (each for each in distinct(resources) if _is_asked_about(project, each))
            row_maker = RowMaker(project, numbers, tests, ids)
            step_maker, gap_maker = StepMaker(project, row_maker), GapMaker(project, row_maker)
            for group in folded(named):
                rows.append(row := row_maker.row(group))
                step_maker.add(row, group)
                gap_maker.add(row, group)
                has_patch = has_patch or any(has_race_to_patch(each.surfaces) for each in group)
            steps += step_maker.steps()
            gaps += gap_maker.gaps()
            asked_about |= row_maker.named_tests()
            totals.append(project.checked.totals)
    rows.sort(key=_rank)
    unfollowed = tuple(entry for total in totals for entry in total.unfollowed)
    has_unseen_code = any(entry.kind in ("package", "import") for entry in unfollowed) or any(
        problem.blocking for total in totals for problem in total.problems
    )
    plan = tuple(in_order(steps, asked_about))
    audit = Audit(
        answer=answer_to(launches, options.what_if, rows, plan, gaps, len(asked_about)),
        plan=plan,
        has_patch=has_patch,
        files=sum(each.files for each in totals),
        tests=sum(each.tests for each in totals),
        launches=tuple(launches),
        what_if=options.what_if if is_what_if else None,
        today=tuple(today) if is_what_if else None,
        layers=tuple(summarise(rows, has_unseen_code=has_unseen_code)),
        unresolved=sum(len(row.addresses) for row in rows if row.verdict == "unresolved"),
        surfaces=tuple(rows),
        test_list=tuple(tests),
        problems=tuple(problem for each in totals for problem in each.problems),
        unfollowed=unfollowed,
        notes=tuple(dict.fromkeys(note for each in totals for note in each.notes)),
    )
    return redacted_fields(audit)


def numbered(inventory: Inventory, listed: list[Parallelism]) -> Numbers:
    """Adds the launches to the list, and gives their places in it."""
    running = [each.launch for each in inventory.schedules]
    numbers = {launch: number for number, launch in enumerate(running, len(listed))}
    listed += map(parallelism_of, running)
    return numbers


def _is_asked_about(project: AuditedProject, resource: SurfaceGroup) -> bool:
    coverage = project.checked.coverage
    if any(map(coverage.is_named, _files_of(resource))):
        return True
    return resource.lead.is_isolated and not any(_files_of(resource))


def _files_of(resource: SurfaceGroup) -> Iterator[str]:
    for surface in resource.surfaces:
        yield from (note.site.file for note in surface.notes)
        for use in (*surface.writes, *surface.reads):
            yield from (use.execution.summary.path, use.effect.site.file)
        for cause in causes_at(surface.resource) if surface.resource else ():
            yield from (path for path, _ in cause.tests)


def _rank(row: Row) -> tuple[object, ...]:
    tests = row.reached_by.test_count
    return list(LAYERS).index(row.layer), VERDICTS.index(row.verdict), -tests, row.name, row.kind
