"""Classes: their order of bases, their instances, and the fields of data classes and models."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pwlint.catalog.python.arguments import finished, given, named, spellings
from pwlint.catalog.python.decorators import DECORATOR
from pwlint.catalog.registry import Invocation, calls
from pwlint.catalog.requests import HTTP_VERBS
from pwlint.interpreter.calls import call, call_method, get_member, refine
from pwlint.interpreter.convert import is_unknown, to_term
from pwlint.interpreter.deferred import new_instance
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.replay import call_once, is_helper
from pwlint.interpreter.values import (
    SCALARS,
    Arr,
    Class,
    Closure,
    Foreign,
    Keywords,
    LinearClass,
    Obj,
    Spanned,
    Value,
)
from pwlint.summary.terms import operation

_MOST_ANCESTORS = 50
_CLIENT = "*client"
"""The member that holds the HTTP client which an instance is, by its base class."""
_CHANGE_A_REQUEST = ("build_request", "prepare_request", "send")


@calls("py.syntax.class")
def _class(c: Invocation) -> Value:
    plain, *bases = c.args
    assert isinstance(plain, Class)
    cls = LinearClass(plain.node, plain.scope, None, plain.born)
    cls.slots, cls.bases, cls.build = plain.slots, bases, partial(_instance, c.m, cls)
    cls.slots["__name__"] = cls.slots["__qualname__"] = plain.node.name
    inherited = [each for base in bases if isinstance(base, Class) for each in base.lineage()]
    # A base that several share comes after all of them.
    cls.order = [cls, *reversed(dict.fromkeys(reversed(inherited)))][:_MOST_ANCESTORS]
    for name, value in cls.slots.items():
        if isinstance(value, Closure) and not value.bound:
            value.receives = value.receives or ("" if value.slots.get("*static") else "instance")
            cls.methods[name] = value
    if any(base.package.startswith("django") for base in foreign_bases(cls)):
        table = Foreign("", c.m.tick(), c.m.epoch, key=plain.node.name)
        cls.slots["objects"] = Foreign("", c.m.tick(), c.m.epoch, owner=table, key="objects")
    if c.m.definitions and c.m.definitions[-1] is plain:
        c.m.definitions[-1] = cls
    hooks = (base.slots.get("__init_subclass__") for base in cls.order[1:])
    if hook := next((hook for hook in hooks if isinstance(hook, Closure)), None):
        named = Keywords({}, c.m.heap.serial)
        named.is_open = True
        call(c.m, hook, [cls, named], c.node)
    return cls


def foreign_bases(cls: Class) -> list[Foreign]:
    return [
        base
        for each in cls.lineage()
        if type(each) is LinearClass
        for base in each.bases
        if type(base) is Foreign
    ]


def is_test_case(cls: Class) -> bool:
    return any(base.key.endswith("TestCase") for base in foreign_bases(cls))


def _instance(m: Machine, cls: LinearClass, args: Sequence[Value], node: Spanned) -> Value:
    if cls.bases and any(base.key.endswith("Enum") for base in foreign_bases(cls)):
        return args[0] if args else m.unknown()
    constructor = cls.method("__init__")
    if constructor and is_helper(m, constructor):
        return call_once(m, constructor, args, node, cls, partial(_construct, m, cls, args, node))
    return _construct(m, cls, args, node)


def _construct(m: Machine, cls: LinearClass, args: Sequence[Value], node: Spanned) -> Value:
    instance = new_instance(m, cls, m.tick())
    instance.is_open = True
    m.sites.instances.setdefault(cls, instance)
    if cls.method("__init__"):
        finished(call_method(m, instance, "__init__", args, node))
        return instance
    _set_fields(m, cls, instance, args, node)
    _initialise_foreign(m, cls, instance, args, node)
    for hook in filter(cls.method, ("__post_init__", "__attrs_post_init__", "model_post_init")):
        finished(call_method(m, instance, hook, (), node))
    _validate(m, cls, instance)
    return instance


def _validate(m: Machine, cls: LinearClass, instance: Obj) -> None:
    """A validator may replace the text of the fields that it names, or of any if it names none."""
    fields = [field.key for each in cls.order for field in each.node.fields]
    methods = (method for each in cls.order for method in each.methods.values())
    for validator in (method.slots.get(DECORATOR) for method in methods):
        if isinstance(validator, Foreign) and "validator" in validator.key:
            for name in [arg for arg in validator.args or () if arg in fields] or fields:
                if isinstance(name, str) and isinstance(get_member(m, instance, name), SCALARS):
                    instance.slots[name] = m.unknown()


def _initialise_foreign(
    m: Machine, cls: Class, instance: Value, args: Sequence[Value], node: Spanned
) -> None:
    for base in foreign_bases(cls):
        made = call(m, base, args, node) if base.is_known else None
        if isinstance(instance, Obj) and isinstance(made, Foreign) and made.name == "py.client":
            m.heap.write(instance, _CLIENT, made)


def inherited_call(m: Machine, instance: Obj, key: str, args: Sequence[Value], node: Spanned) -> Value:
    """A call of what no class of the project defines. ABSENT if nothing is known to take it."""
    assert instance.cls is not None
    client = instance.slots.get(_CLIENT)
    if client is not None and not any(map(instance.cls.method, _CHANGE_A_REQUEST)):
        if key in HTTP_VERBS.split() and instance.cls.method("request"):
            return call_method(m, instance, "request", [key.upper(), *args], node)
        return call_method(m, client, key, args, node)
    if instance.cls.method("__getattr__") and key not in instance.slots and not foreign_bases(instance.cls):
        return call(m, call_method(m, instance, "__getattr__", [key], node), args, node)
    return ABSENT


def _set_fields(m: Machine, cls: LinearClass, instance: Obj, args: Sequence[Value], node: Spanned) -> None:
    positional, keywords = split(args)
    fields = {field.key: (field, each) for each in cls.order[::-1] for field in each.node.fields}
    instance.slots.update(zip(fields, positional, strict=False))
    instance.slots.update(keywords.slots)
    for name, (field, home) in fields.items():
        holder = cls.holder(name)
        default = holder.slots[name] if holder else m.unknown()
        if name in instance.slots:
            value = instance.slots[name]
        elif keywords.is_open or _is_set_in_environment(m, cls, name):
            value = m.unknown()
        elif isinstance(default, Foreign) and default.name == "py.field" and default.args:
            value, factory = default.args
            value = value if factory is None else call(m, factory, (), node)
        elif holder:
            continue
        else:
            value = default
        instance.slots[name] = refine(m, value, field.annotation, home.scope) if field.annotation else value


def _is_set_in_environment(m: Machine, cls: LinearClass, field: object) -> bool:
    """Pydantic's settings take a field from the variable of its name, which may have a prefix."""
    if m.shared.environment is None or not any(base.key == "BaseSettings" for base in foreign_bases(cls)):
        return False
    names, wanted = (str(name).upper() for name in m.shared.environment.slots), str(field).upper()
    may_have_prefix = cls.holder("model_config") or cls.holder("Config")
    return any(name == wanted or (may_have_prefix and name.endswith(wanted)) for name in names)


@calls("py.dataclasses.field", "py.pydantic.Field", "py.attrs.field", "py.attr.ib")
def _field(c: Invocation) -> Value:
    default, factory = given(c, "default")[0], named(c, "default_factory") or named(c, "factory")
    return c.m.known("py.field", None, [c.m.unknown() if default is None else default, factory])


@calls("py.dataclasses.asdict", "py.attrs.asdict", "py.builtins.vars")
@calls(*spellings("instance", "model_dump dict _asdict"))
def _as_dictionary(c: Invocation) -> Value:
    instance = c.owner if c.name.startswith("py.instance.") else c.arg(0)
    is_partial = any(named(c, name) is not None for name in ("include", "exclude"))
    if not isinstance(instance, Obj) or not isinstance(instance.cls, LinearClass) or is_partial:
        return c.m.unknown()
    fields = [field.key for each in instance.cls.order for field in each.node.fields]
    return Obj(
        {
            name: get_member(c.m, instance, name)
            for name in fields or list(instance.slots)
            if isinstance(name, str)
        },
        c.m.heap.serial,
    )


calls("py.instance.model_dump_json")(lambda c: operation("json", [to_term(c.m, _as_dictionary(c))]))
calls("py.syntax.super")(lambda c: c.m.known("py.super", None, c.args))


@calls("py.super.*")
def _inherited(c: Invocation) -> Value:
    assert isinstance(c.owner, Foreign) and c.owner.args
    home, receiver = c.owner.args
    cls = receiver.cls if isinstance(receiver, Obj) else receiver
    order = cls.lineage() if isinstance(cls, Class) else []
    for each in order[order.index(home) + 1 :] if isinstance(home, Class) and home in order else ():
        if isinstance(method := each.slots.get(c.key), Closure):
            return call(c.m, method.binding(receiver) if method.receives else method, c.args, c.node)
    if c.key == "__init__" and isinstance(home, Class):
        _initialise_foreign(c.m, home, receiver, c.args, c.node)
    elif isinstance(receiver, Obj) and (client := receiver.slots.get(_CLIENT)) is not None:
        return call_method(c.m, client, c.key, c.args, c.node)
    return call(c.m, c.m.unknown(), c.args, c.node)


@calls("py.syntax.type", "py.builtins.type")
def _type(c: Invocation) -> Value:
    value = c.arg(0)
    return value.cls if isinstance(value, Obj) and value.cls else c.m.unknown()


_BUILT_IN_TYPES: dict[str, type] = {"dict": Obj, "list": Arr, "tuple": Arr, "int": int, "bool": bool}


def _is_instance(value: Value, kind: Value) -> bool | None:
    if is_unknown(value):
        return None
    if isinstance(kind, Class):
        return isinstance(value, Obj) and value.cls is not None and kind in value.cls.lineage()
    name = kind.name if isinstance(kind, Foreign) else ""
    if name.startswith("py.playwright.") and isinstance(value, Foreign):
        return name.endswith(f".{value.name}")
    # A path is kept as its text, so only other types can be ruled out for a string.
    if name.removeprefix("py.builtins.") in _BUILT_IN_TYPES and isinstance(value, (str, int, Arr, Obj)):
        return isinstance(value, _BUILT_IN_TYPES[name.removeprefix("py.builtins.")])
    return None if name != "py.builtins.str" or not isinstance(value, (Arr, Obj, Foreign)) else False


@calls("py.builtins.isinstance")
def _isinstance(c: Invocation) -> Value:
    kinds = c.arg(1)
    verdicts = [_is_instance(c.arg(0), kind) for kind in (kinds.items if isinstance(kinds, Arr) else [kinds])]
    return True if True in verdicts else c.m.unknown() if None in verdicts else False


@calls("py.builtins.getattr")
def _getattr(c: Invocation) -> Value:
    found = get_member(c.m, c.arg(0), c.arg(1))
    return c.arg(2) if found is None else found


@calls("py.types.SimpleNamespace", *spellings("argparse", "Namespace"))
def _namespace(c: Invocation) -> Value:
    return c.m.object(**{str(name): value for name, value in split(c.args)[1].slots.items()})
