"""The one sentence that says whether the suite can run at the parallelism asked about."""

from __future__ import annotations

from collections.abc import Sequence

from pwlint.api.wording import listing
from pwlint.audit.document import Answer, Gap, Parallelism, Row, Step
from pwlint.audit.wording import code
from pwlint.options import WhatIf
from pwlint.output.wording import counted

_GAPS_NAMED = 2
_LEFT_OPEN = {
    "problem": "some test code could not be read",
    "unfollowed": "some code was not followed",
    "unresolved": "tests write to paths, URLs or records whose names could not be worked out",
    "unseen": "tests change something shared, and the source does not show who relies on it",
}


def answer_to(
    launches: Sequence[Parallelism],
    what_if: WhatIf,
    rows: Sequence[Row],
    plan: Sequence[Step],
    gaps: Sequence[Gap],
    tests: int,
) -> Answer:
    asked, conflicts = _asked(launches, what_if), sum(row.verdict == "hot" for row in rows)
    touched = sum(step.frees for step in plan)
    # Code that was not read may hide anything.
    gaps = sorted(gaps, key=lambda gap: (gap.kind != "problem", -gap.tests, gap.text))
    settle = "; then ".join(gap.text for gap in gaps[:_GAPS_NAMED])
    counts = {"conflicts": conflicts, "tests": tests, "parallel_today": tests - touched}
    if conflicts:
        touch = "touches" if conflicts == 1 else "touch"
        whom = f"{touched:,} of {counted(tests, 'test')}" if touched else "the run's results but no test"
        text = f"Not ready for {asked}: {counted(conflicts, 'conflict')}, which {touch} {whom}."
        return Answer(verdict="blocked", text=text, gaps=tuple(gaps), **counts)
    if not tests:
        text = f"Not known: no test was found that would run{f'; first {settle}' if gaps else ''}."
    elif gaps:
        why = _LEFT_OPEN[gaps[0].kind]
        text = f"Not known for {asked}: no conflict was found, but {why}. To find out, {settle}."
    else:
        unseen = [code(row.name) for row in rows if row.verdict == "unseen" and row.reached_by.writing_tests]
        more = f" and {len(unseen) - 1:,} more" if unseen[1:] else ""
        but = f", though it does not show what is changed through {unseen[0]}{more}" if unseen else ""
        text = f"Ready for {asked}: the source shows no conflict in {counted(tests, 'test')}{but}."
    return Answer(verdict="clear" if tests and not gaps else "unknown", text=text, gaps=tuple(gaps), **counts)


def _asked(launches: Sequence[Parallelism], what_if: WhatIf) -> str:
    """The most that any launch has."""
    counts = {launch.workers for launch in launches}
    workers = "several workers" if None in counts else counted(max(filter(None, counts), default=1), "worker")
    shards = max((launch.shards for launch in launches), default=1)
    parts = [
        workers if shards == 1 or counts != {1} or what_if.workers else "",
        counted(shards, "shard") if shards > 1 else "",
        "" if not what_if.retries else "1 retry" if what_if.retries == 1 else f"{what_if.retries} retries",
        "fully parallel mode" if what_if.fully_parallel else "",
    ]
    return listing(list(filter(None, parts)))
