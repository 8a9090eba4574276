"""Removals that reach more than one record, and which records they reach."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pwlint.inference.answers import Answers
from pwlint.summary.effects import RecordEffect, Region, Target
from pwlint.summary.terms import Op, Term, fields_of, holes, is_known, kinds, literals, operation
from pwlint.summary.urls import query_values
from pwlint.summary.words import has_word, words_in

_TEXT_TESTS = {".startsWith": "starts", ".endsWith": "ends", ".includes": "contains"}
_TEXT_TESTS |= {".str.startswith": "starts", ".str.endswith": "ends"}
_PLAIN_PATTERN = re.compile(r"(\^?)((?:[\w @:-]|\\\W)+)(?![*?|])[^|]*")
_USUAL_PAGE_SIZES = (10, 20, 25, 50, 100)
_ANY = Op("any", ())


def pattern_of(test: str, text: Term) -> Op:
    """The key of the records whose name `starts` with, `ends` with or `contains` the text."""
    return operation(test, [text])


def regex_pattern(regex: Term) -> Op | None:
    """What a regular expression matches, if it begins with plain text."""
    source = regex.args[0] if isinstance(regex, Op) and regex.name == "regex" else regex
    plain = _PLAIN_PATTERN.fullmatch(source) if isinstance(source, str) else None
    return pattern_of("starts" if plain[1] else "contains", plain[2].replace("\\", "")) if plain else None


def swept_list(effect: RecordEffect, key: Term, answers: Answers) -> Target | None:
    """What a removal reaches that runs for each item of a listing. None if that cannot be told."""
    for index, loop in enumerate(effect.regions):
        listing = next(answers.behind(loop.condition), None) if loop.kind == "loop" else None
        if (
            not listing
            or listing.action != "read"
            or not any(listing is other for other in answers.behind(key))
        ):
            continue
        if not listing.target or not effect.target or listing.target.extent == "member":
            return None
        selectors: list[Op | None] = []
        for region in effect.regions[index + 1 :]:
            if region.kind != "branch":
                continue
            if _is_decided_in(loop, region.condition, answers):
                return None
            if any(listing is other for other in answers.behind(region.condition)):
                selectors += _selectors(region.condition, loop.condition)
        selectors = [selector for selector in selectors if selector != _ANY] or _asked_for(listing)
        if not all(selectors):
            return None
        target = replace(effect.target, extent="list", key=None, scope=listing.target.scope, part="")
        if not selectors:
            return target
        first = selectors[0]
        assert first is not None
        if first.name == "equals":
            return replace(target, extent="member", key=first.args[0])
        return replace(target, extent="matching", key=first)
    return None


def _is_decided_in(loop: Region, condition: Term, answers: Answers) -> bool:
    """Whether each pass asks a call out of view, which may well choose by the item."""
    if isinstance(condition, Op) and condition.name == "and":
        return any(_is_decided_in(loop, part, answers) for part in condition.args)
    is_own = any(hole.kind == "unknown" and hole.serial > loop.serial for hole in holes(condition))
    return is_own and not any(answers.behind(condition))


def _asked_for(listing: RecordEffect) -> list[Op | None]:
    """The conditions that the listing itself has."""
    assert listing.target
    if listing.target.extent == "matching" and isinstance(listing.target.key, Op):
        return [listing.target.key]
    if not is_narrowed(listing):
        return []
    asked = [pair for pair in asked_of(listing).items() if not has_word(words_in(pair[0]), "paging")]
    is_search = len(asked) == 1 and has_word(words_in(asked[0][0]), "search-text")
    return [pattern_of("contains", asked[0][1]) if is_search else None]


def is_narrowed(listing: RecordEffect) -> bool:
    """Whether a request asks for some of the records, and not only for an order or a page size."""
    asked = asked_of(listing)
    return (listing.detail is not None and not isinstance(listing.detail, Op)) or any(
        (literals(value) or not is_known(value) or isinstance(value, (int, float)))
        and not has_word(words_in(name), "paging")
        for name, value in asked.items()
    )


def may_fill_a_page(count: Term, asked: dict[str, Term]) -> bool:
    """A full page of a longer list keeps its length, whatever other tests add."""
    sizes = [str(value) for name, value in asked.items() if has_word(words_in(name), "page-size")]
    return str(count) in sizes if sizes else count in _USUAL_PAGE_SIZES


def asked_of(listing: RecordEffect) -> dict[str, Term]:
    """The parameters of a request, from its address and its body."""
    return {**query_values(listing.collection), **fields_of(listing.detail)}


def _either(selectors: list[Op | None]) -> Op | None:
    """From `a || b`, where each is a pattern or again a choice of patterns."""
    choices: list[Term] = []
    for selector in selectors:
        if selector is None or selector.name not in ("either", *_TEXT_TESTS.values()):
            return None
        choices += selector.args if selector.name == "either" else [selector]
    return operation("either", choices) if len(selectors) == 2 else None


def _selectors(condition: Term, items: Term) -> Iterator[Op | None]:
    """None for a test that cannot be followed."""
    listed = set(holes(items))

    def is_item(term: Term) -> bool:
        return not listed.isdisjoint(holes(term))

    match condition:
        case Op("and", parts):
            for part in filter(is_item, parts):
                yield from _selectors(part, items)
        case Op("!", (Op("!", (inner,)),)) | Op("?", (Op("from" | "get"), inner, _)) if is_item(inner):
            yield from _selectors(inner, items)
        case Op("?", (_, None, inner)) if is_item(inner):
            yield from _selectors(inner, items)
        case Op("?", (one, same, other)) if one == same:
            yield _either([*_selectors(one, items), *_selectors(other, items)])
        case Op(name, (subject, text)) if name in _TEXT_TESTS and is_item(subject) and not is_item(text):
            yield pattern_of(_TEXT_TESTS[name], text)
        case Op(".test", (pattern, _)) | Op(".match", (_, pattern)):
            yield regex_pattern(pattern)
        case Op("==", (one, other)) if is_item(one) != is_item(other):
            yield operation("equals", [other if is_item(one) else one])
        case Op("!=", (one, other)) | Op("!", (Op("==" | ".includes", (one, other)),)):
            # It spares what was there from the start, unless it compares with an earlier listing.
            yield None if "unknown" in kinds(other if is_item(one) else one) else _ANY
        case Op("from" | "get") | Op("!", (Op("from" | "get"),)):
            yield _ANY
        case _:
            yield None
