"""The flags of every command that analyses a suite."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pwlint.cli.arguments import Parser, at_least, existing_file, one_of
from pwlint.cli.exit_code import ExitCode, is_incomplete
from pwlint.cli.links import refuse_link_out
from pwlint.options import Options, UsageError, WhatIf
from pwlint.report import ReportedProblem
from pwlint.settings.model import COLORS


def add_run_flags(parser: Parser) -> argparse._ArgumentGroup:
    """Gives the group of flags that choose the input."""
    inputs = add_input_flags(parser)
    inputs.add_argument(
        "--run",
        action="append",
        default=[],
        dest="runs",
        metavar="PATH",
        help="add what a real run recorded: a report, a results folder or a trace; may be repeated",
    )
    inputs.add_argument(
        "--fail-on-problems",
        action=argparse.BooleanOptionalAction,
        help="exit 2 if anything could not be checked, or no test was found; with `--no-`, never "
        "(default: only if a spec, a config or a file that they import could not be checked)",
    )

    what_if = parser.add_argument_group("what if the suite ran")
    what_if.add_argument("--workers", type=at_least(1), metavar="N", help="on N workers")
    what_if.add_argument("--shards", type=at_least(1), metavar="N", help="in N shards")
    what_if.add_argument("--retries", type=at_least(0), metavar="N", help="with N retries")
    what_if.add_argument("--fully-parallel", action="store_true", help="with fullyParallel: true")
    return inputs


def add_input_flags(parser: Parser) -> argparse._ArgumentGroup:
    inputs = parser.add_argument_group("input")
    inputs.add_argument("--config", metavar="FILE", help="use this settings file for every path")
    inputs.add_argument(
        "--playwright-config",
        action="append",
        default=[],
        metavar="FILE",
        help="use this Playwright config and search for no other; may be repeated",
    )
    inputs.add_argument(
        "--exclude",
        type=_pattern,
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out these files, besides those that the settings exclude; may be repeated",
    )
    add_trust_flags(inputs)

    speed = parser.add_argument_group("speed")
    speed.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    speed.add_argument("--cache-dir", metavar="FOLDER", help="keep the cache there")
    speed.add_argument("--jobs", type=at_least(1), metavar="N", help="use at most N processes")
    return inputs


def _pattern(text: str) -> str:
    if not text.strip() or text.startswith("!"):
        raise argparse.ArgumentTypeError(f"cannot be `{text}`; give a path, or a pattern like `tests/old/**`")
    # A leading `/` ties a pattern to the working folder.
    return (
        f"/{Path(os.path.relpath(text)).as_posix()}" if os.path.isabs(text) and os.path.exists(text) else text
    )


def add_output_flags(parser: Parser, formats: tuple[str, ...], document: str) -> argparse._ArgumentGroup:
    output = parser.add_argument_group("output")
    output.add_argument(
        "--output-format",
        type=one_of(formats),
        default="full",
        metavar="FORMAT",
        help=f"{', '.join(formats)} (default: full)",
    )
    output.add_argument("--output-file", metavar="FILE", help=f"write the {document} there")
    return output


def add_color_flag(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--color",
        type=one_of(COLORS),
        metavar="WHEN",
        help=f"{', '.join(COLORS)} (default: auto, which is on a terminal unless NO_COLOR is set)",
    )


def add_trust_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--trust", action="store_true", help="let the settings run plugins and write files; or PWLINT_TRUST=1"
    )
    group.add_argument("--no-plugins", action="store_true", help="load no plugin, local or installed")


def is_trusted(arguments: argparse.Namespace) -> bool:
    return bool(arguments.trust) or os.environ.get("PWLINT_TRUST") == "1"


def verdict(
    arguments: argparse.Namespace, options: Options, problems: Sequence[ReportedProblem], tests: int
) -> ExitCode:
    """How a command ends that findings do not fail."""
    from pwlint.output.totals import what_was_not_checked
    from pwlint.settings.finder import SettingsFinder

    asked = arguments.fail_on_problems
    if asked is None:
        asked = SettingsFinder(options).for_run().fail_on_problems
    if not is_incomplete(problems, tests, asked):
        return ExitCode.OK
    sys.stdout.flush()
    sys.stderr.writelines(f"{line}\n" for line in what_was_not_checked(problems))
    return ExitCode.NOT_DONE


def _cache_dir(given: str, cwd: Path) -> str:
    refuse_link_out(given, cwd.resolve().as_posix())
    folder = (cwd / given).resolve()
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"`--cache-dir` needs a folder, and `{given}` is a file")
    return folder.as_posix()


def run_options(arguments: argparse.Namespace, cwd: Path, paths: tuple[str, ...]) -> Options:
    what_if = WhatIf(arguments.workers, arguments.shards, arguments.retries, arguments.fully_parallel)
    return replace(input_options(arguments, cwd), paths=paths, what_if=what_if)


def input_options(arguments: argparse.Namespace, cwd: Path) -> Options:
    return Options(
        cwd=cwd.resolve().as_posix(),
        use_cache=not arguments.no_cache,
        cache_dir=_cache_dir(arguments.cache_dir, cwd) if arguments.cache_dir else None,
        exclude=tuple(arguments.exclude),
        jobs=arguments.jobs,
        playwright_configs=tuple(existing_file(path, cwd) for path in arguments.playwright_config),
        config=existing_file(arguments.config, cwd) if arguments.config else None,
        runs=tuple(arguments.runs),
        use_plugins=not arguments.no_plugins,
        is_trusted=is_trusted(arguments),
    )
