"""Results kept between runs, for as long as the files they came from stay the same."""

from __future__ import annotations

import os
import shutil
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

import pwlint
from pwlint.workspace.files import Workspace, digest
from pwlint.workspace.git_index import tracked_files
from pwlint.workspace.paths import join
from pwlint.workspace.root import is_inside

_ENTRY = ".pwlint-entry"
_DRAFT = ".pwlint-draft"
_PROJECT = ".pwlint-project"
_MAX_AGE_SECONDS = 30 * 24 * 60 * 60
_CHECKSUM_BYTES = 4


class _Entry(msgspec.Struct, array_like=True, gc=False):
    salt: str
    dependencies: dict[str, str]
    payload: memoryview


_DECODER = msgspec.msgpack.Decoder(_Entry)


class Cache:
    """One file per key, so that a new salt or payload replaces the old. Any failure is only a miss."""

    def __init__(self, folder: str, salt: str) -> None:
        self._folder = folder
        self._salt = salt
        self._prepared = False

    def load(self, key: str, workspace: Workspace) -> memoryview | None:
        """The payload, if the salt and every dependency are as they were when it was stored."""
        try:
            with open(self._path(key), "rb", buffering=0) as file:
                checksum, body = file.read(_CHECKSUM_BYTES), file.read()
            if checksum != _checksum(body):
                return None
            entry = _DECODER.decode(body)
        except (OSError, ValueError):
            return None
        if entry.salt != self._salt:
            return None
        for path, stamp in entry.dependencies.items():
            if workspace.stamp(path) != stamp:
                return None
        workspace.note(entry.dependencies)
        return entry.payload

    def store(self, key: str, dependencies: Mapping[str, str], payload: bytes) -> None:
        """`dependencies` maps each path that the payload came from to its stamp."""
        draft = f"{self._folder}/{os.urandom(8).hex()}{_DRAFT}"
        try:
            body = msgspec.msgpack.encode(_Entry(self._salt, dict(dependencies), memoryview(payload)))
            self._prepare()
            with open(draft, "xb") as file:
                file.writelines((_checksum(body), body))
            os.replace(draft, self._path(key))
        except (OSError, UnicodeEncodeError):
            with suppress(OSError):
                os.remove(draft)

    def _path(self, key: str) -> str:
        return f"{self._folder}/{digest(ascii(key).encode())}{_ENTRY}"

    def _prepare(self) -> None:
        if self._prepared and os.path.isdir(self._folder):
            return
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        # `--cache-dir` may lie in the project.
        with suppress(FileExistsError), open(f"{self._folder}/.gitignore", "xb") as file:
            file.write(b"*\n")
        self._remove_old_entries()
        self._prepared = True

    def _remove_old_entries(self) -> None:
        """Nothing replaces the entry of a deleted spec or project, or the draft of a run that was killed."""
        oldest = time.time() - _MAX_AGE_SECONDS
        with os.scandir(self._folder) as files:
            for file in files:
                with suppress(OSError):
                    if file.name.endswith((_ENTRY, _DRAFT)) and file.stat().st_mtime < oldest:
                        os.remove(file.path)
        with os.scandir(os.path.dirname(self._folder)) as projects:
            for project in projects:
                with suppress(OSError):
                    is_other = project.name.endswith(_PROJECT) and project.path != self._folder
                    if is_other and project.stat().st_mtime < oldest:
                        shutil.rmtree(project.path)


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)


def cache_of(root: str, salt: str, chosen_folder: str | None = None) -> Cache | None:
    """There is none without a home, or where the checkout could bring its own."""
    name = digest(os.fsencode(root)) + _PROJECT
    if chosen_folder:
        folder = join(chosen_folder, name)
        if os.path.islink(folder) or (is_inside(folder, [root]) and _is_tracked(name, root)):
            return None
        return Cache(folder, f"{_own_content()} {salt}")
    import platformdirs

    try:
        folder = platformdirs.user_cache_dir("pwlint", appauthor=False)
    except RuntimeError:
        return None
    if not os.path.isabs(folder) or is_inside(folder, [root]):
        return None
    return Cache(os.path.join(folder, name), f"{_own_version()} {salt}")


def _is_tracked(folder_name: str, root: str) -> bool:
    return any(f"/{folder_name}/" in path.lower() for path in tracked_files(root))


def _own_files() -> list[str]:
    specs = map(find_spec, ("pwlint", "pwlint_rules"))
    folders = (folder for spec in specs if spec for folder in spec.submodule_search_locations or ())
    files = (
        f"{parent}/{name}" for folder in folders for parent, _, names in os.walk(folder) for name in names
    )
    return [file for file in files if file.endswith((".py", ".json", ".toml"))]


@cache
def _own_version() -> str:
    """The version, and the newest change to pwlint's own files, which an editable install can make."""
    return f"{pwlint.__version__} {max(os.stat(file).st_mtime_ns for file in _own_files())}"


@cache
def _own_content() -> str:
    """Slower than `_own_version`, but the same after a new install, as a cache that CI restores needs."""
    return digest(b"\0".join(Path(file).read_bytes() for file in sorted(_own_files())))
