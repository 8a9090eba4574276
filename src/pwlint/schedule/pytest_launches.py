"""One way of starting pytest, in the terms of a Playwright config. Each browser is a project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pwlint.options import WhatIf
from pwlint.schedule.flags import Flags, flag_term, small_number
from pwlint.schedule.launches import Launch, Project
from pwlint.schedule.pytest_flags import selects
from pwlint.schedule.selection import Candidate
from pwlint.source import Site
from pwlint.summary.effects import NOWHERE
from pwlint.summary.file_summary import Setting
from pwlint.summary.pipelines import is_settled
from pwlint.summary.terms import Term, describe
from pwlint.workspace.paths import ancestors, join, relative

_CAPTURES = {"--tracing": "trace", "--video": "video", "--screenshot": "screenshot"}
_REPORTS = {"--html": "pytest-html", "--junitxml": "junit", "--alluredir": "allure"}
_SHARD_TOTALS = ("--num-shards", "--splits", "--test-group-count")


@dataclass(eq=False)
class PytestProject(Project):
    """`match` and `ignore` are files, folders or globs. `nodes` are named as in a test's full title."""

    flags: Flags = field(default_factory=Flags)
    nodes: Sequence[str] = ()
    deselected: Sequence[str] = ()

    def runs_file(self, path: str) -> bool:
        def names(patterns: Sequence[Term]) -> bool:
            return any(
                fnmatchcase(each, str(pattern)) or each == pattern
                for each in ancestors(path)
                for pattern in patterns
            )

        return names(self.match) and not names(self.ignore)

    @property
    def looks_at_tests(self) -> bool:
        return bool(self.flags.given.keys() & {"-m", "-k"} or self.nodes or self.deselected)

    def runs_test(self, test: Candidate) -> bool:
        tags = (tag for declaration in test.declared for tag in declaration.tags)
        file = relative(test.path, self.test_dir)
        title = " ".join(map(describe, [self.name, file, *test.titles, *tags]))
        marks, words = (
            each if is_settled(each or "") else None for each in map(self.flags.last, ("-m", "-k"))
        )
        if (self.nodes and not _is_among(title, self.nodes)) or _is_among(title, self.deselected):
            return False
        return selects(marks, lambda mark: f"@{mark}" in title.split()) and selects(
            words, lambda word: word.lower() in title.lower()
        )


def _is_among(title: str, nodes: Sequence[str]) -> bool:
    return any(re.search(rf" {re.escape(node)}(?:[ /\[]|$)", title) for node in nodes)


def _nodes(launch: Launch, ids: Sequence[str]) -> list[str]:
    split = (each.split("::") for each in ids if is_settled(each))
    return [" ".join([relative(join(launch.folder, file), launch.package), *names]) for file, *names in split]


def build_pytest_launch(
    launch: Launch,
    targets: Sequence[str],
    site_of: Callable[[str], Site],
    what_if: WhatIf,
    auto_workers: Term,
) -> Launch:
    """Completes a launch from its flags. `site_of` says where a flag is written.

    `auto_workers` is what the suite's `pytest_xdist_auto_num_workers` hook returns.
    """
    flags = launch.flags

    def setting(flag: str) -> Setting:
        return (
            Setting(site_of(flag), flag_term(flags.last(flag)) or True) if flag in flags.given else Setting()
        )

    _set_workers(launch, what_if, auto_workers)
    total = next((flag for flag in _SHARD_TOTALS if flag in flags.given), None)
    launch.shards = what_if.shards or (small_number(flags.last(total)) or 2 if total else 1)
    reruns = (small_number(flags.last("--reruns")) or 0) if what_if.retries is None else what_if.retries
    use = {key: setting(flag) for flag, key in _CAPTURES.items() if flags.last(flag) not in (None, "off")}
    reporters = [
        Setting(site_of(flag), items=[Setting(value=name), Setting(fields={"outputFile": setting(flag)})])
        for flag, name in _REPORTS.items()
        if flags.last(flag)
    ]
    fields = {
        "workers": setting("--numprocesses") or setting("--tx"),
        "retries": Setting(site_of("--reruns"), reruns) if reruns else Setting(),
        "failOnFlakyTests": setting("--fail-on-flaky"),
        "outputDir": setting("--output"),
        "projects": setting("--browser"),
        "shard": setting(total or ""),
        "reporter": Setting(items=reporters),
    }
    launch.settings = Setting(fields=fields)
    browsers = dict.fromkeys(flags.given.get("--browser") or ["chromium"])
    ignored: list[Term] = [
        join(launch.folder, path)
        for name in ("--ignore", "--ignore-glob")
        for path in flags.given.get(name, ())
    ]
    names_tests = any("::" in each for each in flags.filters) and all(map(is_settled, flags.filters))
    launch.projects = [
        PytestProject(
            name=flag_term(browser),
            site=site_of("--browser") if "--browser" in flags.given else NOWHERE,
            test_dir=launch.package,
            output_dir=flag_term(
                posixpath.normpath(join(launch.folder, flags.last("--output") or "test-results"))
            ),
            settings=fields,
            use={**use, "baseURL": setting("--base-url"), "browserName": Setting(value=flag_term(browser))},
            match=list(targets),
            ignore=ignored,
            grep=[],
            grep_invert=[],
            retries=reruns,
            repeat_each=2 if launch.distribution == "each" else small_number(flags.last("--count")) or 1,
            flags=flags,
            nodes=_nodes(launch, [each.partition("[")[0] for each in flags.filters]) if names_tests else (),
            deselected=_nodes(launch, flags.given.get("--deselect", ())),
        )
        for browser in browsers
    ]
    return launch


def _set_workers(launch: Launch, what_if: WhatIf, auto_workers: Term) -> None:
    flags = launch.flags
    mode = "load" if "-d" in flags.given else flags.last("--dist") or "no"
    count = 0 if "no:xdist" in flags.given.get("-p", ()) else _processes(launch, mode, auto_workers)
    launch.workers = what_if.workers or (1 if count == 0 else count)
    # A mode that cannot be told is taken as the one that allows the least overlap in a file.
    mode = "load" if what_if.fully_parallel or mode == "no" else mode if is_settled(mode) else "loadfile"
    launch.distribution = "" if count == 0 and launch.workers == 1 else mode


def _processes(launch: Launch, mode: str, auto_workers: Term) -> int | None:
    """How many workers xdist starts. None is for several, where the machine decides."""
    flags = launch.flags
    asked = flags.last("--numprocesses")
    if asked is None:
        specs = flags.given.get("--tx", []) if mode != "no" else []
        counts = [small_number(spec.partition("*")[0]) if "*" in spec else 1 for spec in specs]
        return None if None in counts else sum(filter(None, counts))
    count = _automatic_count(launch, auto_workers) if asked in ("auto", "logical") else small_number(asked)
    most = small_number(flags.last("--maxprocesses"))
    if count is None:
        return 1 if most == 1 else None
    return min(count, most or count)


def _automatic_count(launch: Launch, from_hook: Term) -> int | None:
    if "--pdb" in launch.flags.given:
        return 0
    # xdist's own hook reads the variable, and is asked when the suite's returns nothing.
    count = launch.settle(from_hook)
    count = launch.variables.get("PYTEST_XDIST_AUTO_NUM_WORKERS") if count is None else count
    return small_number(str(count)) if isinstance(count, (int, str)) else None
