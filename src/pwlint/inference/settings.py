"""Which requests change or read something that there is one of: a part of a login, or a setting."""

from __future__ import annotations

from msgspec.structs import replace

from pwlint.inference.addresses import Address
from pwlint.inference.state import RoutineState
from pwlint.summary.effects import RecordEffect, Target
from pwlint.summary.terms import Term
from pwlint.summary.words import has_word, lexicon, words_in, words_of


def login_part(state: RoutineState, part: str) -> Target | None:
    """Its session, its password or its cart."""
    return state.target("setting", Address(part=part), **{part: None})


def setting_fields(fields: dict[str, Term]) -> dict[str, Term]:
    """`{key: 'locale', value: 'de'}` sets the same as `{locale: 'de'}`."""
    name = next((fields[key] for key in lexicon("setting-name") if isinstance(fields.get(key), str)), None)
    if isinstance(name, str) and "value" in fields:
        fields = {name: fields["value"]}
    return {" ".join(words_in(key)): value for key, value in fields.items() if words_in(key)}


def changed_setting(
    state: RoutineState, effect: RecordEffect, address: Address, fields: dict[str, Term], is_explicit: bool
) -> Target | None:
    """`is_explicit` says that the method itself shows a change, as PUT does and POST does not."""
    words = set(words_of(effect.collection))
    if (
        address.key is not None
        or address.parents
        or has_word(words, "for-anyone")
        or address.verb in lexicon("ask")
    ):
        return None
    if has_word(words, "sign-out") or (effect.action == "delete" and "session" in words):
        return login_part(state, "session")
    if has_word(words, "cart"):
        return login_part(state, "cart")
    if "password" in words:
        return login_part(state, "password")
    if address.is_plural or not (address.area or (is_explicit and address.noun)):
        return None
    if not is_explicit and not has_word(words, "setting", "preference", "account-part", "own"):
        return None
    named = setting_fields(fields)
    if not address.area and has_word(words, "account-part") and "workspace" not in words:
        address = replace(address, area="login")
    return state.target("setting", address, **named)
