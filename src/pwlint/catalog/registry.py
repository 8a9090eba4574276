"""The tables that say what library calls and members do, and what a handler is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple, TypeAlias, TypeVar

from msgspec import Struct

from pwlint.fixes.remedies import InfoParameter
from pwlint.interpreter.calls import get_member
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.naming import NameTexts, naming_call
from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.values import Closure, Foreign, Obj, Promise, Spanned, Value
from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, FileEffect, Work
from pwlint.summary.terms import Mark, Term, literals

_INPUT_AND_OUTPUT = ("fs.", "fetch", "axios", "APIRequestContext.")
_PROGRAMS = ("child_process.", "py.subprocess.", "py.asyncio.create_subprocess_", "py.os.system")
E = TypeVar("E", bound=AnyEffect)
H = TypeVar("H")
V = TypeVar("V", bound=Value)


class Invocation(Struct, eq=False):
    """One call of a library function. `owner` is the receiver of a method."""

    m: Machine
    name: str
    owner: Value
    key: str
    args: Sequence[Value]
    node: Spanned

    @property
    def site(self) -> Site:
        return Site(self.m.file, self.node.start, self.node.end)

    @property
    def package(self) -> str:
        return self.owner.package if type(self.owner) is Foreign else ""

    @property
    def starts_program(self) -> bool:
        """Its first argument is then the command, and its second the list of further words."""
        return self.name.startswith(_PROGRAMS)

    def arg(self, index: int) -> Value:
        return self.args[index] if index < len(self.args) else None

    def term(self, index: int) -> Term:
        return to_term(self.m, self.arg(index))

    def terms(self) -> list[Term]:
        return [to_term(self.m, arg) for arg in self.args]

    def option(self, index: int, *keys: str) -> Value:
        return option_of(self.m, self.args[index], *keys) if index < len(self.args) else None

    def callbacks(self) -> list[Closure]:
        return [arg for arg in self.args if type(arg) is Closure]

    def result(self, name: str = "", is_known: bool = False, mark: Mark | None = None) -> Foreign:
        m, owner = self.m, self.owner
        born = m.heap.serial = m.heap.serial + 1
        source = owner.source if type(owner) is Foreign else None
        return Foreign(name, born, m.epoch, is_known, owner, self.key, self.args, source, "", mark)

    def unknown_result(self) -> Foreign:
        """What a package gives still comes from that package."""
        returned, package = self.result(), self.package
        if package and len(self.name) < 200:
            returned.name, returned.package = f"{self.name}()", package
        return returned

    def pending_promise(self, value: Value, *effects: AnyEffect) -> Promise:
        """A promise of the value, which the effects are not over without."""
        promise = Promise(value, (self.m.file, self.node.start, self.node.end))
        if self.m.routine.kind == "reporter" and self.name.startswith(_INPUT_AND_OUTPUT):
            effects += (self.record(Work()),)
        for effect in effects:
            self.m.promised.append((effect, promise))
        return promise

    def record(self, effect: E, address: Term = None) -> E:
        self.m.record(effect, self.site, self.name)
        if texts := literals(address):
            self.m.state(NameTexts)[effect], effect.named_at = texts, naming_call(self.m.frame, texts)
        effect.info = self._info_parameter()
        return effect

    def note(self, event: E, address: Term = None) -> E:
        """Like `record`, but cheaper when the address has no text that a caller could have passed."""
        if address is not None and literals(address):
            return self.record(event, address)
        return self.m.record(event, Site(self.m.file, self.node.start, self.node.end), self.name)

    def _info_parameter(self) -> InfoParameter | None:
        m, start = self.m, self.node.start
        file = m.file
        frame: Frame | None = m.frame
        while frame is not None:
            function = frame.function
            if function and function.start <= start < function.end and file == m.file:
                for index, arg in enumerate(frame.args):
                    if type(arg) is Foreign and arg.name == "TestInfo":
                        return InfoParameter(Site(file, function.start, function.end), index)
            file, frame = frame.file, frame.caller
        return None

    def named_at(self, address: Term) -> Site | None:
        return naming_call(self.m.frame, literals(address))


def option_of(m: Machine, options: Value, *keys: str) -> Value:
    """Only an option that is in view counts, since unknown options most likely lack it."""
    for key in keys:
        if not isinstance(options, Obj) or key not in options.slots:
            return None
        options = get_member(m, options, key)
    return options


Handler: TypeAlias = Callable[[Invocation], Value]
Getter: TypeAlias = Callable[[Machine, Foreign], Value]
Result: TypeAlias = Callable[[Invocation, Sequence[FileEffect]], Value]

RESULTS: dict[str, Result] = {}
"""What an entry's `gives` may name. Each makes a call's value, once its effects are recorded."""
CALLS: dict[str, Handler] = {}
MEMBERS: dict[str, Getter] = {}
NAMESPACES: set[str] = set()
GUESSES: dict[str, list[Handler]] = {}
"""By method name, for receivers that are not in view. A guess gives None when the call has another shape."""


def add_once(table: dict[str, H], name: str, handler: H) -> None:
    if name in table:
        raise ValueError(f"`{name}` has two handlers")
    table[name] = handler
    while name:
        NAMESPACES.add(name)
        name = name.rpartition(".")[0]


def calls(*names: str) -> Callable[[Callable[[Invocation], V]], Callable[[Invocation], V]]:
    def register(handler: Callable[[Invocation], V]) -> Callable[[Invocation], V]:
        for name in names:
            add_once(CALLS, name, handler)
        return handler

    return register


def member(*names: str) -> Callable[[Getter], Getter]:
    def register(getter: Getter) -> Getter:
        for name in names:
            add_once(MEMBERS, name, getter)
        return getter

    return register


def gives(name: str) -> Callable[[Result], Result]:
    def register(result: Result) -> Result:
        add_once(RESULTS, name, result)
        return result

    return register


def fixed_members(values: dict[str, Term]) -> None:
    for name, value in values.items():
        member(name)(_giving(value))


def _giving(value: Term) -> Getter:
    return lambda m, owner: value


def guesses(*keys: str) -> Callable[[Handler], Handler]:
    def register(guess: Handler) -> Handler:
        for key in keys:
            GUESSES.setdefault(key, []).append(guess)
        return guess

    return register


class UnseenCall(NamedTuple):
    """What a call has the same each time. `holder` is the name of the member whose method it calls."""

    name: str
    key: str
    package: str
    holder: str
    has_arguments: bool

    @property
    def starts_program(self) -> bool:
        return self.name.startswith(_PROGRAMS)


_BY_CALLEE: list[tuple[Callable[[UnseenCall], object], Handler]] = []


def guesses_where(test: Callable[[UnseenCall], object]) -> Callable[[Handler], Handler]:
    """A guess for methods of any name, after those for the one name. `test` is asked once for each callee."""

    def register(guess: Handler) -> Handler:
        _BY_CALLEE.append((test, guess))
        _guesses_for.cache_clear()
        return guess

    return register


def guesses_for(c: Invocation) -> list[Handler]:
    holder = c.owner.key if type(c.owner) is Foreign and c.owner.args is None else ""
    return _guesses_for(c.name, c.key, c.package, holder, bool(c.args))


@lru_cache(maxsize=8192)
def _guesses_for(name: str, key: str, package: str, holder: str, has_arguments: bool) -> list[Handler]:
    callee = UnseenCall(name, key, package, holder, has_arguments)
    return [guess for test, guess in _BY_CALLEE if test(callee)]


def order_guesses(*modules: ModuleType) -> None:
    names = [module.__name__ for module in modules]
    for tried in GUESSES.values():
        tried.sort(key=lambda guess: names.index(guess.__module__))
    _BY_CALLEE.sort(key=lambda pair: names.index(pair[1].__module__))


def methods(kind: str, keys: str) -> list[str]:
    return [f"{kind}.{key}" for key in keys.split()]
