"""The members of Playwright's classes that need no handler of their own."""

from __future__ import annotations

from functools import cache

from pwlint.catalog.data import ASSERTION_LIBRARIES, OTHER_RUNNERS
from pwlint.catalog.registry import Invocation, calls, member
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, Maybe, Spanned, Value
from pwlint.playwright_table import table
from pwlint.summary.terms import Hole, ReportKind

_COUNTS: dict[str, ReportKind] = {"TestCase": "tests", "TestResult": "results"}


IN_THE_PROJECT = (".", "@/", "~", "#")
"""How the specifiers start that name a file and not a package."""
SUGGESTED_NAME = "Download#suggestedFilename"
"""The `source` of the name that the application gives a download."""
EXPORTS = "test expect defineConfig mergeTests mergeExpects chromium firefox webkit request _electron".split()


class Usage:
    """`is_spec` says that a Playwright config matches the entry file."""

    is_spec = False
    is_imported = False
    has_foreign_fixtures = False


def may_hand_on(m: Machine, value: Foreign) -> bool:
    """Whether it comes from a package that may give a spec Playwright's `test` and `expect`."""
    if value.is_known or not m.state(Usage).is_spec:
        return False
    while type(value.owner) is Foreign:
        value = value.owner
    package = value.package
    is_other = package in OTHER_RUNNERS or package in ASSERTION_LIBRARIES or package == "test"
    return bool(package) and not is_other and not package.startswith(IN_THE_PROJECT)


@cache
def classes() -> dict[str, dict[str, str]]:
    return table().classes


@cache
def _locator_builders() -> frozenset[str]:
    return frozenset(
        key.lower()
        for members in classes().values()
        for key, signature in members.items()
        if signature in ("call Locator", "call FrameLocator")
    )


def builds_locator(method: str) -> bool:
    """Whether a method of this name, in either language, does nothing but give a locator."""
    return method.replace("_", "").lower() in _locator_builders()


member("pw.chromium", "pw.firefox", "pw.webkit")(lambda m, owner: m.known("BrowserType", owner))
member("pw.request")(lambda m, owner: m.known("APIRequest", owner))
member("pw._electron")(lambda m, owner: m.known("Electron", owner))
calls("mount")(lambda c: c.m.promise(c.result("Locator", is_known=True), c.node))


@calls("Download.suggestedFilename")
def _suggested_name(c: Invocation) -> Value:
    """A download has one name, however often it is asked for."""
    download = c.owner
    assert isinstance(download, Foreign)
    return Hole("unknown", download.epoch.lifetime, c.m.entry, download.born, SUGGESTED_NAME)


def _many(m: Machine, item: Foreign, node: Spanned) -> Value:
    item.name = item.name.removesuffix("[]")
    count = Hole(_COUNTS[item.name]) if item.name in _COUNTS else m.draw("unknown")
    return m.array((), [Maybe((m.region("loop", node, count),), item)])


def field(m: Machine, owner: Foreign, key: str) -> Value:
    form, _, gives = classes().get(owner.name, {}).get(key, "").partition(" ")
    if form != "field" or not gives:
        return None
    found = m.known(gives, owner)
    return _many(m, found, m.routine.site) if gives.endswith("[]") else found


def result_of(c: Invocation, signature: str) -> Value:
    """Functions among the arguments are not run: with no handler, they are sent to the browser."""
    gives, is_list, is_async = _read_signature(signature)
    found = c.result(gives, gives != "")
    result = _many(c.m, found, c.node) if is_list else found
    return c.m.promise(result, c.node) if is_async else result


@cache
def _read_signature(signature: str) -> tuple[str, bool, bool]:
    form, _, gives = signature.partition(" ")
    return gives, gives.endswith("[]"), form == "async"


def plain_result(c: Invocation) -> Value:
    return result_of(c, _signature(c.name, c.key))


@cache
def _signature(name: str, key: str) -> str:
    return classes().get(name.partition(".")[0], {}).get(key, "async")
