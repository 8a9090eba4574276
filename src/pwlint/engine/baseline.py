"""Matching today's findings with those that a baseline accepts."""

from __future__ import annotations

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from pwlint.engine.baseline_file import Entry
from pwlint.engine.fingerprints import Spot
from pwlint.engine.project import CheckedProject, Instance
from pwlint.redaction import redacted
from pwlint.workspace.files import digest
from pwlint.workspace.paths import ancestors, join, parent

_CALL = "call "


class Update(NamedTuple):
    """The `entries` to write, and how they differ from the file's.

    `moved` holds each entry with its new path. `grown` are collisions that have a new writer or caller.
    """

    entries: list[Entry]
    added: list[Entry]
    moved: list[tuple[Entry, str]]
    removed: list[Entry]
    grown: list[Entry]


class Baseline:
    """One file's entries, set against a run. Each entry accepts one finding at most."""

    def __init__(self, path: str, entries: Sequence[Entry], projects: Sequence[CheckedProject]) -> None:
        self.path = path
        self.entries = list(entries)
        self._projects = projects
        self._instances = [
            each for project in projects for each in project.instances if each.baseline == path
        ]
        self._paired: dict[Instance, int] = {}
        self._taken: set[int] = set()
        self._renamed: dict[str, str] = {}
        self._at = self._entries_by_spot()
        self._pair_in_place()
        self._follow_renames()
        self._pair_moved()
        self._stale = {
            index
            for index, entry in enumerate(entries)
            if index not in self._taken and self._was_checked(entry)
        }

    @property
    def stale(self) -> list[Entry]:
        return [self.entries[index] for index in sorted(self._stale)]

    def accepts(self, instance: Instance) -> bool:
        """A collision that another writer or caller has joined is a new fault."""
        if instance not in self._paired:
            return self._is_accepted_as_more_specific(instance)
        identity, entry = instance.identity, self.entries[self._paired[instance]]
        has_new_caller = 0 < _callers(entry) < len(identity.callers)
        return len(identity.effects) <= max(1, len(entry.effects) - _callers(entry)) and not has_new_caller

    def pruned(self) -> Update:
        """A caller that is gone leaves no room for a new one."""
        entries = dict(enumerate(map(self._relocated, self.entries)))
        for instance, index in self._paired.items():
            entry = entries[index]
            if self._is_gone(self.entries[index]) and self.accepts(instance):
                entries[index] = replace(self._entry(instance), latent=entry.latent)
            elif 0 < len(instance.identity.callers) < _callers(entry) and self._was_checked(entry):
                writers = (mark for mark in entry.effects if not mark.startswith(_CALL))
                entries[index] = replace(entry, effects=(*writers, *self._call_marks(instance)))
        return self._update(entries, added=[], grown=[])

    def rewritten(self) -> Update:
        """The findings in the named paths, and the entries that this run cannot speak for."""
        entries = dict(enumerate(map(self._relocated, self.entries)))
        added, grown = [], []
        for instance in self._instances:
            if instance.is_named and instance in self._paired:
                entries[self._paired[instance]] = entry = self._entry(instance)
                if not self.accepts(instance):
                    grown.append(entry)
            elif instance.is_named:
                added.append(self._entry(instance))
        return self._update(entries, added=added, grown=grown)

    def _update(self, entries: dict[int, Entry], *, added: list[Entry], grown: list[Entry]) -> Update:
        """`entries` has what takes the place of each present entry, by its index."""
        kept = [(self.entries[index], new) for index, new in entries.items() if index not in self._stale]
        moved = [
            (old, self._relocated(old).path if old.path in self._renamed else new.path)
            for old, new in kept
            if old.path != new.path
        ]
        return Update([*(new for _, new in kept), *added], added, moved, self.stale, grown)

    def _relocated(self, entry: Entry) -> Entry:
        return (
            replace(entry, path=self._relative(self._file(entry))) if entry.path in self._renamed else entry
        )

    def _entries_by_spot(self) -> dict[Spot, list[int]]:
        found: defaultdict[Spot, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.entries):
            found[Spot(self._file(entry), entry.digest)].append(index)
        return found

    def _pair_in_place(self) -> None:
        """Among copies of the same code, the best likeness goes first, which leaves the new copy over."""
        pairs = [
            (likeness, instance, index)
            for instance in self._instances
            for index in self._at.get(instance.identity.spot, ())
            if (likeness := self._likeness(instance, self.entries[index])) is not None
        ]
        for _, instance, index in sorted(pairs, key=lambda pair: -pair[0]):
            self._pair(instance, index)

    def _likeness(self, instance: Instance, entry: Entry) -> int | None:
        if not _may_accept(entry, instance):
            return None
        identity = instance.identity
        sides = _equal_sides(entry, instance)
        if entry.scope == identity.scope:
            return 3 + sides
        # A title that is gone was renamed. One that is still there had its fault fixed.
        return None if entry.scope in _titles(instance, identity.spot.file) else sides

    def _follow_renames(self) -> None:
        """A file that is gone was renamed to the one that has its faults, with the same code around them.

        The same faulty line is common in unrelated files, so it takes two of the title and the two sides.
        """
        lost: defaultdict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.entries):
            if index not in self._taken and self._is_gone(entry):
                lost[entry.digest].append(index)
        if not lost:
            return
        matches = [
            (entry.path, instance.identity.spot.file, signs, instance, index)
            for instance in self._instances
            if instance not in self._paired
            for index in lost.get(instance.identity.spot.digest, ())
            if _may_accept(entry := self.entries[index], instance)
            and (signs := _signs_of_a_move(entry, instance)) >= 2
        ]
        votes = Counter(match[:2] for match in matches)
        ranks = {
            (old, new): (
                _shared_ending(old, new),
                count,
                SequenceMatcher(None, old, self._relative(new)).ratio(),
            )
            for (old, new), count in votes.items()
        }
        matches.sort(key=lambda match: (match[2], ranks[match[:2]]), reverse=True)
        for old, new, _, instance, index in matches:
            if self._pair(instance, index):
                self._renamed.setdefault(old, new)
        self._follow_other_sides(lost)
        self._at = self._entries_by_spot()
        self._pair_in_place()

    def _follow_other_sides(self, lost: dict[str, list[int]]) -> None:
        """New names can make another of a collision's places the primary one."""
        for instance in self._instances:
            for spot in instance.identity.others if instance not in self._paired else ():
                for index in lost.get(spot.digest, ()):
                    entry = self.entries[index]
                    if entry.path not in self._renamed and _may_accept(entry, instance):
                        if entry.scope in _titles(instance, spot.file):
                            self._renamed[entry.path] = spot.file

    def _pair_moved(self) -> None:
        """A new project can make another of a collision's places the primary one."""
        by_effect: defaultdict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.entries):
            if index not in self._taken:
                for effect in entry.effects:
                    by_effect[effect].append(index)
        for instance in self._instances:
            for index in self._former_places(instance, by_effect):
                if _may_accept(self.entries[index], instance):
                    self._pair(instance, index)

    def _former_places(self, instance: Instance, by_effect: dict[str, list[int]]) -> Iterator[int]:
        identity = instance.identity
        for spot in identity.others:
            yield from self._at.get(spot, ())
        for index in by_effect.get(self._mark(identity.spot), ()):
            entry = self.entries[index]
            if Spot(self._file(entry), entry.digest) != identity.spot:
                yield index

    def _pair(self, instance: Instance, index: int) -> bool:
        if instance in self._paired or index in self._taken:
            return False
        self._paired[instance] = index
        self._taken.add(index)
        return True

    def _is_accepted_as_more_specific(self, instance: Instance) -> bool:
        """A run that leaves out the specific rule sees the same old fault under the general one."""
        entries = (self.entries[index] for index in self._at.get(instance.identity.spot, ()))
        return any(
            entry.scope == instance.identity.scope
            and instance.finding.rule in project.rules[entry.rule].supersedes
            and not self._was_checked(entry)
            for entry in entries
            for project in self._projects
            if entry.rule in project.rules and not entry.latent
        )

    def _was_checked(self, entry: Entry) -> bool:
        file = self._file(entry)
        return any(project.coverage.speaks_for(entry.rule, file, entry.latent) for project in self._projects)

    def _file(self, entry: Entry) -> str:
        """Where the entry's file is now."""
        return self._renamed.get(entry.path) or join(parent(self.path), entry.path)

    def _relative(self, file: str) -> str:
        return posixpath.relpath(file, parent(self.path))

    def _is_gone(self, entry: Entry) -> bool:
        """By the listing, since some disks would still find a file whose name changed only in case."""
        file = join(parent(self.path), entry.path)
        workspaces = (project.workspace for project in self._projects)
        return any(own.root in ancestors(file) and not own.is_listed(file) for own in workspaces)

    def _mark(self, spot: Spot) -> str:
        return digest(os.fsencode(f"{self._relative(spot.file)}\n{spot.digest}"))[:12]

    def _call_marks(self, instance: Instance) -> list[str]:
        return sorted(_CALL + self._mark(spot) for spot in instance.identity.callers)

    def _entry(self, instance: Instance) -> Entry:
        identity = instance.identity
        return Entry(
            path=self._relative(identity.spot.file),
            rule=instance.finding.rule,
            scope=identity.scope,
            code=identity.excerpt,
            digest=identity.spot.digest,
            context=identity.context,
            effects=(*sorted(map(self._mark, identity.effects)), *self._call_marks(instance)),
            latent=instance.is_latent,
        )


def _callers(entry: Entry) -> int:
    """An entry that lists none sets no limit on them."""
    return sum(mark.startswith(_CALL) for mark in entry.effects)


def _equal_sides(entry: Entry, instance: Instance) -> int:
    """How many of the code before and the code after are as they were."""
    return sum(a == b for a, b in zip(instance.identity.context.split(), entry.context.split(), strict=False))


def _signs_of_a_move(entry: Entry, instance: Instance) -> int:
    return _equal_sides(entry, instance) + bool(entry.scope and entry.scope == instance.identity.scope)


def _shared_ending(old: str, new: str) -> int:
    """How many names at the end of two paths are the same."""
    pairs = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _titles(instance: Instance, file: str) -> Iterator[str]:
    return map(redacted, instance.scopes_of(file).values())


def _may_accept(entry: Entry, instance: Instance) -> bool:
    """A latent fault that has become a real one is news."""
    return entry.rule == instance.finding.rule and (instance.is_latent or not entry.latent)
