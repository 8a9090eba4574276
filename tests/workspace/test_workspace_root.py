import os

import pytest

from pwlint.workspace.files import find_root


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".git/HEAD": "", "apps/web/package.json": {}}, ""),
        ({".git/HEAD": "", "apps/.git": "gitdir: elsewhere"}, "/apps"),
        ({"apps/web/playwright.config.ts": ""}, "/apps/web"),
        ({"apps/web/package.json": {}, "apps/package.json": {}}, "/apps"),
        ({"apps/web/package.json": {}, "package.json": {}}, "/apps/web"),
        ({"apps/web/package.json": {}, "package.json": {"workspaces": ["apps/*"]}}, ""),
        ({"apps/web/package.json": {}, "pnpm-workspace.yaml": ""}, ""),
        ({"apps/web/package.json": {}, ".github/workflows/ci.yml": ""}, ""),
        ({"apps/web/package.json": "{ broken"}, "/apps/web"),
        ({"apps/pyproject.toml": ""}, "/apps"),
        ({}, "/apps/web/e2e"),
        ({"../.git/HEAD": "", "../package.json": {"workspaces": []}}, "/apps/web/e2e"),
    ],
)
def test_the_root_of_a_spec_and_of_its_folder(root, write, files, expected):
    write({**files, "apps/web/e2e/a.spec.ts": ""})
    assert find_root(f"{root}/apps/web/e2e/a.spec.ts") == root + expected
    assert find_root(f"{root}/apps/web/e2e") == root + expected


@pytest.mark.skipif(os.name != "posix", reason="needs the sticky bit")
def test_a_shared_temporary_folder_is_not_a_project(root, write):
    write({"package.json": {}, "suite/package.json": {}})
    os.chmod(root, 0o1700)
    assert find_root(f"{root}/suite") == f"{root}/suite"
