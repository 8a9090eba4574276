"""What code does with the answers of a backend or a page."""

from __future__ import annotations

from functools import lru_cache

from pwlint.catalog.assertions import OBSERVERS, Assertion
from pwlint.catalog.registry import Invocation
from pwlint.interpreter.convert import count_of, settled, to_term
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.members import any_item
from pwlint.interpreter.values import Arr, Foreign, Value
from pwlint.summary.effects import NOWHERE
from pwlint.summary.events import AnswerCheck, Exchange
from pwlint.summary.terms import Op, Term, holes, operation, operations
from pwlint.summary.words import has_word, names_a_token, words_in, words_of

_BY_POSITION = frozenset({"at", "pop", "shift", "0"})
_SIZES = frozenset({"length", "total", "count"})
_FIRST_ERROR_STATUS = 400
_STATUSES = {
    "ok": 200,
    "created": 201,
    "nocontent": 204,
    "badrequest": 400,
    "unauthorized": 401,
    "paymentrequired": 402,
    "forbidden": 403,
    "notfound": 404,
    "methodnotallowed": 405,
    "conflict": 409,
    "gone": 410,
    "preconditionfailed": 412,
    "unsupportedmediatype": 415,
    "unprocessableentity": 422,
    "unprocessablecontent": 422,
    "locked": 423,
    "toomanyrequests": 429,
    "internalservererror": 500,
}
_ERROR_NAMES = tuple(name for name, status in _STATUSES.items() if status >= _FIRST_ERROR_STATUS)


def exchange(
    c: Invocation, event: Exchange, answer: Foreign, name: Term = None, *, is_lookup: bool = False
) -> Value:
    """The answer to a lookup by a fixed key is the same in every test."""
    answer.source = None
    event.answer = to_term(c.m, answer)
    answer.source = operation("lookup", [event.answer]) if is_lookup else event.answer
    return c.pending_promise(answer, c.note(event, name))


def note_member(m: Machine, member: Foreign) -> None:
    mark_part(member)
    if _key_says(member.key, "token", only_last=True):
        body = next((step for step in member.lineage() if step.args is not None), None)
        if body and body.key == "json" and _is_token(m, member, body):
            member.mark = "token"


@lru_cache(maxsize=4096)
def _key_says(key: str, meaning: str, *, only_last: bool) -> bool:
    return has_word(words_in(key)[-1 if only_last else 0 :], meaning)


def _is_token(m: Machine, member: Foreign, body: Foreign) -> bool:
    """A field that is only called `token` is a credential in the answer to a sign-in."""
    if member.key.lower() != "token":
        return names_a_token(member.key)
    urls = (to_term(m, source.args[0], depth=0) for source in body.lineage() if source.args)
    return any(has_word(words_of(url), "authenticate", "sign-in") for url in urls)


def mark_part(part: Foreign) -> None:
    """Notes on a member of an answer that it is a length, an item taken by position, or no record."""
    if part.source is None:
        return
    if part.key in _BY_POSITION or part.key in _SIZES:
        part.source = operation("length" if part.key in _SIZES else "position", [part.source])
    elif part.args is None and _key_says(part.key, "beside-records", only_last=False):
        part.source = operation("beside", [part.source])


def found_item(m: Machine, matches: Arr) -> Value:
    """What `find` gives. In an answer, a search for one value finds the record with that key."""
    item, (regions, candidate) = any_item(m, matches), matches.maybes[-1]
    if type(item) is Foreign and type(candidate) is Foreign and candidate.source is not None and regions:
        test, listed = regions[-1].condition, set(holes(candidate.source))
        sides = test.args if isinstance(test, Op) and test.name == "==" else ()
        wanted = [side for side in sides if listed.isdisjoint(holes(side))]
        if len(wanted) == 1:
            item.source = operation("found", [candidate.source, wanted[0]])
    return item


def note_status_test(m: Machine, value: Foreign, status: Value) -> None:
    """Code that looks for an error status is ready for a refusal."""
    if isinstance(status, int) and _FIRST_ERROR_STATUS < status < 500 and value.source is not None:
        m.record(AnswerCheck(subject=value.source), NOWHERE)


def status_named(name: str) -> int | None:
    """Packages name their constants as the standard does, as `NOT_FOUND` or `NotFound`."""
    return _STATUSES.get(name.replace("_", "").lower())


def _is_error_status(status: Value) -> bool:
    if type(status) is Foreign and status.package and status.args is None:
        status = status_named(status.key)
    return isinstance(status, int) and status >= _FIRST_ERROR_STATUS


def _observe(c: Invocation, assertion: Assertion) -> None:
    subject, matcher, expected, is_negated = assertion
    if type(subject) is Foreign and subject.source is None:
        return
    if isinstance(subject, Arr) and matcher == "toHaveLength":
        subject = (
            count_of(subject) if len(subject.maybes) == 1 and len(subject.maybes[0].regions) == 1 else None
        )
    elif isinstance(subject, Arr) and expected:
        expected, subject = subject.values(), expected[0]
    subject = settled(subject)
    if isinstance(subject, Op) and any(operations(subject, "from")):
        term: Term = subject
    elif isinstance(subject, Foreign) and subject.source is not None:
        term = to_term(c.m, subject)
    else:
        return
    is_verdict = matcher == "toBeOK" or (isinstance(subject, Foreign) and subject.key in ("ok", "status"))
    is_error = any(map(_is_error_status, expected))
    if matcher in c.m.sites.matchers and (is_error or matcher.lower().endswith(_ERROR_NAMES)):
        is_verdict = is_error = True  # The project's own, as in `toHaveStatus(403)` or `toBeForbidden()`.
    expects_refusal = matcher == "toBeFalsy" or any(value is False for value in expected)
    if is_error and not matcher.startswith("toBeLess"):
        expects_refusal = True
    is_rejection = is_negated and matcher.startswith("toThrow")
    if is_rejection or (is_verdict and expects_refusal != is_negated):
        c.note(AnswerCheck(subject=term))
    elif not is_verdict:
        value = to_term(c.m, expected[0], depth=2) if expected else None
        c.note(AnswerCheck(subject=term, matcher=matcher, expected=value, is_negated=is_negated))


OBSERVERS.append(_observe)
