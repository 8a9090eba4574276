"""The file that pytest takes its options from."""

from __future__ import annotations

import configparser
import re
import shlex
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pwlint.source import Problem, Site
from pwlint.workspace.files import Unreadable, Workspace
from pwlint.workspace.memo import Memo
from pwlint.workspace.paths import ancestors, join, parent

NAMES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
"""In the order in which pytest tries them."""

_DEFAULTS = {
    "python_files": ["test_*.py", "*_test.py"],
    "python_classes": ["Test"],
    "python_functions": ["test"],
    "norecursedirs": "*.egg .* _darcs build CVS dist node_modules venv".split(),
}
_WITH_WORDS = ("addopts", "pythonpath", "testpaths", "usefixtures", "base_url", "reruns", *_DEFAULTS)


@dataclass(eq=False)
class PytestConfig:
    """`path` is empty where there is no file."""

    path: str
    folder: str
    source: bytes = b""
    values: dict[str, list[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def __getitem__(self, key: str) -> list[str]:
        return self.values.get(key) or _DEFAULTS.get(key, [])

    def site(self, key: str, word: str = "") -> Site:
        """Where a word of the key's value stands, or else the key."""
        found = re.search(rb"(?m)^[ \t]*(%s)[ \t]*[=:]" % key.encode(), self.source)
        start, end = found.span(1) if found else (0, 0)
        if word and (found := re.compile(rb"(?<![\w-])" + re.escape(word.encode())).search(self.source, end)):
            start, end = found.span()
        return Site(self.path, start, end)

    def collects_file(self, path: str) -> bool:
        return _matches(path, self["python_files"])

    def finds_unasked(self, path: str) -> bool:
        """Whether a run with no arguments gets to the file."""
        starts = [join(self.folder, each) for each in self["testpaths"]] or [self.folder]
        for each in ancestors(path):
            if any(each == start or fnmatchcase(each, start) for start in starts):
                return True
            if each != path and _matches(each, self["norecursedirs"]):
                return False
        return False

    def collects(self, key: str, name: str) -> bool:
        return any(name.startswith(each) or fnmatchcase(name, each) for each in self[key])


class PytestConfigs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.in_file = Memo(workspace, self._read)
        self.for_folder = Memo(workspace, self._nearest)

    def _nearest(self, folder: str) -> PytestConfig:
        root = self._workspace.root
        for each in ancestors(folder):
            paths = (path for name in NAMES if self._workspace.is_file(path := join(each, name)))
            if found := next(filter(None, map(self.in_file, paths)), None):
                return found
            if each == root:
                break
        return PytestConfig("", root)

    def _read(self, path: str) -> PytestConfig | None:
        """None for a file of other tools that has no section for pytest."""
        config = PytestConfig(path, parent(path))
        is_own = path.rpartition("/")[2].lstrip(".").startswith("pytest.")
        try:
            config.source = self._workspace.source(path)
            section = _section(path, config.source.decode()) if b"pytest" in config.source else None
            config.values = {
                key: _words(value) for key, value in (section or {}).items() if key in _WITH_WORDS
            }
        except (Unreadable, ValueError, configparser.Error, RecursionError) as error:
            reason = str(error).splitlines()[0]
            config.problems.append(Problem(Site(path, 0, 0), "syntax", f"pytest's options: {reason}"))
            return config
        return config if is_own or section is not None else None


def _matches(path: str, patterns: list[str]) -> bool:
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(path, f"*/{each}") if "/" in each else fnmatchcase(name, each) for each in patterns
    )


def _section(path: str, text: str) -> dict[str, object] | None:
    if path.endswith(".toml"):
        import tomli

        found: object = tomli.loads(text)
        for key in ("tool", "pytest") if path.endswith("/pyproject.toml") else ("pytest",):
            found = found.get(key) if isinstance(found, dict) else None
        found = found.get("ini_options", found) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else None
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#")
    parser.read_string(text)
    name = "tool:pytest" if path.endswith(".cfg") else "pytest"
    return dict(parser[name]) if name in parser else None


def _words(value: object) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else shlex.split(str(value))
