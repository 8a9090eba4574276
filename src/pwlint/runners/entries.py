"""From an entry file to its summary."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pwlint.runners.bdd  # noqa: F401 - registers its handlers
from pwlint.catalog import Catalog
from pwlint.catalog.arrays import Listing
from pwlint.catalog.node import assigned_variables, environment
from pwlint.catalog.playwright_api import Usage
from pwlint.catalog.working_folder import follow_moves
from pwlint.declarations import Declarations
from pwlint.inference.classification import classify
from pwlint.interpreter.calls import call_back
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.keyed import settle_stores
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import default_export, load
from pwlint.interpreter.promises import assume_awaited, settle_fates
from pwlint.runners import package_tests  # noqa: F401 - registers its guess
from pwlint.runners.attachments import mark_changed_sources
from pwlint.runners.configs import Configs, read_config
from pwlint.runners.missing_imports import missing_imports
from pwlint.runners.reporters import run_reporters
from pwlint.runners.sites import site_table
from pwlint.runners.sources import ProjectSources
from pwlint.runners.specs import SpecRun
from pwlint.runners.test_object import DeclaredTests
from pwlint.runners.uncalled import UncalledCode
from pwlint.runners.unfollowed import presets_of, unfollowed_code
from pwlint.source import Site
from pwlint.summary.effects import KeyedStore
from pwlint.summary.file_summary import ENVIRONMENTS, Entry, FileSummary, Routine, Setting


def summarise_script(sources: ProjectSources, entry: Entry) -> FileSummary:
    if entry.role == "config":
        return summarise_config(sources, entry, read_config)
    m = Machine(entry.path, sources, Catalog(entry.declarations), entry.declarations)
    m.state(Usage).is_spec = entry.role == "spec"
    definitions = m.definitions = []
    load(m, entry.path)
    m.definitions = None
    declared = m.state(DeclaredTests)
    declared.groups[0].site = Site(entry.path, 0, 0)
    if entry.role != "global" and not declared.tests:
        m.problems.update([*missing_imports(m)])
    routines = [m.loading, *SpecRun(m).run()]
    if entry.role == "global":
        routines.append(_run_global_hook(m))
    may_fail_alone = entry.is_reporter or sources.may_fail_alone(entry.path)
    reporters = run_reporters(m, definitions, entry) if may_fail_alone else []
    routines += reporters
    uncalled = UncalledCode(m, definitions, sources.imports_playwright)
    if may_fail_alone:
        routines += uncalled.run_for_effects()
    summary = summary_with_tests(m, routines)
    summary.uses_playwright |= bool(reporters)
    if entry.role != "global" and not summary.tests and not may_fail_alone:
        # A helper is summarised for its sites alone. What it does counts where a spec loads it.
        summary = FileSummary(
            m.entry, modules=summary.modules, problems=summary.problems, fixtures=summary.fixtures
        )
    summary.sites = site_table(m, uncalled)
    summary.uses_playwright |= m.state(Usage).is_imported
    m.close()
    return summary


def summary_with_tests(m: Machine, routines: Sequence[Routine]) -> FileSummary:
    settle_fates(m)
    follow_moves(m, routines)
    mark_changed_sources(m, routines)
    matched = classify(routines, m.declarations.accesses, keeps_calls=m.declarations.keeps_calls)
    for effect in (effect for routine in routines for effect in routine.effects):
        if isinstance(effect, KeyedStore):
            m.state(Listing).mark(effect)
    settle_stores(m, routines)
    summary, declared = summary_of(m), m.state(DeclaredTests)
    summary.matched_declarations = matched
    names = {fixture.name for fixtures in declared.fixtures.values() for fixture in fixtures}
    summary.fixtures = sorted(names | {"*"} if m.state(Usage).has_foreign_fixtures else names)
    summary.groups, summary.tests = declared.groups, declared.tests
    summary.routines = [routine for routine in routines if routine.acts or routine.implied]
    return summary


def summary_of(m: Machine) -> FileSummary:
    unbuilt = (files for assignments in m.unbuilt for files in assignments.files.values())
    summary = FileSummary(
        m.entry, modules=sorted(set(m.modules).union(*unbuilt)), problems=sorted(m.problems)
    )
    summary.uses_playwright = m.state(Usage).is_imported
    summary.unfollowed = list(unfollowed_code(m))
    summary.assigned = sorted(assigned_variables(m))
    for function, file in m.called.items():
        summary.called.setdefault(file, []).append(function.start)
    return summary


def _run_global_hook(m: Machine) -> Routine:
    routine = Routine("run", Site(m.entry, 0, 0))
    with m.running(routine, "run"):
        m.phase = "setup"
        assume_awaited(call_back(m, default_export(m, m.entry), [m.known("FullConfig")], routine.site))
    return routine


def summarise_config(
    sources: ProjectSources, entry: Entry, read: Callable[[Machine], Setting]
) -> FileSummary:
    settings, reporter_variables = {}, {}
    for name, variables in ENVIRONMENTS.items():
        m = Machine(entry.path, sources, Catalog(entry.declarations), Declarations())
        environment(m).slots.update(variables)
        settings[name] = read(m)
        reporter_variables[name] = {
            variable: to_term(m, environment(m).slots[variable])
            for variable in sorted(assigned_variables(m))
            if variable.startswith(("PLAYWRIGHT_", "PWTEST_"))
        }
    summary = summary_of(m)
    summary.settings, summary.reporter_variables = settings, reporter_variables
    if any(setting.is_open or setting.fields is None for setting in settings.values()):
        summary.unfollowed += presets_of(m)
    if entry.role == "config":
        summary.uses_playwright = m.state(Configs).is_defined
    return summary
