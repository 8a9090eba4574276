"""Keeping races apart in pytest, where the tests of an `xdist_group` run on one worker."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from pwlint.conflicts.participants import TestKey
from pwlint.conflicts.separation import Race, connected
from pwlint.fixes.remedies import Edit
from pwlint.frontends.python.grouping import add_group, rename_group
from pwlint.frontends.python.rewrites import tree_of
from pwlint.output.wording import counted
from pwlint.patch.details import CANNOT_EDIT
from pwlint.patch.dist_mode import ask_for_groups
from pwlint.patch.draft import Draft, free_name
from pwlint.patch.locks import along
from pwlint.source import Site


def add_groups(draft: Draft, races: Sequence[Race]) -> None:
    """A test is in one group only, so races with a test in common get the same."""
    by_site: dict[Site, list[TestKey]] = {}
    for path, summary in draft.summaries.items():
        for index, test in enumerate(summary.tests):
            by_site.setdefault(test.site, []).append((path, index))
    taken: set[object] = {test.affinity for summary in draft.summaries.values() for test in summary.tests}
    grouped: list[Race] = []
    for linked in connected(races, [list(_links(draft, race)) for race in races]):
        wanted = frozenset().union(*(race.tests for race in linked))
        tests = [draft.test(key) for key in sorted(wanted)]
        existing = Counter(test.affinity for test in tests if test.affinity is not None)
        known = (name for name, _ in existing.most_common() if isinstance(name, str))
        name = next(known, None) or free_name(linked[0], taken)
        sites = dict.fromkeys(test.site for test in tests if test.affinity is None)
        edits = [_mark(draft, site, name) for site in sites]
        edits += (_rename(draft, str(old), name) for old in existing if old != name)
        if not all(edits):
            draft.give_up(linked, CANNOT_EDIT)
            continue
        grouped += linked
        if edits:
            draft.edits += (edit for listed in edits for edit in listed)
            held = {*wanted, *(key for site in sites for key in by_site[site])}
            step = f"{counted(len(wanted), 'test')} will run on one worker, in the group `{name}`"
            draft.say(linked, held, step + along(held, wanted))
    paths = {path for race in grouped for path, _ in race.tests}
    for schedule in draft.project.asked.schedules:
        if any(summary.path in paths for summary in schedule.summaries):
            ask_for_groups(draft, schedule.launch)


def _links(draft: Draft, race: Race) -> Iterator[Hashable]:
    for test in map(draft.test, race.tests):
        yield test.site
        if test.affinity is not None:
            yield test.affinity


def _mark(draft: Draft, site: Site, name: str) -> list[Edit]:
    source = draft.source(site.file) if site.is_python else None
    root = tree_of(source) if source else None
    return add_group(source, root, site, name) if source and root else []


def _rename(draft: Draft, old: str, new: str) -> list[Edit]:
    users = (
        summary for summary in draft.summaries.values() if any(test.affinity == old for test in summary.tests)
    )
    edits = []
    for file in sorted({module for summary in users for module in summary.modules}):
        source = draft.source(file)
        if source and (root := tree_of(source)):
            edits += rename_group(file, source, root, old, new)
    return edits
