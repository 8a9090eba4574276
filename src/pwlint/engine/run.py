"""One run of `pwlint check`."""

from __future__ import annotations

import gc
import os
import posixpath
from collections.abc import Sequence

import pwlint
from pwlint.api import Rule, Suite
from pwlint.engine.analysis import analyse
from pwlint.engine.findings import Cause, most_specific, run_rule
from pwlint.engine.registry import load_rules, select_rules
from pwlint.engine.reporting import Reporting
from pwlint.engine.tracing import Progress, Tracer, prepare_process
from pwlint.options import Options
from pwlint.report import Report
from pwlint.runners.sources import ProjectSources
from pwlint.source import Problem
from pwlint.workspace.cache import Cache
from pwlint.workspace.files import Workspace, find_root

CACHE_FOLDER = ".pwlint_cache"


def check(options: Options, progress: Progress | None = None) -> Report:
    rules = select_rules(load_rules(), options)
    was_collecting = gc.isenabled()
    prepare_process()
    try:
        reports = [
            _check_root(root, named, rules, options, progress) for root, named in _by_root(options).items()
        ]
    finally:
        if was_collecting:
            # Without this, the first collection would go through everything that the run has made.
            gc.freeze()
            gc.enable()
            gc.unfreeze()
    return Report(
        files=sum(report.files for report in reports),
        tests=sum(report.tests for report in reports),
        findings=tuple(finding for report in reports for finding in report.findings),
        problems=tuple(problem for report in reports for problem in report.problems),
        latent=sum(report.latent for report in reports),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
    )


def _by_root(options: Options) -> dict[str, list[str]]:
    roots = {path: find_root(path) for path in options.paths or [options.cwd]}
    named: dict[str, list[str]] = {}
    for path, root in sorted(roots.items()):
        widest = min((other for other in roots.values() if _is_within(root, [other])), key=len)
        named.setdefault(widest, []).append(path)
    return named


def _is_within(file: str, paths: Sequence[str]) -> bool:
    return any(file == path or file.startswith(path.rstrip("/") + "/") for path in paths)


def _own_version() -> str:
    """The version, and the newest change to pwlint's own files, which an editable install can make."""
    folder = os.path.dirname(pwlint.__file__)
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    newest = max(os.stat(file).st_mtime_ns for file in files if file.endswith((".py", ".json")))
    return f"{pwlint.__version__} {newest}"


def _check_root(
    root: str, named: Sequence[str], rules: Sequence[Rule], options: Options, progress: Progress | None
) -> Report:
    sources = ProjectSources(Workspace(root, options.overlays, also=named))
    cache = None
    if options.use_cache:
        cache = Cache(posixpath.join(root, CACHE_FOLDER), f"{_own_version()} {sources.resolver.salt()}")
    analysis = analyse(sources, Tracer(sources, cache, options.jobs), options, progress)

    suite = Suite(analysis.traces, analysis.schedules)
    causes: list[Cause] = []
    problems: list[Problem] = [each for each in analysis.problems if _is_within(each.site.file, named)]
    for rule in rules:
        found, crashes = run_rule(rule, suite)
        causes += found
        problems += crashes

    reporting = Reporting(sources.workspace, options.cwd)
    shown = [
        (cause, finding)
        for cause, finding in reporting.findings(most_specific(causes))
        if any(_is_within(site.file, named) for site in (cause.finding.site, *cause.related))
    ]
    tests = {test.site for trace in analysis.traces for test in trace.tests if _is_within(trace.path, named)}
    files = {module for trace in analysis.traces for module in trace.modules if _is_within(module, named)}
    return Report(
        files=len(files),
        tests=len(tests),
        findings=tuple(finding for cause, finding in shown if options.strict or not cause.finding.is_latent),
        problems=tuple(map(reporting.problem, problems)),
        latent=0 if options.strict else sum(cause.finding.is_latent for cause, _ in shown),
        notes=tuple(analysis.notes),
    )
