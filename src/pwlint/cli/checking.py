"""Carrying out `pwlint check`: the run, its fixes, its baseline and its exit code."""

from __future__ import annotations

import argparse
import os
import sys
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pwlint.cli.delivery import deliver, print_preview_summary, print_problems
from pwlint.cli.exit_code import ExitCode, exit_code, is_incomplete
from pwlint.cli.links import refuse_link_out, report_file
from pwlint.cli.progress import ProgressBar
from pwlint.engine.report_cache import Recall
from pwlint.options import Options, UsageError
from pwlint.output.wording import counted, log_line
from pwlint.report import Report, RuleHelp
from pwlint.settings.finder import SettingsFinder
from pwlint.settings.model import RUN_KEYS, Settings
from pwlint.settings.trust import refuse_untrusted
from pwlint.workspace.saving import as_saved

if TYPE_CHECKING:
    from pwlint.engine.outcome import Outcome
    from pwlint.workspace.files import Workspace


def run_check(arguments: argparse.Namespace, options: Options) -> ExitCode:
    _refuse_conflicts(arguments)
    given = {key: value for key in RUN_KEYS if (value := getattr(arguments, key))}
    for key in ("fix", "fail_on_problems", "fail_on_stale"):
        if (value := getattr(arguments, key)) is not None:
            given[key] = value
    if arguments.verbose:
        given["quiet"] = False
    settings = replace(SettingsFinder(options).for_run(), **given)
    options = replace(options, writing_keys=_writing_keys(arguments))
    refuse_untrusted(settings, () if options.is_trusted else options.writing_keys)
    options = replace(options, report_file=report_file(settings.output_file, options))
    options = replace(options, use_cache=not settings.no_cache, jobs=settings.jobs)
    if arguments.stdin_filename is not None:
        options = replace(options, overlays={options.paths[0]: sys.stdin.buffer.read()})

    if arguments.show_files or arguments.show_settings:
        return _show(options, settings, lists_files=arguments.show_files)

    changes_baseline = options.rewrites_baseline or arguments.prune_baseline
    if changes_baseline and (baseline := arguments.write_baseline or arguments.baseline):
        refuse_link_out(baseline, options.cwd)
    for path in arguments.paths if settings.fix and not arguments.diff else ():
        refuse_link_out(path, options.cwd)
    if arguments.diff or (settings.fix and not changes_baseline):
        return _fix(options, settings, is_preview=arguments.diff, is_verbose=arguments.verbose)
    recall = Recall(options)
    if changes_baseline:
        outcome = _examine(options, settings, says_stale=False, is_verbose=arguments.verbose)
        from pwlint.cli.baselines import update_baselines

        report, rules = update_baselines(outcome, options), outcome.help
    elif not arguments.verbose and (recalled := recall.load()):
        report, rules = recalled.report, recalled.rules
    else:
        outcome = _examine(options, settings, is_verbose=arguments.verbose, workspace=recall.workspace)
        recall.store(outcome)
        report, rules = outcome.report, outcome.help
    is_unrelated = not changes_baseline and _is_unrelated(report, options)
    deliver(report, rules, options, settings, sys.stdout, is_unrelated=is_unrelated)
    return _verdict(report, options, settings)


def _writing_keys(arguments: argparse.Namespace) -> tuple[str, ...]:
    """A setting that a flag overrides has no effect, and so needs no trust."""
    is_overridden = {
        "output-file": arguments.output_file,
        "fix": arguments.fix is not None,
        "unsafe-fixes": arguments.unsafe_fixes or (arguments.fix is False and not arguments.diff),
    }
    return tuple(key for key in is_overridden if not is_overridden[key])


def _examine(
    options: Options,
    settings: Settings,
    *,
    says_stale: bool = True,
    is_verbose: bool = False,
    workspace: Workspace | None = None,
) -> Outcome:
    from pwlint.engine.run import examine

    with ProgressBar(sys.stderr, color=settings.color) as bar:
        outcome = examine(
            options, None if settings.quiet else bar.update, says_stale=says_stale, workspace=workspace
        )
    if is_verbose:
        from pwlint.cli.showing import verbose_lines

        sys.stderr.writelines(f"{log_line(line)}\n" for line in verbose_lines(outcome, options.cwd))
    return outcome


def _show(options: Options, settings: Settings, *, lists_files: bool) -> ExitCode:
    from pwlint.cli.showing import checked_files, settings_lines

    lines = (
        checked_files(_examine(options, settings)) if lists_files else list(settings_lines(options, settings))
    )
    sys.stdout.writelines(f"{log_line(line)}\n" for line in lines)
    return ExitCode.OK


def _refuse_conflicts(arguments: argparse.Namespace) -> None:
    def given(*keys: str) -> list[str]:
        return [f"`--{key.replace('_', '-')}`" for key in keys if getattr(arguments, key)]

    if changing := given("write_baseline", "prune_baseline"):
        if others := [*changing[1:], *given("fix", "diff", "stdin_filename", "no_baseline")]:
            raise UsageError(f"{changing[0]} cannot go with {others[0]}; run one after the other")


def _fix(options: Options, settings: Settings, *, is_preview: bool, is_verbose: bool) -> ExitCode:
    from pwlint.engine.fixing import fix
    from pwlint.output.patch import file_patch, print_patch

    rules: dict[str, RuleHelp] = {}

    def check(current: Options) -> Report:
        outcome = _examine(current, settings, is_verbose=is_verbose and not rules)
        rules.update(outcome.help)
        return outcome.report

    fixing = fix(options, unsafe=settings.unsafe_fixes, check=check)
    report, out = fixing.report, sys.stdout
    if is_preview:
        diff = "".join(file_patch(*change) for change in fixing.changes())
        print_patch(diff, sys.stdout, sys.stderr)
        print_problems(report)
        print_preview_summary(report, quiet=settings.quiet)
        if _verdict(report, options, replace(settings, fail_on_stale=False)) == ExitCode.NOT_DONE:
            return ExitCode.NOT_DONE
        return ExitCode.FINDINGS if diff else ExitCode.OK
    unwritten = []
    if options.overlays:
        path, out = options.paths[0], sys.stderr
        text = options.overlays[path]
        if path in fixing.fixed_texts:
            text = as_saved(fixing.text(path), like=text)
        sys.stdout.buffer.write(text)
        options = replace(options, overlays={path: text})
    elif unwritten := fixing.write():
        # The report must describe the files as they are, not as they would have been.
        actual = check(options)
        done = max(0, len(actual.findings) - len(report.findings))
        report = replace(actual, problems=(*actual.problems, *unwritten), fixed=max(0, report.fixed - done))
    deliver(report, rules, options, settings, out, is_unrelated=_is_unrelated(report, options))
    return ExitCode.NOT_DONE if unwritten else _verdict(report, options, settings)


def _is_unrelated(report: Report, options: Options) -> bool:
    """Whether files were named, as by a hook, and none of them has to do with Playwright."""
    names_files = bool(options.paths) and not any(map(os.path.isdir, options.paths))
    return names_files and not (report.tests or report.files or report.findings or report.problems)


def _verdict(report: Report, options: Options, settings: Settings) -> ExitCode:
    if not _is_unrelated(report, options):
        if is_incomplete(report.problems, report.tests, settings.fail_on_problems):
            return ExitCode.NOT_DONE
    if settings.fail_on_stale and (options.exclude or options.playwright_configs):
        key = "exclude" if options.exclude else "playwright-config"
        print(
            f"note: with `--{key}`, a baseline's finding may only be out of sight, so `--fail-on-stale` "
            f"passes it. Set `{key}` in the settings instead.",
            file=sys.stderr,
        )
    if settings.fail_on_stale and report.stale and not report.crashed:
        sys.stdout.flush()
        print(
            f"The run fails because the baseline lists {counted(report.stale, 'finding')} that the code no "
            "longer has. Run the same command with `--prune-baseline`, and commit the baseline.",
            file=sys.stderr,
        )
        return ExitCode.FINDINGS
    return exit_code(report, settings.fail_on)
