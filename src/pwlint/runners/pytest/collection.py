"""Collecting a file: its conftests and plugins, and then its tests, each with its fixtures and marks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from pwlint.catalog.python.classes import foreign_bases, is_test_case
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.expressions import condition_term
from pwlint.interpreter.loops import report_long_table
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import load
from pwlint.interpreter.values import Arr, Closure, LinearClass, Module, Value
from pwlint.runners.pytest import parameters
from pwlint.runners.pytest.collection_hooks import added_marks, adds_marks, first_result, generated_marks
from pwlint.runners.pytest.fixtures import (
    Fixture,
    Pool,
    fixtures_in,
    head_at,
    head_of,
    namespace,
    parameters_of,
)
from pwlint.runners.pytest.marks import FIXTURE, Mark, marks_on
from pwlint.runners.pytest.parameters import ParameterSet
from pwlint.runners.pytest.plugins import BROWSER_NAME, DJANGO, PLAYWRIGHT, PYTEST
from pwlint.runners.pytest.skips import note_skip
from pwlint.runners.sources import ProjectSources
from pwlint.source import Problem, Site
from pwlint.summary.effects import NOWHERE
from pwlint.summary.file_summary import Group, Test
from pwlint.summary.operators import apply, both
from pwlint.summary.python_names import SKIP_MARK
from pwlint.summary.terms import Hole, Term, concat
from pwlint.workspace.paths import ancestors, join, parent

_BROWSER_FIXTURES = frozenset({"page", "context", "new_context", "browser", "browser_type"})
_GENERATE = "pytest_generate_tests"
_DEEPEST_CLASS = 5


@dataclass(eq=False)
class Item:
    """One test, with what the summary does not keep. `fixtures` are in the order of their set-up."""

    name: str
    function: Closure
    cls: LinearClass | None
    pool: Pool
    fixtures: list[Fixture]
    parameters: ParameterSet
    marks: list[Mark]

    @property
    def has_test_database(self) -> bool:
        """Whether Django gives each worker a database of its own, and empties it after the test."""
        bases = foreign_bases(self.cls) if self.cls else []
        return (
            any(fixture in DJANGO for fixture in self.fixtures)
            or any(mark.name == "django_db" for mark in self.marks)
            or any(base.package.startswith("django") for base in bases)
        )


class Collection:
    def __init__(self, m: Machine, sources: ProjectSources) -> None:
        self.m = m
        self.config = sources.python.configs.for_folder(parent(m.entry))
        self.groups = [Group("", Site(m.entry, 0, 0))]
        self.tests: list[Test] = []
        self.items: list[Item] = []
        self._seen: set[str] = set()
        self.plugins = {each.path: namespace(m, each) for each in self._load_plugins(sources)}
        """The names in each conftest and plugin, outermost first."""
        self.fixtures = [
            each for names in self.plugins.values() for each in fixtures_in(m, names, has_tests=False)
        ]
        self._generators = [hook for _, hook in self.hooks(_GENERATE)]
        self._markers = [hook for _, hook in self.hooks("pytest_collection_modifyitems") if adds_marks(hook)]

    def _load_plugins(self, sources: ProjectSources) -> Iterator[Module]:
        options, top = self.config["addopts"], self.config.folder
        for flag, name in pairwise(options):
            yield from self._plugin(name, join(top, "conftest.py")) if flag == "-p" else ()
        folders = [each for each in ancestors(parent(self.m.entry)) if top in ancestors(each)]
        for path in (join(folder, "conftest.py") for folder in reversed(folders)):
            if sources.workspace.is_file(path):
                yield from self._with_its_plugins(load(self.m, path))

    def _plugin(self, name: Value, importer: str) -> Iterator[Module]:
        path = self.m.sources.locate(name, importer) if isinstance(name, str) else None
        if path and path not in self._seen:
            self._seen.add(path)
            yield from self._with_its_plugins(load(self.m, path))

    def _with_its_plugins(self, module: Module) -> Iterator[Module]:
        listed = module.scope.slots.get("pytest_plugins")
        for name in listed.values() if isinstance(listed, Arr) else [listed]:
            yield from self._plugin(name, module.path)
        yield module

    def collect(self) -> None:
        m = self.m
        module = load(m, m.entry)
        self.groups[0].skip_when = [*m.loading.skip_when, *[True] * self._is_ignored()]
        if isinstance(own_hook := module.scope.slots.get(_GENERATE), Closure):
            self._generators.append(own_hook)
        with m.at_load_time(m.entry):
            for plugin in list(self._with_its_plugins(module))[:-1]:
                self.fixtures += fixtures_in(m, namespace(m, plugin), has_tests=False)
            outer = [*PYTEST, *DJANGO, *PLAYWRIGHT, *self.fixtures]
            self._collect(namespace(m, module), None, 0, outer, marks_on(m, module.scope))

    def _is_ignored(self) -> bool:
        """An ignored folder is still collected when a command names it, so only this file's name counts."""
        for path, names in self.plugins.items():
            for listed in map(names.get, ("collect_ignore", "collect_ignore_glob")):
                patterns = (
                    listed.items
                    if isinstance(listed, Arr) and listed not in self.m.heap.may_be_absent
                    else ()
                )
                if any(
                    isinstance(each, str) and fnmatchcase(self.m.entry, join(parent(path), each))
                    for each in patterns
                ):
                    return True
        return False

    def auto_workers(self) -> Term:
        return first_result(self.m, [hook for _, hook in self.hooks("pytest_xdist_auto_num_workers")])

    def hooks(self, *names: str) -> list[tuple[str, Closure]]:
        found = ((name, plugin.get(name)) for name in names for plugin in self.plugins.values())
        return list(dict.fromkeys((name, hook) for name, hook in found if isinstance(hook, Closure)))

    def _collect(
        self,
        names: Mapping[str, Value],
        cls: LinearClass | None,
        group: int,
        outer: list[Fixture],
        marks: list[Mark],
    ) -> None:
        own = list(fixtures_in(self.m, names, has_tests=True))
        self.fixtures += own
        pool = Pool([*outer, *own])
        for name, value in names.items():
            if isinstance(value, Closure) and FIXTURE not in value.slots:
                if (
                    self.config.collects("python_functions", name)
                    and value.slots.get("__test__") is not False
                ):
                    self._add_function(name, value, cls, group, pool, [*marks_on(self.m, value), *marks])
            elif isinstance(value, LinearClass) and self._is_test_class(name, value, group):
                head = head_at(value.scope.module.path, value.node)
                self.groups.append(Group(name, head, parent=group))
                members = {key: member for each in value.order[::-1] for key, member in each.slots.items()}
                inherited = [mark for each in value.order for mark in marks_on(self.m, each)]
                self._collect(members, value, len(self.groups) - 1, pool.fixtures, [*inherited, *marks])

    def _is_test_class(self, name: str, cls: LinearClass, group: int | None) -> bool:
        depth = 0
        while group is not None:
            group, depth = self.groups[group].parent, depth + 1
        is_named = self.config.collects("python_classes", name) and not cls.method("__init__")
        is_collected = (is_test_case(cls) or is_named) and cls.slots.get("__test__") is not False
        if is_collected and depth >= _DEEPEST_CLASS:
            self.m.give_up(Site(self.m.entry, 0, 0), f"test classes nest more than {_DEEPEST_CLASS - 1} deep")
        return is_collected and depth < _DEEPEST_CLASS

    def _add_function(
        self, name: str, function: Closure, cls: LinearClass | None, group: int, pool: Pool, marks: list[Mark]
    ) -> None:
        m, site = self.m, head_of(function)
        used = [
            each
            for mark in marks
            if mark.name == "usefixtures"
            for each in mark.args
            if isinstance(each, str)
        ]
        wanted = [*pool.automatic, *self.config["usefixtures"], *used, *parameters_of(function)]
        reached = [*wanted, *(needed for each in pool.in_order(wanted) for needed in each.needs)]
        generated = generated_marks(m, self._generators, name, reached)
        marks = [*marks, *added_marks(m, self._markers, marks, reached)]
        axes = [parameters.of_mark(m, mark) for mark in (*generated, *marks) if mark.name == "parametrize"]
        first = next(parameters.combinations(axes), ParameterSet())
        fixtures = pool.in_order(wanted, first.direct)
        if any(each.name in _BROWSER_FIXTURES for each in fixtures):
            fixtures = pool.in_order([*wanted, "browser_name"], first.direct)
        varied = (each for each in fixtures if each.params is not None and each.name not in first.indirect)
        axes = [*(parameters.of_fixture(m, each) for each in varied), *axes]
        sets, most = list(parameters.combinations(axes)), parameters.most_sets(axes)
        if len(sets) > most:
            message = f"this test has more than {most:,} parameter sets; the rest of them were not followed"
            m.problems.add(Problem(site, "limit", message))
        for each in sets[:most] or [ParameterSet(marks=[Mark("skip", (), NOWHERE)])]:
            test = Test(each.title(name), site, group=group, regions=each.regions, titled_at=each.site)
            report_long_table(m, site, each.regions)
            test.is_per_project = BROWSER_NAME in fixtures
            self._apply_marks(test, [*each.marks, *marks])
            self.tests.append(test)
            self.items.append(Item(name, function, cls, pool, fixtures, each, [*each.marks, *marks]))

    def _apply_marks(self, test: Test, marks: list[Mark]) -> None:
        m = self.m
        test.affinity = _group_name(m, marks)
        for mark in reversed(marks):
            test.tags.append(f"@{mark.name}")
            if (condition := both(mark.condition, _skips_when(m, mark))) is not False:
                test.skip_when.append(condition)
            if mark.name in ("skip", "skipif") and mark.site != NOWHERE:
                note_skip(m, mark.site, SKIP_MARK, is_conditional=condition is not True)
            if mark.name == "flaky":
                reruns = mark.argument(0, "reruns")
                test.retries = reruns if isinstance(reruns, int) else 1


def _group_name(m: Machine, marks: list[Mark]) -> Term:
    """xdist joins all of a test's groups into one name."""
    names = {
        to_term(m, mark.argument(0, "name") or "default") for mark in marks if mark.name == "xdist_group"
    }
    parts = [part for name in sorted(names, key=str) for part in ("_", name)]
    return concat(parts[1:]) if parts else None


def _skips_when(m: Machine, mark: Mark) -> Term:
    match mark.name:
        case "skip":
            return True
        case "skipif":
            condition = mark.argument(0, "condition")
            return m.draw("unknown") if isinstance(condition, str) else condition_term(m, condition)
        case "xfail":
            return mark.argument(1, "run") is False and mark.argument(0, "condition") is None
        case "skip_browser" | "only_browser":
            return apply(
                "==" if mark.name == "skip_browser" else "!=",
                Hole("project"),
                to_term(m, mark.argument(0, "name")),
            )
    return False
