"""An editor without a screen: pygls's client, on a real `pwlint server` process."""

import asyncio
import re
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

ATTACH = "info.attach('log', { path: 'a.log' });"
IMPORT = "import { test } from '@playwright/test';\n"
CONFIG = "import { defineConfig } from '@playwright/test';\nexport default defineConfig({ %s });\n"
_HUNG_SECONDS = 120
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def spec(*bodies, head=""):
    tests = (f"test('t{n}', async ({{ page }}, info) => {{\n  {b}\n}});\n" for n, b in enumerate(bodies))
    return IMPORT + head + "".join(tests)


FAULTY = spec(ATTACH)
REPAIRED = spec(f"await {ATTACH}")


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.texts, self.versions, self.uris = {}, {}, {}
        self.published, self.messages, self.registrations = [], [], []
        self._loop = asyncio.new_event_loop()
        self.client = client = LanguageClient("scripted", "1")
        client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.append(params))
        client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda p: self.registrations.extend(p.registrations))

    def start(self, folders=("",), encoding="utf-16", watches=True, **options):
        self.encoding = encoding
        self.wait(self.client.start_io(sys.executable, "-m", "pwlint", "server"))
        capabilities = lsp.ClientCapabilities(
            general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
            workspace=lsp.WorkspaceClientCapabilities(
                did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(watches)
            ),
        )
        params = lsp.InitializeParams(
            capabilities,
            workspace_folders=[lsp.WorkspaceFolder(self.uri(name), name) for name in folders],
            initialization_options={"debounceMs": 0, **options},
        )
        self.capabilities = self.wait(self.client.initialize_async(params)).capabilities
        self._call(self.client.initialized, lsp.InitializedParams())
        return self

    def stop(self):
        self.wait(self.client.shutdown_async(None))
        self._call(self.client.exit, None)
        self.wait(self.client.stop())
        self._loop.close()
        assert self.client._server.returncode == 0

    def wait(self, coroutine):
        return self._loop.run_until_complete(asyncio.wait_for(coroutine, _HUNG_SECONDS))

    def _call(self, notify, params):
        async def send():
            notify(params)
            await asyncio.sleep(0)

        self.wait(send())

    def uri(self, name):
        return self.uris.get(name) or (self.folder / name).as_uri()

    def _id(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_bytes().decode() if text is None else text
        self.versions[name] = 1
        item = lsp.TextDocumentItem(self.uri(name), "typescript", 1, self.texts[name])
        self._call(self.client.text_document_did_open, lsp.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.texts[name] = text
        self.versions[name] += 1
        document = lsp.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self._call(self.client.text_document_did_change, lsp.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        self.write({name: self.texts[name]})
        self._call(self.client.text_document_did_save, lsp.DidSaveTextDocumentParams(self._id(name)))

    def close(self, name):
        del self.texts[name]
        self._call(self.client.text_document_did_close, lsp.DidCloseTextDocumentParams(self._id(name)))

    def notice(self, name, kind=lsp.FileChangeType.Changed):
        params = lsp.DidChangeWatchedFilesParams([lsp.FileEvent(self.uri(name), kind)])
        self._call(self.client.workspace_did_change_watched_files, params)

    def change_on_disk(self, files):
        self.write(files)
        for name in files:
            self.notice(name)

    def change_folders(self, added=(), removed=()):
        both = ([lsp.WorkspaceFolder(self.uri(name), name) for name in names] for names in (added, removed))
        params = lsp.DidChangeWorkspaceFoldersParams(lsp.WorkspaceFoldersChangeEvent(*both))
        self._call(self.client.workspace_did_change_workspace_folders, params)

    def hover(self, name, line=0, character=0):
        params = lsp.HoverParams(self._id(name), lsp.Position(line, character))
        return self.wait(self.client.text_document_hover_async(params))

    def await_version(self, name):
        """The diagnostics of the buffer's newest text, which the server sends without being asked."""

        async def arrival():
            wanted = self.uri(name), self.versions[name]
            while not (found := [each for each in self.published if (each.uri, each.version) == wanted]):
                await asyncio.sleep(0.001)
            return list(found[-1].diagnostics)

        return self.wait(arrival())

    def diagnostics(self, name):
        # The server answers a hover only once it has published all that it owes.
        self.hover(name)
        sent = [each for each in self.published if each.uri == self.uri(name)]
        return list(sent[-1].diagnostics) if sent else []

    def rules(self, name):
        return [each.code for each in self.diagnostics(name)]

    def actions(self, name, span=None, only=None):
        span = span or self.diagnostics(name)[0].range
        params = lsp.CodeActionParams(self._id(name), span, lsp.CodeActionContext([], only))
        return list(self.wait(self.client.text_document_code_action_async(params)))

    def apply(self, name, action):
        text = self.texts[name]
        for edit in sorted(action.edit.changes[self.uri(name)], key=lambda e: e.range.start, reverse=True):
            start, end = self._offset(text, edit.range.start), self._offset(text, edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        self.type(name, text)

    def text_at(self, text, span):
        return text[self._offset(text, span.start) : self._offset(text, span.end)]

    def _offset(self, text, position):
        start = [0, *(match.end() for match in re.finditer("\r\n|\r|\n", text))][position.line]
        codec, width = _CODECS[self.encoding]
        return start + len(text[start:].encode(codec)[: position.character * width].decode(codec))
