"""Findings as diagnostics."""

from __future__ import annotations

from lsprotocol import types as lsp

from pwlint.report import Severity
from pwlint.server.results import Shown

_SEVERITIES: dict[Severity, lsp.DiagnosticSeverity] = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "advice": lsp.DiagnosticSeverity.Information,
}


def diagnostic(shown: Shown) -> lsp.Diagnostic:
    finding = shown.finding
    witness = ((place, shown.documents[place.path]) for place in finding.related)
    return lsp.Diagnostic(
        range=shown.document.range(finding),
        message=f"{finding.message}\nhint: {finding.hint}" if finding.hint else finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="pwlint",
        related_information=[
            lsp.DiagnosticRelatedInformation(lsp.Location(document.uri, document.range(place)), place.message)
            for place, document in witness
        ],
    )


def touches(shown: Shown, asked: lsp.Range) -> bool:
    own = shown.document.range(shown.finding)
    return not (own.end < asked.start or asked.end < own.start)
