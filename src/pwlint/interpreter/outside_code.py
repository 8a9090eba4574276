"""Where execution leaves the code that is in view."""

from __future__ import annotations

from msgspec import Struct

from pwlint.interpreter.values import Arr, Foreign, Promise, Value
from pwlint.source import Site

_CHAINING = ("then", "catch", "finally")


class OutsideCall(Struct, frozen=True, order=True, gc=False):
    """`source` is the specifier of a package or a missing file, or else the name of a package's fixture."""

    site: Site
    source: str
    name: str
    is_fixture: bool


class OutsideCode:
    """`calls` are those with no model, by their result. `acting` are those taken to do work.

    `unread_imports` has each specifier that gave no code, with its importer.
    """

    def __init__(self) -> None:
        self.calls: dict[Foreign, OutsideCall] = {}
        self.acting: set[OutsideCall] = set()
        self.fixtures: dict[Foreign, str] = {}
        self.unread_imports: set[tuple[str, str]] = set()
        self.spread_packages: set[str] = set()

    def note_await(self, awaited: Value, result: Value) -> None:
        if result is None:
            return
        for value in result.values() if type(result) is Arr else (result,):
            while type(value) is Promise:
                value = value.value
            while type(value) is Foreign and value.key in _CHAINING:
                value = value.owner
            if type(value) is Foreign and (call := self.calls.get(value)):
                # An async function may return what a package only computed. A client's method does work.
                if value is awaited or any(step.args is not None for step in value.lineage()[1:]):
                    self.acting.add(call)
