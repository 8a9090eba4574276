import time
from pathlib import Path


def mark(name):
    Path(name).touch()


def wait_for(name):
    deadline = time.monotonic() + 60
    while not Path(name).exists():
        assert time.monotonic() < deadline, f"{name} never came"
        time.sleep(0.01)
