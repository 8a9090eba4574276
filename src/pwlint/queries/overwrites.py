"""Files of a test's own folder that are replaced within one attempt."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from typing import cast

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.files import is_in_test_folder
from pwlint.schedule.barriers import are_in_series
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.coarseness import fine_holes
from pwlint.summary.effects import AnyEffect, Attach, Effect, FileEffect, Region, varies
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.operators import substitute
from pwlint.summary.paths import sanitised
from pwlint.summary.terms import Hole, Term, describe, holes, kinds, operation, operations, pieces
from pwlint.summary.visibility import Visibility

MOST_COMPARED_WRITES = 50
_MOST_LOOPED_WRITES = 200
_BLANKS = ("", "[]", "{}", operation("json", [operation("list", ())]))
_SEPARATORS = frozenset("\n,;")
_CHANGES_BY_PASS = frozenset({"carried", "counter", "index"})
_DIFFERS_BY_EXECUTION = frozenset({"project", "use", "retry", "repeat"})


@dataclass(frozen=True)
class Overwrite:
    """`second` replaces what `first` wrote. In a `loop` they are one effect.

    `label` is the attachment whose copy is replaced too. `is_copied` says that nothing is lost,
    because each version was attached under a label of its own. `history` is all that the attempt
    does with the path.
    """

    first: FileEffect
    second: FileEffect
    loop: Region | None = None
    label: Attach | None = None
    is_copied: bool = False
    history: Sequence[FileEffect | Attach] = field(default=(), compare=False)

    @property
    def leaf(self) -> str:
        return describe(self.second.path).rpartition("<testFolder>/")[2]

    @property
    def site(self) -> Site:
        return self.second.named_at or self.second.site


def settled_overwrites(summary: FileSummary, visibility: Visibility) -> Iterator[tuple[Routine, Overwrite]]:
    """Those that are the same in every execution."""
    for routine in summary.routines:
        for found in overwrites(visibility.effects(routine)):
            if not _is_up_to_runner(found.first) and not _is_up_to_runner(found.second):
                yield routine, found


def scheduled_overwrites(
    writes: Iterable[tuple[Routine, FileEffect]],
    accesses: Callable[[Callable[[Effect], bool]], Iterable[Access[Effect]]],
) -> Iterator[Overwrite]:
    """Those under a condition that the runner settles, or with a group's hook."""
    open_paths = {
        paths.normalise(write.path)
        for routine, write in writes
        if _is_version(write) and (routine.kind == "group" or _is_up_to_runner(write))
    }
    if open_paths:
        wanted = open_paths | set(map(paths.dirname, open_paths))
        for effects in dict.fromkeys(_attempts(accesses(lambda effect: _path(effect) in wanted))):
            yield from overwrites(effects)


def _path(effect: Effect) -> Term:
    if isinstance(effect, (FileEffect, Attach)) and effect.path is not None:
        return paths.normalise(effect.path)
    return None


def _is_up_to_runner(write: FileEffect) -> bool:
    conditions = (region.condition for region in write.regions if region.kind == "branch")
    return any(kinds(condition) & _DIFFERS_BY_EXECUTION for condition in conditions)


def _attempts(accesses: Iterable[Access[Effect]]) -> Iterator[tuple[AnyEffect, ...]]:
    """What each attempt does, with the hooks of groups that can get its `testInfo`."""
    files: dict[Hashable, dict[Routine, list[Access[Effect]]]] = {}
    for each in accesses:
        run = each.execution
        files.setdefault((run.project, run.summary.path, run.repeat, run.retry), {}).setdefault(
            run.routine, []
        ).append(each)
    for routines in files.values():
        hooks = [each for routine, own in routines.items() if routine.kind == "group" for each in own]
        for routine, own in routines.items():
            index = own[0].execution.index
            around = [each for each in hooks if routine.kind in ("test", "group") and _can_serve(each, index)]
            effects = {cast("AnyEffect", each.effect) for each in (*own, *around)}
            yield tuple(sorted(effects, key=lambda effect: effect.serial))


def _can_serve(hook: Access[Effect], index: int) -> bool:
    """A failure ends the worker, so any test can be its last, and all but those in mid-series its first."""
    run = hook.execution
    if index not in run.routine.tests:
        return False
    return (
        hook.effect.phase == "teardown"
        or index == run.index
        or not are_in_series(run.summary, index - 1, index)
    )


def overwrites(effects: Sequence[AnyEffect]) -> Iterator[Overwrite]:
    by_path: dict[Term, list[FileEffect | Attach]] = {}
    for effect in effects:
        if isinstance(effect, (FileEffect, Attach)) and effect.path is not None:
            by_path.setdefault(_within_one_attempt(effect.path), []).append(effect)
    for path, own in by_path.items():
        if not is_in_test_folder(path) and not any(isinstance(each, Attach) for each in own):
            continue
        listings = [each for each in by_path.get(paths.dirname(path), ()) if _is_use(each)]
        history = sorted([*own, *listings], key=lambda each: each.serial)
        writes = [each for each in history if isinstance(each, FileEffect) and _is_version(each)]
        found = [
            *_in_sequence(writes, history),
            *(each for write in writes[:_MOST_LOOPED_WRITES] for each in _in_loop(write, history)),
        ]
        # Elsewhere, only the copies that `attach` made lie in the test's folder.
        yield from (replace(loss, history=history) for loss in found if is_in_test_folder(path) or loss.label)


def _within_one_attempt(path: Term) -> Term:
    """Two readings of the clock give one name if only the day or the minute is kept of them."""
    if "clock" in kinds(path):
        coarse = {hole for hole in holes(path) if hole.kind == "clock"} - set(fine_holes(path))
        path = substitute(path, lambda part: Hole("clock") if part in coarse else part)
    return paths.normalise(path)


def uncompared_writes(effects: Sequence[Effect]) -> Iterator[FileEffect]:
    """For each path, the first write past the limit that is not a further pass of an earlier one."""
    writes = [each for each in effects if isinstance(each, FileEffect) and each.action == "write"]
    by_path: dict[Term, list[FileEffect]] = {}
    for write in filter(_is_version, writes) if len(writes) > MOST_COMPARED_WRITES else ():
        by_path.setdefault(paths.normalise(write.path), []).append(write)
    for path, own in by_path.items():
        compared = {(each.site, each.chain) for each in own[:MOST_COMPARED_WRITES]}
        left = [each for each in own if (each.site, each.chain) not in compared]
        attached = (paths.normalise(each.path) for each in effects if isinstance(each, Attach) and each.path)
        if left and (is_in_test_folder(path) or path in attached):
            yield left[0]


def _is_version(write: FileEffect) -> bool:
    is_retried = any(region.kind == "retrying" for region in write.regions)
    is_blank = write.content in _BLANKS
    return write.action == "write" and not is_retried and not is_blank


def _is_use(effect: FileEffect | Attach) -> bool:
    return isinstance(effect, FileEffect) and effect.action in ("read", "check", "delete")


def _copy(effects: Sequence[FileEffect | Attach]) -> Attach | None:
    return next(
        (each for each in effects if isinstance(each, Attach) and each.copies and not each.drop), None
    )


def _label_key(label: Term) -> Term:
    return sanitised(label) if isinstance(label, str) else label


def _in_sequence(writes: list[FileEffect], history: list[FileEffect | Attach]) -> Iterator[Overwrite]:
    def after(write: FileEffect) -> list[FileEffect | Attach]:
        end = next(
            (each.serial for each in writes if each.serial > write.serial and not write.excludes(each)), None
        )
        until_then = takewhile(lambda each: end is None or each.serial < end, history)
        return [each for each in until_then if write.serial < each.serial]

    for index, second in enumerate(writes[:MOST_COMPARED_WRITES]):
        earlier = [first for first in writes[:index] if not first.excludes(second)]
        if not earlier or _grows(earlier[-1].content, second.content):
            continue
        own = _copy(after(second))
        copies = [(first, copy) for first in earlier if (copy := _copy(after(first)))]
        twins = [first for first, copy in copies if own and _label_key(copy.label) == _label_key(own.label)]
        if twins:
            yield Overwrite(twins[-1], second, label=own)
        elif not any(map(_is_use, after(earlier[-1]))):
            yield Overwrite(earlier[-1], second, is_copied=bool(copies) and copies[-1][0] is earlier[-1])


def _grows(before: Term, after: Term) -> bool:
    """Whether the new content is the old with more added, as when a log is saved after each entry."""
    *start, last = pieces(before)
    rest = pieces(after)[len(start) :] if pieces(after)[: len(start)] == tuple(start) else ()
    if isinstance(last, str) and rest and isinstance(rest[0], str) and rest[0].startswith(last):
        if rest != (last,) and not _SEPARATORS.isdisjoint(last[-1:] + rest[0][len(last) :][:1]):
            return True
    old, new = (_collections(content) for content in (before, after))
    return any(len(more) > len(some) and more[: len(some)] == some for some in old for more in new)


def _collections(content: Term) -> list[tuple[Term, ...]]:
    """The items of each list, and the members of the outermost object."""
    outermost = islice(operations(content, "record"), 1)
    return [each.args for each in (*operations(content, "list"), *(each for each in outermost if each.args))]


def _in_loop(write: FileEffect, history: list[FileEffect | Attach]) -> Iterator[Overwrite]:
    if "carried" in kinds(write.content) or any(operations(write.content, "some")):
        return
    for loop in reversed(write.repetitions()):
        inner = write.regions[[region.serial for region in write.regions].index(loop.serial) + 1 :]
        picks_a_pass = any(
            kinds(region.condition) & _CHANGES_BY_PASS for region in inner if region.kind == "branch"
        )
        if varies(_within_one_attempt(write.path), loop) or picks_a_pass:
            continue
        same_pass = [each for each in history if any(region.serial == loop.serial for region in each.regions)]
        copy = _copy([each for each in same_pass if each.serial > write.serial])
        if copy and not varies(copy.label, loop):
            yield Overwrite(write, write, loop, label=copy)
        elif not any(map(_is_use, same_pass)):
            yield Overwrite(write, write, loop, is_copied=copy is not None)
        return
