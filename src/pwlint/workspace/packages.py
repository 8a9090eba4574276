"""From an import specifier to a file of the project, without `node_modules`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from pwlint.workspace import probing, subpaths
from pwlint.workspace.files import Workspace, digest
from pwlint.workspace.manifests import JsonObject, Manifests, as_object, as_strings
from pwlint.workspace.memo import Memo
from pwlint.workspace.paths import ancestors, is_absolute, join, parent
from pwlint.workspace.specifiers import is_always_foreign, package_name
from pwlint.workspace.tsconfig import Tsconfigs


class Resolver:
    """Follows imports. It remembers its answers, so make a new one after `Workspace.forget`.

    An answer depends only on the paths it leaves in the workspace's recordings, and on `salt()`.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._manifests = Manifests(workspace)
        self._tsconfigs = Tsconfigs(workspace, self._manifests, self._package_paths)
        self._resolved = Memo(workspace, self._resolve)
        self._module_at = Memo(workspace, self._find_module)
        self._package_around = Memo(workspace, self._find_package)
        self._dependencies = Memo(workspace, self._read_dependencies)
        self.problems = self._manifests.problems

    def resolve(self, specifier: str, importer: str) -> str | None:
        """The file that `importer` gets for `specifier`, or None for a foreign package or a miss."""
        if not specifier or is_always_foreign(specifier):
            return None
        return self._resolved(specifier, parent(importer))

    def package_folder(self, path: str) -> str | None:
        """The nearest folder with a `package.json`, at or above the file or folder `path`."""
        return self._package_around(path)

    def is_undeclared(self, specifier: str, importer: str) -> bool:
        """Whether the manifests above `importer` list Playwright, and no package of this name."""
        listed = self._dependencies(parent(importer))
        return "@playwright/test" in listed and package_name(specifier) not in listed

    def _read_dependencies(self, folder: str) -> set[str]:
        return {
            name
            for above in self._folders_above(f"{folder}/.")
            for key in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
            for name in as_object(self._manifests.package(join(above, "package.json")).get(key))
        }

    def looks_like_alias(self, specifier: str, importer: str) -> bool:
        """Whether a folder above `importer` has a file of this path, as `helpers/db.ts` for `@helpers/db`."""
        paths = (specifier.lstrip("@"), f"src/{specifier.lstrip('@')}")
        return any(
            self._module_at(join(folder, path)) for folder in self._folders_above(importer) for path in paths
        )

    def _folders_above(self, path: str) -> Iterator[str]:
        return (folder for folder in ancestors(parent(path)) if len(folder) >= len(self._workspace.root))

    def salt(self) -> str:
        """Changes when a package or a further tsconfig appears, goes, moves or is renamed."""
        return digest(ascii((self._packages, self._tsconfigs.others)).encode())

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self._workspace.files())

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        # The salt covers the names, so editing one manifest need not invalidate every summary.
        with self._workspace.recording(private=True):
            for path in self._workspace.files():
                if path.endswith("/package.json"):
                    for name in as_strings(self._manifests.package(path).get("name")):
                        folders.setdefault(name, []).append(parent(path))
        return folders

    def _resolve(self, specifier: str, folder: str) -> str | None:
        if specifier.partition("/")[0] in (".", "..") or is_absolute(specifier):
            path = join(folder, specifier)
            names_a_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._folder_module(path) if names_a_folder else self._module_at(path)
        bare = self._imports_paths if specifier.startswith("#") else self._package_paths
        aliased = self._first_module(self._tsconfigs.candidates(specifier, folder))
        found = aliased or self._first_module(bare(specifier, folder))
        return found or self._first_module(self._tsconfigs.other_candidates(specifier, folder))

    def _package_paths(self, specifier: str, folder: str) -> Iterator[str]:
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        namesakes = self._packages.get("/".join(parts[:length]))
        if namesakes:
            package = max(namesakes, key=lambda namesake: _shared_depth(namesake, folder))
            subpath = "/".join([".", *parts[length:]])
            exports = self._manifest(package).get("exports", {})
            table = as_object(exports)
            if not any(key.startswith(".") for key in table):
                table = {".": exports}
            yield from (join(package, target) for target in subpaths.targets(table, subpath))
            yield join(package, subpath)

    def _imports_paths(self, specifier: str, folder: str) -> Iterator[str]:
        if package := self._package_around(folder):
            for target in subpaths.targets(as_object(self._manifest(package).get("imports")), specifier):
                if target.startswith("."):
                    yield join(package, target)
                elif not is_always_foreign(target):
                    yield from self._package_paths(target, folder)

    def _first_module(self, paths: Iterable[str]) -> str | None:
        return next(filter(None, map(self._module_at, paths)), None)

    def _find_module(self, path: str) -> str | None:
        if self._is_installed(path):
            return None
        return self._or_source(self._first_file(probing.file_names(path)) or self._folder_module(path), path)

    def _folder_module(self, folder: str) -> str | None:
        if self._is_installed(folder):
            return None
        manifest = self._manifest(folder)
        for field in ("main", "module", "source", "types", "typings"):
            for entry in as_strings(manifest.get(field)):
                path = join(folder, entry)
                found = self._first_file(probing.file_names(path), probing.index_names(path))
                if found := self._or_source(found, path):
                    return found
        unbuilt = probing.index_names(join(folder, "src")) if manifest else ()
        return self._first_file(probing.index_names(folder), unbuilt)

    def _or_source(self, found: str | None, path: str) -> str | None:
        """Build output that git ignores counts as absent, so that findings do not move after a build."""
        if found is not None and found in self._listed:
            return found
        package = self._package_around(parent(path))
        return (self._first_file(probing.source_names(package, path)) if package else None) or found

    def _first_file(self, *groups: Iterable[str]) -> str | None:
        for names in groups:
            for name in names:
                if not self._is_installed(name) and self._workspace.exists(name):
                    return name
        return None

    def _is_installed(self, path: str) -> bool:
        return "/node_modules/" in path.removeprefix(self._workspace.root) + "/"

    def _find_package(self, path: str) -> str | None:
        for folder in ancestors(path):
            if self._workspace.is_file(join(folder, "package.json")):
                return folder
        return None

    def _manifest(self, folder: str) -> JsonObject:
        return self._manifests.package(join(folder, "package.json"))


def _shared_depth(one: str, other: str) -> int:
    return len(set(ancestors(one)) & set(ancestors(other)))
