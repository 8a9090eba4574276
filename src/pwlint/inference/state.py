"""What is known at one moment of a routine, and the effects that it has had so far."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pwlint.declarations import DeclaredAccess
from pwlint.inference.addresses import Address, head_of
from pwlint.inference.answers import Answers, key_in
from pwlint.inference.sessions import Sessions
from pwlint.source import Site
from pwlint.summary.effects import AnyEffect, Effect, Extent, RecordEffect, Target
from pwlint.summary.file_summary import Routine
from pwlint.summary.terms import Hole, Op, Term, holes, is_fresh, operation
from pwlint.summary.words import has_word, lexicon, nouns_of


class Creation(NamedTuple):
    """`values` are those of the new record's fields, each with the place where it is entered."""

    effect: RecordEffect
    values: dict[str, tuple[Term, Site]]
    answer: Term = None


class RoutineState:
    """`compared` are the effects that any check needs, and `listed` those that only matter beside them."""

    def __init__(
        self,
        routine: Routine,
        answers: Answers,
        sessions: Sessions,
        declared: Sequence[DeclaredAccess],
        matched: set[int],
    ) -> None:
        self.routine = routine
        self.answers = answers
        self.sessions = sessions
        self.declared = declared
        self.matched = matched
        self.compared: list[AnyEffect] = []
        self.listed: list[AnyEffect] = []
        self.own: list[AnyEffect] = []
        self.added: list[RecordEffect] = []
        self.creations: list[Creation] = []
        self.keyed: list[tuple[RecordEffect, RecordEffect]] = []
        """Creations, each with a copy whose identity is a key known by its use."""
        self.looks: dict[Term, bool] = {}
        """For each value read from a page, whether it is a text."""
        self.mocks: list[set[str]] = []
        self.uses_storage = False
        self.declared_calls: set[Site] = set()

    def add(self, effect: RecordEffect, is_compared: bool = True) -> RecordEffect:
        """A declaration replaces what is inferred inside the call that it describes."""
        if effect.action == "login" or (
            (effect.basis == "declared" or effect.site not in self.declared_calls)
            and self.declared_calls.isdisjoint(effect.chain)
        ):
            (self.compared if is_compared else self.listed).append(effect)
        return effect

    def add_creation(self, creation: Creation) -> None:
        self.creations.append(creation)
        target = creation.effect.target
        drawn = [value for value, _ in creation.values.values() if _is_drawn(value)]
        if target and drawn and has_word([head_of(target.noun)], "person"):
            self.sessions.account = drawn[0]
        elif target and drawn and has_word([head_of(target.noun)], "tenant"):
            self.sessions.tenant = drawn[0]

    def target(self, extent: Extent, address: Address, /, **fields: Term) -> Target | None:
        """None where the test runs the application itself."""
        if self.sessions.has_own_backend:
            return None
        parents = [self.answers.resolved(parent) for parent in address.parents]
        if self.sessions.tenant is not None and not has_word([head_of(address.noun)], "tenant"):
            parents.append(self.sessions.tenant)
        key = key_in(self.answers.resolved(address.key)) if extent != "list" else None
        return Target(
            extent,
            address.part if extent == "setting" else address.noun,
            str(key) if isinstance(key, int) else key,
            operation("parents", parents) if parents else None,
            part=address.part if extent == "member" else "",
            fields=fields,
            under=address.under,
            is_global=address.area == "application" and extent == "setting",
        )

    def is_conditional(self, event: Effect) -> bool:
        """Whether it stands in a branch on something unknown, or after a return on what the page showed."""
        return any(
            hole in self.looks
            or (region.end > event.serial and hole.kind == "unknown" and hole.lifetime != "module")
            for region in event.regions
            if region.kind == "branch"
            for hole in holes(region.condition)
        )

    def depends_on_text(self, event: Effect) -> bool:
        tested = (region.condition for region in event.regions if region.kind == "branch")
        return any(self.looks.get(hole) for condition in tested for hole in holes(condition))

    def is_mocked(self, *nouns: str) -> bool:
        """Whether a route may answer the page in the backend's place."""
        said = {word for noun in nouns for word in noun.split()}
        return any(not mock or not said or not mock.isdisjoint(said) for mock in self.mocks)

    def add_mock(self, pattern: Term) -> None:
        self.mocks.append(nouns_of(pattern) - lexicon("any-endpoint"))

    def creation_of(self, term: Term) -> Creation | None:
        """The test's own creation that the value comes from."""
        drawn = {hole for hole in holes(term) if hole.lifetime}
        for creation in reversed(self.creations):
            values = [value for value, _ in creation.values.values()]
            if creation.answer in drawn or (isinstance(term, str) and len(term) > 2 and term in values):
                return creation
            if drawn and any(hole in drawn for value in values if _is_drawn(value) for hole in holes(value)):
                return creation
        return None


def _is_drawn(value: Term) -> bool:
    """Whether it is new for this test or this worker, as an id from another answer is not."""
    if not isinstance(value, (Hole, Op)) or (isinstance(value, Op) and value.name == "from"):
        return False
    return is_fresh(value) or any(hole.lifetime or hole.kind.endswith("Index") for hole in holes(value))
