"""What a routine has only when a run is given: the calls that a trace can point to, and lost attachments."""

from __future__ import annotations

from typing import Literal, TypeAlias

from pwlint.summary.effects import Act, Effect
from pwlint.summary.terms import Term

CallKind: TypeAlias = Literal["navigation", "action", "request", "check"]
Need: TypeAlias = Literal["", "rows", "name", "control"]
"""What a call needs of a page: the number or order of its rows, a record by its name, or only a control."""


class PlaywrightCall(Act, kw_only=True):
    """It has the serial of the effects that were inferred from it. `count` is an exact number of rows.

    `is_passed` says that the function around the call was given the locator or the path.
    """

    kind: CallKind
    login: Term = None
    base: Term = None
    needs: Need = ""
    count: int | None = None
    is_passed: bool = False
    is_assertion: bool = False


class SharedAttachment(Effect, kw_only=True):
    """One attempt's attachment of a file that another attempt of the run attached too. `file` numbers it."""

    file: int
    name: str
    path: Term
    project: Term
    retry: int
    repeat: int
