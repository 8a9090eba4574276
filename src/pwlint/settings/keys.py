"""The keys of a settings file, and how each combines with the file that it extends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from msgspec import structs

from pwlint.declarations import VERBS, Verb
from pwlint.report import SEVERITIES, Severity
from pwlint.settings import declarations, requirements
from pwlint.settings.model import COLORS, Names, Selection, Settings
from pwlint.settings.patterns import Pattern
from pwlint.settings.values import Value

OUTPUT_FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")


def _names(value: Value) -> Names:
    return Names(tuple(item.text() for item in value.items()), value.origin)


def _pattern(value: Value) -> Pattern:
    if value.text().startswith("!"):
        raise value.error("starts with `!`, but a pattern cannot be negated")
    return Pattern(value.text(), value.folder)


def _files(value: Value) -> tuple[str, ...]:
    return tuple(item.existing_file() for item in ([value] if isinstance(value.raw, str) else value.items()))


def _accesses(verb: Verb, value: Value) -> list[object]:
    return [declarations.access(verb, item) for item in value.items()]


def _severities(value: Value) -> list[object]:
    if type(value.raw) is not dict:
        raise value.error(
            'must be a table, such as `severity = { fixed-port = "error" }`; '
            'to turn a rule off, write `ignore = ["fixed-port"]`'
        )
    return [(Names((name,), item.origin), _severity(name, item)) for name, item in value.table().items()]


def _severity(name: str, value: Value) -> Severity:
    if (word := str(value.raw).lower()) in _WORDS_FOR_OFF:
        raise value.error(f'cannot be `{word}`; to turn it off, write `ignore = ["{name}"]` above any table')
    return value.one_of(SEVERITIES)


_WORDS_FOR_OFF = "off none ignore allow disable disabled false 0".split()
_SWITCHES = """strict require-reason force-exclude fully-parallel statistics quiet fail-on-problems
    fail-on-stale fix unsafe-fixes no-cache""".split()
_REPLACING: dict[str, Callable[[Value], object]] = {
    **dict.fromkeys(_SWITCHES, Value.flag),
    **dict.fromkeys(("workers", "shards", "jobs"), Value.number),
    "retries": lambda value: value.number(0),
    "baseline": Value.path,
    "playwright-config": _files,
    "output-file": Value.path,
    "output-format": lambda value: value.one_of(OUTPUT_FORMATS),
    "color": lambda value: value.one_of(COLORS),
    "required-version": requirements.required_version,
    "fail-on": lambda value: value.one_of((*SEVERITIES, "never")),
}
_ADDING: dict[str, Callable[[Value], list[object]]] = {
    "exclude": lambda value: [_pattern(item) for item in value.items()],
    "plugins": lambda value: [item.beside_its_file().path() for item in value.items()],
    "required-plugins": lambda value: [requirements.required_plugin(item) for item in value.items()],
    "rule-options": lambda value: list(value.table().items()),
    "unique-functions": lambda value: [declarations.callee(item) for item in value.items()],
    **{verb: partial(_accesses, verb) for verb in VERBS},
    "schedule": lambda value: [declarations.schedule(*pair) for pair in value.table().items()],
    "per-file-ignores": lambda value: [
        (_pattern(replace(item, raw=glob)), _names(item)) for glob, item in value.table().items()
    ],
    "severity": _severities,
}
KEYS = ("extend", "select", "extend-select", "ignore", *_REPLACING, *_ADDING)


def _refuse_misplaced_keys(table: Value) -> None:
    """In TOML, a key below a table's heading belongs to that table. A folder may be called `plugins`."""
    for key, value in table.table().items():
        if key in KEYS and not (table.key.endswith("per-file-ignores") and type(value.raw) is list):
            raise value.error(f"stands below `[{table.key}]`; move `{key}` above the first table")


def laid_over(base: Settings, table: Mapping[str, Value], path: str) -> Settings:
    changes: dict[str, object] = {}
    origins = dict(base.origins)
    for key, value in table.items():
        attribute = key.replace("-", "_")
        if key in ("severity", "per-file-ignores") and type(value.raw) is dict:
            _refuse_misplaced_keys(value)
        if value.raw:
            origins[key] = value.origin
        if key in _REPLACING:
            changes[attribute] = _REPLACING[key](value)
        elif key in _ADDING:
            changes[attribute] = (*getattr(base, attribute), *_ADDING[key](value))
    selection = Selection(
        _names(table["select"]) if "select" in table else None,
        _names(table["extend-select"]) if "extend-select" in table else Names(()),
        _names(table["ignore"]) if "ignore" in table else Names(()),
    )
    files, selections = (*base.files, path), (*base.selections, selection)
    return structs.replace(base, path=path, files=files, origins=origins, selections=selections, **changes)
