"""Whether an entry of a rule's `watches` can match a call, and how to spell it if it cannot."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches

from pwlint.catalog.data import PACKAGES
from pwlint.playwright_table import table
from pwlint.summary.python_names import RENAMED

_IDENTIFIER = re.compile(r"[\w$]+")
_FILE = re.compile(r"^\.|\.(?:[cm]?tsx?|py)$")
_ASSERTION = re.compile(r"expect(?:\.\w+)*|\w+Assertions")
_FIXTURES = {"request": "APIRequestContext", "context": "BrowserContext", "info": "TestInfo"}
_FILE_FUNCTIONS = """access appendFile chmod chown close copyFile cp exists fchmod fchown fdatasync fstat
    fsync ftruncate futimes glob lchmod lchown link lstat lutimes mkdir mkdtemp open opendir read readFile
    readdir readlink readv realpath rename rm rmdir stat statfs symlink truncate unlink utimes write writeFile
    writev""".split()
_NODE_FUNCTIONS = {
    "fs": [
        *_FILE_FUNCTIONS,
        *(f"{name}Sync" for name in _FILE_FUNCTIONS),
        *"createReadStream createWriteStream openAsBlob unwatchFile watch watchFile".split(),
    ],
    "fs.promises": [*_FILE_FUNCTIONS, "watch"],
    "child_process": "exec execFile execFileSync execSync fork spawn spawnSync".split(),
}
_OTHER_OWNERS = frozenset(
    """Array Buffer Date JSON Math Number Object Promise Reflect String URL axios console crypto expect
    expectation http https lodash module net os path performance process py stream url util""".split()
)
"""Their functions are not listed, so any name is taken."""
_NEAR = 0.82


def flaw_in_watch(entry: str) -> str | None:
    """The end of a sentence that starts with the entry."""
    if (bare := entry.strip().removesuffix("()")) != entry:
        return flaw_in_watch(bare) or f"is not a plain name; write `{bare}`"
    source, mark, path = entry.rpartition("#")
    owner, _, name = path.rpartition(".")
    if not all(map(_IDENTIFIER.fullmatch, path.split("."))):
        return "is not a name; write one like `Page.goto`, `fs.rmSync`, `@acme/sdk#reset` or `seedUser`"
    if mark and _FILE.search(source):
        return f"names a file, where only a package can stand; write `{name}`"
    if mark and owner:
        return f"has more than a function's name after the `#`; write `{source}#{name}`"
    if mark and PACKAGES.get(source) == "pw":
        return f"names Playwright's own package, which is not needed; write `{name}`"
    if not owner:
        return None
    if name.startswith("to") and _ASSERTION.fullmatch(owner):
        meant = _nearest(name, table().matchers, _NEAR) or name
        return f"names a matcher, which stands alone; write `{meant}`"
    if owner.partition(".")[0] == "test":
        return _flaw_in_test_function(path)
    if owner in _NODE_FUNCTIONS:
        return _flaw_in_node_function(owner, name)
    if owner.partition(".")[0] in _OTHER_OWNERS:
        return None
    return _flaw_in_method(owner, name)


def _flaw_in_node_function(module: str, name: str) -> str | None:
    """A name that resembles none may be a newer Node's, or that of a package such as fs-extra."""
    import pwlint.catalog.library  # noqa: F401 - fills `CALLS`
    from pwlint.catalog.registry import CALLS

    known = _NODE_FUNCTIONS[module]
    if name in known or f"{module}.{name}" in CALLS or not (meant := _nearest(name, known, _NEAR)):
        return None
    return f"is not a function of Node; did you mean `{module}.{meant}`?"


def _flaw_in_test_function(path: str) -> str | None:
    """A name that resembles none may be a newer Playwright's."""
    import pwlint.runners.entries  # noqa: F401 - fills `CALLS`
    from pwlint.catalog.registry import CALLS

    known = [name.removeprefix("test.") for name in CALLS if name.startswith("test.")]
    meant = path not in CALLS and _nearest(path.removeprefix("test."), known, 0.7)
    return f"is not a function of Playwright's `test`; did you mean `test.{meant}`?" if meant else None


def _flaw_in_method(owner: str, name: str) -> str | None:
    classes, last = table().classes, owner.rpartition(".")[2]
    if name in _methods(owner):
        return None
    if classes.get(owner, {}).get(name):
        return "is a property, and only calls can be watched"
    kinds = (_nearest(last, classes, _NEAR), _FIXTURES.get(last.lower()))
    wanted = RENAMED.get(name, name)
    for cutoff in (1, 0.7):
        for kind in filter(None, kinds[::-1]):
            if meant := _nearest(wanted, _methods(kind), cutoff):
                return f"is not how Playwright's API spells a method; did you mean `{kind}.{meant}`?"
    if named := kinds[1] or _nearest(last, classes, 1):
        return f"is not a method of Playwright's `{named}`, which has {', '.join(_methods(named))}"
    return (
        f"starts with neither a Playwright class nor a Node module; write `{name}` for any function "
        f"or method of that name, or `{owner}#{name}` if `{owner}` is a package"
    )


def _methods(kind: str) -> list[str]:
    return [name for name, form in table().classes.get(kind, {}).items() if not form.startswith("field")]


def _nearest(word: str, known: Collection[str], cutoff: float) -> str | None:
    """Case and underscores do not count, so that Python's spelling finds TypeScript's."""
    by_letters = {name.replace("_", "").lower(): name for name in known}
    found = get_close_matches(word.replace("_", "").lower(), by_letters, n=1, cutoff=cutoff)
    return by_letters[found[0]] if found else None
