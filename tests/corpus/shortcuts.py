"""Each shortcut of the analysis, and how to switch it off."""

from contextlib import contextmanager

import pytest

from pwlint.catalog.python import classes
from pwlint.conflicts import accesses, acts, disk, files, table, unshared_files
from pwlint.conflicts.counting import in_first_pass
from pwlint.engine import discovery, python_skimming
from pwlint.interpreter import calls, deferred, expressions, replay
from pwlint.runners import barrels, deferral
from pwlint.runners.pytest import entries as pytest_entries
from pwlint.summary import paths


def addresses_worked_out_anew(own, run):
    own.varies_by_retry = True
    found = {}
    for effect, _ in own._effects:
        if accesses.access(run, effect):
            found.setdefault(disk._address(run, run.value(in_first_pass(effect.path, effect))), []).append(
                effect
            )
    return found


SWITCHED_OFF = {
    "sharing addresses": (disk._RoutineFiles, "by_address", addresses_worked_out_anew),
    "sharing what an act reaches": (
        acts.Act,
        "reach",
        lambda act, context, run, base_url, is_named: acts.reach_of(
            context, act.effect, run, is_named=is_named
        ),
    ),
    "judging only the files at risk": (disk.Disk, "files_at_risk", disk.Disk.files),
    "passing over one test's files": (files, "are_of_one_test", lambda runs: False),
    "passing over one test's folders": (disk, "are_of_one_test", lambda runs: False),
    "passing over unknown conditions": (accesses, "_stays_unknown", lambda condition: False),
    "replaying helpers": (calls, "is_helper", lambda m, function: False),
    "replaying Python's constructors": (classes, "is_helper", lambda m, function: False),
    "deferring values": (deferred, "defer", lambda *arguments: False),
    "deferring a factory's members": (expressions, "members_that_can_wait", lambda *arguments: None),
    "passing over services that nobody empties": (table, "acts_on_a_whole_service", lambda context: True),
    "passing over a test's own settings": (table, "changes_a_shared_setting", lambda places: True),
    "passing over drawn paths in artifacts": (paths, "lasting_draw", lambda path: None),
    "counting only what may be unresolved": (unshared_files, "_is_plainly_resolved", lambda effect: False),
    "skimming for unit tests": (discovery, "is_unit_test", lambda text: False),
    "skimming for pytest's unit tests": (
        python_skimming.PlaywrightUsers,
        "includes",
        lambda *arguments: True,
    ),
    "skimming for unfinished expects": (python_skimming, "may_leave_expect_unfinished", lambda source: True),
    "tracing only what reaches Playwright": (pytest_entries, "may_import_it", lambda *arguments: True),
    "indexing barrels": (
        barrels.Barrels,
        "star_sources",
        lambda self, path, name: iter(self._sources.code(path).star_exports),
    ),
}


@contextmanager
def shortcuts_without(switched_off):
    """The cases are small, so whatever can be deferred or replayed must be."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deferral, "_FEWEST_DEFERRED", 1)
        patch.setattr(expressions, "_LONG_LITERAL", 1)
        patch.setattr(replay, "_WORTH_COMPARING", 1)
        for shortcut in switched_off:
            patch.setattr(*SWITCHED_OFF[shortcut])
        yield
