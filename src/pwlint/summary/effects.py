"""What code does to the world outside its own variables, and where in an execution it does so."""

from __future__ import annotations

import sys
from typing import ClassVar, Literal, TypeAlias, TypeVar

from msgspec import Struct

from pwlint.fixes.remedies import InfoParameter
from pwlint.source import Basis, Site
from pwlint.summary.terms import Op, Term, holes, is_known, operations

NOWHERE = Site("", 0, 0)
NEVER = sys.maxsize
MORE_THAN_ANY_RUN_STARTS = 1000
"""A number of worker processes."""
E = TypeVar("E", bound="Effect")

Phase: TypeAlias = Literal["setup", "body", "teardown"]
RegionKind: TypeAlias = Literal[
    "branch", "try", "catch", "finally", "loop", "handler", "retrying", "callback"
]


class Region(Struct, array_like=True, gc=False):
    """A stretch of code that may not run, or may run again. Serials order everything in a routine.

    The arms of one choice share a `serial`, and `condition` holds in this arm. In a loop it is
    the number of passes. When the region ends in a jump, nothing between `left` and `resumes` runs.
    """

    kind: RegionKind
    serial: int
    site: Site
    condition: Term = True
    arm: int = 0
    end: int = 0
    left: int = 0
    resumes: int = 0

    @property
    def repeats(self) -> bool:
        return self.kind in ("loop", "handler")

    @property
    def is_over_own_tests(self) -> bool:
        """Whether it is a reporter's loop over the `tests` of one suite."""
        return self.repeats and any(operations(self.condition, "ownTests"))


class Drop(Struct, frozen=True, array_like=True, gc=False):
    """Where the promise of an effect is let go.

    `is_late` says that the effect starts only after an await, so that it may never start.
    `is_discarded` is false when the promise is stored and no one is seen to wait for it.
    `is_in_list` says that the site is a `forEach` or a `map`, which an `await` would not fix.
    `is_in_listener` says that it registers a listener or a timer, whose promise goes nowhere.
    `is_awaited_later` says that something does wait, but only after the source of an attachment has changed.
    """

    site: Site
    is_late: bool
    is_discarded: bool
    is_in_list: bool = False
    is_in_listener: bool = False
    is_awaited_later: bool = False


class SourceChange(Struct, frozen=True, array_like=True, gc=False):
    """What happens to a file while `attach` may still be copying it."""

    site: Site
    is_deletion: bool


class Effect(Struct, kw_only=True, tag=True, omit_defaults=True, eq=False):
    """Something that code does. `chain` holds the calls that lead here, outermost first.

    `named_at` is the call that passed the name.
    `assertions` counts those made earlier in the routine, and `fatal_assertions` those of them that would
    have ended it, of which `last_assertion` is the latest. `hook` is the reporter's hook that it runs in.
    """

    is_replayable: ClassVar[bool] = False
    """Whether recording it reads no state and nothing changes it later, so that a copy is as good."""

    site: Site = NOWHERE
    callee: str = ""
    chain: tuple[Site, ...] = ()
    regions: tuple[Region, ...] = ()
    serial: int = 0
    phase: Phase = "body"
    assertions: int = 0
    fatal_assertions: int = 0
    last_assertion: Site | None = None
    hook: str = ""
    named_at: Site | None = None
    drop: Drop | None = None
    info: InfoParameter | None = None

    @property
    def runs_on_failure(self) -> bool:
        """Whether it still happens, or only happens, once the test has failed."""
        return self.phase == "teardown" or any(
            region.kind in ("catch", "finally") or region.resumes == NEVER for region in self.regions
        )

    def excludes(self, later: Effect) -> bool:
        """Whether no pass through the routine does both."""
        if later.regions and are_exclusive(self.regions, later.regions):
            return True
        for region in self.regions:
            if region.left < later.serial < region.resumes and later.phase == self.phase:
                return not any(other.kind == "finally" for other in later.regions)
        return False

    def repetitions(self) -> list[Region]:
        """The loops and handlers that can come back to it, outermost first."""
        return [
            region
            for index, region in enumerate(self.regions)
            if region.repeats and not any(inner.resumes > region.end for inner in self.regions[index:])
        ]


OWN_FIELDS = slice(len(Effect.__struct_fields__), None)
"""Those that a kind of effect adds."""


def varies(term: Term, loop: Region) -> bool:
    return any(
        hole.kind.startswith("attachment") or (hole.lifetime and hole.serial > loop.serial)
        for hole in holes(term)
    )


def are_exclusive(first: tuple[Region, ...], second: tuple[Region, ...]) -> bool:
    arms = {region.serial: region.arm for region in first}
    if any(arms.get(region.serial, region.arm) != region.arm for region in second):
        return True
    ones = [region.condition for region in first if region.kind == "branch"]
    others = [region.condition for region in second if region.kind == "branch"] if ones else []
    return bool(others) and (_contradict(ones, others) or _contradict(others, ones))


def _contradict(conditions: list[Term], others: list[Term]) -> bool:
    """Whether one of the conditions negates one of the others, or gives its subject another value."""
    for one in conditions:
        if type(one) is not Op:
            continue
        if one.name == "!" and one.args[0] in others:
            return True
        if one.name == "==" and is_known(one.args[1]):
            for other in others:
                if type(other) is Op and other.name == "==" and other.args[0] == one.args[0]:
                    if other.args[1] != one.args[1] and is_known(other.args[1]):
                        return True
    return False


FileAction: TypeAlias = Literal["write", "append", "read", "check", "delete", "mkdir", "lock", "unlock"]


class FileEffect(Effect, kw_only=True):
    """Something done to a file or a folder. `content` is what a write puts there, where that is known."""

    is_replayable: ClassVar[bool] = True

    action: FileAction
    path: Term
    content: Term = None
    makes_parents: bool = False
    spares_folders: bool = False
    """It deletes the files in a folder, and not those further down."""
    spares_files: bool = False
    """It deletes only those further down."""
    pattern: str = "*"
    """It lists or deletes only the entries of a folder whose names match this glob."""
    argument: int = 0
    """The call takes the path as this argument, or as an option in it."""
    is_option: bool = False

    @property
    def deletes_all(self) -> bool:
        """Whether it leaves nothing below its path."""
        return (
            self.action == "delete" and not (self.spares_folders or self.spares_files) and self.pattern == "*"
        )


class Attach(Effect, kw_only=True):
    """An attachment to a test. `label` is its name.

    `copies` is false for an entry pushed onto the list, which only refers to its file.
    `asserted_at` is an earlier assertion on the data in its body.
    """

    label: Term
    path: Term = None
    body: Term = None
    copies: bool = True
    asserted_at: Site | None = None
    source_change: SourceChange | None = None


RecordAction: TypeAlias = Literal["create", "replace", "update", "read", "list", "delete", "login", "mock"]
"""A `list` is a read that relies on the number or the order of the records."""
Extent: TypeAlias = Literal["member", "matching", "list", "setting"]
Reliance: TypeAlias = Literal["count", "empty", "position", "no more", "no fewer"]


class Target(Struct, array_like=True, omit_defaults=True):
    """The data that an effect is about, in the same terms for a request, a query and a page.

    It is the `member` of a list with that `key`, the members `matching` a pattern, the whole `list`, or
    a `setting`, of which there is one. A list with no `noun` is all data. `scope` holds the ids of its
    parents. `fields` are the values written, or the names read. `under` is what a path has before
    the noun. `part` is what follows a member's key, or the `Reliance` of a `list` effect.
    What `is_global` belongs to no login, and of what `is_personal` each login has its own.
    """

    extent: Extent
    noun: str = ""
    key: Term = None
    scope: Term = None
    part: str = ""
    fields: dict[str, Term] = {}
    is_global: bool = False
    is_personal: bool = False
    under: str = ""
    is_on_page: bool = False


class RecordEffect(Effect, kw_only=True):
    """An act on application data, by request, query, upload or form.

    `collection` is a URL's path, a table or a bucket, and is empty where any may be meant.
    `identity` holds the fields that may be unique keys, and `parent` what the record belongs to.
    `may_fail` says that the code expects or tolerates a refusal. `login` is who acts at that moment.
    `target` is None where the data cannot be told, or is the test's own. `found_at` is where the test
    finds the new record by its identity. `is_restore` says that a change puts back what was there,
    and `is_asserted` that an assertion looks at the answer to a read.
    `evidence` says what an `inferred` effect was inferred from, or what a read relies on.
    """

    is_replayable: ClassVar[bool] = True

    action: RecordAction
    channel: Literal["http", "graphql", "database", "bucket", "form", "call"]
    host: Term = None
    collection: Term = ""
    identity: dict[str, Term] = {}
    parent: Term = None
    detail: Term = None
    may_fail: bool = False
    login: Term = None
    target: Target | None = None
    basis: Basis = "modelled"
    evidence: str = ""
    found_at: Site | None = None
    is_restore: bool = False
    is_asserted: bool = False


class KeyedStore(Effect, kw_only=True):
    """A value put into a map or an object under a key with holes.

    `accumulates` says that the value is a collection, or builds on the one that it replaces.
    `is_listed` says that the same pass also adds to a list. `may_merge` says that the value is itself
    a collection, or is made after a look at the entry. `outlives_loop` says that the container is older
    than the outermost loop. `names_read` are the only entries that are read, where that is known.
    `skips_at` is the test by which a repeated key's item is passed over, and `value` is then that item.
    `picks_at` is the loop that takes one item from each group.
    `within` is the container, if that is itself an entry or is not in view.
    """

    key: Term
    value: Term
    accumulates: bool = False
    is_listed: bool = False
    may_merge: bool = False
    outlives_loop: bool = False
    names_read: tuple[str, ...] | None = None
    skips_at: Site | None = None
    picks_at: Site | None = None
    within: Term = None


class Call(Effect, kw_only=True):
    """A call that a rule watches. `callee` is the entry of `watches` that it matched."""

    args: tuple[Term, ...] = ()
    """In Python, the keyword arguments are one object at the end."""

    def argument(self, index: int) -> Term:
        """`None` if the call has fewer arguments."""
        return self.args[index] if -len(self.args) <= index < len(self.args) else None


class OutputPath(Effect, kw_only=True):
    """A call of `outputPath`, which creates the test's folder and nothing below it."""

    is_replayable: ClassVar[bool] = True

    segments: tuple[Term, ...] = ()


class Snapshot(Effect, kw_only=True):
    """The name of a baseline to compare with."""

    name: Term


class Handle(Effect, kw_only=True):
    """A write stream, or a context that records. `closed` is the serial at which it is waited for, or 0."""

    kind: Literal["stream", "video", "HAR"]
    path: Term = None
    closed: int = 0
    is_in_fixture: bool = False


class Listen(Effect, kw_only=True):
    """A server that listens on a port.

    `port` is None where the server turned out to be a probe, or to move on when the port is taken.
    With `is_scanned`, a program gets the first port from `port` upward that was seen free.
    `is_guessed` says that only a variable's name suggests it, and `is_client` that the program then ran
    to its end. At `killed_at` the program is asked to end, and no wait follows.
    """

    port: Term
    is_scanned: bool = False
    is_guessed: bool = False
    is_client: bool = False
    killed_at: Site | None = None
    assertions_at_kill: int = 0

    @property
    def binds(self) -> bool:
        return self.port is not None and not self.is_client


class PoolPick(Effect, kw_only=True):
    """An item taken from a list by a worker's index. `size` is None where the list is not in view."""

    index: Term
    size: int | None = None


class Inherit(Effect, kw_only=True):
    """A read of a variable or field that was set at `written`, by test `writer` or by `onTestBegin`.

    `is_optional` says that the code is ready to find nothing there, and `is_from_hook` that a hook
    set it for that test. With `is_page` it is a kept page, which the writer opened at an address.
    """

    name: str
    written: Site
    writer: int = 0
    later_writers: tuple[tuple[Site, int], ...] = ()
    """Where and by which tests it was set again before the read."""
    is_count: bool = False
    is_page: bool = False
    is_optional: bool = False
    is_from_hook: bool = False


ANY_VARIABLE = "*"


class EnvironmentUse(Effect, kw_only=True):
    """A variable is `set` to a constant. Any other `change` may be one that puts the old value back."""

    is_replayable: ClassVar[bool] = True

    action: Literal["read", "set", "change"]
    name: str
    has_default: bool = False


class Check(Effect, kw_only=True):
    """An assertion on the retry number, or under a condition on it."""

    subject: Term
    matcher: str
    expected: Term = None
    is_negated: bool = False


class Throw(Effect):
    """A `throw` in a reporter, or under a condition on the retry number."""


class ExpectedFailure(Effect, kw_only=True):
    has_reason: bool


class Override(Effect, kw_only=True):
    """A key given to `test.use` that the runner would only read from a config, or a capture option."""

    key: str
    value: Term = None


class Bypass(Effect, kw_only=True):
    """A context that a pytest `fixture` makes without the plugin. The suite records `own_captures` itself."""

    fixture: str
    own_captures: tuple[str, ...] = ()


class Work(Effect):
    """Asynchronous work that a reporter starts."""


class BrowserChange(Effect):
    """A change to the cookies, the storage or the clock of one browser context."""

    is_replayable: ClassVar[bool] = True


class Act(Effect):
    """Something that other effects are derived from."""

    def place(self, effect: E) -> E:
        """Puts the effect where this happened."""
        effect.site, effect.callee, effect.chain, effect.regions = (
            self.site,
            self.callee,
            self.chain,
            self.regions,
        )
        effect.serial, effect.phase, effect.hook, effect.drop = self.serial, self.phase, self.hook, self.drop
        effect.assertions, effect.last_assertion = self.assertions, self.last_assertion
        effect.fatal_assertions = self.fatal_assertions
        effect.named_at, effect.info = self.named_at, self.info
        return effect


class Event(Act):
    """What `classify` turns into effects on application data. None is left in a summary."""

    is_replayable: ClassVar[bool] = True


AnyEffect: TypeAlias = (
    FileEffect
    | Attach
    | RecordEffect
    | KeyedStore
    | Call
    | OutputPath
    | Snapshot
    | Handle
    | Listen
    | PoolPick
    | Inherit
    | EnvironmentUse
    | Check
    | Throw
    | ExpectedFailure
    | Override
    | Bypass
    | Work
    | BrowserChange
    | Event
)
