"""Executing statements. Each gives the kind of jump that certainly ends it, if one does."""

from __future__ import annotations

from functools import partial

from pwlint import ir
from pwlint.interpreter.branches import Body, branch, land
from pwlint.interpreter.calls import bind, get_member, has_thrown, refine
from pwlint.interpreter.context_managers import dispose, execute_with
from pwlint.interpreter.convert import is_symbolic, to_term
from pwlint.interpreter.expressions import condition_term, is_presence_test, operate
from pwlint.interpreter.loops import any_pass, counting_from, entries_of, for_each, run_pass, unroll_limit
from pwlint.interpreter.machine import EVALUATORS, EXECUTORS, Executor, Machine, evaluate, execute
from pwlint.interpreter.members import LONGEST_ARRAY
from pwlint.interpreter.promises import discard, excuse, wait_for
from pwlint.interpreter.syntax import assigned_names, has_call
from pwlint.interpreter.values import Arr, Foreign, Promise, Scope, Value, holder_of
from pwlint.summary.operators import negate
from pwlint.summary.terms import FAILURE, Term

_LONGEST_SUM = 1000
"""The passes of a loop that calls nothing, and so declares no test."""
_MOST_ENDLESS_YIELDS = 200


def _run(m: Machine, node: ir.Stmt, scope: Scope) -> str | None:
    return EXECUTORS[type(node)](m, node, scope)


def _bound(m: Machine, node: ir.Stmt, scope: Scope) -> Body:
    return lambda: EXECUTORS[type(node)](m, node, scope)


def _evaluate(m: Machine, node: ir.Evaluate, scope: Scope) -> str | None:
    acting_calls = m.sites.acting_calls
    value = EVALUATORS[type(node.value)](m, node.value, scope)
    if (type(value) is Promise or type(value) is Arr) and type(node.value) is not ir.Assign:
        discard(value)
        starts_a_task = type(node.value) is ir.Call and type(node.value.callee) is ir.Function
        if starts_a_task or m.sites.cannot_wait(m):
            excuse(m, value)
    elif m.sites.is_thorough:
        m.sites.note_idle(m, value, node, acting_calls)
    # Outside any branch, a call that always throws is more likely one that was misjudged.
    is_in_branch = type(value) is Foreign and m.regions and m.regions[-1].kind in ("branch", "catch")
    return "throw" if is_in_branch and has_thrown(value) else None


def _declare(m: Machine, node: ir.Declare, scope: Scope) -> None:
    value = None if node.value is None else EVALUATORS[type(node.value)](m, node.value, scope)
    if node.annotation is not None:
        value = refine(m, value, node.annotation, scope)
    if type(node.target) is ir.Name:
        scope.slots[node.target.id] = value
    else:
        bind(m, node.target, value, scope, declares=True)


def _declare_type(m: Machine, node: ir.DeclareType, scope: Scope) -> None:
    scope.module.types[node.name] = node.annotation


def _block(m: Machine, node: ir.Block, scope: Scope) -> str | None:
    return execute(m, node.body, Scope(scope, scope.module, m.heap.serial) if node.has_scope else scope)


def _throws(arm: ir.Stmt | None) -> bool:
    return any(map(_throws, arm.body)) if isinstance(arm, ir.Block) else isinstance(arm, ir.Throw)


def _if(m: Machine, node: ir.If, scope: Scope) -> str | None:
    first_effect = len(m.routine.effects)
    condition = condition_term(m, EVALUATORS[type(node.test)](m, node.test, scope))
    has_leftovers = m.shared.leftovers or m.shared.filled
    if (
        has_leftovers
        and is_presence_test(node.test)
        and not _throws(node.then)
        and not _throws(node.otherwise)
    ):
        m.shared.tolerate_absence(first_effect)
    if isinstance(condition, bool):
        arm, dead = (node.then, node.otherwise) if condition else (node.otherwise, node.then)
        if dead:
            m.sites.pass_over(m, [dead], scope)
        return EXECUTORS[type(arm)](m, arm, scope) if arm else None
    otherwise = _bound(m, node.otherwise, scope) if node.otherwise else None
    return branch(m, condition, node, _bound(m, node.then, scope), otherwise)


def _switch(m: Machine, node: ir.Switch, scope: Scope) -> str | None:
    subject = evaluate(m, node.subject, scope)
    scope = m.scope(scope)
    default = next((index for index, case in enumerate(node.cases) if case.test is None), len(node.cases))

    def run_from(index: int) -> str | None:
        jump = execute(m, [statement for case in node.cases[index:] for statement in case.body], scope)
        return None if jump == "break" else jump

    def try_from(first: int) -> str | None:
        for index, case in enumerate(node.cases[first:], first):
            if case.test is None:
                continue
            matches = condition_term(m, operate(m, "==", subject, evaluate(m, case.test, scope)))
            if matches is True:
                return run_from(index)
            if matches is not False:
                return branch(m, matches, node, partial(run_from, index), partial(try_from, index + 1))
            m.sites.pass_over(m, case.body, scope)
        return run_from(default)

    jumps = len(m.jumps)
    jump = try_from(0)
    land(m, jumps, "break")
    return jump


def _try(m: Machine, node: ir.Try, scope: Scope) -> str | None:
    outer, jumps, first, asserted = m.regions, len(m.jumps), len(m.routine.effects), len(m.asserted)

    def body() -> str | None:
        jump = _block(m, node.body, scope)
        land(m, jumps, "throw")
        return jump

    def handler(block: ir.Block) -> str | None:
        inner = m.scope(scope)
        if node.error is not None:
            bind(m, node.error, m.unknown(), inner, declares=True)
        tried, earlier = m.routine.effects[first:], len(m.jumps)
        if node.catches_assertions:
            m.caught += m.asserted[asserted:]
            del m.asserted[asserted:]
        jump = _block(m, block, inner)
        exits = {jump, *(kind for kind, _ in m.jumps[earlier:])}
        if "return" in exits and m.frame.node is None:
            m.pass_failures_on()  # The test ends all the same.
        if tried and exits != {"throw"}:
            m.library.caught(tried, may_rethrow="throw" in exits)
        return jump

    if node.handler is None:
        jump = _block(m, node.body, scope)
    else:
        jump = branch(m, negate(FAILURE), node, body, partial(handler, node.handler), ("try", "catch"))
    if node.final is None:
        return jump
    after = m.regions
    m.regions = (*outer, m.region("finally", node))
    jump = _block(m, node.final, scope) or jump
    m.regions = after
    return jump


def _loop(m: Machine, node: ir.Loop, scope: Scope) -> str | None:
    scope = m.scope(scope)
    execute(m, node.init, scope)
    outer, jumps = m.regions, len(m.jumps)
    jump = None
    limit = unroll_limit(m) if has_call(node.body) else min(unroll_limit(m), _LONGEST_SUM)
    if m.frame.function and m.frame.function.is_generator and _is_endless(node):
        limit = min(limit, _MOST_ENDLESS_YIELDS)
    for count in range(limit + 1):
        goes_on: Term = True
        if node.test is not None and (count or node.tests_first):
            goes_on = condition_term(m, evaluate(m, node.test, scope))
        if goes_on is False and not count:
            m.sites.pass_over(m, [node.body], scope)
        if goes_on is False or not m.step(node):
            break
        # Past its third pass, a loop that may have left says nothing new.
        is_open = node.update is None and count >= 2 if m.routine is not m.loading else m.regions != outer
        is_long = goes_on is True and not is_open and (count == limit or _is_long(m, node, scope, limit))
        if goes_on is not True or is_open or is_long:
            passes = LONGEST_ARRAY + 1 if is_long and m.routine is m.loading else goes_on
            any_pass(m, [m.region("loop", node, passes)], partial(_any_pass, m, node, scope))
            break
        jump = run_pass(m, _bound(m, node.body, scope))
        if jump:
            break
        scope = _next_scope(m, scope)
        if node.update is not None:
            evaluate(m, node.update, scope)
    m.regions = outer
    land(m, jumps, "break")
    return jump if jump in ("return", "throw") else None


def _is_endless(node: ir.Loop) -> bool:
    return node.test is None or type(node.test) is ir.Const


def _is_long(m: Machine, node: ir.Loop, scope: Scope, limit: int) -> bool:
    match node.test:
        case ir.Binary("<" | "<=", ir.Name(), ir.Const() | ir.Name() as bound):
            passes = evaluate(m, bound, scope)
            return isinstance(passes, int) and passes > limit
    return False


def _next_scope(m: Machine, scope: Scope) -> Scope:
    """Each pass has its own copy of the loop's variables, which its closures keep."""
    fresh = Scope(scope.parent, scope.module, m.heap.serial)
    fresh.slots.update(scope.slots)
    return fresh


def _any_pass(m: Machine, node: ir.Loop, scope: Scope) -> str | None:
    stepped = assigned_names(node.update) if node.update and node.init else ()
    for name in dict.fromkeys([*scope.slots, *stepped]):
        holder = holder_of(name, scope)
        first = holder.slots.get(name)
        if type(first) is int or (name in stepped and is_symbolic(first)):
            counted = counting_from(m, to_term(m, first))
            if holder is scope:
                scope.slots[name] = counted
            else:
                m.heap.write(holder, name, counted)
    jump = _run(m, node.body, scope)
    if not node.init and jump in (None, "continue"):
        for part in (node.update, node.test):
            if part is not None:
                evaluate(m, part, scope)
    return jump


def _for_each(m: Machine, node: ir.ForEach, scope: Scope) -> str | None:
    source = evaluate(m, node.source, scope)
    if type(source) is Arr and not source.items and not source.maybes and m.sites.is_on:
        unbound = m.scope(scope)
        bind(m, node.target, m.unknown(), unbound, declares=True)
        m.sites.pass_over(m, [node.body], unbound)

    def visit(item: Value, index: Value) -> str | None:
        inner = m.scope(scope)
        if type(item) is Promise:
            # Only `for await` makes sense of such a list, or a body that awaits each item.
            wait_for(m, item)
        bind(m, node.target, get_member(m, item, 0) if node.over_keys else item, inner, node.declares)
        return _run(m, node.body, inner)

    return for_each(m, entries_of(m, source, node) if node.over_keys else source, node, visit)


def _return(m: Machine, node: ir.Return, scope: Scope) -> str:
    value = None if node.value is None else EVALUATORS[type(node.value)](m, node.value, scope)
    m.frame.results.append((m.regions, value))
    return "return"


def _throw(m: Machine, node: ir.Throw, scope: Scope) -> str:
    evaluate(m, node.value, scope)
    m.library.threw(m, node)
    if m.sites.is_thorough:
        m.sites.note_check(m, node, is_assertion=False)
    return "throw"


STATEMENTS: dict[type, Executor] = {
    ir.Evaluate: _evaluate,
    ir.Declare: _declare,
    ir.DeclareType: _declare_type,
    ir.Block: _block,
    ir.If: _if,
    ir.Loop: _loop,
    ir.ForEach: _for_each,
    ir.Switch: _switch,
    ir.Try: _try,
    ir.Return: _return,
    ir.Throw: _throw,
    ir.Jump: lambda m, node, scope: node.kind,
    ir.With: execute_with,
    ir.Dispose: dispose,
}
