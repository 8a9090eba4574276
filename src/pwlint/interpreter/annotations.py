"""Type annotations, which say what an unknown value is."""

from __future__ import annotations

from pwlint import ir
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import load
from pwlint.interpreter.values import Arr, Maybe, Module, Obj, Value

_DEEPEST_ALIAS = 6


def value_of_type(m: Machine, annotation: ir.Annotation, module: Module, depth: int = 0) -> Value:
    """A value that stands for any of the type, or None when the type says nothing of use."""
    if depth > _DEEPEST_ALIAS:
        return None
    found = _element(m, annotation, module, depth)
    if found is None or not annotation.is_array:
        return found
    loop = m.region("loop", m.routine.site, m.draw("unknown"))
    return Arr((), m.heap.serial, [Maybe((loop,), found)])


def _element(m: Machine, annotation: ir.Annotation, module: Module, depth: int) -> Value:
    if annotation.fields is not None:
        typed = {key: value_of_type(m, part, module, depth + 1) for key, part in annotation.fields.items()}
        fields = Obj({key: value for key, value in typed.items() if value is not None}, m.heap.serial)
        fields.is_open = True
        return fields if fields.slots else None
    if annotation.module:
        return _exported(m, annotation.module, annotation.path, module, depth)
    if not annotation.path:
        return None
    head, *rest = annotation.path
    if head in module.types and not rest:
        return value_of_type(m, module.types[head], module, depth + 1)
    entry = module.imports.get(head)
    if entry is None:
        return None
    path = rest if entry.name == "*" else [entry.name, *rest]
    return _exported(m, entry.specifier, tuple(path), module, depth)


def _exported(m: Machine, specifier: str, path: tuple[str, ...], importer: Module, depth: int) -> Value:
    file = m.locate(specifier, importer.path)
    if file is None:
        return m.library.instance(m, specifier, path)
    if not path:
        return None
    module = load(m, file)
    local = module.code.exports.get(path[0])
    if local is not None:
        return value_of_type(m, ir.Annotation((local, *path[1:])), module, depth + 1)
    packages = (name for name in module.code.star_exports if not m.sources.locate(name, file))
    return next((found for name in packages if (found := m.library.instance(m, name, path))), None)
