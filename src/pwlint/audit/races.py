"""Which races `audit --diff` takes on."""

from __future__ import annotations

from collections.abc import Iterable

from pwlint.audit.surfaces import Surface
from pwlint.conflicts.separation import Race, race_of


def why_not_patched(race: Race) -> str:
    """Empty for a race that the patch tries to end."""
    if race.launch.distribution == "each":
        return "`--dist each` runs every test on every worker"
    if not race.launch.runner.uses_xdist and any(path.endswith(".feature") for path, _ in race.tests):
        return f"the patch edits no scenario; give them {race.launch.words.lock}"
    return ""


def has_race_to_patch(surfaces: Iterable[Surface]) -> bool:
    conflicts = (each for surface in surfaces if surface.resource for each in surface.resource.conflicts)
    return any(race and not why_not_patched(race) for race in map(race_of, conflicts))
