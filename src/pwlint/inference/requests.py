"""What an HTTP or GraphQL request does to application data."""

from __future__ import annotations

import re

from msgspec.structs import replace

from pwlint.inference.addresses import OWN, Address, noun_in, read_address
from pwlint.inference.declared import declare_request
from pwlint.inference.identities import identity_of, is_reset, names_in, parent_of, record_fields
from pwlint.inference.sessions import user
from pwlint.inference.settings import changed_setting, setting_fields
from pwlint.inference.state import RoutineState
from pwlint.inference.sweeps import pattern_of, swept_list
from pwlint.summary.effects import RecordAction, RecordEffect, Target
from pwlint.summary.events import Request
from pwlint.summary.paths import basename, dirname, extname
from pwlint.summary.services import MAILBOX, is_mailbox
from pwlint.summary.sql import wildcard_pattern
from pwlint.summary.terms import Op, Term, concat, fields_of, kinds, literals, operation
from pwlint.summary.urls import query_values, segments_of, split_url
from pwlint.summary.words import has_word, lexicon, words_in, words_of

_MUTATION = re.compile(r"\bmutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)")
_INLINE_FIELD = re.compile(r'(\w+)\s*:\s*"([^"]*)"')
_ACTIONS: dict[str, RecordAction] = {"put": "replace", "patch": "update", "delete": "delete"}
_SWITCHES = ("true", "false")
_FILE_ENDINGS = (".csv", ".jpg", ".json", ".pdf", ".png", ".txt", ".xml", ".zip")
_NAME_AN_UPLOAD = ("parallelIndex", "workerIndex", "attachmentName", "attachmentPath")


def _document(payload: Term) -> str:
    document = "".join(literals(fields_of(payload).get("query")))
    return document if "{" in document else ""


def sent_fields(payload: Term) -> dict[str, Term]:
    if document := _document(payload):
        return {**dict(_INLINE_FIELD.findall(document)), **record_fields(fields_of(payload).get("variables"))}
    return record_fields(payload)


def uploaded_name(path: Term) -> Term:
    last = basename(path)
    return last if not kinds(last).isdisjoint(_NAME_AN_UPLOAD) or extname(last) in _FILE_ENDINGS else None


def follow_request(state: RoutineState, request: Request) -> RecordEffect:
    effect = request.place(_effect_of(request))
    effect.may_fail, effect.login = request.may_fail, _sender(state, request)
    fields = sent_fields(request.payload)
    # An account is global; anything else may belong to whoever the headers name.
    is_account = has_word(words_of(effect.collection)[-2:], "person")
    effect.parent = parent_of(fields, None if is_account else request.headers)
    if declare_request(state, request, effect, fields):
        return effect
    switched_on = " ".join(name for name, value in query_values(effect.collection).items() if value == "true")
    sounds_like_reset = is_reset(words_in(request.function)) or is_reset(words_in(switched_on))
    if request.verb != "get" and effect.action != "delete" and sounds_like_reset:
        # It only sounds like a removal, which can excuse a test and not accuse it.
        state.add(request.place(RecordEffect(action="delete", channel="call")))
    if effect.action == "create" and "name" in fields and "password" not in fields and not is_account:
        effect.identity.pop("email", None)  # That of a contact.
    if effect.action == "create" and not is_account and has_word(fields, "other-system"):
        effect.identity.pop("username", None)
    if effect.action == "login":
        name = next(iter(effect.identity.values()), None)
        effect.login = user(OWN if name is None else name)
        state.sessions.change(request, request.client, effect.login, effect)
        return effect
    if effect.login == state.sessions.login(request.client):
        state.sessions.use(request.client)
    else:
        state.sessions.use_token(effect.login, effect.site)
    if effect.channel == "http":
        address = read_address(split_url(request.url, request.base)[1])
        effect.target = request_target(state, effect, request.verb, address, fields)
    elif effect.action == "create":
        effect.target = state.target(
            "list", Address(noun_in(words_of(effect.collection))), **names_in(fields)
        )
    elif effect.action != "read":
        effect.target = _mutated_record(state, effect, fields) or changed_setting(
            state, effect, read_address(effect.collection), fields, is_explicit=False
        )
    if effect.action == "create" and has_word(words_of(effect.collection), "sign-up") and effect.identity:
        state.sessions.change(request, request.client, user(next(iter(effect.identity.values()))))
    elif effect.target and "session" in effect.target.fields:
        state.sessions.change(request, request.client, None)
    return effect


def _mutated_record(state: RoutineState, mutation: RecordEffect, fields: dict[str, Term]) -> Target | None:
    """From `updateOrder` or `orderDelete` with an id."""
    words, verbs = words_of(mutation.collection), ("change", "remove", "set-state")
    key = next((value for name, value in fields.items() if name.lower() in lexicon("record-id")), None)
    noun = noun_in(word for word in words if word not in lexicon(*verbs))
    if key is None or not noun or not has_word(words, *verbs) or has_word(words, "account-part", "setting"):
        return None
    return state.target("member", Address(noun, key), **setting_fields(fields))


def _sender(state: RoutineState, request: Request) -> Term:
    headers = fields_of(request.headers)
    given = [
        value for name, value in headers.items() if kinds(value) or has_word(words_in(name), "credential")
    ]
    if not given and (headers or not kinds(request.headers)):
        return state.sessions.login(request.client)
    token = operation("token", given or [request.headers])
    signed_in = [effect.login for effect in state.answers.behind(token) if effect.action == "login"]
    return signed_in[0] if len(signed_in) == len(given) == 1 else token


def request_target(
    state: RoutineState, effect: RecordEffect, verb: str, address: Address, fields: dict[str, Term]
) -> Target | None:
    """The data that the effect of a request with this method is about."""
    if is_mailbox(effect.host):
        is_one = address.key is not None and not has_word(words_of(address.key), "newest")
        return state.target("list", Address(MAILBOX)) if effect.action == "read" and not is_one else None
    if effect.action == "read" or (verb == "post" and address.verb in lexicon("ask")):
        effect.action = "read"
        is_setting = address.key is None and not address.is_plural and address.noun
        return state.target("setting" if is_setting else "list" if address.key is None else "member", address)
    if address.verb in lexicon("several") and (fields or effect.detail is not None):
        return None
    is_to_list = verb == "post" and address.is_list and not address.verb
    if is_to_list and effect.action == "update" and not _is_an_instruction(fields):
        # A comment or an order is a record too, though no field of it is a key.
        effect.action, effect.identity = "create", {}
    if effect.action == "create" and (address.is_list or has_word(words_of(effect.collection), "sign-up")):
        return state.target("list", address, **names_in(fields))
    if effect.action == "delete" and address.key is None:
        if has_word(words_of(effect.collection), "cart", "session-end"):
            return changed_setting(state, effect, address, fields, is_explicit=True)
        return _removed(state, effect, address, fields)
    named = {key: value for key, value in fields.items() if key.lower() in lexicon("record-id")}
    named |= {key: value for key, value in query_values(effect.collection).items() if value not in _SWITCHES}
    if address.key is None and named:
        address = replace(address, key=next(iter(named.values())))
    if address.key is None:
        is_own = parent_of(fields) is not None and not address.area
        return None if is_own else changed_setting(state, effect, address, fields, is_explicit=verb != "post")
    if verb == "post" and not has_word(
        words_in(address.part) or [address.verb], "set-state", "change", "reset", "cancel-record"
    ):
        return None
    target = state.target("member", address, **setting_fields(fields))
    if effect.action == "delete":
        effect.target = target
        return swept_list(effect, address.key, state.answers) or target
    return target


def _removed(
    state: RoutineState, effect: RecordEffect, address: Address, fields: dict[str, Term]
) -> Target | None:
    asked = {**query_values(effect.collection), **fields}
    asked = {name: value for name, value in asked.items() if not _is_switch(value)}
    # Any other body, such as a list of ids, says which records are meant.
    if not asked and (
        effect.detail is None or (isinstance(effect.detail, Op) and effect.detail.name == "record")
    ):
        words = [word for word in address.noun.split() if word not in lexicon("everything")]
        if address.is_plural and words:
            return state.target("list", address)
        is_general = not words and has_word(words_of(effect.collection), "reset", "empty-all")
        # A stub on another port may have a reset of its own.
        is_elsewhere = "use" not in kinds(effect.host) and not has_word(
            words_of(effect.collection), "filler", "everything"
        )
        return state.target("list", replace(address, noun="")) if is_general and not is_elsewhere else None
    patterns = [_pattern_asked(name, value) for name, value in asked.items()]
    if len(patterns) == 1 and patterns[0]:
        named = address if address.is_plural else replace(address, noun="")
        return state.target("matching", replace(named, key=patterns[0]))
    return None


def _is_switch(value: Term) -> bool:
    return isinstance(value, bool) or value in ("true", "false")


def _pattern_asked(name: str, value: Term) -> Term:
    """From `prefix=qa-`, or from `name=qa-*`."""
    if has_word(words_in(name), "prefix"):
        return pattern_of("starts", value)
    return wildcard_pattern(value, "*%")


def _effect_of(request: Request) -> RecordEffect:
    (host, path), payload = split_url(request.url, request.base), request.payload
    words = next(filter(None, map(words_of, reversed(segments_of(path)))), [])
    action = _purpose_of_post(words) if request.verb == "post" else _ACTIONS.get(request.verb)
    action = action or ("delete" if is_reset(words) else "read")
    effect = RecordEffect(action=action, channel="http", host=host, collection=path, detail=payload)
    if document := _document(payload):
        mutation = _MUTATION.search(document)
        effect.channel, effect.collection = "graphql", mutation[1] if mutation else ""
        effect.action = _purpose_of_mutation(words_of(mutation[1])) if mutation else "read"
    fields = sent_fields(payload)
    effect.identity = identity_of(fields)
    if effect.action == "replace" and (name := uploaded_name(path)):
        effect.collection, effect.identity = dirname(path), {"key": name}
    if effect.action == "replace" and not effect.identity.keys() - {"name"}:
        effect.action = "update"
    if effect.action == "create" and effect.channel == "http":
        named = [value for key, value in fields.items() if key in lexicon("operation")]
        if _is_an_instruction(fields) or not words:
            effect.action = "create" if "create" in words_of(concat(named)) else "update"
    return effect


def _is_an_instruction(fields: dict[str, Term]) -> bool:
    """A body such as `{enabled: true}` or `{action: 'archive'}` is no new record."""
    return has_word(fields, "operation") or (bool(fields) and fields.keys() <= lexicon("switch"))


def _purpose_of_post(words: list[str]) -> RecordAction:
    """From a path's last segment or a mutation's name."""
    if is_reset(words):
        return "delete"
    if has_word(words, "sign-up"):
        return "create"
    if has_word(words, "sign-in", "authenticate"):
        return "login"
    return "update" if "create" not in words and has_word(words, "action", "ask", "sign-out") else "create"


def _purpose_of_mutation(words: list[str]) -> RecordAction:
    adds_account = words[:1] == ["add"] and has_word(words, "person")
    if (purpose := _purpose_of_post(words)) != "create" and not adds_account:
        return purpose
    if "token" in words:
        return "login"
    return "create" if adds_account or has_word(words, "create", "sign-up") else "update"
