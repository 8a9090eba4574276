"""Small helpers for text that people read."""

from __future__ import annotations

import re

# Controls, line separators, marks that reorder text, the surrogates of undecodable file names,
# and the two other characters that XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_COMMAND_START = re.compile(r"^(\s*):(?=:)")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would act on spelt as an escape."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def log_line(text: str) -> str:
    """Printable, and no command to GitHub Actions, which obeys a leading `::` and a `##[` anywhere."""
    return _COMMAND_START.sub(r"\1\\x3a", printable(text)).replace("##[", r"##\x5b")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
