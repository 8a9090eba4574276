"""Which barrier each race gets, of those that its runner has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from pwlint.audit.races import why_not_patched
from pwlint.conflicts.participants import TestKey
from pwlint.conflicts.separation import Race, connected
from pwlint.patch.details import Details
from pwlint.patch.draft import Draft
from pwlint.patch.groups import put_in_order
from pwlint.patch.locks import add_locks, run_exclusively
from pwlint.patch.projects import move_to_project
from pwlint.patch.xdist import add_groups

Moving: TypeAlias = Literal["tests", "files", "nothing"]
"""What may go to a project of its own."""

_CHANGES_THE_RUN = "a project of their own would not end it, or would change which tests run or their order"


def keep_apart(draft: Draft, races: Sequence[Race], moving: Moving) -> None:
    of_pytest: list[Race] = []
    by_config: dict[str | None, list[Race]] = {}
    for race in races:
        if obstacle := why_not_patched(race):
            draft.give_up([race], obstacle)
        elif race.launch.runner.uses_xdist:
            of_pytest.append(race)
        else:
            by_config.setdefault(race.launch.config, []).append(race)
    if of_pytest:
        add_groups(draft, of_pytest)
    details = Details(draft)
    for listed in by_config.values():
        _in_playwright(draft, details, listed, moving)
    details.write()


def _in_playwright(draft: Draft, details: Details, races: Sequence[Race], moving: Moving) -> None:
    launch = races[0].launch
    lockable = [race for race in races if race.is_lockable and launch.has("lock")]
    unlocked = [race for race in races if race not in lockable]
    alone: set[TestKey] = set()
    if launch.has("exclusive lock"):
        for race in lockable:
            if race.is_best_alone and (rest := race.without(alone)):
                alone |= run_exclusively(draft, details, rest)
    elif moving != "nothing":
        unlocked += (race for race in lockable if race.is_for_all and race.is_best_alone)
    moved = [
        race
        for linked in connected(unlocked, [race.tests for race in unlocked])
        if any(race.is_best_alone for race in linked) or not put_in_order(draft, linked)
        for race in linked
    ]
    if moved and moving != "nothing":
        alone |= move_to_project(draft, details, moved, with_files=moving == "files")
    else:
        draft.give_up(moved, _CHANGES_THE_RUN)
    add_locks(draft, details, _remaining(lockable, alone))


def _remaining(races: Iterable[Race], alone: set[TestKey]) -> list[Race]:
    return [rest for race in races if (rest := race.without(alone))]
