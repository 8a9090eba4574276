"""CI jobs that run one config at the same time. A lock holds within each of them, and not between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pwlint.options import WhatIf
from pwlint.schedule.building import build_launch
from pwlint.schedule.flags import Flags
from pwlint.schedule.launches import Launch
from pwlint.schedule.locks import has_locks
from pwlint.schedule.schedule import Schedule
from pwlint.schedule.selection import EVERY_TEST
from pwlint.summary.pipelines import Job, Pipeline, is_settled
from pwlint.summary.terms import Hole


def parallel_job_schedules(schedules: Sequence[Schedule], pipelines: Sequence[Pipeline]) -> list[Schedule]:
    """One for each set of such jobs whose tests have locks. It takes the jobs for its shards."""
    if sum(len(schedule.launch.invocations) for schedule in schedules) < 2:
        return []
    started = {
        command: schedule
        for schedule in schedules
        if _has_known_tests(schedule.launch) and any(map(has_locks, schedule.summaries))
        for command in schedule.launch.invocations
    }
    groups: dict[object, dict[Job, list[Schedule]]] = {}
    for pipeline in pipelines if started else ():
        for job in (job for job in pipeline.jobs if not job.takes_turns):
            commands = [(step, command) for step in job.steps for command in step.tests]
            for step, command in commands:
                if command in started and command.is_certain:
                    # Jobs that wait for the same jobs, under the same conditions, start together.
                    start = pipeline, frozenset(job.needs), job.gate.residue, step.residue
                    jobs = groups.setdefault((start, started[command].launch.config), {})
                    jobs.setdefault(job, []).append(started[command])
    return [_together(jobs) for jobs in groups.values() if len(jobs) > 1]


def _has_known_tests(launch: Launch) -> bool:
    """Shards are compared in their own launch."""
    words = (word for command in launch.invocations for word in command.args)
    is_playwright = launch.runner.configured_by == "playwright config"
    return is_playwright and launch.shards == 1 and all(map(is_settled, words))


def _together(jobs: dict[Job, list[Schedule]]) -> Schedule:
    schedules = [schedule for listed in jobs.values() for schedule in listed]
    first = schedules[0]
    commands = [command for schedule in schedules for command in schedule.launch.invocations]
    # A variable that differs between the jobs may give each its own backend.
    differing = {
        name: Hole("shard")
        for name in {name for command in commands for name in command.variables}
        if len({command.variables.get(name) for command in commands}) > 1
    }
    projects = {str(project.name) for schedule in schedules for project in schedule.launch.projects}
    launch = replace(
        first.launch,
        name=f"the {len(jobs)} jobs that run at once as {', '.join(dict.fromkeys(job.name for job in jobs))}",
        variables={**first.launch.variables, **differing},
        flags=Flags({"--project": sorted(projects)}),
        selection=EVERY_TEST,
        invocations=(),
        parallel_jobs=[[schedule.launch for schedule in listed] for listed in jobs.values()],
    )
    build_launch(launch, launch.package, WhatIf(shards=len(jobs)))
    specs = {
        summary.path: summary for schedule in schedules for summary in schedule.summaries if summary.tests
    }
    return Schedule(launch, list(specs.values()), [], first.files, first.memory)
