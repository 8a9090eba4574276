"""Replacing a source file's text."""

from __future__ import annotations

import os
import shutil
import tempfile
from codecs import BOM_UTF8


class Changed(Exception):
    """The file no longer holds the text that the new one was made from."""


def replace_text(path: str, old: bytes, new: bytes) -> None:
    """In one step, keeping the byte-order mark, the mode, and any link that leads to the file."""
    target = os.path.realpath(path)
    # Opened for writing too, so that a read-only file is refused and not replaced.
    with open(target, "r+b") as file:
        content = file.read()
    if content.removeprefix(BOM_UTF8) != old:
        raise Changed
    with tempfile.TemporaryDirectory(prefix=".pwlint-", dir=os.path.dirname(target)) as folder:
        draft = os.path.join(folder, "draft")
        with open(draft, "wb") as file:
            file.write(BOM_UTF8 + new if content.startswith(BOM_UTF8) else new)
        shutil.copymode(target, draft)
        os.replace(draft, target)
