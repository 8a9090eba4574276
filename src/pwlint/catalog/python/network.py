"""HTTP clients, SQL cursors and ORMs."""

from __future__ import annotations

from pwlint.catalog.answers import status_named
from pwlint.catalog.databases import insert_row, run_sql
from pwlint.catalog.python.arguments import finished, given, named, on_unseen, spellings
from pwlint.catalog.registry import Invocation, calls, member
from pwlint.catalog.requests import HTTP_VERBS, send
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, LinearClass, Obj, Value
from pwlint.summary.terms import Op, fields_of, items_of

_METHODS = f"{HTTP_VERBS} request"


@calls(*spellings("requests", "Session session"), *spellings("httpx", "Client AsyncClient"))
@calls("py.aiohttp.ClientSession")
def _client(c: Invocation) -> Value:
    options = c.m.object(baseURL=named(c, "base_url"))
    client = Foreign("py.client", c.m.tick(), c.m.epoch, True, None, "create", [options])
    client.slots["headers"] = named(c, "headers") or c.m.unknown()
    return client


@calls(*(name for kind in ("requests", "httpx", "client") for name in spellings(kind, _METHODS)))
def _request(c: Invocation) -> Value:
    verb, url, data = given(c, "method url data") if c.key == "request" else [c.key, *given(c, "url data")]
    if not isinstance(verb, str) or verb.lower() not in HTTP_VERBS.split():
        return c.m.unknown()
    own = c.owner.slots.get("headers") if isinstance(c.owner, Foreign) else None
    headers = named(c, "headers") or (own if isinstance(own, Obj) else None)
    body = named(c, "json") or data if verb.lower() in ("post", "put", "patch", "delete") else None
    c.name = f"py.client.{verb.lower()}"
    return finished(send(c, verb, url, body, headers, c.result()))


@member("py.http.HTTPStatus.*", "py.requests.codes.*", "py.httpx.codes.*")
def _status(m: Machine, lookup: Foreign) -> Value:
    return status_named(str(lookup.args[0]) if lookup.args else "") or m.unknown()


def _execute(c: Invocation) -> Value:
    statement, values = c.arg(0), c.arg(1)
    if not isinstance(statement, (str, Op)):
        return None
    bound = to_term(c.m, values)
    return finished(run_sql(c, statement, items_of(bound) or [bound], fields_of(bound)) or c.m.unknown())


def _create(c: Invocation) -> Value:
    """`User.objects.create(...)` is for the table `User`."""
    manager = c.owner
    if not isinstance(manager, Foreign) or manager.key != "objects" or not isinstance(manager.owner, Foreign):
        return None
    return finished(insert_row(c, manager.owner.key, split(c.args)[1]))


def _add(c: Invocation) -> Value:
    """SQLAlchemy's `session.add(User(...))`."""
    row = c.arg(0)
    if not isinstance(row, Obj) or not isinstance(row.cls, LinearClass):
        return None
    holder = row.cls.holder("__tablename__")
    return holder and finished(
        insert_row(c, to_term(c.m, holder.slots["__tablename__"]), Obj(dict(row.slots), c.m.heap.serial))
    )


on_unseen(add=_add, execute=_execute, create=_create, create_user=_create)
calls("py.sqlalchemy.text")(lambda c: c.arg(0))
