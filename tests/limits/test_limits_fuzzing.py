"""The first runs of each target of scripts/fuzz.py."""

import runpy
from pathlib import Path

import pytest

FUZZ = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "fuzz.py"))
RUNS = 12


@pytest.mark.parametrize("target", FUZZ["TARGETS"])
def test_mutated_projects_crash_nothing(target, tmp_path):
    crashes = {number: FUZZ["crashes"](target, number, tmp_path / str(number)) for number in range(RUNS)}
    assert {number: found for number, found in crashes.items() if found} == {}
