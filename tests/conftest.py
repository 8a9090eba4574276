import functools
import gc
import importlib.metadata
import os
import shutil
import sys

import pytest


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "needs(*programs): skipped where a program (node, chromium) is missing; fails so in CI"
    )


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Neither the developer's cache nor their trust reaches a test, or a process that it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PWLINT_TRUST", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def entry_points_read_once():
    """Looking through the installed packages takes a third of the time of a small project's check."""
    read = importlib.metadata.entry_points
    remembered = functools.cache(lambda path, **selection: read(**selection))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            importlib.metadata, "entry_points", lambda **selection: remembered(tuple(sys.path), **selection)
        )
        yield


@pytest.fixture(autouse=True)
def garbage_collected_while_young():
    """A check leaves its garbage to a full collection, which takes many seconds after thousands of them."""
    gc.disable()
    yield
    gc.collect(0)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            _require(shutil.which(program), program)


@pytest.fixture(scope="session")
def node_modules(pytestconfig):
    """The folder that holds the pinned @playwright/test."""
    folder = pytestconfig.rootpath / "corpus" / "proofs" / "node_modules"
    _require((folder / "@playwright" / "test").is_dir(), "`npm install` in corpus/proofs")
    return folder


def _require(is_present, what):
    if is_present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}, and CI may not skip it", pytrace=False)
    pytest.skip(f"needs {what}")
