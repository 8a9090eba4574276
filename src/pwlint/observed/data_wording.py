"""Says what a suspect did to application data, and when."""

from __future__ import annotations

from pwlint.inference.identities import identity_of
from pwlint.observed.suspects import Evidence, Suspect, duration, overlap, timing
from pwlint.observed.timeline import TimedAccess
from pwlint.observed.traffic import is_write
from pwlint.source import BASES
from pwlint.summary.terms import describe
from pwlint.summary.urls import joined, segments_of


def suspect_of(change: TimedAccess, use: TimedAccess, strength: int) -> Suspect:
    is_at_once = overlap(change.by.attempt, use.by.attempt)
    if change.is_timed and use.is_timed:
        when = f"{duration(use.start - change.end)} before" if change.end < use.start else "while"
        message = f"it {_deed(change)}, {when} this test {_use(use)}"
        message += "" if is_at_once else "; it had ended, and its change stayed"
    else:
        message = (
            f"it {_deed(change)}, and this test {_use(use)}; {timing(change.by.attempt, use.by.attempt)}"
        )
        message += (
            ", and the run does not show which came first" if is_at_once else ", and no clean-up was found"
        )
    return Suspect(
        by=change.by,
        resource=_resource(change, use),
        basis=max(change.basis, use.basis, key=BASES.index),
        message=message,
        strength=strength,
        relation="race" if is_at_once else "leftover",
        time=change.start,
        change=_evidence(change, _deed(change)),
        use=_evidence(use, _use(use)),
    )


def _evidence(use: TimedAccess, message: str) -> Evidence:
    action = use.request.action if use.request else None
    if source := use.by.calls.get(action) if action else None:
        return Evidence((source.call.site, *reversed(source.call.chain)), message)
    if use.request:
        return Evidence(action.stack if action else (), message)
    return Evidence((use.effect.site, *reversed(use.effect.chain)), message)


def _resource(change: TimedAccess, use: TimedAccess) -> str:
    """By its address, where a request shows one."""
    shown = change if change.target.extent == "setting" else use
    if shown.request:
        return shown.request.path
    if shown.effect.channel == "http":
        return describe(joined(segments_of(shown.effect.collection)))
    return _name(shown).replace("`", "")


def _name(use: TimedAccess) -> str:
    target = use.target
    if target.extent == "setting":
        return f"the setting `{name}`" if (name := next(iter(target.fields), target.noun)) else "the settings"
    if target.extent == "member":
        return f"the {target.noun} `{use.key}`" if use.key else f"one {target.noun}"
    return f"the {target.noun} list" if target.noun else "all data"


def _request(use: TimedAccess) -> str:
    assert use.request
    query = "?…" if use.request.query_names and is_write(use.effect) else ""
    return f"`{use.request.method} {use.request.path}{query}`"


def _deed(change: TimedAccess) -> str:
    if change.request:
        return (
            f"sent {_request(change)}" if change.is_timed else f"sends {_request(change)} in another attempt"
        )
    if change.is_sweep:
        return f"{'deletes from' if change.target.extent == 'matching' else 'empties'} {_name(change)}"
    names = identity_of(change.target.fields) if change.effect.action == "create" else {}
    if name := next((name for name in names.values() if isinstance(name, str)), None):
        return f"creates the {change.target.noun} `{name}`"
    verb = {"create": "adds to", "delete": "deletes"}.get(change.effect.action, "changes")
    return f"{verb} {_name(change)}"


def _use(use: TimedAccess) -> str:
    if use.request and use.is_refused:
        return f"got {use.request.status} for {_request(use)}"
    if use.request and use.is_timed:
        return f"{'read' if not is_write(use.effect) else 'sent'} {_request(use)}"
    if use.request:
        return f"{'reads' if not is_write(use.effect) else 'sends'} {_request(use)} in another attempt"
    return _deed(use) if is_write(use.effect) else f"reads {_name(use)}"
