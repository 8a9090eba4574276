"""Evaluating expressions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from pwlint import ir
from pwlint.interpreter.branches import choose, merge, perhaps
from pwlint.interpreter.calls import (
    bind,
    call,
    call_closure,
    call_method,
    construct,
    get_member,
    initialise,
    key_of,
    refine,
    set_fields,
)
from pwlint.interpreter.convert import is_symbolic, is_unknown, settled, size_of, to_term, truth
from pwlint.interpreter.decorators import decorate_methods
from pwlint.interpreter.deferred import defer, undeferred
from pwlint.interpreter.factories import Factories, members_that_can_wait
from pwlint.interpreter.heap import ABSENT
from pwlint.interpreter.keyed import is_by_name, note_test
from pwlint.interpreter.keywords import evaluate_keywords
from pwlint.interpreter.loops import as_array, for_each
from pwlint.interpreter.machine import EVALUATORS, Evaluator, Machine, evaluate
from pwlint.interpreter.members import (
    LONGEST_ARRAY,
    note_keyed_store,
    note_lookup,
    push,
    scramble,
    set_member,
    slot_key,
    too_many,
)
from pwlint.interpreter.modules import outer_variable, read_variable
from pwlint.interpreter.promises import assume_awaited, discard, excuse, wait_for
from pwlint.interpreter.sources import Part
from pwlint.interpreter.values import (
    SCALAR_TYPES,
    SCALARS,
    YIELDED,
    Arr,
    Class,
    Closure,
    Foreign,
    Maybe,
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
from pwlint.summary.operators import apply, both, negate
from pwlint.summary.terms import COUNTER, Hole, Op, Term, concat, is_nullish, truth as term_truth

_MOST_ASSIGNMENTS = 32
_LONG_LITERAL = 8
_LAST_YIELD = "*last yield"
SPREAD = "..."
"""The key of the argument that stands for a spread list of unknown length, which is in its `args`."""

_BARE = SCALAR_TYPES | {Arr, Promise}
"""Values with no members of their own."""
_PLAIN = (ir.Const, ir.Name, ir.Regex)
"""Nodes with no effects, which need no branch of their own."""


def _name(m: Machine, node: ir.Name, scope: Scope) -> Value:
    name = node.id
    if name in scope.slots:
        return scope.slots[name]
    while scope.parent is not None:
        scope = scope.parent
        if name in scope.slots:
            break
    shared = m.shared
    if (shared.leftovers and (scope, name) in shared.leftovers) or shared.first_reads is not None:
        shared.note_read(scope, name, Site(m.file, node.start, node.start + len(name.encode())))
    return scope.slots[name] if name in scope.slots else outer_variable(m, name, scope.module)


def _template(m: Machine, node: ir.Template, scope: Scope) -> Value:
    parts: list[Term] = []
    for part in node.parts:
        value = part.value if type(part) is ir.Const else evaluate(m, part, scope)
        if type(value) is Obj and ("toString" in value.slots or (value.cls and value.cls.method("toString"))):
            value = call_method(m, value, "toString", (), _span_of(m, part))
        parts.append(value if type(value) is str else to_term(m, value, 1))
    return concat(parts)


def _member(m: Machine, node: ir.Member, scope: Scope) -> Value:
    written = node.owner
    if type(written) is ir.Name and written.id in scope.slots:
        owner = scope.slots[written.id]
    else:
        owner = EVALUATORS[type(written)](m, written, scope)
    if type(owner) is Foreign and type(node.key) is str:
        if owner is m.shared.environment:
            m.shared.note_environment_read(node.key, node)
        found = owner.slots.get(node.key, ABSENT)
        if found is ABSENT:
            return m.library.member(m, owner, node.key)
        if m.shared.leftovers:
            m.shared.note_read(owner, node.key, node)
        return found
    if type(owner) is Obj and type(node.key) is str:
        if m.shared.leftovers or m.shared.first_reads is not None:
            m.shared.note_read(owner, node.key, node)
        return get_member(m, owner, node.key)
    key = node.key if isinstance(node.key, str) else evaluate(m, node.key, scope)
    if type(owner) is Foreign and owner is m.shared.environment:
        m.shared.note_environment_read(key, node)
    if type(key) is Hole or type(key) is Op:
        m.library.indexed(m, owner, key, node)
    elif (
        (m.shared.leftovers or m.shared.first_reads is not None)
        and isinstance(owner, Store)
        and isinstance(key, str)
    ):
        m.shared.note_read(owner, key, node)
    elif m.shared.filled and type(owner) is Arr and (isinstance(key, int) or key == "length"):
        m.shared.note_list_read(owner, _name_of(node.owner), node, is_optional=key == "length")
    return get_member(m, owner, key)


def _name_of(node: ir.Expr) -> str:
    if type(node) is ir.Member and isinstance(node.key, str):
        return node.key
    return node.id if type(node) is ir.Name else "list"


def _arguments(m: Machine, nodes: Sequence[ir.Expr | ir.Spread], scope: Scope, at: Spanned) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if type(node) is ir.Const:
            values.append(node.value)
        elif type(node) is ir.Name and node.id in scope.slots:
            values.append(scope.slots[node.id])
        elif type(node) is ir.Spread:
            spread = as_array(m, evaluate(m, node.value, scope), at)
            values += spread.items
            if spread.maybes:
                assume_awaited(spread)
                values += [
                    Foreign("", m.tick(), m.epoch, key=SPREAD, args=[spread]),
                    m.unknown(),
                    m.unknown(),
                ]
        else:
            values.append(EVALUATORS[type(node)](m, node, scope))
    return values


def _call(m: Machine, node: ir.Call, scope: Scope) -> Value:
    callee = node.callee
    if node.constructs:
        made = construct(m, evaluate(m, callee, scope), _arguments(m, node.args, scope, node), node)
        if isinstance(made, Obj) and made.cls is not None:
            m.sites.instances.setdefault(made.cls, made)
        return made
    if type(callee) is ir.Member:
        written = callee.owner
        if type(written) is not ir.Name:
            owner = EVALUATORS[type(written)](m, written, scope)
        elif written.id == "super":
            return _call_super(m, node, key_of(m, callee.key, scope), scope)
        else:
            owner = scope.slots[written.id] if written.id in scope.slots else _name(m, written, scope)
        key = callee.key if type(callee.key) is str else key_of(m, callee.key, scope)
        args = _arguments(m, node.args, scope, node) if node.args else ()
        if type(key) is str and (key not in owner.slots if type(owner) is Foreign else type(owner) in _BARE):
            return m.library.method(m, owner, key, args, node)
        return call_method(m, owner, key, args, node)
    if type(callee) is ir.Name:
        if callee.id == "super":
            return _call_super(m, node, None, scope)
        if callee.id in m.library.operators:
            return m.library.operators[callee.id](m, _arguments(m, node.args, scope, node), node)
    function = EVALUATORS[type(callee)](m, callee, scope)
    return call(m, function, _arguments(m, node.args, scope, node) if node.args else (), node)


def _call_super(m: Machine, node: ir.Call, key: Value, scope: Scope) -> Value:
    home, this = read_variable(m, "super", scope), read_variable(m, "this", scope)
    args = _arguments(m, node.args, scope, node)
    if not isinstance(home, Class):
        return m.unknown()
    if key is None and isinstance(this, Obj):
        initialise(m, home.base, this, args, node)
        set_fields(m, home, this, home.methods.get("constructor"), m.frame.args)
        return None
    method = home.base.method(key) if isinstance(home.base, Class) else None
    return call_closure(m, method, args, node, this) if method else call(m, m.unknown(), args, node)


def _array(m: Machine, node: ir.ArrayLiteral, scope: Scope) -> Value:
    items: list[Value] = []
    maybes: list[Maybe] = []
    for item in node.items:
        if type(item) is ir.Spread:
            spread = as_array(m, evaluate(m, item.value, scope), node)
            if len(items) + len(maybes) + len(spread.values()) > LONGEST_ARRAY:
                assume_awaited(spread)
                spread = m.array((), [too_many(m, node)])
            items += spread.items
            maybes += spread.maybes
        else:
            items.append(evaluate(m, item, scope))
    array = m.array(items, maybes)
    array.literal = m.site(node)
    return array


class EnvironmentCopies(dict[Value, dict[Any, Value]]):
    """The objects that `process.env` was spread into at load time, each with the variables set by then."""


def spread_into(m: Machine, target: Obj, source: Value) -> None:
    if (variables := _variables_in(m, source)) is not None:
        m.state(EnvironmentCopies)[target] = dict(variables)
    if isinstance(source, Obj):
        target.slots.update(set_from_outside(m, target, source))
        target.slots.update(source.slots)
        target.sources += (source,)
        target.is_open = target.is_open or source.is_open
    elif isinstance(source, (Foreign, Module, Hole, Op)):
        # Unknown members may replace any that came before.
        target.is_open = True
        for key, value in target.slots.items():
            if isinstance(value, SCALARS) and m.routine is not m.loading:
                target.slots[key] = m.unknown()
        if type(source) is Foreign:
            target.slots.update(m.library.own_members(m, source) | set_from_outside(m, target, source))


def _variables_in(m: Machine, source: Value) -> dict[Any, Value] | None:
    """Those that the code has set, if it is `process.env` or a copy of it."""
    if m.routine is not m.loading or not isinstance(source, (Obj, Foreign)):
        return None
    return source.slots if source is m.shared.environment else m.state(EnvironmentCopies).get(source)


def set_from_outside(m: Machine, target: Store, source: Obj | Foreign) -> dict[str, Value]:
    """A module's defaults, once `process.env` is laid over them. Each yields to the variable of its name."""
    found: dict[str, Value] = {}
    environment, variables = m.shared.environment, _variables_in(m, source)
    if isinstance(environment, Foreign) and source is not target and variables is not None:
        for key, default in list(target.slots.items()):
            if isinstance(key, str) and isinstance(default, SCALARS):
                # A copy does not have what was put in the environment after it was made.
                variable = variables[key] if key in variables else m.library.member(m, environment, key)
                is_set = _keeps_left(m, "??", variable)
                found[key] = default if is_set is False else merge(m, is_set, variable, default)
    return found


def _object(m: Machine, node: ir.ObjectLiteral, scope: Scope) -> Value:
    built = Obj({}, m.heap.serial)
    built.literal = (m.file, node)
    entries: Iterable[Part] = node.entries
    is_long = len(node.entries) >= _LONG_LITERAL
    if is_long:
        if (members := m.state(Factories).get(node)) and defer(m, members, built, scope):
            return built
        entries = undeferred(m, m.entries(scope.module.path, node), built, scope)
    for entry in entries:
        if type(entry) is ir.Spread:
            spread_into(m, built, evaluate(m, entry.value, scope))
        elif type(entry.value) is ir.Const and type(entry.key) is str:
            built.slots[entry.key] = entry.value.value
        elif type(entry.key) is str:
            value = built.slots[entry.key] = EVALUATORS[type(entry.value)](m, entry.value, scope)
            if entry.is_getter and type(value) is Closure:
                value.is_getter = True
        else:
            key = slot_key(m, built, key_of(m, entry.key, scope))
            value = built.slots[key] = evaluate(m, entry.value, scope)
            if isinstance(key, (Hole, Op)):
                built.is_open = True
                if built.sources:
                    note_keyed_store(m, built.sources[0], key, value, entry)
    if is_long and node not in m.state(Factories):
        m.state(Factories)[node] = members_that_can_wait(m, node, scope)
    return built


def _function(m: Machine, node: ir.Function, scope: Scope) -> Closure:
    closure = Closure(node, scope, m.heap.serial)
    if m.definitions is not None and scope.module.path == m.entry:
        m.definitions.append(closure)
    if scope.parent is not None or scope.module.path == m.entry:
        m.sites.closures.setdefault(node, closure)
    return closure


def _class(m: Machine, node: ir.Class, scope: Scope) -> Value:
    inner = m.scope(scope)
    cls = Class(node, inner, evaluate(m, node.base, scope) if node.base else None, m.heap.serial)
    inner.slots.update({node.name: cls, "this": cls})
    for entry in node.methods:
        if isinstance(entry.key, str) and type(entry.value) is ir.Function:
            method = cls.methods[entry.key] = Closure(entry.value, inner, m.heap.serial)
            method.home, method.is_getter = cls, entry.is_getter
    for entry in sorted(node.statics, key=lambda entry: type(entry.value) is not ir.Function):
        value = cls.slots[slot_key(m, cls, key_of(m, entry.key, inner))] = evaluate(m, entry.value, inner)
        if type(value) is Closure:
            value.is_getter |= entry.is_getter
    decorate_methods(m, cls)
    if m.definitions is not None and scope.module.path == m.entry:
        m.definitions.append(cls)
    return cls


def _unary(m: Machine, node: ir.Unary, scope: Scope) -> Value:
    if node.op == "delete" and type(node.operand) is ir.Member:
        owner = evaluate(m, node.operand.owner, scope)
        if isinstance(owner, Store):
            slot = slot_key(m, owner, key_of(m, node.operand.key, scope))
            m.heap.write(owner, slot, ABSENT)
            if owner is m.shared.environment:
                m.shared.note_environment_change(slot, node.operand)
        if type(owner) is Foreign:
            owner.mark = None
        return True
    value = EVALUATORS[type(node.operand)](m, node.operand, scope)
    if node.op == "!":
        return negate(condition_term(m, value))
    if node.op == "void":
        discard(value)
        excuse(m, value)
        return None
    if node.op == "typeof":
        if isinstance(value, (Closure, Class, Native)):
            return "function"
        if isinstance(value, (Obj, Arr)):
            return "object"
        return apply("typeof", to_term(m, value, depth=0))
    term = to_term(m, value, depth=0)
    return apply("-", 0, term) if node.op == "-" else apply("Number" if node.op == "+" else node.op, term)


def condition_term(m: Machine, value: Value) -> Term:
    if type(value) is Op or type(value) is Hole:
        return term_truth(value) or value
    if type(value) is bool or value is None:
        return bool(value)
    if m.library.empty_is_false and (size := size_of(m, value)) is not None:
        return both(m.heap.may_be_absent.get(value) or True, bool(size) if isinstance(size, int) else size)
    verdict = truth(value)
    if verdict is None:
        return to_term(m, value, depth=0)
    return verdict and (m.heap.may_be_absent.get(value) or True)


def operate(m: Machine, op: str, left: Value, right: Value) -> Value:
    if type(left) in SCALAR_TYPES and type(right) in SCALAR_TYPES:
        return apply(op, left, right)  # type: ignore[arg-type]
    if type(left) is Foreign and isinstance(right, int):
        m.library.compared(m, left, right)
    if op in ("==", "!=") and right is None and left in m.heap.may_be_absent:
        return m.heap.may_be_absent[left] if op == "!=" else negate(m.heap.may_be_absent[left])
    if op in ("==", "!=") and not is_symbolic(left) and not is_symbolic(right):
        if not (type(left) is Foreign or type(right) is Foreign) or None in (left, right):
            return (left is right) == (op == "==")
    if op == "in" and isinstance(right, Obj):
        note_lookup(m, right, key := slot_key(m, right, left))
        if is_by_name(key):
            note_test(m, right, key, answer := m.draw("unknown"))
            return answer
    if op == "in" and isinstance(right, Obj) and isinstance(left, str) and not right.is_open:
        return left in right.slots or (right.cls is not None and right.cls.method(left) is not None)
    if op == "instanceof" and isinstance(left, Obj) and isinstance(right, Class):
        return left.cls is not None and right in left.cls.lineage()
    return apply(op, to_term(m, left, depth=1), to_term(m, right, depth=1))


def _binary(m: Machine, node: ir.Binary, scope: Scope) -> Value:
    left = EVALUATORS[type(node.left)](m, node.left, scope)
    return operate(m, node.op, left, EVALUATORS[type(node.right)](m, node.right, scope))


def _span_of(m: Machine, node: ir.Expr) -> Spanned:
    start = getattr(node, "start", m.routine.site.start if m.routine.site.file == m.file else 0)
    return Site(m.file, start, getattr(node, "end", start))


def _keeps_left(m: Machine, op: str, left: Value) -> Term:
    if op != "??":
        condition = condition_term(m, left)
        return condition if op == "||" else negate(condition)
    if not isinstance(left, SCALARS) and not is_unknown(left):
        return m.heap.may_be_absent.get(left) or True
    term = to_term(m, left)
    nullish = is_nullish(term)
    return apply("!=", term, None) if nullish is None else not nullish


def is_presence_test(node: ir.Expr) -> bool:
    match node:
        case ir.Unary("!", operand):
            return is_presence_test(operand)
        case ir.Binary("==" | "!=", operand, ir.Const(None) | ir.Name("undefined")):
            return is_presence_test(operand)
    return isinstance(node, (ir.Name, ir.Member))


def _logical(m: Machine, node: ir.Logical, scope: Scope) -> Value:
    first_effect = len(m.routine.effects)
    left = evaluate(m, node.left, scope)
    # An empty fallback, or the site's root, only satisfies the type checker.
    if (
        (m.shared.leftovers or m.shared.filled)
        and is_presence_test(node.left)
        and getattr(node.right, "value", True) not in ("", "/", 0, None)
    ):
        m.shared.tolerate_absence(first_effect)
    keeps_left = _keeps_left(m, node.op, left)
    if keeps_left is True:
        m.sites.pass_over_operand(m, node.right, scope)
        return left
    if keeps_left is False:
        return evaluate(m, node.right, scope)
    if isinstance(node.right, _PLAIN):
        right = evaluate(m, node.right, scope)
    else:
        right = perhaps(
            m, negate(keeps_left), _span_of(m, node.right), lambda: evaluate(m, node.right, scope)
        )
    if node.op == "&&" and isinstance(right, SCALARS) and not isinstance(right, str):
        return apply("and", to_term(m, left), right)
    if node.op == "&&" and type(right) is Arr and type(left) is Op and left.name == "!":
        left = False  # As in `!seen.has(key) && seen.add(key)`.
    return merge(m, keeps_left, left, right)


def _conditional(m: Machine, node: ir.Conditional, scope: Scope) -> Value:
    value = _either(m, node, scope)
    if type(value) is Foreign:
        m.sites.chosen.add(value.name)
    return value


def _either(m: Machine, node: ir.Conditional, scope: Scope) -> Value:
    condition = condition_term(m, evaluate(m, node.test, scope))
    if isinstance(condition, bool):
        m.sites.pass_over_operand(m, node.otherwise if condition else node.then, scope)
        return evaluate(m, node.then if condition else node.otherwise, scope)
    if isinstance(node.then, _PLAIN) and isinstance(node.otherwise, _PLAIN):
        return merge(m, condition, evaluate(m, node.then, scope), evaluate(m, node.otherwise, scope))
    return choose(
        m,
        condition,
        _span_of(m, node.test),
        lambda: evaluate(m, node.then, scope),
        lambda: evaluate(m, node.otherwise, scope),
    )


def _assign(m: Machine, node: ir.Assign, scope: Scope) -> Value:
    target = node.target
    if type(target) is ir.Name and not node.op and type(node.value) is not ir.Binary:
        holder = scope if target.id in scope.slots else holder_of(target.id, scope)
        value = EVALUATORS[type(node.value)](m, node.value, scope)
        if holder.born < m.heap.routine_born:
            m.shared.note_assignment(holder, target.id, node)
        m.heap.write(holder, target.id, value)
        return value
    if type(target) is not ir.Name and type(target) is not ir.Member:
        value = evaluate(m, node.value, scope)
        written = len(m.heap.kept)
        bind(m, target, value, scope, declares=False)
        for store, name in list(m.heap.kept)[written:]:
            m.shared.note_assignment(store, name, node)
        return value
    owner: Value | Scope
    if type(target) is ir.Name:
        owner, key = holder_of(target.id, scope), target.id
    else:
        owner, key = evaluate(m, target.owner, scope), key_of(m, target.key, scope)  # type: ignore[assignment]
        if type(owner) is Obj and type(key) is str and not node.op and owner.born > m.heap.routine_born > 0:
            # Most assignments fill in an object of the routine's own, which no other routine can see.
            value = EVALUATORS[type(node.value)](m, node.value, scope)
            set_member(m, owner, key, value, node)
            if type(value) is Promise:
                excuse(m, value)
            return value
    if isinstance(owner, Store) and (node.op or type(node.value) is ir.Binary):
        forget_shared_counter(m, owner, key)
    before = None
    if node.op:
        before = read_variable(m, key, scope) if type(owner) is Scope else get_member(m, owner, key)
        if m.shared.first_reads is not None and isinstance(owner, Store) and isinstance(key, str):
            m.shared.note_read(owner, key, node)
    value = _combined(m, node, before, scope) if node.op else evaluate(m, node.value, scope)
    if isinstance(owner, Store) and isinstance(key, str):
        # A constant put into the environment is a setting, which others may have from outside.
        if type(owner) is not Foreign or (owner.is_known and is_symbolic(value)):
            m.shared.note_assignment(owner, key, node)
    if type(owner) is Scope:
        m.heap.write(owner, key, value)
    elif value is not before or not node.op:
        set_member(m, owner, key, value, node)
        if m.routine is m.loading and isinstance(owner, Obj) and owner.literal and isinstance(key, str):
            owner.assigned_at = (*owner.assigned_at[-_MOST_ASSIGNMENTS:], (key, m.site(node)))
        if type(value) is Promise:
            excuse(m, value)  # Whoever has the object may wait for it, in another spec too.
    return before if node.gives_old else value


def forget_shared_counter(m: Machine, store: Store, key: Value) -> None:
    """A number that outlives the routine has been advanced by any that ran before it."""
    if store.born < m.heap.routine_born and isinstance(key, str) and (store, key) not in m.heap.kept:
        value, starts = store.slots.get(key), m.shared.counter_starts
        if type(value) is int and m.routine.kind == "reporter":
            m.heap.write(store, key, m.draw("counter"))
        elif type(value) is int:
            starts[store, key] = value
            m.heap.write(store, key, apply("+", COUNTER, value))
        elif type(value) is Hole and value.kind == "carried" and (store, key) in starts:
            m.heap.write(store, key, apply("+", COUNTER, starts[store, key]))


def _combined(m: Machine, node: ir.Assign, before: Value, scope: Scope) -> Value:
    if node.op not in ("&&", "||", "??"):
        return operate(m, node.op, before, evaluate(m, node.value, scope))
    keeps = _keeps_left(m, node.op, before)
    if isinstance(keeps, bool):
        return before if keeps else evaluate(m, node.value, scope)
    return choose(m, keeps, node, lambda: before, lambda: evaluate(m, node.value, scope))


def _await(m: Machine, node: ir.Await, scope: Scope) -> Value:
    value = EVALUATORS[type(node.value)](m, node.value, scope)
    if type(value) is Foreign and m.routine.kind == "reporter" and type(node.value) is ir.Call:
        value = m.library.awaited(m, value, node.value)
    result = wait_for(m, value)
    if m.outside.calls:
        m.outside.note_await(value, result)
    return result


def _opaque(m: Machine, parts: Sequence[ir.Expr], scope: Scope) -> Value:
    for part in parts:
        assume_awaited(evaluate(m, part, scope))
    return m.unknown()


def _yield(m: Machine, node: ir.Yield, scope: Scope) -> Value:
    """A generator runs whole when it is called, and keeps a list of what it yields."""
    value, own = evaluate(m, node.value, scope), holder_of(YIELDED, scope).slots
    yielded, last = own.get(YIELDED), own.get(_LAST_YIELD)
    assume_awaited(value)
    if type(yielded) is not Arr:
        return m.unknown()
    is_old = isinstance(value, Obj) and isinstance(last, int) and value.born <= last
    if node.delegates:
        for_each(m, value, _span_of(m, node.value), lambda item, _: push(m, yielded, [item]))
    elif is_old and value in yielded.values():
        scramble(m, yielded, _span_of(m, node.value))  # It may have changed since it was last yielded.
    else:
        push(m, yielded, [settled(value)])
    own[_LAST_YIELD] = m.heap.serial
    return m.unknown()


EXPRESSIONS: dict[type, Evaluator] = {
    ir.Const: lambda m, node, scope: node.value,
    ir.Regex: lambda m, node, scope: Op("regex", (node.pattern, node.flags)),
    ir.Name: _name,
    ir.Template: _template,
    ir.Member: _member,
    ir.Call: _call,
    ir.ArrayLiteral: _array,
    ir.ObjectLiteral: _object,
    ir.Unary: _unary,
    ir.Binary: _binary,
    ir.Logical: _logical,
    ir.Conditional: _conditional,
    ir.Assign: _assign,
    ir.Await: _await,
    ir.Yield: _yield,
    ir.Sequence: lambda m, node, scope: [evaluate(m, item, scope) for item in node.items][-1],
    ir.Cast: lambda m, node, scope: refine(m, evaluate(m, node.value, scope), node.annotation, scope),
    ir.Opaque: lambda m, node, scope: _opaque(m, node.parts, scope),
    ir.Function: _function,
    ir.Class: _class,
    ir.Keywords: evaluate_keywords,
}
