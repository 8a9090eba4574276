"""An effect and its address, in words: what each hole is, and which executions it tells apart."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint.redaction import program_of
from pwlint.schedule.runner import PLAYWRIGHT_TEST, PYTEST, Runner
from pwlint.summary import effects
from pwlint.summary.effects import Effect
from pwlint.summary.services import PROGRAM
from pwlint.summary.terms import Hole, Term, describe, holes

_FROM_THE_RUNNER = {
    "title": "the test's own title; the same in every project, repeat and retry",
    "titlePath": "the test's file, groups and title; the same in every project, repeat and retry",
    "testId": "tells tests, projects and repeats apart, but not retries",
    "testFolder": "the attempt's own folder; tells tests, projects, repeats and retries apart",
    "file": "the test's file; the same for all its tests",
    "line": "the line that declares the test; the same in every project and loop pass",
    "project": "tells projects apart, and nothing else",
    "use": "an option of the project; the same for all its tests",
    "retry": "tells the attempts at one test apart, and nothing else",
    "repeat": "tells the repeats of one test apart, and nothing else",
    "parallelIndex": "tells live workers apart; later tests reuse it, and every shard starts at 0",
    "workerIndex": "tells processes apart; their tests share it, and every shard starts at 0",
    "shard": "tells shards apart, and nothing else",
    "sharding": "tells shards apart, and nothing else",
    "outputDir": "the project's output folder; the same for all its tests",
    "env": "an environment variable; taken as the same throughout a run",
    "attachmentName": "the attachment's label, which may repeat",
}
_FROM_PYTEST = _FROM_THE_RUNNER | {
    "title": "the test's name, with its parameters and browser; the same in every rerun",
    "titlePath": "the test's node id; the same in every rerun",
    "testId": "tells tests and browsers apart, but not reruns",
    "testFolder": "the attempt's own folder; tells tests, browsers and reruns apart",
    "line": "the line that declares the test; the same for every parameter and browser",
    "project": "tells browsers apart, and nothing else",
    "use": "an option of the run; the same for all its tests",
    "workerIndex": "tells xdist workers apart; their tests share it, and every shard starts at gw0",
    "distributed": "whether xdist runs the tests; the same throughout a run",
    "outputDir": "the `--output` folder; the same for all tests",
}
_MEANINGS = {PLAYWRIGHT_TEST: _FROM_THE_RUNNER, PYTEST: _FROM_PYTEST}
_DRAWS = {
    "random": "a random value",
    "clock": "a reading of the clock",
    "counter": "a counter",
    "index": "a position in a loop",
    "carried": "left by an earlier pass or test",
}
_LIFETIMES = {
    "attempt": "anew in each attempt",
    "job": "once for the tests of a group that one worker runs",
    "worker": "once per worker",
    "module": "once per worker, as the module loads",
    "run": "once per run",
}
_FILE_VERBS = {
    "write": "writes a file",
    "append": "appends to a file",
    "read": "reads a file",
    "check": "looks for a file",
    "delete": "deletes a path",
    "mkdir": "makes a folder",
    "lock": "takes a file lock",
    "unlock": "releases a file lock",
}
_RECORD_VERBS = {
    "list": "relies on a position or a count",
    "create": "creates a record",
    "replace": "creates or replaces a record",
    "update": "changes data",
    "read": "reads data",
    "delete": "removes data",
    "login": "signs in",
    "mock": "answers requests in the backend's place",
}


def deed_of(effect: Effect) -> tuple[str, dict[str, Term]] | None:
    """What it does, and the parts of its address. None for an effect that has no address."""
    match effect:
        case effects.FileEffect():
            return _FILE_VERBS[effect.action], {"path": effect.path}
        case effects.RecordEffect() if effect.host == PROGRAM:
            return "starts a program", {"program": program_of(describe(effect.collection))}
        case effects.RecordEffect():
            is_visit = effect.callee == "Page.goto" and effect.action == "read"
            parts = {"host": effect.host, "at": effect.collection, **effect.identity, "within": effect.parent}
            return "opens a page" if is_visit else _RECORD_VERBS[effect.action], parts
        case effects.Attach():
            return "attaches evidence", {"label": effect.label, "path": effect.path}
        case effects.Listen() if effect.binds:
            return "listens on a port", {"port": effect.port}
        case effects.PoolPick():
            return "picks from a pool", {"index": effect.index}
        case effects.Inherit():
            return "reads a variable that other code sets", {"name": effect.name}
        case effects.Snapshot():
            return "compares with a snapshot", {"name": effect.name}
        case effects.KeyedStore():
            return "stores a value under a key", {"key": effect.key}
        case effects.BrowserChange():
            return "changes its own browser context", {}
        case effects.Call():
            return "makes a call that a rule watches", {}
    return None


def hole_notes(parts: dict[str, Term], runner: Runner) -> Iterator[str]:
    found = (hole for term in parts.values() for hole in holes(term))
    yield from dict.fromkeys(
        f"{runner.words.with_hole_names(describe(hole))}: {_meaning(hole, runner)}" for hole in found
    )


def _meaning(hole: Hole, runner: Runner) -> str:
    if not hole.lifetime:
        return _MEANINGS[runner].get(hole.kind, "the same throughout a run")
    if hole.kind in _DRAWS:
        return f"{_DRAWS[hole.kind]}, taken {_LIFETIMES[hole.lifetime]}"
    return f"an unknown value, made {_LIFETIMES[hole.lifetime]}; it may be unique, so it gives no finding"
