"""Whether a test file can get to Playwright at all, told from its fixtures and imports without running it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator

from pwlint import ir
from pwlint.catalog.python.library import PLAYWRIGHT_PACKAGES
from pwlint.runners.pytest.collection import Collection
from pwlint.runners.pytest.plugins import PLAYWRIGHT
from pwlint.runners.sources import ProjectSources

_ASKS_AT_RUN_TIME = re.compile(rb"""(?:getfixturevalue\(|importorskip\(\s*["']playwright)""")


def uses_its_fixtures(collection: Collection) -> bool:
    return any(fixture in PLAYWRIGHT for item in collection.items for fixture in item.fixtures)


def may_import_it(sources: ProjectSources, collection: Collection) -> bool:
    entry = collection.m.entry
    if _ASKS_AT_RUN_TIME.search(sources.text(entry)):
        return True
    waiting = deque([entry, *collection.plugins])
    seen = set(waiting)
    while waiting:
        path = waiting.popleft()
        for specifier in _specifiers(sources.code(path)):
            if not PLAYWRIGHT_PACKAGES.isdisjoint(specifier.split(".")):
                return True
            if (found := sources.locate(specifier, path)) and found not in seen:
                seen.add(found)
                waiting.append(found)
    return False


def _specifiers(module: ir.Module) -> Iterator[str]:
    yield from module.star_exports
    for each in module.imports:
        yield each.specifier
        if each.name != "*":  # The name may be a module of that package.
            yield f"{each.specifier}{'/' if '/' in each.specifier else '.'}{each.name}"
