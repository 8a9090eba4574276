"""Gathers what a launch does to files outside the tests' own folders, by address."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import get_args

from pwlint.conflicts.accesses import Access, access, has_opaque_conditions
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.counting import in_first_pass
from pwlint.conflicts.files import (
    CHANGES,
    INDEXES,
    FileAccess,
    Marks,
    SharedFile,
    are_of_one_test,
    is_in_test_folder,
)
from pwlint.conflicts.pairing import Pair, clearest
from pwlint.conflicts.resources import Sides
from pwlint.conflicts.uniqueness import names_a_test
from pwlint.schedule.executions import Execution, varies_by_retry
from pwlint.schedule.launches import Launch, Project
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.effects import Attach, FileAction, FileEffect
from pwlint.summary.file_summary import UNSET, FileSummary, Routine
from pwlint.summary.terms import DrawnKind, Hole, Op, Term, concat, is_fresh, kinds, pieces
from pwlint.summary.urls import written_text
from pwlint.summary.visibility import Visibility

_ByAddress = dict[Term, list[FileEffect]]
_CAPTURES = (".screenshot", "tracing.stop", "tracing.stopchunk")
"""These stay evidence, whoever lists their folder."""
_DRAWN = frozenset(get_args(DrawnKind))


def _fills_if_missing(write: FileEffect, checks: Sequence[FileEffect]) -> bool:
    guards = [region.serial for region in write.regions if region.kind in ("branch", "catch")]
    return bool(guards) and any(check.serial < guards[-1] for check in checks)


def _may_list(listing: FileEffect, write: FileEffect) -> bool:
    """A name with open parts is ruled out only by its ending."""
    name, pattern = paths.basename(write.path), listing.pattern
    if not isinstance(name, str):
        name, pattern = paths.extname(write.path), f"*{paths.extname(pattern)}"
    return listing.serial > write.serial and (not isinstance(name, str) or fnmatchcase(name, pattern))


def _marked_writes(summary: FileSummary, _: Visibility) -> Iterator[Marks]:
    marks = Marks()
    for routine in summary.routines:
        effects = [each for each in routine.effects if isinstance(each, FileEffect)]
        locked_from = min((each.serial for each in effects if each.action == "lock"), default=math.inf)
        checks: dict[Term, list[FileEffect]] = {}
        for check in (each for each in effects if each.action == "check"):
            checks.setdefault(check.path, []).append(check)
        reads: dict[Term, list[FileEffect]] = {}
        for read in (effect for effect in effects if effect.action == "read"):
            reads.setdefault(paths.resolve([read.path]), []).append(read)
        for write in (each for each in effects if each.action == "write"):
            if write.serial > locked_from:
                marks.locked.add(write)
            if write.path in checks and _fills_if_missing(write, checks[write.path]):
                marks.if_missing.add(write)
            if write.runs_on_failure:
                marks.on_failure.add(write)
            listings = reads.get(paths.dirname(paths.resolve([write.path])), ()) if reads else ()
            is_evidence = write.callee.lower().endswith(_CAPTURES)
            if not is_evidence and any(_may_list(listing, write) for listing in listings):
                marks.listed.add(write)
    if marks.locked or marks.if_missing or marks.on_failure or marks.listed:
        yield marks


class _RoutineFiles:
    """A routine's changes or else its reads, and the options of the config that it `implies`."""

    def __init__(self, routine: Routine, effects: list[FileEffect], implies: list[str]) -> None:
        self.routine = routine
        self.implies = implies
        self._conditional = {effect for effect in effects if not has_opaque_conditions(effect)}
        indexes: dict[Term, int] = {}
        self._effects = [
            (effect, indexes.setdefault(in_first_pass(effect.path, effect), len(indexes)))
            for effect in effects
        ]
        is_named = [names_a_test(path) for path in indexes]
        self.unnamed = {effect for effect, index in self._effects if not is_named[index]}
        # A helper's paths have most of their parts in common, so each part is filled in once.
        parts: dict[Term, int] = {}
        self._paths = [[parts.setdefault(part, len(parts)) for part in pieces(path)] for path in indexes]
        self._parts = list(parts)
        self.varies_by_retry = bool(self._conditional) or any(map(varies_by_retry, parts))
        self._known: dict[Hashable, _ByAddress] = {}

    def by_address(self, run: Execution) -> _ByAddress:
        """The effects that it gets to. Launches and projects that fill the holes alike share the answer."""
        unreached = frozenset(effect for effect in self._conditional if not access(run, effect))
        values = [part if type(part) is str else run.value(part) for part in self._parts]
        # As text, since `1` and `true` are equal and give different names.
        key = run.launch.folder, repr(values), unreached
        if key not in self._known:
            filled = (
                concat([values[at] for at in path]) if path[1:] else values[path[0]] for path in self._paths
            )
            addresses = [_address(run, path) for path in filled]
            found = self._known[key] = {}
            for effect, index in self._effects:
                if effect not in unreached:
                    found.setdefault(addresses[index], []).append(effect)
        return self._known[key]


def _outside_effects(
    summary: FileSummary, visibility: Visibility, changes: bool, keys: frozenset[str]
) -> Iterator[_RoutineFiles]:
    for routine in summary.routines:
        outside = []
        for effect in visibility.effects(routine):
            if isinstance(effect, Attach) and effect.copies and effect.path is not None:
                effect = FileEffect(action="read", path=effect.path, site=effect.site, regions=effect.regions)
            if isinstance(effect, FileEffect) and effect.action != "mkdir":
                if (effect.action in CHANGES) == changes and not is_in_test_folder(effect.path):
                    outside.append(effect)
        implies = [key for key in routine.implied if key in keys]
        if outside or implies:
            yield _RoutineFiles(routine, outside, implies)


class Disk:
    """A suite can have tens of thousands of addresses, so each becomes a `SharedFile` only on demand."""

    def __init__(self, context: LaunchContext) -> None:
        self._context = context
        self._schedule = context.schedule
        self._visibility = context.visibility
        self._reached: dict[Term, list[tuple[Execution, list[FileEffect]]]] = {}
        self._addresses: defaultdict[FileAction, set[Term]] = defaultdict(set)
        self._at_risk: set[Term] = set()
        self._retried: set[Term] = set()
        self._files: dict[Term, SharedFile] = {}
        self._fresh: list[tuple[Execution, FileEffect]] = []
        self._marks = Marks()
        for _, marks in self._visibility.ask_each(_marked_writes, self._schedule.summaries):
            self._marks.locked |= marks.locked
            self._marks.if_missing |= marks.if_missing
            self._marks.on_failure |= marks.on_failure
            self._marks.listed |= marks.listed
        self._gather(changes=True)
        if self._reached:
            self._gather(changes=False)
            self._mark_relays()
            self._find_wipes()

    @property
    def files(self) -> list[SharedFile]:
        return list(map(self._file, self._reached))

    @property
    def drawn_files(self) -> list[SharedFile]:
        """Those whose address has a part that neither the source nor the runner gives."""
        return [self._file(address) for address in self._reached if kinds(address) & _DRAWN]

    @property
    def files_at_risk(self) -> list[SharedFile]:
        """Without the files that are named after their one test, unless its retry can replace them.

        Of those, one stands for the files that the same effects reach in other projects.
        """
        chosen: dict[Hashable, Term] = {}
        for address, reached in self._reached.items():
            if address in self._at_risk:
                chosen[address] = address
            elif address in self._retried:
                setting = reached[0][0].project.settings.get("retries", UNSET)
                key = kinds(address), setting.site, *(tuple(effects) for _, effects in reached)
                chosen.setdefault(key, address)
        return list(map(self._file, chosen.values()))

    def _file(self, address: Term) -> SharedFile:
        if address not in self._files:
            file = self._files[address] = SharedFile(self._context, address, marks=self._marks)
            for run, effects in self._reached[address]:
                for effect in effects:
                    is_alike = has_opaque_conditions(effect)
                    if found := Access(run, effect, run.path_conditions) if is_alike else access(run, effect):
                        file.accesses.append(found)
        return self._files[address]

    def _gather(self, changes: bool) -> None:
        """Reads matter only at addresses that something changes, so they come second."""
        implied_effects = dict(_implied_effects(self._schedule.launch, changes))
        keys = frozenset(key for _, key in implied_effects)
        for summary, own in self._visibility.ask_each(
            _outside_effects, self._schedule.summaries, changes, keys
        ):
            by_address: _ByAddress = {}
            for run in self._schedule.executions(summary, own.routine):
                # A retry follows its first attempt.
                if not run.retry or own.varies_by_retry:
                    by_address = own.by_address(run)
                self._add(run, by_address, own.unnamed, changes)
                for key in own.implies:
                    if implied := implied_effects.get((run.project, key)):
                        address = _address(run, run.value(implied.path))
                        self._add(run, {address: [implied]}, {implied}, changes)

    def _add(self, run: Execution, by_address: _ByAddress, unnamed: set[FileEffect], changes: bool) -> None:
        for address, effects in by_address.items():
            if address is None:
                self._fresh += [(run, effect) for effect in effects if effect.action == "write"]
            elif changes or address in self._reached:
                reached = self._reached.setdefault(address, [])
                reached.append((run, effects))
                for effect in effects:
                    self._addresses[effect.action].add(address)
                if not run.is_attempt_of(reached[0][0]) or not unnamed.isdisjoint(effects):
                    self._at_risk.add(address)
                elif run.retries and not self._marks.on_failure.isdisjoint(effects):
                    self._retried.add(address)

    def _mark_relays(self) -> None:
        if any(kinds(address) & INDEXES for address in self._at_risk | self._retried):
            sites: dict[bool, set[Site]] = {True: set(), False: set()}
            for file in self.files:
                sites[bool(kinds(file.address) & INDEXES)].update(use.effect.site for use in file.accesses)
            self._marks.relays = sites[True] & sites[False]

    def _find_wipes(self) -> None:
        deleted = self._addresses["delete"]
        below: dict[Term, list[Term]] = {}
        for address in filter(self._addresses["write"].__contains__, self._reached) if deleted else ():
            for folder in deleted.intersection(paths.folders_above(address)):
                below.setdefault(folder, []).append(address)
        fresh: dict[Term, list[FileAccess]] = {}
        for run, effect in self._fresh if deleted else ():
            for folder in deleted.intersection(paths.folders_above(run.path(effect.path))):
                fresh.setdefault(folder, []).extend(filter(None, [access(run, effect)]))
        for address in below | fresh:
            # Attempts at one test run in turn, and each may clear up after the one before.
            runs = [run for path in (address, *below.get(address, ())) for run, _ in self._reached[path]]
            runs += [write.execution for write in fresh.get(address, ())]
            if not are_of_one_test(runs) and not self._file(address).writers:
                files = [self._file(path) for path in below.get(address, ())]
                self._find_wipe(self._file(address), files, fresh.get(address, []))

    def _find_wipe(self, folder: SharedFile, files: list[SharedFile], fresh: list[FileAccess]) -> None:
        inside = [*(write for file in files for write in file.writers), *fresh]
        evidence = {write.effect for file in files if not file.is_read_back for write in file.writers}
        evidence |= {write.effect for write in fresh if not _is_used_later(write)} - self._marks.listed
        sides = Sides(
            inside,
            deletes := folder.doing("delete"),
            lambda pair: (
                _reaches(pair) and (pair.overlaps or (pair.first.effect in evidence and _resets(pair)))
            ),
        )
        harmful = filter(sides.is_harmful, folder.pairing.pairs(inside, deletes))
        folder.wipe = folder.conflict(clearest(harmful), "overwrite", "wiped", sides)
        self._at_risk.add(folder.address)


def _address(run: Execution, value: Term) -> Term:
    """None for a path that no other execution can have."""
    address = paths.seen_from(run.launch.folder, value)
    return address if value and isinstance(value, (str, Op, Hole)) and not is_fresh(address) else None


def _reaches(pair: Pair[FileEffect]) -> bool:
    delete = pair.second.effect
    if delete.deletes_all:
        return True
    file, folder = (written_text(use.execution.path(use.effect.path)) for use in (pair.first, pair.second))
    name, _, below = file.split("/", folder.count("/") + 1)[-1].partition("/")
    if name.startswith(".") and delete.pattern.startswith("*"):
        return False  # Most globs pass over hidden files.
    return not (delete.spares_folders if below else delete.spares_files) and fnmatchcase(name, delete.pattern)


def _resets(pair: Pair[FileEffect]) -> bool:
    """Whether the deletion clears the way for one test, where a clean-up would mean to leave nothing."""
    writer, deleter = pair.first.execution, pair.second.execution
    earlier = (effect for effect in deleter.routine.effects if effect.serial < pair.second.effect.serial)
    has_written = any(isinstance(effect, FileEffect) and effect.action == "write" for effect in earlier)
    is_in_turn = writer.project.phase == deleter.project.phase and pair.axis != "retry"
    is_first = deleter.routine.kind == "group" and pair.axis == "test" and writer.summary is deleter.summary
    is_early = pair.second.effect.phase != "teardown" and deleter.routine.kind in ("test", "group")
    return is_early and is_in_turn and not has_written and not is_first


def _is_used_later(use: FileAccess) -> bool:
    routine, write = use.execution.routine, use.effect
    later = (effect for effect in routine.effects if effect.serial > write.serial)
    return any(isinstance(effect, (FileEffect, Attach)) and effect.path == write.path for effect in later)


def _implied_effects(launch: Launch, changes: bool) -> Iterator[tuple[tuple[Project, str], FileEffect]]:
    """What the options in each project's `use` do to files."""
    for project in launch.projects:
        for key, option in project.use.items():
            setting = option["recordHar"]["path"] if key == "contextOptions" else option
            if (key == "contextOptions") == changes and setting and setting.value is not None:
                action: FileAction = "read" if key == "storageState" else "write"
                effect = FileEffect(
                    action=action, path=setting.value, site=setting.site, callee=key, phase="setup"
                )
                yield (project, key), effect
