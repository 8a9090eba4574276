"""The context behind a page or a request: its cookies and its base URL."""

from __future__ import annotations

from typing import NamedTuple

from pwlint.catalog.registry import Invocation, calls, option_of
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, Obj, Value
from pwlint.summary.events import DESKTOP, INHERITED
from pwlint.summary.terms import Term, concat, operation, pieces, use_option
from pwlint.summary.urls import split_url

_NEW_CONTEXTS = ("newContext", "launchPersistentContext")
_ADDED = "?"
_NEW_CLIENTS = (*_NEW_CONTEXTS, "newPage", "create")


class Exchanges:
    """`options` are the values that the fixtures at hand give to Playwright's options."""

    def __init__(self) -> None:
        self.options: dict[str, Value] = {}


_PLACE_IN_A_URL = ("host", "hostname", "href", "pathname", "port", "search")


class Origin(NamedTuple):
    client: Term
    base: Term


def origin_of(m: Machine, value: Value) -> Origin:
    steps = value.lineage() if isinstance(value, Foreign) else []
    return Origin(_client(m, steps), _base_url(m, steps))


def has_moved(url: Value) -> bool:
    """Whether code has set a part of a `URL` object that says where it leads."""
    parts = (url.slots.get(name) for name in _PLACE_IN_A_URL) if isinstance(url, Foreign) else ()
    return any(part is not None and getattr(part, "owner", None) is not url for part in parts)


def url_text(m: Machine, url: Value) -> Term:
    """Of the changes to a `URL` object's query, only the parameters that were added to it are known."""
    made = url.owner if isinstance(url, Foreign) and url.key == "href" else url
    if not (isinstance(made, Foreign) and made.name == "URL()" and made.args) or has_moved(made):
        return to_term(m, url)
    path, base = (to_term(m, part) for part in (*made.args, "")[:2])
    if not isinstance(first := pieces(path)[0], str) or not first.startswith("/"):
        return to_term(m, url)
    params = made.slots.get("searchParams")
    added = params.slots.get(_ADDED) if isinstance(params, Foreign) else None
    query: list[Term] = [] if params is None else ["?", to_term(m, added) if added else m.draw("unknown")]
    return concat([split_url(base)[0] or "", path, *query])


@calls("URL().searchParams.append", "URL().searchParams.set")
def _add_parameter(c: Invocation) -> None:
    """One that is added under a condition counts as given, since it may narrow the request."""
    params = c.owner
    if isinstance(params, Foreign) and isinstance(url := params.owner, Foreign):
        if url.born >= c.m.heap.routine_born:
            c.m.heap.note_change(url.born)
            before = to_term(c.m, params.slots.get(_ADDED))
            params.slots[_ADDED] = concat([*([before, "&"] if before else []), c.term(0), "=", c.term(1)])


def _base_url(m: Machine, steps: list[Foreign]) -> Term:
    for source in steps:
        if source.key in _NEW_CLIENTS and source.args:
            own = option_of(m, source.args[0], "baseURL")
            if own is not None:
                return to_term(m, own)
    overridden = m.state(Exchanges).options.get("baseURL")
    return use_option("baseURL") if overridden is None else to_term(m, overridden)


def _client(m: Machine, steps: list[Foreign]) -> Term:
    if any(step.name == "ElectronApplication" for step in steps):
        return DESKTOP
    for step in steps:
        is_of_browser = isinstance(step.owner, Foreign) and step.owner.name == "Browser"
        if step.key in _NEW_CONTEXTS or (step.key == "newPage" and is_of_browser):
            return operation("context", [to_term(m, step), _saved_login(m, step)])
        if step.key == "create":
            return operation("context", [to_term(m, step), None])
    kinds = {step.name for step in steps}
    return (
        "browser"
        if kinds & {"Page", "BrowserContext"}
        else "request"
        if "APIRequestContext" in kinds
        else None
    )


def _saved_login(m: Machine, context: Foreign) -> Term:
    """Playwright Test gives a new context the test's options, and pytest does not."""
    options = context.args[0] if context.args else None
    if context.key == "launchPersistentContext":
        return to_term(m, options)
    if isinstance(options, Obj) and "storageState" in options.slots:
        saved = option_of(m, options, "storageState")
        return None if isinstance(saved, Obj) else to_term(m, saved)
    if isinstance(options, Foreign):
        return to_term(m, options)
    return None if m.routine.site.is_python else INHERITED
