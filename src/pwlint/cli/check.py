"""`pwlint check`."""

from __future__ import annotations

import argparse
from pathlib import Path

from msgspec.structs import replace

from pwlint.cli.arguments import Parser, existing_path, one_of, rule_names
from pwlint.cli.exit_code import THRESHOLDS, ExitCode
from pwlint.cli.run_flags import add_color_flag, add_run_flags, run_options
from pwlint.options import Options, UsageError
from pwlint.output.formats import FORMATS

SUMMARY = "lint a suite"


def build_parser() -> Parser:
    parser = Parser("check", "[options] [PATH ...]", "Lint a Playwright suite without running it.")
    parser.epilog = "Exit code 0: nothing at or above --fail-on. 1: findings. 2: not fully checked."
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
    rules.add_argument(
        "--strict",
        action="store_true",
        help="also warn of what would break with more workers, projects or uses of a helper",
    )

    output = parser.add_argument_group("output")
    output.add_argument(
        "--output-format",
        type=one_of(FORMATS),
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: full)",
    )
    output.add_argument(
        "--fail-on",
        type=one_of(THRESHOLDS),
        metavar="LEVEL",
        help=f"the lowest severity that fails the run: {', '.join(THRESHOLDS)} (default: warning)",
    )
    output.add_argument("--output-file", metavar="FILE", help="write the findings there")
    output.add_argument("--statistics", action="store_true", help="count the findings of each rule")
    add_color_flag(output)
    detail = output.add_mutually_exclusive_group()
    detail.add_argument(
        "-q", "--quiet", action="store_true", help="print findings and problems, but no summary"
    )
    detail.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        help="list the configs, how the suite is started, and what was not followed",
    )
    shown = output.add_mutually_exclusive_group()
    shown.add_argument("--show-files", action="store_true", help="print the files that are checked, and stop")
    shown.add_argument("--show-settings", action="store_true", help="print the settings for PATH, and stop")

    fixes = parser.add_argument_group("fixes")
    fixes.add_argument("--fix", action="store_true", default=None, help="apply the safe fixes")
    fixes.add_argument(
        "--no-fix", action="store_false", dest="fix", help="change no file, whatever the settings say"
    )
    fixes.add_argument(
        "--unsafe-fixes", action="store_true", help="with --fix or --diff, the unsafe fixes too"
    )
    fixes.add_argument("--diff", action="store_true", help="print the fixes; write nothing; exit 1 if any")

    baseline = parser.add_argument_group("baseline")
    source = baseline.add_mutually_exclusive_group()
    source.add_argument("--baseline", metavar="FILE", help="hide the findings that this file lists")
    source.add_argument("--write-baseline", metavar="FILE", help="accept today's findings into this file")
    source.add_argument("--no-baseline", action="store_true", help="show and fix the accepted findings too")
    baseline.add_argument(
        "--prune-baseline", action="store_true", help="remove the stale entries, and update those that moved"
    )
    baseline.add_argument(
        "--fail-on-stale",
        action=argparse.BooleanOptionalAction,
        help="exit 1 if the baseline lists a finding that is gone (default: no)",
    )

    inputs = add_run_flags(parser)
    inputs.add_argument("--stdin-filename", metavar="PATH", help="check standard input as this file")
    inputs.add_argument("--force-exclude", action="store_true", help="apply `exclude` to named paths too")
    return parser


def options_from(arguments: argparse.Namespace, cwd: Path) -> Options:
    baseline = arguments.baseline or arguments.write_baseline
    return replace(
        run_options(arguments, cwd, _paths(arguments, cwd)),
        select=tuple(arguments.select),
        extend_select=tuple(arguments.extend_select),
        ignore=tuple(arguments.ignore),
        strict=arguments.strict,
        force_exclude=arguments.force_exclude,
        baseline=(cwd / baseline).resolve().as_posix() if baseline else None,
        use_baseline=not arguments.no_baseline,
        rewrites_baseline=bool(arguments.write_baseline),
    )


def _paths(arguments: argparse.Namespace, cwd: Path) -> tuple[str, ...]:
    if arguments.stdin_filename is None:
        if "-" in arguments.paths:
            raise UsageError("standard input needs a name; give `--stdin-filename PATH`")
        return tuple(existing_path(path, cwd) for path in arguments.paths)
    if set(arguments.paths) - {"-"}:
        raise UsageError("`--stdin-filename` checks standard input alone; leave out the other paths")
    path = (cwd / arguments.stdin_filename).resolve()
    if path.is_dir():
        raise UsageError(f"`--stdin-filename` needs a file's name, and `{path.as_posix()}` is a folder")
    return (path.as_posix(),)


def run(arguments: argparse.Namespace) -> ExitCode:
    options = options_from(arguments, Path.cwd())

    from pwlint.cli.checking import run_check

    return run_check(arguments, options)
