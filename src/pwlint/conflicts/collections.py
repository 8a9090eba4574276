"""Requests, queries, service calls and commands, by the collection or the service that they reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.acts import Reach, reach_of, reached
from pwlint.conflicts.after_failure import record_after_failure
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.policies import OnBackend
from pwlint.conflicts.resources import (
    Addressing,
    AfterFailure,
    Conflict,
    Overlaps,
    Resource,
    Verdict,
    is_written_once,
)
from pwlint.conflicts.selections import (
    Selection,
    collection_name,
    may_reach_everyone,
)
from pwlint.conflicts.subjects import LAYER_OF, Layer, Subject
from pwlint.source import Note
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.services import PROGRAM
from pwlint.summary.urls import without_ids
from pwlint.summary.words import nouns_of

_KINDS: dict[Subject, str] = {
    "data": "collection",
    "account": "accounts",
    "program": "command",
    "mail": "mail",
    "messages": "messaging",
    "host": "other host",
    "clock": "server clock",
    "timers": "process clock",
}
_ADDRESSING: dict[Selection, Addressing] = {
    "test": "handle",
    "worker": "handle",
    "added": "handle",
    "unknown": "unknown",
    "visit": "unknown",
    "all": "singularity",
}


@dataclass(eq=False, kw_only=True)
class Collection(OnBackend[RecordEffect]):
    """The accesses to a collection or a service that select its records in one way.

    `parent` names the collection that its one record lies in. `others` are those who can be disturbed
    by them, and `changers` those who change what they read. `writers` change anything in the collection.
    """

    subject: Subject
    selection: Selection
    nouns: set[str]
    parent: str | None
    others: Uses = ()
    changers: Sequence[Uses] = ()
    writers: Sequence[Uses] = ()

    @property
    def is_read(self) -> bool:
        actions = (use.effect.action for use in self.accesses)
        return self.selection in ("visit", "read") or all(action in ("read", "login") for action in actions)

    @property
    def _is_for_all(self) -> bool:
        """Whether it changes what other tests have too."""
        if self.subject in ("clock", "timers"):
            return self.subject == "clock" and self.selection not in ("test", "worker")
        return self.selection in ("fixed", "all")

    @cached_property
    def _overlaps(self) -> Overlaps:
        return self.overlaps_with(self.accesses, self.others)

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        if self._is_for_all and _may_conflict(self.subject, self.selection):
            yield self.race_in(self._overlaps, self.accesses, self.others)

    def why_safe(self) -> Verdict:
        subject, selection = self.subject, self.selection
        if subject == "timers":
            return Verdict("cold", "per-process")
        if self._is_for_all:
            verdict = self.why_no_race(self._overlaps, self.accesses, self.others)
            if selection == "all" and verdict.level == "warm":
                # Any test may rely on what is emptied, through the application.
                everyone = self.context.bystanders
                return self.why_no_race(self.overlaps_with(self.accesses, everyone), self.accesses, everyone)
            return verdict
        if selection == "visit" and subject == "data":
            return Verdict("unseen", "pages-unseen")
        if selection in ("opaque", "unknown", "added") and is_written_once(self.accesses):
            return Verdict("cold", "written-once")
        if selection == "unknown" and subject not in ("jobs", "schedule"):
            return Verdict("unresolved", "unresolved")
        if selection in ("test", "worker") and subject not in ("jobs", "schedule"):
            return Verdict("cold", f"per-{selection}")
        if selection not in ("read", "added") or subject not in ("data", "account", "bucket"):
            return Verdict("unseen", f"{subject}-unseen")
        if selection == "read" and not all(is_written_once(uses, self.accesses) for uses in self.changers):
            return Verdict("unseen", "read-while-changed")
        if selection == "read":
            return Verdict("cold", "read-beside-writes" if self.writers else "read-only")
        return Verdict("cold", "added")

    @property
    def notes(self) -> list[Note]:
        writes = (use for uses in self.writers for use in uses) if self.is_read else ()
        return [Note(site, "changed here") for site in dict.fromkeys(use.effect.site for use in writes)]

    @property
    def writes(self) -> Uses:
        return () if self.is_read else self.accesses

    @property
    def reads(self) -> Uses:
        return self.accesses if self.is_read else self.others if self.verdict.level in ("hot", "warm") else ()

    @property
    def kind(self) -> str:
        if self.subject == "data" and self.selection == "visit":
            return "pages"
        if self.subject == "data" and self.selection == "fixed" and self.parent:
            return "record"
        return _KINDS.get(self.subject, self.subject)

    @property
    def layer(self) -> Layer:
        return LAYER_OF[self.subject]

    @property
    def remedy(self) -> str:
        return "take-turns" if self.subject in ("clock", "program") else "own-data"

    @property
    def addressing(self) -> Addressing:
        return (
            "singularity" if self.subject in ("clock", "timers") else _ADDRESSING.get(self.selection, "name")
        )

    @property
    def after_failure(self) -> AfterFailure:
        is_unseen = self.selection == "visit" or self.subject in ("program", "jobs")
        return AfterFailure("not-visible") if is_unseen else record_after_failure(self.writes)


def acts_on_a_whole_service(context: LaunchContext) -> bool:
    """A quick test, which holds wherever a collection has a conflict."""
    for summary, (routine, act) in context.visibility.ask_each(
        may_reach_everyone, context.schedule.summaries
    ):
        for use in context.first_attempts(summary, routine, act):
            reach = reach_of(context, act, use.execution, is_named=False)
            if reach and _may_conflict(reach.subject, reach.selection):
                return True
    return False


def _may_conflict(subject: Subject, selection: Selection) -> bool:
    # Application data has resources of its own, which say who relies on it.
    return subject == "clock" or (selection == "all" and subject not in ("data", "account", "host"))


def collections(
    context: LaunchContext, named: Iterable[Resource[Any]], *, only_unknown: bool
) -> list[Collection]:
    """`named` are the resources that already have some of the accesses."""
    covered = {use.effect for resource in named for use in resource.accesses}
    found: dict[tuple[Subject, str, Selection], Collection] = {}
    record_reads: dict[tuple[Subject, str], list[Access[Effect]]] = {}
    for use, reach in reached(context, covered, only_unknown=only_unknown):
        if reach.record != reach.name:
            record_reads.setdefault((reach.subject, reach.record), []).append(use)
        key = reach.subject, reach.name, reach.selection
        (found.get(key) or found.setdefault(key, _collection(context, use, reach))).accesses.append(use)
    _relate(list(found.values()), record_reads)
    # The row of a changed record speaks for its readers.
    exposed = {use for changed in found.values() if changed.selection == "fixed" for use in changed.others}
    for read in (collection for collection in found.values() if collection.selection == "read"):
        read.accesses = [use for use in read.accesses if use not in exposed]
    return [
        collection for collection in found.values() if collection.selection != "named" and collection.accesses
    ]


def _collection(context: LaunchContext, first: Access[RecordEffect], reach: Reach) -> Collection:
    effect, run = first.effect, first.execution
    is_on_this_machine = reach.host == PROGRAM or reach.subject == "timers"
    has_id = without_ids(run.value(effect.collection))
    return Collection(
        context,
        reach.name,
        backend="own" if is_on_this_machine else run.launch.backend(run.project, reach.host),
        subject=reach.subject,
        selection=reach.selection,
        nouns=nouns_of(effect.collection),
        parent=collection_name(effect, run, reach.subject, "all") if has_id else None,
    )


def _relate(
    found: Sequence[Collection], record_reads: dict[tuple[Subject, str], list[Access[Effect]]]
) -> None:
    by_name: dict[tuple[Subject, str], list[Collection]] = {}
    changers: dict[tuple[Subject, str], list[Uses]] = {}
    writers: dict[tuple[Subject, str], list[Uses]] = {}
    for collection in found:
        subject, name = collection.subject, collection.name
        by_name.setdefault((subject, name), []).append(collection)
        for changed in () if collection.is_read else {name, collection.parent or name}:
            writers.setdefault((subject, changed), []).append(collection.accesses)
            if collection.selection in ("named", "fixed", "all", "opaque"):
                changers.setdefault((subject, changed), []).append(collection.accesses)
    for collection in found:
        subject, key = collection.subject, (collection.subject, collection.name)
        collection.changers, collection.writers = changers.get(key, ()), writers.get(key, ())
        is_everything = subject == "program" or (subject == "data" and not collection.nouns)
        if subject == "clock" or (collection.selection == "all" and is_everything):
            collection.others = collection.context.bystanders
        elif collection.selection == "fixed":
            near = (use for other in by_name[key] if other is not collection for use in other.accesses)
            collection.others = [*near, *record_reads.get(key, ())]
        elif collection.selection == "all":
            is_service = subject not in ("data", "account", "host")
            collection.others = [
                use
                for other in found
                if other is not collection
                and other.subject == subject
                and (is_service or (other.selection != "visit" and other.nouns == collection.nouns))
                for use in other.accesses
            ]
