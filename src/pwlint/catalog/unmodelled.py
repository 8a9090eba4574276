"""Calls into packages that the catalog says nothing about."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from fnmatch import translate
from functools import lru_cache

from pwlint.catalog.data import ASSERTION_LIBRARIES, HARMLESS_PACKAGES, OTHER_RUNNERS, RANDOM_PACKAGES
from pwlint.catalog.registry import Invocation
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.outside_code import OutsideCall
from pwlint.interpreter.values import Foreign
from pwlint.source import Site
from pwlint.summary.effects import Call, RecordEffect
from pwlint.summary.services import service_named
from pwlint.summary.words import has_word, words_in
from pwlint.workspace.paths import is_absolute
from pwlint.workspace.specifiers import is_always_foreign, package_name


@lru_cache(maxsize=1)
def _harmless() -> re.Pattern[str]:
    names = (*HARMLESS_PACKAGES, *ASSERTION_LIBRARIES, *OTHER_RUNNERS, *RANDOM_PACKAGES)
    return re.compile("|".join(map(translate, names)))


@lru_cache(maxsize=1024)
def is_harmless(specifier: str, *, is_python: bool) -> bool:
    """Whether the package reaches nothing that tests share, beyond what the catalog says of it."""
    name = specifier.partition(".")[0] if is_python else package_name(specifier)
    is_built_in = name in sys.stdlib_module_names if is_python else is_always_foreign(specifier)
    return is_built_in or bool(_harmless().match(name))


def note_unmodelled(c: Invocation, result: Foreign) -> None:
    m, package, is_python = c.m, c.package, c.m.file.endswith(".py")
    if m.routine.kind in ("uncalled", "reporter") or not _may_act(package, c.key, is_python):
        return
    source = package or m.outside.fixtures.get(result.lineage()[-1], "")
    if not source or _is_described(m, site := c.site):
        return
    call = m.outside.calls[result] = OutsideCall(site, source, c.key, not package)
    if is_python and m.routine is not m.loading and call not in m.outside.acting:
        if _seems_to_act(result, words_in(c.key)):
            m.outside.acting.add(call)


@lru_cache(maxsize=4096)
def _may_act(package: str, key: str, is_python: bool) -> bool:
    if key[:1].isupper() or (
        package and (is_harmless(package, is_python=is_python) or service_named(package))
    ):
        return False
    return not words_in(key) or not all(has_word([word], "client-connect") for word in words_in(key))


def _seems_to_act(result: Foreign, words: Sequence[str]) -> bool:
    """Synchronous Python shows no `await`. A client's method, a verb or a missing module has to tell."""
    is_method = any(step.args is not None for step in result.lineage()[1:])
    is_missing = result.package.startswith(".") or is_absolute(result.package)
    return (
        is_method
        or is_missing
        or has_word(words[:1], "client-create", "client-remove", "client-change", "reset")
    )


def _is_described(m: Machine, site: Site) -> bool:
    """Whether the catalog or a declaration has said what this call does, or one around it."""
    names = m.library.declared_names
    if names and any(frame.function and frame.function.name in names for frame in m.frame.stack()):
        return True
    # A name that speaks of removing leaves a record effect, which is only a guess.
    return site in [
        effect.site for effect in m.routine.effects[-3:] if type(effect) not in (Call, RecordEffect)
    ]
