"""Finds the handler for a call or a member, and says what happens when there is none."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache

from pwlint.catalog import pipelines, playwright_api, randomness
from pwlint.catalog.answers import mark_part, note_member, note_status_test
from pwlint.catalog.browser import MARKED_MEMBERS
from pwlint.catalog.call_sites import note_call, note_unknown_call
from pwlint.catalog.callbacks import OpenDecorators, run_callback
from pwlint.catalog.clients import Exchanges
from pwlint.catalog.data import PACKAGES
from pwlint.catalog.declared import Declared
from pwlint.catalog.filesystem import recently_written
from pwlint.catalog.handles import Handles
from pwlint.catalog.node import RUNNER_SCRIPT, Globals, compiler_helpers, global_object
from pwlint.catalog.observations import depends_on_retry, note_subscript, note_throw
from pwlint.catalog.programs import is_ending
from pwlint.catalog.registry import (
    CALLS,
    GUESSES,
    MEMBERS,
    NAMESPACES,
    Handler,
    Invocation,
    calls,
    guesses_for,
)
from pwlint.catalog.unmodelled import note_unmodelled
from pwlint.declarations import Declarations
from pwlint.interpreter.calls import call
from pwlint.interpreter.convert import from_term, to_term
from pwlint.interpreter.keyed import note_use
from pwlint.interpreter.loops import as_array
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import open_up, scramble
from pwlint.interpreter.modules import require
from pwlint.interpreter.promises import MAY_HOLD_PROMISES, assume_awaited
from pwlint.interpreter.values import (
    SCALAR_TYPES,
    Arr,
    Closure,
    Foreign,
    Module,
    Native,
    Obj,
    Promise,
    Spanned,
    Value,
)
from pwlint.summary import strings
from pwlint.summary.effects import Effect, Work
from pwlint.summary.events import Exchange, Query, Request
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, Op, Term
from pwlint.workspace.paths import parent

_GLOBALS = frozenset(
    """Array Boolean Buffer Date JSON Map Math Number Object Promise Reflect RegExp Set String URL
    URLSearchParams WeakMap console crypto encodeURIComponent fetch parseFloat parseInt performance
    process setImmediate setInterval setTimeout structuredClone""".split()
)
_PURE_METHODS = frozenset(strings.METHODS) | {
    *"toISOString toJSON toFixed toLocaleString toLocaleDateString toLocaleTimeString valueOf".split(),
    *"format toFormat toISO toMillis toDateString toTimeString toUTCString unix".split(),
    *"getTime getFullYear getMonth getDate getHours getMinutes getSeconds getMilliseconds".split(),
    *"getUTCFullYear getUTCMonth getUTCDate toISODate utc toUTC".split(),
}
_ALSO_ON_OBJECTS = frozenset({"at", "concat", "format", "join", "match", "pop", "test", "unix"})
_ITERATING = frozenset("every filter find findLast flatMap forEach map reduce some".split())


class Catalog:
    """The library that JavaScript and TypeScript suites run on."""

    empty_is_false = False
    builds_locator = staticmethod(playwright_api.builds_locator)

    def __init__(self, declarations: Declarations) -> None:
        self._declared = Declared(declarations)
        self.declared_names = self._declared.names
        self.operators: Mapping[str, Callable[[Machine, Sequence[Value], Spanned], Value]] = {}
        asked = (name.rpartition(".")[2] for name in (*self.declared_names, *declarations.surveyed))
        self.can_defer_locators = not declarations.is_thorough and not any(
            map(playwright_api.builds_locator, asked)
        )

    def declared(self, m: Machine, function: Closure, args: Sequence[Value], node: Spanned) -> Value:
        invocation = Invocation(m, "", None, function.node.name, args, node)
        self._declared.note_fixture_call(invocation, function)
        return self._declared.apply(invocation, function.site.file)

    def fixture_value(self, m: Machine, name: str, value: Value) -> Value:
        value = self._declared.fixture_value(m, name, value)
        self.declared_names = self._declared.names
        return value

    def pending(self, m: Machine) -> Hashable:
        handles = m.state(Handles).open
        unclosed = sum(not handle.closed for handle in handles.values()) if handles else 0
        notes_reads = m.routine.kind in ("test", "group")
        by_retry = bool(m.regions) and depends_on_retry(m)
        return m.state(Exchanges).options.get("baseURL"), unclosed, notes_reads, is_ending(m), by_retry

    def recent_paths(self, m: Machine, effects: int) -> Sequence[Term]:
        return recently_written(m, effects)

    def package(self, m: Machine, specifier: str) -> Value:
        specifier = specifier.removeprefix("node:")
        name = "pw" if specifier.startswith("@playwright/experimental-ct-") else PACKAGES.get(specifier)
        name = name or pipelines.per_method(specifier)
        if name == "pw":
            m.state(playwright_api.Usage).is_imported = True
        return m.known(name) if name else unknown_package(m, specifier)

    def global_value(self, m: Machine, name: str, module: Module) -> Value:
        if name in _GLOBALS:
            return m.known(name)
        match name:
            case "undefined":
                return None
            case "globalThis" | "global":
                return global_object(m)
            case "module":
                module.commonjs.slots.setdefault("parent", _runner_module(m))
                return module.commonjs
            case "exports":
                return module.commonjs.slots["exports"]
            case "__dirname":
                return parent(module.path)
            case "__filename":
                return module.path
            case "import.meta":
                meta = m.object(
                    url=f"file://{module.path}", dirname=parent(module.path), filename=module.path, main=False
                )
                meta.is_open = True
                return meta
            case "this" if m.routine is m.loading and m.frame.function is None:
                return compiler_helpers(m)
            case "arguments":
                return _arguments(m)
            case "require" | "import":
                return _importer(m, module)
        if (assigned := m.state(Globals).holder) and assigned.slots.get(name) is not None:
            return assigned.slots[name]
        return Foreign("", m.tick(), m.epoch, key=name)

    def instance(self, m: Machine, specifier: str, path: Sequence[str]) -> Value:
        if PACKAGES.get(specifier) != "pw" or not path or path[0] not in playwright_api.classes():
            return None
        m.state(playwright_api.Usage).is_imported = True
        found: Value = m.known(path[0])
        for key in path[1:]:
            found = self.member(m, found, key) if type(found) is Foreign else None
        return found

    def member(self, m: Machine, owner: Foreign, key: Value) -> Value:
        if not isinstance(key, str):
            if isinstance(key, int) and not owner.is_known:
                return owner.slots.get(str(key)) or self.member(m, owner, str(key))
            if owner.name in ("pw", "Playwright"):
                return m.known("BrowserType", owner)  # As in `playwright[browserName]`.
            getter = MEMBERS.get(f"{owner.name}.*")
            if getter:
                return getter(m, m.known(owner.name, owner, [key]))
            return apply("get", to_term(m, owner), to_term(m, key, depth=1))
        if owner.mark and (mark := MARKED_MEMBERS.get(owner.mark, {}).get(key)):
            return Foreign("", m.tick(), m.epoch, mark=mark)
        name = f"{owner.name}.{key}" if owner.name else ""
        if name in MEMBERS:
            return MEMBERS[name](m, owner)
        if owner.name == "pw" and f"test.{key}" in NAMESPACES:
            return self.member(m, _as_test(m, owner), key)
        if key == "default" and owner.name and owner.owner is None:
            return owner
        if owner.is_known:
            if getter := MEMBERS.get(f"{owner.name}.*"):
                return getter(m, m.known(owner.name, owner, [key]))
            if found := playwright_api.field(m, owner, key):
                return found
        elif key == "test" and "playwright" in owner.name and owner.owner is None:
            m.state(playwright_api.Usage).has_foreign_fixtures = True
            # Packages that build on Playwright export a `test` that extends its own.
            return MEMBERS["pw.test"](m, owner)
        elif key in ("expect", "mergeExpects") and playwright_api.may_hand_on(m, owner):
            return self.member(m, m.known("pw"), key)
        found = Foreign(
            name, m.tick(), m.epoch, name in NAMESPACES, owner, key, None, owner.source, owner.package
        )
        if not owner.is_known:
            owner.slots[key] = found
            note_member(m, found)
        return found

    def own_members(self, m: Machine, owner: Foreign) -> dict[str, Value]:
        if owner.name == "pw":
            return {key: self.member(m, owner, key) for key in playwright_api.EXPORTS}
        if owner.package:
            m.outside.spread_packages.add(owner.package)
        is_package = owner.owner is None and playwright_api.may_hand_on(m, owner)
        return {key: self.member(m, owner, key) for key in ("test", "expect") if is_package}

    def part(self, m: Machine, scalar: Term, key: Value) -> Value:
        if key == "href" and isinstance(scalar, str) and scalar.startswith("file://"):
            return scalar  # A file's URL is taken as text.
        return from_term(m, apply("get", scalar, to_term(m, key)))

    def call(self, m: Machine, callee: Value, args: Sequence[Value], node: Spanned) -> Value:
        if type(callee) is not Foreign:
            return _unknown_call(Invocation(m, "", None, "", args, node))
        if self._declared.watched_fixtures:
            self._declared.note_fixture_call(Invocation(m, "", None, "", args, node), callee)
        if callee.name == "pw":
            callee = _as_test(m, callee)
        if callee.key and callee.args is None and callee.owner is not None:
            return self.method(m, callee.owner, callee.key, args, node)
        invocation = Invocation(m, callee.name, callee, callee.key if callee.args is None else "", args, node)
        if (invocation.key or callee.name) in self.declared_names:
            if (declared := self._declared.apply(invocation)) is not None:
                return declared
        return note_call(invocation, CALLS.get(callee.name, _unknown_call)(invocation))

    def method(self, m: Machine, owner: Value, key: str, args: Sequence[Value], node: Spanned) -> Value:
        if type(owner) is Foreign and owner.is_known and key not in self.declared_names:
            if self.can_defer_locators and (locator := _locator_kind(owner.name, key)):
                born = m.heap.serial = m.heap.serial + 1
                return Foreign(locator, born, m.epoch, True, owner, key, args, owner.source)
            if found := _playwright_method(owner.name, key):
                invocation = Invocation(m, found[0], owner, key, args, node)
                return note_call(invocation, found[1](invocation))
        if type(owner) is Closure and key in owner.slots:
            return self.call(m, owner.slots[key], args, node)  # As after `wrapper.only = test.only`.
        if type(owner) is Foreign and owner.name == "pw" and f"test.{key}" in CALLS:
            owner = _as_test(m, owner)
        kind = owner.name if type(owner) is Foreign else _kind_of(owner)
        invocation = Invocation(m, f"{kind}.{key}" if kind else "", owner, key, args, node)
        if key in self.declared_names and (declared := self._declared.apply(invocation)) is not None:
            return declared
        if handler := CALLS.get(invocation.name):
            return note_call(invocation, handler(invocation))
        if type(owner) is Foreign and owner.is_known:
            if found := _playwright_method(kind, key):
                return note_call(invocation, found[1](invocation))
            if kind == "JSHandle" and key in playwright_api.classes()["ElementHandle"]:
                owner.name = "ElementHandle"  # Only the page knew that the script gives an element.
                return self.method(m, owner, key, args, node)
            if invocation.name in MEMBERS:
                return call(m, MEMBERS[invocation.name](m, owner), args, node)
            return note_call(invocation, CALLS.get(f"{kind}.*", _unknown_call)(invocation))
        if type(owner) is Foreign or type(owner) in SCALAR_TYPES:
            if key in _ITERATING and invocation.callbacks():
                return self.method(m, as_array(m, owner, node), key, args, node)
            if key in _PURE_METHODS and not invocation.callbacks() and _may_be_pure(owner, key):
                text = to_term(m, owner)
                text = m.state(randomness.SetDates).get(text, text) if type(text) is Hole else text
                return from_term(m, apply(f".{key}", text, *invocation.terms()))
        if type(owner) is Arr:
            scramble(m, owner, node)
        return note_call(invocation, _unknown_call(invocation))

    def indexed(self, m: Machine, owner: Value, key: Hole | Op, node: Spanned) -> None:
        note_subscript(m, owner, key, node)

    def threw(self, m: Machine, node: Spanned) -> None:
        note_throw(m, node)

    def caught(self, tried: Sequence[Effect], *, may_rethrow: bool) -> None:
        """A handler that sorts errors, or that guards one creation alone, is ready for a refusal."""
        exchanges = [effect for effect in tried if isinstance(effect, Exchange)]
        for event in exchanges if may_rethrow or len(exchanges) == 1 else ():
            is_post = isinstance(event, Request) and event.verb == "post"
            event.may_fail |= is_post or (isinstance(event, Query) and event.action == "create")

    def awaited(self, m: Machine, value: Foreign, node: Spanned) -> Value:
        """A call out of view that is awaited is asynchronous."""
        is_builtin = value.is_known or value.mark or (value.name and not value.package)
        if value.args is None or is_builtin or value.key.endswith("Sync"):
            return value
        call = Invocation(m, value.key, None, value.key, (), node)
        return call.pending_promise(value, call.record(Work()))

    def compared(self, m: Machine, value: Foreign, constant: int) -> None:
        note_status_test(m, value, constant)


@lru_cache(maxsize=4096)
def _playwright_method(kind: str, key: str) -> tuple[str, Handler] | None:
    """The full name and the handler of a method of one of Playwright's classes."""
    signature, name = playwright_api.classes().get(kind, {}).get(key), f"{kind}.{key}"
    if not signature:
        return None
    return name, CALLS.get(name) or (lambda c: playwright_api.result_of(c, signature))


@lru_cache(maxsize=4096)
def _locator_kind(kind: str, key: str) -> str:
    """The class of the result, if all that the method does is to give a locator."""
    form, _, gives = playwright_api.classes().get(kind, {}).get(key, "").partition(" ")
    is_plain = form == "call" and gives in ("Locator", "FrameLocator") and f"{kind}.{key}" not in CALLS
    return gives if is_plain else ""


def unknown_package(m: Machine, specifier: str) -> Foreign:
    """Its name has a prefix so that it cannot equal one of the catalog's own."""
    return Foreign(f"npm:{specifier}", m.tick(), m.epoch, package=specifier)


def _as_test(m: Machine, package: Foreign) -> Foreign:
    """Playwright's module is its `test` too, with the other exports as members."""
    test = MEMBERS["pw.test"](m, package)
    assert type(test) is Foreign
    return test


def _kind_of(owner: Value) -> str:
    if type(owner) is Foreign:
        return ""
    if isinstance(owner, Obj):
        return "map" if owner.is_map else "object"
    if isinstance(owner, (Closure, Native)):
        return "function"
    return "array" if type(owner) is Arr else "promise" if type(owner) is Promise else ""


def _may_be_pure(owner: Value, key: str) -> bool:
    if type(owner) is Foreign:
        return key not in _ALSO_ON_OBJECTS and not owner.package
    return owner is not None


def _arguments(m: Machine) -> Value:
    """An arrow function has those of the function that it is written in."""
    inner = m.frame.function
    for frame in reversed(m.frame.stack()):
        outer = frame.function
        if inner and outer and not outer.is_arrow and outer.start <= inner.start < outer.end:
            return m.array(frame.args)
    return m.unknown()


def _importer(m: Machine, module: Module) -> Native:
    def load(args: Sequence[Value], node: Spanned) -> Value:
        return require(m, args[0], module.path) if args and isinstance(args[0], str) else m.unknown()

    def locate(args: Sequence[Value], node: Spanned) -> Value:
        found = m.sources.locate(args[0], module.path) if args and isinstance(args[0], str) else None
        return found or m.unknown()

    importer = Native(load)
    importer.slots["resolve"] = Native(locate)
    importer.slots["main"] = _runner_module(m)
    return importer


calls("module.createRequire")(lambda c: _importer(c.m, c.m.modules[c.m.file]))


def _runner_module(m: Machine) -> Obj:
    """Playwright is the program that Node starts, so no file of the project is the main module."""
    runner = m.object(filename=RUNNER_SCRIPT)
    runner.is_open = True
    return runner


def _unknown_call(c: Invocation) -> Value:
    m, owner, package = c.m, c.owner, c.package
    if package and (drawn := randomness.from_package(c)) is not None:
        return drawn
    if m.sites.is_thorough:
        note_unknown_call(c)
    note_use(m, c.args)
    for guess in (*GUESSES.get(c.key, ()), *guesses_for(c)):
        result: Value = guess(c)
        if result is not None:
            return result
    if type(owner) is Foreign and not owner.is_known:
        # The call may change its receiver, so members read from now on are new values.
        owner.slots.clear()
        owner.mark = None
    is_builtin = bool(c.name) and not package and _kind_of(owner) != "object"
    for arg in c.args:
        if type(arg) is Closure and not m.state(OpenDecorators).count:
            # Before Playwright is in sight, callbacks at load time belong to some other test runner.
            if m.routine is not m.loading or m.state(playwright_api.Usage).is_imported:
                run_callback(m, arg, (), c.node, "callback")
        elif type(arg) in MAY_HOLD_PROMISES:
            assume_awaited(arg)
            if not is_builtin and m.routine is not m.loading:
                _may_be_changed(c, arg)
    result = c.unknown_result()
    mark_part(result)
    if package or m.outside.fixtures:
        note_unmodelled(c, result)
    return result


def _may_be_changed(c: Invocation, value: Value) -> None:
    if isinstance(value, Obj) and value.cls is not None and c.package:
        open_up(c.m, value)
    if not isinstance(value, Obj) or value.cls is not None or value.literal is None:
        return
    if value.literal[0] == c.m.file and c.node.start <= value.literal[1].start < c.node.end:
        return  # Written in the call itself, so nothing else can see a change.
    open_up(c.m, value)
    for key, item in list(dict.items(value.slots)):
        if item is not None and type(item) in SCALAR_TYPES:
            c.m.heap.write(value, key, c.m.unknown())
