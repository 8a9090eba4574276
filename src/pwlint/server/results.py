"""What one check of the open files gave."""

from __future__ import annotations

from dataclasses import dataclass, field

from pwlint.api import Rule
from pwlint.report import ReportedFinding
from pwlint.server.documents import Document


@dataclass(frozen=True)
class Shown:
    """A finding, with the texts that its positions count in, by the paths that it gives."""

    finding: ReportedFinding
    rule: Rule
    documents: dict[str, Document]

    @property
    def document(self) -> Document:
        return self.documents[self.finding.path]


@dataclass
class Results:
    """`findings` are by absolute path. `complaints` say why some may be missing.

    `half_typed` are the workflows that cannot be parsed for now.
    """

    findings: dict[str, list[Shown]] = field(default_factory=dict)
    complaints: set[str] = field(default_factory=set)
    half_typed: set[str] = field(default_factory=set)
