"""The conditions by which an ORM's query chooses its rows: a value or a pattern for each column."""

from __future__ import annotations

from pwlint.catalog.registry import Invocation
from pwlint.inference.sweeps import pattern_of, regex_pattern
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.values import Foreign, Value
from pwlint.summary.sql import wildcard_pattern
from pwlint.summary.terms import Op, Term, fields_of, is_known, record

POSTGREST_FILTERS = (
    *"eq neq gt gte lt lte like ilike is is_ in in_ not or or_ match filter".split(),
    *"contains containedBy overlaps textSearch".split(),
)
_TEXT_FILTERS = {"startsWith": "starts", "endsWith": "ends", "contains": "contains"}
_BUILDER_TESTS = {"where": "=", "andWhere": "=", "whereLike": "like", "whereILike": "like"}


def is_filter(step: Foreign) -> bool:
    """Whether it is `where` or one of its like in a query builder, such as Knex."""
    return step.key.startswith(("where", "andWhere", "orWhere"))


def conditions(c: Invocation, given: Value) -> Term:
    """Prisma's or MongoDB's filter, or a query builder's earlier `where` calls. None if it cannot be told."""
    where = to_term(c.m, given, depth=3) if given is not None else record({})
    if not (isinstance(where, Op) and where.name == "record"):
        return None
    found = fields_of(where)
    for step in filter(is_filter, c.owner.lineage()) if isinstance(c.owner, Foreign) else ():
        terms, test = [to_term(c.m, arg, depth=2) for arg in step.args or ()], _BUILDER_TESTS.get(step.key)
        if len(terms) > 1:
            found |= _compared(c, terms[0], terms[1] if len(terms) > 2 else test, terms[-1])
        elif terms:
            found |= (fields_of(terms[0]) if test else {}) or {"": c.m.draw("unknown")}
    return record({column: _condition(c, value) for column, value in found.items()})


def later_condition(c: Invocation) -> dict[str, Term]:
    """From Supabase's `.eq('id', 7)` or Drizzle's `.where(eq(users.id, 7))`."""
    test = c.arg(0)
    if c.key != "where":
        return _compared(c, c.term(0), c.key, c.term(1))
    if isinstance(test, Foreign) and test.args and isinstance(column := test.args[0], Foreign):
        return _compared(c, column.key, test.key, to_term(c.m, test.args[-1]))
    return {"": c.m.draw("unknown")}


def _compared(c: Invocation, column: Term, test: Term, value: Term) -> dict[str, Term]:
    if isinstance(column, str) and test in ("=", "eq"):
        return {column: value}
    if isinstance(column, str) and test in ("like", "ilike"):
        return {column: wildcard_pattern(value, "%") or value}
    # Such a test only spares some rows, such as the seeded ones.
    spares = test in ("!=", "<>", "ne", "neq") and is_known(value)
    return {} if spares else {"": c.m.draw("unknown")}


def _condition(c: Invocation, value: Term) -> Term:
    tests = fields_of(value)
    for key, test in _TEXT_FILTERS.items():
        if key in tests:
            return pattern_of(test, tests[key])
    if "$regex" in tests or (isinstance(value, Op) and value.name == "regex"):
        return regex_pattern(tests.get("$regex", value)) or c.m.draw("unknown")
    return tests.get("equals", c.m.draw("unknown")) if tests or value is None else value
