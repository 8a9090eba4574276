"""`pwlint check`."""

from __future__ import annotations

import argparse
import sys
from functools import cache, partial
from pathlib import Path

from pwlint.cli.arguments import Parser, at_least, existing_path, one_of, rule_names
from pwlint.cli.exit_code import ExitCode
from pwlint.cli.progress import ProgressBar
from pwlint.options import Options, WhatIf
from pwlint.output.formats import FORMATS, write_report
from pwlint.report import SEVERITIES, Report

SUMMARY = "lint a suite"
_THRESHOLDS = (*SEVERITIES, "never")


def build_parser() -> Parser:
    parser = Parser("check", "[options] [PATH ...]", "Lint a Playwright suite without running it.")
    parser.epilog = "Exit code 0: nothing at or above --fail-on. 1: findings. 2: the run could not be done."
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="what to report on (default: this folder); the rest of the suite is still read",
    )

    rules = parser.add_argument_group("rules", "RULES is a list like `parallel,unawaited-attach`, or `all`.")
    for flag, meaning in [
        ("--select", "run these in place of the default rules"),
        ("--extend-select", "run these as well"),
        ("--ignore", "leave these out"),
    ]:
        rules.add_argument(flag, type=rule_names, action="extend", default=[], metavar="RULES", help=meaning)
    rules.add_argument("--strict", action="store_true", help="report latent faults too, as warnings")

    output = parser.add_argument_group("output")
    output.add_argument(
        "--output-format",
        type=one_of(FORMATS),
        default="full",
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: %(default)s)",
    )
    output.add_argument(
        "--fail-on",
        type=one_of(_THRESHOLDS),
        default="warning",
        metavar="LEVEL",
        help=f"the mildest severity that fails the run: {', '.join(_THRESHOLDS)} (default: %(default)s)",
    )

    what_if = parser.add_argument_group("what if the suite ran")
    what_if.add_argument("--workers", type=at_least(1), metavar="N", help="on N workers")
    what_if.add_argument("--shards", type=at_least(1), metavar="N", help="in N shards")
    what_if.add_argument("--retries", type=at_least(0), metavar="N", help="with N retries")
    what_if.add_argument("--fully-parallel", action="store_true", help="with every test as its own job")

    speed = parser.add_argument_group("speed")
    speed.add_argument("--no-cache", action="store_true", help="neither read nor write .pwlint_cache")
    speed.add_argument("--jobs", type=at_least(1), metavar="N", help="use at most N processes")
    return parser


def options_from(arguments: argparse.Namespace, cwd: Path) -> Options:
    return Options(
        cwd=cwd.resolve().as_posix(),
        paths=tuple(existing_path(path, cwd) for path in arguments.paths),
        select=tuple(arguments.select or ["default"]),
        extend_select=tuple(arguments.extend_select),
        ignore=tuple(arguments.ignore),
        strict=arguments.strict,
        what_if=WhatIf(arguments.workers, arguments.shards, arguments.retries, arguments.fully_parallel),
        use_cache=not arguments.no_cache,
        jobs=arguments.jobs,
    )


def exit_code(report: Report, fail_on: str) -> ExitCode:
    if report.crashed:
        return ExitCode.NOT_DONE
    failing = () if fail_on == "never" else _THRESHOLDS[: _THRESHOLDS.index(fail_on) + 1]
    failed = any(finding.severity in failing for finding in report.findings)
    return ExitCode.FINDINGS if failed else ExitCode.OK


def run(arguments: argparse.Namespace) -> ExitCode:
    cwd = Path.cwd()
    options = options_from(arguments, cwd)

    from pwlint.engine.run import check

    with ProgressBar(sys.stderr) as bar:
        report = check(options, bar.update)
    write_report(report, arguments.output_format, cache(partial(_source_lines, cwd)), sys.stdout, sys.stderr)
    return exit_code(report, arguments.fail_on)


def _source_lines(cwd: Path, path: str) -> list[str]:
    try:
        text = (cwd / path).read_bytes().decode("utf-8-sig", errors="replace")
    except OSError:
        return []  # Gone since it was checked; the finding still stands.
    # Not splitlines(), which also breaks at form feeds and would shift the line numbers.
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
