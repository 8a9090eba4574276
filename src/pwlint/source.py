"""Places in source files, and what went wrong while reading them."""

from __future__ import annotations

from typing import Literal, TypeAlias

from msgspec import Struct

UnfollowedKind: TypeAlias = Literal["package", "import", "launch", "ci-service", "preset", "spec"]
Basis: TypeAlias = Literal["declared", "observed", "modelled", "inferred"]
BASES: tuple[Basis, ...] = ("declared", "observed", "modelled", "inferred")
"""How pwlint knows of an access, strongest first."""


class Site(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A span of bytes. `file` is absolute and in `/` form; offsets count from after any byte-order mark."""

    file: str
    start: int
    end: int

    @property
    def is_python(self) -> bool:
        return self.file.endswith(".py")

    @property
    def is_feature(self) -> bool:
        return self.file.endswith(".feature")

    def contains(self, other: Site) -> bool:
        return self.file == other.file and self.start <= other.start and other.end <= self.end


class Problem(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Something that could not be read or followed."""

    site: Site
    kind: str
    message: str


class Unfollowed(Struct, frozen=True, order=True, array_like=True, gc=False, cache_hash=True):
    """Sound code that may hide an access or a launch. The message says what the user can do about it.

    A report has one entry for each kind and name, which counts the sites.
    """

    site: Site
    kind: UnfollowedKind
    name: str
    message: str


def too_deep(site: Site, what: str, limit: int) -> Problem:
    return Problem(site, "limit", f"{what} nest more than {limit} deep; the rest of them were not followed")


class Note(Struct, frozen=True):
    """A related place of a finding. A caller leads to the fault, and a setting only lets it happen.

    An editor also shows the finding at each other `side` of a collision.
    """

    site: Site
    message: str
    is_caller: bool = False
    is_setting: bool = False
    is_side: bool = False


class Refusal(Exception):
    """A file cannot be analysed at all."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem
