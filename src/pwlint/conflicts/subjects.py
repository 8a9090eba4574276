"""What an act is about, and so which layer it belongs to."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import Launch, Project
from pwlint.summary.effects import RecordEffect
from pwlint.summary.file_summary import UNSET
from pwlint.summary.services import PROGRAM, Service, is_mailbox, package_of, service_named
from pwlint.summary.terms import Hole, Op, Term, describe
from pwlint.summary.urls import joined, last_segment, segments_of, written_text
from pwlint.summary.words import has_word, is_plural, words_in

Subject: TypeAlias = Service | Literal["data", "account", "host", "clock", "program"]

Layer: TypeAlias = Literal["data", "identity", "filesystem", "process", "external", "time", "background"]

LAYER_OF: dict[Subject, Layer] = {
    "data": "data",
    "cache": "data",
    "account": "identity",
    "program": "process",
    "mail": "external",
    "payments": "external",
    "messages": "external",
    "bucket": "external",
    "host": "external",
    "clock": "time",
    "schedule": "time",
    "timers": "time",
    "jobs": "background",
}

_HOST_NAME = re.compile(r"://(?:[^/@]*@)?([\w.-]+)")
_SETS_THE_CLOCK = re.compile(r"\b(?:date (?:-s|--set)|timedatectl set-time|hwclock)\b")


def subject_of(act: RecordEffect, run: Execution, host: Term) -> Subject:
    if host == PROGRAM:
        return "clock" if _SETS_THE_CLOCK.search(written_text(act.collection)) else "program"
    if act.channel == "bucket":
        return "bucket"
    named = package_of(act.callee) if act.channel != "http" else ""
    if service := _service(named, host):
        return service
    if _is_foreign(host, run):
        return "host"
    if act.channel == "form":
        return "account" if act.action == "login" or act.identity.keys() & {"email", "username"} else "data"
    return "jobs" if host == "queue" else _by_words(act.collection, act.channel, act.action)


@lru_cache(maxsize=4096)
def _service(package: str, host: Term) -> Service | None:
    return service_named(package or describe(host)) or ("mail" if is_mailbox(host) else None)


@lru_cache(maxsize=4096)
def _by_words(collection: Term, channel: str, action: str) -> Subject:
    words = words_in(written_text(joined(segments_of(collection))))
    acts_on_server = channel != "database" and action != "read"
    if has_word(words, "mail"):
        return "mail"
    moves_time = "time" in words and (has_word(words, "move-time") or words[-1] == "time")
    # Time entries and time zones are records.
    moves_time = moves_time and not is_plural(written_text(last_segment(collection)))
    if acts_on_server and (moves_time or has_word(words, "clock")):
        return "clock"
    if has_word(words, "schedule"):
        return "schedule"
    if has_word(words, "job") or (acts_on_server and has_word(words[-1:], "start-job")):
        return "jobs"
    return "account" if action == "login" or has_word(words[-1:], "account", "user") else "data"


def constant_host(part: Hole | Op) -> Term:
    """A host that a module works out is the same in every process."""
    is_loaded = isinstance(part, Hole) and part.kind == "unknown" and part.lifetime == "module"
    return Op("host", ()) if is_loaded else part


@lru_cache(maxsize=64)
def base_url(launch: Launch, project: Project) -> Term:
    return launch.settle(project.use.get("baseURL", UNSET).value)


def application_of(run: Execution, host: Term) -> Term:
    """An application's pages, API and database are one, whatever their ports and subdomains."""
    is_elsewhere = host != PROGRAM and _is_foreign(host, run)
    return host if is_elsewhere else base_url(run.launch, run.project)


def is_remote(host: Term) -> bool:
    name = _HOST_NAME.search(written_text(host))
    return bool(name and not _is_local(name[1]))


def _is_foreign(host: Term, run: Execution) -> bool:
    """Whether it is another site than the one under test. With no base URL, any may be that one."""
    return _is_another_site(host, base_url(run.launch, run.project))


@lru_cache(maxsize=1024)
def _is_another_site(host: Term, base: Term) -> bool:
    theirs, ours = (_HOST_NAME.search(written_text(url)) for url in (host, base))
    if not theirs or not ours or _is_local(theirs[1]):
        return False
    return theirs[1].split(".")[-2:] != ours[1].split(".")[-2:]


def _is_local(name: str) -> bool:
    return "." not in name or name.endswith(".localhost") or name.startswith(("127.", "0.0.0.0"))
