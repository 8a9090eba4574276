"""Playwright's classes and options, which `scripts/derive_playwright_tables.py` derives from its types."""

from __future__ import annotations

import os
from functools import cache

import msgspec


class ConfigKeys(msgspec.Struct):
    top: list[str]
    project: list[str]
    use: list[str]
    reporters: dict[str, list[str]]
    modes: dict[str, list[str]]


class Table(msgspec.Struct):
    """A member is `field`, `call` or `async`, followed by the class that it gives, if any."""

    classes: dict[str, dict[str, str]]
    events: dict[str, dict[str, str]]
    matchers: dict[str, str]
    devices: dict[str, str]
    config: ConfigKeys


@cache
def table() -> Table:
    with open(os.path.join(os.path.dirname(__file__), "catalog", "playwright_api.json"), "rb") as file:
        return msgspec.json.decode(file.read(), type=Table)
