"""Changes of the working folder, from which relative paths start."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.machine import Machine
from pwlint.summary import paths
from pwlint.summary.effects import Attach, FileEffect
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Term, kinds, pieces


class Moves:
    def __init__(self) -> None:
        self.made: list[tuple[Routine, int, Term]] = []


def move(c: Invocation, folder: Term) -> None:
    made = c.m.state(Moves).made
    c.m.heap.forbid_replay()
    earlier = [to for routine, _, to in made[-1:] if routine is c.m.routine or routine.kind != "test"]
    made.append((c.m.routine, c.m.tick(), paths.join([*earlier, folder]) if _is_relative(folder) else folder))


@calls("process.chdir")
def _move_process(c: Invocation) -> None:
    """What programs make in the test's folder is not seen, so it only counts as a folder of its own."""
    move(c, c.m.draw("random") if "testFolder" in kinds(c.term(0)) else c.term(0))


def follow_moves(m: Machine, routines: Sequence[Routine]) -> None:
    """A move in a test lasts to the end of that test. Any other holds for all that comes after it."""
    for routine in routines if m.state(Moves).made else ():
        moves = [each for each in m.state(Moves).made if each[0] is routine or each[0].kind != "test"]
        for effect in routine.effects:
            folder = next((to for _, serial, to in reversed(moves) if serial < effect.serial), None)
            if folder and isinstance(effect, (FileEffect, Attach)) and _is_relative(effect.path):
                effect.path = paths.join([folder, effect.path])


def _is_relative(path: Term) -> bool:
    return path is not None and isinstance(pieces(path)[0], str) and not paths.is_absolute(path)
