from pathlib import Path

import pytest
from markers import mark, wait_for


@pytest.fixture(scope="session")
def second_turn():
    wait_for("rates.started")
    yield
    mark("labels.tried")


def test_gets_rates(browser_name, carrier):
    Path("rates.started").write_text("rates")
    wait_for("labels.tried")


def test_gets_labels(browser_name, second_turn, carrier):
    Path("labels.started").write_text("labels")
