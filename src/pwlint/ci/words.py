"""The values of a shell's words and comparisons."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence

from pwlint.ci.arithmetic import number_in, value_of
from pwlint.frontends.shell import Variable, Word
from pwlint.summary.pipelines import is_settled, marker

MOST_WORDS = 100
_LONGEST_WORD = 10_000
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    **dict.fromkeys(("=", "==", "-eq"), operator.eq),
    **dict.fromkeys(("!=", "-ne"), operator.ne),
}
_ORDERS = {"-gt": operator.gt, "-ge": operator.ge, "-lt": operator.lt, "-le": operator.le}


def expand_words(words: Sequence[Word], variables: Mapping[str, list[str]]) -> list[str]:
    found: list[str] = []
    for word in words:
        pieces = [""]
        for part in word:
            values = [part] if isinstance(part, str) else _values(part, variables)
            pieces[-1:] = [(pieces[-1] + "".join(values[:1]))[:_LONGEST_WORD], *values[1:MOST_WORDS]]
        is_quoted = any(not isinstance(part, str) and part.is_quoted and part.name != "@" for part in word)
        found += [piece for piece in pieces if piece or is_quoted]
    return found


def _values(variable: Variable, variables: Mapping[str, list[str]]) -> list[str]:
    if variable.arithmetic and (number := value_of(variable.arithmetic, variables)) is not None:
        return [str(number)]
    fallback = marker(variable.name) if variable.default is None else variable.default
    values = variables.get(variable.name, [fallback])
    if variable.alternate is not None and all(map(is_settled, values)):
        values = expand_words([variable.alternate], variables) if any(values) else []
    values = [variable.default] if variable.default and not any(values) else values
    return values if variable.is_quoted else " ".join(values).split()


def status_of_test(args: list[str]) -> int | None:
    """That of `test` with these arguments, if it can be told."""
    if not all(map(is_settled, args)):
        return None
    if len(args) == 3 and args[1] in _ORDERS:
        left, right = number_in(args[:1]), number_in(args[2:])
        return None if left is None or right is None else int(not _ORDERS[args[1]](left, right))
    if len(args) == 3 and args[1] in _COMPARISONS:
        return int(not _COMPARISONS[args[1]](args[0], args[2]))
    return int(bool(args[1]) == (args[0] == "-z")) if len(args) == 2 and args[0] in ("-n", "-z") else None
