"""Running what was collected: the run's hooks, the wide fixtures, and then each test."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby

from pwlint.catalog.clients import Exchanges
from pwlint.catalog.python.decorators import unwrapped
from pwlint.catalog.python.generators import drive, is_generator
from pwlint.catalog.working_folder import follow_moves
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Closure, Keywords, Native, Obj, Value
from pwlint.runners.leftovers import Assignments, enter_group, forgetting, leave_to_other_groups
from pwlint.runners.pytest import context, patching  # noqa: F401 - has handlers
from pwlint.runners.pytest.collection import Collection, Item
from pwlint.runners.pytest.fixtures import Fixture, head_of, parameters_of
from pwlint.runners.pytest.marks import show_marks
from pwlint.runners.pytest.plugins import BROWSER_NAME, CONTEXT_MARK, LIVE_SERVER
from pwlint.runners.pytest.setup import Attempt
from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, Phase, RecordEffect
from pwlint.summary.events import Navigation, PageEvent, Query, Request
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Hole
from pwlint.summary.urls import split_url

_AROUND_THE_RUN: dict[str, Phase] = {
    "pytest_configure": "setup",
    "pytest_sessionstart": "setup",
    "pytest_sessionfinish": "teardown",
    "pytest_unconfigure": "teardown",
}
_AFTER_A_TEST = ("pytest_runtest_makereport", "pytest_exception_interact", "pytest_runtest_teardown")
_MOST_WIDE_FIXTURES = 150

_Users = tuple[Fixture, Hashable, list[int]]


class Session:
    def __init__(self, m: Machine, collection: Collection) -> None:
        self.m = m
        self.collection = collection
        self.routines: list[Routine] = []
        self._wide_values: dict[Hashable, Value] = {}
        self._wide_keys: dict[Item, list[tuple[Fixture, Hashable]]] = {}
        self._keys: dict[tuple[Item, Fixture], Hashable] = {}

    def run(self) -> list[Routine]:
        everything = list(range(len(self.collection.items)))
        if everything:
            self._run_hooks_of_the_run(everything)
            self._within(self._users(everything, ("session", "package", "module")), self._run_classes)
        follow_moves(self.m, self.routines)
        return self.routines

    def _routine(self, routine: Routine) -> Routine:
        self.routines.append(routine)
        return routine

    def _call_hook(self, attempt: Attempt, hook: Closure, phase: Phase) -> None:
        m, site = self.m, head_of(hook)
        known = {"item": attempt.node, "node": attempt.node}
        known |= {"config": m.known("py.config"), "session": m.known("py.session")}
        args = Keywords({name: known.get(name) or m.unknown() for name in parameters_of(hook)}, m.heap.serial)
        with m.apart():
            if is_generator(result := attempt.call(hook, [args], site, phase)):
                drive(m, result, Native(lambda args, node: m.unknown()), site)

    def _run_hooks_of_the_run(self, tests: list[int]) -> None:
        """The controller calls them, and so does each of its workers."""
        m, attempt = self.m, self._attempt(self.collection.items[0], is_test=False)
        for name, hook in self.collection.hooks(*_AROUND_THE_RUN):
            call, site = partial(self._call_hook, attempt, hook, _AROUND_THE_RUN[name]), head_of(hook)
            context.become(m, False)
            with m.running(self._routine(Routine("run", site)), "run"):
                call()
            context.become(m, True)
            with m.running(self._routine(Routine("worker", site, tests, is_per_project=False)), "worker"):
                call()
                only_in_workers = m.region("branch", site, context.DISTRIBUTED)
                for effect in m.routine.effects:
                    effect.regions = (only_in_workers, *effect.regions)
        context.become(m, context.DISTRIBUTED)

    def _key(self, item: Item, fixture: Fixture) -> Hashable:
        """Equal for two tests that share one value of a wide fixture."""
        if (item, fixture) not in self._keys:
            self._keys[item, fixture] = fixture
            needed = (item.pool.find(name, fixture) for name in fixture.needs)
            self._keys[item, fixture] = (
                fixture,
                item.cls if fixture.scope == "class" else None,
                item.parameters.indirect.get(fixture.name),
                *(item.parameters.direct.get(name) for name in fixture.needs),
                *(hash(self._key(item, each)) for each in needed if each),
            )
        return self._keys[item, fixture]

    def _users(self, tests: Sequence[int], scopes: Sequence[str]) -> list[_Users]:
        users: dict[Hashable, _Users] = {}
        for index in tests:
            item = self.collection.items[index]
            for fixture in item.fixtures:
                if fixture.scope in scopes:
                    key = self._key(item, fixture)
                    users.setdefault(key, (fixture, key, []))[2].append(index)
        if len(users) > _MOST_WIDE_FIXTURES:
            reason = f"the tests share more than {_MOST_WIDE_FIXTURES} fixtures"
            self.m.give_up(Site(self.m.entry, 0, 0), reason)
        return sorted(users.values(), key=lambda each: scopes.index(each[0].scope))[:_MOST_WIDE_FIXTURES]

    def _within(self, fixtures: list[_Users], body: Callable[[], None]) -> None:
        if not fixtures:
            body()
            return
        fixture, key, tests = fixtures[0]
        item = self.collection.items[tests[0]]
        routine = Routine(
            "worker" if fixture.scope in ("session", "package") else "group", fixture.site, tests
        )
        routine.is_per_project = BROWSER_NAME in item.pool.in_order([fixture.name])
        prepared: Assignments = {}

        def rest() -> None:
            self._wide_values[key] = attempt.values[fixture]
            if fixture.scope == "class":
                prepared.update(enter_group(self.m))
            self._within(fixtures[1:], body)

        with self.m.running(self._routine(routine), "worker" if routine.kind == "worker" else "job"):
            attempt = self._attempt(item, is_test=False)
            attempt.set_up(fixture, rest)
        leave_to_other_groups(self.m, prepared, tests[0])
        for index in tests:
            self.collection.tests[index].skip_when += routine.skip_when

    def _attempt(self, item: Item, *, is_test: bool) -> Attempt:
        m = self.m
        browser = Hole("project") if BROWSER_NAME in item.fixtures else ""
        instance = Obj({}, m.tick(), item.cls)
        instance.is_open = True
        attempt = Attempt(m, item, context.node(m, item.name, browser), instance if is_test else item.cls)
        attempt.node.slots.update(cls=item.cls, instance=instance if item.cls else None)
        show_marks(m, attempt.node, item.marks)
        attempt.given = dict(item.parameters.direct)
        marked = (split(mark.args)[1] for mark in item.marks if mark.name == "browser_context_args")
        attempt.given[CONTEXT_MARK] = next(marked, None)
        attempt.values.update(self._shared_values(item))
        base_url = item.pool.find("base_url")
        m.state(Exchanges).options["baseURL"] = attempt.values.get(base_url) if base_url else None
        return attempt

    def _shared_values(self, item: Item) -> Iterator[tuple[Fixture, Value]]:
        if item not in self._wide_keys:
            wide = (fixture for fixture in item.fixtures if fixture.scope != "function")
            self._wide_keys[item] = [(fixture, self._key(item, fixture)) for fixture in wide]
        return (
            (fixture, self._wide_values[key])
            for fixture, key in self._wide_keys[item]
            if key in self._wide_values
        )

    def _run_classes(self) -> None:
        items = self.collection.items
        for _, together in groupby(range(len(items)), key=lambda index: items[index].cls):
            tests = list(together)
            self._within(self._users(tests, ("class",)), partial(self._run_tests, tests))

    def _run_tests(self, tests: list[int]) -> None:
        m = self.m
        for index in tests:
            test, item = self.collection.tests[index], self.collection.items[index]
            is_skipped = any(each is True for each in (*test.skip_when, *self.collection.groups[0].skip_when))
            routine = self._routine(Routine("test", test.site, [index]))
            with m.running(routine, "attempt"), forgetting(m, index, is_skipped):
                attempt = self._attempt(item, is_test=True)
                for _, hook in self.collection.hooks("pytest_runtest_setup"):
                    self._call_hook(attempt, hook, "setup")
                self._set_up(attempt, [each for each in item.fixtures if each not in attempt.values])
            test.skip_when += routine.skip_when
            if item.has_test_database:
                routine.effects[:] = [each for each in routine.effects if not _is_rolled_back(each, item)]

    def _set_up(self, attempt: Attempt, fixtures: list[Fixture]) -> None:
        if fixtures:
            attempt.set_up(fixtures[0], partial(self._set_up, attempt, fixtures[1:]))
            return
        m, item, site = self.m, attempt.item, self.m.routine.site
        named = {fixture.name: value for fixture, value in attempt.values.items()}
        attempt.node.slots["funcargs"] = Obj({**named, **item.parameters.direct}, m.heap.serial)
        finalisers: list[Value] = []
        checks = m.sites.checks
        with m.apart():
            attempt.call(
                item.function,
                [attempt.arguments(parameters_of(item.function), None, finalisers)],
                site,
                "body",
            )
        if m.sites.is_thorough:
            m.sites.note_test(site, unwrapped(item.function).site, m.sites.checks > checks)
        for _, hook in self.collection.hooks(*_AFTER_A_TEST):
            self._call_hook(attempt, hook, "teardown")
        attempt.finalise(finalisers, site)


def _is_rolled_back(effect: AnyEffect, item: Item) -> bool:
    if isinstance(effect, Query) and effect.channel == "database":
        return True
    if isinstance(effect, (Request, Navigation)):
        host = split_url(effect.url, effect.base)[0]
    else:
        host = getattr(effect, "host", getattr(effect, "base", None))
    is_local = isinstance(effect, (RecordEffect, Request, Query, PageEvent)) and not (
        isinstance(host, str) and host
    )
    return is_local and LIVE_SERVER in item.fixtures
