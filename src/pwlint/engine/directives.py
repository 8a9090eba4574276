"""Reading disable comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from pwlint.engine.eslint_comments import EslintComment, eslint_comments
from pwlint.runners.sources import ProjectSources
from pwlint.source import Site

ENABLE = "pwlint-enable"
FORMS = ("pwlint-disable-next-line", "pwlint-disable-line", "pwlint-disable", ENABLE)
_SCRIPTS = "ts tsx mts cts js jsx mjs cjs".split()
_WORDS = (b"pwlint-disable", ENABLE.encode())
_DIRECTIVE = re.compile(r"(pwlint-(?:dis|en)able[\w-]*)(.*?)(?:\s--+(.*))?", re.DOTALL)
_COMMENT_LINES = re.compile(rb"(?:[ \t]*(?://|# ).*\n)*")


def _comments(word: bytes, path: str, source: bytes) -> list[tuple[Site, str]]:
    """A parser is imported only for a file that needs it."""
    ending = path.rpartition(".")[2]
    if ending in _SCRIPTS:
        from pwlint.frontends.typescript.comments import comments_with
    elif ending in ("yml", "yaml"):
        from pwlint.frontends.yaml import comments_with
    elif ending == "py":
        from pwlint.frontends.python.reading import comments_with
    else:
        comments = re.finditer(rb"(?m)(?:^|(?<=\s))#[ \t]*(%s.*?)\s*?$" % word, source)
        return [(Site(path, found.start(), found.end(1)), found[1].decode()) for found in comments]
    return comments_with(word, path, source)


def may_hold_comments(path: str) -> bool:
    return path.rpartition(".")[2] in (*_SCRIPTS, "yml", "yaml", "py", "ini", "cfg", "toml", "feature")


def disable_comments(path: str, source: bytes) -> list[tuple[Site, str]]:
    return sorted({each for word in _WORDS if word in source for each in _comments(word, path, source)})


@dataclass(frozen=True)
class Directive:
    """`reach` is the bytes that it covers, which are none if `form` is misspelt.

    `narrowed` holds the reach for each rule that a `pwlint-enable` bears on. Of that comment itself, it
    holds the rules that it turns back on.
    """

    site: Site
    form: str
    names_as_written: str
    rules: tuple[str, ...]
    reason: str
    reach: range
    narrowed: dict[str, range] = field(default_factory=dict, compare=False)

    def covers(self, rule: str, site: Site) -> bool:
        # A formatter that wraps a call leaves its trailing comment on the last line.
        ends_here = self.form == "pwlint-disable-line" and site.end - 1 in self.reach
        return site.file == self.site.file and (
            site.start in self.narrowed.get(rule, self.reach) or ends_here
        )


class Comments(NamedTuple):
    """ESLint's comments are common, so they are read only for a file that has a finding."""

    directives: list[Directive]
    for_eslint: Callable[[str], list[EslintComment]]


def read_directives(sources: ProjectSources, paths: Iterable[str]) -> Comments:
    return Comments(list(_directives(sources, paths)), cache(partial(_for_eslint, sources)))


def _for_eslint(sources: ProjectSources, path: str) -> list[EslintComment]:
    source = sources.text(path)
    if b"eslint" not in source or path.rpartition(".")[2] not in _SCRIPTS:
        return []
    return list(eslint_comments(source, _comments(b"eslint", path, source)))


def _mentions_pwlint(source: bytes) -> bool:
    return b"pwlint-" in source


def _directives(sources: ProjectSources, paths: Iterable[str]) -> Iterator[Directive]:
    for path in filter(may_hold_comments, paths):
        if not sources.skim(_mentions_pwlint, path):
            continue
        source, found = sources.text(path), []
        for site, text in disable_comments(path, source):
            if match := _DIRECTIVE.fullmatch(text):
                form, names, reason = match.groups("")
                rules = tuple(dict.fromkeys(names.replace(",", " ").split()))
                found.append(
                    Directive(site, form, names.strip(), rules, reason.strip(), _reach(form, site, source))
                )
        _apply_enables(found)
        yield from found


def _apply_enables(directives: Iterable[Directive]) -> None:
    """Once a rule is turned back on, each `pwlint-disable` of it starts at its own place."""
    off: dict[str, list[Directive]] = {}
    enabled: set[str] = set()
    for each in directives:
        if each.form == "pwlint-disable":
            for rule in each.rules:
                off.setdefault(rule, []).append(each)
                if rule in enabled:
                    each.narrowed[rule] = range(each.site.start, each.reach.stop)
        elif each.form == ENABLE:
            for rule in each.rules or list(off):
                for opening in off.pop(rule, ()):
                    each.narrowed[rule] = opening.narrowed[rule] = range(opening.site.start, each.site.start)
                    enabled.add(rule)


def _reach(form: str, comment: Site, source: bytes) -> range:
    match form:
        case "pwlint-disable":
            return range(len(source) + 1)
        case "pwlint-disable-line":
            return range(source.rfind(b"\n", 0, comment.start) + 1, _line_end(source, comment.end))
        case "pwlint-disable-next-line":
            start = _line_end(source, comment.end)
            # Another tool's comment may want to be on the line above the code too.
            skipped = _COMMENT_LINES.match(source, start)
            return range(start, _line_end(source, skipped.end() if skipped else start))
    return range(0)


def _line_end(source: bytes, offset: int) -> int:
    return source.find(b"\n", offset) + 1 or len(source)
