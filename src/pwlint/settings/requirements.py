"""The version of pwlint and the plugin packages that a settings file requires."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from pwlint import __version__
from pwlint.options import UsageError
from pwlint.settings.model import RequiredPlugin
from pwlint.settings.values import Value

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_ENTRY_POINT_GROUP = "pwlint.rules"


def installations() -> tuple[tuple[str, int], ...]:
    """Installing a package, which may be a plugin, changes the time of a folder on the path."""
    return tuple((folder, os.stat(folder).st_mtime_ns) for folder in sys.path if os.path.isdir(folder))


def plugin_entry_points() -> list[EntryPoint]:
    return _entry_points(installations())


@lru_cache(maxsize=1)
def _entry_points(installed: object) -> list[EntryPoint]:
    from importlib.metadata import entry_points

    return list(entry_points(group=_ENTRY_POINT_GROUP))


def installed_plugins() -> dict[str, str]:
    """The version of each package that offers rules, by its name. None of them is loaded."""
    packages = (entry.dist for entry in plugin_entry_points())
    return dict(sorted((package.name, package.version) for package in packages if package))


def required_version(value: Value) -> str:
    """Refuses a run by any other version."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    if type(value.raw) in (int, float):
        raise value.error(f'must stand in quotes, as in `"{value.raw}"`')
    text = value.text().strip()
    try:
        allowed = SpecifierSet(f"=={text}" if text[0].isdigit() else text)
    except InvalidSpecifier:
        raise value.error(
            f"cannot be `{text}`; write a version such as `{__version__}`, or a range such as `>=0.2,<0.3`"
        ) from None
    if not allowed.contains(__version__, prereleases=True):
        raise value.error(f"is `{text}`, but this is pwlint {__version__}; install a version that matches")
    return text


def required_plugin(value: Value) -> RequiredPlugin:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        parsed = Requirement(value.text())
    except InvalidRequirement:
        parsed = None
    if parsed is None or parsed.url or parsed.marker or parsed.extras:
        raise value.error(
            f"cannot be `{value.raw}`; write a Python package's name, as in `acme-rules` or `acme-rules>=1.2`"
        )
    return RequiredPlugin(parsed.name, str(parsed.specifier), value.origin)


def refuse_missing_plugins(required: Iterable[RequiredPlugin]) -> None:
    for plugin in required:
        from packaging.specifiers import SpecifierSet
        from packaging.utils import canonicalize_name

        installed = {canonicalize_name(name): version for name, version in installed_plugins().items()}
        version = installed.get(canonicalize_name(plugin.name))
        if version is None or not SpecifierSet(plugin.versions).contains(version, prereleases=True):
            state = f"version {version} is installed" if version else "no such plugin is installed"
            raise UsageError(
                f"{plugin.origin} is `{plugin.name}{plugin.versions}`, but {state}; "
                f"install {'a matching one' if version else 'it'} in pwlint's environment, "
                "or pass `--no-plugins` to check without it"
            )
