"""The table's resources as an audit words them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from pwlint.api.wording import settings_behind, who
from pwlint.audit.surfaces import Judgement, Remark, Surface
from pwlint.audit.ways_out import way_out
from pwlint.audit.wording import code
from pwlint.conflicts.resources import Resource
from pwlint.schedule.barriers import Barrier
from pwlint.schedule.runner import Words
from pwlint.summary.terms import Term, describe
from pwlint.workspace.paths import common_path


class _Reason(NamedTuple):
    """`remedy` replaces the resource's own."""

    text: str
    question: str = ""
    remedy: str = ""


_CHANGES_UNSEEN = "What this changes is not visible in the source."
_THERE_UNSEEN = "What happens there is not visible in the source."
_RELIED_ON = "Does the reader depend on what is changed?"
_REASONS = {
    "used-at-once": _Reason("{who} can use it at the same time."),
    "overwritten": _Reason("{who} write it; only the last file survives."),
    "read-back": _Reason("{who} write it; one can read what another wrote."),
    "slot-reused": _Reason(
        "A worker writes it, and so does the one that replaces it after a failure.", remedy="by-process"
    ),
    "wiped": _Reason("It is deleted while another test or retry has files in it.", remedy="own-file"),
    "file-not-written": _Reason(
        "One test reads what another writes, and nothing makes the writer run first.", remedy="write-once"
    ),
    "variable-not-set": _Reason("One test needs what another sets, which may not have run."),
    "left-changed": _Reason("One test leaves it changed, and a later test of that worker reads it."),
    "no-later-reader": _Reason(
        "It stays changed in one worker's process, where no later test is seen to mind."
    ),
    "found-at-once": _Reason("{who} can find it free at once, before their programs listen on it."),
    "ranges-meet": _Reason("One worker's offset leads to a port that another server has.", remedy="port-gap"),
    "still-held": _Reason(
        "A program that one test killed can still hold it in the next.", remedy="await-exit"
    ),
    "deleted-while-read": _Reason("One test deletes it while another can be reading it.", remedy="own-file"),
    "bound-at-once": _Reason("{who} can listen on it at once."),
    "wraps-round": _Reason(
        "{worker_number} wraps round, so two live workers can share it.", remedy="by-slot"
    ),
    "past-the-pool": _Reason("{worker_number} grows with each new process, past the end of the pool."),
    "numbered-per-shard": _Reason(
        "{shards} {machine}s use it at once, since each numbers its workers from 0.", remedy="per-shard"
    ),
    "created-at-once": _Reason("{who} create it, and can do so at the same time."),
    "created-again": _Reason("{who} create it, and nothing removes it in between."),
    "changed-at-once": _Reason("{who} can change it at the same time."),
    "changed-in-use": _Reason("One test changes it while others can be relying on it."),
    "changed-across-shards": _Reason(
        "{shards} {machine}s share one backend, and one changes it while another relies on it.",
        remedy="own-backend",
    ),
    "swept": _Reason("A clean-up removes more than its own test made, while other tests can need it."),
    "record-not-made": _Reason("One test needs what another creates, and nothing makes that one run first."),
    "drawn-again": _Reason(
        "One process registers it, and another signs in with a stamp that it drew itself."
    ),
    "read-by-position": _Reason("A test relies on its order or length while another can be changing it."),
    "held-apart": _Reason("It is shared, but no two tests use it at once."),
    "fixed-name": _Reason("Its name is fixed, so a second test that wrote it would collide with the first."),
    "nothing-lost": _Reason("Tests can use it at once, but none is seen to lose anything."),
    "per-worker-of-a-run": _Reason(
        "Each worker of a run has its own, but a shard or a second run would use the same.",
        remedy="per-shard",
    ),
    "unresolved": _Reason(
        "Part of the name comes from code or data that pwlint cannot read, or has few possible values.",
        "Is that part different in every test?",
    ),
    "users-unseen": _Reason(
        "It is changed while other tests run. Which of them rely on it is not visible in the source.",
        "Does any other test behave differently while it is changed?",
    ),
    "backend-unseen": _Reason(
        "Every shard uses it, and the source does not show whether shards share a backend.",
        "Does each shard have a backend of its own? Declare the answer as `backend-per-shard`.",
    ),
    "one-user-at-once": _Reason(
        "Tests act as this one user at the same time. What they change for it through the page "
        "is not visible in the source.",
        "Does any of them change this user's cart, drafts, preferences or permissions?",
    ),
    "pages-unseen": _Reason(
        "What the application changes when a test clicks and types is not visible in the source.",
        "Do tests edit, delete, count or sort records that they did not create?",
    ),
    "read-while-changed": _Reason(
        "Tests read it, and tests change what it holds. The source does not show if one is in the way.",
        "Does a test that reads it depend on a record that another changes?",
    ),
    "changed-while-read": _Reason("One test changes it while another can be reading it.", _RELIED_ON),
    "folder-changed-while-read": _Reason(
        "One test reads it while another can be changing the folder around it, or a file in it.", _RELIED_ON
    ),
    "given-to-a-program": _Reason(
        "Tests read it, and a command names it. What the program does there is not visible in the source.",
        "Does the program change it?",
    ),
    "data-unseen": _Reason(_CHANGES_UNSEEN, "Does it change anything that another test reads?"),
    "account-unseen": _Reason(_CHANGES_UNSEEN, "Does it change an account that another test uses?"),
    "bucket-unseen": _Reason(_CHANGES_UNSEEN, "Does each test use keys of its own?"),
    "program-unseen": _Reason(_CHANGES_UNSEEN, "Which files, ports or data does the program touch?"),
    "cache-unseen": _Reason(_THERE_UNSEEN, "Does another test, or the application, use the same keys?"),
    "mail-unseen": _Reason(_THERE_UNSEEN, "Does each test send to, and look in, an address of its own?"),
    "payments-unseen": _Reason(
        _THERE_UNSEEN, "Do tests share a customer, a balance, a webhook or a rate limit there?"
    ),
    "messages-unseen": _Reason(_THERE_UNSEEN, "Do tests share a number, a channel or a rate limit there?"),
    "host-unseen": _Reason(
        _THERE_UNSEEN, "What does that host keep between tests, and does it limit their rate?"
    ),
    "schedule-unseen": _Reason(
        _THERE_UNSEEN, "Does the scheduled work touch the data of other tests when it fires?"
    ),
    "jobs-unseen": _Reason(
        _THERE_UNSEEN, "Does each test wait for its own job, and can a job outlive the test that started it?"
    ),
    "written-once": _Reason("It is set up once, before the tests that use it start."),
    "read-only": _Reason("The suite is only seen to read it."),
    "read-beside-writes": _Reason("Tests read it, and no change to it is seen to get in a reader's way."),
    "per-test": _Reason("Each test has its own."),
    "per-worker": _Reason("Each worker has its own."),
    "per-process": _Reason("It changes the clock of one worker's process, not the server's."),
    "per-context": _Reason("It is isolated per browser context."),
    "added": _Reason("Each call adds a record of its own, under no fixed key."),
    "own-login": _Reason("No other test is seen to use the session or account that it changes."),
    "one-user": _Reason("Only one test is seen to use it."),
    "started-once": _Reason("The runner starts it once, before the workers."),
}
_BARRIERS = {
    "global-hook": ("order", "the global setup and teardown run outside the tests"),
    "one-worker": ("setting", "{one_worker}"),
    "project-worker": ("setting", "the project {0} has one worker"),
    "dependency": ("order", "the project {0} ends before {1} starts"),
    "lock": ("lock", "the lock {0}"),
    "serial-group": ("order", "{group} runs in serial mode"),
    "default-group": ("order", "{group} runs in default mode"),
    "file-order": ("setting", "the tests of one file run in order, since `fullyParallel` is off"),
    "xdist-group": ("lock", "the `xdist_group` {0}, under `--dist loadgroup`"),
    "xdist-mode": ("setting", "`--dist {plain}` keeps these tests on one worker"),
    "unsharded": ("setting", "the suite runs unsharded, one run at a time"),
    "one-writer": ("setting", "only one test or hook changes it, and only one {project} runs that"),
    "looks-first": ("order", "the code looks before it listens"),
    "readers-skip": ("order", "its readers skip themselves when it is not set"),
    "held-file-lock": ("lock", "the tests hold one file lock"),
    "file-lock": ("lock", "it is written only under a file lock, or when missing"),
    "appends": ("order", "no write empties it, so lines mix but none is lost"),
    "not-needed": ("order", "no test is seen to need what another replaces or deletes"),
}
_AFTER_FAILURE = {
    "nothing": ("nothing", "Nothing."),
    "not-visible": ("unknown", "Not visible in the source."),
    "stays": ("stays", "It stays as the test left it: no clean-up was found in the test or its hooks."),
    "stays-removed": ("stays", "What the test has removed stays removed."),
    "skipped": ("skipped", "It stays: the clean-up runs only if the test gets that far."),
    "reset": ("reset", "It stays, until the reset that precedes its next use."),
    "removed": ("removed", "Nothing: a clean-up runs even after a failure."),
    "kept-as-evidence": ("reset", "The files stay as evidence, until the next run empties the folder."),
    "still-bound": ("unknown", "A server in the worker's process ends with it; a spawned one may stay."),
    "still-running": ("unknown", "It keeps running, with whatever the test changed in its memory."),
    "ends-with-worker": ("nothing", "Nothing: the worker's process ends, and this with it."),
    "ends-with-context": ("nothing", "Nothing: it ends with the context."),
}


def shown(root: str, path: Term) -> str:
    text = describe(path)
    is_near = text.startswith("/") and common_path([text, root]) != "/"
    return posixpath.relpath(text, root) if is_near else text


def remedy_of(resource: Resource[Any], reason: str) -> str:
    return (reason in _REASONS and _REASONS[reason].remedy) or resource.remedy


def surface_of(resource: Resource[Any], root: str) -> Surface:
    verdict, left = resource.verdict, resource.after_failure
    # A fault that one execution shows by itself has no second party.
    pair = verdict.conflict
    conflict = pair if pair and pair.first is not pair.second else None
    words, writes = resource.launch.words, resource.writes
    # A plugin's policy may have reasons of its own, which are then sentences.
    reason = _REASONS.get(verdict.reason) or _Reason(verdict.reason.replace("{", "{{").replace("}", "}}"))
    actors = who(pair, writes) if pair else ""
    values = {"who": actors[:1].upper() + actors[1:], "shards": resource.launch.shards, **vars(words)}
    remedy = way_out(words, remedy_of(resource, verdict.reason), getattr(resource, "field", "name"))
    return Surface(
        layer=resource.layer,
        kind=resource.kind,
        name=resource.title(partial(shown, root)),
        addressing=resource.addressing,
        judgement=Judgement(
            verdict.level,
            reason.text.format_map(values),
            _worded(verdict.barriers, words),
            remedy if verdict.level in ("hot", "warm") else None,
            reason.question,
            conflict,
        ),
        launch=resource.launch,
        resource=resource,
        writes=writes,
        reads=resource.reads,
        notes=[*resource.notes, *(settings_behind(conflict, writes) if conflict else ())],
        left_behind=Remark(*_AFTER_FAILURE[left.outcome], left.site),
        spans_shards=resource.pairing.spans_shards,
        is_isolated=verdict.reason == "per-context",
        is_read_only=verdict.reason == "read-only",
    )


def _worded(barriers: Iterable[Barrier], words: Words) -> list[Remark]:
    found = []
    for barrier in barriers:
        (kind, text), names = _BARRIERS[barrier.cause], [describe(name) for name in barrier.names]
        first = next(iter(names), "")
        group = f"the group {code(first)}" if any(barrier.names[:1]) else "their file"
        worded = text.format(*map(code, names), group=group, plain=first, **vars(words))
        found.append(Remark(kind, worded, barrier.site))
    return found
