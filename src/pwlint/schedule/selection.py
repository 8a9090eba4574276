"""Which tests a command of Playwright's chooses: by file, line, title, project or a list of tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from pwlint.schedule.flags import Flags
from pwlint.source import Site
from pwlint.summary.file_summary import Declaration
from pwlint.summary.pipelines import is_settled
from pwlint.summary.terms import Op, Term, describe, is_known
from pwlint.workspace.globs import matches, regex_search

_LOCATION = re.compile(r"(.*?)(?::(\d{1,9})(?::\d+)?)?", re.DOTALL)


class Candidate(NamedTuple):
    """A test of a project. `titles` are those of its named groups and its own.

    `file` is seen from the top level's `testDir`, and `declared` are all its groups and then the test.
    """

    project: Term
    path: str
    file: str
    titles: Sequence[Term]
    declared: Sequence[Declaration]
    config_tags: Sequence[Term]

    @property
    def grep_title(self) -> str:
        """The tags of a group follow its title, and those of the config follow the file."""
        words: list[Term] = ["", self.project, self.file, *self.config_tags]
        titles = iter(self.titles)
        for declaration in self.declared:
            if declaration.title or declaration is self.declared[-1]:
                words.append(next(titles))
            words += declaration.tags
        return " ".join(word if isinstance(word, str) else describe(word) for word in words)


class ListedTest(NamedTuple):
    """A line of a test list. It names every test below its last title."""

    project: str | None
    titles: Sequence[str]

    def names(self, test: Candidate, *, if_unknown: bool) -> bool:
        pairs: list[tuple[str | None, Term]] = [*zip(self.titles, test.titles, strict=False)]
        pairs += [] if self.project is None else [(self.project, test.project)]
        return len(self.titles) <= len(test.titles) and all(
            listed == actual if isinstance(actual, str) else if_unknown for listed, actual in pairs
        )


class Selection(Struct, frozen=True):
    """`locations` are a file's pattern and maybe a line. The lists of tests are by file."""

    locations: tuple[tuple[Term, int | None], ...] = ()
    grep: Term = None
    grep_invert: Term = None
    listed: dict[str, list[ListedTest]] | None = None
    unlisted: dict[str, list[ListedTest]] | None = None
    line_of: Callable[[Site], int] = lambda site: 0
    is_empty: bool = False

    def has_file(self, path: str) -> bool:
        patterns = [pattern for pattern, _ in self.locations]
        return any_matches(patterns, path) if patterns else not self.is_empty

    @property
    def looks_at_tests(self) -> bool:
        has_lines = any(line for _, line in self.locations)
        return bool(has_lines or self.grep or self.grep_invert or self.listed or self.unlisted)

    def has_test(self, test: Candidate) -> bool:
        lines = {line for pattern, line in self.locations if any_matches([pattern], test.path)}
        if lines and all(lines) and lines.isdisjoint(self.line_of(part.site) for part in test.declared[1:]):
            return False
        wanted, unwanted = ((tests or {}).get(test.file, ()) for tests in (self.listed, self.unlisted))
        if self.listed and not any(entry.names(test, if_unknown=True) for entry in wanted):
            return False
        if any(entry.names(test, if_unknown=False) for entry in unwanted):
            return False
        title = test.grep_title
        return (not self.grep or any_matches([self.grep], title)) and not any_matches(
            [self.grep_invert], title
        )


EVERY_TEST = Selection()
NO_TEST = Selection(is_empty=True)


def selection_of(flags: Flags, read: Callable[[str], str], line_of: Callable[[Site], int]) -> Selection:
    """A value that is not known narrows nothing, and neither does a list that only the run writes."""

    def listed(flag: str) -> dict[str, list[ListedTest]] | None:
        path = flags.last(flag)
        return _test_list(read(path)) if path and is_settled(path) else None

    locations = (_location(word) for word in flags.filters if is_settled(word))
    return Selection(
        locations=tuple((_regex(file), line) for file, line in locations),
        grep=_regex(flags.last("--grep")),
        grep_invert=_regex(flags.last("--grep-invert")),
        listed=listed("--test-list"),
        unlisted=listed("--test-list-invert"),
        line_of=line_of,
    )


def _location(word: str) -> tuple[str, int | None]:
    found = _LOCATION.fullmatch(word)
    assert found
    return found[1] or ".", int(found[2]) if found[2] else None


def _regex(text: str | None) -> Term:
    if not text or not is_settled(text):
        return None
    written = re.fullmatch(r"/(.*)/([gi]*)", text)
    return Op("regex", (written[1], written[2]) if written else (text, "gi"))


def _test_list(text: str) -> dict[str, list[ListedTest]]:
    found: dict[str, list[ListedTest]] = {}
    for line in map(str.strip, text.split("\n")):
        if line and not line.startswith("#"):
            words = [word.strip() for word in line.split("\u203a" if "\u203a" in line else ">")]
            project = words.pop(0)[1:-1] if words[0].startswith("[") and words[1:] else None
            found.setdefault(_location(words[0])[0], []).append(ListedTest(project, words[1:]))
    return found


def names_project(pattern: str, name: str) -> bool:
    """Only `*` is special in `--project`, and letter case does not count."""
    first, *others = pattern.lower().split("*")
    rest = name.lower()
    if not others or not rest.startswith(first):
        return rest == first
    rest = rest.removeprefix(first)
    for part in others[:-1]:
        if part not in rest:
            return False
        rest = rest[rest.index(part) + len(part) :]
    return rest.endswith(others[-1])


def any_matches(patterns: Sequence[Term], text: str) -> bool:
    for pattern in patterns:
        if isinstance(pattern, str) and matches(pattern, text):
            return True
        if isinstance(pattern, Op) and pattern.name == "regex" and is_known(pattern):
            if regex_search(str(pattern.args[0]), str(pattern.args[1]), text):
                return True
    return False
