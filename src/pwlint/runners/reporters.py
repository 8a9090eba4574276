"""Running a reporter's hooks, for a run of any size."""

from __future__ import annotations

from pwlint import ir
from pwlint.interpreter.calls import call_closure, construct
from pwlint.interpreter.loops import any_pass
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import lose_sight
from pwlint.interpreter.values import Class, Value
from pwlint.source import Site
from pwlint.trace.files import Routine
from pwlint.trace.terms import Hole

_BEFORE = {"onConfigure": ["FullConfig"], "onBegin": ["FullConfig", "Suite"]}
_PER_ATTEMPT = {
    "onTestBegin": ["TestCase", "TestResult"],
    "onStepBegin": ["TestCase", "TestResult", "TestStep"],
    "onStepEnd": ["TestCase", "TestResult", "TestStep"],
    "onTestEnd": ["TestCase", "TestResult"],
}
_AFTER = {"onEnd": ["FullResult"], "onExit": []}


def is_reporter(cls: Class) -> bool:
    """Other runners have hooks of these names too, but their reporters extend a class of theirs."""
    module = cls.scope.module
    if any(_is_playwrights(module.imports.get(each.path[0])) for each in cls.node.implements if each.path):
        return True
    has_hooks = cls.method("onTestEnd") or (cls.method("onBegin") and cls.method("onEnd"))
    return bool(has_hooks) and cls.lineage()[-1].node.base is None


def _is_playwrights(entry: ir.Import | None) -> bool:
    return entry is not None and "playwright" in entry.specifier and entry.name in ("Reporter", "*")


def run_reporter(m: Machine, cls: Class) -> Routine:
    site = Site(cls.scope.module.path, cls.node.start, cls.node.end)
    routine = Routine("reporter", site)
    with m.running(routine, "run"):
        options = m.object()
        instance = construct(m, cls, [options], site)

        def run_hooks(hooks: dict[str, list[str]]) -> None:
            for name, kinds in hooks.items():
                if hook := cls.method(name):
                    args: list[Value] = [m.known(kind) for kind in kinds]
                    lose_sight(call_closure(m, hook, args, hook.node, instance, is_written=False))

        run_hooks(_BEFORE)
        any_pass(m, [m.region("loop", site, Hole("attempts"))], lambda: run_hooks(_PER_ATTEMPT))
        run_hooks(_AFTER)
    return routine
