"""The sentences that every format for people shares. Backticks in them mark code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pwlint.api.wording import listing
from pwlint.audit.document import Audit, Gap, Mention, Parallelism, Party, Row, Spot, Statement, Step
from pwlint.audit.surfaces import VERDICTS
from pwlint.conflicts.resources import Addressing, Level
from pwlint.output.unfollowed import entry_line
from pwlint.output.wording import counted

NOT_VISIBLE = "not visible in the source"
POSTED = "posted to here"
VERDICT_WORDS: dict[Level, str] = {
    "hot": "hot",
    "warm": "warm",
    "unseen": "not visible",
    "unresolved": "unresolved",
    "cold": "cold",
}
MEANINGS: dict[Level, str] = {
    "hot": "two tests, or two runs of one test, can collide there now",
    "warm": "shared, and held apart only by a setting, a lock or an order",
    "unseen": "the source cannot tell, so ask the question",
    "unresolved": "its name could not be worked out",
    "cold": "read-only, unique, or written once before the workers start",
}
ADDRESSING_WORDS: dict[Addressing, str] = {
    "handle": "by a unique name or id",
    "name": "by a fixed name",
    "position": "by position or count",
    "singularity": "with no name, since all tests share this one",
    "unknown": "in a way that the source does not show",
}
_MOST_NAMED = 3


class Fact(NamedTuple):
    label: str
    text: str


def code(text: object) -> str:
    return "`" + str(text).replace("`", "'") + "`"


def some(names: Sequence[object], most: int = _MOST_NAMED) -> str:
    shown = list(map(code, names[:most]))
    return listing([*shown, f"{len(names) - most:,} more"] if len(names) > most else shown)


def rest(items: Sequence[object], most: int, indent: str = "") -> list[str]:
    hidden = len(items) - most
    return [f"{indent}- and {hidden:,} more, which the html and json formats list"] if hidden > 0 else []


def layer_verdict(verdict: Level) -> str:
    return NOT_VISIBLE if verdict == "unseen" else verdict


def subject(audit: Audit) -> str:
    files = {test.path for test in audit.test_list}
    return f"{counted(len(audit.test_list), 'test')} in {counted(len(files), 'file')}"


def closing_line(audit: Audit) -> str:
    if not audit.test_list:
        found = "No Playwright test would run" if audit.tests else "No Playwright tests were found"
        question = "" if audit.notes or audit.problems else " Is this the folder that holds the suite?"
        return f"{found} ({counted(audit.files, 'file')} read).{question}"
    hot, warm, unseen = (sum(layer.counts[each] for layer in audit.layers) for each in VERDICTS[:3])
    names = f", {counted(audit.unresolved, 'name')} that could not be worked out" * bool(audit.unresolved)
    unread = sum(problem.hides_code for problem in audit.problems)
    problems = f" {counted(unread, 'problem')} kept some code from being read."
    return (
        f"Audited {subject(audit)}: {hot:,} hot, {warm:,} warm, {unseen:,} {NOT_VISIBLE}{names}."
        + problems * bool(unread)
        + f" Not followed: {some([entry.name for entry in audit.unfollowed])}." * bool(audit.unfollowed)
    )


def other_count(audit: Audit) -> list[str]:
    if not audit.test_list or len(audit.test_list) == audit.tests:
        return []
    return [
        f"`pwlint check` counts {counted(audit.tests, 'test')}: it counts a test in a loop once, "
        "and includes those that are skipped or that no project runs."
    ]


def runs_in_parallel(audit: Audit) -> bool:
    return any(launch.workers != 1 or launch.shards > 1 for launch in audit.launches)


def today(audit: Audit) -> str:
    """The sentence above the steps. On one worker, a test that is in no conflict may still have a race."""
    state = "can run in parallel" if runs_in_parallel(audit) else "are in no conflict"
    return f"{audit.answer.parallel_today:,} of {counted(audit.answer.tests, 'test')} {state} today"


def gain(audit: Audit, step: Step) -> str:
    state = "can run in parallel" if runs_in_parallel(audit) else "are in no conflict"
    if not step.tests:
        return "saves results of the run, and frees no test"
    if not step.frees:
        return f"needed by {counted(len(step.tests), 'test')}, together with a later step"
    waiting = len(step.tests) - step.frees
    later = f" ({waiting:,} more need{'s' * (waiting == 1)} a later step too)" if waiting else ""
    return f"frees {counted(step.frees, 'test')}{later}; then {step.parallel_after:,} {state}"


def places_of(step: Step) -> str:
    return some(list(dict.fromkeys(map(str, step.places))))


def later_steps(audit: Audit, shown: int) -> list[str]:
    hidden = audit.plan[shown:]
    frees = counted(sum(step.frees for step in hidden), "test")
    return [f"{counted(len(hidden), 'more step')}, listed by the html and json formats, for {frees}"] * bool(
        hidden
    )


def patch_hint(audit: Audit) -> list[str]:
    command = code(" ".join(filter(None, ["pwlint audit", what_if_flags(audit), "--diff"])))
    hint = f"Where it is enough that tests take turns, {command} prints a patch for that."
    return [hint] if audit.has_patch else []


def gaps_heading(audit: Audit) -> str:
    return f"Not known to be safe{', even after these steps' if audit.plan else ''}"


def gap_line(gap: Gap) -> str:
    where = [code(gap.place)] if gap.place and str(gap.place) not in gap.text else []
    bound = "up to " if gap.kind == "unfollowed" else ""
    details = ", ".join([*([bound + counted(gap.tests, "test")] if gap.tests else []), *where])
    return gap.text[0].upper() + gap.text[1:] + (f" ({details})" if details else "")


def one_worker_hint(audit: Audit) -> list[str]:
    is_due = audit.test_list and not runs_in_parallel(audit) and not audit.what_if
    return ["No two tests run at once today. Add `--workers 8` to ask about more."] if is_due else []


def parallelisms(audit: Audit) -> list[Fact]:
    """Each way in which the suite runs, with the launches that run it so."""
    groups: dict[str, list[str]] = {}
    for launch, today in zip(audit.launches, audit.today or audit.launches, strict=False):
        groups.setdefault(launch.summary + _difference(launch, today), []).append(launch.name)
    return [Fact(summary, some(list(dict.fromkeys(names)), 2)) for summary, names in groups.items()]


def overview(audit: Audit) -> str:
    """One line in the place of more parallelisms than the head of an audit has room for."""
    if len(parallelisms(audit)) <= _MOST_NAMED:
        return ""
    workers = {launch.workers for launch in audit.launches}
    counts = [*map(str, sorted(filter(None, workers))), *(["several"] if None in workers else [])]
    shards = max(launch.shards for launch in audit.launches)
    retries = max(launch.retries for launch in audit.launches)
    parts = [
        f"{listing(counts, 'or')} worker{'' if workers == {1} else 's'}",
        f"up to {shards} shards" if shards > 1 else "no shards",
        f"up to {retries + 1} attempts" if retries else "no retries",
    ]
    return f"{len(audit.launches)} ways to run, with {'; '.join(parts)}"


def _difference(launch: Parallelism, today: Parallelism) -> str:
    now = launch.summary.split(", ")
    other = [part for part in today.summary.split(", ") if part not in now]
    return f" (today: {', '.join(other)})" if other else ""


def what_if_flags(audit: Audit) -> str:
    asked = audit.what_if
    if asked is None:
        return ""
    counts = {"workers": asked.workers, "shards": asked.shards, "retries": asked.retries}
    flags = [f"--{name} {count}" for name, count in counts.items() if count is not None]
    return " ".join([*flags, *(["--fully-parallel"] if asked.fully_parallel else [])])


def changes(audit: Audit) -> list[tuple[str, list[Row]]]:
    """A heading for each verdict that rows turn to."""
    found = []
    for verdict in VERDICTS if audit.what_if else ():
        rows = [row for row in audit.surfaces if row.change and row.change.becomes == verdict]
        these = "this row" if len(rows) == 1 else f"these {len(rows):,} rows"
        change = f"{these} turn{'s' * (len(rows) == 1)} {verdict}"
        if verdict in ("unseen", "unresolved"):
            change = f"the source does not show whether {these} {'is' if len(rows) == 1 else 'are'} safe"
        if rows:
            found.append((f"With {code(what_if_flags(audit))}, {change}", rows))
    return found


def hot_already(audit: Audit) -> list[str]:
    hot = sum(
        row.verdict == "hot" and not (row.change and row.change.becomes == "hot") for row in audit.surfaces
    )
    these = f"{counted(hot, 'conflict')} exist{'s' if hot == 1 else ''} already"
    return [f"{these}, without {code(what_if_flags(audit))}."] if hot and audit.what_if else []


def change_of(launches: Sequence[Parallelism], row: Row) -> str:
    if row.change is None:
        return ""
    is_everywhere = len(row.change.launches) == sum(len(each.launches) for each in row.under)
    where = "" if is_everywhere else f" under {_named(launches, row.change.launches)}"
    return f"{VERDICT_WORDS[row.change.was] if row.change.was else 'absent'} today{where}"


def _named(launches: Sequence[Parallelism], numbers: Sequence[int]) -> str:
    return some(list(dict.fromkeys(launches[number].name for number in numbers)), 2)


def kind_of(row: Row) -> str:
    return row.kind + (f", {len(row.addresses):,} names" if len(row.addresses) > 1 else "")


def lead_place(row: Row) -> Spot | None:
    return row.places[0].place if row.places else None


def _with_place(statement: Statement) -> str:
    if statement.place is None:
        return statement.text
    stop = "." if statement.text.endswith(".") else ""
    return f"{statement.text.removesuffix('.')} ({code(statement.place)}){stop}"


def holds(statements: Sequence[Statement]) -> str:
    more = [f"{len(statements) - _MOST_NAMED} more"] if len(statements) > _MOST_NAMED else []
    return "; ".join([*map(_with_place, statements[:_MOST_NAMED]), *more])


def _lines(places: Sequence[Mention], *roles: str) -> list[str]:
    return list(dict.fromkeys(str(each.place) for each in places if each.role in roles))


def four_answers(row: Row) -> list[Fact]:
    writers = _lines(row.places, "writes") or _lines(row.places, "related")
    nobody = "nothing that the source shows" if row.verdict != "cold" else "nothing in the suite"
    if posts := _lines([place for place in row.places if place.message == POSTED], "reads"):
        nobody = f"no change is seen; the request at {some(posts)} is taken to only ask or sign in"
    return [
        Fact("Written by", some(writers) if writers else nobody),
        Fact("Reached by", row.reached_by.summary),
        Fact("Found", ADDRESSING_WORDS[row.addressing]),
        Fact("Left behind", _with_place(row.left_behind)),
    ]


def _example(one: Party, other: Party) -> str:
    if one == other:
        return f"{code(one.title)}, in two workers or shards"
    if one.title == other.title:
        return f"{code(one.title)} in {code(one.run)} and in {code(other.run)}"
    if one.run == other.run:
        return f"{code(one.title)} and {code(other.title)}"
    return f"{code(one.title)} in {code(one.run)}, and {code(other.title)} in {code(other.run)}"


def circumstances(launches: Sequence[Parallelism], row: Row) -> Iterator[Fact]:
    if row.witness:
        yield Fact("For example", _example(*row.witness))
    if row.held_by:
        yield Fact("Held apart", holds(row.held_by))
    for standing in row.under if len(row.under) > 1 else ():
        why = f": {holds(standing.held_by)}" if standing.held_by and standing.verdict != row.verdict else ""
        label = f"{VERDICT_WORDS[standing.verdict].capitalize()} under"
        yield Fact(label, _named(launches, standing.launches) + why)
    if row.change:
        yield Fact("Was", change_of(launches, row))
    if row.rules:
        yield Fact("Reported as", some(row.rules))


def next_step(row: Row) -> Iterator[Fact]:
    if row.way_out:
        yield Fact("Way out", row.way_out.text)
    if row.question:
        yield Fact("Ask", row.question)


def facts(audit: Audit, row: Row) -> list[Fact]:
    return [*four_answers(row), *circumstances(audit.launches, row), *next_step(row)]


def by_reason(rows: Sequence[Row]) -> dict[tuple[str, str | None], list[Row]]:
    """Rows of which the same is said, so that it is said once."""
    groups: dict[tuple[str, str | None], list[Row]] = {}
    for row in rows:
        groups.setdefault((reason_of(row), row.question), []).append(row)
    return groups


def reason_of(row: Row) -> str:
    return f"Part of the name is {row.cause}." if row.cause else row.reason


def remarks(audit: Audit) -> list[str]:
    places = (f"{each.path}:{each.line}: " if each.path else "" for each in audit.problems)
    problems = (
        f"{at}problem[{each.kind}]: {each.message}" for at, each in zip(places, audit.problems, strict=True)
    )
    return [*(f"note: {note}" for note in audit.notes), *problems, *map(entry_line, audit.unfollowed)]
