"""The parts of a URL, as terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from pwlint.summary.terms import Term, concat, filled, marked, pieces

_ORIGIN = re.compile(r"[a-z]+://[^/]*")


def split_url(url: Term, base: Term = None) -> tuple[Term, Term]:
    """The host, which is `base` for a relative address, and the path with its query."""
    parts = pieces(url)
    if type(parts[0]) is str and not _ORIGIN.match(parts[0]):
        return base, url
    for index, part in enumerate(parts):
        if type(part) is str:
            origin = _ORIGIN.match(part)
            if (cut := part.find("/", origin.end() if origin else 0)) >= 0:
                return concat([*parts[:index], part[:cut]]), concat([part[cut:], *parts[index + 1 :]])
    return base if url is None else url, ""


@lru_cache(maxsize=4096)
def segments_of(path: Term) -> tuple[Term, ...]:
    """What stands between the slashes, up to the query."""
    segments: list[Term] = [""]
    for part in pieces(path):
        first, *rest = part.partition("?")[0].split("/") if isinstance(part, str) else (part,)
        segments[-1:] = [concat([segments[-1], first]), *rest]
        if isinstance(part, str) and "?" in part:
            break
    return tuple(segments)


def has_query(path: Term) -> bool:
    return "?" in written_text(path)


def query_values(path: Term) -> dict[str, Term]:
    """The parameters after the `?`."""
    if not has_query(path):
        return {}
    pairs = (pair.partition("=") for pair in marked(path).partition("?")[2].split("&") if pair)
    return {name: filled(value or name, pieces(path)) for name, _, value in pairs}


def joined(segments: Sequence[Term]) -> Term:
    return concat([part for segment in segments for part in ("/", segment)][1:])


def last_segment(path: Term) -> Term:
    return next(filter(None, reversed(segments_of(path))), "")


def without_ids(path: Term) -> Term:
    """The path of the collection that a record's path lies in. None if it ends in no id."""
    segments = segments_of(path)
    ends = (
        index
        for index, part in enumerate(segments, 1)
        if isinstance(part, str) and part and not part.isdecimal()
    )
    end = max(ends, default=1)
    return joined(segments[:end]) if any(segments[end:]) else None


def written_text(term: Term) -> str:
    """Its text, with a null character for each part that is not known."""
    if type(term) is str:
        return term
    return "".join([part if type(part) is str else "\0" for part in pieces(term)])
