"""`open`, `pathlib`, `os`, `shutil`, `tempfile` and file locks."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.catalog import json_files
from pwlint.catalog.filesystem import copy, touch
from pwlint.catalog.listings import entry_names, entry_paths
from pwlint.catalog.python.arguments import given, named, spellings
from pwlint.catalog.python.generators import MANAGERS
from pwlint.catalog.python.operators import joined, path_object
from pwlint.catalog.python.text import attribute_of, pure_method
from pwlint.catalog.registry import Invocation, calls, gives
from pwlint.interpreter.calls import call
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.keywords import split
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Foreign, Value
from pwlint.summary import paths
from pwlint.summary.effects import FileEffect
from pwlint.summary.terms import Hole, Term, concat, operation

_PATH_CLASSES = (
    *spellings("pathlib", "Path PurePath PosixPath PurePosixPath"),
    *spellings("pydantic", "FilePath DirectoryPath"),
)


class OpenFiles:
    def __init__(self) -> None:
        self.writes: dict[Value, FileEffect] = {}


def _path_term(c: Invocation) -> Term:
    """What a method of a path, or a function that takes one first, acts on."""
    return to_term(c.m, c.owner if c.name.startswith("py.text.") else given(c, "path")[0])


calls(*_PATH_CLASSES)(lambda c: path_object(c, c.terms()))
calls("py.os.path.join")(lambda c: joined(c.terms()))
calls("py.text.joinpath")(lambda c: path_object(c, [_path_term(c), *c.terms()]))
calls("py.os.getcwd", "py.pathlib.Path.cwd")(lambda c: paths.CWD)
calls("py.pathlib.Path.home")(lambda c: Hole("homedir"))
calls("py.tempfile.gettempdir")(lambda c: Hole("tmpdir"))
calls("py.os.path.dirname")(lambda c: paths.dirname(c.term(0)))
calls("py.os.path.basename")(lambda c: paths.basename(c.term(0)))
calls(*spellings("os.path", "normpath expanduser"))(lambda c: paths.join([c.term(0)]))
calls("py.os.path.relpath", "py.text.relative_to")(
    lambda c: operation("relative", [_path_term(c), *c.terms()])
)
calls(*spellings("os.path", "abspath realpath"), *spellings("text", "resolve absolute"))(
    lambda c: paths.resolve([_path_term(c)])
)


@calls("py.os.path.splitext")
def _split_ending(c: Invocation) -> Value:
    path, ending = c.term(0), paths.extname(c.term(0))
    stem = path.removesuffix(str(ending)) if isinstance(path, str) else operation("stem", [path])
    return c.m.array([stem, ending])


@calls(*spellings("text", "with_name with_stem with_suffix"))
def _renamed(c: Invocation) -> Value:
    path = _path_term(c)
    stem = c.term(0) if c.key == "with_stem" else to_term(c.m, attribute_of(c.m, path, "stem"))
    ending = c.term(0) if c.key == "with_suffix" else paths.extname(path)
    return path_object(
        c, [paths.dirname(path), c.term(0) if c.key == "with_name" else concat([stem, ending])]
    )


@gives("open-file")
def _open_file(c: Invocation, effects: Sequence[FileEffect]) -> Value:
    file = c.result("py.file", is_known=True)
    for opened in effects:
        c.m.state(OpenFiles).writes[file] = opened
        if any(mode in ("r+", "rb+", "r+b") for mode in (*c.args, named(c, "mode"))):
            touch(c, "append", opened.path)  # It changes the file without emptying it.
    return file


def _fill(m: Machine, file: Value, content: Term) -> None:
    if effect := m.state(OpenFiles).writes.get(file):
        effect.content = content if effect.content is None else concat([effect.content, content])


calls("py.file.write", "py.file.writelines")(lambda c: _fill(c.m, c.owner, c.term(0)))
calls("py.json.dump")(lambda c: _fill(c.m, c.arg(1), operation("json", [c.term(0)])))


gives("file-text")(lambda c, effects: json_files.text_in(c, effects[0].path if effects else None))
calls("py.json.loads")(json_files.parse)


@calls("py.file.read", "py.json.load")
def _read(c: Invocation) -> Value:
    is_text = c.name == "py.file.read"
    opened = c.m.state(OpenFiles).writes.get(c.owner if is_text else c.arg(0))
    if opened is None or opened.action != "read" or len(c.args) != (0 if is_text else 1):
        return c.result()
    return (json_files.text_in if is_text else json_files.data_in)(c, opened.path)


gives("entry-names")(lambda c, effects: entry_names(c, effects[0]) if effects else c.result())
calls("py.text.iterdir")(lambda c: entry_paths(c, paths.join([_path_term(c), "*"])))


@calls("py.text.glob", "py.text.rglob")
def _glob_below(c: Invocation) -> Value:
    return entry_paths(c, concat([_path_term(c), "/", to_term(c.m, given(c, "pattern")[0])]))


@calls("py.glob.glob", "py.glob.iglob")
def _glob(c: Invocation) -> Value:
    if named(c, "root_dir") is not None:
        return c.result()
    return entry_paths(c, to_term(c.m, given(c, "pathname")[0]))


@calls("py.text.replace")
def _replace(c: Invocation) -> Value:
    """A text's `replace` takes two arguments, a path's takes one, and a date's takes keywords."""
    if split(c.args)[1].slots.keys() - {"target", "count"}:
        return operation("object", [to_term(c.m, c.owner), *c.terms()])
    return pure_method(c) if len(c.args) != 1 else copy(c, c.owner, c.arg(0), "file", True)[1].path


def temporary_path(m: Machine) -> Term:
    return concat([Hole("tmpdir"), "/", m.draw("random")])


calls(*spellings("tempfile", "mkdtemp mktemp"))(lambda c: temporary_path(c.m))
calls("py.tempfile.mkstemp")(lambda c: c.m.array([c.m.unknown(), temporary_path(c.m)]))


@calls(
    *spellings("filelock", "FileLock SoftFileLock"), "py.portalocker.Lock", "py.fasteners.InterProcessLock"
)
def _lock(c: Invocation) -> Value:
    return c.m.known("py.lock", None, c.args or [None])


@calls("py.lock.acquire", "py.lock.release")
def _use_lock(c: Invocation) -> Value:
    assert isinstance(c.owner, Foreign) and c.owner.args
    touch(c, "lock" if c.key == "acquire" else "unlock", c.owner.args[0])
    return c.m.unknown()


@calls(*spellings("fcntl", "flock lockf"), "py.portalocker.lock")
def _lock_open_file(c: Invocation) -> Value:
    """A file that is opened to be locked holds nothing."""
    handle = c.arg(0)
    for each in handle.lineage() if isinstance(handle, Foreign) else ():
        if opened := c.m.state(OpenFiles).writes.get(each):
            opened.action = "check"
    touch(c, "lock", handle)
    return None


def _hold(c: Invocation, lock: Foreign, body: Value) -> None:
    effects, path = c.m.routine.effects, lock.args[0] if lock.args else None
    held, first = touch(c, "lock", path), len(effects)
    call(c.m, body, [lock], c.node)
    inside = effects[first:]
    if inside and all(isinstance(each, FileEffect) and each.action == "check" for each in inside):
        # It is let go before anything is written.
        held.action = "check"
    else:
        touch(c, "unlock", path)


MANAGERS["py.lock"] = _hold
