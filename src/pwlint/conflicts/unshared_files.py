"""The paths that each attempt draws anew, and those that nothing writes by name."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.after_failure import file_after_failure
from pwlint.conflicts.context import LaunchContext, record_effects
from pwlint.conflicts.counting import in_first_pass
from pwlint.conflicts.files import CHANGES, FileAccess, SharedFile, is_in_test_folder
from pwlint.conflicts.pairing import Pairing
from pwlint.conflicts.resources import (
    AfterFailure,
    Resource,
    Shown,
    Verdict,
    held_apart,
    is_written_once,
    overlaps,
)
from pwlint.summary import paths
from pwlint.summary.effects import Effect, FileEffect
from pwlint.summary.services import PROGRAM
from pwlint.summary.terms import Hole, Op, Term, describe, is_fresh, kinds

_OWN_FOLDER = "each test's own output"


@dataclass(eq=False, kw_only=True)
class _OwnFile(Resource[FileEffect]):
    """A path with a part that is drawn in each attempt. It stands for all the paths that read alike."""

    is_unique: bool

    kind = "file"
    layer = "filesystem"

    def title(self, shown: Shown) -> str:
        return shown(self.address)

    def find_conflicts(self) -> Iterable[None]:
        return ()

    def why_safe(self) -> Verdict:
        return Verdict("cold", "per-test") if self.is_unique else Verdict("unresolved", "unresolved")

    @property
    def after_failure(self) -> AfterFailure:
        return file_after_failure(self.writes)


class _TestFolder(_OwnFile):
    kind = "folder"
    after_failure = AfterFailure("kept-as-evidence")


@dataclass(eq=False, kw_only=True)
class _ReadFile(_OwnFile):
    """`changes` are those of a folder above it or a file in it, and `programs` the commands that name it."""

    changes: list[Access[Effect]] = field(default_factory=list)
    programs: list[Access[Effect]] = field(default_factory=list)

    remedy = "own-file"

    @property
    def writes(self) -> Uses:
        return self.changes

    def why_safe(self) -> Verdict:
        if self.changes:
            found = overlaps(self.changes, self.accesses, Pairing("", spans_shards=False), only_others=True)
            if found.within_run:
                return Verdict("unseen", "folder-changed-while-read")
            is_set_up = is_written_once(self.changes, self.accesses)
            return Verdict("cold", "written-once") if is_set_up else held_apart(self.launch, found.barriers)
        if self.programs and not is_written_once(self.programs, self.accesses):
            return Verdict("unseen", "given-to-a-program")
        return Verdict("cold", "read-only")


def unshared_files(
    context: LaunchContext, shared: Sequence[SharedFile], *, only_fresh: bool
) -> Iterable[Resource[FileEffect]]:
    files: dict[Hashable, _OwnFile] = {}
    for use, address in _other_accesses(context, shared, only_fresh=only_fresh):
        is_unique = context.owner_of(address) == "test"
        if is_in_test_folder(use.effect.path):
            file: _OwnFile = _TestFolder(context, _OWN_FOLDER, is_unique=True)
        elif use.effect.action != "read":
            file = _OwnFile(context, address, is_unique=is_unique)
        elif not is_fresh(address):
            file = _ReadFile(context, address, is_unique=False)
        else:
            continue
        files.setdefault((type(file).__name__, file.name, file.is_unique), file).accesses.append(use)
    if only_fresh:
        return files.values()
    changes = _ByPath((file.address, use) for file in (*shared, *files.values()) for use in file.writes)
    commands = _ByPath(())
    for summary, routine in context.routines:
        for copy in routine.effects:
            if isinstance(copy, FileEffect) and copy.action == "mkdir" and copy.content is not None:
                changes.add(
                    (use.execution.path(copy.path), use)
                    for use in context.first_attempts(summary, routine, copy)
                )
        for command in (effect for effect in record_effects(routine) if effect.host == PROGRAM):
            words = [word.strip("'\"*") for word in describe(command.collection).split()[1:]]
            uses = context.first_attempts(summary, routine, command)
            commands.add((use.execution.path(word), use) for use in uses for word in words if word)
    for file in files.values():
        if isinstance(file, _ReadFile):
            file.changes = [] if kinds(file.address) - {"cwd"} else changes.around(file.address)
            file.programs = [*commands.around(file.address), *commands.at.get(file.address, ())]
    return files.values()


def _other_accesses(
    context: LaunchContext, shared: Sequence[SharedFile], *, only_fresh: bool
) -> Iterator[tuple[FileAccess, Term]]:
    addresses = {file.address for file in shared}
    effects = {use.effect for file in shared for use in file.accesses}
    for summary, routine in context.routines:
        distinct = {
            (effect.site, effect.chain[:1], effect.path): effect
            for effect in routine.effects
            if isinstance(effect, FileEffect)
            and effect.action in (*CHANGES, "read")
            and effect not in effects
            and (not only_fresh or is_fresh(in_first_pass(effect.path, effect)))
        }
        for effect in distinct.values():
            if only_fresh and _is_plainly_resolved(effect):
                continue
            for use in context.first_attempts(summary, routine, effect):
                address = use.execution.path(effect.path)
                if only_fresh and not is_fresh(address):
                    continue
                if address not in addresses and isinstance(use.execution.value(effect.path), (str, Op, Hole)):
                    yield use, address


def _is_plainly_resolved(effect: FileEffect) -> bool:
    """A drawn path is unresolved only where it is changed, and may not be its test's own."""
    drawn = paths.lasting_draw(effect.path)
    is_unique = drawn is not None and drawn.kind == "random" and drawn.lifetime == "attempt"
    return is_unique or effect.action == "read" or is_in_test_folder(effect.path)


class _ByPath:
    """Accesses by their path, and by each folder above it."""

    def __init__(self, uses: Iterable[tuple[Term, Access[Effect]]]) -> None:
        self.at: dict[Term, list[Access[Effect]]] = {}
        self._below: dict[Term, list[Access[Effect]]] = {}
        self.add(uses)

    def add(self, uses: Iterable[tuple[Term, Access[Effect]]]) -> None:
        for path, use in uses:
            self.at.setdefault(path, []).append(use)
            for folder in paths.folders_above(path):
                self._below.setdefault(folder, []).append(use)

    def around(self, path: Term) -> list[Access[Effect]]:
        above = (use for folder in paths.folders_above(path) for use in self.at.get(folder, ()))
        return [*above, *self._below.get(path, ())]
