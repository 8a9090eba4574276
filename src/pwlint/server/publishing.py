"""Telling the editor what has changed since it was last told."""

from __future__ import annotations

from collections.abc import Mapping

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from pwlint.server.diagnostics import diagnostic
from pwlint.server.documents import Document
from pwlint.server.results import Results


class Publisher:
    def __init__(self, server: LanguageServer, open_documents: Mapping[str, Document]) -> None:
        self._server = server
        self._open = open_documents
        self._sent: dict[str, lsp.PublishDiagnosticsParams] = {}
        self._complaints: set[str] = set()

    def publish(self, results: Results) -> None:
        for complaint in sorted(results.complaints - self._complaints):
            self._server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, complaint))
        self._complaints = results.complaints

        current = {}
        for path, findings in results.findings.items():
            document = self._open.get(path) or findings[0].document
            diagnostics = [diagnostic(shown) for shown in findings]
            current[document.uri] = lsp.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
            if path in results.half_typed:
                # One error spoils a whole YAML file. The editor moves the marks that it has.
                current[document.uri] = self._sent.get(document.uri, current[document.uri])
        # First, since a file that was opened or closed may go on under another spelling of its URI.
        for uri in self._sent.keys() - current.keys():
            self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        for uri, params in current.items():
            if params != self._sent.get(uri):
                self._server.text_document_publish_diagnostics(params)
        self._sent = current

    def reopened(self, uri: str) -> None:
        """An editor may have dropped the diagnostics with the buffer, and counts versions anew."""
        if uri in self._sent:
            self._sent[uri] = lsp.PublishDiagnosticsParams(uri, [])
