"""Names with a stamp that a module draws when it loads, and so that each process draws again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pwlint.conflicts.accesses import Access, Uses, performed
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.pairing import Pair
from pwlint.conflicts.resources import Conflict, Resource, Verdict, held_apart
from pwlint.schedule.barriers import are_in_series, barriers
from pwlint.schedule.executions import Execution
from pwlint.summary.effects import Effect, RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.terms import Term, describe, holes, kinds
from pwlint.summary.visibility import Visibility, effects_of


@dataclass(eq=False, kw_only=True)
class StampedName(Resource[RecordEffect]):
    """Its accesses sign in with the name that the `creators` registered."""

    creators: Uses

    kind = "account"
    layer = "identity"
    remedy = "write-once"

    @property
    def name(self) -> str:
        return f"the account `{describe(self.address)}`"

    @property
    def writes(self) -> Uses:
        return self.creators

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        for need in self.accesses:
            if not any(_shares_process(use.execution, need.execution) for use in self.creators):
                pair = Pair[Effect](self.creators[0], need, "test", overlaps=False)
                yield self.conflict(pair, "order", "drawn-again")

    def why_safe(self) -> Verdict:
        need = self.accesses[0].execution
        found = [barrier for use in self.creators for barrier in barriers(use.execution, need)]
        return held_apart(self.launch, list(dict.fromkeys(found)))


def _shares_process(creator: Execution, user: Execution) -> bool:
    if creator.routine.kind != "test":
        return creator.job != "run" and creator.summary is user.summary
    if creator.launch.runner.uses_xdist:
        return creator.routine is user.routine or creator.job == user.job or creator.launch.workers == 1
    is_in_file = creator.summary is user.summary and creator.project is user.project
    return is_in_file and (
        creator.index == user.index or are_in_series(user.summary, creator.index, user.index)
    )


def _stamped(effect: RecordEffect) -> list[Term]:
    """A stamp that an environment variable may pin is the same in every process."""
    return [
        name
        for name in effect.identity.values()
        if kinds(name)
        and kinds(name) <= {"clock", "random"}
        and all(hole.lifetime == "module" for hole in holes(name))
    ]


def _with_stamps(summary: FileSummary, visibility: Visibility) -> list[tuple[Routine, RecordEffect]]:
    found = visibility.ask(effects_of, summary, RecordEffect)
    return [(routine, effect) for routine, effect in found if effect.identity and _stamped(effect)]


def stamped_names(context: LaunchContext) -> Iterator[StampedName]:
    logins: dict[Term, list[Access[RecordEffect]]] = {}
    creators: dict[Term, list[Access[Effect]]] = {}
    for use in performed(
        context.schedule, context.visibility.ask_each(_with_stamps, context.schedule.summaries)
    ):
        for name in _stamped(use.effect) if not use.execution.retry else ():
            if use.effect.action == "create":
                creators.setdefault(name, []).append(use)
            elif use.effect.action == "login" and not use.effect.may_fail:
                logins.setdefault(name, []).append(use)
    for name, needs in logins.items():
        if name in creators:
            yield StampedName(context, name, needs, creators=creators[name])
