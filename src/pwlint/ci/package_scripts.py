"""The files that a step's commands lead to: package scripts, workspaces and nx targets."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import msgspec

from pwlint.frontends.yaml import MISSING, Yaml, read_yaml
from pwlint.source import Problem, Refusal, Site, Unfollowed
from pwlint.summary.pipelines import STATE_THE_LAUNCH
from pwlint.workspace.files import Unreadable, Workspace
from pwlint.workspace.globs import matches
from pwlint.workspace.manifests import as_object, decode_json_with_comments
from pwlint.workspace.paths import ancestors, join, parent

_SINCE = re.compile(r"\[[^]]*\]")


@dataclass(frozen=True)
class Script:
    """`starts` is the offset of its first line where each of its lines is a line of the file."""

    text: str
    site: Site
    starts: int | None = None


class Project:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.problems: set[Problem] = set()
        self.unfollowed: set[Unfollowed] = set()
        self.browser_tests: dict[tuple[tuple[str, ...], ...], bool] = {}
        self.input_values: dict[str, list[str]] = {}
        """The default and the options of each input of the workflow that is being read."""
        self._members: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._documents: dict[str, Yaml] = {}
        self._manifests: dict[str, dict[str, Any]] = {}
        self._json_errors: dict[str, str] = {}

    def note_launch(self, site: Site, reason: str) -> None:
        """Tells the user of a place that may start the suite out of sight."""
        message = f"{reason}, so its workers and shards are unknown; {STATE_THE_LAUNCH}"
        self.unfollowed.add(Unfollowed(site, "launch", posixpath.relpath(site.file, self.root), message))

    def values_of_input(self, unknown: str) -> list[str]:
        """Those of the inputs that an unknown value is made from."""
        return [
            value
            for name, values in self.input_values.items()
            if re.search(rf"inputs[._]+{re.sub(r'[^A-Za-z0-9]+', '_', name)}(?![A-Za-z0-9])", unknown)
            for value in values
        ]

    def source(self, path: str) -> bytes:
        try:
            return self.workspace.source(path)
        except Unreadable:
            return b""

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self.source(path).decode().replace("\r\n", "\n")
        return self._texts[path]

    def commands_in(self, path: str) -> str:
        """The text of a file that a step takes its commands from. If it is unreadable, that is a problem."""
        if self.workspace.is_file(path):
            try:
                self.workspace.source(path)
            except Unreadable as error:
                self._blame(path, error.kind, error.message)
        return self.text(path)

    def _blame(self, path: str, kind: str, reason: str) -> None:
        self.problems.add(Problem(Site(path, 0, 0), kind, f"{reason}; its commands are not followed"))

    def toml(self, path: str) -> dict[str, Any]:
        import tomli

        try:
            return tomli.loads(self.commands_in(path))
        except (ValueError, RecursionError) as error:
            self._blame(path, "syntax", f"not valid TOML: {error}")
            return {}

    def yaml(self, path: str) -> Yaml:
        if path not in self._documents:
            self._documents[path] = MISSING
            try:
                if self.workspace.is_file(path):
                    self._documents[path] = read_yaml(path, self.workspace.source(path))
            except Unreadable as error:
                self.problems.add(Problem(Site(path, 0, 0), error.kind, error.message))
            except Refusal as refusal:
                self.problems.add(refusal.problem)
        return self._documents[path]

    def script_of(self, value: Yaml, expand: Callable[[str], str] = str) -> Script:
        site, text = value.value_site, expand(value.text or "")
        source = self.source(site.file)
        is_literal = source[site.start : site.start + 1] == b"|" and text.count("\n") == (
            value.text or ""
        ).count("\n")
        return Script(text, value.site, source.find(b"\n", site.start) + 1 if is_literal else None)

    def line_of(self, script: Script, line: int) -> Site:
        if script.starts is None:
            return script.site
        lines = self.source(script.site.file)[script.starts :].split(b"\n", line + 1)[: line + 1]
        end = script.starts + len(b"\n".join(lines).rstrip())
        return Site(script.site.file, end - len(lines[-1].strip()), end)

    def json(self, path: str) -> dict[str, Any]:
        if path not in self._manifests:
            try:
                self._manifests[path] = msgspec.json.decode(self.source(path), type=dict[str, Any])
            except (ValueError, RecursionError) as error:
                self._manifests[path] = {}
                self._json_errors[path] = str(error)
        return self._manifests[path]

    def json_with_comments(self, path: str) -> dict[str, Any]:
        if path not in self._manifests:
            self._manifests[path] = {}
            with suppress(ValueError, RecursionError):
                self._manifests[path] = as_object(decode_json_with_comments(self.source(path)))
        return self._manifests[path]

    def commands(self, path: str, key: str) -> Any:
        """A broken manifest is a problem only here: a search for a package passes many unused ones."""
        commands = member(self.json(path), key)
        if path in self._json_errors and self.commands_in(path).strip():
            self._blame(path, "syntax", self._json_errors[path])
        return commands

    def json_script(self, path: str, text: Any) -> Script | None:
        if not isinstance(text, str):
            return None
        written = msgspec.json.encode(text)
        start = self.source(path).find(written)
        return Script(text, Site(path, start, start + len(written)) if start >= 0 else Site(path, 0, 0))

    def has(self, path: str) -> bool:
        return path in self._folders or self.workspace.is_file(path)

    def package_at(self, folder: str) -> str:
        """A folder that the job makes, such as a clone, has packages that are not in view."""
        if folder not in self._folders:
            return folder
        return next(
            (each for each in ancestors(folder) if self.workspace.is_file(f"{each}/package.json")), folder
        )

    def package_script(self, folder: str, name: str) -> Script | None:
        path = f"{folder}/package.json"
        return self.json_script(path, member(self.commands(path, "scripts"), name))

    def script_names(self, folder: str) -> list[str]:
        scripts = self.commands(f"{folder}/package.json", "scripts")
        return list(scripts) if isinstance(scripts, dict) else []

    @cached_property
    def files(self) -> list[str]:
        return self.workspace.files()

    @cached_property
    def _folders(self) -> set[str]:
        return {each for folder in set(map(parent, self.files)) for each in ancestors(folder)}

    @cached_property
    def _package_folders(self) -> list[str]:
        manifests = (path for path in self.files if path.endswith(("/package.json", "/project.json")))
        return list(dict.fromkeys(map(parent, manifests)))

    def _member_patterns(self, folder: str) -> list[str]:
        listed = member(self.json(f"{folder}/package.json"), "workspaces")
        listed = member(listed, "packages") or listed
        own = [str(each) for each in listed] if isinstance(listed, list) else []
        return self.yaml(f"{folder}/pnpm-workspace.yaml")["packages"].texts() or own

    def workspace_at(self, folder: str) -> str:
        inside = (each for each in ancestors(folder) if each.startswith(self.root))
        return next(filter(self._member_patterns, inside), self.package_at(folder))

    def has_workspaces(self, folder: str) -> bool:
        return bool(self._member_patterns(folder))

    def packages(self, cwd: str, filters: list[str]) -> list[str]:
        """The workspace's packages that the filters name or lead to, or all of them."""
        wanted = [text for text in filters if not text.startswith("!")]
        # What changed since a commit is not known, so it excludes nothing.
        unwanted = [text[1:] for text in filters if text.startswith("!") and not _SINCE.search(text)]
        chosen = {folder for text in wanted for folder in self._selected(cwd, text)}
        excluded = {folder for text in unwanted for folder in self._selected(cwd, text)}
        found = [folder for folder in self._package_folders if folder in chosen]
        return [folder for folder in (found if wanted else self._members_at(cwd)) if folder not in excluded]

    def _members_at(self, cwd: str) -> list[str]:
        top = self.workspace_at(cwd)
        if top not in self._members:
            self._members[top] = [folder for folder in self._package_folders if self._is_member(folder, top)]
        return self._members[top]

    def _selected(self, cwd: str, text: str) -> set[str]:
        """`...name` adds a package's dependants, `name...` its dependencies, and `^` leaves itself out."""
        plain = _SINCE.sub("", text.removeprefix("...").removesuffix("...").strip("^"))
        pattern = plain.removesuffix("...").strip("{}")
        named = {folder for folder in self._package_folders if self._is_named(folder, pattern, cwd)}
        named = named if pattern else set(self._members_at(cwd))
        found = set() if "^" in _SINCE.sub("", text) else set(named)
        if pattern and (text.startswith("...") or text.endswith("...")):
            edges = self._dependencies(cwd)
            if text.startswith("..."):
                found |= _reached(named, [(used, user) for user, used in edges])
            if text.endswith("..."):
                found |= _reached(named, edges)
        return found

    def _dependencies(self, cwd: str) -> list[tuple[str, str]]:
        """Pairs of a package and one of the same workspace that it depends on."""
        manifests = {folder: self.json(f"{folder}/package.json") for folder in self._members_at(cwd)}
        folders = {str(manifest.get("name")): folder for folder, manifest in manifests.items()}
        return [
            (folder, folders[name])
            for folder, manifest in manifests.items()
            for key in ("dependencies", "devDependencies", "optionalDependencies")
            if isinstance(manifest.get(key), dict)
            for name in manifest[key]
            if name in folders
        ]

    def _is_member(self, folder: str, top: str) -> bool:
        patterns = self._member_patterns(top)
        fitting = [each for each in patterns if matches(join(top, each.lstrip("!")).lstrip("/"), folder)]
        is_listed = bool(fitting) and not any(each.startswith("!") for each in fitting)
        is_nx_project = self.workspace.is_file(f"{folder}/project.json")
        return folder.startswith(f"{top}/") and (is_listed or is_nx_project or not patterns)

    def _is_named(self, folder: str, pattern: str, cwd: str) -> bool:
        names = [str(self.json(f"{folder}/{file}.json").get("name")) for file in ("package", "project")]
        tags = texts_of(self.json(f"{folder}/project.json").get("tags"))
        spellings = [*names, *map(posixpath.basename, names), *(f"tag:{tag}" for tag in tags)]
        return fnmatchcase(folder, join(cwd, pattern)) or any(
            fnmatchcase(name, pattern) for name in spellings
        )


def _reached(starts: set[str], edges: list[tuple[str, str]]) -> set[str]:
    found: set[str] = set()
    while added := {end for start, end in edges if start in starts or start in found} - found:
        found |= added
    return found


def member(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def texts_of(value: Any) -> list[str]:
    """The items of a JSON list, or a lone value."""
    listed = value if isinstance(value, list) else [value]
    return [str(item) for item in listed if isinstance(item, str | int)]
