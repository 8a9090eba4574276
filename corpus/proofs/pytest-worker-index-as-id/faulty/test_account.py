import os
from pathlib import Path


def test_crashes(browser_name, buyer):
    os._exit(1)


def test_signs_in(browser_name, buyer):
    Path("signed-in.txt").write_text(buyer)
