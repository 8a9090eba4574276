"""Why an address is unresolved: which part of it is not known, and where that part comes from."""

from __future__ import annotations

from typing import NamedTuple

from pwlint.audit.surfaces import Surface
from pwlint.audit.wording import code
from pwlint.catalog.playwright_api import IN_THE_PROJECT, SUGGESTED_NAME
from pwlint.conflicts.accesses import Access
from pwlint.conflicts.collections import Collection
from pwlint.conflicts.selections import address_of
from pwlint.interpreter.modules import NOT_READ
from pwlint.summary.effects import Effect, FileEffect, RecordEffect
from pwlint.summary.terms import Hole, holes
from pwlint.workspace.paths import is_absolute

_UNFOLLOWED = "a value that could not be followed, such as an answer of the application"
_BY_KIND = {
    "random": "a random value with few possible results",
    "clock": "a coarse reading of the clock",
    "counter": "a counter",
    "index": "a position in a loop",
    "carried": "a value left by an earlier pass or test",
    "url": "the page's URL",
}


class Source(NamedTuple):
    """`function` is the call that gives the value, as `unique-functions` would name it."""

    text: str
    function: str = ""


def unknown_part(surface: Surface, use: Access[Effect]) -> Hole | None:
    """One that a declaration can name, if there is such a part."""
    resource = surface.resource
    address = resource.address if resource else None
    if isinstance(resource, Collection) and isinstance(use.effect, RecordEffect):
        address = use.execution.value(address_of(use.effect))
    elif isinstance(use.effect, FileEffect):
        address = use.execution.value(use.effect.path)
    drawn = (hole for hole in holes(address) if hole.lifetime)
    return max(drawn, key=lambda hole: (bool(source_of(hole).function), bool(hole.source)), default=None)


def source_of(hole: Hole | None) -> Source:
    if hole is None or not hole.source:
        return Source(_BY_KIND.get(hole.kind, _UNFOLLOWED) if hole else _UNFOLLOWED)
    if hole.source == SUGGESTED_NAME:
        return Source("the name that the application suggests for a download")
    module, _, name = hole.source.rpartition("#")
    if module.startswith((*IN_THE_PROJECT, NOT_READ)) or is_absolute(module):
        return Source(
            f"{f'the result of {code(name)}' if name else 'a value'} from a file that was not read", name
        )
    if not name:
        return Source(f"a value from the package {code(module)}")
    return Source(f"the result of {code(name)} from the package {code(module)}", hole.source)
