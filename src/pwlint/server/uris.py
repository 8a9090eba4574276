"""Between the editor's URIs and the engine's paths."""

from __future__ import annotations

import os

from pygls.uris import from_fs_path, to_fs_path


def path_of(uri: str) -> str | None:
    """None for what is no file, such as an untitled buffer or an old revision in a diff."""
    path = to_fs_path(uri)
    return path.replace(os.sep, "/") if path else None


def uri_of(path: str) -> str:
    return from_fs_path(path) or path
