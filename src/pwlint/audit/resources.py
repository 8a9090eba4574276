"""One resource over all launches, and the folding of those that differ only in their address."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pwlint.audit.document import Change
from pwlint.audit.surfaces import VERDICTS, Surface
from pwlint.conflicts.members import ChangedRecord, NeededRecord
from pwlint.conflicts.records import SharedRecord
from pwlint.conflicts.resources import Level
from pwlint.schedule.launches import Launch
from pwlint.source import Site
from pwlint.summary.terms import Term

Numbers = Mapping[Launch, int]


def gravity(surface: Surface) -> tuple[int, bool]:
    """Lower is graver. What is written says more than what is read."""
    return VERDICTS.index(surface.judgement.verdict), not surface.writes


@dataclass(eq=False)
class SurfaceGroup:
    """The gravest of its `surfaces` comes first, and speaks for it."""

    surfaces: list[Surface] = field(default_factory=list)
    change: Change | None = None

    @property
    def lead(self) -> Surface:
        return self.surfaces[0]

    @cached_property
    def code(self) -> frozenset[Site]:
        lead = self.lead
        return frozenset(
            [use.effect.site for use in lead.writes or lead.reads] or [n.site for n in lead.notes]
        )

    def by_launch(self, numbers: Numbers) -> dict[int, Surface]:
        return {
            numbers[each.launch]: each
            for each in self.surfaces[::-1]
            if each.launch and each.launch in numbers
        }


def resources_of(surfaces: Iterable[Surface]) -> dict[Hashable, SurfaceGroup]:
    """A record is listed under each of its names."""
    found: dict[Hashable, SurfaceGroup] = {}
    for surface in sorted(surfaces, key=gravity):
        # What is known of a name says nothing of the uses whose address is not, so those stand apart.
        key = surface.layer, surface.kind, surface.name, surface.judgement.verdict == "unresolved"
        found.setdefault(key, SurfaceGroup()).surfaces.append(surface)
    for resource in found.values():
        # Held apart under one launch says less than met, with unknown effect, under another.
        held = {each.launch for each in resource.surfaces if each.judgement.verdict == "warm"}
        if resource.lead.judgement.verdict == "warm":
            resource.surfaces.sort(key=lambda each: each.judgement.verdict != "unseen" or each.launch in held)
    records: dict[Hashable, SurfaceGroup] = {}
    for name, resource in found.items():
        # A row that is not known to be safe keeps its own question.
        if resource.lead.judgement.verdict in ("hot", "warm") and (record := _record_of(resource.lead)):
            whole = found[name] = records.setdefault(record, resource)
            if whole is not resource:
                whole.surfaces = sorted([*whole.surfaces, *resource.surfaces], key=_rank_in_record)
    return found


def _rank_in_record(surface: Surface) -> tuple[tuple[int, bool], bool]:
    """That only one test creates a record does not say what holds its other users apart."""
    return gravity(surface), bool(surface.resource and surface.resource.verdict.reason == "fixed-name")


def _record_of(surface: Surface) -> tuple[str, Term, Term] | None:
    """Its noun, key and scope, which are the same whether tests create it, need it or change it."""
    resource = surface.resource
    if isinstance(resource, (ChangedRecord, NeededRecord)):
        return resource.place.noun, resource.place.key, resource.place.scope
    if isinstance(resource, SharedRecord):
        first = resource.accesses[0]
        if (target := first.effect.target) and target.noun:
            return target.noun, resource.value, first.execution.value(target.scope)
    return None


def distinct(resources: Mapping[Hashable, SurfaceGroup]) -> list[SurfaceGroup]:
    return list(dict.fromkeys(resources.values()))


def note_changes(
    asked: Mapping[Hashable, SurfaceGroup],
    numbers: Numbers,
    today: Mapping[Hashable, SurfaceGroup],
    before: Numbers,
) -> None:
    """Launch by launch, since what is hot outside CI today may still turn hot on CI."""
    # An address that holds the shard or the number of workers has another name today.
    by_code = {each.code: each for key, each in today.items() if key not in asked}
    gravest_keys = {resource: key for key, resource in reversed(list(asked.items()))}
    for resource, key in gravest_keys.items():
        earlier = today.get(key) or by_code.get(resource.code)
        was = earlier.by_launch(before) if earlier else {}
        changes: dict[tuple[Level | None, Level], list[int]] = {}
        for number, surface in sorted(resource.by_launch(numbers).items()):
            old, new = was[number].judgement.verdict if number in was else None, surface.judgement.verdict
            if old != new and (old or new != "cold"):
                changes.setdefault((old, new), []).append(number)
        if changes:
            old, new = min(changes, key=lambda pair: VERDICTS.index(pair[1]))
            resource.change = Change(old, new, tuple(changes[old, new]))


def folded(resources: Iterable[SurfaceGroup]) -> Iterator[Sequence[SurfaceGroup]]:
    """A helper that writes a file for each of 500 titles is one thing to fix, and so one row."""
    groups: dict[Hashable, list[SurfaceGroup]] = {}
    for each in resources:
        lead, judgement = each.lead, each.lead.judgement
        code = None if lead.is_read_only else each.code
        key = lead.layer, lead.kind, judgement.verdict, judgement.way_out, each.change, code
        groups.setdefault(key, []).append(each)
    return iter(groups.values())
