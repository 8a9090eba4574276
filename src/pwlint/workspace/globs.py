"""Matching paths and titles as Playwright's `testMatch`, `testIgnore` and `grep` do."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from pwlint.workspace.js_regex import compile_js_regex
from pwlint.workspace.paths import join

__all__ = ["compile_js_regex", "is_too_intricate", "matches", "matches_name", "regex_search", "selected"]

# Backtracking grows exponentially with the stars and groups in one name, and with the passes of a repeat.
_MANY_STARS = re.compile(r"(?:[*!][^*!/,|]+){7}|(?:\([^(/]*){13}")
_REPEATED_CHOICES = re.compile(r"[*+]\(([^)]*[|*(][^)]*)\)")
_MOST_PASSES = 20


def matches(pattern: str, path: str) -> bool:
    """Whether a glob matches the end of an absolute path, in any letter case."""
    return not _repeats_too_often(pattern, path) and _matcher(_at_any_depth(pattern))(path)


def matches_name(pattern: str, name: str) -> bool:
    """As minimatch does by default: in exact letter case, and with `!` in front for the opposite."""
    if re.fullmatch(r"[^][(){}!?\\*]+\*?", pattern):
        # The usual prefix needs no glob library.
        return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
    glob = pattern.lstrip("!")
    is_negated = (len(pattern) - len(glob)) % 2 == 1
    matcher = _matcher(glob, is_exact=True)
    return matcher is not _nothing and not _repeats_too_often(glob, name) and matcher(name) != is_negated


def is_too_intricate(pattern: str, path: str) -> bool:
    """Whether `matches` says no without trying."""
    return _repeats_too_often(pattern, path) or _matcher(_at_any_depth(pattern)) is _nothing


def _at_any_depth(pattern: str) -> str:
    return pattern if pattern.startswith("**/") else f"**/{pattern}"


def _nothing(path: str) -> bool:
    return False


def _repeats_too_often(pattern: str, path: str) -> bool:
    """Each pass of `+(a|b*)` takes the literal text of one choice, from one name of the path."""
    for choices in _REPEATED_CHOICES.findall(pattern.lower()):
        literals = [max(re.split(r"[*+?@!(]", choice), key=len) for choice in choices.split("|")]
        if any(sum(map(name.count, literals)) > _MOST_PASSES for name in path.lower().split("/")):
            return True
    return False


def selected(folder: str, patterns: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The paths that globs name, seen from a folder, in the globs' order. `!` in front excludes."""

    def named(pattern: str) -> list[str]:
        relative = posixpath.relpath(join(folder, pattern), folder)
        base = join(folder, "../" * relative.split("/").count("..")).rstrip("/") + "/"
        glob = re.sub(r"^(?:\.\.?(?:/|$))+", "", relative)
        below = ((path, path.removeprefix(base)) for path in paths if path.startswith(base))
        return [path for path, rest in below if not _repeats_too_often(glob, rest) and _matcher(glob)(rest)]

    excluded = {path for each in patterns if each.startswith("!") for path in named(each[1:])}
    found = (path for each in patterns if not each.startswith("!") for path in named(each))
    return [path for path in dict.fromkeys(found) if path not in excluded]


@lru_cache(maxsize=16_384)
def regex_search(pattern: str, flags: str, text: str) -> bool | None:
    """JavaScript's `new RegExp(pattern, flags).test(text)`, or None if that cannot be told."""
    regex = compile_js_regex(pattern, flags, text)
    return None if regex is None else regex.search(text) is not None


@lru_cache(maxsize=1024)
def _matcher(pattern: str, *, is_exact: bool = False) -> Callable[[str], bool]:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    if _MANY_STARS.search(pattern):
        return _nothing
    flags = glob.GLOBSTAR | glob.EXTGLOB | glob.BRACE | glob.FORCEUNIX
    flags |= glob.CASE if is_exact else glob.DOTGLOB | glob.IGNORECASE
    try:
        return glob.compile(pattern, flags=flags).match
    except (PatternLimitException, RecursionError):
        return _nothing
