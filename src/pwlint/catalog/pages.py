"""Navigations, inputs, clicks and assertions on a page."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeVar

from pwlint import ir
from pwlint.catalog.assertions import OBSERVERS, Assertion
from pwlint.catalog.clients import Origin, origin_of, url_text
from pwlint.catalog.playwright_api import plain_result
from pwlint.catalog.registry import Invocation, calls, gives, methods, option_of
from pwlint.interpreter.calls import call_back
from pwlint.interpreter.convert import settled, to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Closure, Foreign, Obj, Value
from pwlint.summary.effects import BrowserChange, RecordEffect
from pwlint.summary.events import (
    Click,
    Credentials,
    Dismissal,
    ExpectedRequest,
    Input,
    LocatorEvent,
    Look,
    Navigation,
    PageCheck,
    PageEvent,
    StorageUse,
)
from pwlint.summary.services import BROWSER_CLOCK, BROWSER_STORAGE
from pwlint.summary.terms import Op, Term, holes, is_fresh, literals, operation, operations

P = TypeVar("P", bound=PageEvent)
L = TypeVar("L", bound=LocatorEvent)

_STEPS = ("Locator", "FrameLocator", "Locator[]")
_STORAGES = ("localStorage", "sessionStorage")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_NAMED_BY = ("name", "hasText", "has")
_BY_STRUCTURE = ("locator", "getByRole")
_CHECKED = {"check": True, "uncheck": False}


class Origins(dict[Foreign, tuple[Term, Origin]]):
    """Each page's term and context."""


def _on_page(m: Machine, event: P, owner: Value) -> P:
    # `locator.page()` gives the page that the locator came from.
    while type(owner) is Foreign and (
        owner.name != "Page" or (owner.key == "page" and owner.args is not None)
    ):
        owner = owner.owner
    if type(owner) is Foreign:
        origins = m.state(Origins)
        if owner not in origins:
            origins[owner] = to_term(m, owner), origin_of(m, owner)
        event.page, (event.client, event.base) = origins[owner]
    return event


def _steps(m: Machine, locator: Value) -> tuple[Term, ...]:
    steps: list[Term] = []
    while type(locator) is Foreign and locator.name in _STEPS:
        args = locator.args or ()
        options = args[-1] if args and isinstance(args[-1], Obj) else None
        first = args[0] if args and args[0] is not options else None
        text = first if first is None or type(first) is str else _text(m, first)
        steps.append(operation(locator.key, (text, _name(m, options) if options else None)))
        locator = locator.owner
    return tuple(reversed(steps))


def _name(m: Machine, options: Obj) -> Term:
    """Empty for an inner locator that has no text, and so names no record."""
    given = option_of(m, options, next(filter(options.slots.__contains__, _NAMED_BY), ""))
    if given is None or type(given) is str:
        return given
    is_unnamed = type(given) is Foreign and given.key in _BY_STRUCTURE and len(given.args or ()) == 1
    return "" if is_unnamed else _text(m, given)


def _text(m: Machine, value: Value) -> Term:
    """Of a locator, the name or text of its last step."""
    if type(value) is not Foreign or value.name not in _STEPS:
        return to_term(m, value, depth=0)
    last = (_steps(m, value) or (None,))[-1]
    return (last.args[1] or last.args[0]) if isinstance(last, Op) else ""


def _note(c: Invocation, event: L, subject: Value = None, address: Term = None) -> L:
    """A method of a page takes a selector first."""
    m, locator = c.m, c.owner if subject is None else subject
    if c.name.startswith("Page."):
        event.locator, locator = (operation("locator", (c.term(0), None)),), c.arg(0)
    else:
        event.locator = _steps(m, locator)
    event.is_passed = m.frame.node is not None and id(locator) in map(id, m.frame.args)
    return c.note(_on_page(m, event, c.owner if subject is None else subject), address)


def _value(c: Invocation) -> Value:
    return c.arg(int(c.name.startswith("Page.")))


@calls("Page.goto", "Page.reload", "Page.waitForURL")
def _navigate(c: Invocation) -> Value:
    url = None if c.key == "reload" else url_text(c.m, c.arg(0))
    c.note(_on_page(c.m, Navigation(url=url, is_awaited=c.key == "waitForURL"), c.owner))
    return plain_result(c)


@calls(*methods("Locator", "fill type pressSequentially"), *methods("Page", "fill type"))
def _fill(c: Invocation) -> Value:
    value = to_term(c.m, _value(c))
    _note(c, Input(value=value), address=None if is_fresh(value) else value)
    return plain_result(c)


_CHOICES = "check uncheck setChecked selectOption"


@calls(*methods("Locator", _CHOICES), *methods("Page", _CHOICES))
def _choose(c: Invocation) -> Value:
    given = _value(c)
    given = next(iter(given.slots.values()), None) if isinstance(given, Obj) else given
    _note(
        c, Input(value=_CHECKED[c.key] if c.key in _CHECKED else to_term(c.m, given, depth=1), is_typed=False)
    )
    return plain_result(c)


gives("input")(lambda c, effects: _choose(c))


@calls(*methods("Locator", "click dblclick tap"), *methods("Page", "click tap"))
def _click(c: Invocation) -> Value:
    _note(c, Click())
    return plain_result(c)


@calls("Locator.press", "Keyboard.press")
def _press(c: Invocation) -> Value:
    if c.arg(0) == "Enter":
        c.note(_on_page(c.m, Click(), c.owner))
    elif c.arg(0) == "Escape":
        c.note(_on_page(c.m, Dismissal(), c.owner))
    return plain_result(c)


@calls("Dialog.dismiss")
def _dismiss(c: Invocation) -> Value:
    c.note(_on_page(c.m, Dismissal(is_ahead=True), c.owner))
    return plain_result(c)


@calls(*methods("Locator", "count allTextContents allInnerTexts textContent innerText inputValue isChecked"))
def _look(c: Invocation) -> Value:
    result = plain_result(c)
    answer = settled(result)
    if type(answer) is Foreign:
        answer.source = to_term(c.m, answer)
        _note(c, Look(answer=answer.source, is_count=c.key == "count"))
    return result


@calls("Locator.all")
def _all(c: Invocation) -> Value:
    """The length of the list is a count."""
    result = plain_result(c)
    rows = settled(result)
    assert isinstance(rows, Arr)
    loop = rows.maybes[0].regions[0]
    _note(c, Look(answer=loop.condition, is_count=True))
    loop.condition = operation("from", [loop.condition, loop.condition])
    return result


@calls("Page.waitForResponse", "Page.waitForRequest")
def _expect_request(c: Invocation) -> Value:
    """Its predicate names the method and the address."""
    if type(c.arg(0)) is Closure:
        given = c.m.known("Response" if c.key == "waitForResponse" else "Request")
        verdict = to_term(c.m, settled(call_back(c.m, c.arg(0), [given], c.node)))
        verbs = {text for test in operations(verdict, "==") for text in test.args if text in _VERBS}
        tests = (
            test
            for name in (".endsWith", ".str.endswith", ".includes", "==")
            for test in operations(verdict, name)
        )
        urls = [test.args[1] for test in tests if any("/" in text for text in literals(test.args[1]))]
        if len(verbs) == 1:
            event = ExpectedRequest(verb=str(verbs.pop()).lower(), url=urls[0] if len(set(urls)) == 1 else "")
            c.note(_on_page(c.m, event, c.owner))
    return plain_result(c)


@calls(*BROWSER_CLOCK, *BROWSER_STORAGE)
def _change_browser(c: Invocation) -> Value:
    c.note(BrowserChange())
    if c.name.startswith("WebStorage"):
        c.note(StorageUse())
    if c.key == "clearCookies" and not c.args:
        c.note(Credentials(client=origin_of(c.m, c.owner).client))
    elif c.key in ("addCookies", "setStorageState", "setItem"):
        _give_credentials(c, operation("list", c.terms()), is_sure=c.key != "setItem")
    return plain_result(c)


@calls("Page.setExtraHTTPHeaders", "BrowserContext.setExtraHTTPHeaders")
def _set_headers(c: Invocation) -> Value:
    _give_credentials(c, c.term(0), is_sure=False)
    return plain_result(c)


@calls(*methods("Page", "evaluate waitForFunction addInitScript"), "BrowserContext.addInitScript")
def _run_script(c: Invocation) -> Value:
    script = c.arg(0)
    is_in_text = any(name in text for text in literals(c.term(0)) for name in _STORAGES)
    if is_in_text or (type(script) is Closure and _uses_storage(script.node)):
        c.note(StorageUse())
        _give_credentials(c, operation("list", c.terms()), is_sure=False)
    return plain_result(c)


@lru_cache(maxsize=1024)
def _uses_storage(script: ir.Function) -> bool:
    return any(name in repr(script) for name in _STORAGES)


def _give_credentials(c: Invocation, value: Term, is_sure: bool) -> None:
    """A fixed header or stored value is the same for every test, and so tells nobody apart."""
    if is_sure or any(hole.lifetime or hole.kind.endswith("Index") for hole in holes(value)):
        c.note(Credentials(client=origin_of(c.m, c.owner).client, value=value))


@calls("Page.setContent")
def _set_content(c: Invocation) -> Value:
    c.record(RecordEffect(action="mock", channel="http"))
    return plain_result(c)


def _observe(c: Invocation, assertion: Assertion) -> None:
    subject, matcher, expected, is_negated = assertion
    if type(subject) is Foreign and subject.name in ("Locator", "Page"):
        # The name of an attribute that is on says more than its value, as in `aria-invalid`.
        given = expected[int(matcher == "toHaveAttribute" and "true" not in expected) :]
        value = c.option(0, "checked") if matcher == "toBeChecked" else given[0] if given else None
        term = None if isinstance(value, Obj) else to_term(c.m, value, depth=1)
        _note(c, PageCheck(matcher=matcher, expected=term, is_negated=is_negated), subject)


OBSERVERS.append(_observe)
