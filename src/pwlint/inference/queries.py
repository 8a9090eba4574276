"""What a database query, a service's client or a command does to application data."""

from __future__ import annotations

from functools import lru_cache

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address, head_of, noun_in
from pwlint.inference.answers import key_in
from pwlint.inference.identities import identity_of, is_reference, names_in, parent_of
from pwlint.inference.sessions import user
from pwlint.inference.settings import setting_fields
from pwlint.inference.state import RoutineState
from pwlint.inference.sweeps import swept_list
from pwlint.summary.effects import RecordEffect, Target
from pwlint.summary.events import ClientCall, Command, OwnQuery, Query
from pwlint.summary.services import PROGRAM
from pwlint.summary.terms import Hole, Op, Term, fields_of, holes, is_fresh, kinds
from pwlint.summary.words import has_word, lexicon, words_in, words_of

_DRAWN = Hole("random", "attempt")
_OWN_DATABASE = frozenset({"random", "workerIndex", "parallelIndex"})
_PATTERNS = ("starts", "ends", "contains")


def follow_query(state: RoutineState, query: Query) -> RecordEffect:
    effect = query.place(RecordEffect(action=query.action, channel=query.channel, collection=query.table))
    fields, noun = fields_of(query.fields), _noun(query.table)
    effect.detail, effect.may_fail = query.detail, query.may_fail
    if query.action == "create":
        effect.identity, effect.parent = identity_of(fields), parent_of(fields)
        effect.may_fail |= _looks_first(state, query)
    is_own = bool(kinds(query.connection) & _OWN_DATABASE)
    if is_own:
        effect.identity = {}  # No other test's row can be in the way.
    # What a test or a fixture gets from out of view, such as a container's address, may be its own too.
    is_own |= any(hole.lifetime not in ("", "module") for hole in holes(query.connection))
    if not noun or is_own:
        return effect
    if (
        query.is_passed
        and query.chain
        and (query.action != "create" or query.callee.startswith("child_process"))
    ):
        effect.site, effect.chain = query.chain[-1], query.chain[:-1]
    if query.action == "create":
        effect.target = _target(
            state, effect, Address(noun), {name: fields[name] for name in filter(is_reference, fields)}
        )
        effect.target = effect.target and state.target(
            "list", _within(effect.target, noun), **names_in(fields)
        )
    elif query.where is not None and (fields_of(query.where) or not query.is_upsert):
        effect.target = _target(state, effect, Address(noun), fields_of(query.where), fields)
    target = effect.target
    if target and query.is_count:
        target.part = "count"
    if target and target.extent == "member" and not is_fresh(target.key):
        if query.action == "read" or query.is_upsert:
            state.answers.add_lookup(query.answer, noun, target.key)
        if query.is_upsert and (effect.phase != "body" or head_of(noun) == "user"):
            # It only makes sure that the record is there.
            effect.target = state.target("list", Address(noun), name=target.key)
            effect.action, effect.may_fail = "create", True
        elif query.action == "update" and head_of(noun) == "user":
            _change_account(state, effect, target)
    return effect


def _looks_first(state: RoutineState, query: Query) -> bool:
    """Whether it depends on a look into the same table, and so only makes sure that the row is there."""
    conditions = (region.condition for region in query.regions if region.kind == "branch")
    looks = (look for condition in conditions for look in state.answers.behind(condition))
    return any(look.action == "read" and look.collection == query.table for look in looks)


def follow_own_query(state: RoutineState, query: OwnQuery) -> None:
    effect = query.place(RecordEffect(action=query.action, channel="database", collection=query.table))
    if query.action == "create":
        effect.target = Target("list", _noun(query.table), scope=OWN, fields={"name": query.name})
    is_own = state.answers.is_own(query.owner)
    effect.parent = _DRAWN if is_own else query.owner
    state.answers.add(query.answer, effect, is_own=is_own or query.action == "create")
    (state.own if is_own else state.listed).append(effect)


@lru_cache(maxsize=1024)
def _noun(table: Term) -> str:
    return noun_in(words_of(table))


def _within(target: Target, noun: str) -> Address:
    return Address(noun, parents=target.scope.args if isinstance(target.scope, Op) else ())


def _target(
    state: RoutineState,
    effect: RecordEffect,
    address: Address,
    where: dict[str, Term],
    changes: dict[str, Term] | None = None,
) -> Target | None:
    chosen: dict[str, Term] = {}
    for column, value in where.items():
        value = state.answers.resolved(value)
        if not is_reference(column):
            chosen[column] = value
        elif isinstance(value, Op) and value.name == "id" and head_of(str(value.args[0])) == "user":
            effect.login = user(key_in(value))
        else:
            address = replace(address, parents=(*address.parents, value))
    fields = setting_fields(changes or {})
    if not chosen and effect.action == "update":
        whole = replace(address, part=address.noun, area="application")
        return state.target("setting", whole, **fields) if not where else None
    if not chosen:
        return state.target("list", address)
    patterns = [value for value in chosen.values() if isinstance(value, Op) and value.name in _PATTERNS]
    if len(chosen) == len(patterns) == 1:
        return (
            state.target("matching", replace(address, key=patterns[0])) if effect.action != "update" else None
        )
    keys = sorted(identity_of(chosen).values(), key=is_fresh, reverse=True)
    is_own = not keys or patterns or any(map(is_fresh, chosen.values()))
    effect.target = state.target("member", replace(address, key=OWN if is_own else keys[0]), **fields)
    swept = swept_list(effect, keys[0], state.answers) if keys and effect.action == "delete" else None
    return swept or effect.target


def _change_account(state: RoutineState, effect: RecordEffect, target: Target) -> None:
    """A user's language, role or password is a part of that user's login."""
    parts = {
        word: value
        for name, value in target.fields.items()
        for word in name.split()[:1]
        if word in lexicon("account-part")
    }
    if parts and effect.phase != "setup":
        effect.login, effect.target = user(target.key), state.target("setting", Address(), **parts)


def client_effect(call: ClientCall) -> RecordEffect:
    words, name = words_in(call.method), f"{call.holder}.{call.method}".lstrip(".")
    effect = RecordEffect(
        action="update", channel="call", host=call.service, collection=name, detail=call.args
    )
    if has_word(words, "reset", "client-remove"):
        effect.action = "delete"
    elif has_word(words[:1], "client-read"):
        effect.action = "read"
    elif has_word(words, "client-create"):
        effect.action = "create"
    effect.may_fail = call.may_fail
    return call.place(effect)


def command_effect(state: RoutineState, command: Command) -> RecordEffect:
    """A script that is named for resetting the database empties it."""
    effect = command.place(
        RecordEffect(action="update", channel="call", host=PROGRAM, collection=command.line)
    )
    words = set(words_in(command.line)) if isinstance(command.line, str) else set()
    if words & lexicon("database") and words & lexicon("empty-database") and not command.keeps_running:
        effect.action, effect.target = "delete", state.target("list", Address())
        effect.basis, effect.evidence = "inferred", "the name of the command"
    state.sessions.has_own_backend |= command.keeps_running
    return effect
