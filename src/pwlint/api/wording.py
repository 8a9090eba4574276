"""How a finding tells of a conflict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.conflicts.accesses import Access, Uses
from pwlint.conflicts.pairing import Axis, Pair
from pwlint.conflicts.resources import Conflict
from pwlint.conflicts.uniqueness import TELLS_APART
from pwlint.schedule.launches import Launch
from pwlint.schedule.runner import PLAYWRIGHT_TEST
from pwlint.source import Note, Site
from pwlint.summary.effects import Effect, Listen, RecordEffect
from pwlint.summary.file_summary import UNSET
from pwlint.summary.terms import Term, describe, kinds
from pwlint.workspace.versions import SINCE, version_name


def callers(effect: Effect) -> Iterator[Note]:
    """A note for each call that led to the effect, outermost first, for a finding's `related`."""
    for site in effect.chain:
        yield Note(site, "called here", is_caller=True)


def word(launch: Launch, axis: Axis) -> str:
    """What the launch's users call it."""
    return {"project": launch.runner.words.project, "retry": launch.runner.words.retry}.get(axis, axis)


def who(conflict: Conflict[Effect], actors: Uses) -> str:
    """The subject of a sentence, in the plural."""
    launch = conflict.resource.launch
    runs = [each.execution for each in (*actors, conflict.first, conflict.second)]
    match conflict.axis:
        case "project":
            return f"{len({run.project for run in runs})} {word(launch, 'project')}s"
        case "test" if all(run.routine.kind == "test" for run in runs):
            is_many = any(run.twin for run in runs)
            return "several tests" if is_many else f"{len({run.test_key for run in runs})} tests"
        case "test":
            return "several tests and hooks"
        case "shard":
            return f"{launch.shards} {launch.words.machine}s"
        case "worker":
            return "several workers"
        case "repeat":
            return "the repeats of a test"
    return f"a test and its {word(launch, 'retry')}"


def missing(conflict: Conflict[Effect], spelling: Term) -> list[Axis]:
    """The conflict's axis, and each other that this launch has and the address does not tell apart."""
    run = conflict.second.execution
    runs = [use.execution for use in conflict.resource.writes if use.mode == conflict.second.mode]
    lacks: dict[Axis, bool] = {
        "test": len({other.test_key for other in runs}) > 1 and run.routine.kind == "test",
        "project": len({other.project for other in runs}) > 1,
        "repeat": run.project.repeat_each > 1 and not kinds(spelling) & TELLS_APART["repeat"],
        "retry": run.retries > 0 and not kinds(spelling) & TELLS_APART["retry"],
    }
    return list(dict.fromkeys([conflict.axis, *(axis for axis in lacks if lacks[axis])]))


def same_for(axes: Sequence[Axis], spelling: Term, launch: Launch) -> str:
    """The subject of a sentence, in the singular: who gets the same address."""
    if "test" in axes and kinds(spelling) & TELLS_APART["test"]:
        others = [word(launch, axis) for axis in axes if axis != "test"]
        return f"every {listing([*others, 'test of the same title'])}"
    return f"every {listing([word(launch, axis) for axis in axes])}"


def witness(conflict: Conflict[Effect], actors: Uses, verb: str) -> list[Note]:
    """Both sides of the conflict, the setting that lets them meet, and then everyone else."""
    notes = [Note(conflict.second.effect.site, f"{verb} here")]
    for each in (conflict.second, conflict.first):
        notes += [Note(each.effect.site, f"also {verb} here", is_side=True), *callers(each.effect)]
        if conflict.axis == "test" and conflict.first.effect.site == conflict.second.effect.site:
            notes += _test_of(each)
    notes += settings_behind(conflict, actors)
    for effect in dict.fromkeys(each.effect for each in actors):
        notes += [Note(effect.site, f"also {verb} here", is_side=True), *callers(effect)]
    return notes


def settings_behind(conflict: Pair[Effect], actors: Uses) -> list[Note]:
    """The settings that let the two meet."""
    run = conflict.second.execution
    top, own = run.launch.settings, run.project.settings
    found: list[tuple[Site, str]] = []
    if conflict.axis == "project":
        runs = (each.execution for each in (conflict.first, conflict.second, *actors))
        names = sorted({describe(each.project.name) or "the unnamed project" for each in runs})
        shown = names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more"]
        found.append((top["projects"].site, f"{listing(shown)} each run this"))
    elif conflict.axis == "retry":
        found.append((own.get("retries", UNSET).site, "a failed test runs again"))
    elif conflict.axis == "repeat":
        found.append((own.get("repeatEach", UNSET).site, f"each test runs {run.project.repeat_each} times"))
    elif conflict.axis == "shard":
        found.append((top["shard"].site, "shards run at once, and locks do not work across them"))
    elif conflict.overlaps:
        if run.project.is_fully_parallel:
            found.append((own.get("fullyParallel", UNSET).site, "the tests of one file run at once"))
        found.append((top["workers"].site, "several workers run at once"))
    found += [(each.site, "started here") for each in run.launch.invocations[:1]]
    return [Note(site, message, is_setting=True) for site, message in found if site.file]


def other_test(conflict: Conflict[Effect]) -> str:
    """Who the conflict's `first` is, in the singular."""
    run, own = conflict.first.execution, conflict.second.execution
    if run.routine is own.routine and run.routine.kind != "test":
        return "the same hook in another worker"
    if run.test_key == own.test_key and run.routine.kind == "test":
        return f"the same test in another {word(run.launch, conflict.axis)}"
    return f"the test `{describe(run.test.title)}`" if run.test else "another test"


def both_sides(conflict: Conflict[Effect], own: str, other: str) -> list[Note]:
    """The places of two different acts, each with what it does, and the setting that lets them meet."""
    first, second = conflict.first, conflict.second
    notes = [Note(second.effect.site, own)]
    if first.effect.site.file:
        notes.append(Note(first.effect.site, other, is_side=type(first.effect) is not Effect))
    notes += [*callers(first.effect), *callers(second.effect)]
    if (test := first.execution.test) and first.execution.test_key != second.execution.test_key:
        notes.append(Note(test.site, "can be running at the same time"))
    return notes + settings_behind(conflict, [first, second])


def how_known(*effects: Effect) -> str:
    """The end of a message, which says what its guesses rest on."""
    if any(isinstance(effect, Listen) and effect.is_guessed for effect in effects):
        return " (inferred from the name of a variable that the program is given)"
    guesses = [
        effect.evidence
        for effect in effects
        if isinstance(effect, RecordEffect) and effect.basis == "inferred"
    ]
    seen = [
        effect.evidence
        for effect in effects
        if isinstance(effect, RecordEffect) and effect.basis == "observed"
    ]
    known = [
        start + joint.join(dict.fromkeys(filter(None, found)))
        for start, joint, found in (
            ("inferred from ", " and from ", guesses),
            ("the run shows ", " and ", seen),
        )
        if any(found)
    ]
    return f" ({'; '.join(known)})" if known else ""


def take_turns(conflict: Conflict[Effect]) -> str:
    """The last resort in a hint."""
    if conflict.axis == "shard":
        return f"give each {conflict.resource.launch.words.machine} its own backend"
    return f"run it alone, or give every test that relies on it {conflict.resource.launch.words.lock}"


def _test_of(each: Access[Effect]) -> list[Note]:
    run = each.execution
    is_apart = run.test and not any(site.file == run.summary.path for site in each.effect.chain)
    return [Note(run.test.site, "runs for this test")] if run.test and is_apart else []


def values_for(axes: Sequence[Axis], launch: Launch) -> str:
    """What to write to tell executions apart along these axes."""
    words = launch.runner.words
    needed = [axis for axis in axes if "test" not in axes or axis not in words.covered_by_test]
    if not all(axis in words.values for axis in needed):
        return words.fresh_text
    return listing(list(dict.fromkeys(f"`{words.values[axis]}`" for axis in needed)))


def outside_tests(conflict: Conflict[Effect]) -> str | None:
    """What tells executions apart in Playwright Test code that has no `testInfo` of its own."""
    site = conflict.second.effect.site
    routines = {use.execution.routine.kind for use in conflict.resource.accesses if use.effect.site == site}
    if routines <= {"test"} or conflict.resource.launch.runner is not PLAYWRIGHT_TEST:
        return None
    if conflict.axis == "shard" or routines & {"run", "load"}:
        return "`crypto.randomUUID()`"
    return "`process.env.TEST_WORKER_INDEX`"


def first_version_with(feature: str) -> str:
    return version_name(SINCE[feature])


def listing(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
