"""Attachments whose source is deleted or rewritten before anything has waited for the copy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import is_over
from pwlint.interpreter.site_recorder import waiting_on
from pwlint.interpreter.values import Promise
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.effects import Attach, Drop, FileEffect, SourceChange, varies
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Term


def mark_changed_sources(m: Machine, routines: Sequence[Routine]) -> None:
    copies = {
        effect: promise
        for effect, promise in m.promised
        if type(effect) is Attach and effect.path is not None
    }
    for routine in routines if copies else ():
        attaches = [effect for effect in routine.effects if type(effect) is Attach and effect in copies]
        changes: dict[Term, list[FileEffect]] = {}
        for effect in routine.effects if attaches else ():
            if type(effect) is FileEffect and effect.action in ("write", "delete"):
                changes.setdefault(paths.normalise(effect.path), []).append(effect)
        for attach in attaches if changes else ():
            _mark(attach, copies[attach], changes)


def _mark(attach: Attach, promise: Promise, changes: dict[Term, list[FileEffect]]) -> None:
    path = paths.normalise(attach.path)
    above = (change for folder in paths.folders_above(path) for change in changes.get(folder, ()))
    wipes = (change for change in above if change.action == "delete" and change.pattern == "*")
    own = [*changes.get(path, ()), *wipes]
    is_made = any(change.serial < attach.serial for change in own)
    for serial, change in _following(attach, own):
        returned = [outer for outer in waiting_on(promise) if 0 < outer.returned < serial]
        is_late = any(outer.paused is not None and outer.paused < attach.serial for outer in returned)
        # An attach that first waits may be waiting for its file to be made, or for the pass before.
        is_in_turn = is_late and (change.serial < attach.serial or (change.action == "write" and not is_made))
        if not is_in_turn and not is_over(promise, serial):
            attach.source_change = SourceChange(change.site, change.action == "delete")
            kept = returned[-1] if returned else promise
            is_in_list = any(holder.is_in_list for holder in kept.holders)
            attach.drop = attach.drop or Drop(
                Site(*kept.span), is_late, is_discarded=False, is_in_list=is_in_list, is_awaited_later=True
            )
            return


def _following(attach: Attach, changes: list[FileEffect]) -> Iterator[tuple[int, FileEffect]]:
    """The changes after the attach, with their serials. One in the next pass has the end of this pass."""
    around = {region.serial for region in attach.regions}
    for change in changes:
        # A callback is followed where it is handed over, which is not when it runs.
        if any(one.kind in ("callback", "handler") and one.serial not in around for one in change.regions):
            continue
        if change.serial > attach.serial:
            if not attach.excludes(change):
                yield change.serial, change
            continue
        for loop in attach.repetitions():
            is_in_loop = any(region.serial == loop.serial for region in change.regions)
            if is_in_loop and loop.kind == "loop" and not varies(attach.path, loop):
                yield loop.end, change
