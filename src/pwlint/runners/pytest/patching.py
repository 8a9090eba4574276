"""The `monkeypatch` fixture, and `mock.patch`."""

from __future__ import annotations

from functools import partial, reduce

from pwlint.catalog.node import environment
from pwlint.catalog.python.generators import MANAGERS
from pwlint.catalog.registry import Invocation, calls, guesses
from pwlint.catalog.working_folder import move
from pwlint.interpreter.calls import call, get_member
from pwlint.interpreter.keywords import split
from pwlint.interpreter.members import set_member, slot_key, stored_member
from pwlint.interpreter.modules import require
from pwlint.interpreter.values import Class, Foreign, Module, Obj, Value


@calls("py.monkeypatch.setenv")
def _set_variable(c: Invocation) -> None:
    """It is undone after the test."""
    c.m.heap.write(environment(c.m), slot_key(c.m, None, c.arg(0)), c.arg(1))
    _remove_variable(c)


@calls("py.monkeypatch.delenv")
def _remove_variable(c: Invocation) -> None:
    c.m.shared.note_environment_change(c.arg(0), c.node)


@calls("py.monkeypatch.setattr", "py.monkeypatch.setitem")
def _set_member(c: Invocation) -> None:
    if len(split(c.args)[0]) == 2:
        _hide(c, *_named_member(c))
        return
    set_member(c.m, c.arg(0), c.arg(1), c.arg(2), c.node)
    if c.arg(0) is environment(c.m):
        c.m.shared.note_environment_change(c.arg(1), c.m.routine.site)


@guesses("patch", "object")
def _patch(c: Invocation) -> Value:
    """`mock.patch` in a test. As a decorator, it would count for its whole file."""
    if c.m.routine is c.m.loading:
        return None
    if c.key == "patch":
        return _hide(c, *_named_member(c))
    return _hide(c, c.arg(0), c.arg(1)) if isinstance(c.owner, Foreign) and c.owner.key == "patch" else None


def _named_member(c: Invocation) -> tuple[Value, Value]:
    """The owner and the key, where the first argument names a module of the project and members in it."""
    names = dotted.split(".") if isinstance(dotted := c.arg(0), str) else []
    for count in range(len(names) - 1, 0, -1) if all(map(str.isidentifier, names)) else ():
        if c.m.locate(module := ".".join(names[:count]), c.m.file):
            owner = reduce(partial(get_member, c.m), names[count:-1], require(c.m, module, c.m.file))
            return owner, names[-1]
    return None, None


def _hide(c: Invocation, owner: Value, key: Value) -> Value:
    """The member becomes unknown, since not every way to undo a patch is followed."""
    if not isinstance(owner, (Module, Obj, Class)) or not isinstance(key, str):
        return None
    before = (get_member if type(owner) is Module else stored_member)(c.m, owner, key)
    patch = c.m.known("py.patch", None, [owner, key, before])
    set_member(c.m, owner, key, c.m.unknown(), c.node)
    return patch


def _patched_block(c: Invocation, patch: Foreign, body: Value) -> None:
    owner, key, before = patch.args or ()
    call(c.m, body, [c.m.unknown()], c.node)
    set_member(c.m, owner, key, before, c.node)


MANAGERS["py.patch"] = _patched_block
calls("py.monkeypatch.chdir", "py.os.chdir", "py.contextlib.chdir")(lambda c: move(c, c.term(0)))
