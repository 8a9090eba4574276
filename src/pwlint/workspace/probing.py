"""The file names that an import path may stand for."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

# In the order that Playwright's loader tries them.
_EXTENSIONS = (".js", ".ts", ".jsx", ".tsx", ".cjs", ".mjs", ".cts", ".mts")
_TWINS = {".js": (".jsx", ".ts", ".tsx"), ".jsx": (".tsx",), ".cjs": (".cts",), ".mjs": (".mts",)}
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_BUILD_FOLDERS = frozenset({"lib", "dist", "build", "out"})
_FORMAT_FOLDERS = frozenset({"cjs", "commonjs", "es", "esm", "src", "types"})


def file_names(path: str) -> Iterator[str]:
    """Only code and JSON: declarations, styles and images hold nothing that runs."""
    if path.endswith(_DECLARATIONS):
        return
    stem, extension = posixpath.splitext(path)
    if extension in _EXTENSIONS or extension == ".json":
        yield path
        yield from (stem + twin for twin in _TWINS.get(extension, ()))
    else:
        yield from (path + added for added in (*_EXTENSIONS, ".json"))


def index_names(folder: str) -> Iterator[str]:
    return file_names(posixpath.join(folder, "index"))


def source_names(package: str, built: str) -> Iterator[str]:
    """What `built` may be compiled from: `dist/esm/a.mjs` from `src/a.ts`, for example."""
    top, *parts = built.removeprefix(package + "/").split("/")
    if top not in _BUILD_FOLDERS:
        return
    layouts = [parts, parts[1:]] if parts and parts[0] in _FORMAT_FOLDERS else [parts]
    for layout in layouts:
        source = "/".join([package, "src", *layout])
        extension = next(filter(source.endswith, (*_DECLARATIONS, *_TWINS)), "")
        yield from file_names(source.removesuffix(extension))
        if not extension:
            yield from index_names(source)
