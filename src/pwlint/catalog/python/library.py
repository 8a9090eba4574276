"""Finds the handler for a call or a member in Python code."""

from __future__ import annotations

import builtins
import posixpath
from collections.abc import Callable, Sequence
from functools import cache, partial

from pwlint.catalog import entries, playwright_api
from pwlint.catalog.library import Catalog, unknown_package
from pwlint.catalog.python import browser
from pwlint.catalog.python.arguments import UNSEEN_RECEIVERS, camel_case, finished
from pwlint.catalog.python.call_sites import note_package_call
from pwlint.catalog.python.classes import inherited_call
from pwlint.catalog.python.randomness import faked
from pwlint.catalog.python.text import attribute_of
from pwlint.catalog.registry import CALLS, GUESSES, NAMESPACES, Invocation
from pwlint.declarations import Declarations
from pwlint.interpreter.calls import call_method
from pwlint.interpreter.convert import is_unknown
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import export_of, require
from pwlint.interpreter.promises import assume_awaited
from pwlint.interpreter.values import SCALAR_TYPES, Arr, Foreign, Module, Obj, Promise, Spanned, Value
from pwlint.summary.python_names import PLAYWRIGHT_PACKAGES
from pwlint.summary.terms import Term
from pwlint.workspace.paths import is_absolute


def _name_of(package: str, path: str) -> str:
    """Paths are followed as text."""
    return f"py.{package}.{path}".replace("py.pathlib.Path().", "py.text.") if package else ""


_GUESSES = entries.register("python", _name_of, entries.plain)


def _operate(name: str, m: Machine, args: Sequence[Value], node: Spanned) -> Value:
    return CALLS[name](Invocation(m, name, None, "", args, node))


@cache
def _operators() -> dict[str, Callable[[Machine, Sequence[Value], Spanned], Value]]:
    """Asked for late, since the runner has some of its own."""
    names = (name for name in CALLS if name.startswith("py.syntax."))
    return {f"*{name.removeprefix('py.syntax.')}": partial(_operate, name) for name in names}


class PythonCatalog(Catalog):
    empty_is_false = True

    def __init__(self, declarations: Declarations) -> None:
        super().__init__(declarations)
        self._script = Catalog(declarations)
        self.operators = _operators()

    def package(self, m: Machine, specifier: str) -> Value:
        top = specifier.partition(".")[0]
        if top in PLAYWRIGHT_PACKAGES:
            m.state(playwright_api.Usage).is_imported = True
            return m.known("py.playwright")
        if f"py.{top}" in NAMESPACES:
            return Foreign(f"py.{specifier}", m.tick(), m.epoch, f"py.{specifier}" in NAMESPACES)
        return unknown_package(m, specifier.rstrip("/"))

    def global_value(self, m: Machine, name: str, module: Module) -> Value:
        if f"py.builtins.{name}" in NAMESPACES:
            return m.known(f"py.builtins.{name}")
        if name in ("__file__", "__name__"):
            return module.path if name == "__file__" else posixpath.basename(module.path).removesuffix(".py")
        found = export_of(m, module, name) if name not in module.code.exports else ABSENT
        if found is not ABSENT:
            return found
        if callable(getattr(builtins, name, None)):
            return m.known(f"py.builtins.{name}")
        return Foreign("", m.tick(), m.epoch, key=name)

    def instance(self, m: Machine, specifier: str, path: Sequence[str]) -> Value:
        if specifier.partition(".")[0] not in PLAYWRIGHT_PACKAGES or not path:
            return None
        m.state(playwright_api.Usage).is_imported = True
        return m.known(path[-1]) if path[-1] in playwright_api.classes() else None

    def member(self, m: Machine, owner: Foreign, key: Value) -> Value:
        if browser.is_playwrights(owner):
            return browser.member(m, self._script, owner, key)
        if isinstance(key, str) and owner.package and owner.args is None:
            if (module := _submodule(m, owner.name.partition(":")[2], key)) is not None:
                return module
        if key in ("test", "default") and not owner.is_known:
            return owner.slots.setdefault(key, m.unknown())
        return super().member(m, owner, "status" if key == "status_code" else key)

    def part(self, m: Machine, scalar: Term, key: Value) -> Value:
        found = attribute_of(m, scalar, key)
        return super().part(m, scalar, key) if found is None else found

    def call(self, m: Machine, callee: Value, args: Sequence[Value], node: Spanned) -> Value:
        if type(callee) is Obj and callee.cls is not None and callee.cls.method("__call__"):
            return call_method(m, callee, "__call__", args, node)
        if m.sites.is_thorough:
            note_package_call(m, callee, "", node)
        return super().call(m, callee, args, node)

    def method(self, m: Machine, owner: Value, key: str, args: Sequence[Value], node: Spanned) -> Value:
        if type(owner) is Foreign and owner.is_known and browser.is_playwrights(owner):
            return browser.method(m, self._script, owner, key, args, node)
        if type(owner) is Promise and key == "close":
            assume_awaited(owner)  # The coroutine is given up on purpose.
            return None
        name = f"py.{_kind_of(owner)}.{key}"
        if name in CALLS:
            return CALLS[name](Invocation(m, name, owner, key, args, node))
        if type(owner) is Obj and owner.cls is not None:
            if (found := inherited_call(m, owner, key, args, node)) is not ABSENT:
                return found
        if is_unknown(owner) or type(owner) in SCALAR_TYPES:
            for guess in (_GUESSES.get(key), UNSEEN_RECEIVERS.get(key)):
                if guess and (found := guess(Invocation(m, "", owner, key, args, node))) is not None:
                    return found
            key = script_key if (script_key := camel_case(key)) in GUESSES else key
        if m.sites.is_thorough:
            note_package_call(m, owner, key, node)
        result = super().method(m, owner, key, args, node)
        if type(owner) is Foreign and owner.package.startswith("faker"):
            return faked(key, result)
        is_own = type(owner) is Foreign and owner.name.startswith("py.")
        return finished(result) if type(result) is Promise and not is_own else result


def _kind_of(owner: Value) -> str:
    if type(owner) in SCALAR_TYPES:
        return "text"
    if isinstance(owner, Obj):
        return "instance" if owner.cls else "dict"
    return "list" if type(owner) is Arr else ""


def _submodule(m: Machine, package: str, name: str) -> Value:
    """A folder needs no `__init__.py` to be a package."""
    specifier = f"{package}/{name}" if is_absolute(package) else f"{package}.{name}"
    return require(m, specifier, m.file) if m.locate(specifier, m.file) else None
