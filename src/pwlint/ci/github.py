"""GitHub Actions workflows, with the local actions and workflows that they call."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from pwlint.ci.expressions import Open, as_text
from pwlint.ci.frames import Frame
from pwlint.ci.github_artifacts import download_of, merge_of, upload_of
from pwlint.ci.github_contexts import Place
from pwlint.ci.matrices import github_cells
from pwlint.ci.package_scripts import Project, Script
from pwlint.ci.steps import can_fail_on_purpose, count_step, follow
from pwlint.frontends.yaml import MISSING, Yaml
from pwlint.source import Refusal, too_deep
from pwlint.summary.pipelines import Given, Job, Pipeline, Step, is_settled, marker
from pwlint.workspace.paths import join

_DEEPEST_CALL = 5
_TAKES_A_COMMAND = re.compile(r"(?i)(?:^run|cmd|commands?)$")
_RUNS_AN_INPUT = {"retry": "command", "xvfb": "run"}


def is_only_called(workflow: Yaml) -> bool:
    return [*workflow["on"].fields, *workflow["on"].texts()] == ["workflow_call"]


_PRINTED_NAME = re.compile(r"""\b(?:echo|printf) +(?:-e +)?["']?(\w+)(?:=|<<)""")
_LEADING_NAME = re.compile(r"(?m)^[ \t]*(\w+)=")


class GitHubReader:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._checkout = "."
        self._count = 0
        self._exported: dict[str, str] = {}
        self.called: set[str] = set()
        self.pipeline = Pipeline(path, "github")

    def read(self) -> Pipeline:
        github = Open("github", {"workspace": self._project.root}, varies=False)
        contexts = {name: Open(name, varies=False) for name in ("inputs", "needs", "secrets", "vars")}
        place = Place({**contexts, "github": github, "env": Open("env")})
        self._project.input_values = _input_values(self._project.yaml(self.pipeline.path))
        self.pipeline.jobs = list(self._workflow(self._project.yaml(self.pipeline.path), place, None, 0))
        return self.pipeline

    def _workflow(self, workflow: Yaml, place: Place, caller: Job | None, depth: int) -> Iterator[Job]:
        place = place.with_env(workflow)
        for name, body in workflow["jobs"].fields.items():
            matrix = body["strategy"]["matrix"]
            try:
                cells = github_cells(place.value(matrix), matrix.site)
            except Refusal as refusal:
                self._project.problems.add(refusal.problem)
                continue
            for index, cell in enumerate(cells):
                self._count = count_step(self.pipeline, self._count)
                inner = (
                    place.with_github(job=name)
                    .with_context("matrix", cell)
                    .with_context("strategy", {"job-index": index, "job-total": len(cells)})
                )
                if body["environment"]:
                    inner.contexts["vars"] = Open("vars")
                job = _job(name, body, inner, caller)
                if not is_settled("".join(map(as_text, _leaves(place.value(matrix["exclude"]))))):
                    job.gate = replace(job.gate, residue=job.gate.residue + marker(f"not excluded {index}"))
                if job.gate.on_success is False and job.gate.on_failure is False:
                    continue
                if body["uses"]:
                    yield from self._called(body, inner, job, depth)
                    continue
                inner.defaults = {**workflow["defaults"]["run"].fields, **body["defaults"]["run"].fields}
                self._checkout, self._exported = ".", {}
                job.steps = list(self._steps(body["steps"], inner.with_env(body)))
                yield job

    def _called(self, body: Yaml, place: Place, job: Job, depth: int) -> Iterator[Job]:
        target = body["uses"].text or ""
        if target.startswith("./") and depth >= _DEEPEST_CALL:
            self._project.problems.add(too_deep(body["uses"].site, "workflows", _DEEPEST_CALL))
        elif target.startswith("./"):
            self.called.add(path := join(self._project.root, target))
            workflow = self._project.yaml(path)
            inputs = place.inputs(workflow["on"]["workflow_call"]["inputs"], body["with"])
            yield from self._workflow(
                workflow, place.with_context("inputs", inputs).with_context("env", {}), job, depth + 1
            )
        elif _asks_for_the_suite(body):
            reason = "this workflow of another repository may start Playwright, but is not read"
            self._project.note_launch(body["uses"].site, reason)
            self.pipeline.flags_seen.add("--retries")

    def _locate(self, folder: str, path: str) -> str:
        """A checkout into a subfolder puts the repository's root there."""
        root, found = self._project.root, join(folder, path)
        checkout = join(root, self._checkout)
        return root + found.removeprefix(checkout) if f"{found}/".startswith(f"{checkout}/") else found

    def _from_root(self, path: str) -> str:
        return self._locate(self._project.root, path)

    def _steps(self, listed: Yaml, outer: Place) -> Iterator[Step]:
        excused = Open("steps")
        for body in listed.items:
            self._count = count_step(self.pipeline, self._count)
            place = outer.with_variables(self._exported).with_env(body).with_context("steps", excused)
            gate = place.gate(body)
            if gate.on_success is False and gate.on_failure is False:
                continue
            step = Step((body["uses"] or body["run"] or body).site, body.site, (*place.gates, gate))
            action = (body["uses"].text or "").partition("@")[0]
            is_excused = place.is_excused or place.may_be_on(body["continue-on-error"])
            if action.startswith("./"):
                inner = replace(place, gates=step.gates, mask=place.masking(body), is_excused=is_excused)
                yield from self._composite(action, body, inner)
                continue
            self._fill(step, action.lower(), body, place)
            is_sure_to_pass = step.tests and place.is_on(body["continue-on-error"]) and not body["if"]
            if is_sure_to_pass and (step_id := body["id"].text):
                excused[step_id] = Open(f"steps.{step_id}", {"conclusion": "success"})
            self._exported |= {name: marker(name) for name in _may_export(body["run"].text or "")}
            self._exported |= {
                name: marker(name) if step.residue else value for name, value in step.exported.items()
            }
            said = [action, body["run"].text, *(f"{k} {v.text}" for k, v in body["with"].fields.items())]
            step.can_fail_later = not is_excused and can_fail_on_purpose(step, "\n".join(filter(None, said)))
            step.raises_failure = step.has_exit and not is_excused and "outcome" in gate.residue
            step.mask = (place.masking(body) if step.tests else None) or step.mask
            # An action goes on failing inside, whatever its caller makes of that.
            if place.may_be_on(body["continue-on-error"]):
                step.fails = False
            elif is_excused and step.fails:
                step.fails = None
            yield step

    def _composite(self, folder: str, body: Yaml, place: Place) -> Iterator[Step]:
        folder = self._from_root(folder)
        action = self._project.yaml(f"{folder}/action.yml") or self._project.yaml(f"{folder}/action.yaml")
        if len(place.scope) >= _DEEPEST_CALL:
            self._project.problems.add(too_deep(body["uses"].site, "actions", _DEEPEST_CALL))
        else:
            inputs = {
                name: as_text(value) for name, value in place.inputs(action["inputs"], body["with"]).items()
            }
            inner = place.with_context("inputs", inputs).with_github(action_path=folder)
            inner = replace(inner, defaults={}, scope=(*place.scope, self._count))
            yield from self._steps(action["runs"]["steps"], inner)

    def _fill(self, step: Step, action: str, body: Yaml, place: Place) -> None:
        given = body["with"]
        command = next((given[key] for word, key in _RUNS_AN_INPUT.items() if word in action), MISSING)
        if body["run"]:
            self._run(step, body["run"], place.defaults | body.fields, place)
        elif action == "actions/checkout" and not given["repository"] and self._checkout == ".":
            self._checkout = place.text(given["path"]) or "."
        elif action == "actions/upload-artifact":
            step.upload = upload_of(self._project, body, place, self._from_root)
        elif action == "actions/upload-artifact/merge":
            step.download = merge_of(body, place)
        elif action == "actions/download-artifact" and (found := download_of(body, place, self._from_root)):
            step.download = found
        elif command:
            self._run(step, command, given.fields, place)
            # These actions have shells of their own.
            step.mask = None
            if "retry" in action and place.text(given["max_attempts"] or given["attempt_limit"]) != "1":
                step.retry = step.head
            if place.may_be_on(given["continue_on_error"]):
                step.fails = False
        else:
            if words := _command_of_action(action, given, place):
                frame = Frame(Script(shlex.join(words), step.head), self._project.root, {})
                follow(self._project, self.pipeline, step, frame, self._locate)
            step.actions = [[action, *(place.text(each) for each in given.fields.values())]]

    def _run(self, step: Step, script: Yaml, settings: dict[str, Yaml], place: Place) -> None:
        shell = place.text(settings.get("shell", MISSING))
        text = self._project.script_of(script, place.expand)
        if shell.startswith(("python", "node")):
            step.actions = [[shell, text.text]]
            return
        github = place.contexts["github"]
        variables = {f"GITHUB_{name.upper()}": [value] for name, value in github.items()}
        variables["GITHUB_ACTIONS"] = ["true"]
        variables |= {name: [as_text(value)] for name, value in place.contexts["env"].items()}
        cwd = self._from_root(place.text(settings.get("working-directory", MISSING)) or ".")
        frame = Frame(text, cwd, variables, stops_on_error="{0}" not in shell, has_pipefail=shell == "bash")
        frame.set_options(shell.split())
        follow(self._project, self.pipeline, step, frame, self._locate)
        is_windows_shell = shell in ("pwsh", "powershell", "cmd") or (
            not shell and place.contexts["is_windows"]
        )
        if is_windows_shell and re.search(r"[\n;|&]", text.text):
            # These shells agree with bash only on the status of a single command.
            step.mask, step.fails = None, None


def _command_of_action(action: str, given: Yaml, place: Place) -> list[str]:
    """An action of another repository as a command, if its inputs may lead to the tests."""
    if action == "docker/build-push-action":
        file = ["--file", place.text(given["file"])] if given["file"] else []
        return ["docker", "build", *file, place.text(given["context"]) or "."]
    lines = [place.text(value) for key, value in given.fields.items() if _TAKES_A_COMMAND.search(key)]
    return [action.replace("/", ":"), "--", "\n".join(lines)] if lines else []


def _asks_for_the_suite(job: Yaml) -> bool:
    """By the name of the workflow that it calls, or of an input that it does not turn off."""
    names = [name for name, value in job["with"].fields.items() if value.text != "false"]
    return any(re.search("(?i)playwright|e2e", name) for name in (job["uses"].text or "", *names))


def _input_values(workflow: Yaml) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for trigger in workflow["on"].fields.values():
        for name, declared in trigger["inputs"].fields.items():
            values.setdefault(name, []).extend([*declared["default"].texts(), *declared["options"].texts()])
    return values


def _may_export(script: str) -> list[str]:
    """The variables that a script may give to later steps by other means than `echo … >>`."""
    lines = [line for line in script.splitlines() if "GITHUB_ENV" in line]
    printed = [name for line in lines for name in _PRINTED_NAME.findall(line)]
    return [*printed, *(_LEADING_NAME.findall(script) if any("<<" in line for line in lines) else ())]


def _leaves(entries: object) -> list[object]:
    listed = entries if isinstance(entries, list) else [entries]
    return [value for each in listed for value in (each.values() if isinstance(each, dict) else [each])]


def _job(name: str, body: Yaml, place: Place, caller: Job | None) -> Job:
    prefix = f"{caller.name}/" if caller else ""
    cell = {key: as_text(value) for key, value in place.contexts["matrix"].items()}
    job = Job(prefix + name, body.site, place.gate(body), {**(caller.cell if caller else {}), **cell})
    job.needs = [prefix + each for each in body["needs"].texts()]
    job.mask, job.head = place.masking(body), body.head("needs")
    job.axes, job.has_outputs = tuple(cell), bool(body["outputs"])
    is_limited = bool(body["concurrency"]) or place.text(body["strategy"]["max-parallel"]) == "1"
    job.takes_turns = is_limited or bool(caller and caller.takes_turns)
    if caller and job.needs:
        job.gate = replace(job.gate, residue=caller.gate.residue + job.gate.residue)
    elif caller:
        job.needs, job.head, own = caller.needs, caller.head, job.gate
        job.gate = replace(caller.gate, on_success=own.on_success, residue=caller.gate.residue + own.residue)
    limit = body["timeout-minutes"]
    job.timeout = Given(place.text(limit), limit.site, limit.value_site) if limit else None
    machine = as_text(place.value(body["runs-on"])).lower()
    place.contexts["is_windows"] = "windows" in machine
    systems = {"ubuntu": "Linux", "windows": "Windows", "macos": "macOS"}
    named = [system for word, system in systems.items() if word in machine]
    place.contexts["runner"] = Open("runner", {"os": named[0]} if named else {})
    return job
