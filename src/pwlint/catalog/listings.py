"""The files that code finds in a folder. Those of a global hook or a reporter may be the tests'."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pwlint.catalog.filesystem import finish, touch
from pwlint.catalog.registry import Invocation, gives, guesses
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Foreign, Maybe, Value
from pwlint.summary import paths
from pwlint.summary.effects import FileEffect
from pwlint.summary.terms import Hole, Term, marked, operation, pieces

_GLOB_PACKAGES = frozenset({"glob", "fast-glob", "globby", "tinyglobby"})
_ROUTINES = ("run", "reporter")
_NO_PLAIN_NAME = re.compile(r"\{|\[\^|/$")
"""What `fnmatch` would read otherwise, and the slash that asks for folders only."""


class Listings(dict[Term, FileEffect]):
    """The read that gave each list of a folder's entries."""


def emptied_listing(m: Machine, deleted: Term) -> FileEffect | None:
    """The listing, if the path is each of its entries in turn, with no condition on the name."""
    loop = next((region for region in reversed(m.regions) if region.kind != "try"), None)
    name = pieces(deleted)[-1]
    if loop is None or not loop.repeats or type(name) is not Hole or name.serial < loop.serial:
        return None
    if any(region.serial > loop.serial for _, region in m.jumps):
        return None
    listing = m.state(Listings).get(loop.condition)
    return listing if listing and paths.join([listing.path, name]) == paths.normalise(deleted) else None


def forget_listing(m: Machine, array: Arr) -> None:
    """A part of a listing looks like the whole, so neither counts as all entries any more."""
    for maybe in array.maybes:
        for region in maybe.regions:
            m.state(Listings).pop(region.condition, None)


def entry_names(c: Invocation, listing: FileEffect) -> Value:
    names = c.result()
    c.m.state(Listings)[to_term(c.m, names)] = listing
    return names


def entry_paths(c: Invocation, glob: Term) -> Arr:
    """Records the listing. Of what a `**` finds, only the entries of the top folder are followed."""
    folder, pattern = paths.dirname(glob), paths.basename(glob)
    listing = touch(c, "read", paths.dirname(folder) if paths.basename(folder) == "**" else folder)
    loop = c.m.region("loop", c.node, c.m.draw("unknown"))
    if isinstance(pattern, str) and not _NO_PLAIN_NAME.search(f"{pattern}{marked(glob)[-1:]}"):
        listing.pattern = pattern
        c.m.state(Listings)[loop.condition] = listing
    return c.m.array((), [Maybe((loop,), paths.join([listing.path, c.m.draw("unknown")]))])


@guesses("pop", "remove", "shift", "splice")
def _shorten(c: Invocation) -> None:
    if type(c.owner) is Foreign:
        c.m.state(Listings).pop(to_term(c.m, c.owner), None)


def _listed(c: Invocation, folder: Term, pattern: str = "*") -> Term:
    return operation("listed", [folder, pattern, c.m.draw("unknown")])


def _any_number(c: Invocation, item: Value) -> Arr:
    return c.m.array((), [Maybe((c.m.region("loop", c.node, c.m.draw("unknown")),), item)])


@gives("folder-entries")
def _entries(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    if not effects:
        return finish(c, effects)
    folder = effects[0].path
    if c.m.routine.kind not in _ROUTINES:
        return finish(c, effects, entry_names(c, effects[0]))
    found = name = _listed(c, folder)
    if c.option(1, "recursive") is True:
        folder = paths.join([folder, name])
        name = _listed(c, folder)
        found = paths.join([found, name])
    if c.option(1, "withFileTypes") is None:
        return finish(c, effects, _any_number(c, found))
    entry = c.m.object(name=name, parentPath=folder, path=folder)
    entry.is_open = True
    return finish(c, effects, _any_number(c, entry))


@guesses("", "glob", "globSync", "globby", "globbySync", "sync")
def _matches(c: Invocation) -> Value:
    """Outside tests, only a pattern for a file in each folder of one, as `out/**/*.webm`, is followed."""
    is_glob = c.package in _GLOB_PACKAGES or c.name == "fs.globSync"
    if not is_glob or len(c.args) != 1 or type(c.arg(0)) is Arr:
        return None
    if c.m.routine.kind not in _ROUTINES:
        return finish(c, (), entry_paths(c, c.term(0)))
    file, folders = paths.basename(c.term(0)), paths.dirname(c.term(0))
    if not isinstance(file, str) or paths.basename(folders) not in ("*", "**"):
        return None
    folder = paths.join([paths.dirname(folders), _listed(c, paths.dirname(folders))])
    return finish(c, (), _any_number(c, paths.join([folder, _listed(c, folder, file)])))
