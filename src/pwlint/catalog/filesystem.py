"""Recording what a call does to a file, in either language."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pwlint.catalog.callbacks import run_listener
from pwlint.catalog.node import as_path
from pwlint.catalog.registry import Invocation, UnseenCall, calls, gives, guesses, guesses_where, option_of
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.heap import RECENT_PATHS
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.promises import discard
from pwlint.interpreter.values import Arr, Obj, Value
from pwlint.summary import paths
from pwlint.summary.effects import FileAction, FileEffect
from pwlint.summary.terms import Hole, Op, Term, concat, describe, holes, kinds, literals, operation


def touch(c: Invocation, action: FileAction, path: Value, *, makes_parents: bool = False) -> FileEffect:
    term = as_path(to_term(c.m, path))
    effect = FileEffect(action=action, path=term, makes_parents=makes_parents)
    position = next((index for index, arg in enumerate(c.args) if arg is path), None)
    effect.argument, effect.is_option = position or 0, position is None
    return c.record(effect, term)


def opened_for(mode: Value, default: FileAction) -> FileAction:
    if mode is None:
        return default
    if not isinstance(mode, str) or "x" in mode:
        # An exclusive open replaces nothing, and an unknown mode may be such.
        return "check"
    return "append" if "a" in mode else "write" if "w" in mode else "read"


def ending_of(path: Term) -> str:
    ending = paths.extname(path) if isinstance(path, (str, Op)) else ""
    return ending.lower() if isinstance(ending, str) else ""


def copy(
    c: Invocation, source: Value, target: Value, kind: str, is_move: bool, makes_parents: bool = False
) -> list[FileEffect]:
    """`kind` says whether the target is a `file`, a `folder` or `either`."""
    origin, path = to_term(c.m, source), to_term(c.m, target)
    is_named_as_file = ending_of(path) or "." in "".join(literals(path))[-6:].rpartition("/")[2]
    is_file = kind == "file" or (kind == "either" and (is_named_as_file or origin == Hole("attachmentPath")))
    read = touch(c, "read", source)
    written = touch(c, "write" if is_file else "mkdir", target, makes_parents=makes_parents)
    written.content = origin
    return [read, written, touch(c, "delete", source)] if is_move else [read, written]


gives("target")(lambda c, effects: effects[1].path)


def finish(c: Invocation, effects: Sequence[FileEffect], result: Value = None) -> Value:
    """Node's calls give a promise, unless they take a callback or their name says that they wait."""
    for callback in c.callbacks():
        run_listener(c.m, callback, (), c.node, "callback")
    if c.callbacks() and c.m.routine.kind == "reporter":
        # There is no promise to keep, unless one is made by hand around the call.
        discard(c.pending_promise(None))
    result = result or c.result()
    is_promised = not c.key.endswith(("Sync", "sync")) and not c.callbacks()
    return c.pending_promise(result, *effects) if is_promised else result


@calls("fs.mkdtemp", "fs.mkdtempSync", "fs.promises.mkdtemp")
def _temporary_folder(c: Invocation) -> Value:
    return finish(c, (), concat([c.term(0), c.m.draw("random")]))


@guesses("createHtmlReport")
def _axe_report(c: Invocation) -> Value:
    """Its path is joined from three options. With none of them, the caller may want only the text."""
    options = c.option(0, "options")
    is_in_view = all(
        each is None or (isinstance(each, Obj) and not each.is_open) for each in (c.arg(0), options)
    )
    if c.package != "axe-html-reporter" or not is_in_view or option_of(c.m, options, "doNotCreateReportFile"):
        return None
    defaults = {"outputDirPath": ".", "outputDir": "artifacts", "reportFileName": "accessibilityReport.html"}
    given = {key: to_term(c.m, option_of(c.m, options, key)) for key in defaults}
    if any(given.values()):
        touch(c, "write", paths.join([given[key] or defaults[key] for key in defaults]), makes_parents=True)
    return c.unknown_result()


def recently_written(m: Machine, effects: int) -> list[Term]:
    """Among the last of the routine's first `effects`."""
    recent = m.routine.effects[max(0, effects - 40) : effects]
    if FileEffect not in map(type, recent):
        return []
    return [effect.path for effect in recent if type(effect) is FileEffect]


@guesses_where(lambda callee: callee.has_arguments and not callee.name.startswith("path."))
def _may_read(c: Invocation) -> None:
    """Code out of view that is handed the path of a file just written probably reads it."""
    if c.starts_program or c.package.startswith(("execa", "cross-spawn")):
        if written := _paths_so_far(c.m):
            command = operation("list", c.terms())
            for path in dict.fromkeys(path for path in written if _is_within(path, command)):
                touch(c, "read", path)
        return
    texts = _texts_given(c)
    written = _paths_so_far(c.m) if texts else []
    for text in texts if written else ():
        if text in written or (type(text) is str and " " in text):
            for path in [path for path in written if _mentions(text, path)][:1]:
                touch(c, "read", path)


def _paths_so_far(m: Machine) -> list[Term]:
    m.heap.members_read.add(RECENT_PATHS)
    return recently_written(m, len(m.routine.effects))


def _texts_given(c: Invocation) -> list[Term]:
    return [
        part
        for arg in c.args
        for part in (arg.slots.values() if isinstance(arg, Obj) else (arg,))
        if type(part) is str or type(part) is Op or type(part) is Hole
    ]


def _is_within(path: Term, command: Term) -> bool:
    """Whether a word, a flag's value or a variable of the command is the path."""
    if isinstance(command, Op) and command.name != "concat":
        return command == path or any(_is_within(path, part) for part in command.args)
    is_named = re.search(rf"(?:^|[\s=\"']){re.escape(describe(path))}(?![\w./-])", describe(command))
    return bool(path and is_named) and set(holes(path)) <= set(holes(command))


def _mentions(text: Term, path: Term) -> bool:
    return text == path or (isinstance(text, str) and isinstance(path, str) and f" {path}" in text)


def _may_reach_the_disk(callee: UnseenCall) -> bool:
    is_builtin = callee.name and not (
        callee.package or callee.starts_program or callee.name.startswith("fs.")
    )
    return callee.has_arguments and not is_builtin


@guesses_where(_may_reach_the_disk)
def _may_make_folder(c: Invocation) -> None:
    """Code out of view that is handed a path in the test's folder may create it."""
    for arg in c.args if c.m.routine.effects else ():
        for part in (
            arg.slots.values() if isinstance(arg, Obj) else arg.items if isinstance(arg, Arr) else [arg]
        ):
            if type(part) is Op and "testFolder" in kinds(part):
                touch(c, "mkdir", c.m.unknown())
