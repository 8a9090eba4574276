"""A project's files, read once, with a record of who looked at what."""

from __future__ import annotations

import os
import stat
from bisect import bisect_left
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from types import MappingProxyType
from typing import Protocol
from weakref import WeakSet

from pwlint.workspace.paths import ancestors, parent
from pwlint.workspace.root import find_root
from pwlint.workspace.saving import as_read
from pwlint.workspace.walk import tracked_but_ignored, walk

__all__ = ["ABSENT", "MAX_BYTES", "UNREADABLE", "Unreadable", "Workspace", "digest", "find_root"]

MAX_BYTES = 4 * 1024 * 1024
_BYTES_PER_NUL = 100
ABSENT = "absent"
UNREADABLE = "unreadable"


class Unreadable(Exception):
    """A file is not source text. `kind` is "unreadable", "binary", "encoding" or "oversized"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


class Dependant(Protocol):
    def forget(self, paths: Set[str]) -> None:
        """Drops whatever came from one of `paths`."""


class Workspace:
    """The files below `root`.

    `overlays` are unsaved buffers, which win over the disk; after changing that mapping, call `forget`.
    `dependants` are told what is forgotten.
    `also` holds files and folders that the user named, which count even if git ignores them.
    Nothing else is read, so that no secret reaches a report, unless the workspace is not `confined`.
    """

    def __init__(
        self,
        root: str,
        overlays: Mapping[str, bytes] = MappingProxyType({}),
        also: Sequence[str] = (),
        *,
        confined: bool = True,
    ) -> None:
        self.root = root
        self.dependants: WeakSet[Dependant] = WeakSet()
        self._overlays = overlays
        self._also = also
        self._confined = confined
        self._withheld: dict[str, bool] = {}
        self._real_folder = cache(os.path.realpath)
        self._sources: dict[str, bytes | Unreadable] = {}
        self._is_file: dict[str, bool] = {}
        self._stamps: dict[str, str] = {}
        self._disk_states: dict[str, tuple[int, ...]] = {}
        self._files: list[str] | None = None
        self._seen_elsewhere: set[str] = set()
        self._consulted: set[str] = set()

    @property
    def arguments(self) -> tuple[str, dict[str, bytes], tuple[str, ...]]:
        """What another process needs to make the same workspace."""
        return self.root, dict(self._overlays), tuple(self._also)

    def source(self, path: str) -> bytes:
        """The file's UTF-8 text, without a byte-order mark. Raises `Unreadable`."""
        self._consulted.add(path)
        source = self._load(path)
        if isinstance(source, Unreadable):
            raise Unreadable(source.kind, source.message)
        return source

    def is_file(self, path: str) -> bool:
        """A file that is withheld counts as absent, as it is in a fresh clone."""
        return self.exists(path) and not self.is_withheld(path)

    def exists(self, path: str) -> bool:
        self._consulted.add(path)
        return self._exists(path)

    def is_withheld(self, path: str) -> bool:
        """Whether the file, or the one that its links lead to, is outside the root or ignored by git."""
        if path not in self._withheld:
            self._withheld[path] = self._confined and self._exists(path) and not self._is_own(path)
        return self._withheld[path]

    def files(self) -> list[str]:
        """Every file of the project, sorted."""
        if self._files is None:
            self._files = sorted(self._find_files())
        return list(self._files)

    def is_listed(self, path: str) -> bool:
        """Whether `files` has it: git tracks it or does not ignore it, or the user named it."""
        if self._files is None:
            self.files()
        listed = self._files or []
        index = bisect_left(listed, path)
        return listed[index : index + 1] == [path]

    def stamp(self, path: str) -> str:
        """A string that changes when the file does. Asking for it is not recorded."""
        stamp = self._stamps.get(path)
        if stamp is None:
            if self.is_withheld(path):
                stamp = f"withheld {_disk_state(path)}"
            elif self._exists(path):
                source = self._load(path)
                stamp = UNREADABLE if isinstance(source, Unreadable) else digest(source)
            else:
                stamp = ABSENT
            self._stamps[path] = stamp
        return stamp

    @contextmanager
    def recording(self, *, private: bool = False) -> Iterator[set[str]]:
        """Collects every path consulted inside it, found or not.

        On leaving, the paths also go to the enclosing recording, unless this one is `private`.
        """
        outer = self._consulted
        inner = self._consulted = set()
        try:
            yield inner
        finally:
            self._consulted = outer
            if not private:
                outer.update(inner)

    def note(self, paths: Iterable[str]) -> None:
        """Records `paths` as consulted, for a caller that answers from its own memory."""
        self._consulted.update(paths)

    def adopt(self, stamps: Mapping[str, str]) -> None:
        """Takes over what another process has seen of these files."""
        for path in stamps.keys() - self._seen_elsewhere:
            self._seen_elsewhere.add(path)
            self._stamps.setdefault(path, stamps[path])

    def looked_at(self) -> set[str]:
        """Every path that has been read or looked for."""
        return {*self._is_file, *self._sources, *self._seen_elsewhere}

    def changed_on_disk(self) -> set[str]:
        """The files that were read or looked for, and have been written, created or deleted since."""
        written = {path for path, state in self._disk_states.items() if _disk_state(path) != state}
        looked_for = (path for path in self._is_file if path not in self._overlays)
        return written | {path for path in looked_for if os.path.isfile(path) != self._is_file[path]}

    def forget(self, paths: Iterable[str], *, keeps_listing: bool = False) -> None:
        """Drops what is known of files that were changed, created or deleted."""
        forgotten = set(paths)
        if any(path.endswith("/.gitignore") for path in forgotten):
            forgotten.update(self._withheld)
        self._real_folder.cache_clear()
        for path in forgotten:
            self._withheld.pop(path, None)
            self._disk_states.pop(path, None)
            self._sources.pop(path, None)
            self._is_file.pop(path, None)
            self._stamps.pop(path, None)
        if not keeps_listing:
            self._files = None
        for dependant in list(self.dependants):
            dependant.forget(forgotten)

    def _exists(self, path: str) -> bool:
        exists = self._is_file.get(path)
        if exists is None:
            exists = self._is_file[path] = path in self._overlays or os.path.isfile(path)
        return exists

    def _is_own(self, path: str) -> bool:
        real = f"{self._real_folder(parent(path))}{os.sep}{os.path.basename(path)}"
        real = os.path.realpath(real) if os.path.islink(real) else os.path.normpath(real)
        inside = os.path.join(self._real_folder(self.root), "")
        return real.startswith(inside) and self.is_listed(
            f"{self.root.rstrip('/')}/{real.removeprefix(inside).replace(os.sep, '/')}"
        )

    def _load(self, path: str) -> bytes | Unreadable:
        source = self._sources.get(path)
        if source is None:
            if path not in self._overlays:
                self._disk_states[path] = _disk_state(path)
            try:
                if self.is_withheld(path):
                    raise Unreadable(
                        "unreadable", "not read: it leads out of the project, or to an ignored file"
                    )
                source = _as_text(self._overlays[path] if path in self._overlays else _read(path))
            except Unreadable as error:
                source = Unreadable(error.kind, error.message)  # A copy, whose traceback holds no content.
            self._sources[path] = source
        return source

    def _find_files(self) -> set[str]:
        found = set(walk(self.root))
        for path in self._also:
            if not os.path.isdir(path):
                found.add(path)
            elif path != self.root:
                # A folder that the first walk entered is not ignored, and the rules for its content stand.
                prefix = path + "/"
                if not any(file.startswith(prefix) for file in found):
                    found.update(walk(path))
        found |= set(tracked_but_ignored(self.root, found))
        # Opening a file that git ignores, or one from elsewhere, does not make it part of the project.
        unsaved = (path for path in self._overlays if not os.path.isfile(path))
        return found.union(path for path in unsaved if self.root in ancestors(path))


def _disk_state(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _read(path: str) -> bytes:
    try:
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Unreadable("unreadable", "not a regular file")
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise Unreadable("unreadable", f"cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise Unreadable("unreadable", "not a valid file name") from error


def _as_text(content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise Unreadable("oversized", f"larger than {MAX_BYTES >> 20} MB")
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise Unreadable("encoding", "encoded as UTF-16, not UTF-8")
    # A string literal may hold one, but not nearly as many as an image or UTF-16 does.
    if content.count(b"\0") > len(content) // _BYTES_PER_NUL:
        raise Unreadable("binary", "binary: it holds NUL bytes")
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(
            "encoding", f"not UTF-8: byte 0x{content[error.start]:02x} on line {line}"
        ) from error
    return as_read(content)
