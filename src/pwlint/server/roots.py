"""Which project an open file belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from pwlint.engine.directives import may_hold_comments
from pwlint.workspace.paths import ancestors
from pwlint.workspace.root import find_root

_PYTHON_FILE = re.compile(r"\.py$|/(?:\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$")
_INSTALLED = re.compile(r"/(?:node_modules|site-packages)/")


def is_checked(path: str) -> bool:
    return (may_hold_comments(path) or bool(_PYTHON_FILE.search(path))) and not _INSTALLED.search(path)


def folder_of(path: str, folders: Collection[str]) -> str | None:
    """The innermost workspace folder that holds `path`."""
    return next((folder for folder in ancestors(path) if folder in folders), None)


def root_of(path: str, folders: Collection[str]) -> str:
    """The root that `pwlint check` has in the file's workspace folder, but never across repositories."""
    own, folder = find_root(path), folder_of(path, folders)
    if folder is None or os.path.exists(f"{own}/.git"):
        return own
    return min(own, find_root(folder), key=len)
