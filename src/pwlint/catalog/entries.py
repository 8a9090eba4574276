"""Finds the entries of the data files that describe a call, and records what they say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TypeAlias

from pwlint.catalog import provisioning
from pwlint.catalog.callbacks import run_listener
from pwlint.catalog.data import PACKAGES, Entry, Place, listed, read
from pwlint.catalog.filesystem import copy, ending_of, finish, opened_for, touch
from pwlint.catalog.listings import emptied_listing
from pwlint.catalog.playwright_api import plain_result
from pwlint.catalog.ports import listen, try_port
from pwlint.catalog.registry import RESULTS, Handler, Invocation, Result, calls, gives, guesses, option_of
from pwlint.interpreter.convert import is_symbolic, settled, to_term
from pwlint.interpreter.keywords import split
from pwlint.interpreter.promises import discard
from pwlint.interpreter.values import Arr, Closure, Foreign, Obj, Value
from pwlint.summary.effects import FileAction, FileEffect, RecordAction, RecordEffect, Work
from pwlint.summary.terms import REWORDED, Term, operation

_Row: TypeAlias = tuple[str, Entry, str]
"""An entry, with its table and one of its calls."""

_ACTIONS: dict[str, FileAction] = {
    "checks": "check",
    "reads": "read",
    "writes": "write",
    "appends": "append",
    "deletes": "delete",
    "makes_folder": "mkdir",
    "locks": "lock",
}


def register(file: str, name_of: Callable[[str, str], str], result: Result) -> dict[str, Handler]:
    """Gives a guess, by method name, for the calls that `name_of` has no name for."""
    named: dict[str, list[_Row]] = defaultdict(list)
    guessed: dict[str, list[_Row]] = defaultdict(list)
    for table, entry in read(file).entries():
        for call in entry.calls():
            package, _, path = call.rpartition("#")
            name = "" if path.startswith("*") else name_of(package, path)
            (named[name] if name else guessed[path.rpartition(".")[2]]).append((table, entry, call))
    for name, rows in named.items():
        calls(name)(partial(_apply, rows, result, False))
    return {key: _guesser(rows, result) for key, rows in guessed.items()}


def _node_name(package: str, path: str) -> str:
    if package == "globalThis":
        return path
    return f"{PACKAGES[package]}.{path}".rstrip(".") if package in PACKAGES else ""


def _guesser(rows: list[_Row], result: Result) -> Handler:
    @lru_cache(256)
    def rows_for(reached: str) -> list[_Row]:
        return [row for row in rows if _is_call_of(reached, row[2])]

    return lambda c: _apply(rows_for(_path_from_package(c)), result, True, c)


def _path_from_package(c: Invocation) -> str:
    if not isinstance(c.owner, Foreign):
        return ""
    *steps, root = c.owner.lineage()
    source = root.package or root.name.removeprefix("py.")
    return ".".join(filter(None, [source, *(step.key for step in reversed(steps)), c.key]))


def _is_call_of(reached: str, call: str) -> bool:
    package, _, path = call.rpartition("#")
    if not package or not reached.startswith(package):
        return not package
    if not path.startswith("*"):
        return reached == f"{package}.{path}".rstrip(".")
    return reached.startswith((f"{package}.", f"{package}/")) and reached.endswith(path[1:])


def _apply(rows: list[_Row], result: Result, is_guess: bool, c: Invocation) -> Value:
    """A guess that touched no file or bucket gives None, and the call goes on as an unknown one."""
    effects: list[FileEffect] = []
    for table, entry, call in rows:
        if not _holds(c, entry):
            continue
        result = RESULTS[entry.gives] if entry.gives not in ("", "object") else result
        if table in ("random", "clock"):
            drawn = c.m.draw("random" if table == "random" else "clock")
            # pytest puts text and numbers in a parameter's id, and only numbers the objects.
            return operation("object", [drawn]) if entry.gives else drawn
        if table == "sends":
            if c.m.routine.kind == "reporter":
                return _send(c, gives_promise=not (entry.gives and c.callbacks()))
            continue
        subject = _at(c, entry.argument, entry.field)
        if table == "rewords":
            options = [to_term(c.m, arg) for arg in c.args if arg is not subject]
            name = c.key or call.partition("#")[0].rpartition("/")[2]
            return operation(REWORDED, [to_term(c.m, subject), f"{name}()", *options])
        if table == "listens":
            listen(c, to_term(c.m, subject), _at(c, entry.host))
        elif table == "finds_port":
            first = subject.items[0] if isinstance(subject, Arr) and subject.items else subject
            try_port(c, to_term(c.m, first), is_released=True).is_repeated = True
        elif table == "containers":
            if subject is not None:
                # These packages remove a container through its handle, which is not followed.
                provisioning.remove(c, "container")
                provisioning.create(c, "container", to_term(c.m, subject))
        elif table in ("copies", "moves"):
            effects += copy(c, subject, _at(c, entry.to), entry.target, table == "moves", entry.makes_parents)
        elif entry.bucket is None and table != "uploads":
            paths = subject.values() if isinstance(subject, Arr) else [subject]
            is_sure = not is_guess or "#" in call
            effects += [_touch(c, table, entry, path) for path in paths if _takes(c, entry, path, is_sure)]
        elif subject is not None:
            return _store(c, table, to_term(c.m, _at(c, entry.bucket) or ""), to_term(c.m, subject))
    return result(c, effects) if effects or not is_guess else None


def _holds(c: Invocation, entry: Entry) -> bool:
    if (entry.when and _at(c, entry.when) is not True) or (entry.is_lazy and c.m.routine is c.m.loading):
        return False
    excuse = _at(c, entry.unless)
    return excuse is None or excuse is False


@gives("value")
def plain(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    return c.unknown_result()


def _takes(c: Invocation, entry: Entry, path: Value, is_sure: bool) -> bool:
    """Where only a method's name is known, it takes a listed ending to show that this is a file."""
    if path in (None, "") or isinstance(path, Obj):
        return False
    if not entry.endings or ending_of(to_term(c.m, path)) in entry.endings:
        return True
    return is_sure and (not isinstance(path, str) or bool(_at(c, entry.format)))


def _touch(c: Invocation, table: str, entry: Entry, path: Value) -> FileEffect:
    action = opened_for(_at(c, entry.mode, may_be_hidden=True), _ACTIONS[table])
    effect = touch(c, action, path, makes_parents=entry.makes_parents)
    if action == "delete" and (listing := emptied_listing(c.m, effect.path)):
        is_recursive = (
            entry.recursive if isinstance(entry.recursive, bool) else _at(c, entry.recursive) is True
        )
        # A call that takes only an empty folder deletes no file.
        if is_recursive or entry.target != "folder":
            effect.path, effect.pattern = listing.path, listing.pattern
            effect.spares_folders, effect.spares_files = not is_recursive, entry.target == "folder"
    effect.content = to_term(c.m, _at(c, entry.content))
    return effect


def _send(c: Invocation, *, gives_promise: bool) -> Value:
    promise = c.pending_promise(c.result(), c.record(Work()))
    for callback in c.callbacks():
        run_listener(c.m, callback, (), c.node, "callback")
    if gives_promise:
        return promise
    # There is no promise to keep, unless one is made by hand around the call.
    discard(promise)
    return c.result()


def _store(c: Invocation, table: str, bucket: Term, key: Term) -> Value:
    action: RecordAction = "replace" if table == "uploads" else "delete"
    effect = RecordEffect(action=action, channel="bucket", host="bucket")
    effect.collection, effect.identity, effect.detail = bucket, {"key": key}, key
    c.record(effect, key)
    return c.result()


def _at(c: Invocation, places: Place, field: str = "", may_be_hidden: bool = False) -> Value:
    """With `may_be_hidden`, options that are not in view give an unknown value instead of none."""
    for place in listed(places):
        first, *keys = f"{place}.{field}".rstrip(".").split(".")
        value = _given(c, first, keys)
        for key in keys:
            if isinstance(value, Arr):
                value = value.items[int(key)] if key.isdecimal() and int(key) < len(value.items) else None
            elif may_be_hidden and (value.is_open if isinstance(value, Obj) else is_symbolic(value)):
                value = c.m.unknown()
            else:
                value = option_of(c.m, value, key)
        if value is not None and not (may_be_hidden and type(value) is Closure):
            return value
    return None


def _given(c: Invocation, place: str, keys: list[str]) -> Value:
    """After the name of an earlier call in the chain, it takes that call's argument off `keys`."""
    args = c.args
    if place == "self":
        is_function = isinstance(c.owner, Foreign) and c.owner.name.startswith("py.")
        return None if is_function else c.owner
    if place.endswith("()"):
        steps = c.owner.lineage() if isinstance(c.owner, Foreign) else []
        if not keys:
            return any(step.key == place[:-2] for step in steps) or None
        args = next((step.args for step in steps if step.key == place[:-2] and step.args), ())
        place = keys.pop(0)
    positional, keywords = split(args)
    if place.isdecimal():
        return positional[int(place)] if int(place) < len(positional) else None
    return keywords.slots.get(place)


def _playwright_result(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    written = [effect for effect in effects if effect.action == "write"]
    return c.pending_promise(settled(plain_result(c)), *written)


register("playwright", lambda package, path: path, _playwright_result)
_NODE_GUESSES = register("node", _node_name, finish)
guesses(*_NODE_GUESSES)(lambda c: _NODE_GUESSES[c.key](c))
