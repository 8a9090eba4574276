"""Calling the project's own functions and classes, and binding values to patterns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pwlint import ir
from pwlint.interpreter.annotations import value_of_type
from pwlint.interpreter.branches import condition_of, land, merge
from pwlint.interpreter.convert import is_symbolic, is_unknown
from pwlint.interpreter.deferred import new_instance, undeferred
from pwlint.interpreter.heap import ABSENT, ENTRY_CODE
from pwlint.interpreter.keywords import arranged
from pwlint.interpreter.machine import EXECUTORS, Machine, evaluate, execute
from pwlint.interpreter.members import set_member, stored_member
from pwlint.interpreter.modules import export_of
from pwlint.interpreter.promises import assume_awaited, excuse, hold
from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.replay import call_once, is_helper
from pwlint.interpreter.sources import Assignments, Part
from pwlint.interpreter.syntax import catches_its_failures, parameter_properties
from pwlint.interpreter.values import (
    YIELDED,
    Arr,
    Class,
    Closure,
    Foreign,
    LinearClass,
    Module,
    Native,
    Obj,
    Promise,
    Scope,
    Spanned,
    Store,
    Value,
    holder_of,
)
from pwlint.source import Site
from pwlint.summary.operators import apply
from pwlint.summary.terms import Hole, Op, is_nullish

DEEPEST_CALL = 40
_MOST_RETURNS = 200
_CONSTRUCTORS = ("constructor", "__init__")
THROWN = "thrown"


def call(m: Machine, callee: Value, args: Sequence[Value], node: Spanned, this: Value = None) -> Value:
    """A call that is written at `node`."""
    if type(callee) is Closure:
        if callee.node.name in m.library.declared_names:
            if (declared := m.library.declared(m, callee, args, node)) is not None:
                return declared
        if is_helper(m, callee) and callee.node.name not in _CONSTRUCTORS:
            receiver = this if isinstance(this, (Obj, Class)) and not callee.node.is_arrow else None
            return call_once(
                m, callee, args, node, receiver, partial(call_closure, m, callee, args, node, this)
            )
        return call_closure(m, callee, args, node, this)
    if type(callee) is Foreign:
        return m.library.call(m, callee, args, node)
    if isinstance(callee, Native):
        return callee.run(args, node)
    if isinstance(callee, Class):
        return construct(m, callee, args, node)
    return m.library.call(m, callee, args, node)


def call_back(m: Machine, callee: Value, args: Sequence[Value], node: Spanned) -> Value:
    """A call that a library makes on behalf of the call at `node`."""
    if type(callee) is Closure:
        return call_closure(m, callee, args, node, is_written=False)
    return call(m, callee, args, node)


def _recurs(m: Machine, closure: Closure, args: Sequence[Value]) -> bool:
    """Known arguments are followed one level down. A wrapper that takes a new callback may nest freely."""
    function = closure.node
    frame: Frame | None = m.frame
    while frame is not None and frame.function is not function:
        frame = frame.caller
    if frame is None:
        return False
    callbacks = [arg for arg in args if type(arg) is Closure]
    count, has_unknown = 0, any(map(is_symbolic, args))
    while frame is not None:
        # One decorator makes a wrapper of the same code for each method.
        is_same = frame.function is function and (
            frame.scope is closure.scope or (has_unknown and _holds_the_same(frame.scope, closure.scope))
        )
        if is_same and all(any(arg is each for arg in frame.args) for each in callbacks):
            count += 1
        frame = frame.caller
    return count > 1 or (count == 1 and not callbacks and has_unknown)


def _holds_the_same(one: Scope | None, other: Scope | None) -> bool:
    """A curried function makes a new closure at each level of its recursion, from the same arguments."""
    if one is other or one is None or other is None:
        return one is other
    own, others = (
        {name: value for name, value in dict.items(scope.slots) if name != "this" or not is_unknown(value)}
        for scope in (one, other)
    )
    return own == others and _holds_the_same(one.parent, other.parent)


def call_closure(
    m: Machine,
    closure: Closure,
    args: Sequence[Value],
    node: Spanned,
    this: Value = None,
    is_written: bool = True,
) -> Value:
    function, module = closure.node, closure.scope.module
    caller, file, regions, jumps = m.frame, m.file, m.regions, len(m.jumps)
    depth = caller.depth
    if depth >= DEEPEST_CALL:
        m.give_up(m.routine.site, f"calls nest more than {DEEPEST_CALL} deep")
    if depth >= DEEPEST_CALL or not m.step(node) or (depth and _recurs(m, closure, args)):
        assume_awaited(m.array(args))
        return m.unknown()
    m.called[function] = m.file = module.path
    if module.path == m.entry:
        m.heap.members_read.add(ENTRY_CODE)
    born = m.heap.serial = m.heap.serial + 1
    promise = None
    if function.is_async and not function.is_generator:
        promise = Promise(None, (file, node.start, node.end))
    written, waiter = node if is_written else None, promise or caller.promise
    frame = m.frame = Frame(caller, function, written, file, args, born, closure.scope, depth + 1, waiter)

    scope = Scope(closure.scope, module, born)
    if not function.is_arrow and not function.takes_keywords:
        scope.slots = {"this": m.unknown() if this is None else this, "super": closure.home}
    for name in function.variables:
        scope.slots[name] = None
    if function.is_generator:
        scope.slots[YIELDED] = Arr((), born)
    if function.takes_keywords:
        if function.params:
            _bind_by_name(m, function.params, (*closure.bound, *args), scope)
    elif function.params:
        _bind_parameters(m, function.params, args, scope)
    if function.name in _CONSTRUCTORS:
        jump = _run_constructor(m, function, scope)
    else:
        jump = execute(m, function.body, scope)
    if not jump:
        frame.results.append((m.regions, None))

    result = frame.results[0][1] if len(frame.results) == 1 else _result(m, frame, len(regions))
    m.frame, m.file, m.regions = caller, file, regions
    if len(m.jumps) > jumps:
        land(m, jumps, "return", "break", "continue")
    if function.is_generator:
        return Foreign("", m.tick(), m.epoch, key=YIELDED, args=[scope.slots[YIELDED]])
    if promise is None and type(result) is Promise and is_written:
        # A plain wrapper passes the promise on, so it is the caller who may drop it.
        promise = Promise(None, (file, node.start, node.end))
        promise.is_in_list = result.is_in_list
    if promise is None:
        return result
    if is_written and _is_background_task(function, caller.function):
        excuse(m, promise)
    promise.value, promise.returned = hold(promise, result), m.heap.serial
    return promise


def _run_constructor(m: Machine, function: ir.Function, scope: Scope) -> str | None:
    steps = m.statements(scope.module.path, function)
    first = next((step for step in steps if type(step) is Assignments), None)
    instance = scope.slots.get(first.receiver) if first else None
    if not isinstance(instance, Obj):
        return execute(m, function.body, scope)
    statements: Iterator[ir.Stmt] = undeferred(m, steps, instance, scope)
    for statement in statements:
        if jump := EXECUTORS[type(statement)](m, statement, scope):
            m.sites.pass_over(m, function.body[function.body.index(statement) + 1 :], scope)
            return jump
    return None


def _is_background_task(function: ir.Function, caller: ir.Function | None) -> bool:
    """A function that cannot wait starts one that cannot fail. In Python, that would not run at all."""
    if caller is None or caller.is_async or caller.is_arrow or caller.takes_keywords:
        return False
    return function.is_async and catches_its_failures(function)


def _result(m: Machine, frame: Frame, outer: int) -> Value:
    if not frame.results:
        return Foreign(THROWN, m.tick(), m.epoch)
    if len(frame.results) > _MOST_RETURNS:
        m.give_up(m.routine.site, f"one call reaches more than {_MOST_RETURNS} `return` statements")
        assume_awaited(m.array([value for _, value in frame.results]))
        return m.unknown()
    result = frame.results[-1][1]
    for regions, value in frame.results[-2::-1]:
        result = merge(m, condition_of(m, regions[outer:]), value, result)
    return result


def has_thrown(result: Value) -> bool:
    """Whether it comes from a call that cannot return."""
    return type(result) is Foreign and result.name == THROWN


def _bind_parameters(m: Machine, params: Sequence[ir.Binding], args: Sequence[Value], scope: Scope) -> None:
    for index, param in enumerate(params):
        value = m.array(args[index:]) if param.is_rest else args[index] if index < len(args) else None
        is_as_given = param.default is None and (
            param.annotation is None or type(value) is not Foreign or value.is_known
        )
        if is_as_given and type(param.target) is ir.Name:
            scope.slots[param.target.id] = value
        elif is_as_given:
            bind(m, param.target, value, scope, True)
        else:
            _bind_part(m, param, value, scope, declares=True)


def _bind_by_name(m: Machine, params: Sequence[ir.Binding], args: Sequence[Value], scope: Scope) -> None:
    values = arranged(m, params, args)
    for index, param in enumerate(params):
        value = values[index]
        if value is ABSENT:
            value = m.unknown() if param.default is None else evaluate(m, param.default, scope)
        if param.annotation is not None and type(value) is Foreign and not value.is_known:
            value = refine(m, value, param.annotation, scope)
        if type(param.target) is ir.Name:
            scope.slots[param.target.id] = value
        else:
            bind(m, param.target, value, scope, declares=True)


def _bind_part(m: Machine, part: ir.Binding, value: Value, scope: Scope, declares: bool) -> None:
    if part.default is not None:
        if value is None:
            value = evaluate(m, part.default, scope)
        elif isinstance(value, (Hole, Op)) and is_nullish(value) is None:
            value = merge(m, apply("==", value, None), evaluate(m, part.default, scope), value)
    if part.annotation is not None:
        value = refine(m, value, part.annotation, scope)
    bind(m, part.target, value, scope, declares)


def refine(m: Machine, value: Value, annotation: ir.Annotation, scope: Scope) -> Value:
    if not is_unknown(value):
        return value
    typed = value_of_type(m, annotation, scope.module)
    return value if typed is None else typed


def bind(m: Machine, target: ir.Target, value: Value, scope: Scope, declares: bool) -> None:
    if type(target) is ir.Name:
        if declares:
            scope.slots[target.id] = value
        else:
            m.heap.write(holder_of(target.id, scope), target.id, value)
    elif type(target) is ir.Member:
        owner = evaluate(m, target.owner, scope)
        set_member(m, owner, key_of(m, target.key, scope), value, target)
    elif type(target) is ir.ObjectPattern:
        _unpack(m, target, value, scope, declares)
    else:
        for index, element in enumerate(target.parts):
            if element is None:
                continue
            if not element.is_rest:
                item = get_member(m, value, index)
            elif type(value) is Arr and index == len(target.parts) - 1:
                item = m.array(value.items[index:], value.maybes)
            else:
                item = value = m.unknown()  # So is whatever follows a rest in the middle.
            _bind_part(m, element, item, scope, declares)


def _unpack(m: Machine, target: ir.ObjectPattern, value: Value, scope: Scope, declares: bool) -> None:
    taken: list[Value] = []
    for part in target.parts:
        taken.append(key := part.key if type(part.key) is str else key_of(m, part.key, scope))
        if (m.shared.leftovers or m.shared.first_reads is not None) and isinstance(value, Store):
            _note_taken(m, value, key, part)
        if type(value) is Foreign and value is m.shared.environment and type(part.target) is ir.Name:
            m.shared.note_environment_read(key, _span_of_name(m, part.target))
        item = _rest_of(m, value, taken) if part.is_rest else get_member(m, value, key)
        if declares and type(part.target) is ir.Name and part.default is None and part.annotation is None:
            scope.slots[part.target.id] = item
        else:
            _bind_part(m, part, item, scope, declares)


def _note_taken(m: Machine, owner: Store, key: Value, part: ir.Binding) -> None:
    name = part.target
    if isinstance(key, str) and type(name) is ir.Name and part.default is None:
        first = len(m.routine.effects)
        m.shared.note_read(owner, key, _span_of_name(m, name))
        m.shared.unpacked += m.routine.effects[first:]


def _span_of_name(m: Machine, name: ir.Name) -> Site:
    return Site(m.file, name.start, name.start + len(name.id.encode()))


def _rest_of(m: Machine, value: Value, taken: Sequence[Value]) -> Value:
    if not isinstance(value, Obj):
        return m.unknown()
    rest = Obj({key: item for key, item in value.slots.items() if key not in taken}, m.heap.serial)
    rest.is_open, rest.sources = value.is_open, (value,)
    return rest


def key_of(m: Machine, key: str | ir.Expr, scope: Scope) -> Value:
    return key if isinstance(key, str) else evaluate(m, key, scope)


def get_member(m: Machine, owner: Value, key: Value) -> Value:
    found = owner.slots.get(key) if type(owner) is Obj and type(key) is str and not owner.is_map else None
    if found is not None and type(found) is not Closure:
        return found
    if type(owner) is Module:
        found = export_of(m, owner, key) if isinstance(key, str) else ABSENT
        return m.unknown() if found is ABSENT else found
    found = stored_member(m, owner, key)
    if type(found) is Closure and found.receives:
        if isinstance(owner, Obj) and key not in owner.slots:
            found = found.binding(owner if found.receives == "instance" else owner.cls)
        elif isinstance(owner, Class) and found.receives == "class":
            found = found.binding(owner)
    if type(found) is Closure and found.is_getter:
        return call_closure(m, found, (), Site(m.file, 0, 0), owner, is_written=False)
    return found


def _plain_method(owner: Obj, key: str) -> Closure | None:
    """What `get_member` gives for most calls on an instance, found with less work."""
    method = owner.cls.method(key) if owner.cls is not None and key not in owner.slots else None
    if method is None or method.is_getter or owner.is_map:
        return None
    return (
        method.binding(owner if method.receives == "instance" else owner.cls) if method.receives else method
    )


def call_method(m: Machine, owner: Value, key: Value, args: Sequence[Value], node: Spanned) -> Value:
    if not isinstance(key, str):
        return call(m, get_member(m, owner, key), args, node, owner)
    if type(owner) is Obj and (method := _plain_method(owner, key)):
        return call(m, method, args, node, owner)
    if isinstance(owner, Obj):
        is_own = not owner.is_map and (
            (key in owner.slots and not is_unknown(owner.slots[key]))
            or (type(owner.cls) is LinearClass and owner.cls.holder(key) is not None)
            or (owner.cls is not None and owner.cls.method(key) is not None)
        )
    elif isinstance(owner, (Class, Module)):
        is_own = True
    else:
        is_own = isinstance(getattr(owner, "slots", {}).get(key), (Closure, Native))
    if is_own:
        return call(m, get_member(m, owner, key), args, node, owner)
    return m.library.method(m, owner, key, args, node)


def construct(m: Machine, callee: Value, args: Sequence[Value], node: Spanned) -> Value:
    if type(callee) is LinearClass:
        return callee.build(args, node)
    if isinstance(callee, Class):
        instance = new_instance(m, callee, m.tick())
        initialise(m, callee, instance, args, node)
        return instance
    if type(callee) is Closure:
        prototype = callee.slots.get("prototype")
        instance = Obj(dict(prototype.slots) if isinstance(prototype, Obj) else {}, m.tick())
        result = call_closure(m, callee, args, node, instance)
        return result if isinstance(result, Obj) else instance
    return call(m, callee, args, node)


def initialise(m: Machine, cls: Value, instance: Obj, args: Sequence[Value], node: Spanned) -> None:
    """Runs a class's share of a construction. With a base class, its fields wait for `super()`."""
    if not isinstance(cls, Class):
        instance.is_open = instance.is_open or cls is not None
        return
    constructor = cls.methods.get("constructor")
    if constructor is None:
        initialise(m, cls.base, instance, args, node)
    if constructor is None or cls.node.base is None:
        set_fields(m, cls, instance, constructor, args)
    if constructor is not None:
        call_closure(m, constructor, args, node, instance)


def set_fields(
    m: Machine, cls: Class, instance: Obj, constructor: Closure | None, args: Sequence[Value]
) -> None:
    if not cls.node.fields or not m.step(cls.node) or m.frame.depth >= DEEPEST_CALL:
        return
    scope = m.scope(cls.scope)
    scope.slots.update(this=instance, super=cls)
    caller, file = m.frame, m.file
    m.frame, m.file = caller.inner(None, file, args, m.heap.serial), cls.scope.module.path
    if m.file == m.entry:
        m.heap.members_read.add(ENTRY_CODE)
    if constructor is not None:
        # Field initialisers may read `this.page` where the constructor declares `readonly page`.
        for key, position in parameter_properties(constructor.node):
            if position < len(args):
                instance.slots.setdefault(key, args[position])
    fields: Iterator[Part] = undeferred(m, m.entries(m.file, cls.node), instance, scope)
    for field in fields:
        assert type(field) is ir.Entry
        value = evaluate(m, field.value, scope)
        if isinstance(field.key, str) and (value is not None or field.key not in instance.slots):
            instance.slots[field.key] = value
    m.frame, m.file = caller, file
