"""All the resources of a suite, each kind gathered on first use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from pwlint.conflicts.accesses import Access, accesses_of
from pwlint.conflicts.attached_files import AttachedFile, attached_files
from pwlint.conflicts.browsers import browser_state
from pwlint.conflicts.collections import Collection, acts_on_a_whole_service, collections
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.disk import Disk
from pwlint.conflicts.environment import EnvironmentVariable, environment_variables
from pwlint.conflicts.files import SharedFile
from pwlint.conflicts.lists import CountedList, SweptList, counted_lists, swept_lists
from pwlint.conflicts.members import ChangedRecord, changed_records, needed_records
from pwlint.conflicts.places import Places
from pwlint.conflicts.pools import Pool
from pwlint.conflicts.ports import Port, ports, web_servers
from pwlint.conflicts.records import SharedRecord, shared_records
from pwlint.conflicts.resources import Resource
from pwlint.conflicts.singletons import Singleton, changes_a_shared_setting, singletons
from pwlint.conflicts.stamps import stamped_names
from pwlint.conflicts.unshared_files import unshared_files
from pwlint.conflicts.variables import Variable, variables
from pwlint.schedule.schedule import Schedule
from pwlint.summary.effects import Effect, PoolPick, RecordEffect
from pwlint.summary.file_summary import UNSET
from pwlint.summary.terms import Term, describe, is_fresh, kinds
from pwlint.summary.visibility import Visibility

E = TypeVar("E", bound=Effect)
R = TypeVar("R", bound=Resource[Any])


class Table:
    def __init__(self, schedules: Sequence[Schedule], visibility: Visibility) -> None:
        self._backend_contexts = [LaunchContext(schedule, visibility) for schedule in schedules]
        # Jobs that run at once have a machine each, and share only the backend.
        self._contexts = [context for context in self._backend_contexts if not context.launch.parallel_jobs]
        self._grouped: dict[type, Sequence[Resource[Any]]] = {}

    def group(
        self,
        kind: type[R],
        effects: type[E],
        address_of: Callable[[Access[E]], Term],
        where: Callable[[E], object],
    ) -> list[R]:
        """Makes a resource of each address. The table then has that kind, if it is a subclass."""
        found: dict[tuple[LaunchContext, Term], R] = {}
        for context in self._contexts:
            for use in accesses_of(context.schedule, context.visibility, effects, where):
                spelling = address_of(use)
                address = use.execution.value(spelling)
                if address is not None and not (kind is Resource and is_fresh(address)):
                    # Each attempt has a fresh address to itself, so those that read alike make one resource.
                    key = context, describe(address) if is_fresh(address) else address
                    use.declared_mode = kind.modes.get(use.effect.callee)
                    found.setdefault(key, kind(context, address, spelling=spelling)).accesses.append(use)
        if kind is not Resource:
            # Judged at once, so that a policy's error is its rule's crash, and does not stop an audit.
            self._grouped[kind] = [resource for resource in found.values() if resource.verdict]
        return list(found.values())

    @cached_property
    def _disks(self) -> dict[LaunchContext, Disk]:
        return {context: Disk(context) for context in self._contexts}

    @cached_property
    def files(self) -> list[SharedFile]:
        return [file for disk in self._disks.values() for file in disk.files]

    @cached_property
    def files_at_risk(self) -> list[SharedFile]:
        return [file for disk in self._disks.values() for file in disk.files_at_risk]

    @cached_property
    def attached_files(self) -> list[AttachedFile]:
        return attached_files(self._contexts)

    @cached_property
    def records(self) -> list[SharedRecord]:
        return [record for context in self._backend_contexts for record in shared_records(context)]

    @cached_property
    def records_by_creator(self) -> dict[Effect, list[SharedRecord]]:
        index: dict[Effect, list[SharedRecord]] = {}
        for record in self.records:
            for effect in dict.fromkeys(creator.effect for creator in record.creators):
                index.setdefault(effect, []).append(record)
        return index

    @cached_property
    def _places(self) -> list[Places]:
        return [Places(context) for context in self._backend_contexts]

    @cached_property
    def singletons(self) -> list[Singleton]:
        return [found for places in self._places for found in singletons(places)]

    @property
    def singletons_at_risk(self) -> list[Singleton]:
        return self.singletons if any(map(changes_a_shared_setting, self._places)) else []

    @cached_property
    def changed_records(self) -> list[ChangedRecord]:
        return [found for places in self._places for found in changed_records(places)]

    @cached_property
    def needed_records(self) -> list[Resource[RecordEffect]]:
        stamped = (found for context in self._contexts for found in stamped_names(context))
        return [*(found for places in self._places for found in needed_records(places)), *stamped]

    @cached_property
    def swept_lists(self) -> list[SweptList]:
        return [found for places in self._places for found in swept_lists(places)]

    @cached_property
    def services(self) -> list[Collection]:
        """The mailboxes, caches, queues, programs and clocks that some test empties, stops or sets."""
        reached = (context for context in self._backend_contexts if acts_on_a_whole_service(context))
        return [found for context in reached for found in self._collections(context, only_unknown=False)]

    def _collections(self, context: LaunchContext, *, only_unknown: bool) -> list[Collection]:
        named = (resource for resource in self._named if resource.context is context)
        return collections(context, named, only_unknown=only_unknown)

    @cached_property
    def _named(self) -> list[Resource[Any]]:
        return [*self.records, *self.singletons, *self.changed_records, *self.swept_lists, *self.lists]

    def keeps_on_server(self, effect: Effect) -> bool:
        """Whether it outlasts the test's browser in some launch."""
        return (
            not isinstance(effect, RecordEffect)
            or effect.basis != "inferred"
            or any(
                context.reaches_server(
                    effect,
                    project.use.get("baseURL", UNSET).value if "use" in kinds(effect.host) else effect.host,
                )
                for context in self._contexts
                for project in context.launch.projects
            )
        )

    @cached_property
    def variables(self) -> list[Variable]:
        return [variable for context in self._contexts for variable in variables(context)]

    @cached_property
    def environment(self) -> list[EnvironmentVariable]:
        return [variable for context in self._contexts for variable in environment_variables(context)]

    @cached_property
    def ports(self) -> list[Port]:
        return [port for context in self._contexts for port in ports(context)]

    @cached_property
    def lists(self) -> list[CountedList]:
        return [found for places in self._places for found in counted_lists(places)]

    def unresolved(self) -> Iterator[Resource[Any]]:
        """Those whose verdict is `unresolved`, for a small part of the cost of all."""
        found = self.resources(only_unknown=True)
        return (resource for resource in found if resource.verdict.level == "unresolved")

    def resources(self, *, only_unknown: bool = False) -> Iterator[Resource[Any]]:
        """Those of every kind, whether or not a rule has asked for it.

        With `only_unknown`, the verdicts are right only on whether they are `unresolved`.
        """
        self.group(Pool, PoolPick, Pool.address_of, bool)
        yield from (*self._named, *self.needed_records)
        for context, places in zip(self._backend_contexts, self._places, strict=True):
            yield from () if only_unknown else places.logins.shared()
            yield from self._collections(context, only_unknown=only_unknown)
        for context in self._contexts:
            files = self._disks[context].drawn_files if only_unknown else self._disks[context].files
            yield from (*files, *unshared_files(context, files, only_fresh=only_unknown))
            if not only_unknown:
                yield from web_servers(context)
                yield from browser_state(context)
        yield from self.attached_files
        yield from self.variables
        yield from self.environment
        yield from self.ports
        for grouped in self._grouped.values():
            yield from grouped
