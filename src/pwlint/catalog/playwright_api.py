"""Playwright's classes, from a table that `scripts/derive_playwright_tables.py` derives from its types."""

from __future__ import annotations

import os
from functools import cache

import msgspec

from pwlint.catalog.registry import Invocation
from pwlint.interpreter.machine import Machine, Spanned
from pwlint.interpreter.values import Foreign, Maybe, Value


class Table(msgspec.Struct):
    """A member is `field`, `call` or `async`, followed by the class that it gives, if any."""

    classes: dict[str, dict[str, str]]
    events: dict[str, dict[str, str]]
    matchers: dict[str, str]
    devices: dict[str, str]
    config: dict[str, list[str] | dict[str, list[str]]]


class Usage:
    is_imported = False


@cache
def table() -> Table:
    with open(os.path.join(os.path.dirname(__file__), "playwright_api.json"), "rb") as file:
        return msgspec.json.decode(file.read(), type=Table)


def classes() -> dict[str, dict[str, str]]:
    return table().classes


def _many(m: Machine, item: Foreign, node: Spanned) -> Value:
    item.name = item.name.removesuffix("[]")
    return m.array((), [Maybe((m.region("loop", node, m.draw("unknown")),), item)])


def field(m: Machine, owner: Foreign, key: str) -> Value:
    form, _, gives = classes().get(owner.name, {}).get(key, "").partition(" ")
    if form != "field" or not gives:
        return None
    found = m.known(gives, owner)
    return _many(m, found, m.routine.site) if gives.endswith("[]") else found


def result_of(c: Invocation, signature: str) -> Value:
    """Functions among the arguments are not run: with no handler, they are sent to the browser."""
    form, _, gives = signature.partition(" ")
    found = c.result(gives, is_known=bool(gives))
    result = _many(c.m, found, c.node) if gives.endswith("[]") else found
    return c.m.promise(result, c.node) if form == "async" else result


def plain_result(c: Invocation) -> Value:
    kind = c.name.partition(".")[0]
    return result_of(c, classes().get(kind, {}).get(c.key, "async"))
