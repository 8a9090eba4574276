"""From what was gathered while an entry file ran to its table of sites."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import is_any_waited
from pwlint.interpreter.site_recorder import SiteRecorder, waiting_on
from pwlint.interpreter.values import Promise
from pwlint.runners.uncalled import UncalledCode
from pwlint.source import Site
from pwlint.summary.sites import LISTENERS, DroppedPromise, Fate, SiteTable, UncheckedTest


def site_table(m: Machine, uncalled: UncalledCode) -> SiteTable:
    """It runs more code, so everything else must have been taken from the machine."""
    sites = m.sites
    if not sites.is_on:
        return SiteTable()
    is_whole = not any(problem.kind in ("limit", "syntax") for problem in m.problems)
    live = len(sites.actions)
    loose = [index for index, action in enumerate(sites.actions) if not _is_kept(sites, action[0])]
    # A stored promise may be waited for in any of the code that did not run.
    has_stored = any(_fate(sites, _end_of(sites.actions[index][0])) == "stored" for index in loose)
    uncalled.run_for_sites(sites.is_thorough or has_stored)
    drops = _drops(sites, [*loose, *range(live, len(sites.actions))], live if is_whole else 0)
    return SiteTable(
        calls=list(sites.calls.values()),
        drops=list(drops),
        idle=sorted(sites.idle, key=lambda each: (each.site, each.value)),
        reads=sorted(sites.reads, key=lambda each: (each.site, each.callee)),
        captures=sorted(sites.captures, key=lambda each: (each.site, each.call)),
        guarded=list(dict.fromkeys(sites.guards.avoidable())),
        unchecked=list(_unchecked(sites)) if is_whole else [],
    )


def _is_kept(sites: SiteRecorder, promise: Promise) -> bool:
    if not sites.mistaken and (promise.is_waited or is_any_waited(waiting_on(promise))):
        return True
    return any(
        (each.is_waited and each not in sites.mistaken) or (each in sites.excused and not each.holders)
        for each in waiting_on(promise)
    )


def _end_of(promise: Promise) -> Promise:
    return next((each for each in waiting_on(promise) if not each.holders), promise)


def _fate(sites: SiteRecorder, promise: Promise) -> Fate:
    if promise in sites.mistaken:
        return "mistaken"
    return "stored" if not promise.is_discarded else "listed" if promise.is_in_list else "discarded"


def _drops(sites: SiteRecorder, suspects: Sequence[int], followed: int) -> Iterator[DroppedPromise]:
    """A stored promise counts only among the first `followed` actions, whose sequel is all in view."""
    actions = sites.actions
    found: dict[Site, DroppedPromise] = {}
    for index in suspects:
        promise, callee, origin = actions[index]
        if not _is_kept(sites, promise):
            end = _end_of(promise)
            if (fate := _fate(sites, end)) != "stored" or index < followed:
                precedes = any(name.endswith(LISTENERS) for _, name, _ in actions[index + 1 : index + 2])
                site = Site(*end.span)
                if not any(each.contains(site) for each in sites.dispatchers):
                    found.setdefault(site, DroppedPromise(site, callee, Site(*origin), fate, precedes))
    kept = set()
    if any(drop.fate == "stored" for drop in found.values()):
        # A loop's first pass is tried and taken back, with the list that its promise was put in.
        awaited = (promise for promise, _, _ in actions if _is_kept(sites, promise))
        kept = {Site(*each.span) for promise in awaited for each in waiting_on(promise)}
    return (drop for drop in found.values() if drop.fate != "stored" or drop.site not in kept)


def _unchecked(sites: SiteRecorder) -> Iterator[UncheckedTest]:
    for head, (body, checks) in sites.tests.items():
        if not checks and not any(map(body.contains, sites.uncalled_checks)):
            yield UncheckedTest(head)
