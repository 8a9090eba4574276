"""Queries through ORMs and SQL. Their clients are known by the shape of the call."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse

from pwlint.catalog.answers import exchange
from pwlint.catalog.conditions import POSTGREST_FILTERS, conditions, is_filter, later_condition
from pwlint.catalog.provisioning import note_statement
from pwlint.catalog.registry import Invocation, guesses, guesses_where
from pwlint.inference.identities import identity_of, is_reference, is_reset, record_fields
from pwlint.interpreter.convert import settled, to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Foreign, Obj, Value
from pwlint.summary.effects import RecordEffect
from pwlint.summary.events import OwnQuery, Query
from pwlint.summary.file_summary import Routine
from pwlint.summary.sql import statements
from pwlint.summary.terms import (
    Hole,
    Op,
    Term,
    concat,
    fields_of,
    filled,
    holes,
    is_fresh,
    items_of,
    literals,
    marked,
    operation,
    operations,
    pieces,
    record,
)
from pwlint.summary.words import has_word, words_in, words_of

_SQL_PROGRAMS = re.compile(r"\b(?:psql|mysql|mariadb|sqlite3|sqlcmd)\b")
_PSQL_VARIABLE = re.compile(r"(?:-v|--set|--variable)[ =](\w+)=(\S+)")
_TRANSACTION = re.compile(r"(?i)\s*(begin|start|commit|rollback)(?: transaction)?;?\s*")
_MAY_BE_SHARED = ("lookup", "found", "item", "get")
_TABLE_DELETES = frozenset({"delete", "deleteMany", "deleteOne"})


def _table(c: Invocation) -> str:
    """From `prisma.user`, `knex('users')`, `db.insert(users)`, `User.objects` or `{collection}`."""
    named = c.option(0, "collection")
    if isinstance(named, str):
        return named
    owner = c.owner
    if not isinstance(owner, Foreign):
        return ""
    steps = owner.lineage()
    for manager in [step for step in steps if step.key == "objects"][:1]:
        if isinstance(manager.owner, Foreign) and manager.owner.args is None:
            return manager.owner.key or manager.key
    owner = next(filterfalse(is_filter, steps), owner)
    if owner.args:
        first = owner.args[0]
        return first if isinstance(first, str) else _declared_table(first) or getattr(first, "key", "")
    return owner.key


def _declared_table(schema: Value) -> str:
    """From Drizzle's `pgTable('users', …)`."""
    is_table = isinstance(schema, Foreign) and schema.key.endswith("Table")
    name = schema.args[0] if isinstance(schema, Foreign) and is_table and schema.args else None
    return name if isinstance(name, str) else ""


_DEEPEST_SETTING = 4
_CHOOSE_A_DATABASE = ("db", "useDb", "get_database", "withSchema")


def _connection(c: Invocation) -> Term:
    client = c.owner.lineage() if isinstance(c.owner, Foreign) else ()
    opening = next((step.args for step in reversed(client) if step.args), ())
    chosen = (arg for step in client if step.key in _CHOOSE_A_DATABASE for arg in step.args or ())
    given = [*opening, *chosen]
    indirect = (hole for arg in given for hole in _worker_numbers_behind(c.m, arg, _DEEPEST_SETTING))
    return operation("list", [*(to_term(c.m, arg, depth=2) for arg in given), *indirect])


def _worker_numbers_behind(m: Machine, value: Value, depth: int) -> Iterator[Hole]:
    """A pool, an engine or a URL that a client is given may have been made for one worker."""
    parts: list[Value] = []
    if isinstance(value, (Hole, Op)):
        yield from (hole for hole in holes(value) if hole.kind.endswith("Index"))
    elif type(value) is Foreign and not value.is_known:
        for step in value.lineage():
            parts += (*(step.args or ()), *(step.slots.values() if step in m.heap.changed_foreign else ()))
    elif isinstance(value, Obj) and value.cls is None:
        parts += dict.values(value.slots)
    for part in parts if depth else ():
        yield from _worker_numbers_behind(m, part, depth - 1)


def _send(c: Invocation, query: Query, connection: Term = None) -> Value:
    query.connection = _connection(c) if connection is None else connection
    if any(":memory:" in text for text in literals(query.connection)):
        return c.pending_promise(c.result())
    fields = fields_of(query.fields)
    name = concat(identity_of(fields).values()) if query.action == "create" else None
    if (owner := _owner(query, fields)) is not None:
        own = OwnQuery(
            action=query.action, table=query.table, owner=owner, name=name if literals(name) else None
        )
        return exchange(c, own, c.result())
    is_lookup = (query.action == "read" or query.is_upsert) and not is_fresh(query.where)
    return exchange(c, query, c.result(), name, is_lookup=is_lookup)


def _owner(query: Query, fields: dict[str, Term]) -> Hole | None:
    """A removal may be a clean-up, and a new account or organisation may be signed in to."""
    if query.action == "delete" or (
        query.action == "create" and has_word(words_of(query.table)[-1:], "person", "tenant")
    ):
        return None
    references = (value for key, value in fields.items() if is_reference(key))
    for value in references if query.action == "create" else fields_of(query.where).values():
        if is_fresh(value) and not any(any(operations(value, name)) for name in _MAY_BE_SHARED):
            drawn = [hole for hole in holes(value) if hole.lifetime == "attempt"]
            return next((hole for hole in drawn if hole.kind in ("random", "clock")), drawn[0])
    return None


def _is_builder(c: Invocation) -> bool:
    return isinstance(c.owner, Foreign) and is_filter(c.owner)


@guesses("update", "updateMany", "updateOne", "upsert")
def _update(c: Invocation) -> Value:
    chosen = c.option(0, "where") or (c.m.object(id=c.option(0, "id")) if c.option(0, "id") else None)
    is_for_all = c.key == "updateMany" and c.option(0, "data") is not None
    if not (chosen is not None or is_for_all or _is_builder(c)) or not (table := _table(c)):
        return None
    changes = c.arg(0) if _is_builder(c) else c.option(0, "data") or c.option(0, "update")
    query = Query(action="update", table=table, where=conditions(c, chosen), is_upsert=c.key == "upsert")
    query.fields, query.detail = to_term(c.m, changes, depth=1), to_term(c.m, chosen)
    return _send(c, query)


@guesses("delete", "deleteMany", "deleteOne", "del", "truncate")
def _delete(c: Invocation) -> Value:
    is_table = isinstance(c.owner, Foreign) and any(type(arg) is str for arg in c.owner.args or ())
    is_whole = not c.args and (c.key == "deleteMany" or (c.key in ("del", "truncate") and is_table))
    has_filter = c.option(0, "where") is not None or (
        c.key in ("deleteMany", "deleteOne") and isinstance(c.arg(0), Obj)
    )
    if not (is_whole or has_filter or _is_builder(c)) or not (table := _table(c)):
        return None
    where = conditions(c, c.option(0, "where") or c.arg(0))
    return _send(c, Query(action="delete", table=table, where=where, detail=where))


class OpenQueries(dict[Foreign, Query]):
    """The queries whose conditions come after the verb, by the value that takes the next one."""


def _open(c: Invocation, query: Query) -> Value:
    _send(c, query)
    builder = c.result()
    c.m.state(OpenQueries)[builder] = query
    return builder


@guesses("delete")
def _delete_from_schema(c: Invocation) -> Value:
    table = _declared_table(c.arg(0))
    return _open(c, Query(action="delete", table=table, where=record({}))) if table else None


@guesses("where", *POSTGREST_FILTERS)
def _narrow(c: Invocation) -> Value:
    """Supabase sends no change without a filter, so the first one starts the query."""
    verb = c.owner
    if not isinstance(verb, Foreign):
        return None
    if query := c.m.state(OpenQueries).get(verb):
        query.where = query.detail = record(fields_of(query.where) | later_condition(c))
        return verb
    source = verb.owner
    if verb.key not in ("delete", "update") or not isinstance(source, Foreign):
        return None
    if source.key not in ("from", "from_", "table") or not source.args or type(source.args[0]) is not str:
        return None
    where = record(later_condition(c))
    query = Query(action="delete", table=source.args[0], where=where, detail=where)
    if verb.key == "update" and verb.args:
        query.action, query.fields = "update", to_term(c.m, verb.args[0], depth=1)
    return _open(c, query)


@guesses("create", "insert", "insertOne", "insertMany", "createMany", "values", "createUser")
def _insert(c: Invocation) -> Value:
    row = c.option(0, "data") or c.arg(0)
    if isinstance(row, Arr) and row.items:
        row = row.items[0]
    table = "user" if c.key == "createUser" else _table(c)
    if not isinstance(row, Obj) or not table or c.option(0, "skipDuplicates"):
        return None
    if c.key == "values" and not (
        isinstance(c.owner, Foreign) and c.owner.key.startswith(("insert", "into"))
    ):
        return None
    return insert_row(c, table, row)


@guesses("into")
def _insert_into(c: Invocation) -> Value:
    verb, table = c.owner, c.arg(0)
    row = verb.args[0] if isinstance(verb, Foreign) and verb.key == "insert" and verb.args else None
    row = row.items[0] if isinstance(row, Arr) and row.items else row
    return insert_row(c, table, row) if isinstance(row, Obj) and isinstance(table, str) else None


def insert_row(c: Invocation, table: Term, row: Obj) -> Value:
    return _send(
        c, Query(action="create", table=table, fields=record(record_fields(to_term(c.m, row, depth=2))))
    )


@guesses("findUnique", "findFirst", "findOne", "findMany", "findUniqueOrThrow", "findFirstOrThrow", "count")
def _find(c: Invocation) -> Value:
    is_of_a_model = isinstance(c.owner, Foreign) and c.owner.args is None and c.owner.owner is not None
    if not isinstance(c.arg(0), Obj) and not (is_of_a_model and not c.args and c.key == "findMany"):
        return None
    given = c.option(0, "where") or (c.arg(0) if c.key == "findOne" else None)
    query = Query(action="read", table=_table(c), where=conditions(c, given), is_count=c.key == "count")
    query.detail = to_term(c.m, c.option(0, "where") or c.arg(0))
    return _send(c, query)


@guesses("query", "execute", "exec", "run", "raw", "none", "one", "$executeRaw", "$executeRawUnsafe", "")
def _sql(c: Invocation) -> Value:
    if type(c.arg(0)) not in (str, Op, Arr) or c.starts_program:
        return None
    statement, *values = c.terms()
    if (strings := items_of(statement)) is not None:
        # A tagged template.
        statement = concat(part for pair in zip(strings, [*values, ""], strict=False) for part in pair)
    elif len(values) == 1 and items_of(values[0]) is not None:
        values = list(items_of(values[0]) or ())
    return run_sql(c, statement, values, fields_of(values[0]) if values else {})


def run_sql(
    c: Invocation, sql: Term, values: Sequence[Term], named: Mapping[str, Term], connection: Term = None
) -> Value:
    """The answer to its last statement, or None if it has none that is known."""
    note_statement(c, sql)
    if isinstance(sql, str) and (control := _TRANSACTION.fullmatch(sql)):
        _follow_transaction(c, control[1].upper())
    answer: Value = None
    for action, table, fields, where, is_upsert, is_count in statements(
        sql, values, named, is_command=connection is not None
    ):
        chosen = record(where or (identity_of(fields) if is_upsert else {}))
        query = Query(action=action, table=table, fields=record(fields), where=chosen, is_count=is_count)
        if is_upsert:
            query.action, query.is_upsert = "update", True
        query.detail = chosen if where or is_upsert else None
        query.is_passed = any(arg == sql or _is_inside(arg, sql) for arg in c.m.frame.args)
        answer = _send(c, query, connection)
    return answer


class Transactions(dict[Routine, tuple[int, int]]):
    """How many effects each routine had when it began the one that is open, and the serial then."""


def _follow_transaction(c: Invocation, verb: str) -> None:
    """No other connection sees what is always rolled back."""
    m = c.m
    m.heap.forbid_replay()
    if verb in ("BEGIN", "START"):
        m.state(Transactions)[m.routine] = len(m.routine.effects), m.tick()
    elif verb == "COMMIT":
        m.state(Transactions).pop(m.routine, None)
    elif begun := m.state(Transactions).get(m.routine):
        first, serial = begun
        if any(region.kind in ("branch", "catch") for region in m.regions_since(serial)):
            return
        own, connection = m.draw("random"), _connection(c)
        for query in m.routine.effects[first:]:
            if isinstance(query, Query) and query.connection == connection:
                query.connection = own


def _is_inside(arg: Value, sql: Term) -> bool:
    first = pieces(arg)[0] if isinstance(arg, (str, Op)) else None
    return isinstance(first, str) and " " in first.strip() and any(first in text for text in literals(sql))


def run_sql_program(c: Invocation, line: Term) -> Value:
    """A database's own client is given its statements on the command line or as its input."""
    text = marked(line)
    if not _SQL_PROGRAMS.search(text):
        return None
    given = next((value for index in (1, 2) if (value := c.option(index, "input")) is not None), None)
    named = {name: filled(value, pieces(line)) for name, value in _PSQL_VARIABLE.findall(text)}
    # Its other arguments may name a database of the worker's own.
    before = filled(re.split(r"\s(?:-c|-e|-v|--command|--execute)\b", text)[0], pieces(line))
    connection = operation("list", [hole for hole in holes(before) if hole.kind != "unknown"])
    answer = run_sql(c, line if given is None else to_term(c.m, given), (), named, connection)
    return settled(answer) if c.key.endswith("Sync") or c.site.is_python else answer


def _speaks_of_removing(text: str) -> bool:
    return is_reset(words_in(text)) or "del" in words_in(text)


@guesses_where(lambda callee: callee.starts_program or _speaks_of_removing(callee.key))
def _may_clean_up(c: Invocation) -> None:
    """A call out of view whose name speaks of removing may remove anything, so it only ever silences."""
    m = c.m
    command = c.arg(0) if c.starts_program else None
    if _speaks_of_removing(command if isinstance(command, str) else c.key) and m.routine is not m.loading:
        table = _table(c) if c.key in _TABLE_DELETES else ""
        c.record(RecordEffect(action="delete", channel="call", collection=table, detail=c.term(0)))
