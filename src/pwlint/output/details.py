"""What a finding says besides its message, for formats that show no source."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint.output.context import Context
from pwlint.output.wording import counted
from pwlint.report import Place, ReportedFinding

MOST_RELATED_PLACES = 5


def remarks(finding: ReportedFinding) -> Iterator[tuple[str, str]]:
    """Titles and texts."""
    if finding.holds_under:
        yield "holds under", "; ".join(finding.holds_under)
    if finding.hint:
        yield "hint", finding.hint
    if finding.fix:
        yield "fix" if finding.fix.safety == "safe" else "unsafe fix", finding.fix.title


def detail_lines(finding: ReportedFinding, context: Context) -> Iterator[str]:
    """The remarks come before the related places, since a consumer may cut a long text."""
    yield f"{position(finding, context)}: {finding.message}"
    yield from (f"{title}: {text}" for title, text in remarks(finding))
    for place in finding.related[:MOST_RELATED_PLACES]:
        yield f"{position(place, context)}: {place.message}"
    if (hidden := len(finding.related) - MOST_RELATED_PLACES) > 0:
        yield f"and {counted(hidden, 'more place')}"


def position(place: Place | ReportedFinding, context: Context) -> str:
    return f"{context.repository_path(place.path)}:{place.line}:{place.column}"
