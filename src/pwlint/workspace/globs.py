"""Matching paths and titles as Playwright's `testMatch`, `testIgnore` and `grep` do."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from pwlint.workspace.js_regex import compile_js_regex

__all__ = ["compile_js_regex", "matches", "regex_search"]

# Backtracking grows exponentially with the stars in one name, and with a repeat inside a repeat.
_BACKTRACKS = re.compile(r"(?:\*[^*/,|]+){7}|[*+]\([^)]*(?:\*|\+\()")


def matches(pattern: str, path: str) -> bool:
    """Whether a glob matches the end of an absolute path, in any letter case."""
    return _matcher(pattern)(path)


def regex_search(pattern: str, flags: str, text: str) -> bool | None:
    """JavaScript's `new RegExp(pattern, flags).test(text)`, or None if that cannot be told."""
    regex = compile_js_regex(pattern, flags, text)
    return None if regex is None else regex.search(text) is not None


@lru_cache(maxsize=1024)
def _matcher(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    if _BACKTRACKS.search(pattern):
        return lambda path: False
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.EXTGLOB | glob.BRACE | glob.IGNORECASE | glob.FORCEUNIX
    try:
        return glob.compile(pattern if pattern.startswith("**/") else f"**/{pattern}", flags=flags).match
    except (PatternLimitException, RecursionError):
        return lambda path: False
