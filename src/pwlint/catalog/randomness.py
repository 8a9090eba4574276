"""Values that differ each time: random numbers, ids and the clock."""

from __future__ import annotations

from pwlint.catalog.data import RANDOM_PACKAGES
from pwlint.catalog.registry import Invocation, calls, guesses, member
from pwlint.interpreter.calls import get_member
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.heap import BEFORE_ALL
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, Obj, Value
from pwlint.summary.file_summary import Routine
from pwlint.summary.operators import apply
from pwlint.summary.terms import COUNTER, TODAY, Hole, Term, holes, kinds, operation

_MAKE_GENERATORS = ("customAlphabet", "customRandom", "init", "monotonicFactory")
_NOT_RANDOM = ("v3", "v5", "validate", "parse", "stringify", "slugify", "setLocale")


class Seeding:
    """`seeds` are those in view, by the name of their generator."""

    is_seeded = False

    def __init__(self) -> None:
        self.seeds: dict[str, tuple[Term, Routine]] = {}
        self.draws: dict[int, Obj] = {}
        """How many values each generator has given, by the time at which the routine began."""


class SetDates(dict[Term, Term]):
    """What a reading of the clock has become since its time of day or its day was replaced."""


@calls("Date")
def _date(c: Invocation) -> Value:
    return operation("date", c.terms()) if c.args else c.m.draw("clock")


@guesses("setTime", "setHours", "setUTCHours")
def _set_time(c: Invocation) -> None:
    if isinstance(c.owner, Hole) and c.owner.kind == "clock" and (c.key == "setTime" or len(c.args) == 4):
        c.m.heap.note_change(c.owner.serial)
        c.m.state(SetDates)[c.owner] = operation("date", c.terms()) if c.key == "setTime" else TODAY


@guesses("setDate", "setUTCDate", "setMonth", "setFullYear")
def _set_day(c: Invocation) -> None:
    if isinstance(c.owner, Hole) and c.owner.kind == "clock" and "random" in kinds(c.term(0)):
        c.m.heap.note_change(c.owner.serial)
        c.m.state(SetDates)[c.owner] = operation("date", [c.owner, c.term(0)])


@guesses("format")
def _format_date(c: Invocation) -> Value:
    formatter = c.owner
    if not isinstance(formatter, Foreign) or formatter.key != "DateTimeFormat" or formatter.args is None:
        return None
    date = c.term(0) if c.args else c.m.draw("clock")
    return apply(".toLocaleDateString", date, *(to_term(c.m, arg) for arg in formatter.args))


member("process.pid")(lambda m, owner: Hole("random", "module", "process.pid"))


def from_package(c: Invocation) -> Value:
    if c.package.startswith("date-fns") and "clock" in kinds(c.term(0)):
        is_formatted = c.name.lower().endswith("format")
        day = apply(".format", *c.terms()[:2]) if is_formatted else None
        return day if TODAY in holes(day) else operation("date", c.terms())
    if not c.package.startswith(RANDOM_PACKAGES) or c.key in _NOT_RANDOM or c.callbacks():
        return None
    is_chance = c.name in ("npm:chance", "npm:chance.Chance")
    if c.key == "seed" or (c.args if is_chance else c.key == "Faker" and _may_seed(c)):
        c.m.state(Seeding).is_seeded = True
        c.m.heap.note_change(BEFORE_ALL)
    if c.key == "seed":
        return _seed(c)
    if is_chance or c.key in _MAKE_GENERATORS or c.key[:1].isupper():
        return Foreign(f"{c.name}()", c.m.tick(), c.m.epoch, package=c.package)
    return _seeded(c) if c.m.state(Seeding).is_seeded else c.m.draw("random")


def _seed(c: Invocation) -> Value:
    """An instance's seed is not followed, since two instances have one name."""
    seeding, generator, seed = c.m.state(Seeding), c.name.removesuffix(".seed"), c.term(0)
    seeding.seeds.pop(generator, None)
    if seed is not None and "env" not in kinds(seed) and not c.m.regions and "()" not in generator:
        seeding.seeds[generator] = seed, c.m.routine
        c.m.heap.write(_draws(c.m), generator, 0)
    return c.m.unknown()


def _draws(m: Machine) -> Obj:
    """It is as old as the routine, so that branches, loops and repeated calls see it change."""
    return m.state(Seeding).draws.setdefault(m.heap.routine_born, Obj({}, m.heap.routine_born))


def _seeded(c: Invocation) -> Term:
    """A seed and the number of draws since decide the value, unless it is a date near today."""
    m = c.m
    for generator, (seed, routine) in m.state(Seeding).seeds.items():
        is_own = c.name.startswith((f"{generator}.", f"{generator}()")) and "date" not in c.name
        is_in_force = routine is m.routine or routine.kind != "test"
        if is_own and is_in_force and m.routine is not m.loading:
            count = to_term(m, _draws(m).slots.setdefault(generator, COUNTER))
            m.heap.write(_draws(m), generator, apply("+", count, 1))
            return operation("seeded", [seed, count, c.name, *c.terms()])
    return m.draw("unknown")


def _may_seed(c: Invocation) -> bool:
    return any(c.option(0, key) is not None for key in ("seed", "randomizer"))


@calls("crypto.createHash", "crypto.createHmac")
def _create_hash(c: Invocation) -> Value:
    digest = c.result("hash", is_known=True)
    digest.slots["input"] = operation("hash", c.terms())
    return digest


@calls("hash.update")
def _update_hash(c: Invocation) -> Value:
    if isinstance(c.owner, Foreign):
        fed = operation("hash", [_hash_input(c), c.term(0)])
        c.m.heap.write(c.owner, "input", fed)
    return c.owner


@calls("hash.digest")
def _hash_input(c: Invocation) -> Term:
    return to_term(c.m, get_member(c.m, c.owner, "input"))
