"""Values with holes: what is known of a name or a condition before a schedule fills in the rest."""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal, TypeAlias, TypeVar, final, get_args

from msgspec import Struct, msgpack

LARGEST_TERM = 300
LONGEST_TEXT = 20_000
REMEMBERED_TERMS = 65_536

Lifetime: TypeAlias = Literal["", "attempt", "job", "worker", "module", "run"]

TestKind: TypeAlias = Literal["title", "titlePath", "testId", "testFolder", "file", "line", "project", "use"]
AttemptKind: TypeAlias = Literal["retry", "repeat", "parallelIndex", "workerIndex", "status", "failure"]
RunKind: TypeAlias = Literal["run", "retries", "workers", "shard", "sharding", "distributed", "flag"]
SystemKind: TypeAlias = Literal["env", "platform", "cwd", "homedir", "tmpdir", "testDir", "outputDir"]
ReportKind: TypeAlias = Literal["tests", "results", "attempts", "attachments", "current"]
"""What a reporter loops over. `current` belongs to whichever test began last."""
AttachmentKind: TypeAlias = Literal[
    "attachmentName", "attachmentPath", "attachmentFile", "attachmentBody", "attachmentType"
]
Mark: TypeAlias = Literal["url", "cookies", "storageState", "headers", "allHeaders", "authorization", "token"]
"""What an unknown value from the browser or a server is. All but a URL may hold a secret."""
DrawnKind: TypeAlias = Literal["random", "clock", "counter", "index", "unknown", "carried", Mark]
"""A `carried` value comes from an earlier pass or test."""
HoleKind: TypeAlias = Literal[
    TestKind, AttemptKind, RunKind, SystemKind, ReportKind, AttachmentKind, DrawnKind
]

Leaf = TypeVar("Leaf")


@final
class Hole(Struct, frozen=True, array_like=True, tag="h", gc=False):
    """A part that the source leaves open. An `env` has the variable's name as its `origin`.

    A drawn value has a `lifetime`, which says how long one draw lasts, and `origin` and `serial` name the
    draw. `source` is the `module#function` out of view that gave it.
    """

    kind: HoleKind
    lifetime: Lifetime = ""
    origin: str = ""
    serial: int = 0
    source: str = ""


@final
class Op(Struct, frozen=True, array_like=True, tag="o", gc=False, cache_hash=True):
    """A pure operation that waits for its holes. Lists, records and regexes are operations too.

    `operation` works out its `size`, and in `traits` the sorts of holes that it has at any depth.
    """

    name: str
    args: tuple[Term, ...]
    size: int = 1
    traits: int = 0


Constant: TypeAlias = str | int | float | bool | None
Term: TypeAlias = str | int | float | bool | Hole | Op | None

FAILURE = Hole("failure")
"""True when something has thrown."""

TODAY = Hole("clock", origin="day")
"""The clock, where only its date is kept."""

COUNTER = Hole("counter", origin="process")
"""How far the process had counted before the routine. Each process starts anew."""

REWORDED = "reworded"
"""A text, the package's function that it goes through, and that function's options. It is never folded."""

DRAWN_PER_ATTEMPT, DRAWN_LESS_OFTEN, LEFT_TO_THE_RUNNER, COUNTED = 1, 2, 4, 8
"""The bits of `traits`."""

_MARK = re.compile("\0([0-9]{1,9})\0")
_NO_KINDS = frozenset[str]()
_ONE_KIND = {kind: frozenset[str]((kind,)) for kind in get_args(HoleKind)}
_CONTAINERS = frozenset({"list", "record", "regex"})
_SHOWN_KINDS = {
    **dict.fromkeys("unknown carried current flag failure distributed tests results attempts".split(), "…"),
    **{
        f"attachment{part}": f"attachment {part.lower()}" for part in ("Name", "Path", "File", "Body", "Type")
    },
    "use": "option",
    "sharding": "shard",
}
_NEVER_EMPTY = frozenset(
    "title titlePath testId testFolder file outputDir cwd tmpdir random clock attachmentName".split()
)


def operation(name: str, args: Iterable[Term]) -> Op:
    """Past the size limit only the holes and a digest are kept, which tell the same executions apart."""
    args = tuple(args)
    size, traits = len(args) + 1, 0
    for arg in args:
        if type(arg) is Op:
            size += arg.size - 1
            traits |= arg.traits
        elif type(arg) is Hole:
            if arg.lifetime:
                traits |= DRAWN_PER_ATTEMPT if arg.lifetime == "attempt" else DRAWN_LESS_OFTEN
            else:
                traits |= LEFT_TO_THE_RUNNER | COUNTED if arg.kind == "counter" else LEFT_TO_THE_RUNNER
    built = Op(name, args, size, traits)
    if size <= LARGEST_TERM:
        return built
    distinct = list(dict.fromkeys(holes(built)))[-LARGEST_TERM // 4 :]
    return operation("digest", (zlib.crc32(msgpack.encode(built)), *distinct))


def holes(term: Term) -> list[Hole]:
    if type(term) is not Op:
        return [term] if type(term) is Hole else []
    found: list[Hole] = []
    if term.traits:
        _gather(term, Hole, found)
    return found


def _gather(term: Op, kind: type[Leaf], found: list[Leaf]) -> None:
    for part in term.args:
        if type(part) is kind:
            found.append(part)
        elif type(part) is Op:
            _gather(part, kind, found)


def kinds(term: Term) -> frozenset[str]:
    """The kinds of its holes."""
    if type(term) is Op:
        return _kinds(term) if term.traits else _NO_KINDS
    return _ONE_KIND[term.kind] if type(term) is Hole else _NO_KINDS


@lru_cache(maxsize=REMEMBERED_TERMS)
def _kinds(term: Op) -> frozenset[str]:
    return _NO_KINDS.union(*map(kinds, term.args))


def is_fresh(term: Term) -> bool:
    """Whether each attempt draws it anew."""
    if type(term) is not Op:
        return type(term) is Hole and term.lifetime == "attempt"
    if term.traits & DRAWN_PER_ATTEMPT:
        return True
    # A count beside a value of the process is another in each attempt too.
    return term.traits >= COUNTED and _is_counted_in_a_process(holes(term))


def _is_counted_in_a_process(found: list[Hole]) -> bool:
    return COUNTER in found and any(hole.lifetime or hole.kind == "workerIndex" for hole in found)


def is_counted(term: Term) -> bool:
    """Whether it holds a count that goes on from one test of a process to the next."""
    return COUNTER in holes(term)


def operations(term: Term, name: str) -> Iterator[Op]:
    """Each use in it of the operation with this name, such as `%`."""
    if type(term) is Op:
        if term.name == name:
            yield term
        for arg in term.args:
            if type(arg) is Op:
                yield from operations(arg, name)


def literals(term: Term) -> list[str]:
    if type(term) is not Op:
        return [term] if type(term) is str else []
    found: list[str] = []
    _gather(term, str, found)
    return found


def is_known(term: Term) -> bool:
    """Whether it is a constant, or an object or a list of constants."""
    if type(term) is Op:
        return not term.traits and term.name in _CONTAINERS and all(map(is_known, term.args))
    return type(term) is not Hole


def truth(term: Term) -> bool | None:
    """None when it depends on a hole."""
    if type(term) is Hole:
        return True if term.kind in _NEVER_EMPTY else None
    if type(term) is Op:
        if term.name in _CONTAINERS or (term.name == "concat" and any(map(truth, term.args))):
            return True
        return None
    return bool(term) and term == term


def is_nullish(term: Term) -> bool | None:
    if type(term) is Hole:
        return False if truth(term) or term.kind in ("retry", "parallelIndex", "workerIndex") else None
    if type(term) is Op:
        return False if term.name in _CONTAINERS or term.name == "concat" else None
    return term is None


def text_of(constant: Constant) -> str:
    if constant is None:
        return "undefined"
    if isinstance(constant, bool):
        return "true" if constant else "false"
    if isinstance(constant, float):
        return "NaN" if math.isnan(constant) else repr(constant).removesuffix(".0")
    return str(constant)


def pieces(term: Term) -> tuple[Term, ...]:
    """The parts that are joined to make a text."""
    return term.args if type(term) is Op and term.name == "concat" else (term,)


def concat(parts: Iterable[Term]) -> Term:
    joined: list[Term] = []
    text = ""
    for part in parts:
        if type(part) is str:
            text += part
            continue
        for piece in part.args if type(part) is Op and part.name == "concat" else (part,):
            if type(piece) is str:
                text += piece
            elif type(piece) is Hole or type(piece) is Op:
                joined += (text, piece) if text else (piece,)
                text = ""
            else:
                text += text_of(piece)
    last: Term = text if len(text) <= LONGEST_TEXT else Op("digest", (zlib.crc32(ascii(text).encode()),))
    if not joined:
        return last
    return operation("concat", (*joined, last) if text else joined)


def marked(term: Term) -> str:
    """The term as text, with the index of each piece that is not known between two null characters."""
    return "".join(part if isinstance(part, str) else f"\0{at}\0" for at, part in enumerate(pieces(term)))


def filled(text: str, parts: Sequence[Term]) -> Term:
    """Puts the pieces back into a part of such a text."""
    split = _MARK.split(text)
    return concat(parts[int(part) % len(parts)] if at % 2 else part for at, part in enumerate(split))


def use_option(name: Term, default: Term = None) -> Term:
    """A value of the project's `use`, which the schedule fills in."""
    return operation("option", [name, default, Hole("use")])


def record(fields: dict[str, Term]) -> Op:
    return operation("record", chain.from_iterable(fields.items()))


def fields_of(term: Term) -> dict[str, Term]:
    if type(term) is not Op or term.name != "record":
        return {}
    parts = iter(term.args)
    return dict(zip(map(str, parts), parts, strict=True))


def items_of(term: Term) -> tuple[Term, ...] | None:
    """The items of a list. `None` if it is not a list, or its length is not known."""
    return term.args if type(term) is Op and term.name == "list" else None


def describe(term: Term) -> str:
    """Text for people, with each hole named in angle brackets. One with no name that they know is `<…>`."""
    if term == TODAY:
        return "<date>"
    if type(term) is Hole:
        return f"<${term.origin}>" if term.kind == "env" else f"<{_SHOWN_KINDS.get(term.kind, term.kind)}>"
    if type(term) is not Op:
        return text_of(term)
    if term.name == "concat":
        return "".join(map(describe, term.args))
    names = dict.fromkeys(describe(hole)[1:-1] for hole in holes(term))
    if not names and term.name in (".nodeName", ".nodeId"):
        return describe(term.args[0])
    if not names and term.name == REWORDED:
        return f"<{str(term.args[1])[:-1]}{describe(term.args[0])})>"
    return f"<{', '.join(name for name in names if name != '…') or '…'}>"
