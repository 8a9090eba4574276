"""Guessing what a mistyped word stands for."""

from __future__ import annotations

from collections.abc import Iterable


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` most likely stands for: a misspelling, or a part of it."""
    from difflib import get_close_matches

    # Leading dashes would make any two flags look alike.
    by_stem = {name.lstrip("-").lower(): name for name in known}
    stem = word.lstrip("-").lower()
    matches = get_close_matches(stem, by_stem, n=1, cutoff=0.65)
    matches = matches or [name for name in by_stem if len(stem) > 2 and stem in name]
    return by_stem[matches[0]] if matches else None
