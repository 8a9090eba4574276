"""The values of a running program. Scalars are terms; everything here has an identity."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, final

from msgspec import Struct

from pwlint import ir
from pwlint.source import Site
from pwlint.summary.effects import Region
from pwlint.summary.terms import Hole, Lifetime, Mark, Op, Term

YIELDED = "*yielded"
"""The variable in which a generator gathers its items, and the key of the value that it gives."""

SCALARS = (str, int, float, type(None), Hole, Op)
SCALAR_TYPES = frozenset({*SCALARS, bool})
"""For the hottest paths: `isinstance` takes ten times as long to say no as a test of the exact type."""


class Spanned(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Store:
    """Named cells. `born` is the serial at creation, which tells whether a branch has to undo a write."""

    __slots__ = ()
    slots: dict[Any, Value]
    born: int


@final
class Scope(Struct, Store, eq=False):
    parent: Scope | None
    module: Module
    born: int
    slots: dict[Any, Value] = {}


def holder_of(name: str, scope: Scope) -> Scope:
    while name not in scope.slots and scope.parent is not None:
        scope = scope.parent
    return scope


@final
class Module:
    """One loaded file. It is also the value of `import * as`."""

    __slots__ = ("code", "commonjs", "imports", "path", "scope", "types")

    def __init__(self, code: ir.Module, imports: Mapping[str, ir.Import], born: int) -> None:
        self.code = code
        self.path = code.path
        self.scope = Scope(None, self, born)
        self.imports = imports
        self.types: dict[str, ir.Annotation] = {}
        self.commonjs = Obj({"exports": Obj({}, born)}, born)


class Obj(Store):
    """An object, an instance or a Map. An open one may have members that are not in view."""

    __slots__ = ("assigned_at", "born", "cls", "is_map", "is_open", "literal", "slots", "sources")

    def __init__(self, slots: dict[Any, Value], born: int, cls: Class | None = None) -> None:
        self.slots = slots
        self.born = born
        self.cls = cls
        self.is_open = False
        self.is_map = False
        self.literal: tuple[str, ir.ObjectLiteral] | None = None
        self.sources: tuple[Obj, ...] = ()
        self.assigned_at: tuple[tuple[str, Site], ...] = ()

    def site_of(self, key: Hashable) -> Site | None:
        """Where the member was written, followed through spreads."""
        found = dict[Hashable, Site](self.assigned_at).get(key)
        for source in self.sources:
            if key in source.slots and source.slots[key] is self.slots.get(key):
                found = source.site_of(key) or found
        if self.literal and not found:
            file, node = self.literal
            if entry := _entries_by_key(node).get(key):
                found = Site(file, entry.start, entry.end)
        return found


@lru_cache(maxsize=256)
def _entries_by_key(literal: ir.ObjectLiteral) -> dict[Hashable, ir.Entry]:
    return {entry.key: entry for entry in literal.entries if type(entry) is ir.Entry}


@final
class Keywords(Obj):
    """The named arguments of a call."""

    __slots__ = ()


class Maybe(NamedTuple):
    """An item that is in a list only where its regions ran, and once for each of their passes."""

    regions: tuple[Region, ...]
    value: Value


@final
class Arr:
    """An array or a Set: the certain `items`, then the uncertain ones."""

    __slots__ = ("born", "items", "literal", "maybes", "on_push")

    def __init__(self, items: Sequence[Value], born: int, maybes: Sequence[Maybe] = ()) -> None:
        self.items = tuple(items)
        self.maybes = tuple(maybes)
        self.born = born
        self.literal: Site | None = None
        self.on_push: Callable[[Value, Site], None] | None = None

    def values(self) -> list[Value]:
        return [*self.items, *[maybe.value for maybe in self.maybes]] if self.maybes else list(self.items)


@final
class Closure(Store):
    """`home` is the class of a method, which `super` starts from.

    `bound` are arguments that come before a caller's. Read as a member, it binds what `receives` says.
    """

    __slots__ = ("born", "bound", "home", "is_getter", "node", "receives", "scope", "slots")

    def __init__(self, node: ir.Function, scope: Scope, born: int) -> None:
        self.slots = {}
        self.born = born
        self.node = node
        self.scope = scope
        self.home: Class | None = None
        self.is_getter = False
        self.bound: tuple[Value, ...] = ()
        self.receives: Literal["", "instance", "class"] = ""

    def binding(self, *args: Value) -> Closure:
        copy = Closure(self.node, self.scope, self.born)
        copy.slots, copy.is_getter, copy.bound = self.slots, self.is_getter, (*self.bound, *args)
        return copy

    @property
    def site(self) -> Site:
        return Site(self.scope.module.path, self.node.start, self.node.end)


class Class(Store):
    """The slots are the static members. `methods` are as written, and `decorated` what replaces some."""

    __slots__ = ("base", "born", "decorated", "methods", "node", "scope", "slots")

    def __init__(self, node: ir.Class, scope: Scope, base: Value, born: int) -> None:
        self.slots = {}
        self.born = born
        self.node = node
        self.scope = scope
        self.base = base
        self.methods: dict[str, Closure] = {}
        self.decorated: dict[str, Closure] = {}

    def lineage(self) -> list[Class]:
        return [self, *self.base.lineage()] if isinstance(self.base, Class) else [self]

    def method(self, name: Any) -> Closure | None:
        found = self.decorated.get(name) or self.methods.get(name)
        return self.base.method(name) if found is None and isinstance(self.base, Class) else found


@final
class LinearClass(Class):
    """A class with any number of bases, whose instances see all its slots. `build` makes an instance."""

    __slots__ = ("bases", "build", "order")
    bases: Sequence[Value]
    order: list[Class]
    build: Callable[[Sequence[Value], Spanned], Value]

    def lineage(self) -> list[Class]:
        return self.order

    def holder(self, name: Any) -> Class | None:
        for cls in self.order:
            if name in cls.slots:
                return cls
        return None

    def method(self, name: Any) -> Closure | None:
        found = holder.slots[name] if (holder := self.holder(name)) else None
        return found if type(found) is Closure else None


@final
class Promise(Struct, eq=False):
    """`holders` are the promises that wait for this one. `paused` is the serial of its first await.

    `returned` is the serial at which its own code ends, and `awaited` that at which code first stops for it.
    """

    value: Value
    span: tuple[str, int, int]
    holders: list[Promise] = []
    is_waited: bool = False
    is_discarded: bool = False
    is_in_list: bool = False
    paused: int | None = None
    returned: int = 0
    awaited: int = 0
    is_in_listener: bool = False


class Epoch(Struct, eq=False):
    """A stretch of execution whose drawn values last equally long."""

    lifetime: Lifetime
    origin: str
    draws: int = 0


@final
class Foreign(Struct, Store, eq=False):
    """A value from outside the project's source.

    `name` is its key in the catalog, such as `fs.promises` or `Page`, and is empty when nothing is
    known. `package` is the specifier that it was imported by, if the catalog does not know that package.
    `owner`, `key` and `args` say how it was got: by reading a member, or by calling one.
    `source` is the answer of a backend or a page that it is, or that its owner is a part of.
    """

    name: str
    born: int
    epoch: Epoch
    is_known: bool = False
    owner: Value = None
    key: str = ""
    args: Sequence[Value] | None = None
    source: Term = None
    package: str = ""
    mark: Mark | None = None
    slots: dict[Any, Value] = {}

    def lineage(self) -> list[Foreign]:
        """This value, then each one that it was got from."""
        found, owner = [self], self.owner
        while type(owner) is Foreign:
            found.append(owner)
            owner = owner.owner
        return found


class Native(Store):
    """A function that pwlint supplies, such as a fixture's `use`."""

    __slots__ = ("born", "run", "slots")

    def __init__(self, run: Callable[[Sequence[Value], Spanned], Value]) -> None:
        self.slots = {}
        self.born = 0
        self.run = run


Value: TypeAlias = Term | Obj | Arr | Closure | Class | Promise | Foreign | Native | Module
