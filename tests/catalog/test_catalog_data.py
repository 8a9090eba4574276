"""Every entry of the catalog's data files is well formed, and a call written from it has its effect."""

import re

import pytest

from pwlint.catalog import data, entries, registry
from pwlint.catalog.data import Data, Entry, listed
from pwlint.runners.entries import summarise_script
from pwlint.runners.pytest.entries import summarise_python
from pwlint.runners.sources import ProjectSources
from pwlint.summary import file_summary
from pwlint.summary.effects import FileEffect, Listen, RecordEffect, Work
from pwlint.summary.terms import describe, kinds
from pwlint.workspace.files import Workspace

ENTRIES = [
    pytest.param(file, table, entry, id=f"{file}-{table}-{entry.calls()[0]}")
    for file in ("node", "playwright", "python")
    for table, entry in data.read(file).entries()
]
FILE_KEYS = {"content", "mode", "endings", "format", "makes_parents", "is_lazy"}
KEYS_OF = {
    **dict.fromkeys(("checks", "reads", "writes", "appends", "makes_folder", "locks"), FILE_KEYS),
    **dict.fromkeys(("copies", "moves"), frozenset({"to", "target", "makes_parents"})),
    "uploads": {"bucket"},
    "deletes": {"bucket", "target", "recursive"},
    **dict.fromkeys(("random", "clock", "rewords", "containers", "sends"), frozenset()),
    "listens": {"host"},
    "finds_port": set(),
}
ACTIONS = {
    "checks": "check",
    "reads": "read",
    "writes": "write",
    "appends": "append",
    "copies": "read",
    "moves": "delete",
    "uploads": "replace",
    "deletes": "delete",
    "makes_folder": "mkdir",
    "locks": "lock",
}
PLACE = re.compile(r"\w+\(\)|(\w+\(\)\.)?\w+(\.\w+)*")


@pytest.mark.parametrize(("file", "table", "entry"), ENTRIES)
def test_an_entry_is_well_formed(file, table, entry):
    blank = Entry(entry.call)
    keys = {key for key in entry.__struct_fields__ if getattr(entry, key) != getattr(blank, key)}
    assert keys <= {"argument", "field", "when", "unless", "gives", *KEYS_OF[table]}
    assert entry.gives in (("", "object") if table in ("random", "clock") else ("", *registry.RESULTS))
    for key in ("argument", "when", "unless", "content", "mode", "format", "to", "bucket", "host"):
        assert all(PLACE.fullmatch(str(place)) for place in listed(getattr(entry, key)))
    assert all(re.fullmatch(r"([\w@/.-]+#(\*\.)?)?[\w.()]*", call) for call in entry.calls())


@pytest.mark.parametrize(("file", "table", "entry"), ENTRIES)
def test_a_call_written_from_an_entry_has_its_effect(file, table, entry, tmp_path):
    assert unreached(file == "python", table, entry, tmp_path) == []


def test_a_call_that_no_entry_describes_is_not_reached(tmp_path):
    assert unreached(False, "writes", Entry("fs#scribble"), tmp_path) == ["fs#scribble"]


@pytest.mark.parametrize(
    ("name", "call", "source", "is_written"),
    [
        ("a.spec.ts", "paint#*.toFile", "paint('in.png').resize(9).toFile('a.png')", True),
        ("a.spec.ts", "paint#*.sheet.toFile", "new paint.Book().sheet.toFile('a.png')", True),
        ("a.spec.ts", "paint#*.sheet.toFile", "new paint.Book().toFile('a.png')", False),
        ("a.spec.ts", "pain#*.toFile", "paint('in.png').toFile('a.png')", False),
        ("test_a.py", "paint#*.toFile", "paint.client('x').resize(9).toFile('a.png')", True),
        ("test_a.py", "other#*.toFile", "paint.client('x').toFile('a.png')", False),
    ],
)
def test_a_method_at_the_end_of_a_chain_takes_one_entry(
    name, call, source, is_written, tmp_path, monkeypatch
):
    monkeypatch.setattr(entries, "read", lambda file: Data(writes=[Entry(call)]))
    guess = entries.register("added", lambda package, path: "", entries.plain)["toFile"]
    monkeypatch.setitem(registry.GUESSES, "toFile", [guess])
    imported = "import paint" if name.endswith(".py") else "const paint = require('paint')"
    (effects,) = effects_of(tmp_path / name, [[imported, source]])
    assert [effect.path for effect in effects if isinstance(effect, FileEffect)] == ["a.png"] * is_written


@pytest.mark.parametrize(
    ("call", "spares_folders"),
    [
        ("fs.unlinkSync(FILE)", True),
        ("fs.rmSync(FILE, { force: true })", True),
        ("fs.rmSync(FILE, { recursive: true })", False),
        ("fs.rmdirSync(FILE, { recursive: true })", False),
        ("fs.removeSync(FILE)", False),
        ("require('rimraf').sync(FILE)", False),
        ("fs.rmdirSync(FILE)", None),
    ],
)
def test_an_entry_says_whether_a_delete_takes_folders(call, spares_folders, tmp_path):
    loop = f"for (const name of fs.readdirSync('out')) {call.replace('FILE', '`out/${name}`')}"
    (effects,) = effects_of(tmp_path / "a.spec.ts", [["const fs = require('fs-extra')", loop]])
    (delete,) = [effect for effect in effects if isinstance(effect, FileEffect) and effect.action == "delete"]
    assert (delete.spares_folders if delete.path == "out" else None) is spares_folders


def test_a_name_takes_one_handler():
    with pytest.raises(ValueError, match="two handlers"):
        registry.calls("fs.writeFile")(lambda c: None)


def unreached(is_python, table, entry, folder):
    subject = (
        4321 if table in ("listens", "finds_port") else f"out{entry.endings[0] if entry.endings else '.txt'}"
    )
    bodies = [statements(is_python, table, entry, call, subject) for call in entry.calls()]
    if table == "sends":
        found = [effects_of_reporter(folder / "reporter.ts", body) for body in bodies]
    else:
        found = effects_of(folder / ("test_a.py" if is_python else "a.spec.ts"), bodies)
    return [
        call
        for call, effects in zip(entry.calls(), found, strict=True)
        if not any(is_expected(effect, table, entry, subject) for effect in effects)
    ]


def is_expected(effect, table, entry, subject):
    if table == "sends":
        return isinstance(effect, Work) and effect.drop is not None
    if table == "containers":
        return isinstance(effect, RecordEffect) and effect.identity == {"container": subject}
    if table == "rewords":
        return isinstance(effect, FileEffect) and f"({subject})>" in describe(effect.path)
    if table in ("random", "clock"):
        return isinstance(effect, FileEffect) and table in kinds(effect.path)
    if isinstance(effect, FileEffect):
        return (effect.action, effect.path) == (ACTIONS.get(table), subject)
    if isinstance(effect, RecordEffect):
        bucket = "" if entry.bucket is None else "media"
        return (effect.action, effect.collection, effect.detail) == (ACTIONS.get(table), bucket, subject)
    return isinstance(effect, Listen) and effect.port == subject


def statements(is_python, table, entry, call, subject):
    package, _, path = call.rpartition("#")
    is_method = "()" in path or not package
    given = {}
    for places, field, value in (
        (None if table in ("random", "clock") else entry.argument, entry.field, subject),
        (None if str(entry.when).endswith("()") else entry.when, "", True),
        (entry.bucket, "", "media"),
        (entry.to if table in ("copies", "moves") else None, "", "copy.txt"),
    ):
        for place in [place for place in listed(places) if place != "self" or is_method][:1]:
            *holders, last = f"{place}.{field}".rstrip(".").split(".")
            holder = given
            for key in holders:
                holder = holder.setdefault(key, {})
            holder[last] = value
    if str(entry.when).endswith("()"):
        given.setdefault(entry.when, {})
    receiver = given.pop("self", "")
    steps = [f"{key[:-1]}{arguments(is_python, given.pop(key))})" for key in list(given) if "()" in key]
    path = path.replace("Path()", f"Path({receiver!r})").replace("*", ".".join(["build()", *steps]))
    if not package and "." in path:
        kind, _, path = path.partition(".")
        head, source = f"function on(source: pw.{kind}) {{ return source }}", "on(unseen())"
    elif not package:
        head, source = "pass" if is_python else "", repr(receiver) if receiver else "unseen()"
    elif is_python:
        head, source = f"import {package}", package
    else:
        head, source = "", package if package == "globalThis" else f"require({package!r})"
    made = f"{source}.{path}".rstrip(".").removeprefix("globalThis.") + f"({arguments(is_python, given)})"
    if table in ("random", "clock", "rewords"):
        made = f"open({made})" if is_python else f"require('fs').readFileSync({made})"
    if table == "finds_port":
        made = f"require('child_process').spawn('app', ['--port', String({made})])"
    return [head, made]


def arguments(is_python, given):
    count = max((int(key) + 1 for key in given if key.isdecimal()), default=0)
    positional = [literal(is_python, given.get(str(index), "")) for index in range(count)]
    named = [f"{key}={literal(is_python, value)}" for key, value in given.items() if not key.isdecimal()]
    return ", ".join(positional + named)


def literal(is_python, value):
    if not isinstance(value, dict):
        return "true" if value is True and not is_python else repr(value)
    if all(key.isdecimal() for key in value):
        return f"[{arguments(is_python, value)}]"
    return "{" + ", ".join(f"{key!r}: {literal(is_python, part)}" for key, part in value.items()) + "}"


def effects_of_reporter(path, body):
    path.write_text(f"export default class {{ onEnd() {{ {'; '.join(body)} }} }}")
    entry = file_summary.Entry(path.as_posix(), "module", is_reporter=True)
    summary = summarise_script(ProjectSources(Workspace(path.parent.as_posix())), entry)
    return [effect for routine in summary.routines for effect in routine.effects]


def effects_of(path, bodies):
    """The effects of a test with each of these bodies."""
    if path.suffix == ".py":
        summarise, head = summarise_python, "import playwright.sync_api"
        tests = [f"def test_{index}(page):\n    " + "\n    ".join(body) for index, body in enumerate(bodies)]
    else:
        summarise, head = summarise_script, "import * as pw from '@playwright/test';"
        tests = [f"pw.test('{index}', () => {{ {'; '.join(body)} }});" for index, body in enumerate(bodies)]
    path.write_text("\n".join([head, *tests, ""]))
    sources = ProjectSources(Workspace(path.parent.as_posix()))
    summary = summarise(sources, file_summary.Entry(path.as_posix(), "spec"))
    found = {routine.tests[0]: routine.effects for routine in summary.routines if routine.kind == "test"}
    return [found.get(index, []) for index in range(len(bodies))]
