"""Answers about a single summary, which an editor's next check can use again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from pwlint.summary.file_summary import FileSummary


class Memory(dict[Hashable, dict[FileSummary, Any]]):
    """By question first, since each is put to all summaries in turn."""

    def __missing__(self, question: Hashable) -> dict[FileSummary, Any]:
        return self.setdefault(question, {})

    def keep_only(self, summaries: Iterable[FileSummary]) -> None:
        kept = set(summaries)
        for answers in self.values():
            for gone in answers.keys() - kept:
                del answers[gone]
