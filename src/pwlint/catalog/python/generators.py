"""Generators, iteration and `with`. A generator runs whole, and each `yield` calls whoever consumes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pwlint.catalog.objects import column
from pwlint.catalog.observations import note_picks
from pwlint.catalog.programs import note_awaited_exit
from pwlint.catalog.python.arguments import finished, given, spellings
from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.calls import call, call_back, call_method
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.expressions import forget_shared_counter
from pwlint.interpreter.loops import as_array, for_each
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import any_item, push
from pwlint.interpreter.values import Arr, Closure, Foreign, LinearClass, Native, Obj, Spanned, Value
from pwlint.source import Site
from pwlint.summary.effects import RecordEffect
from pwlint.summary.events import Exchange
from pwlint.summary.operators import apply

_GENERATOR = "py.generator"
MANAGERS: dict[str, Callable[[Invocation, Foreign, Value], None]] = {}
"""How a `with` block's body is run, by the kind of its manager."""


def is_generator(value: Value) -> bool:
    return isinstance(value, Foreign) and value.name == _GENERATOR


def drive(m: Machine, generator: Value, receiver: Value, node: Spanned) -> None:
    assert isinstance(generator, Foreign) and generator.args
    finished(call_back(m, generator.args[0], [receiver], node))


calls("py.syntax.generator")(lambda c: c.m.known(_GENERATOR, None, c.args))


def iterable(m: Machine, source: Value, node: Spanned) -> Value:
    if is_generator(source):
        items = Arr((), m.tick())
        m.tick()

        def collect(args: Sequence[Value], node: Spanned) -> Value:
            push(m, items, list(args))
            return m.unknown()

        drive(m, source, Native(collect), node)
        note_picks(m, items)
        return items
    if isinstance(source, Obj) and source.cls is None:
        return column(m, source, "keys", node)
    if isinstance(source, Obj) and source.cls is not None and source.cls.method("__iter__"):
        items_given = call_method(m, source, "__iter__", (), node)
        return m.unknown() if isinstance(items_given, Obj) else iterable(m, items_given, node)
    if isinstance(source, LinearClass):
        members = (value for name, value in source.slots.items() if str(name)[0] != "_")
        return m.array([member for member in members if not isinstance(member, Closure)])
    return source


calls("py.syntax.iterate")(lambda c: iterable(c.m, c.arg(0), c.node))


@calls("py.syntax.yield_from")
def _yield_from(c: Invocation) -> Value:
    source, receiver = c.args

    def pass_on(item: Value, index: Value) -> None:
        call(c.m, receiver, [item], c.node)

    if is_generator(source):
        drive(c.m, source, receiver, c.node)
    else:
        for_each(c.m, iterable(c.m, c.arg(0), c.node), c.node, pass_on)
    return c.m.unknown()


@calls("py.itertools.count")
def _count(c: Invocation) -> Value:
    counter = c.m.unknown()
    counter.name, counter.slots["next"] = "py.count", given(c, "start")[0] or 0
    return counter


@calls("py.builtins.next", "py.builtins.anext")
def _next(c: Invocation) -> Value:
    if isinstance(counter := c.arg(0), Foreign) and counter.name == "py.count" and "next" in counter.slots:
        forget_shared_counter(c.m, counter, "next")
        number = to_term(c.m, counter.slots["next"])
        c.m.heap.write(counter, "next", apply("+", number, 1))
        return number
    items = as_array(c.m, iterable(c.m, c.arg(0), c.node), c.node)
    is_new = is_generator(c.arg(0)) or isinstance(c.arg(0), Arr)
    is_first = is_new and getattr(c.arg(0), "born", 0) > c.m.heap.routine_born
    return items.items[0] if items.items and is_first else any_item(c.m, items)


@contextmanager
def _finally(m: Machine, node: Spanned) -> Iterator[None]:
    outer, m.regions = m.regions, (*m.regions, m.region("finally", node))
    yield
    m.regions = outer


class Exits:
    """The calls that each `ExitStack` is to make."""

    def __init__(self) -> None:
        self.pending: dict[Value, list[tuple[Sequence[Value], Site]]] = {}


calls(*spellings("contextlib", "ExitStack AsyncExitStack"))(lambda c: c.m.known("py.exits"))
calls("py.exits.close", "py.exits.aclose")(lambda c: _leave(c, c.owner))


@calls("py.exits.callback", "py.exits.push_async_callback")
def _defer(c: Invocation) -> Value:
    c.m.state(Exits).pending.setdefault(c.owner, []).append((c.args or [None], c.site))
    return c.arg(0)


def _leave(c: Invocation, stack: Value) -> None:
    file = c.m.file
    with _finally(c.m, c.node):
        for (function, *args), site in reversed(c.m.state(Exits).pending.pop(stack, [])):
            c.m.file = site.file
            finished(call(c.m, function, args, site))
    c.m.file = file


def _tolerating(m: Machine, body: Value, node: Spanned) -> bool:
    first = len(m.routine.effects)
    call(m, body, [m.unknown()], node)
    for effect in m.routine.effects[first:]:
        if isinstance(effect, (Exchange, RecordEffect)):
            effect.may_fail = True
    return True


def _closing(c: Invocation, manager: Foreign, body: Value) -> None:
    call(c.m, body, [manager], c.node)
    finished(call_method(c.m, manager, "close", (), c.node))


MANAGERS.update(dict.fromkeys(("Browser", "BrowserContext", "Page", "py.exits"), _closing))


@calls("py.syntax.manager")
def _manager(c: Invocation) -> Value:
    m, manager = c.m, c.arg(0)

    def run(args: Sequence[Value], node: Spanned) -> Value:
        body = args[0]
        if is_generator(manager):
            drive(m, manager, body, node)
        elif isinstance(manager, Obj) and manager.cls is not None:
            prefix = "__a" if manager.cls.method("__aenter__") else "__"
            call(m, body, [finished(call_method(m, manager, f"{prefix}enter__", (), node))], node)
            with _finally(m, node):
                finished(call_method(m, manager, f"{prefix}exit__", [m.unknown() for _ in range(3)], node))
        elif isinstance(manager, Foreign) and manager.name == "py.tolerance":
            return _tolerating(m, body, node)
        elif isinstance(entered := finished(manager), Foreign) and entered.name in MANAGERS:
            MANAGERS[entered.name](c, entered, body)
        else:
            call(m, body, [entered], node)
            note_awaited_exit(m, entered)
        return None

    return Native(run)


calls("py.contextlib.suppress")(lambda c: c.m.known("py.tolerance"))
calls(*spellings("contextlib", "contextmanager asynccontextmanager nullcontext closing aclosing"))(
    lambda c: c.arg(0)
)
