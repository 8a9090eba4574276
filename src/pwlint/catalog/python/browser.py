"""Playwright's Python API, as the JavaScript calls that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

from pwlint.catalog import playwright_api
from pwlint.catalog.python.arguments import camel_case, finished, open_dictionary, spellings
from pwlint.catalog.python.call_sites import note_coroutine
from pwlint.catalog.registry import Invocation, calls, member as registered
from pwlint.interpreter.convert import settled
from pwlint.interpreter.machine import Library, Machine
from pwlint.interpreter.values import Foreign, Keywords, Obj, Promise, Spanned, Value
from pwlint.playwright_table import table
from pwlint.source import Site
from pwlint.summary.python_names import RENAMED

_EVENTS = {"console_message": "console", "file_chooser": "filechooser", "request_finished": "requestfinished"}
_POSITIONAL = """selector url url_or_request url_or_predicate har role test_id event expression user_data_dir
    text value key files expected handler f""".split()
_POSITIONAL_IN = {"saveAs": ["path"], "waitForTimeout": ["timeout"], "waitForLoadState": ["state"]}
_NESTED = {"record_har_path": ("recordHar", "path"), "record_video_dir": ("recordVideo", "dir")}


class Creations:
    """Where the suite has made a context or a page straight from a browser, and which of them it traces."""

    def __init__(self) -> None:
        self.sites: dict[Value, Site] = {}
        self.is_traced = False


def is_playwrights(value: Foreign) -> bool:
    return value.is_known and (value.name in playwright_api.classes() or value.name == "expectation")


@cache
def _names(kind: str) -> dict[str, str]:
    members = table().matchers if kind == "expectation" else playwright_api.classes()[kind]
    return {name.lower(): name for name in members}


@lru_cache(maxsize=1024)
def _own_name(kind: str, key: str) -> str:
    return RENAMED.get(key) or _names(kind).get(key.replace("_", "").lower(), key)


def negated(m: Machine, expectation: Foreign) -> Foreign:
    return Foreign("expectation", m.tick(), m.epoch, True, expectation, "not", expectation.args)


def options_of(m: Machine, keywords: Obj, but: Sequence[str] = ()) -> Obj:
    options = Obj({}, m.heap.serial)
    options.is_open, options.literal = keywords.is_open, keywords.literal
    for name, value in keywords.slots.items():
        if name in _NESTED and value is not None:
            options.slots[_NESTED[name][0]] = m.object(**{_NESTED[name][1]: value})
        elif name not in but:
            options.slots[camel_case(str(name))] = value
    return options


def _arguments(m: Machine, key: str, args: Sequence[Value], keywords: Keywords) -> Sequence[Value]:
    positional, leading = [*args[:-1]], _by_position(key, *keywords.slots)
    positional += map(keywords.slots.get, leading)
    if len(leading) < len(keywords.slots) or keywords.is_open:
        positional.append(options_of(m, keywords, leading))
    return positional


@lru_cache(maxsize=1024)
def _by_position(key: str, *names: str) -> list[str]:
    """The named arguments that JavaScript takes before the options, in its order."""
    return [name for name in _POSITIONAL_IN.get(key, _POSITIONAL) if name in names]


def _is_asynchronous(m: Machine) -> bool:
    """The sync API refuses to run inside a coroutine, and the async API works nowhere else."""
    if m.frame.promise is None:
        return False
    imported = {entry.specifier for entry in m.modules[m.file].code.imports} if m.file in m.modules else set()
    return "playwright.sync_api" not in imported or "playwright.async_api" in imported


def method(
    m: Machine, script: Library, owner: Foreign, key: str, args: Sequence[Value], node: Spanned
) -> Value:
    if owner.name == "expectation" and key.startswith("not_"):
        owner, key = negated(m, owner), key.removeprefix("not_")
    name, is_wait = _own_name(owner.name, key), key.startswith("expect_")
    if is_wait and name == key:
        event = key.removeprefix("expect_")
        name, args = "waitForEvent", args if event == "event" else [_EVENTS.get(event, event)]
    if args and type(keywords := args[-1]) is Keywords:
        args = _arguments(m, name, args, keywords)
    result = script.method(m, owner, name, args, node)
    if type(result) is Foreign and result.name == "Locator":
        return result
    if owner.name in ("Browser", "BrowserType") and name.startswith(("new", "launchPersistent")):
        m.state(Creations).sites[settled(result)] = m.site(node)
    elif name == "start" and owner.name == "Tracing":
        m.state(Creations).is_traced = True
    if is_wait:
        return m.object(value=finished(result))
    if type(result) is not Promise:
        return result
    if not _is_asynchronous(m):
        return finished(result)
    note_coroutine(m, result, f"{owner.name}.{name}")
    return result


def member(m: Machine, script: Library, owner: Foreign, key: Value) -> Value:
    if owner.name == "Playwright" and key not in ("request", "selectors"):
        return m.known("py.devices") if key == "devices" else m.known("BrowserType", owner)
    if not isinstance(key, str):
        return m.unknown()
    name = _own_name(owner.name, key)
    form = playwright_api.classes().get(owner.name, {}).get(name, "")
    if form.startswith("call") and not name.startswith(("getBy", "locator", "on")):
        # What takes no arguments and does not wait is a property here.
        return script.method(m, owner, name, (), Site(m.file, 0, 0))
    return script.member(m, owner, name)


registered("py.devices.*")(lambda m, owner: open_dictionary(m))
registered(*spellings("playwright", "sync_api async_api"))(lambda m, owner: owner)
registered("py.playwright.expect")(lambda m, owner: m.known("expect"))
calls(*spellings("playwright", "sync_playwright async_playwright"))(lambda c: c.m.known("Playwright"))


@calls("Playwright.start")
def _start(c: Invocation) -> Value:
    return c.owner
