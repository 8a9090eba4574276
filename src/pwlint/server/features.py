"""The messages that the server answers."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Annotated

import msgspec
from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from pwlint import __version__
from pwlint.server.actions import FIX_ALL, QUICK_FIX, fix_all, is_asked_for, quick_fixes
from pwlint.server.checker import Checker
from pwlint.server.diagnostics import touches
from pwlint.server.documents import Document
from pwlint.server.hover import hover
from pwlint.server.projects import EditorState
from pwlint.server.publishing import Publisher
from pwlint.server.results import Shown
from pwlint.server.uris import path_of
from pwlint.workspace.walk import SKIPPED_NAMES


class InitializationOptions(msgspec.Struct, rename="camel"):
    trusted: bool = False
    debounce_ms: Annotated[float, msgspec.Meta(ge=0)] = 150


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls applies partial changes at the wrong line after a form feed or U+2028.
        super().__init__("pwlint", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.options = InitializationOptions()
        self.was_shut_down = False
        self.folders: set[str] = set()
        self.documents: dict[str, Document] = {}
        self.publisher = Publisher(self, self.documents)
        self.checker = Checker(self._state, self.publisher.publish)

    @property
    def debounce_seconds(self) -> float:
        return self.options.debounce_ms / 1000

    def take_buffer(self, uri: str, delay: float) -> None:
        if path := path_of(uri):
            buffer = self.workspace.get_text_document(uri)
            self.documents[path] = Document(uri, buffer.source, buffer.version, buffer.position_codec)
            self.checker.buffers_changed(delay)

    async def findings(self, uri: str) -> list[Shown]:
        """None if the user has typed since asking, since the request's positions no longer hold."""
        path = path_of(uri) or ""
        asked_about = self.documents.get(path)
        results = await self.checker.results()
        is_current = asked_about is not None and self.documents.get(path) is asked_about
        return results.findings.get(path, []) if is_current else []

    def _state(self) -> EditorState:
        codec = self.workspace.position_codec
        return EditorState(dict(self.documents), frozenset(self.folders), self.options.trusted, codec)


def _folder_paths(uris: list[str]) -> set[str]:
    return {path.rstrip("/") or "/" for uri in uris if (path := path_of(uri))}


def _initialize(ls: Server, params: lsp.InitializeParams) -> None:
    uris = [folder.uri for folder in params.workspace_folders or ()]
    ls.folders = _folder_paths(uris or [params.root_uri or ""])
    try:
        ls.options = msgspec.convert(params.initialization_options or {}, InitializationOptions)
    except msgspec.ValidationError as error:
        message = f"pwlint ignores its initializationOptions: {error}"
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))


def _initialized(ls: Server, params: lsp.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        # Settings can name a baseline, a plugin or other settings by any name, and folders get moved.
        watchers = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher("**/*")])
        registration = lsp.Registration("pwlint-files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
        ls.client_register_capability(lsp.RegistrationParams([registration]))


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.publisher.reopened(params.text_document.uri)
    ls.take_buffer(params.text_document.uri, 0)
    ls.checker.disk_changed()


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.take_buffer(params.text_document.uri, ls.debounce_seconds)


def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.checker.disk_changed()


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if ls.documents.pop(path_of(params.text_document.uri) or "", None):
        ls.checker.buffers_changed()


def _files_changed(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    if any(SKIPPED_NAMES.isdisjoint(change.uri.split("/")) for change in params.changes):
        ls.checker.disk_changed(ls.debounce_seconds)


def _folders_changed(ls: Server, params: lsp.DidChangeWorkspaceFoldersParams) -> None:
    ls.folders -= _folder_paths([folder.uri for folder in params.event.removed])
    ls.folders |= _folder_paths([folder.uri for folder in params.event.added])
    ls.checker.buffers_changed()


def _shutdown(ls: Server, params: None) -> None:
    ls.was_shut_down = True
    ls.checker.stop()


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    return hover(await ls.findings(params.text_document.uri), params.position)


async def _code_actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    findings, only = await ls.findings(params.text_document.uri), params.context.only
    here = [shown for shown in findings if touches(shown, params.range)]
    actions = [action for shown in here if is_asked_for(QUICK_FIX, only) for action in quick_fixes(shown)]
    # Editors ask at every move of the cursor, and fixing takes several checks.
    fixes = (shown.finding.fix for shown in findings if only or here)
    if is_asked_for(FIX_ALL, only) and any(fix and fix.safety == "safe" for fix in fixes):
        path, document = path_of(params.text_document.uri) or "", findings[0].document
        fixed = await ls.checker.fixed_text(path)
        if ls.documents.get(path) is not document:
            return []
        if fixed is not None:
            actions.append(fix_all(document, fixed))
    return actions


def serve() -> bool:
    """Whether the editor asked for the shutdown."""
    server = Server()
    server.feature(lsp.INITIALIZE)(_initialize)
    server.feature(lsp.INITIALIZED)(_initialized)
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_files_changed)
    server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(_folders_changed)
    server.feature(lsp.SHUTDOWN)(_shutdown)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([QUICK_FIX, FIX_ALL]))(_code_actions)
    # pygls closes the stream that it is given, and a plugin that prints must not write into the protocol.
    with open(sys.stdout.fileno(), "wb", closefd=False) as channel, redirect_stdout(sys.stderr):
        try:
            server.start_io(sys.stdin.buffer, channel)
        finally:
            server.checker.stop()
    return server.was_shut_down
