"""Application data under a fixed identity, and when two executions get in each other's way there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pwlint.conflicts.accesses import Access, access
from pwlint.conflicts.after_failure import record_after_failure
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.counting import in_first_pass
from pwlint.conflicts.pairing import Pair, clearest
from pwlint.conflicts.policies import OnBackend, is_ordinary
from pwlint.conflicts.resources import (
    AfterFailure,
    Conflict,
    Shown,
    Sides,
    Verdict,
    held_apart,
    is_written_once,
    overlaps,
)
from pwlint.conflicts.subjects import LAYER_OF, Layer, Subject, base_url, constant_host, subject_of
from pwlint.conflicts.uniqueness import names_a_test, wraps_round
from pwlint.schedule.barriers import Barrier
from pwlint.schedule.executions import Execution
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.operators import substitute
from pwlint.summary.services import LOCAL, PROGRAM
from pwlint.summary.terms import Hole, Op, Term, describe, holes, is_fresh, kinds, literals, operation
from pwlint.summary.urls import joined, segments_of
from pwlint.summary.visibility import Visibility
from pwlint.summary.words import nouns_of

RecordAccess = Access[RecordEffect]


@dataclass(eq=False, kw_only=True)
class SharedRecord(OnBackend[RecordEffect]):
    """`field` and `value` are its identity."""

    field: str
    value: Term
    host: Term

    remedy = "own-record"

    @property
    def name(self) -> str:
        if isinstance(self.value, Op) and self.value.name in ("get", "env"):
            return f"{self.field} picked by `{describe(self.value)[1:-1]}`"
        return f"{self.field} `{describe(self.value)}`"

    @cached_property
    def creators(self) -> list[RecordAccess]:
        return [each for each in self.accesses if each.effect.action != "login"]

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        yield from (self.shared_between_shards, self.clash)
        if wraps_round(self.value, self.launch):
            first = self.accesses[0]
            yield self.conflict(Pair(first, first, "worker", overlaps=True), "race", "wraps-round")

    @cached_property
    def clash(self) -> Conflict[RecordEffect] | None:
        """A conflict in which the record is created while, or although, it already exists."""
        pair = clearest(filter(self._is_harmful, self.pairing.pairs(self.creators, self.creators)))
        sides = Sides(self.creators, self.creators, self._is_harmful)
        if pair and pair.overlaps:
            return self.conflict(pair, "race", "created-at-once", sides)
        return self.conflict(pair, "leftover", "created-again", sides)

    @cached_property
    def shared_between_shards(self) -> Conflict[RecordEffect] | None:
        """A conflict of any two users, logins included, whose workers have one number in two shards."""
        pairs = self.pairing.pairs(self.accesses, self.accesses) if self._is_numbered else ()
        sides = Sides(self.accesses, self.accesses, lambda pair: pair.axis == "shard")
        return self.conflict(clearest(filter(sides.is_harmful, pairs)), "race", "numbered-per-shard", sides)

    @property
    def _is_numbered(self) -> bool:
        return self.has("parallelIndex") or self.has("workerIndex")

    def why_safe(self) -> Verdict:
        if self.names_its_test:
            return Verdict("cold", "per-test")
        if self._is_numbered and self.pairing.spans_shards:
            return Verdict(
                "warm", "per-worker-of-a-run", [Barrier("unsharded", self.launch.settings["shard"].site)]
            )
        if owned := self.owned():
            return owned
        found = overlaps(self.creators, (), self.pairing)
        if found.across_shards:
            return Verdict("unseen", "backend-unseen")
        return (
            Verdict("cold", "written-once")
            if is_written_once(self.creators)
            else held_apart(self.launch, found.barriers)
        )

    @property
    def _subject(self) -> Subject:
        return subject_of(self.accesses[0].effect, self.accesses[0].execution, self.host)

    @property
    def kind(self) -> str:
        return {"account": "account", "bucket": "stored object"}.get(self._subject, "record")

    @property
    def layer(self) -> Layer:
        return LAYER_OF[self._subject]

    def title(self, shown: Shown) -> str:
        first, name = self.accesses[0], f"{self.field} {describe(self.value)}"
        collection = describe(first.execution.value(first.effect.collection))
        return f"{name} in {collection}" if collection else name

    @property
    def after_failure(self) -> AfterFailure:
        return record_after_failure(self.creators)

    @property
    def names_its_test(self) -> bool:
        return all(names_a_test(each.effect.identity[self.field]) for each in self.accesses)

    @property
    def is_latent(self) -> bool:
        """Whether one more project or repeat would collide here."""
        is_per_worker = self.pairing.is_per_process or self.pairing.is_per_slot
        keyed = (
            use
            for use in self.creators
            if names_a_record(use.effect, self.field, use.execution.summary.routines)
        )
        return not is_per_worker and not self.names_its_test and any(map(is_ordinary, keyed))

    def _is_harmful(self, pair: Pair[RecordEffect]) -> bool:
        if not names_a_record(pair.second.effect, self.field, pair.second.execution.summary.routines):
            return pair.overlaps and pair.axis == "worker" and pair.first.effect is pair.second.effect
        if pair.axis == "shard" and self.backend == "unknown" and not self.pairing.is_per_slot:
            # Shards on machines of their own usually have a backend of their own too.
            return False
        second = pair.second.effect
        is_evidence = second.channel == "bucket" and second.phase == "teardown"
        return pair.overlaps or ((second.action == "create" or is_evidence) and self._is_left_behind(pair))

    def _is_left_behind(self, pair: Pair[RecordEffect]) -> bool:
        first, second = pair.first, pair.second
        if pair.axis != "retry":
            is_shared_hook = first.execution.summary is second.execution.summary and pair.axis == "test"
            return not any(
                not (is_shared_hook and routine.kind != "test" and _serves_both(routine, pair))
                for each in (first, second)
                for routine, _ in self._removals(each)
            )
        run = first.execution
        if run.routine.kind == "test" and run.routine.assertions <= first.effect.assertions:
            return False
        return not any(
            routine is not run.routine or removal.runs_on_failure or removal.serial < first.effect.serial
            for routine, removal in self._removals(first)
            if routine.kind != "test" or routine is run.routine
        )

    def _removals(self, creator: RecordAccess) -> Iterator[tuple[Routine, RecordEffect]]:
        """Whatever in the creator's file may remove the record."""
        for routine in creator.execution.summary.routines:
            for effect in routine.effects:
                if isinstance(effect, RecordEffect) and effect.action == "delete":
                    if may_concern(effect, creator.effect, self.field):
                        yield routine, effect


def _serves_both(routine: Routine, pair: Pair[RecordEffect]) -> bool:
    return all(each.execution.index in routine.tests for each in (pair.first, pair.second))


def _mentions(effect: RecordEffect, value: Term) -> bool:
    said = operation("list", [effect.collection, effect.detail])
    words = [word for word in literals(value) if len(word) > 1]
    if not words:
        return set(holes(value)) <= set(holes(said))
    return all(any(word in text for text in literals(said)) for word in words)


def may_concern(other: RecordEffect, creation: RecordEffect, field: str) -> bool:
    # The query of a reset mostly says how to reset, and not what.
    nouns, own = nouns_of(joined(segments_of(other.collection))), nouns_of(creation.collection)
    if other.host == PROGRAM or creation.channel == "form":
        return True
    return not nouns or not own or bool(nouns & own) or _mentions(other, creation.identity[field])


def is_expected_to_succeed(effect: RecordEffect, earlier: Sequence[RecordEffect]) -> bool:
    """Whether the backend really gets the creation, and the code relies on its succeeding."""
    nouns = nouns_of(effect.collection)
    for other in earlier:
        if other.action == "mock" and (effect.channel == "form" or nouns & nouns_of(other.collection)):
            return False
        if other.action == "read" and effect.action == "replace" and other.collection == effect.collection:
            return False
        is_guarded = any(
            region.kind in ("branch", "catch") and region.end > other.serial for region in effect.regions
        )
        if other.action == "read" and is_guarded and nouns & nouns_of(other.collection):
            return False
    return not effect.may_fail


def _fixed_pool(part: Hole | Op) -> Term:
    """So is a list that a module reads, when a worker's index picks from it."""
    if isinstance(part, Op) and part.name == "get" and kinds(part.args[1]) & {"parallelIndex", "workerIndex"}:
        return operation("get", [substitute(part.args[0], constant_host), part.args[1]])
    return part


def shared_records(context: LaunchContext) -> list[SharedRecord]:
    schedule, visibility = context.schedule, context.visibility
    records: dict[Term, SharedRecord] = {}
    for summary, (routine, effect, fields) in visibility.ask_each(_namings, schedule.summaries):
        for execution in schedule.executions(summary, routine):
            host = substitute(execution.value(effect.host), constant_host)
            parent = substitute(execution.value(effect.parent), constant_host)
            if effect.found_at and not context.reaches_server(effect, host):
                continue
            place = [*_collection(effect, execution, host), parent]
            for field in fields:
                value = substitute(
                    execution.value(in_first_pass(effect.identity[field], effect)), _fixed_pool
                )
                address = operation("record at", [*place, field, value])
                if not is_fresh(address) and (found := access(execution, effect)):
                    backend = "own" if host == LOCAL else context.launch.backend(execution.project, host)
                    record = SharedRecord(
                        context, address, field=field, value=value, host=host, backend=backend
                    )
                    records.setdefault(address, record).accesses.append(found)
    return list(records.values())


def _collection(effect: RecordEffect, run: Execution, host: Term) -> list[Term]:
    """A request, a query and a declared call meet by their nouns."""
    target, base = effect.target, base_url(run.launch, run.project)
    if target is None or not target.noun or effect.action != "create":
        return [host, run.value(effect.collection)]
    return [base if host is None else host, target.noun, substitute(run.value(target.scope), constant_host)]


def _namings(
    summary: FileSummary, visibility: Visibility
) -> Iterator[tuple[Routine, RecordEffect, list[str]]]:
    for routine in summary.routines:
        effects = [effect for effect in visibility.effects(routine) if isinstance(effect, RecordEffect)]
        for index, effect in enumerate(effects):
            fields = [
                field
                for field in effect.identity
                if names_a_record(effect, field, summary.routines) or _is_seeded_by_a_hook(routine, effect)
            ]
            if fields and is_expected_to_succeed(effect, effects[:index]):
                yield routine, effect, fields


def _is_seeded_by_a_hook(routine: Routine, effect: RecordEffect) -> bool:
    """Its author takes it to run once, so a second record of that name is a fault, key or not."""
    is_listed = effect.action == "create" and effect.channel == "http" and effect.target is not None
    return (
        is_listed
        and routine.kind == "group"
        and not routine.site.is_python
        and isinstance(effect.identity.get("name"), str)
    )


def names_a_record(effect: RecordEffect, field: str, routines: Sequence[Routine]) -> bool:
    value = in_first_pass(effect.identity[field], effect)
    if is_fresh(value) and not kinds(value) & {"env", "use"}:
        return False
    if effect.action == "login":
        return not kinds(value).isdisjoint(("parallelIndex", "workerIndex"))
    if (
        field != "name"
        or effect.found_at
        or effect.basis == "declared"
        or effect.action not in ("create", "replace")
    ):
        return effect.action in ("create", "replace")
    return any(
        isinstance(other, RecordEffect) and other.action in ("read", "delete") and _mentions(other, value)
        for routine in routines
        for other in routine.effects
    )
