"""How a launch runs the suite, in figures and in words."""

from __future__ import annotations

from pwlint.audit.document import Parallelism, Party
from pwlint.output.wording import counted
from pwlint.schedule.executions import Execution
from pwlint.schedule.launches import Launch, Project
from pwlint.summary.terms import describe


def parallelism_of(launch: Launch) -> Parallelism:
    words, projects = launch.runner.words, launch.projects
    retries = max((project.retries for project in projects), default=0)
    repeats = max((project.repeat_each for project in projects), default=1)
    parallel = [project.is_fully_parallel for project in projects if not project.is_setup]
    limited = sum(bool(project.workers) and project.workers != launch.workers for project in projects)
    if launch.runner.uses_xdist:
        parallel = [launch.distribution in ("load", "worksteal")]
        order = f"--dist {launch.distribution}" if launch.distribution else ""
    else:
        order = "fully parallel" if any(parallel) else "each file in order"
        order += " in some projects" if any(parallel) and not all(parallel) else ""
    parts = [
        counted(launch.workers, "worker") if launch.workers else "several workers",
        counted(launch.shards, "shard") if launch.shards > 1 else "no shards",
        f"{retries or 'no'} {words.retry if retries == 1 else words.retries}",
        counted(repeats, "repeat") if repeats > 1 else "",
        order,
        counted(len(projects), words.project) + (f" ({limited} with a limit on workers)" if limited else ""),
    ]
    return Parallelism(
        name=launch.name,
        runner=launch.runner.name,
        workers=launch.workers,
        shards=launch.shards,
        retries=retries,
        fully_parallel=any(parallel),
        projects=tuple(map(project_name, projects)),
        summary=", ".join(filter(None, parts)),
    )


def project_name(project: Project) -> str:
    return describe(project.name) or "default"


def title_of(run: Execution) -> str:
    if run.test is None:
        return "the global setup or teardown"
    groups = [group.title for group in run.summary.ancestors(run.test) if group.title]
    return " > ".join(map(describe, [*groups, run.test.title]))


def party_of(run: Execution) -> Party:
    words = run.launch.runner.words
    serving = {
        "group": f"a {words.group_routine} of ",
        "worker": f"a {words.worker_routine} of ",
        "load": f"the top level of the {words.file} that has ",
    }
    again = [f"repeat {run.repeat}"] * run.repeat + [f"attempt {run.retry + 1}"] * bool(run.retry)
    title = serving.get(run.routine.kind, "") + title_of(run)
    return Party(title, ", ".join([project_name(run.project), *again]))
