"""Arguments that are passed by name."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint import ir
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.machine import EVALUATORS, Machine
from pwlint.interpreter.values import Keywords, Obj, Scope, Value


def split(args: Sequence[Value]) -> tuple[Sequence[Value], Keywords]:
    """The positional arguments, and the named ones."""
    last = args[-1] if args else None
    return (args[:-1], last) if type(last) is Keywords else (args, Keywords({}, 0))


def arranged(m: Machine, params: Sequence[ir.Binding], args: Sequence[Value]) -> Sequence[Value]:
    """The value of each parameter, or ABSENT where the caller gave none."""
    if len(args) <= len(params) and not (args and type(args[-1]) is Keywords):
        for param in params:
            if param.is_rest:
                break
        else:
            return args if len(args) == len(params) else [*args, *[ABSENT] * (len(params) - len(args))]
    positional, keywords = split(args)
    named = dict(keywords.slots)
    values: list[Value] = []
    for index, param in enumerate(params):
        if param.key == "**":
            rest = Obj(named, m.heap.serial)
            rest.is_open, rest.sources = keywords.is_open, (keywords,)
            values.append(rest)
        elif param.is_rest:
            values.append(m.array(positional[index:]))
            positional = ()
        elif index < len(positional):
            values.append(positional[index])
        elif type(param.target) is ir.Name and param.target.id in named:
            values.append(named.pop(param.target.id))
        else:
            values.append(m.unknown() if keywords.is_open else ABSENT)
    return values


def evaluate_keywords(m: Machine, node: ir.Keywords, scope: Scope) -> Value:
    built = Keywords({}, m.heap.serial)
    built.literal = m.file, ir.ObjectLiteral(node.entries, node.start, node.end)
    for entry in node.entries:
        written = entry.value
        value = written.value if type(written) is ir.Const else EVALUATORS[type(written)](m, written, scope)
        if type(entry) is ir.Entry:
            built.slots[entry.key] = value
        elif isinstance(value, Obj):
            built.slots.update(value.slots)
            built.sources += (value,)
            built.is_open |= value.is_open
        else:
            built.is_open = True
    return built
