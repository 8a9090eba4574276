"""One interpretation: its sources, its library, its observers and the values that it makes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol, TypeAlias, TypeVar

from pwlint import ir
from pwlint.declarations import Declarations
from pwlint.interpreter.outside_code import OutsideCode
from pwlint.interpreter.recorder import Recorder
from pwlint.interpreter.shared_variables import SharedVariables
from pwlint.interpreter.site_recorder import SiteRecorder
from pwlint.interpreter.sources import Assignments, Sources
from pwlint.interpreter.values import (
    Arr,
    Class,
    Closure,
    Foreign,
    Maybe,
    Module,
    Obj,
    Promise,
    Scope,
    Spanned,
    Store,
    Value,
)
from pwlint.source import Site
from pwlint.summary.effects import Effect, Region, RegionKind
from pwlint.summary.terms import DrawnKind, Hole, Op, Term

S = TypeVar("S")


class Library(Protocol):
    """What everything outside the project's source does. The interpreter names no library itself."""

    declared_names: frozenset[str]
    empty_is_false: bool
    can_defer_locators: bool
    operators: Mapping[str, Callable[[Machine, Sequence[Value], Spanned], Value]]
    """What a front end writes as a call of a name that no source can spell."""

    def declared(self, m: Machine, function: Closure, args: Sequence[Value], node: Spanned) -> Value:
        """A value that replaces the result of a project's function with one of the `declared_names`."""

    def fixture_value(self, m: Machine, name: str, value: Value) -> Value:
        """What to hand to the code that asks for this fixture. A rule may watch its calls."""

    def pending(self, m: Machine) -> Hashable:
        """What the routine has begun, as far as that changes a call."""

    def recent_paths(self, m: Machine, effects: int) -> Sequence[Term]:
        """The last paths of the routine's first `effects`. Whoever uses them notes `RECENT_PATHS`."""

    def package(self, m: Machine, specifier: str) -> Value: ...

    def global_value(self, m: Machine, name: str, module: Module) -> Value: ...

    def instance(self, m: Machine, specifier: str, path: Sequence[str]) -> Value: ...

    def member(self, m: Machine, owner: Foreign, key: Value) -> Value: ...

    def own_members(self, m: Machine, owner: Foreign) -> dict[str, Value]:
        """The members that a spread is known to copy."""

    def part(self, m: Machine, scalar: Term, key: Value) -> Value: ...

    def call(self, m: Machine, callee: Value, args: Sequence[Value], node: Spanned) -> Value: ...

    def method(self, m: Machine, owner: Value, key: str, args: Sequence[Value], node: Spanned) -> Value: ...

    def indexed(self, m: Machine, owner: Value, key: Hole | Op, node: Spanned) -> None: ...

    def threw(self, m: Machine, node: Spanned) -> None: ...

    def caught(self, tried: Sequence[Effect], *, may_rethrow: bool) -> None:
        """The effects of a `try` whose handler lets the code go on after some errors, or after all."""

    def awaited(self, m: Machine, value: Foreign, node: Spanned) -> Value: ...

    @property
    def builds_locator(self) -> Callable[[str], bool]: ...

    def compared(self, m: Machine, value: Foreign, constant: int) -> None: ...


class _States(dict[type, Any]):
    def __missing__(self, kind: type) -> Any:
        return self.setdefault(kind, kind())


class _StateOf(Protocol):
    def __call__(self, kind: type[S], /) -> S: ...


class Machine(Recorder):
    def __init__(self, entry: str, sources: Sources, library: Library, declarations: Declarations) -> None:
        super().__init__(entry)
        self.sources = sources
        self.library = library
        self.declarations = declarations
        # Each question to the sources notes all the files behind its answer, so it is asked only once.
        self.statements = cache(sources.statements)
        self.entries = cache(sources.entries)
        self.locate = cache(sources.locate)
        self.modules: dict[str, Module] = {}
        self.called: dict[ir.Function, str] = {}
        self.definitions: list[Closure | Class] | None = None
        """Collects what the entry file defines, when its uncalled functions are to be checked."""
        self.unbuilt: dict[Assignments[Any], Store] = {}
        """For each group of deferred constructions or functions, the first object that got them."""
        self.sites = SiteRecorder(declarations)
        self.shared = SharedVariables(self)
        self.outside = OutsideCode()
        self.open_loads = 0
        self._states = _States()
        self.state: _StateOf = self._states.__getitem__
        """What a part of the catalog or a runner remembers during this interpretation."""

    def forget_states(self, but: type) -> None:
        for kind in self._states.keys() - {but}:
            del self._states[kind]

    def close(self) -> None:
        """Most of what it holds is then freed at once, and need not wait for a collection of cycles."""
        vars(self).clear()

    def unknown(self) -> Foreign:
        self.heap.serial += 1
        return Foreign("", self.heap.serial, self.epoch)

    def known(self, name: str, owner: Value = None, args: Sequence[Value] | None = None) -> Foreign:
        self.heap.serial += 1
        source = owner.source if type(owner) is Foreign else None
        return Foreign(name, self.heap.serial, self.epoch, True, owner, "", args, source)

    def draw(self, kind: DrawnKind) -> Hole:
        """A module numbers its own random values, so that every spec that loads it names them alike."""
        epoch = self.epoch
        if epoch.lifetime == "module" and kind in ("random", "clock") and epoch.origin != self.entry:
            epoch.draws += 1
            return Hole(kind, "module", epoch.origin, epoch.draws)
        return Hole(kind, epoch.lifetime, self.entry, self.tick())

    def object(self, /, **slots: Value) -> Obj:
        return Obj(slots, self.heap.serial)

    def array(self, items: Sequence[Value], maybes: Sequence[Maybe] = ()) -> Arr:
        return Arr(items, self.heap.serial, maybes)

    def promise(self, value: Value, node: Spanned) -> Promise:
        return Promise(value, (self.file, node.start, node.end))

    def region(self, kind: RegionKind, node: Spanned, condition: Term = True) -> Region:
        self.heap.serial += 1
        region = Region(kind, self.heap.serial, Site(self.file, node.start, node.end), condition)
        if self.sites.is_thorough and kind in ("branch", "try", "catch"):
            self.sites.guards.choices[region.serial] = region.site, node
        return region

    def scope(self, parent: Scope) -> Scope:
        return Scope(parent, parent.module, self.heap.serial)

    @contextmanager
    def at_load_time(self, path: str) -> Iterator[None]:
        with self.heap.loading(), self.running(self.loading, "module", path):
            self.file, self.phase = path, "setup"
            self.open_loads += 1
            try:
                yield
            finally:
                self.open_loads -= 1


Evaluator: TypeAlias = Callable[[Machine, Any, Scope], Value]
Executor: TypeAlias = Callable[[Machine, Any, Scope], str | None]
EVALUATORS: dict[type, Evaluator] = {}
EXECUTORS: dict[type, Executor] = {}
"""Filled by the package, before any of its modules can be used."""


def evaluate(m: Machine, node: ir.Expr, scope: Scope) -> Value:
    return EVALUATORS[type(node)](m, node, scope)


def execute(m: Machine, body: Sequence[ir.Stmt], scope: Scope) -> str | None:
    """Gives the kind of jump that certainly ends the statements, if one does."""
    for statement in body:
        jump = EXECUTORS[type(statement)](m, statement, scope)
        if jump:
            if statement is not body[-1]:
                m.sites.pass_over(m, body[body.index(statement) + 1 :], scope)
            return jump
    return None
