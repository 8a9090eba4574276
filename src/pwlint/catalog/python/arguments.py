"""What a handler needs to read a Python call."""

from __future__ import annotations

from functools import lru_cache

from pwlint.catalog.registry import Handler, Invocation, add_once
from pwlint.interpreter.convert import settled
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import MAY_HOLD_PROMISES, assume_awaited
from pwlint.interpreter.values import Value

UNSEEN_RECEIVERS: dict[str, Handler] = {}
"""By method name, for receivers that are not in view. A handler gives None for a call of another shape."""


def given(c: Invocation, names: str) -> list[Value]:
    """The arguments for these parameters, whether passed by position or by name."""
    positional, keywords = split(c.args)
    return [
        positional[index] if index < len(positional) else keywords.slots.get(name)
        for index, name in enumerate(names.split())
    ]


def named(c: Invocation, name: str) -> Value:
    return split(c.args)[1].slots.get(name)


def on_unseen(**handlers: Handler) -> None:
    for key, handler in handlers.items():
        add_once(UNSEEN_RECEIVERS, key, handler)


def finished(result: Value) -> Value:
    if type(result) not in MAY_HOLD_PROMISES:
        return result
    assume_awaited(result)
    return settled(result)


def open_dictionary(m: Machine) -> Value:
    made = m.object()
    made.is_open = True
    return made


def spellings(module: str, names: str) -> list[str]:
    return [f"py.{module}.{name}" for name in names.split()]


@lru_cache(maxsize=4096)
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.upper() if word in ("url", "http") else word.title() for word in rest)
