"""The built-in functions, the environment, and what only prints."""

from __future__ import annotations

from pwlint.catalog.node import environment
from pwlint.catalog.objects import assign
from pwlint.catalog.observations import log
from pwlint.catalog.python.arguments import given, open_dictionary, spellings
from pwlint.catalog.registry import MEMBERS, Invocation, calls, fixed_members, member
from pwlint.interpreter.branches import merge
from pwlint.interpreter.calls import get_member
from pwlint.interpreter.convert import size_of, to_term
from pwlint.interpreter.expressions import condition_term, operate
from pwlint.interpreter.members import set_member
from pwlint.interpreter.values import Foreign, Obj, Value
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, concat, operation

calls("py.builtins.str", "py.os.fspath")(lambda c: concat(c.terms()[:1]))
calls("py.builtins.int")(lambda c: apply("parseInt", *c.terms()[:2]) if c.args else 0)
calls("py.builtins.float")(lambda c: apply("Number", c.term(0)))
calls("py.builtins.bool")(lambda c: condition_term(c.m, c.arg(0)))
calls("py.builtins.abs")(lambda c: apply("Math.abs", c.term(0)))
calls(*spellings("builtins", "min max round hash hex repr"))(lambda c: operation(c.name, c.terms()))
calls("py.json.dumps")(lambda c: operation("json", [c.term(0)]))


@calls("py.builtins.len")
def _length(c: Invocation) -> Value:
    size = size_of(c.m, c.arg(0))
    return get_member(c.m, c.arg(0), "length") if size is None else size


@calls("py.builtins.hasattr")
def _has_attribute(c: Invocation) -> Value:
    owner, name = c.arg(0), c.arg(1)
    if isinstance(owner, (Obj, Foreign)) and isinstance(name, str) and name in owner.slots:
        return owner.slots[name] is not None or isinstance(owner, Obj)
    if isinstance(owner, Foreign) and f"{owner.name}.{name}" in MEMBERS:
        return operate(c.m, "!=", get_member(c.m, owner, name), None)
    return c.m.unknown()


@calls("py.builtins.setattr", "py.builtins.object.__setattr__")
def _set_attribute(c: Invocation) -> Value:
    set_member(c.m, c.arg(0), c.arg(1), c.arg(2), c.node)
    return None


fixed_members({"py.sys.platform": Hole("platform"), "py.os.sep": "/", "py.typing.TYPE_CHECKING": False})
calls("py.platform.system")(lambda c: Hole("platform"))
member("py.os.environ")(lambda m, owner: environment(m))
calls("env.copy")(lambda c: open_dictionary(c.m))


@calls("py.os.getenv", "env.get", "env.setdefault")
def _variable(c: Invocation) -> Value:
    name, default = given(c, "key default")
    value = get_member(c.m, environment(c.m), name)
    c.m.shared.note_environment_read(name, c.node, has_default=default is not None)
    if default is not None:
        is_unset = apply("==", to_term(c.m, value), None)
        value = value if is_unset is False else merge(c.m, is_unset, default, value)
    if c.key == "setdefault":
        set_member(c.m, c.owner, name, value, c.node)
    return value


calls("env.update")(lambda c: assign(c, c.owner, c.args))


@calls("env.pop", "env.clear")
def _remove_variable(c: Invocation) -> Value:
    c.m.shared.note_environment_change(c.arg(0), c.node)
    return c.m.unknown()


calls("py.logging.getLogger", "py.structlog.get_logger")(lambda c: c.m.known("py.logger"))
member("py.loguru.logger")(lambda m, owner: m.known("py.logger"))
calls("py.builtins.print", "py.logger.*", *spellings("logging", "debug info warning error exception"))(log)
