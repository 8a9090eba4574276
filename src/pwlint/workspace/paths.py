"""Arithmetic on absolute paths in `/` form."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import lru_cache


def absolute(path: str) -> str:
    """A path as the user or the system spells it, made absolute and put in `/` form."""
    return os.path.abspath(path).replace(os.sep, "/")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, with `.` and `..` worked out."""
    return posixpath.normpath(path if is_absolute(path) else posixpath.join(folder, path))


def parent(path: str) -> str:
    """The folder that holds `path`. The top of a disk is its own parent."""
    head = path.rpartition("/")[0]
    return head if "/" in head else head + "/"


@lru_cache(maxsize=16_384)
def relative(path: str, folder: str) -> str:
    return posixpath.relpath(path, folder)


def common_path(paths: Sequence[str]) -> str:
    """The longest path that holds them all. `posixpath` refuses a drive letter beside a `/`."""
    return posixpath.commonpath(paths) if len({path.startswith("/") for path in paths}) == 1 else "/"


def ancestors(folder: str) -> Iterator[str]:
    """`folder`, then each folder above it."""
    return iter(_lineage(folder))


@lru_cache(maxsize=16_384)
def _lineage(folder: str) -> tuple[str, ...]:
    found = [folder]
    while (above := parent(found[-1])) != found[-1]:
        found.append(above)
    return tuple(found)


def is_utf8(path: str) -> bool:
    """Python keeps the bytes that it cannot decode in a name as lone surrogates."""
    return path.isascii() or path.encode(errors="replace").decode() == path
