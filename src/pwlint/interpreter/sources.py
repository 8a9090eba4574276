"""What the interpreter asks about the project's code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, Protocol, TypeAlias, TypeVar

from msgspec import Struct, field

from pwlint import ir
from pwlint.interpreter.values import Value

Item = TypeVar("Item")
Part: TypeAlias = ir.Entry | ir.Spread


class Assignments(Struct, Generic[Item], eq=False):
    """Consecutive assignments that do nothing but give values, and give the same ones at any later time.

    A value is an expression, or a block whose last statement assigns it. The values read the local
    `variables` and the `members` of the `receiver`. `files` has the modules whose classes a value
    constructs, and `functions` are the values that hold functions. `written` is what to run when they
    cannot wait after all.
    """

    receiver: str = ""
    written: list[Item] = field(default_factory=list)
    values: dict[str, ir.Expr | ir.Block] = field(default_factory=dict)
    constants: dict[str, Value] = field(default_factory=dict)
    variables: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    files: dict[str, frozenset[str]] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    builds_locators: bool = False
    has_closures: bool = False


class Outline(Struct):
    """What loading a module does. `preloads` are the modules that have to load before it."""

    imports: Mapping[str, ir.Import]
    preloads: list[str]
    steps: Sequence[ir.Stmt | Assignments[ir.Stmt]]


class Sources(Protocol):
    """Where code comes from. The first three give it with the assignments that can wait in groups."""

    def outline(self, path: str, /) -> Outline: ...

    def statements(self, path: str, code: ir.Function, /) -> Sequence[ir.Stmt | Assignments[ir.Stmt]]: ...

    def entries(
        self, path: str, code: ir.Class | ir.ObjectLiteral, /
    ) -> Sequence[Part | Assignments[Part]]: ...

    def star_sources(self, path: str, name: str, /) -> Iterator[str]: ...

    def locate(self, specifier: str, importer: str) -> str | None: ...

    def is_lost_alias(self, specifier: str, importer: str, *, needs_a_file: bool) -> bool:
        """Whether a bare specifier that leads to no file is no package of the project either."""

    def data(self, path: str, entry: str, /) -> object:
        """What a checked-in JSON file holds, or None. A relative path is sought above `entry`."""

    def is_withheld(self, path: str) -> bool: ...

    def text(self, path: str) -> bytes: ...

    def code(self, path: str) -> ir.Module: ...

    def acts_when_loaded(self, path: str) -> bool: ...
