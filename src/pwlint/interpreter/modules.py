"""Loading modules and linking their names. A module loads when one of its names is first used."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint import ir
from pwlint.interpreter.deferred import undeferred
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import EXECUTORS, Machine
from pwlint.interpreter.members import stored_member
from pwlint.interpreter.values import SCALAR_TYPES, Module, Obj, Scope, Value
from pwlint.source import Site

NOT_READ = "(not read)"
"""Stands for a file that git ignores or that is outside the root. It is taken for an unknown package."""
_DEEPEST_REEXPORT = 30
_DEEPEST_LOAD = 300


def load(m: Machine, path: str) -> Module:
    if path in m.modules:
        return m.modules[path]
    code, outline = m.sources.code(path), m.sources.outline(path)
    m.problems.update(code.problems)
    with m.at_load_time(path):
        module = m.modules[path] = Module(code, outline.imports, m.tick())
        if m.open_loads > _DEEPEST_LOAD:
            m.give_up(m.loading.site, f"imports nest more than {_DEEPEST_LOAD} deep")
            module.scope.slots.update({name: m.unknown() for name in code.variables})
            return module
        module.scope.slots.update(dict.fromkeys(code.variables))
        for target in outline.preloads:
            load(m, target)
        # The entry file's definitions are collected as they are made.
        steps = code.body if path == m.entry else outline.steps
        statements: Iterator[ir.Stmt] = undeferred(m, steps, module.scope, module.scope)
        for statement in statements:
            # A throw here is usually a check for a missing secret, which a real run passes.
            EXECUTORS[type(statement)](m, statement, module.scope)
            m.regions = ()
    return module


def require(m: Machine, specifier: str, importer: str) -> Value:
    path = m.locate(specifier, importer)
    if path is None:
        m.outside.unread_imports.add((specifier, importer))
        return m.library.package(m, specifier)
    if m.sources.is_withheld(path):
        m.outside.unread_imports.add((specifier, importer))
        m.modules.setdefault(path, Module(ir.Module(path), {}, m.tick()))
        return m.library.package(m, NOT_READ)
    module = load(m, path)
    if module.code.exports or module.code.star_exports:
        return module
    exports = module.commonjs.slots.get("exports")
    is_lost = module.code.problems and isinstance(exports, Obj) and not exports.slots
    return m.unknown() if is_lost else exports


def read_variable(m: Machine, name: str, scope: Scope) -> Value:
    current: Scope | None = scope
    while current is not None:
        if name in current.slots:
            return current.slots[name]
        current = current.parent
    return outer_variable(m, name, scope.module)


def outer_variable(m: Machine, name: str, module: Module, depth: int = 0) -> Value:
    """An import or a global."""
    entry = module.imports.get(name)
    if entry is None:
        return m.library.global_value(m, name, module)
    found = _imported(m, entry, module, depth)
    # Scalars are read anew each time, since `export let` is a live binding.
    if type(found) not in SCALAR_TYPES:
        module.scope.slots[name] = found
    return found


def _imported(m: Machine, entry: ir.Import, importer: Module, depth: int) -> Value:
    source = require(m, entry.specifier, importer.path)
    if entry.name == "*":
        return source
    if type(source) is Module:
        found = export_of(m, source, entry.name, depth + 1)
        return m.unknown() if found is ABSENT else found
    if entry.name == "default":
        return source.slots["default"] if isinstance(source, Obj) and "default" in source.slots else source
    found = stored_member(m, source, entry.name)
    return m.unknown() if found is None else found


def export_of(m: Machine, module: Module, name: str, depth: int = 0, seen: set[str] | None = None) -> Value:
    """ABSENT when the module has no such export."""
    seen = set() if seen is None else seen
    if module.path in seen:
        return ABSENT
    if depth > _DEEPEST_REEXPORT:
        m.give_up(Site(module.path, 0, 0), f"re-exports pass through more than {_DEEPEST_REEXPORT} modules")
        return ABSENT
    seen.add(module.path)
    local = module.code.exports.get(name)
    if local is not None:
        found = module.scope.slots.get(local, ABSENT)
        return outer_variable(m, local, module, depth) if found is ABSENT else found
    packages: list[Value] = []
    for specifier in m.sources.star_sources(module.path, name) if module.code.star_exports else ():
        source = require(m, specifier, module.path)
        if type(source) is Module:
            found = export_of(m, source, name, depth + 1, seen)
            if found is not ABSENT:
                return found
        elif not isinstance(source, Obj) or name in source.slots:
            packages.append(source)
    return stored_member(m, packages[0], name) if packages else ABSENT


def default_export(m: Machine, path: str) -> Value:
    module = load(m, path)
    if module.code.exports:
        found = export_of(m, module, "default")
        return None if found is ABSENT else found
    exports = module.commonjs.slots.get("exports")
    return exports.slots.get("default", exports) if isinstance(exports, Obj) else exports
