"""HTTP requests."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pwlint.catalog.answers import exchange
from pwlint.catalog.callbacks import run_listener
from pwlint.catalog.clients import origin_of, url_text
from pwlint.catalog.registry import Invocation, calls, guesses, methods, option_of
from pwlint.inference.identities import identity_of
from pwlint.inference.requests import sent_fields, uploaded_name
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.promises import assume_awaited, discard
from pwlint.interpreter.syntax import free_names
from pwlint.interpreter.values import Closure, Foreign, Native, Spanned, Value
from pwlint.summary.effects import Work
from pwlint.summary.events import Request
from pwlint.summary.services import PRACTICE_SITES
from pwlint.summary.terms import Op, Term, concat, fields_of, literals, pieces
from pwlint.summary.urls import split_url

HTTP_VERBS = "get head post put patch delete"


def send(c: Invocation, verb: Term, url: Value, body: Value, headers: Value, response: Foreign) -> Value:
    address, (client, base) = url_text(c.m, url), origin_of(c.m, c.owner)
    host, path = split_url(address, base)
    if not isinstance(verb, str) or any(name in text for text in literals(host) for name in PRACTICE_SITES):
        return c.pending_promise(response)
    payload = to_term(c.m, body)
    while isinstance(payload, Op) and payload.name == "json":
        payload = payload.args[0]
    request = Request(verb=verb.lower(), url=address, base=base, payload=payload, headers=_caller(c, headers))
    passed = [arg for arg in c.m.frame.args if isinstance(arg, (str, Op)) and "/" in "".join(literals(arg))]
    request.client, request.function = client, c.m.frame.function.name if c.m.frame.function else ""
    request.is_passed = any(
        set(pieces(arg)) <= set(pieces(address)) or _ends_with(address, arg) for arg in passed
    )
    name = uploaded_name(path) if request.verb == "put" else None
    return exchange(c, request, response, name or concat(identity_of(sent_fields(payload)).values()))


def _ends_with(address: Term, text: Term) -> bool:
    return isinstance(text, str) and str(pieces(address)[-1]).endswith(text)


def _send(c: Invocation, verb: Term, body: Value, headers: Value, response: Foreign) -> Value:
    return send(c, verb, c.option(0, "url") or c.arg(0), body, headers, response)


def _caller(c: Invocation, headers: Value) -> Term:
    for source in c.owner.lineage() if isinstance(c.owner, Foreign) and headers is None else ():
        if source.key == "newContext" and source.args:
            headers = option_of(c.m, source.args[0], "extraHTTPHeaders")
    return to_term(c.m, headers)


@calls(*methods("APIRequestContext", f"{HTTP_VERBS} fetch"))
def _request(c: Invocation) -> Value:
    verb = (to_term(c.m, c.option(1, "method")) or "get") if c.key == "fetch" else c.key
    body = c.option(1, "data") or c.option(1, "form") or c.option(1, "multipart") or c.option(1, "params")
    return _send(c, verb, body, c.option(1, "headers"), c.result("APIResponse", is_known=True))


@calls("fetch")
def _fetch(c: Invocation) -> Value:
    if isinstance(prepared := c.arg(0), Foreign) and prepared.key == "Request" and len(c.args) == 1:
        c.args = prepared.args or c.args
    verb = to_term(c.m, c.option(1, "method")) or "get"
    return _send(c, verb, c.option(1, "body"), c.option(1, "headers"), c.result())


@calls(*methods("axios", HTTP_VERBS))
def _axios(c: Invocation) -> Value:
    has_body = c.key in ("post", "put", "patch")
    body = c.arg(1) if has_body else c.option(1, "data") if c.key == "delete" else None
    return _send(c, c.key, body, c.option(1 + has_body, "headers"), c.result())


@calls("axios", "axios.request")
def _axios_by_options(c: Invocation) -> Value:
    index = int(len(c.args) > 1)
    verb = to_term(c.m, c.option(index, "method")) or "get"
    return _send(c, verb, c.option(index, "data"), c.option(index, "headers"), c.result())


calls("axios.create")(lambda c: c.result("axios", is_known=True))


@guesses("GET", "POST", "PUT", "PATCH", "DELETE")
def _generated_client(c: Invocation) -> Value:
    """As in `openapi-fetch`, whose paths have their parameters in braces."""
    template, values = c.arg(0), fields_of(to_term(c.m, c.option(1, "params", "path")))
    if not isinstance(template, str) or not template.startswith("/"):
        return None
    asked = fields_of(to_term(c.m, c.option(1, "params", "query")))
    query = [part for name, value in asked.items() for part in ("&", name, "=", value)]
    segments = enumerate(re.split(r"\{(\w+)\}", template))
    parts = [values.get(text, c.m.draw("unknown")) if index % 2 else text for index, text in segments]
    made_with = (
        step.args[0] for step in (c.owner.lineage() if isinstance(c.owner, Foreign) else ()) if step.args
    )
    options = next(made_with, None)
    base = to_term(c.m, option_of(c.m, options, "baseUrl"))
    url = concat([base or "", *parts, *(["?", *query[1:]] if query else [])])
    c.name, headers = f"openapi-fetch.{c.key}", c.option(1, "headers") or option_of(c.m, options, "headers")
    return send(c, c.key, url, c.option(1, "body"), headers, c.result())


@guesses("request", "get")
def _node_request(c: Invocation) -> Value:
    """It has no promise. A reporter can wait for it only through a callback, or by handing it on."""
    if c.m.routine.kind != "reporter" or c.name.partition(".")[0] not in ("http", "https"):
        return None
    sent = c.pending_promise(None, c.record(Work()))
    discard(sent)
    request = c.m.object(pending=sent)
    request.is_open = True

    def use(args: Sequence[Value], node: Spanned) -> Value:
        for callback in args:
            if isinstance(callback, Closure):
                run_listener(c.m, callback, (), node, "callback")
        has_callback = len(args) > 1 or any(isinstance(arg, (Closure, Native)) for arg in args)
        if has_callback and args[0] != "error" and _may_signal(args[-1]):
            assume_awaited(sent)
        return request

    request.slots.update(dict.fromkeys(("end", "on", "once", "addListener", "write"), Native(use)))
    use(c.args, c.node)
    return request


def _may_signal(callback: Value) -> bool:
    """Whether it may tell other code that the request is over. One that only prints cannot."""
    if isinstance(callback, Closure):
        return any(name.id not in ("console", "JSON", "Buffer") for name in free_names(callback.node))
    return isinstance(callback, (Foreign, Native))
