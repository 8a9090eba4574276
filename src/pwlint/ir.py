"""The language-neutral form of one source file.

Front ends build it and the interpreter runs it. `start` and `end` are byte offsets. Sugar is
gone: parentheses and type syntax leave no node, and declarations are hoisted where the
language hoists them.
"""

from __future__ import annotations

from typing import Literal, TypeAlias, final

from msgspec import Struct

from pwlint.source import Problem

DEFAULT_EXPORT = "*default*"
"""The variable that holds an anonymous default export."""
DISPOSE, ASYNC_DISPOSE = "*dispose*", "*asyncDispose*"
"""The keys `Symbol.dispose` and `Symbol.asyncDispose`."""


class Node(Struct, gc=False, eq=False):
    pass


@final
class Const(Node):
    """A literal. `null` and `undefined` are both None."""

    value: str | int | float | bool | None


class Regex(Node):
    pattern: str
    flags: str


@final
class Name(Node):
    """A variable. `this`, `super` and `import.meta` are names too."""

    id: str
    start: int


class Template(Node):
    parts: list[Expr]


@final
class Member(Node):
    """`owner.key` and `owner["key"]` have a string key, other subscripts an expression."""

    owner: Expr
    key: str | Expr
    start: int
    end: int


@final
class Spread(Node):
    value: Expr


@final
class Call(Node):
    """A call or `new`. A tagged template passes an array of its strings, then its values.

    `import(x)` calls the name `import`.
    """

    callee: Expr
    args: list[Expr | Spread]
    start: int
    end: int
    constructs: bool = False


class ArrayLiteral(Node):
    items: list[Expr | Spread]
    start: int
    end: int


@final
class Entry(Node):
    """A member of an object or a class. Methods have a Function as value; setters are left out."""

    key: str | Expr
    value: Expr
    start: int
    end: int
    is_getter: bool = False
    annotation: Annotation | None = None
    decorators: tuple[Expr, ...] = ()


class ObjectLiteral(Node):
    entries: list[Entry | Spread]
    start: int
    end: int


class Keywords(Node):
    """The named arguments of a call. It is the last argument."""

    entries: list[Entry | Spread]
    start: int
    end: int


class Unary(Node):
    op: Literal["!", "-", "+", "~", "typeof", "void", "delete"]
    operand: Expr


@final
class Binary(Node):
    """`===` and `!==` are written `==` and `!=`."""

    op: str
    left: Expr
    right: Expr
    start: int
    end: int


class Logical(Node):
    op: Literal["&&", "||", "??"]
    left: Expr
    right: Expr


class Conditional(Node):
    test: Expr
    then: Expr
    otherwise: Expr


@final
class Assign(Node):
    """`x += y` has the op `+`, `x ??= y` has `??`, and `x++` is `x += 1` that gives the old value."""

    target: Target
    value: Expr
    start: int
    end: int
    op: str = ""
    gives_old: bool = False


@final
class Await(Node):
    value: Expr


class Yield(Node):
    """With `delegates`, it yields each item of the value."""

    value: Expr
    delegates: bool = False


class Sequence(Node):
    """Evaluates all, and gives the last."""

    items: list[Expr]


class Cast(Node):
    """`value as T`, kept only where T is an Annotation."""

    value: Expr
    annotation: Annotation


class Opaque(Node):
    """A value that is not modelled, such as JSX or broken syntax. Its parts are still evaluated."""

    parts: list[Expr]


class Annotation(Node):
    """A type that may name a class, from TypeScript or JSDoc.

    `pw.Page` has the path ("pw", "Page"), and `TestResult["attachments"]` has ("TestResult",
    "attachments"). `import("m").Page` has the module "m". `T | undefined`, `Promise<T>`,
    `Readonly<T>` and `Partial<T>` are T. An object type has `fields` in place of a path.
    Primitive and other types give no annotation.
    """

    path: tuple[str, ...]
    module: str = ""
    is_array: bool = False
    fields: dict[str, Annotation] | None = None


class Binding(Node):
    """A parameter, or one part of a pattern. `key` is set inside an ObjectPattern only."""

    target: Target
    default: Expr | None = None
    is_rest: bool = False
    key: str | Expr = ""
    annotation: Annotation | None = None


@final
class ObjectPattern(Node):
    parts: list[Binding]


class ArrayPattern(Node):
    parts: list[Binding | None]


@final
class Function(Node):
    """An expression body is a Return. `variables` are the function-wide (`var`) names.

    A constructor's parameter properties are assignments at the top of its body. Where it
    `takes_keywords`, parameters after a rest take only those, and a rest with the key `**` the others.
    """

    name: str
    params: list[Binding]
    body: list[Stmt]
    start: int
    end: int
    is_async: bool = False
    is_arrow: bool = False
    is_generator: bool = False
    variables: tuple[str, ...] = ()
    takes_keywords: bool = False


class Class(Node):
    """`methods` holds the constructor too. A field with no initialiser has the value Const(None)."""

    name: str
    base: Expr | None
    methods: list[Entry]
    fields: list[Entry]
    statics: list[Entry]
    implements: list[Annotation]
    start: int
    end: int
    decorators: tuple[Expr, ...] = ()


class Evaluate(Node):
    value: Expr
    start: int
    end: int


class Declare(Node):
    """Binds names in the innermost scope.

    Function declarations and DeclareTypes come first in their statement list. An enum is a
    declared object, and so is a namespace. `var x = 1` is an Assign.
    """

    target: Target
    value: Expr | None
    annotation: Annotation | None = None


class DeclareType(Node):
    """`type X = ...` or `interface X {...}`, kept only where the right side is an Annotation."""

    name: str
    annotation: Annotation


class Block(Node):
    """`has_scope` is false when the body declares nothing, which saves the interpreter a scope."""

    body: list[Stmt]
    has_scope: bool


class If(Node):
    test: Expr
    then: Stmt
    otherwise: Stmt | None
    start: int
    end: int


class Loop(Node):
    """`for(;;)`, `while` and `do`. `start` and `end` span the head, or the keyword `do`."""

    init: list[Stmt]
    test: Expr | None
    update: Expr | None
    body: Stmt
    start: int
    end: int
    tests_first: bool = True


class ForEach(Node):
    """`for of`, or `for in` when `over_keys`. `start` and `end` span the head."""

    target: Target
    source: Expr
    body: Stmt
    start: int
    end: int
    over_keys: bool = False
    declares: bool = True


class Case(Node):
    """`test` is None for the default case."""

    test: Expr | None
    body: list[Stmt]


class Switch(Node):
    subject: Expr
    cases: list[Case]
    start: int
    end: int


class Try(Node):
    body: Block
    error: Target | None
    handler: Block | None
    final: Block | None
    start: int
    end: int
    catches_assertions: bool = True


class With(Node):
    """`manager` is called with a function that binds its argument to `target` and runs the body."""

    manager: Expr
    target: Target | None
    body: Block
    start: int
    end: int


class Dispose(Node):
    """Ends a `using` variable. It stands in the `final` of a Try around the statements after that."""

    variable: Name
    is_awaited: bool
    start: int
    end: int


class Return(Node):
    value: Expr | None


class Throw(Node):
    value: Expr
    start: int
    end: int


class Jump(Node):
    """`is_labelled` marks a jump that may leave more than the innermost loop."""

    kind: Literal["break", "continue"]
    is_labelled: bool = False


class Import(Node):
    """One imported name, type imports included.

    `name` is "default", "*" for the namespace, or an export's name. An import for its side
    effects has an empty `name` and `local`. `import x = require("m")` is a Declare.
    """

    specifier: str
    name: str
    local: str
    start: int
    end: int
    is_type: bool = False


class Module(Node):
    """One file.

    `exports` maps each exported name, types included, to a variable. `export {a as b} from "m"`
    is an Import under a local name that no source can spell, plus an export. `export = x` is an
    assignment to `module.exports`. `functions` lists every Function of the file.
    `disposed` has the starts of the calls whose results `using` declares.
    """

    path: str
    body: list[Stmt] = []
    imports: list[Import] = []
    exports: dict[str, str] = {}
    star_exports: list[str] = []
    variables: tuple[str, ...] = ()
    functions: list[Function] = []
    problems: list[Problem] = []
    disposed: set[int] = set()


Target: TypeAlias = Name | Member | ObjectPattern | ArrayPattern
Expr: TypeAlias = (
    Const
    | Regex
    | Name
    | Template
    | Member
    | Call
    | ArrayLiteral
    | ObjectLiteral
    | Keywords
    | Unary
    | Binary
    | Logical
    | Conditional
    | Assign
    | Await
    | Yield
    | Sequence
    | Cast
    | Opaque
    | Function
    | Class
)
Stmt: TypeAlias = (
    Evaluate
    | Declare
    | DeclareType
    | Block
    | If
    | Loop
    | ForEach
    | Switch
    | Try
    | With
    | Dispose
    | Return
    | Throw
    | Jump
)
