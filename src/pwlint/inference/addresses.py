"""What a path says about the data behind it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from pwlint.summary.terms import Hole, Term, operation
from pwlint.summary.urls import segments_of
from pwlint.summary.words import has_word, is_plural, lexicon, words_in

Area: TypeAlias = Literal["", "login", "settings", "application"]
"""Whose settings lie there. Plain `settings` may be the login's or everyone's."""

OWN = Hole("unknown", "attempt")
"""Stands for a key or a parent that is the test's own, or that cannot be told."""

_VERSION = re.compile(r"v\d+|#!?|")
_EXTENSION = re.compile(r"\.(?:html?|php|aspx?|jsp|json)$")


class Address(Struct, frozen=True):
    """`/projects/7/tasks/3/notes/new` is a new note, within project 7 and task 3.

    `under` holds the fixed words before the noun. `part` is what follows a key, or names a setting.
    `verb` is a last word that says what to do there, such as `new`.
    """

    noun: str = ""
    key: Term = None
    parents: tuple[Term, ...] = ()
    under: str = ""
    part: str = ""
    verb: str = ""
    area: Area = ""
    is_plural: bool = False

    @property
    def is_list(self) -> bool:
        return self.is_plural and self.key is None

    @property
    def scope(self) -> Term:
        return operation("parents", self.parents) if self.parents else None

    def within(self, noun: str) -> Address:
        """The list of that noun on this page, which may be the page's own list or lie inside its record."""
        if not noun or are_same_noun(noun, self.noun):
            return self
        parents = self.parents if self.key is None else (*self.parents, self.key)
        return Address(noun, parents=parents, under=self.under, area=self.area, is_plural=True)


def noun_in(words: Iterable[str]) -> str:
    """One spelling for a table, a path's segment and a control's label."""
    kept = ("user" if word in lexicon("user") else word for word in words if word not in lexicon("filler"))
    return " ".join(word for word in kept if word not in lexicon("reset"))


def head_of(noun: str) -> str:
    return noun.rpartition(" ")[2]


def are_same_noun(one: str, other: str) -> bool:
    """`category` is the same as `budget category`, which is not the same as `work category`."""
    return bool(one and other) and (f" {one}".endswith(f" {other}") or f" {other}".endswith(f" {one}"))


@lru_cache(maxsize=4096)
def area_of(words: tuple[str, ...]) -> Area:
    said = set(words)
    if has_word(said, "setting", "preference") and has_word(said, "whole-site"):
        return "application"
    if has_word(said, "own", "preference"):
        return "login"
    return "settings" if has_word(said, "setting") else "application" if "admin" in said else ""


@lru_cache(maxsize=4096)
def read_address(path: Term) -> Address:
    found, before_key = Address(), list[str]()
    for segment in segments_of(path):
        if isinstance(segment, str):
            segment = _EXTENSION.sub("", segment)
            if _VERSION.fullmatch(segment):
                continue
        if not isinstance(segment, str) or _is_key(segment, found):
            parents = found.parents if found.key is None else (*found.parents, found.key)
            found = replace(found, key=segment, parents=parents, part="", verb="")
            continue
        words = words_in(segment)
        if found.key is None and not found.parents:
            before_key += words
        found = entered(found, words, is_plural(segment))
    area = area_of(tuple(before_key))
    return replace(found, area=area) if area else found


@lru_cache(maxsize=4096)
def entered(address: Address, words: tuple[str, ...], names_many: bool) -> Address:
    """The address one fixed segment further."""
    if (
        len(words) == 1
        and not names_many
        and has_word(words, "open-new", "open-existing", "ask", "reset", "several")
    ):
        return replace(address, verb=words[0])
    is_area = has_word(words, "setting", "preference")
    if address.key is not None and (is_area or not names_many):
        return replace(address, part=" ".join(words), verb="")
    if not (noun := noun_in(words)) or words == ("admin",):
        return address
    parents = address.parents if address.key is None else (*address.parents, address.key)
    under = (
        address.under if address.is_plural or address.key is not None else f"{address.under} {address.noun}"
    )
    named = [word for word in words if word not in lexicon("setting", "preference", "own", "whole-site")]
    part = "" if address.key is not None or address.noun == "user" else address.part
    is_area |= has_word(words[-1:], "group-of-settings") and has_word(
        address.noun.split(), "setting", "preference"
    )
    return Address(
        noun,
        parents=parents,
        under=under.strip(),
        part=" ".join([*part.split(), *noun_in(named).split()]),
        verb="new" if has_word((words[0], words[-1]), "open-new") else "",
        area=address.area,
        is_plural=names_many and not is_area,
    )


def _is_key(segment: str, before: Address) -> bool:
    if re.search(r"\d|@", segment):
        return not re.fullmatch(r"2fa|i18n|oauth2|e2e", segment)
    meanings = "open-new open-existing ask reset several own setting preference account-part sign-up sign-in"
    words = words_in(segment)
    is_keyword = has_word(words, *meanings.split(), "sign-out") and (len(words) == 1 or words[0] != "new")
    return before.is_list and not is_keyword and not is_plural(segment) and not before.verb
