"""Which fields of a record may be unique keys, and what a path or a label says of its purpose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from pwlint.summary.effects import RecordEffect
from pwlint.summary.terms import Hole, Op, Term, fields_of, is_fresh, operation
from pwlint.summary.words import has_word, lexicon

_LONGEST_NAME = 200


def is_reset(words: Sequence[str]) -> bool:
    return has_word(words, "reset") and "password" not in words


@lru_cache(maxsize=4096)
def _plain(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())


@lru_cache(maxsize=4096)
def _bears_on_identity(key: str) -> bool:
    return may_identify(key) or _plain(key) == "password" or _plain(key) in lexicon("message")


def may_identify(key: object) -> bool:
    return _plain(str(key)) in lexicon("key", "email", "username") or _plain(str(key)) == "name"


def record_fields(payload: Term) -> dict[str, Term]:
    """The record's own fields, taken out of `{user: {...}}` and its like."""
    while isinstance(payload, Op) and payload.name in ("json", "some"):
        payload = payload.args[-1]
    fields, wrappers = fields_of(payload), lexicon("wrapper")
    for key, value in fields.items():
        if (len(fields) == 1 or key in wrappers) and fields_of(value):
            return {**{other: fields[other] for other in fields if other != key}, **record_fields(value)}
    return fields


def identity_of(fields: dict[str, Term]) -> dict[str, Term]:
    """An email beside a stronger key or a message is a way to reach the owner, and no key itself."""
    scalars = {
        _plain(key): value
        for key, value in fields.items()
        if _bears_on_identity(key) and value not in (None, "")
        if not (type(value) is Op and value.name in ("record", "list", "some"))
    }
    if not scalars:
        return {}
    identity: dict[str, Term] = {key: value for key, value in scalars.items() if key in lexicon("key")}
    is_account = "password" in scalars
    is_contact = has_word(identity, "key") or has_word(scalars, "message")
    for key, value in scalars.items():
        if key in lexicon("email", "username") and (is_account or not is_contact):
            identity["email" if key in lexicon("email") else "username"] = value
    if "name" in scalars and not identity:
        identity["name"] = scalars["name"]
    return identity


def names_in(fields: dict[str, Term]) -> dict[str, Term]:
    """The fields of a new record by which it may be found again."""
    return {
        key: value
        for key, value in fields.items()
        if _plain(key) != "password" and not is_reference(key) and not fields_of(value)
        if (isinstance(value, str) and len(value) <= _LONGEST_NAME) or isinstance(value, (Hole, Op))
        if not (isinstance(value, Op) and value.name in ("record", "list", "some"))
    }


@lru_cache(maxsize=4096)
def is_reference(key: str) -> bool:
    return bool(re.search(r"[a-z](Id|ID|_id)s?$", key)) and _plain(key) not in lexicon("key")


def parent_of(fields: dict[str, Term], *more: Term) -> Term:
    """The other records that this one refers to, within which its key may be unique."""
    references = [
        value for key, value in fields.items() if is_reference(key) or "connect" in fields_of(value)
    ]
    parts = [part for part in (*references, *more) if part is not None]
    return operation("parents", parts) if parts else None


def is_isolated(effect: RecordEffect) -> bool:
    """Whether it concerns only data of its own attempt.

    A deletion may be a clean-up, and a login says whose test it is.
    """
    if effect.action in ("read", "update"):
        return is_fresh(effect.collection) or (effect.action == "read" and is_fresh(effect.detail))
    if effect.action in ("delete", "login"):
        return False
    if effect.channel == "http" and not is_fresh(effect.parent):
        # Whatever it is called, it changes the length and the order of a list that others may read.
        return is_fresh(effect.collection)
    return (
        is_fresh(effect.parent) or is_fresh(effect.collection) or all(map(is_fresh, effect.identity.values()))
    )
