"""Taking secrets out of text for people. The analysis, fingerprints and fixes work on the text as it is."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

Document = TypeVar("Document")

SECRET_WORD = (
    r"passw|passphrase|passcode|(?<![a-z])(?:pass|pwd?|pin|otp|dsn)(?![a-z])|secret|token|credential"
    r"|authoriz|cookie|(?:api|access|private|account|license|signing|encryption)[-_ ]?key"
)
_HOLE = r"<[^<>\n]{1,80}>|\$\{[^}\n]{1,80}\}+|\{[\w.]{1,80}\}"
_VALUE = rf"(?:{_HOLE}|[^\s&#'\"`])+"
_USER = re.compile(r"(?<=://)[^\s/?@:'\"`]*(?::(?!\d+[/?])[^\s@'\"`]{0,200})?(?:@[^\s/?@'\"`]*)*(?=@)@")
_VALUES = re.compile(
    rf"((?<![\s&?])[?&#][\w.%\[\]-]{{1,80}}=(?![=>])|(?<=[`'\"])[?&][\w.-]{{1,80}}=)({_VALUE})"
    rf"|((?i:{SECRET_WORD})\w{{0,20}}=(?![=>])|\b(?:Bearer|Basic) (?![a-z]+\b(?![-_])))"
    rf"((?:{_HOLE}|[^\s;&'\"`])+)"
)
_WEBHOOK = re.compile(
    r"(?i)(://[\w.-]{0,60}hook[\w.:-]{0,80}|/(?:incoming-?|web)?hooks?\w{0,3}(?=/)|/services(?=/T\w+/B))"
    r"(/[^\s?'\"`]+)"
)
_PLAIN_SEGMENT = re.compile(
    rf"(?:[a-z]{{0,12}}|[a-z][\w-]*\.(?:[cm]?[jt]sx?|py|json)(?::\d+)*|{_HOLE})[.,;)]?"
)
_TOKEN = re.compile(
    r"\b(?:[sr]k[-_](?:live|test|proj)|gh[opsu]|github_pat|glpat|xox[a-z]|whsec)[-_][\w-]+|\beyJ[\w.-]{16,}"
    r"|\bAKIA\w{12,}|(?<=/bot)\d+:[\w-]+|(?<![A-Za-z0-9])(?=(?:[A-Za-z]*+\d++(?=[A-Za-z])){2})[A-Za-z0-9]{20,}"
)
_ONLY_HOLES = re.compile(rf"(?:{_HOLE}|[…*])+")
SHELL_WORD = re.compile(r"""(?:\$\{\{.{0,200}?\}\}|<[$\w][\w$, ]*>|"[^"]*"?|'[^']*'?|[^\s"';|&])+|[;|&]+""")
ASSIGNMENT = re.compile(r"[\w:$]+=")
_RUN_ANOTHER = frozenset({"bunx", "cross-env", "env", "exec", "export", "npx", "set", "sudo", "time"})


@lru_cache(maxsize=4096)
def redacted(text: str) -> str:
    """Without a URL's user, password and query values, a webhook's token, and what is plainly a key."""
    return _hidden(_USER.sub("", text), lambda secret: "…")


def redacted_fields(value: Document) -> Document:
    """Every text in a document, except the paths that say where a place is."""
    if isinstance(value, str):
        return cast(Document, redacted(value))
    if isinstance(value, Struct):
        names = (name for name in value.__struct_fields__ if name != "path")
        return replace(value, **{name: redacted_fields(getattr(value, name)) for name in names})
    if isinstance(value, tuple) and value and not isinstance(value[0], int):
        return cast(Document, tuple(map(redacted_fields, value)))
    return value


def masked(text: str) -> str:
    """The same with a star for each character, so that columns stay where they are."""
    return _hidden(_USER.sub(lambda user: f"{stars(user[0][:-1])}@", text), stars)


def stars(text: str) -> str:
    return re.sub(r"[^\r\n]", "*", text)


def _hidden(text: str, cover: Callable[[str], str]) -> str:
    def value(match: re.Match[str]) -> str:
        name, given = match[1] or match[3], match[2] or match[4]
        return name + (given if _ONLY_HOLES.fullmatch(given) else cover(given))

    def webhook(match: re.Match[str]) -> str:
        segments = match[2].split("/")
        return match[1] + "/".join(
            each if _PLAIN_SEGMENT.fullmatch(each) else cover(each) for each in segments
        )

    return _TOKEN.sub(lambda token: cover(token[0]), _WEBHOOK.sub(webhook, _VALUES.sub(value, text)))


def program_of(command: str) -> str:
    """Any argument of a command, and any variable before it, may be a secret."""
    program = "a command"
    for word in SHELL_WORD.findall(command):
        if word.startswith("-"):
            break
        if not ASSIGNMENT.match(word) and word[0] not in ";|&":
            program = word.strip("'\"")
            if program not in _RUN_ANOTHER:
                break
    return program
