"""The TOML files that say what libraries do. docs/catalog.md describes their format."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Literal, TypeAlias

import msgspec
import tomli

Place: TypeAlias = int | str | list[int | str] | None
"""Where a call is given a value. In a list, the first place that holds one counts."""

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class Entry(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    call: str | list[str]
    argument: Place = 0
    field: str = ""
    when: Place = None
    unless: Place = None
    gives: str = ""
    content: Place = None
    mode: Place = None
    endings: list[str] = []
    format: Place = None
    makes_parents: bool = False
    is_lazy: bool = False
    to: Place = 1
    target: Literal["file", "folder", "either"] = "file"
    recursive: bool | str = False
    bucket: Place = None
    host: Place = None

    def calls(self) -> list[str]:
        return [name for text in listed(self.call) for name in _expanded(str(text))]


class Data(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    """A call with several entries acts in the order of these tables."""

    checks: list[Entry] = []
    reads: list[Entry] = []
    writes: list[Entry] = []
    appends: list[Entry] = []
    copies: list[Entry] = []
    moves: list[Entry] = []
    uploads: list[Entry] = []
    deletes: list[Entry] = []
    makes_folder: list[Entry] = []
    locks: list[Entry] = []
    listens: list[Entry] = []
    finds_port: list[Entry] = []
    sends: list[Entry] = []
    containers: list[Entry] = []
    random: list[Entry] = []
    clock: list[Entry] = []
    rewords: list[Entry] = []
    packages: dict[str, list[str]] = {}
    package_groups: dict[str, list[str]] = {}

    def entries(self) -> list[tuple[str, Entry]]:
        tables = msgspec.structs.asdict(self).items()
        return [(table, entry) for table, entries in tables if isinstance(entries, list) for entry in entries]


@cache
def read(name: str) -> Data:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.toml"), "rb") as file:
        return msgspec.convert(tomli.load(file), Data)


def listed(value: Place | list[str]) -> list[int | str]:
    return [] if value is None else [*value] if isinstance(value, list) else [value]


def _expanded(text: str) -> list[str]:
    if not (found := _ALTERNATIVES.search(text)):
        return [text]
    endings = _expanded(text[found.end() :])
    return [text[: found.start()] + word + ending for word in found[1].split(",") for ending in endings]


_GROUPS = read("node").package_groups
PACKAGES = {name: name for name in _GROUPS["modelled"]} | {
    alias: name for name, aliases in read("node").packages.items() for alias in aliases
}
"""The catalog's name for each import specifier that it models."""
OTHER_RUNNERS = frozenset(_GROUPS["other-runners"])
ASSERTION_LIBRARIES = frozenset(_GROUPS["assertions"])
HARMLESS_PACKAGES = tuple(_GROUPS["harmless"])
RANDOM_PACKAGES = tuple(_GROUPS["random"])
PLAIN_LOOPS = frozenset(_GROUPS["plain-loops"])
AWAITING_LOOPS = frozenset(_GROUPS["awaiting-loops"])
