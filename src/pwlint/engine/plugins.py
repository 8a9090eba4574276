"""Rules from installed packages and from local files."""

from __future__ import annotations

import os
import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from types import ModuleType
from typing import NamedTuple

from pwlint.api import Rule
from pwlint.engine.crashes import described
from pwlint.engine.registry import rules_in
from pwlint.options import UsageError
from pwlint.report import SEVERITIES
from pwlint.settings.requirements import installations, plugin_entry_points
from pwlint.workspace.cache import Cache
from pwlint.workspace.files import Workspace

_NONE_FOUND = "no plugins"
_NAME = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")


class LocalPlugin(NamedTuple):
    """The names of its rules, and its file with those that it imports from beside it."""

    rules: set[str]
    files: set[str]


def may_be_installed(cache: Cache | None, workspace: Workspace) -> bool:
    """Looking for plugins takes a fiftieth of a second, so the cache notes when there are none."""
    installed = ascii(installations()).encode()
    if cache and bytes(cache.load(_NONE_FOUND, workspace) or b"") == installed:
        return False
    if cache and not plugin_entry_points():
        cache.store(_NONE_FOUND, {}, installed)
    return True


def add_installed(known: dict[str, Rule]) -> None:
    for entry in sorted(plugin_entry_points(), key=lambda entry: entry.name):
        _add(known, f"`{entry.name}` ({entry.value})", entry.load)


def add_local(known: dict[str, Rule], path: str, cwd: str) -> LocalPlugin:
    """Runs the file."""
    from pwlint.engine.plugin_files import PluginFiles

    name = posixpath.relpath(path, cwd)
    if not os.path.isfile(path):
        raise UsageError(
            f"plugin {name} is no file; list each Python file under `plugins`, "
            "and an installed package under `required-plugins`"
        )
    source = PluginFiles(path)
    return LocalPlugin(_add(known, name, source.run), source.files)


def _add(known: dict[str, Rule], plugin: str, load: Callable[[], object]) -> set[str]:
    try:
        with redirect_stdout(sys.stderr):
            rules = list(_rules_of(load()))
    except (Exception, SystemExit) as error:
        raise UsageError(f"plugin {plugin} failed to load: {described(error)}") from None
    if not rules:
        raise UsageError(f"plugin {plugin} defines no subclass of `pwlint.api.Rule`")
    for rule in rules:
        if flaw := _flaw(rule, known):
            raise UsageError(f"plugin {plugin}: the rule `{type(rule).__name__}` {flaw}")
        known[rule.name] = rule
    return {rule.name for rule in rules}


def _rules_of(loaded: object) -> Iterator[Rule]:
    if isinstance(loaded, ModuleType):
        yield from rules_in(loaded)
    elif isinstance(loaded, type) and issubclass(loaded, Rule):
        yield loaded()


def _flaw(rule: Rule, known: Mapping[str, Rule]) -> str | None:
    for attribute in ("name", "family"):
        word = getattr(rule, attribute, None)
        if not isinstance(word, str) or not _NAME.fullmatch(word) or word in ("all", "default"):
            return f"needs a `{attribute}` in lower case with hyphens, other than `all` and `default`"
    if rule.name in known:
        return f"is called `{rule.name}`, as another rule already is"
    if rule.family in known or rule.name in {each.family for each in (rule, *known.values())}:
        return "uses one word for a rule and for a family"
    if rule.severity not in SEVERITIES:
        return f"has the severity `{rule.severity}`; choose from {', '.join(SEVERITIES)}"
    for attribute in ("supersedes", "surveys", "watches"):
        words = getattr(rule, attribute)
        if not isinstance(words, tuple | list) or not all(isinstance(word, str) for word in words):
            return f"needs a tuple of strings as `{attribute}`"
    for attribute, value in vars(type(rule)).items():
        if attribute.startswith("watch") and isinstance(value, tuple | list) and value and not rule.watches:
            return f"has `{attribute}` but no `watches`, so it would see no call; write `watches`"
    return flaw_in_watches(rule)


def flaw_in_watches(rule: Rule) -> str | None:
    from pwlint.engine.watches import flaw_in_watch

    for entry in rule.watches:
        if flaw := flaw_in_watch(entry):
            return f"watches `{entry}`, which {flaw}"
    return None
