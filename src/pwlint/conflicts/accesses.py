"""An effect as one execution performs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Literal, TypeAlias, TypeVar

from pwlint.schedule.executions import Execution
from pwlint.schedule.schedule import Schedule
from pwlint.source import Basis
from pwlint.summary.effects import Effect, EnvironmentUse, FileEffect, Inherit, Listen, PoolPick, RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.observed import SharedAttachment
from pwlint.summary.operators import substitute
from pwlint.summary.terms import REMEMBERED_TERMS, Term, kinds, truth
from pwlint.summary.visibility import Visibility, effects_of

E = TypeVar("E", bound=Effect, covariant=True)
F = TypeVar("F", bound=Effect)

Mode: TypeAlias = Literal["read", "list", "create", "write", "append", "delete"]

# The other actions, such as signing in or making sure of a folder, change nothing that another needs.
_MODES: dict[str, Mode] = {"create": "create", "append": "append", "delete": "delete", "list": "list"}
_MODES |= dict.fromkeys(("write", "replace", "update"), "write")
_SETTLED_BY_THE_RUNNER = frozenset({"project", "use", "title", "titlePath", "file", "testId", "repeat"})
_PICKS_ONE_EXECUTION = frozenset({"parallelIndex", "workerIndex", "shard", "carried", "counter"})


@dataclass(eq=False, slots=True)
class Access(Generic[E]):
    """An effect as one execution performs it, with that test's project and retry.

    `path_conditions` may hold for this execution and not for the others.
    """

    execution: Execution
    effect: E
    path_conditions: tuple[Term, ...]
    declared_mode: Mode | None = None

    @property
    def mode(self) -> Mode:
        """Where the effect does not say, as with a watched call, it is the declared one or a write."""
        match self.effect:
            case FileEffect(action=action) | RecordEffect(action=action):
                return _MODES.get(action, "read")
            case Inherit() | PoolPick() | EnvironmentUse(action="read"):
                return "read"
        return self.declared_mode or "write"

    @property
    def basis(self) -> Basis:
        effect = self.effect
        if isinstance(effect, Listen) and effect.is_guessed:
            return "inferred"
        if isinstance(effect, SharedAttachment):
            return "observed"
        return effect.basis if isinstance(effect, RecordEffect) else "modelled"


Uses: TypeAlias = Sequence[Access[Effect]]


@lru_cache(maxsize=REMEMBERED_TERMS)
def has_opaque_conditions(effect: Effect) -> bool:
    """Whether no execution can tell more than another about the conditions around it."""
    return all(_stays_unknown(region.condition) for region in effect.regions if region.kind == "branch")


@lru_cache(maxsize=REMEMBERED_TERMS)
def _stays_unknown(condition: Term) -> bool:
    return kinds(condition) == {"unknown"} and truth(substitute(condition, lambda part: part)) is None


def access(execution: Execution, effect: F) -> Access[F] | None:
    """None when the execution never gets to the effect."""
    if not effect.regions:
        return Access(execution, effect, execution.path_conditions)
    path_conditions = list(execution.path_conditions)
    for region in effect.regions:
        if region.kind != "branch":
            continue
        settled = execution.condition(region.condition)
        if truth(settled) is False:
            return None
        if truth(settled) is None and kinds(settled) & _PICKS_ONE_EXECUTION:
            path_conditions += (settled, str((execution.test_key, execution.repeat, execution.retry)))
        elif truth(settled) is None and kinds(region.condition) & _SETTLED_BY_THE_RUNNER:
            path_conditions.append(settled)
    return Access(execution, effect, tuple(path_conditions))


def accesses_of(
    schedule: Schedule, visibility: Visibility, kind: type[F], where: Callable[[F], object]
) -> Iterator[Access[F]]:
    found = visibility.ask_each(effects_of, schedule.summaries, kind)
    return performed(schedule, (pair for pair in found if where(pair[1][1])))


def performed(
    schedule: Schedule, effects: Iterable[tuple[FileSummary, tuple[Routine, F]]]
) -> Iterator[Access[F]]:
    for summary, (routine, effect) in effects:
        runs = schedule.executions(summary, routine)
        if has_opaque_conditions(effect):
            yield from [Access(run, effect, run.path_conditions) for run in runs]
        else:
            yield from filter(None, (access(run, effect) for run in runs))
