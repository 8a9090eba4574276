"""What the policies for records, lists and settings have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.after_failure import record_after_failure
from pwlint.conflicts.file_locks import common_file_lock
from pwlint.conflicts.pairing import Pair, clearest
from pwlint.conflicts.places import Place, RecordAccess
from pwlint.conflicts.policies import OnBackend
from pwlint.conflicts.resources import AfterFailure, Conflict, Overlaps, Sides, Verdict
from pwlint.conflicts.subjects import Layer
from pwlint.source import Site
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.terms import Term, is_known


@dataclass(eq=False, kw_only=True)
class AppData(OnBackend[RecordEffect]):
    """Its accesses are those that a finding points at, and `others` those who must not run beside them."""

    place: Place
    others: Uses

    reason: ClassVar[str] = "changed-in-use"

    @property
    def layer(self) -> Layer:
        return "data"

    @property
    def at_fault(self) -> Sequence[RecordAccess]:
        return self.accesses

    def is_race(self, pair: Pair[Effect]) -> bool:
        return super().is_race(pair) and not common_file_lock(pair)

    def why_no_race(self, found: Overlaps, writes: Uses, others: Uses) -> Verdict:
        lock = found.within_run and common_file_lock(found.within_run)
        return Verdict("warm", "held-apart", [lock]) if lock else super().why_no_race(found, writes, others)

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        by_site: dict[Site, list[Pair[Effect]]] = {}
        for pair in filter(self.is_race, self.pairing.pairs(self.others, self.at_fault)):
            by_site.setdefault(pair.second.effect.site, []).append(pair)
        at_site: dict[Site, list[RecordAccess]] = {}
        for use in self.at_fault if by_site else ():
            at_site.setdefault(use.effect.site, []).append(use)
        for site, pairs in by_site.items():
            sides = Sides(self.others, at_site.get(site, []), self.is_race)
            # Two different tests show the fault better than one test in two projects.
            others = [pair for pair in pairs if pair.axis == "test"]
            best = clearest(others or pairs)
            is_sharded = best is not None and best.axis == "shard"
            yield self.conflict(best, "race", "changed-across-shards" if is_sharded else self.reason, sides)

    def why_safe(self) -> Verdict:
        found = self.overlaps_with(self.accesses, self.others, only_others=bool(self.others))
        return self.why_no_race(found, self.writes, self.others)

    @property
    def reads(self) -> Uses:
        return [use for use in (*self.accesses, *self.others) if use.mode in ("read", "list")]

    @property
    def after_failure(self) -> AfterFailure:
        return record_after_failure(self.writes)


def all_write_alike(writes: Iterable[Access[Effect]], field: str | None = None) -> bool:
    """Whether each sets the same fixed values, so that none can disturb another."""
    written: set[tuple[tuple[str, Term], ...]] = set()
    for use in writes:
        effect = use.effect
        fields = effect.target.fields if isinstance(effect, RecordEffect) and effect.target else {}
        values = tuple(
            (name, use.execution.value(value)) for name, value in fields.items() if field in (None, name)
        )
        if (
            use.mode == "delete"
            or not values
            or not all(value is not None and is_known(value) for _, value in values)
        ):
            return False
        written.add(values)
    return len(written) == 1


def without_writers(readers: Iterable[Access[Effect]], writes: Uses) -> list[Access[Effect]]:
    """A test that sets a value itself does not rely on the old one."""
    writing = {use.execution.routine for use in writes}
    return [use for use in readers if use.execution.routine not in writing]


def relies_on(read: Access[Effect]) -> bool:
    """A visit counts only if an assertion follows it."""
    effect = read.effect
    is_checked = effect.callee != "Page.goto" or read.execution.routine.assertions > effect.assertions
    return is_checked and effect.phase != "teardown"
