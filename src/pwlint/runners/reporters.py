"""Running a reporter's hooks, for a run of any size."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from pwlint import ir
from pwlint.interpreter.calls import call_closure, construct
from pwlint.interpreter.convert import is_symbolic
from pwlint.interpreter.loops import any_pass
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import default_export
from pwlint.interpreter.promises import assume_awaited, discard
from pwlint.interpreter.shared_variables import EarlierWrite
from pwlint.interpreter.syntax import walk
from pwlint.interpreter.values import SCALARS, Class, Closure, Obj, Store, Value
from pwlint.source import Site
from pwlint.summary.file_summary import Entry, Routine
from pwlint.summary.terms import Hole, Op, Term, fields_of, items_of, kinds

_ARGUMENTS = {
    "onConfigure": ["FullConfig"],
    "onBegin": ["FullConfig", "Suite"],
    "onTestBegin": ["TestCase", "TestResult"],
    "onStepBegin": ["TestCase", "TestResult", "TestStep"],
    "onStepEnd": ["TestCase", "TestResult", "TestStep"],
    "onStdOut": ["", "TestCase", "TestResult"],
    "onStdErr": ["", "TestCase", "TestResult"],
    "onError": ["TestError"],
    "onTestEnd": ["TestCase", "TestResult"],
    "onEnd": ["FullResult"],
    "onExit": [],
}
_HOOK = re.compile(r"on[A-Z]")
_AWAITED = ("onEnd", "onExit")

Maker: TypeAlias = Class | Closure | Obj
"""A class, a constructor function or a factory, or else the reporter itself."""


def run_reporters(m: Machine, definitions: Sequence[Closure | Class], entry: Entry) -> list[Routine]:
    return [_run_reporter(m, maker, entry) for maker in _makers(m, definitions, entry.is_reporter)]


def _makers(m: Machine, definitions: Sequence[Closure | Class], is_registered: bool) -> Iterator[Maker]:
    """Each is run before the next is chosen, because what a reporter calls is a part of it."""
    # What a registered file exports is a reporter, whatever hooks it has.
    exported = default_export(m, m.entry) if is_registered else None
    if isinstance(exported, (Class, Closure)):
        yield exported
    for made in sorted(definitions, key=lambda made: isinstance(made, Closure)):
        if made is not exported and _makes_reporter(m, made) and not _is_built_by(m, made, exported):
            yield made
    module = m.modules[m.entry]
    for value in [*dict.values(module.scope.slots), module.commonjs.slots.get("exports")]:
        if type(value) is Obj and value.literal and _is_unused_reporter(m, value):
            yield value


def _is_built_by(m: Machine, made: Closure | Class, exported: Value) -> bool:
    """A registered function that gives an instance of a class stands for it."""
    hook = made.method("onTestEnd") if isinstance(made, Class) else None
    return isinstance(exported, Closure) and hook is not None and hook.node in m.called


def _is_unused_reporter(m: Machine, value: Obj) -> bool:
    """With no class to go by, it takes Playwright's two arguments and no hook of another runner."""
    hook = dict.get(value.slots, "onTestEnd")
    if not isinstance(hook, Closure) or hook.site.file != m.entry or hook.node in m.called:
        return False
    hooks = (key for key in value.slots if isinstance(key, str) and _HOOK.match(key))
    return len(hook.node.params) == 2 and all(key in _ARGUMENTS for key in hooks)


def _makes_reporter(m: Machine, maker: Closure | Class) -> bool:
    """Other runners have hooks of these names too, but their reporters extend a class of theirs."""
    if isinstance(maker, Closure):
        prototype = maker.slots.get("prototype")
        if isinstance(prototype, Obj):
            return not prototype.is_open and _are_enough(set(prototype.slots))
        return maker.scope.parent is None and maker.node not in m.called and _builds_hooks(m, maker)
    imports = maker.scope.module.imports
    if any(_is_playwrights(imports.get(kind.path[0])) for kind in maker.node.implements if kind.path):
        return True
    fields = {field.key for field in maker.node.fields if isinstance(field.key, str)}
    hooks = {name for name in _ARGUMENTS if name in fields or maker.method(name)}
    return _are_enough(hooks) and maker.lineage()[-1].node.base is None


def _are_enough(hooks: set[str]) -> bool:
    return "onTestEnd" in hooks or hooks >= {"onBegin", "onEnd"}


def _builds_hooks(m: Machine, function: Closure) -> bool:
    """Whether it writes an object with the hook, or sets the hook on `this`."""
    for node in walk(function.node.body, skips=(ir.Function, ir.Class)):
        match node:
            case ir.Entry("onTestEnd") | ir.Assign(target=ir.Member(key="onTestEnd")):
                return True
    return False


def _is_playwrights(entry: ir.Import | None) -> bool:
    return entry is not None and "playwright" in entry.specifier and entry.name in ("Reporter", "*")


def _option(m: Machine, term: Term) -> Value:
    if (items := items_of(term)) is not None:
        return m.array([_option(m, item) for item in items])
    if type(term) is Op and term.name == "record":
        return m.object(**{key: _option(m, value) for key, value in fields_of(term).items()})
    return m.unknown() if isinstance(term, (Hole, Op)) else term


def _run_reporter(m: Machine, maker: Maker, entry: Entry) -> Routine:
    if isinstance(maker, Obj):
        assert maker.literal
        site = Site(maker.literal[0], maker.literal[1].start, maker.literal[1].end)
    else:
        site = Site(maker.scope.module.path, maker.node.start, maker.node.end)
    routine = Routine("reporter", site)
    with m.running(routine, "run"):
        options = {key: _option(m, value) for key, value in entry.reporter_options}
        instance = maker if isinstance(maker, Obj) else construct(m, maker, [m.object(**options)], site)
        _run_hooks(m, instance, "onConfigure", "onBegin")
        m.heap.routine_born = m.tick()
        any_pass(m, [m.region("loop", site, Hole("attempts"))], lambda: _run_attempt(m, instance))
        m.shared.leftovers = {}
        _run_hooks(m, instance, "onError", *_AWAITED)
    return routine


def _run_hooks(m: Machine, instance: Value, *names: str) -> None:
    if not isinstance(instance, Obj):
        return
    for name in names:
        field = instance.slots.get(name)
        if hook := field if isinstance(field, Closure) else instance.cls and instance.cls.method(name):
            first = len(m.routine.effects)
            args: list[Value] = [m.known(kind) if kind else m.unknown() for kind in _ARGUMENTS[name]]
            result = call_closure(m, hook, args, hook.node, instance, is_written=False)
            (assume_awaited if name in _AWAITED else discard)(result)
            for effect in m.routine.effects[first:]:
                effect.hook = name


def _run_attempt(m: Machine, instance: Value) -> None:
    m.heap.kept, m.shared.assigned, m.shared.leftovers = {}, {}, {}
    built_on: set[tuple[Store, str]] = set()
    m.shared.first_reads = built_on
    _run_hooks(m, instance, "onTestBegin")
    m.shared.first_reads = None
    # Other tests may begin before this one ends, so what it set belongs to whichever began last.
    for (store, key), site in list(m.shared.assigned.items()):
        value = store.slots.get(key)
        is_scalar = isinstance(value, SCALARS) or is_symbolic(value)
        if isinstance(value, SCALARS) and not kinds(value):
            continue
        is_count = isinstance(value, SCALARS) and "counter" in kinds(value)
        # What is made on first use, or builds on its last value, belongs to the run.
        if (store, key) in built_on and not is_count:
            continue
        m.shared.leftovers[store, key] = EarlierWrite(site, 0, is_count)
        if is_scalar:
            m.heap.write(store, key, Hole("current"))
    m.heap.kept = {}
    _run_hooks(m, instance, "onStepBegin", "onStepEnd", "onStdOut", "onStdErr", "onTestEnd")
