"""The state of one shell process."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pwlint.ci.package_scripts import Script
from pwlint.ci.words import expand_words
from pwlint.frontends.shell import Command, Shell, Word
from pwlint.summary.pipelines import is_settled


@dataclass
class Frame:
    """`passed` are the words that a package manager puts after its last command."""

    script: Script
    cwd: str
    variables: dict[str, list[str]]
    stops_on_error: bool = False
    has_pipefail: bool = False
    passed: Sequence[str] = ()
    last: Shell | None = None
    depth: int = 0
    callers: tuple[Script, ...] = ()
    functions: dict[str, Shell] = field(default_factory=dict)
    pushed: tuple[str, ...] = ()
    background: list[int | None] = field(default_factory=list)
    """The statuses of the commands that were started with `&`, until a `wait` drops them."""
    exports_all: bool = False
    exported: frozenset[str] = frozenset()
    """The names that `export` was given, which may get their values later."""
    unexported: frozenset[str] = frozenset()
    """The variables that the script made and kept to itself."""

    def expand(self, words: Sequence[Word]) -> list[str]:
        return expand_words(words, {**self.variables, "PWD": [self.cwd]})

    def set_options(self, options: Sequence[str]) -> None:
        turns_on = True
        for option in options:
            if re.fullmatch(r"[+-]\w+", option):
                turns_on = option[0] == "-"
            if option == "errexit" or re.fullmatch(r"[+-]\w*e\w*", option):
                self.stops_on_error = turns_on
            elif option == "pipefail":
                self.has_pipefail = turns_on
            if option == "allexport" or re.fullmatch(r"[+-]\w*a\w*", option):
                self.exports_all = turns_on

    def note_exports(self, command: Command) -> None:
        """Comes before the command's assignments, since a variable that was inherited stays exported."""
        assigned = {assignment.name for assignment in command.assignments}
        names = self.expand(command.exports)
        self.exported |= {name.partition("=")[0] for name in names}
        if self.exports_all:
            self.exported |= assigned
        if not all(is_settled(name.partition("=")[0]) for name in names):
            self.exported |= self.unexported
        self.unexported = (self.unexported | (assigned - self.variables.keys())) - self.exported

    def take_arguments(self, args: list[str]) -> None:
        self.variables["@"] = self.variables["*"] = args
        for position in range(1, 10):
            self.variables[str(position)] = args[position - 1 : position]

    def take_state(self, other: Frame) -> None:
        """What a function or a sourced script changes stays changed."""
        self.cwd, self.stops_on_error, self.has_pipefail = other.cwd, other.stops_on_error, other.has_pipefail
        self.take_exports(other)

    def take_exports(self, other: Frame) -> None:
        self.exports_all, self.exported, self.unexported = other.exports_all, other.exported, other.unexported
