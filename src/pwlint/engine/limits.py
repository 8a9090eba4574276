"""Problems for the limits that apply after a file has been interpreted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pwlint.queries.overwrites import MOST_COMPARED_WRITES, uncompared_writes
from pwlint.schedule.launches import Launch
from pwlint.source import Problem
from pwlint.summary.file_summary import FileSummary
from pwlint.summary.terms import Op, Term
from pwlint.summary.visibility import Visibility
from pwlint.workspace.globs import is_too_intricate, regex_search


def intricate_patterns(launches: Sequence[Launch], files: Sequence[str]) -> Iterator[tuple[str, Problem]]:
    """Each with its config. A pattern that cannot be tried matches nothing, which hides tests."""
    tried = set()
    for launch in launches:
        for project in launch.projects:
            for key, patterns in (("testMatch", project.match), ("grep", project.grep)):
                for pattern in patterns:
                    if (use := (launch.config, key, pattern, project.test_dir)) in tried:
                        continue
                    tried.add(use)
                    paths = (path for path in files if path.startswith(project.test_dir))
                    if any(_cannot_try(pattern, text) for text in (paths if key == "testMatch" else [""])):
                        message = (
                            f"a `{key}` pattern is too complex to evaluate, so the tests that it selects are "
                            "not fully checked; simplify it, as by removing a repeat inside a repeat"
                        )
                        yield launch.config or "", Problem(project.settings[key].site, "limit", message)


def _cannot_try(pattern: Term, text: str) -> bool:
    if isinstance(pattern, Op) and pattern.name == "regex":
        return regex_search(str(pattern.args[0]), str(pattern.args[1]), text) is None
    return isinstance(pattern, str) and is_too_intricate(pattern, text)


def crowded_paths(summary: FileSummary, _: Visibility) -> Iterator[Problem]:
    message = f"one test writes this path over {MOST_COMPARED_WRITES} times; the rest were not compared"
    for routine in summary.routines:
        yield from (Problem(write.site, "limit", message) for write in uncompared_writes(routine.effects))
