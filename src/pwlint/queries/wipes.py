"""Outputs that a later command of the job deletes before they are uploaded."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import combinations

from pwlint.queries.jobs import CiJob
from pwlint.queries.outputs import Output
from pwlint.queries.path_patterns import is_within
from pwlint.schedule.dependencies import only_prepares
from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import DEFAULT_SPEC
from pwlint.summary.effects import FileEffect, RecordEffect
from pwlint.summary.pipelines import Step, may_vary
from pwlint.summary.words import words_in

_REPLACED_FILES = ("blob", "json", "junit")
_WRITES = ("write", "append", "create", "replace", "update", "delete")
_ASKS_FOR_A_FAILURE = re.compile(r"(?:outcome|conclusion)_*failure")


def wiped_outputs(job: CiJob) -> Iterator[tuple[Output, Output, Step]]:
    """Each output that a later one empties or replaces, with the upload that then misses it."""
    for lost, later in combinations(
        [output for output in job.all_outputs if output.invocation.is_certain], 2
    ):
        if lost.invocation is later.invocation or not lost.invocation.leaves_evidence:
            continue
        if not _deletes(job, later, lost) or not _both_run(lost, later):
            continue
        is_failure_lost = _runs_after_failure(lost, later)
        # Only failed tests leave results that anyone misses, unless pytest is told to keep them all.
        keeps_all = any(mode.value == "on" for mode in lost.launch.captures.values())
        if lost.kind == "results" and not is_failure_lost and not keeps_all:
            continue
        if not is_failure_lost and _is_setup(job, lost):
            continue
        between = job.steps[job.steps.index(lost.step) : job.steps.index(later.step) + 1]
        uploads = [step for step, _ in job.evidence_uploads if lost in job.outputs_in(step)]
        if (
            not uploads
            or uploads[0] in between
            or job.is_touched(lost.path, between, besides=later.invocation)
        ):
            continue
        # A job that fails in the end has the evidence of that failure, and others upload nothing.
        if not is_failure_lost or (later.invocation.is_rerun and later.invocation.repeats(lost.invocation)):
            uploads = [step for step in uploads if not _runs_only_on_failure(step)]
        if uploads:
            yield lost, later, uploads[0]


def _deletes(job: CiJob, later: Output, lost: Output) -> bool:
    if not later.is_emptied:
        file = later.certain_file() if later.kind == lost.kind in _REPLACED_FILES else None
        return (
            file is not None
            and file == lost.certain_file()
            and not may_vary(f"{file[0]}{later.invocation.args}")
        )
    if later.kind == "results" and later.launch.runner.configured_by == "flags":
        if not later.invocation.leaves_evidence and not _has_the_plugin(later, lost):
            return False
        for _, test, suite in job.suites_in([later.step]):
            summaries = suite.schedule.summaries
            if test is later.invocation and all("delete_output_dir" in file.fixtures for file in summaries):
                return False
    return is_within(lost.path, later.path)


def _has_the_plugin(units: Output, browser_tests: Output) -> bool:
    """Whether unit tests have pytest-playwright too. Under tox or hatch they have their own packages."""
    is_apart = any(
        units.invocation.variables.get(name) != browser_tests.invocation.variables.get(name)
        for name in ("TOX_ENV_NAME", "HATCH_ENV_ACTIVE")
    )
    return bool(browser_tests.launch.captures) and not is_apart


def _is_setup(job: CiJob, output: Output) -> bool:
    """Whether its command only prepares for tests. Nobody misses the report of a setup that has passed."""
    suites = (suite for _, test, suite in job.suites_in([output.step]) if test is output.invocation)
    runs = [run for suite in suites for attempts in suite.schedule.all_attempts() for run in attempts]
    return bool(runs) and all(map(_prepares, runs))


def _prepares(run: Execution) -> bool:
    """A project that others wait for may hold ordinary tests, as one of smoke tests does."""
    is_spec = DEFAULT_SPEC.search(run.summary.path)
    stem = run.summary.path[: is_spec.start()] if is_spec else posixpath.splitext(run.summary.path)[0]
    if _names_a_setup(stem) and not is_spec:
        return True
    if not only_prepares(run.launch, run.project):
        return False
    is_named_so = _names_a_setup(stem) or _names_a_setup(str(run.project.name))
    return not is_spec or is_named_so or _leaves_state(run)


def _names_a_setup(name: str) -> bool:
    """The last word says what a thing is: `auth-setup` is a setup, and `setup-wizard` is not."""
    return list(words_in(name))[-1:] in (["setup"], ["teardown"])


def _leaves_state(run: Execution) -> bool:
    routines = (routine for routine in run.summary.routines if run.index in routine.tests)
    return any(
        isinstance(effect, (FileEffect, RecordEffect)) and effect.action in _WRITES
        for routine in routines
        for effect in (*routine.effects, *routine.own, *routine.added)
    )


def _both_run(lost: Output, later: Output) -> bool:
    is_for_failures = "--last-failed" in later.invocation.args
    return lost.step.residue == later.step.residue or (
        is_for_failures and set(lost.step.residue) <= set(later.step.residue)
    )


def _runs_after_failure(lost: Output, later: Output) -> bool:
    if lost.step is later.step:
        return later.invocation.follows_failure or lost.invocation.is_concurrent
    return lost.step.fails is False or later.step.stopped_by(lost.step) is None


def _runs_only_on_failure(step: Step) -> bool:
    return any(gate.on_success is False or _ASKS_FOR_A_FAILURE.search(gate.residue) for gate in step.gates)
