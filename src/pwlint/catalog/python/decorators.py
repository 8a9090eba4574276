"""Decorators, and other functions of functions."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.catalog.python.arguments import spellings
from pwlint.catalog.python.generators import is_generator
from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.calls import call
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Spanned
from pwlint.interpreter.values import Class, Closure, Foreign, Keywords, Native, Value


@calls("py.syntax.decorate")
def _decorate(c: Invocation) -> Value:
    """One that is out of view is taken to keep what the function does."""
    decorator, target = c.args
    if (isinstance(decorator, Foreign) and not decorator.is_known) or is_generator(decorator):
        return target
    decorated = call(c.m, decorator, [target], c.node)
    return decorated if isinstance(decorated, (Closure, Class)) else target


@calls(*spellings("builtins", "property classmethod staticmethod"), "py.functools.cached_property")
def _method_kind(c: Invocation) -> Value:
    method = c.arg(0)
    if isinstance(method, Closure):
        method.is_getter = c.name.endswith("property")
        method.receives = "class" if c.name.endswith("classmethod") else ""
        method.slots["*static"] = c.name.endswith("staticmethod")
    return method


@calls("py.functools.wraps")
def _wraps(c: Invocation) -> Value:
    wrapped = c.arg(0)

    def update(args: Sequence[Value], node: Spanned) -> Value:
        if args and isinstance(args[0], Closure) and isinstance(wrapped, Closure):
            args[0].slots.update({**wrapped.slots, "__wrapped__": wrapped})
        return args[0] if args else None

    return Native(update)


def unwrapped(function: Closure) -> Closure:
    """The function whose signature the wrappers around it show."""
    inner = function.slots.get("__wrapped__")
    return unwrapped(inner) if isinstance(inner, Closure) and inner.born < function.born else function


@calls("py.functools.partial")
def _partial(c: Invocation) -> Value:
    leading, fixed = split(c.args[1:])

    def run(args: Sequence[Value], node: Spanned) -> Value:
        positional, keywords = split(args)
        merged = Keywords({**fixed.slots, **keywords.slots}, c.m.serial)
        return call(c.m, c.arg(0), [*leading, *positional, *([merged] if merged.slots else [])], node)

    return Native(run)


calls("py.typing.cast")(lambda c: c.arg(1))
