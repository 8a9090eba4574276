"""Which Playwright a project uses."""

from __future__ import annotations

import re

from pwlint.workspace.files import Unreadable, Workspace
from pwlint.workspace.paths import ancestors, join, parent

_VERSION = rb"(\d{1,4})\.(\d{1,4})"
_LOCKED = {
    "package-lock.json": rb'"(?:node_modules/)?@playwright/test":\s*\{\s*"version":\s*"' + _VERSION,
    "pnpm-lock.yaml": rb"@playwright/test[@/]" + _VERSION,
    "yarn.lock": rb'@playwright/test@[^\n]*\n\s+version:? "?' + _VERSION,
    "bun.lock": rb'"@playwright/test@' + _VERSION,
}
_RANGE = re.compile(rb'"@playwright/test"\s*:\s*"([^"]*)"')
_WITHIN_A_MINOR = re.compile(rb"[~=v]?" + _VERSION + rb"(?:\.[\w.*-]+)?")
_UPPER_BOUND = re.compile(rb"(?:>=?\s*[\d.]+\s+)?<(=?)\s*" + _VERSION + rb"(?:\.(\d{1,4}))?")


def _text(workspace: Workspace, path: str) -> bytes:
    try:
        return workspace.source(path)
    except Unreadable:
        return b""


def newest_playwright(workspace: Workspace, file: str) -> tuple[int, int] | None:
    """The newest minor release that the lock file, or else `package.json`, allows, if any does."""
    folders = [each for each in ancestors(parent(file)) if f"{each}/".startswith(f"{workspace.root}/")]
    for folder in folders:
        for name, pattern in _LOCKED.items():
            if locked := re.findall(pattern, _text(workspace, join(folder, name))):
                return max((int(major), int(minor)) for major, minor in locked)
    for folder in folders:
        if declared := _RANGE.search(_text(workspace, join(folder, "package.json"))):
            return _newest_in(declared[1].strip())
    return None


def _newest_in(allowed: bytes) -> tuple[int, int] | None:
    if found := _WITHIN_A_MINOR.fullmatch(allowed):
        return int(found[1]), int(found[2])
    if found := _UPPER_BOUND.fullmatch(allowed):
        is_excluded = not found[1] and not int(found[4] or 0)
        return int(found[2]), int(found[3]) - is_excluded
    return None
