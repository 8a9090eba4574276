"""GitHub Actions workflows, with the local actions and workflows that they call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pwlint.frontends.yaml import Yaml
from pwlint.pipelines.expressions import STATUS_FUNCTION, Open, as_text, evaluate, expand, is_unknown, truth
from pwlint.pipelines.frames import Frame
from pwlint.pipelines.matrices import github_cells
from pwlint.pipelines.project import Project
from pwlint.pipelines.steps import follow
from pwlint.source import Problem, Refusal, Site
from pwlint.trace.pipelines import Download, Gate, Given, Job, Mask, Pipeline, Step, Upload, marker
from pwlint.workspace.paths import join

_DEEPEST_CALL = 5
_MOST_STEPS = 20_000
_FAILS_THE_JOB = re.compile(
    rb"\bexit +[^0\s]|\bfalse\s*$|setFailed|fail[-_]on|\.(?:outcome|conclusion)\b.*\]|\btest ", re.MULTILINE
)


@dataclass
class _Place:
    """Where a step stands: its contexts, its defaults, and the calling steps around it."""

    contexts: dict[str, Any]
    defaults: dict[str, Yaml] = field(default_factory=dict)
    gates: tuple[Gate, ...] = ()
    scope: tuple[int, ...] = ()
    mask: Mask | None = None

    def value(self, given: Yaml) -> Any:
        return _expanded(given.plain(), self.contexts) if given else None

    def text(self, given: Yaml) -> str:
        return as_text(expand(given.text or "", self.contexts))

    def with_context(self, name: str, value: Any) -> _Place:
        return replace(self, contexts={**self.contexts, name: value})

    def with_env(self, holder: Yaml) -> _Place:
        added = {name: self.text(value) for name, value in holder["env"].fields.items()}
        return self.with_context("env", Open("env", {**self.contexts["env"], **added}))

    def inputs(self, declared: Yaml, given: Yaml) -> dict[str, Any]:
        values = {name: self.value(each["default"]) for name, each in declared.fields.items()}
        return values | {name: self.value(each) for name, each in given.fields.items()}

    def gate(self, holder: Yaml) -> Gate:
        text = re.sub(r"^\$\{\{(.*)\}\}$", r"\1", (holder["if"].text or "true").strip(), flags=re.DOTALL)
        if not STATUS_FUNCTION.search(text):
            text = f"success() && ({text})"
        verdicts = [
            evaluate(
                text, {**self.contexts, "always": True, "cancelled": False, "success": ok, "failure": not ok}
            )
            for ok in (True, False)
        ]
        residue = next(filter(is_unknown, verdicts), "")
        return Gate(
            truth(verdicts[0]),
            truth(verdicts[1]),
            holder["if"].site if holder["if"] else None,
            residue,
            self.scope,
        )

    def masking(self, holder: Yaml) -> Mask | None:
        given = holder["continue-on-error"]
        return (
            Mask(given.site, "`continue-on-error` hides it")
            if self.value(given) in (True, "true")
            else self.mask
        )


def _expanded(value: Any, contexts: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_expanded(item, contexts) for item in value]
    if isinstance(value, dict):
        return {key: _expanded(item, contexts) for key, item in value.items()}
    return expand(value, contexts) if isinstance(value, str) else value


def is_only_called(workflow: Yaml) -> bool:
    return [*workflow["on"].fields, *workflow["on"].texts()] == ["workflow_call"]


class GitHubReader:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._checkout = "."
        self._count = 0
        self.called: set[str] = set()
        self.pipeline = Pipeline(path, "github")

    def read(self) -> Pipeline:
        github = Open("github", {"workspace": self._project.root, "job": marker("github.job")}, varies=False)
        contexts = {name: Open(name, varies=False) for name in ("inputs", "needs", "secrets", "vars")}
        place = _Place({**contexts, "github": github, "env": Open("env")})
        self.pipeline.jobs = list(self._workflow(self._project.yaml(self.pipeline.path), place, None, 0))
        return self.pipeline

    def _workflow(self, workflow: Yaml, place: _Place, caller: Job | None, depth: int) -> Iterator[Job]:
        place = place.with_env(workflow)
        for name, body in workflow["jobs"].fields.items():
            matrix = body["strategy"]["matrix"]
            try:
                cells = github_cells(place.value(matrix), matrix.site)
            except Refusal as refusal:
                self._project.problems.add(refusal.problem)
                continue
            for index, cell in enumerate(cells):
                inner = place.with_context("matrix", cell).with_context(
                    "strategy", {"job-index": index, "job-total": len(cells)}
                )
                job = _job(name, body, inner, caller)
                if job.gate.on_success is False and job.gate.on_failure is False:
                    continue
                if body["uses"]:
                    yield from self._called(body, inner, job, depth)
                    continue
                inner.defaults = {**workflow["defaults"]["run"].fields, **body["defaults"]["run"].fields}
                self._checkout = "."
                job.steps = list(self._steps(body["steps"], inner.with_env(body)))
                yield job

    def _called(self, body: Yaml, place: _Place, job: Job, depth: int) -> Iterator[Job]:
        target = body["uses"].text or ""
        if target.startswith("./") and depth < _DEEPEST_CALL and self._count < _MOST_STEPS:
            self._count += 1
            self.called.add(path := join(self._project.root, target))
            workflow = self._project.yaml(path)
            inputs = place.inputs(workflow["on"]["workflow_call"]["inputs"], body["with"])
            yield from self._workflow(
                workflow, place.with_context("inputs", inputs).with_context("env", {}), job, depth + 1
            )

    def _locate(self, folder: str, path: str) -> str:
        """A checkout into a subfolder puts the repository's root there."""
        root, found = self._project.root, join(folder, path)
        checkout = join(root, self._checkout)
        return root + found.removeprefix(checkout) if f"{found}/".startswith(f"{checkout}/") else found

    def _steps(self, listed: Yaml, outer: _Place) -> Iterator[Step]:
        for body in listed.items:
            self._count += 1
            if self._count > _MOST_STEPS:
                message = f"has more than {_MOST_STEPS:,} steps over all its cells; the rest are not checked"
                self._project.problems.add(Problem(Site(self.pipeline.path, 0, 0), "limit", message))
                return
            place = outer.with_env(body)
            gate = place.gate(body)
            if gate.on_success is False and gate.on_failure is False:
                continue
            step = Step((body["uses"] or body["run"] or body).site, body.site, (*place.gates, gate))
            action, _, version = (body["uses"].text or "").partition("@")
            if action.startswith("./"):
                yield from self._composite(
                    action, body, replace(place, gates=step.gates, mask=place.masking(body))
                )
                continue
            self._fill(step, action.lower(), version, body, place)
            source = self._project.source(body.site.file)[body.site.start : body.site.end]
            step.can_fail_later = not step.upload and bool(_FAILS_THE_JOB.search(source))
            step.mask = (place.masking(body) if step.tests else None) or step.mask
            if step.mask or body["continue-on-error"]:
                step.fails = False
            yield step

    def _composite(self, folder: str, body: Yaml, place: _Place) -> Iterator[Step]:
        folder = self._locate(self._project.root, folder)
        action = self._project.yaml(f"{folder}/action.yml") or self._project.yaml(f"{folder}/action.yaml")
        if len(place.scope) < _DEEPEST_CALL:
            inputs = {
                name: as_text(value) for name, value in place.inputs(action["inputs"], body["with"]).items()
            }
            inner = replace(
                place.with_context("inputs", inputs), defaults={}, scope=(*place.scope, self._count)
            )
            yield from self._steps(action["runs"]["steps"], inner)

    def _fill(self, step: Step, action: str, version: str, body: Yaml, place: _Place) -> None:
        given = body["with"]
        if body["run"]:
            self._run(step, body["run"], body, place)
        elif action == "actions/checkout" and not given["repository"] and self._checkout == ".":
            self._checkout = place.text(given["path"]) or "."
        elif action == "actions/upload-artifact":
            step.upload = self._upload(step, given, place, is_old=bool(re.match(r"v[123]\b", version)))
        elif action == "actions/download-artifact" and not given["run-id"]:
            is_merged = place.value(given["merge-multiple"]) in (True, "true")
            flattens = (
                given["merge-multiple"].site if is_merged else given["name"].site if given["name"] else None
            )
            folder = self._locate(self._project.root, place.text(given["path"]) or ".")
            step.download = Download(place.text(given["name"] or given["pattern"]), folder, flattens)
        elif "retry" in action and given["command"]:
            self._run(step, given["command"], body, place)
            step.retry = step.head
        else:
            step.actions = [[action, *(place.text(each) for each in given.fields.values())]]

    def _run(self, step: Step, script: Yaml, body: Yaml, place: _Place) -> None:
        def setting(key: str) -> str:
            return place.text(body[key] or place.defaults.get(key, body[key]))

        shell = setting("shell")
        if shell.startswith(("python", "node")):
            return
        variables = {name: [as_text(value)] for name, value in place.contexts["env"].items()}
        cwd = self._locate(self._project.root, setting("working-directory") or ".")
        text = self._project.script_of(script, lambda text: as_text(expand(text, place.contexts)))
        frame = Frame(text, cwd, {"GITHUB_WORKSPACE": [self._project.root], **variables})
        frame.stops_on_error = "{0}" not in shell or bool(re.search(r" -\w*e", shell))
        frame.has_pipefail = shell == "bash" or "pipefail" in shell
        follow(self._project, self.pipeline, step, frame, self._locate)
        if shell in ("pwsh", "powershell", "cmd") or (not shell and place.contexts["is_windows"]):
            # These shells treat a failure in ways of their own.
            step.mask, step.fails = None, None

    def _upload(self, step: Step, given: Yaml, place: _Place, is_old: bool) -> Upload:
        named = given["name"]
        name = Given(place.text(named) or "artifact", named.site if named else step.head, named.value_site)
        script = self._project.script_of(given["path"], lambda text: as_text(expand(text, place.contexts)))
        paths = []
        for index, line in enumerate(map(str.strip, script.text.split("\n"))):
            if line and not line.startswith("#"):
                site = self._project.line_of(script, index)
                path = self._locate(self._project.root, line.lstrip("!"))
                paths.append(Given(f"!{path}" if line.startswith("!") else path, site, site))
        keeps_hidden = is_old or place.value(given["include-hidden-files"]) not in (None, False, "false")
        is_named = place.value(given["archive"]) not in (False, "false")
        return Upload(
            name,
            paths,
            keeps_hidden,
            is_named and not is_old,
            place.value(given["overwrite"]) in (True, "true"),
        )


def _job(name: str, body: Yaml, place: _Place, caller: Job | None) -> Job:
    prefix = f"{caller.name}/" if caller else ""
    cell = {key: as_text(value) for key, value in place.contexts["matrix"].items()}
    job = Job(prefix + name, body.site, place.gate(body), {**(caller.cell if caller else {}), **cell})
    job.needs = [prefix + each for each in body["needs"].texts()]
    job.mask, job.head = place.masking(body), body.head("needs")
    if caller and not job.needs:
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
