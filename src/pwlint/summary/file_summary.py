"""The summary of one entry file: its tests, and the effects of each routine that the runner starts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, field, msgpack

from pwlint.declarations import Declarations
from pwlint.source import Problem, Site, Unfollowed
from pwlint.summary.effects import NOWHERE, AnyEffect, Region
from pwlint.summary.observed import PlaywrightCall, SharedAttachment
from pwlint.summary.sites import SiteTable
from pwlint.summary.terms import Op, Term, operation, record

Mode: TypeAlias = Literal["", "default", "parallel", "serial"]
Role: TypeAlias = Literal["spec", "module", "config", "global", "feature", "steps", "bdd-config", "profiles"]
RoutineKind: TypeAlias = Literal["test", "group", "worker", "load", "run", "reporter", "uncalled"]

ENVIRONMENTS: dict[str, dict[str, Term]] = {"laptop": {"CI": None}, "CI": {"CI": "true"}}
"""The variables with which each config is evaluated."""


class Steps(Struct, frozen=True, cache_hash=True):
    """The steps files that a config gives its features, and the options that say how scenarios use them."""

    files: tuple[str, ...]
    folder: str
    is_cucumber: bool = False
    language: str = "en"
    test_file: str = ""
    title_format: str = ""
    matches_keywords: bool = False
    skips_undefined: bool = False


class Profile(Struct, frozen=True):
    """One way of running features: with these steps, the scenarios that all the tag expressions select."""

    name: str
    steps: Steps
    tags: tuple[str, ...] = ()


class Entry(Struct, frozen=True):
    """A file to interpret. A Playwright config matches a `spec`. A `global` is a global setup or teardown.

    A `bdd-config` is a Playwright config as playwright-bdd sees it, and `profiles` is Cucumber's config.
    """

    path: str
    role: Role = "module"
    declarations: Declarations = Declarations()
    profiles: tuple[Profile, ...] = ()
    is_reporter: bool = False
    """Whether a config or a command names it as one."""
    reporter_options: tuple[tuple[str, Term], ...] = ()
    """What the configs pass to it. A value on which the launches differ is a hole."""


class Declaration(Struct, omit_defaults=True):
    """A test or a group. It is skipped when any condition of `skip_when` holds.

    If a helper declares it, `calls` lead there, outermost first, and end with the declaring call.
    """

    title: Term
    site: Site
    locks: list[Term] = field(default_factory=list)
    tags: list[Term] = field(default_factory=list)
    skip_when: list[Term] = field(default_factory=list)
    titled_at: Site | None = None
    calls: tuple[Site, ...] = ()


class Group(Declaration, omit_defaults=True):
    """A file's top level, or a `describe`. `parent` is an index into the file's groups."""

    parent: int | None = None
    mode: Mode = ""
    mode_site: Site | None = None
    retries: Term = None
    retries_site: Site | None = None
    configured_locks: list[Term] = field(default_factory=list)
    """Those from `describe.configure`, which got the option later than `describe` did."""


class Test(Declaration, omit_defaults=True):
    """`regions` are the branches and loops around the declaration. `workers` names its worker fixtures.

    In pytest each parameter set is a test, whose ids come from `titled_at`. One that uses no browser
    fixture runs once, not per project. `affinity` is its `xdist_group`.
    A scenario has the names of the `profiles` that select it, and in Cucumber it `may_share_title`.
    """

    group: int = 0
    regions: tuple[Region, ...] = ()
    workers: int = 0
    is_per_project: bool = True
    affinity: Term = None
    retries: int | None = None
    profiles: tuple[str, ...] | None = None
    may_share_title: bool = False

    @property
    def is_many(self) -> bool:
        """Whether a loop of unknown length declares it."""
        return any(region.repeats for region in self.regions)


class SignIn(NamedTuple):
    """A login that a routine acts under, and where it gets it."""

    login: Term
    site: Site


class Routine(Struct, omit_defaults=True, eq=False, dict=True):
    """Code that the runner starts as one piece, on behalf of some tests.
    A `test` is one attempt with its fixtures and hooks, a `group` is the hooks around a group,
    and a `worker` is one worker fixture. `load` is the top level of modules, and `run` is a
    global setup or teardown. `uncalled` is one function, run with unknown arguments.

    `issued` are the answers to creations, whose parts name the new records.
    `implied` names the config options that the routine's browser context takes from its project.
    `shows_server` says that it signs in or sends a request or a query, and `uses_storage` that it
    looks at the browser's own storage.
    """

    kind: RoutineKind
    site: Site
    tests: list[int] = field(default_factory=list)
    effects: list[AnyEffect] = field(default_factory=list)
    encoded_listed: memoryview | None = None
    encoded_own: memoryview | None = None
    encoded_added: memoryview | None = None
    added_nouns: list[str] = field(default_factory=list)
    issued: set[Term] = field(default_factory=set)
    assertions: int = 0
    skip_when: list[Term] = field(default_factory=list)
    implied: list[str] = field(default_factory=list)
    is_per_project: bool = True
    logins: list[SignIn] = field(default_factory=list)
    shows_server: bool = False
    uses_storage: bool = False
    calls: list[PlaywrightCall] = field(default_factory=list)
    shared_attachments: list[SharedAttachment] = field(default_factory=list)

    @property
    def acts(self) -> bool:
        others = self.encoded_listed or self.encoded_own or self.encoded_added
        return bool(self.effects or others or self.logins or self.calls)

    @cached_property
    def listed(self) -> list[AnyEffect]:
        """The effects that no rule compares. They outnumber the others, so they are decoded on need."""
        return _decoded(self.encoded_listed)

    @cached_property
    def own(self) -> list[AnyEffect]:
        """The effects on the attempt's own data, which only an audit or a wide clean-up asks for."""
        return _decoded(self.encoded_own)

    @cached_property
    def added(self) -> list[AnyEffect]:
        """The new rows with no fixed key. They matter only to the lists that `added_nouns` name."""
        return _decoded(self.encoded_added)


_EFFECTS = msgpack.Decoder(list[AnyEffect])


def encoded(effects: Sequence[AnyEffect]) -> memoryview | None:
    """Unlike bytes, a view is not copied when its summary is decoded."""
    return memoryview(msgpack.encode(effects)) if effects else None


def _decoded(effects: memoryview | None) -> list[AnyEffect]:
    return _EFFECTS.decode(effects) if effects else []


class Setting(Struct, omit_defaults=True):
    """One value of a config, with where it was written.

    `is_open` says that parts of it are unknown, and `is_uncertain` that it may not be in its list.
    `passed_over` are the objects that stand in for it, or for a part of it, when some variable is set.
    """

    site: Site = NOWHERE
    value: Term = None
    items: list[Setting] | None = None
    fields: dict[str, Setting] | None = None
    is_open: bool = False
    is_uncertain: bool = False
    passed_over: list[Setting] = field(default_factory=list)

    def __getitem__(self, key: str) -> Setting:
        return (self.fields or {}).get(key, UNSET)

    def __bool__(self) -> bool:
        return self.value is not None or self.items is not None or self.fields is not None

    def as_list(self) -> list[Setting]:
        return self.items if self.items is not None else [self] if self else []

    def as_term(self) -> Term:
        if self.fields is not None:
            return record({key: setting.as_term() for key, setting in self.fields.items()})
        if self.items is not None:
            return operation("list", (item.as_term() for item in self.items))
        return self.value


UNSET = Setting()
FUNCTION = Op("function", ())
"""The term of any function."""


class FileSummary(Struct, omit_defaults=True, eq=False):
    """`modules` are the files that were interpreted, and `called` the start of each function that ran.

    A config's trace has `settings`: its value in each environment. `fixtures` are the names that
    `extend` defines, with `*` for those of a package. `assigned` are the environment variables that it sets,
    and `reporter_variables` the values of those that reporters read, in each environment.
    """

    path: str
    groups: list[Group] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    routines: list[Routine] = field(default_factory=list)
    settings: dict[str, Setting] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)
    called: dict[str, list[int]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    unfollowed: list[Unfollowed] = field(default_factory=list)
    uses_playwright: bool = False
    fixtures: list[str] = field(default_factory=list)
    assigned: list[str] = field(default_factory=list)
    reporter_variables: dict[str, dict[str, Term]] = field(default_factory=dict)
    matched_declarations: set[int] = field(default_factory=set)
    auto_workers: Term = None
    """What the `pytest_xdist_auto_num_workers` hook above a Python test file returns."""
    playwright_version: tuple[int, int] | None = None
    sites: SiteTable = field(default_factory=SiteTable)

    def ancestors(self, test: Test) -> list[Group]:
        """The groups around a test, outermost first."""
        found: list[Group] = []
        index: int | None = test.group
        while index is not None:
            found.insert(0, self.groups[index])
            index = self.groups[index].parent
        return found
