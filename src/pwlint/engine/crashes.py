"""Saying what a rule or a plugin raised, and where in its own code."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from traceback import walk_tb

from pwlint.source import Problem, Site

_NOT_A_RULES = {"pwlint", "msgspec", *sys.stdlib_module_names}


def crash_of(what: str, error: BaseException, culprit: object = None) -> Problem:
    return Problem(Site("", 0, 0), "rule-crash", f"{what} crashed: {described(error, culprit)}")


def described(error: BaseException, culprit: object = None) -> str:
    """One line. The place is the last that the rule's own package reached, and not one inside a library.

    If the error came after the rule's code had ended, it is the start of the function `culprit`.
    """
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        return f"{type(error).__name__}: {error.msg} (at {_shown(error.filename)}:{error.lineno})"
    places = [
        (str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_filename, line)
        for frame, line in walk_tb(error.__traceback__)
    ]
    own = next((package for package, _, _ in places if package not in _NOT_A_RULES), None)
    where = [f" (at {_shown(file)}:{line})" for package, file, line in places if package == own]
    if not where and (code := getattr(culprit, "__code__", None)):
        where = [f" (at {_shown(code.co_filename)}:{code.co_firstlineno})"]
    return f"{type(error).__name__}: {' '.join(str(error).split())}{where[-1] if where else ''}"


def _shown(file: str) -> str:
    path, here = Path(file), Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
