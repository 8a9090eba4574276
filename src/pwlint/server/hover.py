"""The page of the rule under the cursor."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp

from pwlint.server.diagnostics import touches
from pwlint.server.results import Shown


def hover(findings: Sequence[Shown], position: lsp.Position) -> lsp.Hover | None:
    """Messages quote the user's code, so they stay in the diagnostic, which is plain text."""
    here = [shown for shown in findings if touches(shown, lsp.Range(position, position))]
    if not here:
        return None
    pages = dict.fromkeys(f"### pwlint: {shown.rule.name}\n\n{shown.rule.page}" for shown in here)
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n---\n\n".join(pages))
    return lsp.Hover(content, here[0].document.range(here[0].finding))
