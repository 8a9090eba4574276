"""Argument parsing in which every mistake is one line with a suggestion."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NoReturn

from pwlint.options import UsageError
from pwlint.settings.spelling import closest


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, usage: str, description: str) -> None:
        # An abbreviation that works today would break when a later flag starts the same way.
        super().__init__(f"pwlint {command}", f"%(prog)s {usage}", description, allow_abbrev=False)

    @property
    def flags(self) -> list[str]:
        return [flag for action in self._actions for flag in action.option_strings]

    def read(self, argv: Sequence[str]) -> argparse.Namespace:
        arguments, surplus = self.parse_known_intermixed_args(argv)
        for word in surplus:
            if word.startswith("-"):
                flag = word.partition("=")[0]
                match = closest(flag, self.flags)
                match = "--color never" if flag == "--no-color" and match else match
                advice = f"did you mean `{match}`?" if match else f"see `{self.prog} --help`"
                raise UsageError(f"unknown flag `{flag}`; {advice}")
        if surplus:
            self.error(f"unexpected argument `{surplus[0]}`")
        return arguments

    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        raise UsageError(message if ";" in message else f"{message}; see `{self.prog} --help`")


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    def convert(value: str) -> str:
        if value in choices:
            return value
        match = closest(value, choices)
        advice = f"did you mean `{match}`?" if match else f"choose from {', '.join(choices)}"
        raise argparse.ArgumentTypeError(f"unknown value `{value}`; {advice}")

    return convert


def at_least(minimum: int) -> Callable[[str], int]:
    def convert(value: str) -> int:
        if value.isdecimal() and int(value) >= minimum:
            return int(value)
        raise argparse.ArgumentTypeError(f"cannot be `{value}`; give a whole number, {minimum} or more")

    return convert


def rule_names(value: str) -> list[str]:
    names = value.replace(",", " ").split()
    if not names:
        raise argparse.ArgumentTypeError("names no rule; `pwlint rule` lists them")
    return names


def existing_path(given: str, cwd: Path) -> str:
    """`given` as an absolute path in `/` form."""
    path = cwd / given
    if path.exists():
        return path.resolve().as_posix()
    match = _similar_path(Path(given), cwd)
    advice = f"did you mean `{match.as_posix()}`?" if match else f"looked from `{cwd.as_posix()}`"
    raise UsageError(f"no such file or folder `{given}`; {advice}")


def existing_file(given: str, cwd: Path) -> str:
    if (cwd / given).is_dir():
        raise UsageError(f"`{given}` is a folder; name a file")
    return existing_path(given, cwd)


def _similar_path(given: Path, cwd: Path) -> Path | None:
    corrected = Path()
    for part in given.parts:
        folder = cwd / corrected
        if (folder / part).exists():
            corrected /= part
        elif folder.is_dir() and (match := closest(part, sorted(item.name for item in folder.iterdir()))):
            corrected /= match
        else:
            return None
    return corrected
