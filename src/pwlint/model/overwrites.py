"""Files of a test's own folder that are replaced within one attempt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pwlint.model.files import is_in_test_folder
from pwlint.source import Site
from pwlint.trace import paths
from pwlint.trace.effects import AnyEffect, Attach, FileEffect, Region
from pwlint.trace.paths import sanitised
from pwlint.trace.terms import Op, Term, describe, holes, kinds, operations

_BLANKS = ("", "[]", "{}")
_CHANGES_BY_PASS = frozenset({"carried", "counter", "index"})


@dataclass(frozen=True)
class Overwrite:
    """`second` replaces what `first` wrote. In a `loop` they are one effect.

    `label` is the attachment whose copy is replaced too. `is_copied` says that nothing is lost,
    because each version was attached under a label of its own.
    """

    first: FileEffect
    second: FileEffect
    loop: Region | None = None
    label: Attach | None = None
    is_copied: bool = False

    @property
    def leaf(self) -> str:
        return describe(self.second.path).rpartition("<testFolder>/")[2]

    @property
    def site(self) -> Site:
        return self.second.named_at or self.second.site


def overwrites(effects: Sequence[AnyEffect]) -> Iterator[Overwrite]:
    by_path: dict[Term, list[FileEffect | Attach]] = {}
    for effect in effects:
        if isinstance(effect, (FileEffect, Attach)) and effect.path is not None:
            by_path.setdefault(paths.normalise(effect.path), []).append(effect)
    for path, own in by_path.items():
        listings = [each for each in by_path.get(paths.dirname(path), ()) if _is_use(each)]
        history = sorted([*own, *listings], key=lambda each: each.serial)
        writes = [each for each in history if isinstance(each, FileEffect) and _is_version(each)]
        found = [
            *_in_sequence(writes, history),
            *(each for write in writes for each in _in_loop(write, history)),
        ]
        # Elsewhere, only the copies that `attach` made lie in the test's folder.
        yield from (each for each in found if is_in_test_folder(path) or each.label)


def _is_version(write: FileEffect) -> bool:
    is_retried = any(region.kind == "retrying" for region in write.regions)
    is_blank = write.content in _BLANKS or write.content in (Op("json", (Op("list", ()),), 2),)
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
        return [each for each in history if write.serial < each.serial and (end is None or each.serial < end)]

    for index, second in enumerate(writes[:50]):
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
    if isinstance(before, str) and isinstance(after, str):
        return len(after) > len(before) and after.startswith(before) and before.endswith("\n")
    old, new = ([each.args for each in operations(content, "list")] for content in (before, after))
    return any(len(more) > len(some) and more[: len(some)] == some for some in old for more in new)


def varies(term: Term, loop: Region) -> bool:
    return any(
        hole.kind.startswith("attachment") or (hole.lifetime and hole.serial > loop.serial)
        for hole in holes(term)
    )


def _in_loop(write: FileEffect, history: list[FileEffect | Attach]) -> Iterator[Overwrite]:
    if "carried" in kinds(write.content) or any(operations(write.content, "some")):
        return
    for loop in reversed(write.repetitions()):
        inner = write.regions[[region.serial for region in write.regions].index(loop.serial) + 1 :]
        picks_a_pass = any(
            kinds(region.condition) & _CHANGES_BY_PASS for region in inner if region.kind == "branch"
        )
        if varies(write.path, loop) or picks_a_pass:
            continue
        same_pass = [each for each in history if any(region.serial == loop.serial for region in each.regions)]
        copy = _copy([each for each in same_pass if each.serial > write.serial])
        if copy and not varies(copy.label, loop):
            yield Overwrite(write, write, loop, label=copy)
        elif not any(map(_is_use, same_pass)):
            yield Overwrite(write, write, loop, is_copied=copy is not None)
        return
