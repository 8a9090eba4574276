"""Checking one project: settings, analysis, rules and comments. Nothing is printed or kept."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from pwlint.api import Rule
from pwlint.api.suite import Suite
from pwlint.engine.analysis import Analysis, analyse
from pwlint.engine.comment_faults import CommentChecker
from pwlint.engine.coverage import Coverage
from pwlint.engine.directives import may_hold_comments, read_directives
from pwlint.engine.findings import Cause, most_specific, one_per_origin, run_rule
from pwlint.engine.fingerprints import Identities, Identity
from pwlint.engine.inputs import refuse_replacing_input
from pwlint.engine.plugins import may_be_installed
from pwlint.engine.problems import reported_problems
from pwlint.engine.recorded_runs import add_run
from pwlint.engine.registry import load_rules
from pwlint.engine.reporting import Reporting
from pwlint.engine.rulebook import Rulebook
from pwlint.engine.silencing import UNUSED_DISABLE, Silencer
from pwlint.engine.summarising import Progress, Summariser
from pwlint.engine.unfollowed import reported_unfollowed
from pwlint.engine.unseen import notes_on_unseen
from pwlint.options import Options
from pwlint.report import Place, Report, ReportedFinding, ReportedProblem
from pwlint.runners.sources import ProjectSources
from pwlint.schedule.launches import DEFAULT_SPEC
from pwlint.settings.finder import SettingsFinder
from pwlint.source import Problem, Site
from pwlint.workspace.files import Workspace
from pwlint.workspace.paths import join, parent

if TYPE_CHECKING:
    from pwlint.observed.run import ObservedRun


class Instance(Struct, frozen=True, eq=False):
    """A finding before the baseline. One outside the named paths still keeps its entry from going stale.

    `site` is the rule's place for it, which the caret may have left.
    `scopes_of` gives the titles of any file's tests and groups.
    """

    finding: ReportedFinding
    site: Site
    identity: Identity
    scopes_of: Callable[[str], Mapping[Site, str]]
    is_latent: bool
    is_named: bool
    baseline: str | None
    sides: tuple[Place, ...]


class CheckedProject(Struct, frozen=True):
    """`totals` has all but the findings. `baselines` are the files that apply to the named paths."""

    totals: Report
    instances: list[Instance]
    coverage: Coverage
    rules: dict[str, Rule]
    baselines: set[str]
    workspace: Workspace
    settings_files: set[str]
    modules: set[str]
    analysis: Analysis
    suite: Suite
    run: ObservedRun | None

    @property
    def has_plugins(self) -> bool:
        return self.rules.keys() != load_rules().keys()


def check_project(
    sources: ProjectSources, summariser: Summariser, options: Options, progress: Progress | None = None
) -> CheckedProject:
    code = [path for path in sources.workspace.files() if may_hold_comments(path)]
    named = [path if os.path.isdir(path) else parent(path) for path in options.paths]
    folders = {sources.workspace.root, *named, *map(parent, code)}
    finder = SettingsFinder(options)
    may_have_installed = options.use_plugins and may_be_installed(summariser.cache, sources.workspace)
    rulebook = Rulebook(options, finder, folders, may_have_installed=may_have_installed)
    coverage = Coverage(options, rulebook)
    settled = rulebook.analysis_options()
    analysis = analyse(sources, summariser, settled, progress, coverage.is_excluded)
    run = add_run(analysis, sources.workspace, settled, progress) if options.runs else None

    coverage.unread = _unread(analysis)
    coverage.unsure = _unsure(analysis, rulebook)
    modules = {
        module for summary in analysis.summaries for module in summary.modules
    } | analysis.workflow_files
    silencer = Silencer(read_directives(sources, sorted({*code, *modules})), analysis, sources)
    suite = analysis.suite()
    causes, crashes = _run_rules(suite, coverage, silencer, sources)
    refuse_replacing_input(options, rulebook, sources.workspace, finder.looked_at)

    reporting = Reporting(sources, options.cwd)
    identities = Identities(sources, analysis.summaries)
    names_helper = any(map(coverage.is_named, modules - {summary.path for summary in analysis.summaries}))
    instances, latent = [], 0
    for cause in sorted(causes, key=lambda cause: (cause.finding.site, cause.rule.name)):
        file, policy = cause.finding.site.file, rulebook.policy(cause.finding.site.file)
        is_named = any(coverage.is_named(site.file) for site in (cause.finding.site, *cause.related))
        is_named = is_named or (names_helper and reporting.points_into(cause, coverage.is_named))
        baseline = rulebook.baseline(file)
        if cause.finding.is_latent and not coverage.is_strict(file):
            latent += is_named
        elif is_named or baseline:
            identity = identities.of(cause)
            finding = reporting.finding(
                cause, policy.severity(cause), identity.fingerprint, coverage.is_named
            )
            instances.append(
                Instance(
                    finding,
                    cause.finding.site,
                    identity,
                    identities.scopes,
                    cause.finding.is_latent,
                    is_named,
                    baseline,
                    reporting.sides(cause),
                )
            )
    instances.sort(key=lambda instance: _position(instance.finding, options.cwd))

    problems = [reporting.problem(*each) for each in reported_problems(analysis, coverage)]
    tests = _count_tests(analysis, coverage, bool(problems))
    problems += [ReportedProblem("run", "", 0, line) for line in run.problems] if run else []
    totals = Report(
        files=sum(coverage.is_named(path) and not sources.is_withheld(path) for path in modules),
        tests=tests,
        findings=(),
        problems=(*problems, *map(reporting.problem, dict.fromkeys([*crashes, *reporting.crashes]))),
        latent=latent,
        unfollowed=tuple(reported_unfollowed(analysis, coverage, reporting)),
        notes=(
            *rulebook.notes,
            *analysis.notes,
            *notes_on_unseen(analysis, coverage, bool(tests), sources.is_withheld),
        ),
    )
    governed = [*filter(coverage.is_named, code), *(f"{folder}/." for folder in named or [options.cwd])]
    baselines = set(map(rulebook.baseline, governed))
    baselines |= {instance.baseline for instance in instances if instance.is_named}
    return CheckedProject(
        totals,
        instances,
        coverage,
        rulebook.rules,
        set(filter(None, baselines)),
        sources.workspace,
        finder.looked_at,
        modules,
        analysis,
        suite,
        run,
    )


def _position(finding: ReportedFinding, cwd: str) -> tuple[str, int, int]:
    return join(cwd, finding.path), finding.line, finding.column


def _unread(analysis: Analysis) -> set[str]:
    """A problem in one file can hide the findings of any other that is interpreted with it."""
    troubled = (module for summary in analysis.summaries if summary.problems for module in summary.modules)
    return {*troubled, *(problem.site.file for problem in analysis.problems)}


def _unsure(analysis: Analysis, rulebook: Rulebook) -> set[str]:
    """A config decides which files are tests. Any other file may hold the second half of a fault."""
    problems = [problem for problem in analysis.problems if problem.kind not in ("launch", "declaration")]
    if not problems:
        return set()
    configs = {schedule.launch.config for schedule in analysis.schedules}
    troubled = {summary.path for summary in analysis.summaries if summary.problems}
    troubled |= {problem.site.file for problem in problems}
    return {name for name, rule in rulebook.rules.items() if rule.family != "hygiene" or configs & troubled}


def _run_rules(
    suite: Suite, coverage: Coverage, silencer: Silencer, sources: ProjectSources
) -> tuple[list[Cause], list[Problem]]:
    rulebook = coverage.rulebook
    found: list[Cause] = []
    left: list[Cause] = []
    problems: list[Problem] = []
    for rule in rulebook.selected:
        causes, crashes = run_rule(rule, suite)
        found += causes
        left += silencer.remaining(rule, causes)
        problems += crashes
        if crashes:
            coverage.crashed.add(rule.name)
    unused_disable, faults = rulebook.rules[UNUSED_DISABLE], CommentChecker(silencer, coverage, sources)
    left += silencer.remaining(
        unused_disable, [Cause(unused_disable, finding) for finding in faults.findings()]
    )

    def is_selected(cause: Cause) -> bool:
        file = cause.finding.site.file
        return rulebook.policy(file).runs(cause.rule, file)

    specific = most_specific([*filter(is_selected, left)], [*filter(is_selected, found)])
    reported = [cause for cause in specific if coverage.reports(cause.rule.name, cause.finding.site.file)]
    return one_per_origin(reported), [*dict.fromkeys((*problems, *silencer.crashes))]


def _count_tests(analysis: Analysis, coverage: Coverage, has_problems: bool) -> int:
    """The tests in the named paths. Files that have none count the tests that depend on them."""
    specs = [
        summary for summary in analysis.summaries if summary.tests and not coverage.is_excluded(summary.path)
    ]
    counted = [summary for summary in specs if coverage.is_named(summary.path)]
    counted = counted or [summary for summary in specs if any(map(coverage.is_named, summary.modules))]
    if not counted:
        # A config, a global setup or a reporter serves the whole suite.
        serving = (summary for summary in analysis.summaries if not DEFAULT_SPEC.search(summary.path))
        is_served = any(coverage.is_named(module) for summary in serving for module in summary.modules)
        is_served = is_served or any(map(coverage.is_named, analysis.workflow_files))
        is_context = has_problems and not any(map(_may_hold_tests, coverage.options.paths or ["."]))
        counted = specs if is_served or is_context else []
    return len({test.site for summary in counted for test in summary.tests})


def _may_hold_tests(path: str) -> bool:
    return os.path.isdir(path) or bool(DEFAULT_SPEC.search(path))
