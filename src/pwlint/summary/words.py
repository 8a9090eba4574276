"""The words in paths, labels and names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from pwlint.summary.terms import Term, literals

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RESEED = re.compile(r"(?i)\bre[_-]?(initiali[sz]e|seed)")
_SIGNING = re.compile(r"(?i)(sign|log)[\s_-]?(up|in|on|out)(?![a-z])")
_TIME_ZONE = re.compile(r"(?i)time[\s_-]?zone")
_PLURAL_ENDING = re.compile(
    r"(?<=\w[^aeiouvk])(ies)$|(?:(?<=ss|sh)|(?<=x)|(?<=[^a]ch))es$|(?<=\w)(?<![su])s$"
)


@cache
def _entries() -> dict[str, str]:
    import tomli

    return tomli.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))


@cache
def lexicon(*meanings: str) -> frozenset[str]:
    """The words that have any of these meanings."""
    return frozenset(word for meaning in meanings for word in _entries()[meaning].split())


def has_word(words: Iterable[str], *meanings: str) -> bool:
    return not lexicon(*meanings).isdisjoint(words)


def has_phrase(text: str, meaning: str) -> bool:
    """Whether the text holds one of the entry's words or phrases, even within a longer word."""
    return any(map(text.__contains__, _phrases(meaning)))


@cache
def _phrases(meaning: str) -> list[str]:
    return [phrase.replace("_", " ") for phrase in lexicon(meaning)]


@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[str, ...]:
    """In lower case and the singular, with `sign-up` and its like as one word."""
    joined = _SIGNING.sub(lambda m: f" {(m[1] + m[2]).lower()} ", _RESEED.sub(" reseed ", text))
    return tuple(map(_singular, _WORD.findall(_TIME_ZONE.sub(" timezone ", joined))))


@lru_cache(maxsize=4096)
def _singular(word: str) -> str:
    word = word.lower()
    return (
        word if word in lexicon("not-plural") else _PLURAL_ENDING.sub(lambda end: "y" if end[1] else "", word)
    )


@lru_cache(maxsize=4096)
def is_plural(text: str) -> bool:
    """Whether its last word is."""
    words = _WORD.findall(text)
    return bool(words) and (words[-1].lower() in lexicon("plural") or bool(_PLURAL_ENDING.search(words[-1])))


def names_a_token(name: str) -> bool:
    """Whether a field or a variable of this name holds a credential. A page's or a cart's token is none."""
    words = words_in(name)
    is_token = has_word(words[-1:], "token") and not name.lower().endswith("s")
    return is_token and has_word(words[-2:], "grants-access")


@lru_cache(maxsize=1024)
def is_login_cookie(name: str) -> bool:
    text = f" {' '.join(words_in(name))} "
    return has_phrase(text, "login-cookie") and not has_phrase(text, "not-login-cookie")


def words_of(term: Term) -> list[str]:
    return [word for text in literals(term) for word in words_in(text)]


def nouns_of(collection: Term) -> set[str]:
    """What a path, a table or a mutation is about. Nothing, for a general reset."""
    return {"user" if word in lexicon("user") else word for word in words_of(collection)} - lexicon(
        "reset", "filler"
    )
