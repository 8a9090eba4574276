"""One way of starting pytest, in the terms of a Playwright config. Each browser is a project."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pwlint.model.launches import Launch, Project
from pwlint.model.pytest_flags import selects
from pwlint.options import WhatIf
from pwlint.source import Site
from pwlint.trace.effects import NOWHERE
from pwlint.trace.files import Setting
from pwlint.trace.pipelines import is_settled
from pwlint.trace.terms import Hole, Term
from pwlint.workspace.paths import ancestors, join

_CAPTURES = {"--tracing": "trace", "--video": "video", "--screenshot": "screenshot"}
_REPORTS = {"--html": "pytest-html", "--junitxml": "junit", "--alluredir": "allure"}
_SHARD_TOTALS = ("--num-shards", "--splits", "--test-group-count")


@dataclass(eq=False)
class PytestProject(Project):
    """`match` and `ignore` are files, folders or globs."""

    def runs_file(self, path: str) -> bool:
        def names(patterns: Sequence[Term]) -> bool:
            return any(
                fnmatchcase(each, str(pattern)) or each == pattern
                for each in ancestors(path)
                for pattern in patterns
            )

        return names(self.match) and not names(self.ignore)

    @property
    def chooses_by_title(self) -> bool:
        return bool(self.flags.given.keys() & {"-m", "-k"})

    def runs_title(self, title: str) -> bool:
        marks, words = (
            each if is_settled(each or "") else None for each in map(self.flags.last, ("-m", "-k"))
        )
        return selects(marks, lambda mark: f"@{mark}" in title.split()) and selects(
            words, lambda word: word.lower() in title.lower()
        )


def _term(text: str | None) -> Term:
    return text if text is None or is_settled(text) else Hole("flag", origin=text)


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 6 else None


def build_pytest_launch(
    launch: Launch, targets: Sequence[str], site_of: Callable[[str], Site], what_if: WhatIf
) -> Launch:
    """Completes a launch from its flags. `site_of` says where a flag is written."""
    flags = launch.flags

    def setting(flag: str) -> Setting:
        return Setting(site_of(flag), _term(flags.last(flag)) or True) if flag in flags.given else Setting()

    _set_workers(launch, what_if)
    total = next((flag for flag in _SHARD_TOTALS if flag in flags.given), None)
    launch.shards = what_if.shards or (_number(flags.last(total)) or 2 if total else 1)
    reruns = (_number(flags.last("--reruns")) or 0) if what_if.retries is None else what_if.retries
    use = {key: setting(flag) for flag, key in _CAPTURES.items() if flags.last(flag) not in (None, "off")}
    reporters = [
        Setting(site_of(flag), items=[Setting(value=name), Setting(fields={"outputFile": setting(flag)})])
        for flag, name in _REPORTS.items()
        if flags.last(flag)
    ]
    fields = {
        "workers": setting("--numprocesses"),
        "retries": Setting(site_of("--reruns"), reruns) if reruns else Setting(),
        "failOnFlakyTests": setting("--fail-on-flaky"),
        "outputDir": setting("--output"),
        "projects": setting("--browser"),
        "shard": setting(total or ""),
        "reporter": Setting(items=reporters),
    }
    launch.settings = Setting(fields=fields)
    browsers = dict.fromkeys(flags.given.get("--browser") or ["chromium"])
    skipped = (
        join(launch.folder, path)
        for name in ("--ignore", "--ignore-glob")
        for path in flags.given.get(name, ())
    )
    ignored: list[Term] = list(skipped)
    launch.projects = [
        PytestProject(
            name=_term(browser),
            site=site_of("--browser") if "--browser" in flags.given else NOWHERE,
            test_dir=launch.package,
            output_dir=_term(
                posixpath.normpath(join(launch.folder, flags.last("--output") or "test-results"))
            ),
            settings=fields,
            use={**use, "baseURL": setting("--base-url"), "browserName": Setting(value=_term(browser))},
            match=list(targets),
            ignore=ignored,
            grep=[],
            grep_invert=[],
            retries=reruns,
            repeat_each=2 if launch.distribution == "each" else _number(flags.last("--count")) or 1,
            flags=flags,
        )
        for browser in browsers
    ]
    return launch


def _set_workers(launch: Launch, what_if: WhatIf) -> None:
    flags = launch.flags
    asked, mode = flags.last("--numprocesses"), flags.last("--dist") or "load"
    is_off = asked in (None, "0") or "no:xdist" in flags.given.get("-p", ())
    launch.workers = what_if.workers or (1 if is_off else _number(asked))
    # A mode that cannot be told is taken as the one that allows the least overlap in a file.
    mode = "load" if what_if.fully_parallel or mode == "no" else mode if is_settled(mode) else "loadfile"
    launch.distribution = "" if is_off and launch.workers == 1 else mode
