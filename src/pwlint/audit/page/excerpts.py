"""The source lines that a row shows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

from pwlint.audit.document import Mention, Row
from pwlint.output.context import SourceLines
from pwlint.output.wording import printable

_LINES_AROUND = 2
_LONGEST_LINE = 180


@dataclass(frozen=True)
class Excerpt:
    mention: Mention
    lines: list[tuple[int, str]]


def excerpts_of(row: Row, source_lines: SourceLines) -> Iterator[Excerpt]:
    for mention in _chosen(row):
        source, line = source_lines(mention.place.path), mention.place.line
        first = max(1, line - _LINES_AROUND)
        own = source[first - 1 : line + _LINES_AROUND]
        texts = dedent("\n".join(printable(text.expandtabs(2)[:_LONGEST_LINE]) for text in own))
        if line <= len(source):
            yield Excerpt(mention, list(enumerate(texts.split("\n"), first)))


def _chosen(row: Row) -> list[Mention]:
    """The first place of each role, and a second writer, for a row that someone will act on."""
    if row.verdict not in ("hot", "warm"):
        return list(row.places[:1])
    firsts = {mention.role: mention for mention in reversed(row.places)}
    holds = [Mention("setting", "holds it apart", each.place) for each in row.held_by[:1] if each.place]
    chosen = [each for index, each in enumerate(row.places) if index < 2 or each is firsts[each.role]]
    return list({str(each.place): each for each in [*chosen[:3], *holds]}.values())
