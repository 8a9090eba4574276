"""The `*` tables of tsconfig's `paths` and of a package's `exports` and `imports`."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint.workspace.manifests import JsonObject

_NODE_CONDITIONS = frozenset({"node", "import", "require", "default"})
_MAX_NESTING = 16


def targets(table: JsonObject, name: str) -> Iterator[str]:
    """What `table` maps `name` to, the most specific key first. A `null` entry hides the wider ones."""
    matches = []
    for key, entry in table.items():
        prefix, star, suffix = key.partition("*")
        if key == name:
            matches.append(((len(name) + 1, 0), entry, "*"))
        elif star and name.startswith(prefix) and name[len(prefix) :].endswith(suffix):
            matches.append(((len(prefix), len(suffix)), entry, name[len(prefix) : len(name) - len(suffix)]))
    for _, entry, starred in sorted(matches, key=lambda match: match[0], reverse=True):
        if entry is None:
            return
        for target in _alternatives(entry, _MAX_NESTING):
            yield target.replace("*", starred)


def _alternatives(entry: object, depth: int) -> Iterator[str]:
    """Node's own conditions come first. The others, such as `types`, may still lead to the source."""
    if isinstance(entry, str):
        yield entry
    elif depth and isinstance(entry, list):
        for item in entry:
            yield from _alternatives(item, depth - 1)
    elif depth and isinstance(entry, dict):
        for condition in sorted(entry, key=lambda condition: condition not in _NODE_CONDITIONS):
            yield from _alternatives(entry[condition], depth - 1)
