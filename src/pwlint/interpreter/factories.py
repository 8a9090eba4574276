"""Functions that only return an object of functions, locators and other such objects.

A suite may gather all its locators this way, and call the outermost function in every helper.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pwlint import ir
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import read_variable
from pwlint.interpreter.sources import Assignments
from pwlint.interpreter.syntax import assigned_names, walk
from pwlint.interpreter.values import Closure, Scope

_DEEPEST_FACTORY = 5


class Factories(dict[ir.ObjectLiteral, Assignments[Any] | None]):
    """For each long literal that has been built, its members if all of them can wait from now on.

    The first object is made in full, so its modules are loaded and its functions count as seen.
    """


class _Factory(NamedTuple):
    """`callees` are the functions that it passes its parameters to."""

    members: Assignments[Any] | None
    callees: list[str]


def members_that_can_wait(m: Machine, literal: ir.ObjectLiteral, scope: Scope) -> Assignments[Any] | None:
    function, top = m.frame.function, scope.module.scope
    if function is None or scope.parent is not top or _returned(function) is not literal:
        return None
    factory = _read(function, m.library.builds_locator)
    # Without such calls, its members wait as those of any other literal do.
    if factory and factory.callees and _calls_only_factories(m, function, top, _DEEPEST_FACTORY):
        return factory.members
    return None


def _calls_only_factories(m: Machine, function: ir.Function, top: Scope, depth: int) -> bool:
    factory = _read(function, m.library.builds_locator)
    if factory is None or not factory.callees:
        return factory is not None
    reassigned = {name for statement in top.module.code.body for name in assigned_names(statement)}
    if not depth or not reassigned.isdisjoint(factory.callees):
        return False
    return all(
        type(callee) is Closure
        and callee.scope.parent is None
        and callee.node.name not in m.library.declared_names
        and _calls_only_factories(m, callee.node, callee.scope, depth - 1)
        for callee in (read_variable(m, name, top) for name in factory.callees)
    )


def _returned(function: ir.Function) -> ir.ObjectLiteral | None:
    match function.body:
        case [*_, ir.Return(ir.ObjectLiteral() as literal)]:
            return None if function.is_async or function.is_generator else literal
    return None


@lru_cache(1024)
def _read(function: ir.Function, builds_locator: Callable[[str], bool]) -> _Factory | None:
    literal = _returned(function)
    params = tuple(
        param.target.id for param in function.params if type(param.target) is ir.Name and not param.default
    )
    if literal is None or len(params) < len(function.params):
        return None
    if any(type(node) is ir.Assign and type(node.target) is not ir.Member for node in walk(function.body)):
        return None  # A variable may have changed by the time that a member is made.
    reader = _Reader(builds_locator, set(params), set(params), [])
    if not reader.body_can_wait(function):
        return None
    members = Assignments[Any](variables=params, builds_locators=True, has_closures=True)
    for entry in literal.entries:
        # No scalar waits, since those are read without a name.
        if type(entry) is not ir.Entry or type(entry.value) in (ir.Name, ir.Template):
            return _Factory(None, reader.callees)
        members.values[str(entry.key)] = entry.value
    members.constants = {key: node.value for key, node in members.values.items() if type(node) is ir.Const}
    return _Factory(members, reader.callees)


class _Reader(NamedTuple):
    """`variables` are the function's own, and the `plain` ones hold what its parameters may hold."""

    builds_locator: Callable[[str], bool]
    variables: set[str]
    plain: set[str]
    callees: list[str]

    def body_can_wait(self, function: ir.Function) -> bool:
        literal, first = _returned(function), len(self.callees)
        for statement in function.body[:-1]:
            match statement:
                case ir.Declare(ir.Name(name), value) if value and name not in self.variables:
                    if not self._can_wait(value):
                        return False
                    self.plain.update([name] if self._is_plain(value) else ())
                    self.variables.add(name)
                case _:
                    return False
        return bool(literal and self._can_wait(literal)) and self.variables.isdisjoint(self.callees[first:])

    def _can_wait(self, node: ir.Node) -> bool:
        match node:
            case ir.Function():
                return True
            case ir.Name(name):
                return name in self.variables
            case ir.ObjectLiteral(entries):
                return all(map(self._can_wait, entries))
            case ir.Entry(str(), value, is_getter=False) | ir.Spread(ir.Call() as value):
                return self._can_wait(value)
            case ir.Call(ir.Name(name), args, constructs=False):
                self.callees.append(name)
                return all(map(self._is_plain, args))
            case ir.Call(ir.Function(params=[]) as called, [], constructs=False):
                return self._replace(variables={*self.variables}, plain={*self.plain}).body_can_wait(called)
        return self._is_plain(node)

    def _is_plain(self, node: ir.Node) -> bool:
        """Whether it is a scalar or a locator, if the parameters are."""
        match node:
            case ir.Const() | ir.Regex():
                return True
            case ir.Name(name):
                return name in self.plain
            case ir.Template(parts):
                return all(map(self._is_plain, parts))
            case ir.Call(ir.Member(owner, str(key)), args, constructs=False) if self.builds_locator(key):
                return self._is_plain(owner) and all(map(self._is_option, args))
        return False

    def _is_option(self, node: ir.Node) -> bool:
        match node:
            case ir.ObjectLiteral(entries):
                return all(map(self._is_option, entries))
            case ir.Entry(str(), value):
                return self._is_plain(value)
        return self._is_plain(node)
