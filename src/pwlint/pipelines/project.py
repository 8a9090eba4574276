"""The files that a step's commands lead to: package scripts, nx targets, make targets and shell scripts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import msgspec

from pwlint.frontends.yaml import MISSING, Yaml, read_yaml
from pwlint.source import Problem, Refusal, Site
from pwlint.workspace.files import Unreadable, Workspace
from pwlint.workspace.paths import ancestors, join, parent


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
        self._documents: dict[str, Yaml] = {}
        self._manifests: dict[str, dict[str, Any]] = {}

    def source(self, path: str) -> bytes:
        try:
            return self.workspace.source(path)
        except Unreadable:
            return b""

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
            except (ValueError, RecursionError):
                self._manifests[path] = {}
        return self._manifests[path]

    def _json_script(self, path: str, text: Any) -> Script | None:
        if not isinstance(text, str):
            return None
        written = msgspec.json.encode(text)
        start = self.source(path).find(written)
        return Script(text, Site(path, start, start + len(written)) if start >= 0 else Site(path, 0, 0))

    def package_at(self, folder: str) -> str:
        return next(
            (each for each in ancestors(folder) if self.workspace.is_file(f"{each}/package.json")), folder
        )

    def package_script(self, folder: str, name: str) -> Script | None:
        path = f"{folder}/package.json"
        return self._json_script(path, _at(self.json(path), "scripts", name))

    @cached_property
    def _package_folders(self) -> list[str]:
        manifests = (
            path for path in self.workspace.files() if path.endswith(("/package.json", "/project.json"))
        )
        return list(dict.fromkeys(map(parent, manifests)))

    def packages(self, cwd: str, filters: list[str]) -> list[str]:
        """The workspace packages that the filters name or lead to, or all of them below `cwd`."""
        if not filters:
            return [folder for folder in self._package_folders if folder.startswith(f"{cwd}/")]
        patterns = [each.strip("{}").removesuffix("...") for each in filters if not each.startswith("!")]
        return [
            folder
            for folder in self._package_folders
            for names in [
                [str(self.json(f"{folder}/{file}.json").get("name")) for file in ("package", "project")]
            ]
            if any(
                fnmatchcase(folder, join(cwd, pattern))
                or any(
                    fnmatchcase(spelt, pattern)
                    for name in names
                    for spelt in (name, posixpath.basename(name))
                )
                for pattern in patterns
            )
        ]

    def nx_target(self, folder: str, name: str) -> Iterator[tuple[str, Script]]:
        """Each command of the target, with the folder that it runs in."""
        path = f"{folder}/project.json"
        target = _at(self.json(path), "targets", name)
        options = _at(target, "options")
        cwd = join(self.root, str(_at(options, "cwd") or ".").replace("{projectRoot}", folder))
        listed = _at(options, "commands")
        for command in [
            _at(target, "command"),
            _at(options, "command"),
            *(listed if isinstance(listed, list) else ()),
        ]:
            if script := self._json_script(path, _at(command, "command") or command):
                yield cwd, script
        if "playwright" in str(_at(target, "executor")) and (
            config := self._json_script(path, _at(options, "config"))
        ):
            yield self.root, Script(f"playwright test -c '{config.text}'", config.site)
        elif target is None and (script := self.package_script(folder, name)):
            yield folder, script

    def make_target(self, folder: str, name: str, given: dict[str, str]) -> tuple[list[str], list[Script]]:
        """Its prerequisites, and the lines of its recipe."""
        path = f"{folder}/Makefile"
        source = self.source(path)
        rule = re.search(
            rb"(?m)^%s *:(?!=)([^\n#]*).*\n((?:(?:\t(?:.*\\\r?\n)*.*|#.*|\r?)(?:\n|\Z))*)"
            % re.escape(name.encode()),
            source,
        )
        if rule is None:
            return [], []
        variables = (
            dict(re.findall(r"(?m)^(?:export )?(\w+) *[:?]?= *(.*?)\r?$", source.decode()))
            | {"MAKE": "make"}
            | given
        )

        def expanded(text: str, depth: int = 3) -> str:
            def value(found: re.Match[str]) -> str:
                is_set = depth and found[1] in variables
                return (
                    "$"
                    if found[1] is None
                    else expanded(variables[found[1]], depth - 1)
                    if is_set
                    else f"${{{found[1]}}}"
                )

            return re.sub(r"\$\$|\$[({](\w+)[)}]", value, text)[:10_000]

        scripts = []
        for line in re.finditer(rb"\t([@+-]*)((?:.*\\\r?\n)*[^\r\n]*)", rule[2]):
            text = expanded(line[2].decode().replace("\r", "")) + (" || true" if b"-" in line[1] else "")
            scripts.append(
                Script(text, Site(path, rule.start(2) + line.start(2), rule.start(2) + line.end(2)))
            )
        return rule[1].decode().split(), scripts


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
