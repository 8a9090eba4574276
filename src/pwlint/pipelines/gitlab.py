"""GitLab CI pipelines, with their local includes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pwlint.frontends.yaml import MISSING, Yaml
from pwlint.pipelines.frames import Frame
from pwlint.pipelines.matrices import MOST_CELLS, combinations, too_many
from pwlint.pipelines.project import Project
from pwlint.pipelines.steps import follow
from pwlint.source import Refusal, Site
from pwlint.trace.pipelines import Download, Gate, Given, Job, Mask, Pipeline, Step, Upload, marker
from pwlint.workspace.paths import join

_DEEPEST_REFERENCE = 3
_ALWAYS = Gate(True, True, None)


def _merged(under: Yaml, over: Yaml) -> Yaml:
    """Maps merge, and anything else replaces."""
    if not (under.fields and over.fields):
        return over or under
    return replace(
        over, fields={key: _merged(under[key], over[key]) for key in {**under.fields, **over.fields}}
    )


def _gate(holder: Yaml) -> Gate:
    rules = holder["rules"].items
    whens = {(each["when"] or holder["when"]).text or "on_success" for each in rules or [holder]} - {"never"}
    residue = "".join(str(holder[key].plain()) for key in ("rules", "only", "except") if holder[key])
    on_failure = bool(whens & {"always", "on_failure"})
    return Gate(whens != {"on_failure"}, on_failure, holder["when"].site if holder["when"] else None, residue)


class GitLabReader:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._included: set[str] = set()
        self._extended: dict[str, Yaml] = {}
        self._top = self._with_includes(path)
        self.pipeline = Pipeline(path, "gitlab")

    def _with_includes(self, path: str) -> Yaml:
        self._included.add(path)
        own, found = self._project.yaml(path), MISSING
        for entry in own["include"].as_list() or [own["include"]]:
            local = join(self._project.root, (entry["local"].text or entry.text or "").lstrip("/"))
            if local not in self._included:
                found = _merged(found, self._with_includes(local))
        return _merged(found, own)

    def _body(self, name: str) -> Yaml:
        if name not in self._extended:
            own = self._extended[name] = self._top[name]
            found = MISSING
            for parent in own["extends"].texts():
                found = _merged(found, self._body(parent))
            self._extended[name] = _merged(found, own)
        return self._extended[name]

    def read(self) -> Pipeline:
        bodies = {name: self._body(name) for name in self._top.fields if not name.startswith(".")}
        jobs = {name: body for name, body in bodies.items() if body["script"]}
        stages = self._top["stages"].texts() or ["build", "test", "deploy"]
        stage = {
            name: stages.index(text) if (text := body["stage"].text or "test") in stages else -1
            for name, body in jobs.items()
        }
        for name, body in jobs.items():
            earlier = [other for other in jobs if stage[other] < stage[name]]
            try:
                self.pipeline.jobs += [
                    self._job(name, body, cell, earlier) for cell in _cells(body["parallel"])
                ]
            except Refusal as refusal:
                self._project.problems.add(refusal.problem)
        return self.pipeline

    def _lines(self, script: Yaml, depth: int = 0) -> Iterator[Yaml]:
        if script.tag == "!reference" and script.texts():
            name, *keys = script.texts()
            script = self._body(name)
            for key in keys:
                script = script[key]
        if script.text is not None:
            yield script
        for item in script.items[:200] if depth < _DEEPEST_REFERENCE else ():
            yield from self._lines(item, depth + 1)

    def _job(self, name: str, body: Yaml, cell: dict[str, str], earlier: list[str]) -> Job:
        def setting(key: str) -> Yaml:
            return body[key] or self._top["default"][key] or self._top[key]

        job = Job(name, body.site, _gate(body), cell)
        needs, job.head = body["needs"], body.head("needs")
        job.needs = [each["job"].text or each.text or "" for each in needs.items] if needs else earlier
        if body["allow_failure"].text == "true" and body["when"].text != "manual":
            job.mask = Mask(body["allow_failure"].site, "`allow_failure` hides it")
        job.retry = setting("retry").site if (setting("retry").text or "0") != "0" else None
        if minutes := re.fullmatch(r"(\d+) ?(m|h)[a-z]*", setting("timeout").text or ""):
            limit = int(minutes[1]) * (60 if minutes[2] == "h" else 1)
            job.timeout = Given(str(limit), setting("timeout").site, setting("timeout").value_site)

        listed = {**self._top["variables"].fields, **body["variables"].fields}
        variables = {key: (each["value"] or each).text or "" for key, each in listed.items()}
        variables |= {"CI_PROJECT_DIR": self._project.root, **cell}
        source = body["dependencies"] or needs
        fetched = [
            each["job"].text or each.text or "" for each in source.items if each["artifacts"].text != "false"
        ]
        for other in fetched if source else earlier:
            head = (source or body["script"]).site
            job.steps.append(Step(head, head, download=Download(f"{other}:*", self._project.root, head)))
        job.steps += self._script_steps(
            [*self._lines(setting("before_script")), *self._lines(body["script"])], variables
        )
        job.steps += [
            replace(step, gates=(_ALWAYS,))
            for step in self._script_steps(list(self._lines(setting("after_script"))), variables)
        ]
        if (artifacts := setting("artifacts"))["paths"]:
            job.steps.append(self._upload(job, artifacts, variables))
        return job

    def _script_steps(self, lines: list[Yaml], variables: dict[str, str]) -> Iterator[Step]:
        """The lines share one shell, in which `cd`, variables and `set` last."""
        values = {name: [_filled(value, variables)] for name, value in variables.items()}
        frame = Frame(
            self._project.script_of(MISSING),
            self._project.root,
            values,
            stops_on_error=True,
            has_pipefail=True,
        )
        for line in lines:
            step = Step(line.site, line.site, (Gate(True, False, None),))
            step.can_fail_later = bool(re.search(r"\bexit +[^0\s]|\btest |\[ ", line.text or ""))
            frame = follow(
                self._project, self.pipeline, step, replace(frame, script=self._project.script_of(line))
            )
            if step.tests and not frame.stops_on_error:
                step.fails = None
            yield step

    def _upload(self, job: Job, artifacts: Yaml, variables: dict[str, str]) -> Step:
        paths = [
            Given(sign + join(self._project.root, _filled(each.text or "", variables)), each.site, each.site)
            for sign, key in (("", "paths"), ("!", "exclude"))
            for each in artifacts[key].as_list()
        ]
        head = Site(artifacts.site.file, artifacts.site.start, artifacts.site.start + len("artifacts:"))
        name = Given(f"{job.name}:{'-'.join(job.cell.values())}", head, head)
        return Step(
            head,
            artifacts.site,
            (_gate(artifacts),),
            upload=Upload(name, paths, keeps_hidden=True, refuses_second=False),
        )


def _filled(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$\{?(\w+)\}?", lambda found: variables.get(found[1], marker(found[1])), text)


def _cells(parallel: Yaml) -> list[dict[str, str]]:
    if (parallel.text or "").isdecimal():
        total = int(str(parallel.text)[:6])
        cells = [{"CI_NODE_INDEX": str(index + 1), "CI_NODE_TOTAL": str(total)} for index in range(total)]
    else:
        axes = (
            {key: values.texts() for key, values in each.fields.items()} for each in parallel["matrix"].items
        )
        cells = [cell for each in axes for cell in combinations(each, parallel.site)]
    if len(cells) > MOST_CELLS:
        raise too_many(parallel.site)
    return cells or [{}]
