"""Which call chose the name that an effect uses."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.interpreter.recorder import Frame
from pwlint.interpreter.values import Obj, Value
from pwlint.source import Site
from pwlint.summary.effects import Effect
from pwlint.summary.terms import Op, kinds, literals


class NameTexts(dict[Effect, Sequence[str]]):
    """The fixed parts of each effect's name."""


def naming_call(innermost: Frame, texts: Sequence[str]) -> Site | None:
    """The outermost open call that was handed some of the texts."""
    joined = "\0".join(texts)
    for frame in innermost.stack() if texts else ():
        if frame.node and any(map(joined.__contains__, _words_passed(frame.args))):
            return Site(frame.file, frame.node.start, frame.node.end)
    return None


def _words_passed(args: Sequence[Value]) -> list[str]:
    words: list[str] = []
    for arg in args:
        for part in dict.values(arg.slots) if isinstance(arg, Obj) else [arg]:
            if type(part) is str:
                words.append(part)
            elif type(part) is Op and "title" not in kinds(part):
                words += literals(part)
    return [word for word in words if len(word) > 1]
