"""From checked projects, through their baselines, to one report."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence

from msgspec import Struct

from pwlint.api import Rule
from pwlint.engine.baseline import Baseline
from pwlint.engine.baseline_file import listed, read_baseline
from pwlint.engine.project import CheckedProject, Instance
from pwlint.options import Options
from pwlint.redaction import redacted
from pwlint.report import Report, RuleHelp


class Outcome(Struct, frozen=True):
    report: Report
    rules: dict[str, Rule]
    baselines: list[Baseline]
    projects: Sequence[CheckedProject]

    @property
    def help(self) -> dict[str, RuleHelp]:
        return {name: RuleHelp(rule.summary, rule.page, rule.severity) for name, rule in self.rules.items()}


def conclude(
    projects: Sequence[CheckedProject], options: Options, *, says_stale: bool = True, unresolved: int = 0
) -> Outcome:
    for project in projects:
        project.coverage.rulebook.refuse_empty_selection(project.modules)
    baselines = {}
    for path in sorted({path for project in projects for path in project.baselines}):
        is_new = options.rewrites_baseline and not os.path.exists(path)
        baselines[path] = Baseline(path, [] if is_new else read_baseline(path, options.cwd), projects)

    def is_accepted(instance: Instance) -> bool:
        baseline = baselines.get(instance.baseline or "")
        return baseline is not None and (options.rewrites_baseline or baseline.accepts(instance))

    named = [instance for project in projects for instance in project.instances if instance.is_named]
    findings = tuple(instance.finding for instance in named if not is_accepted(instance))
    totals = [project.totals for project in projects]
    notes = [note for each in totals for note in each.notes]
    if says_stale:
        notes += [_note_on_stale(each, options.cwd) for each in baselines.values() if each.stale]
    report = Report(
        files=sum(each.files for each in totals),
        tests=sum(each.tests for each in totals),
        findings=findings,
        problems=tuple(problem for each in totals for problem in each.problems),
        latent=sum(each.latent for each in totals),
        unresolved=unresolved,
        unfollowed=tuple(entry for total in totals for entry in total.unfollowed),
        notes=tuple(dict.fromkeys(map(redacted, notes))),
        baselined=len(named) - len(findings),
        stale=sum(len(baseline.stale) for baseline in baselines.values()) if says_stale else 0,
    )
    rules = {name: rule for project in projects for name, rule in project.rules.items()}
    return Outcome(report, rules, list(baselines.values()), projects)


def _note_on_stale(baseline: Baseline, cwd: str) -> str:
    stale = baseline.stale
    places = listed(entry.place for entry in stale)
    count, them = ("1 stale entry", "it") if len(stale) == 1 else (f"{len(stale):,} stale entries", "them")
    return (
        f"{posixpath.relpath(baseline.path, cwd)} has {count} ({places}); `--prune-baseline` removes {them}."
    )
