"""What each request, query or command reaches, worked out once for executions that fill its holes alike."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, get_args

from msgspec import Struct

from pwlint.conflicts.accesses import Access, access
from pwlint.conflicts.context import LaunchContext, record_effects
from pwlint.conflicts.selections import (
    Selection,
    acts_that_may_be_unknown,
    collection_name,
    is_real,
    selection_of,
)
from pwlint.conflicts.subjects import Subject, base_url, subject_of
from pwlint.schedule.executions import Execution
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.services import PROGRAM
from pwlint.summary.terms import DrawnKind, Term, kinds, operations
from pwlint.summary.visibility import Visibility

_DRAWN = frozenset(get_args(DrawnKind))


class Reach(NamedTuple):
    """The read of one `record` is listed under the `name` of its collection, but relies on that record."""

    subject: Subject
    name: str
    selection: Selection
    record: str
    host: Term


class _Reaches:
    """What is known of the acts that differ only in their place, as those of a seed helper do."""

    __slots__ = ("known", "varying")

    def __init__(self, terms: Iterable[Term]) -> None:
        self.varying = [
            term for term in terms if not kinds(term) <= _DRAWN or any(operations(term, "option"))
        ]
        self.known: dict[Hashable, Reach | None] = {}


class Act(Struct):
    routine: Routine
    effect: RecordEffect
    reaches: _Reaches

    def reach(
        self, context: LaunchContext, run: Execution, base_url: Term, *, is_named: bool
    ) -> Reach | None:
        """With `is_named`, it is an access to a resource of its own."""
        known, key = self.reaches.known, (is_named, base_url, run.twin, *map(run.value, self.reaches.varying))
        if key not in known:
            known[key] = reach_of(context, self.effect, run, is_named=is_named)
        return known[key]


def reached(
    context: LaunchContext, named: Container[Effect], *, only_unknown: bool
) -> Iterator[tuple[Access[RecordEffect], Reach]]:
    """Each act's first attempts. The `named` ones are accesses to resources of their own."""
    for summary in context.schedule.summaries:
        acts = context.visibility.ask(_acts_of, summary, only_unknown)
        for routine, own in groupby(acts, attrgetter("routine")):
            firsts = context.schedule.first_executions(summary, routine)
            runs = [(run, base_url(run.launch, run.project)) for run in firsts]
            for act in own:
                for run, url in runs:
                    use = access(run, act.effect)
                    if use and (reach := act.reach(context, run, url, is_named=act.effect in named)):
                        yield use, reach


def reach_of(context: LaunchContext, effect: RecordEffect, run: Execution, *, is_named: bool) -> Reach | None:
    selection = "named" if is_named else selection_of(context, effect, run)
    if selection is None:
        return None
    host = run.value(effect.host)
    subject = subject_of(effect, run, host)
    name = collection_name(effect, run, subject, selection)
    record = collection_name(effect, run, subject, "fixed").partition("?")[0] if selection == "read" else name
    return Reach(subject, name, selection, record, host)


def _acts_of(summary: FileSummary, visibility: Visibility, only_unknown: bool) -> Iterator[Act]:
    real = ((routine, act) for routine in summary.routines for act in record_effects(routine) if is_real(act))
    shared: dict[Hashable, _Reaches] = {}
    for routine, act in acts_that_may_be_unknown(summary, visibility) if only_unknown else real:
        terms = (act.host, act.collection, act.parent, act.detail, *act.identity.values())
        # What a command reaches depends on the routine's other commands.
        key = (
            act
            if act.host == PROGRAM
            else (terms, *act.identity, act.action, act.channel, act.callee, act.may_fail)
        )
        yield Act(routine, act, shared.get(key) or shared.setdefault(key, _Reaches(terms)))
