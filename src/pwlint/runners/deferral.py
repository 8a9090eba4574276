"""Which assignments of a module, a constructor or a literal can wait until their values are read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from pwlint import ir
from pwlint.interpreter.sources import Assignments, Outline, Part, Sources
from pwlint.runners import definitions
from pwlint.runners.definitions import Inputs, is_constant
from pwlint.workspace.files import Workspace
from pwlint.workspace.memo import Memo

Item = TypeVar("Item")

_FEWEST_DEFERRED = 3
"""Fewer values are made faster than they are deferred, unless one of them loads a module."""
_DEEPEST_EXPORT = 30


class _Module(NamedTuple):
    outline: Outline
    definitions: Mapping[str, ir.Expr | ir.Block]
    only_defines: bool
    required: Mapping[str, tuple[str, str]]


class _PlainClass(NamedTuple):
    """A class whose construction from pages and scalars does nothing but fill the instance.

    `files` are the modules that this loads, and `members` those of the instance that are plain values.
    """

    files: frozenset[str]
    members: frozenset[str]


class Deferral:
    def __init__(self, workspace: Workspace, sources: Sources) -> None:
        self._sources = sources
        self._module = Memo(workspace, self._read_module)
        self._class = Memo(workspace, self._read_class)
        self._open_classes: set[tuple[str, str]] = set()
        self.statements = Memo(workspace, self._read_statements)
        self.entries = Memo(workspace, self._read_entries)

    def outline(self, path: str) -> Outline:
        return self._module(path).outline

    def _read_module(self, path: str) -> _Module:
        sources, code = self._sources, self._sources.code(path)
        locate = cache(lambda specifier: sources.locate(specifier, path))
        targets = ((each, locate(each.specifier)) for each in code.imports if not each.is_type)
        preloads = [
            file for each, file in targets if file and (not each.name or sources.acts_when_loaded(file))
        ]
        steps: list[ir.Stmt | Assignments[ir.Stmt]] = []
        defined: dict[str, ir.Expr | ir.Block] = {}
        only_defines = not preloads and not code.problems
        for statement in code.body:
            if found := definitions.definition(statement, path.endswith(".py")):
                if not steps or not isinstance(last := steps[-1], Assignments):
                    steps.append(last := Assignments())
                last.written.append(statement)
                defined[found[0]] = last.values[found[0]] = found[1]
            elif not (isinstance(statement, ir.Evaluate) and isinstance(statement.value, ir.Const)):
                steps.append(statement)
                only_defines &= isinstance(statement, ir.DeclareType)
        outline = Outline({each.local: each for each in code.imports}, preloads, steps)
        required = {name: source for each in code.body for name, source in definitions.required(each).items()}
        return _Module(outline, defined, only_defines, required)

    def _read_statements(self, path: str, constructor: ir.Function) -> list[ir.Stmt | Assignments[ir.Stmt]]:
        receiver = definitions.receiver_of(constructor)
        pairs = [(each, definitions.assigned_member(each, receiver)) for each in constructor.body]
        return list(self._grouped(path, receiver, pairs))

    def _read_entries(self, path: str, owner: ir.Class | ir.ObjectLiteral) -> list[Part | Assignments[Part]]:
        is_class = isinstance(owner, ir.Class)

        def assigned(entry: Part) -> tuple[str, ir.Expr] | None:
            # A field with no value leaves what the constructor has put there.
            if isinstance(entry, ir.Spread) or (is_class and isinstance(entry.value, ir.Const)):
                return None
            return (entry.key, entry.value) if isinstance(entry.key, str) and not entry.is_getter else None

        entries: Sequence[Part] = owner.fields if isinstance(owner, ir.Class) else owner.entries
        pairs = [(each, assigned(each)) for each in entries]
        return list(self._grouped(path, "this", pairs, allows_functions=not is_class))

    def _grouped(
        self,
        path: str,
        receiver: str,
        items: Sequence[tuple[Item, tuple[str, ir.Expr] | None]],
        allows_functions: bool = False,
    ) -> Iterator[Item | Assignments[Item]]:
        """Each item comes with the key and the value that it assigns, if it is an assignment."""
        module = self._module(path)
        group = Assignments[Item](receiver)
        for item, pair in items:
            key, value = pair or ("", ir.Opaque([]))
            inputs = Inputs(receiver)
            files = self._files_to_make(path, value, inputs)
            has_functions = allows_functions and is_constant(value, True) and not is_constant(value)
            if any(name in module.definitions or name in module.outline.imports for name in inputs.variables):
                files = None
            can_wait = has_functions or files is not None
            # A function sees its variables as they change, and any other value as they are now.
            is_mixed = group.builds_locators if has_functions else group.functions and not is_constant(value)
            if not can_wait or is_mixed or not group.values.keys().isdisjoint([key, *inputs.members]):
                yield from _if_worth_it(group)
                group = Assignments(receiver)
            if not can_wait:
                yield item
                continue
            group.written.append(item)
            group.values[key] = value
            if has_functions:
                group.functions.append(key)
                group.has_closures = True
            elif isinstance(value, ir.Const):
                group.constants[key] = value.value
            elif not is_constant(value):
                group.builds_locators = True
                group.variables = tuple(dict.fromkeys([*group.variables, *inputs.variables]))
                group.members = tuple(dict.fromkeys([*group.members, *inputs.members]))
            if files:
                group.files[key] = files
        yield from _if_worth_it(group)

    def _files_to_make(self, path: str, value: ir.Expr, inputs: Inputs) -> frozenset[str] | None:
        """None if the value cannot wait. No scalar waits, since those are read without a name."""
        if isinstance(value, (ir.Const, ir.ObjectLiteral, ir.ArrayLiteral)):
            return frozenset() if is_constant(value) else None
        if isinstance(value, ir.Call) and isinstance(value.callee, ir.Name):
            made = self._class(path, value.callee.id) if all(map(inputs.add, value.args)) else None
            return made.files if made else None
        is_locator = isinstance(value, ir.Call) or (
            isinstance(value, ir.Member) and isinstance(value.owner, ir.Call)
        )
        return frozenset() if is_locator and inputs.add(value) else None

    def _read_class(self, path: str, name: str) -> _PlainClass | None:
        module = self._module(path)
        if (path, name) in self._open_classes:
            return None
        self._open_classes.add((path, name))
        try:
            if name in module.definitions:
                parts = definitions.class_parts(module.definitions[name])
                return self._constructed(path, parts) if parts else None
            if name in module.required:
                return self._required(path, *module.required[name])
            entry = module.outline.imports.get(name)
            return self._exported(self._sources.locate(entry.specifier, path), entry.name) if entry else None
        finally:
            self._open_classes.remove((path, name))

    def _required(self, importer: str, specifier: str, member: str) -> _PlainClass | None:
        """`require` has loaded the module already, so it may do more than define."""
        path = self._sources.locate(specifier, importer)
        local = path and definitions.commonjs_exports(self._sources.code(path).body).get(member)
        return self._class(path, local) if path and local else None

    def _exported(self, path: str | None, name: str, depth: int = 0) -> _PlainClass | None:
        if path is None or depth > _DEEPEST_EXPORT or not self._module(path).only_defines:
            return None
        if local := self._sources.code(path).exports.get(name):
            found = self._class(path, local)
        else:
            specifier = next(self._sources.star_sources(path, name), None)
            found = (
                self._exported(self._sources.locate(specifier, path), name, depth + 1) if specifier else None
            )
        return _PlainClass(found.files | {path}, found.members) if found else None

    def _constructed(self, path: str, parts: definitions.ClassParts) -> _PlainClass | None:
        files, members = {path}, set[str]()
        for name in parts.bases:
            base = self._class(path, name.id) if isinstance(name, ir.Name) else None
            if base is None:
                return None
            files, members = files | base.files, members | base.members
        constructor = parts.constructor or ir.Function("", [], [], 0, 0)
        if not isinstance(constructor, ir.Function) or (variables := _parameters(constructor)) is None:
            return None
        inputs = Inputs(definitions.receiver_of(constructor))
        assigned = [(each.key, each.value) for each in parts.fields]
        for statement in constructor.body:
            match statement:
                case ir.Declare(ir.Name(local), value) | ir.Evaluate(ir.Assign(ir.Name(local), value, op="")):
                    is_local = isinstance(statement, ir.Declare) or local in constructor.variables
                    if not is_local or value is None or not inputs.add(value):
                        return None
                    variables.add(local)
                case ir.Evaluate(ir.Const()):
                    pass
                case _ if pair := definitions.assigned_member(statement, inputs.receiver):
                    assigned.append(pair)
                case _:
                    arguments = definitions.base_arguments(statement)
                    if arguments is None or not all(map(inputs.add, arguments)):
                        return None
        others = set(parts.methods)
        for key, value in assigned:
            if not isinstance(key, str):
                return None
            if inputs.add(value):
                members.add(key)
            elif (needed := self._files_to_make(path, value, inputs)) is not None:
                files |= needed
                others.add(key)
            else:
                return None
        members -= others
        is_plain = inputs.variables.keys() <= variables and inputs.members.keys() <= members
        return _PlainClass(frozenset(files), frozenset(members)) if is_plain else None


def _parameters(function: ir.Function) -> set[str] | None:
    """None if binding them could run code."""
    simple = {
        each.target.id
        for each in function.params
        if isinstance(each.target, ir.Name)
        and not each.is_rest
        and (each.default is None or isinstance(each.default, ir.Const))
    }
    return simple if len(simple) == len(function.params) else None


def _if_worth_it(group: Assignments[Item]) -> Sequence[Item | Assignments[Item]]:
    deferred = group.values.keys() - group.constants.keys()
    return [group] if group.files or len(deferred) >= _FEWEST_DEFERRED else group.written
