"""Fixture definitions, from the plugins down to a test's class, and which of them a test needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pwlint import ir
from pwlint.catalog.python.decorators import unwrapped
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import read_variable, require
from pwlint.interpreter.values import Closure, Module, Obj, Value
from pwlint.runners.pytest.marks import FIXTURE
from pwlint.source import Site
from pwlint.summary.effects import NOWHERE

SCOPES = ("session", "package", "module", "class", "function")
_XUNIT = {
    "module": [("setup_module", "teardown_module"), ("setUpModule", "tearDownModule")],
    "class": [("setup_class", "teardown_class"), ("setUpClass", "tearDownClass")],
    "function": [
        ("setup_function", "teardown_function"),
        ("setup_method", "teardown_method"),
        ("setUp", "tearDown"),
    ],
}


@dataclass(eq=False)
class Fixture:
    """The suite's own has a `function`, or a pair of them around the test. A plugin's has `make`."""

    name: str
    scope: str = "function"
    needs: Sequence[str] = ()
    site: Site = NOWHERE
    function: Closure | None = None
    teardown: Closure | None = None
    make: Callable[[Machine, Mapping[str, Value]], Value] | None = None
    is_auto: bool = False
    params: Value = None
    ids: Value = None


def parameters_of(function: Closure) -> list[str]:
    params = unwrapped(function).node.params[bool(function.receives) :]
    wanted = (param.target for param in params if param.default is None and not param.is_rest)
    return [target.id for target in wanted if isinstance(target, ir.Name)]


def head_of(function: Closure) -> Site:
    function = unwrapped(function)
    return head_at(function.site.file, function.node)


def head_at(path: str, node: ir.Function | ir.Class) -> Site:
    """A definition up to its name, which is what a reader looks for."""
    keyword = "class" if isinstance(node, ir.Class) else "async def" if node.is_async else "def"
    return Site(path, node.start, node.start + len(f"{keyword} {node.name}".encode()))


def namespace(m: Machine, module: Module, seen: set[str] | None = None) -> dict[str, Value]:
    """A module's names, with those that it imports from the project."""
    seen = set() if seen is None else seen
    seen.add(module.path)
    names: dict[str, Value] = {}
    for specifier in module.code.star_exports:
        source = require(m, specifier, module.path)
        if isinstance(source, Module) and source.path not in seen:
            names |= namespace(m, source, seen)
    for entry in module.code.imports:
        if entry.name != "*" and m.sources.locate(entry.specifier, module.path):
            names[entry.local] = read_variable(m, entry.local, module.scope)
    return names | module.scope.slots


def fixtures_in(m: Machine, names: Mapping[str, Value], *, has_tests: bool) -> Iterator[Fixture]:
    functions = {name: value for name, value in names.items() if isinstance(value, Closure)}
    for scope, pairs in _XUNIT.items() if has_tests else ():
        for name, after in pairs:
            setup, teardown = functions.get(name), functions.get(after)
            if (first := setup or teardown) and FIXTURE not in first.slots:
                yield Fixture(f"*{name}", scope, (), head_of(first), setup, teardown, is_auto=True)
    for name, function in functions.items():
        if isinstance(settings := function.slots.get(FIXTURE), Obj):
            given, asked = settings.slots.get("name"), settings.slots.get("scope") or "function"
            # A scope that is worked out at run time is taken as the one that repeats least.
            scope = str(asked) if asked in SCOPES else "session"
            yield Fixture(
                given if isinstance(given, str) else name,
                scope,
                parameters_of(function),
                head_of(function),
                function,
                is_auto=settings.slots.get("autouse") is True,
                params=settings.slots.get("params"),
                ids=settings.slots.get("ids"),
            )


class Pool:
    """The fixtures in force for one test. A later definition overrides an earlier one."""

    def __init__(self, fixtures: Iterable[Fixture]) -> None:
        self.fixtures = list(fixtures)
        self._versions: dict[str, dict[object, Fixture]] = {}
        for fixture in self.fixtures:
            # A fixture that a test file imports from a conftest does not override itself.
            self._versions.setdefault(fixture.name, {}).setdefault(fixture.function or fixture, fixture)
        self._latest = {name: next(reversed(each.values())) for name, each in self._versions.items()}
        self.automatic = [
            name for name, each in self._versions.items() if any(one.is_auto for one in each.values())
        ]

    def find(self, name: str, asker: Fixture | None = None) -> Fixture | None:
        """A fixture that asks for its own name gets the one that it overrides."""
        if asker is None or asker.name != name:
            return self._latest.get(name)
        versions = list(self._versions.get(name, {}).values())
        if asker in versions:
            versions = versions[: versions.index(asker)]
        return versions[-1] if versions else None

    def in_order(self, names: Iterable[str], given: Iterable[str] = ()) -> list[Fixture]:
        """What to set up: the widest first, and each after those it needs. `given` names replace fixtures."""
        order: dict[Fixture, None] = {}
        entered: set[Fixture] = set()
        replaced = set(given)

        def add(name: str, asker: Fixture | None) -> None:
            fixture = None if name in replaced else self.find(name, asker)
            if fixture is not None and fixture not in entered:
                entered.add(fixture)
                for needed in fixture.needs:
                    add(needed, fixture)
                order[fixture] = None

        for name in names:
            add(name, None)
        return sorted(order, key=lambda fixture: SCOPES.index(fixture.scope))
