"""The `monkeypatch` fixture, and `mock.patch`."""

from __future__ import annotations

from functools import partial, reduce

from pwlint.catalog.node import environment
from pwlint.catalog.registry import Invocation, calls, guesses
from pwlint.catalog.working_folder import move
from pwlint.interpreter.calls import get_member
from pwlint.interpreter.members import set_member, slot_key
from pwlint.interpreter.modules import require
from pwlint.interpreter.values import Foreign, Keywords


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
    if len(c.args) == 2:
        _set_by_name(c)
        return
    set_member(c.m, c.arg(0), c.arg(1), c.arg(2), c.node)
    if c.arg(0) is environment(c.m):
        c.m.shared.note_environment_change(c.arg(1), c.m.routine.site)


@guesses("patch", "object")
def _patch(c: Invocation) -> None:
    """`mock.patch` in a test. As a decorator, it would count for its whole file."""
    is_of_an_object = isinstance(c.owner, Foreign) and (c.owner.key, c.key) == ("patch", "object")
    if c.m.routine is c.m.loading or Keywords in map(type, c.args):
        return
    if is_of_an_object and len(c.args) == 3:
        set_member(c.m, c.arg(0), c.arg(1), c.arg(2), c.node)
    elif c.key == "patch" and len(c.args) == 2:
        _set_by_name(c)


def _set_by_name(c: Invocation) -> None:
    """The first argument names a module of the project, and a path of members in it."""
    names = dotted.split(".") if isinstance(dotted := c.arg(0), str) else []
    for count in range(len(names) - 1, 0, -1) if all(map(str.isidentifier, names)) else ():
        if c.m.locate(module := ".".join(names[:count]), c.m.file):
            owner = reduce(partial(get_member, c.m), names[count:-1], require(c.m, module, c.m.file))
            set_member(c.m, owner, names[-1], c.arg(1), c.node)
            return


calls("py.monkeypatch.chdir", "py.os.chdir", "py.contextlib.chdir")(move)
