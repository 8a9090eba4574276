"""GitLab CI pipelines, with their local includes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pwlint.ci.frames import Frame
from pwlint.ci.matrices import MOST_CELLS, combinations, too_many
from pwlint.ci.package_scripts import Project
from pwlint.ci.steps import can_fail_on_purpose, count_step, follow
from pwlint.frontends.yaml import MISSING, Yaml
from pwlint.source import Problem, Refusal, Site, too_deep
from pwlint.summary.pipelines import (
    Download,
    Gate,
    Given,
    Job,
    Mask,
    Pipeline,
    Step,
    Upload,
    marker,
    spelt_out,
)
from pwlint.workspace.paths import join

_SAME_IN_EVERY_JOB = """CI_PIPELINE_ID CI_PIPELINE_IID CI_COMMIT_SHA CI_COMMIT_SHORT_SHA CI_COMMIT_REF_NAME
    CI_COMMIT_REF_SLUG""".split()
_DEEPEST_REFERENCE = 10
_LONGEST_LIST = 2000
_ALWAYS = Gate(True, True, None)


def _merged(under: Yaml, over: Yaml) -> Yaml:
    """Maps merge, and anything else replaces."""
    if not (under.fields and over.fields):
        return over or under
    return replace(
        over, fields={key: _merged(under[key], over[key]) for key in {**under.fields, **over.fields}}
    )


class GitLabReader:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._included: set[str] = set()
        self._extended: dict[str, Yaml] = {}
        self._incomplete: set[str] = set()
        self._referenced: dict[Yaml, Yaml] = {}
        self._flat_lists: dict[Yaml, list[Yaml]] = {}
        self._count = 0
        self._top = self._with_includes(path)
        self.pipeline = Pipeline(path, "gitlab")

    def _with_includes(self, path: str) -> Yaml:
        self._included.add(path)
        own, found = self._project.yaml(path), MISSING
        for entry in own["include"].as_list() or [own["include"]]:
            local = join(self._project.root, (entry["local"].text or entry.text or "").lstrip("/"))
            for file in self._matching(local):
                if file not in self._included:
                    found = _merged(found, self._with_includes(file))
        return _merged(found, own)

    def _matching(self, pattern: str) -> list[str]:
        if "*" not in pattern:
            return [pattern]
        written = re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
        return [path for path in self._project.files if re.fullmatch(written, path)]

    def _body(self, name: str) -> Yaml:
        if name not in self._extended:
            own = self._extended[name] = self._top[name]
            found = MISSING
            for parent in own["extends"].texts():
                found = _merged(found, self._body(parent))
                if not self._top[parent] or parent in self._incomplete:
                    self._incomplete.add(name)
            self._extended[name] = _merged(found, own)
        return self._extended[name]

    def read(self) -> Pipeline:
        bodies = {name: self._body(name) for name in self._top.fields if not name.startswith(".")}
        jobs = {name: self._settled(body) for name, body in bodies.items() if body["script"]}
        listed = [stage.text for stage in self._listed(self._top["stages"])] or ["build", "test", "deploy"]
        stages = [".pre", *(stage for stage in listed if stage not in (".pre", ".post")), ".post"]
        stage = {
            name: stages.index(text) if (text := body["stage"].text or "test") in stages else -1
            for name, body in jobs.items()
        }
        for name, body in jobs.items():
            earlier = [other for other in jobs if stage[other] < stage[name]]
            try:
                cells = self._cells(self._settled(body["parallel"]))
            except Refusal as refusal:
                self._project.problems.add(refusal.problem)
                continue
            for index, cell in enumerate(cells, 1):
                node = {"CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": str(len(cells))} if cell else {}
                self.pipeline.jobs.append(self._job(name, body, cell, node, earlier))
        return self.pipeline

    def _resolved(self, value: Yaml, depth: int = 0) -> Yaml:
        if value.tag != "!reference" or not value.texts():
            return value
        if value not in self._referenced:
            name, *keys = value.texts()
            found = self._body(name) if depth < _DEEPEST_REFERENCE else MISSING
            for key in keys:
                found = self._resolved(found[key], depth + 1)
            self._referenced[value] = found
        return self._referenced[value]

    def _settled(self, holder: Yaml) -> Yaml:
        """A map with each `!reference` among its values replaced."""
        holder = self._resolved(holder)
        if not any(value.tag for value in holder.fields.values()):
            return holder
        fields = {key: self._resolved(value) for key, value in holder.fields.items()}
        # Other jobs may refer to the same value, so a finding belongs to this key.
        if allowing := fields.get("allow_failure"):
            fields["allow_failure"] = replace(allowing, site=holder["allow_failure"].site)
        return replace(holder, fields=fields)

    def _listed(self, value: Yaml, depth: int = 0) -> list[Yaml]:
        """A list with the lists in it, and those that it refers to, laid flat."""
        value = self._resolved(value)
        if not value.items:
            return [self._settled(value)] if value.text is not None or value.fields else []
        if value not in self._flat_lists:
            self._flat_lists[value], entries = [], []
            for item in value.items if depth < _DEEPEST_REFERENCE else ():
                entries += self._listed(item, depth + 1)
                if len(entries) > _LONGEST_LIST:
                    message = (
                        f"a list has more than {_LONGEST_LIST:,} entries, so the pipeline is not checked"
                    )
                    raise Refusal(Problem(value.site, "limit", message))
            self._flat_lists[value] = entries
        return self._flat_lists[value]

    def _cells(self, parallel: Yaml) -> list[dict[str, str]]:
        if (parallel.text or "").isdecimal():
            total = int(str(parallel.text)[:4])
            cells = [{"CI_NODE_INDEX": str(index + 1), "CI_NODE_TOTAL": str(total)} for index in range(total)]
        else:
            axes = (
                {
                    key: [value.text or "" for value in self._listed(values)]
                    for key, values in entry.fields.items()
                }
                for entry in self._listed(parallel["matrix"])
            )
            cells = [cell for entry in axes for cell in combinations(entry, parallel.site)]
        if len(cells) > MOST_CELLS:
            raise too_many(parallel.site)
        return cells or [{}]

    def _rules(self, holder: Yaml) -> list[Yaml]:
        """Those under which it runs. With no rules, one that says nothing."""
        rules = self._listed(holder["rules"]) or [MISSING]
        return [rule for rule in rules if (rule["when"] or holder["when"]).text != "never"]

    def _gate(self, name: str, holder: Yaml) -> Gate:
        own = holder["when"]
        whens = {(rule["when"] or own).text or "on_success" for rule in self._rules(holder)}
        residue = "".join(str(holder[key].plain()) for key in ("rules", "only", "except") if holder[key])
        # A template from elsewhere may set it.
        is_open = name in self._incomplete and not own
        on_failure = None if is_open else bool(whens & {"always", "on_failure"})
        keys = (value.site for value in holder.fields.values() if holder.site.contains(value.site))
        return Gate(
            whens != {"on_failure"}, on_failure, own.site if own else None, residue, (), next(keys, None)
        )

    def _mask(self, body: Yaml, statuses: set[str]) -> Mask | None:
        """A rule's `allow_failure` wins over the job's. The job gates if any rule lets it."""
        automatic = [rule for rule in self._rules(body) if (rule["when"] or body["when"]).text != "manual"]
        allowing = [self._settled(rule["allow_failure"] or body["allow_failure"]) for rule in automatic]
        if allowing and all(value.text == "true" or self._lists(value, statuses) for value in allowing):
            return Mask(allowing[0].site, "`allow_failure` ignores the exit code")
        return None

    def _lists(self, holder: Yaml, statuses: set[str]) -> bool:
        return any(code.text in statuses for code in self._listed(holder["exit_codes"]))

    def _retries_failed_tests(self, retry: Yaml, statuses: set[str]) -> bool:
        reasons = {reason.text for reason in self._listed(retry["when"])}
        is_always = not reasons and not retry["exit_codes"]
        is_covered = is_always or bool(reasons & {"always", "script_failure"}) or self._lists(retry, statuses)
        return ((retry["max"] or retry).text or "0") != "0" and is_covered

    def _values(self, holder: Yaml) -> dict[str, str]:
        listed = self._settled(holder["variables"]).fields
        return {key: (value["value"] or value).text or "" for key, value in listed.items()}

    def _with_rules(self, variables: dict[str, str], holder: Yaml) -> dict[str, str]:
        """A variable is known only if it has one value under all the rules."""
        by_rule = [self._values(rule) for rule in self._rules(holder)]
        outcomes = {
            key: {values.get(key, variables.get(key, marker(key))) for values in by_rule}
            for key in dict.fromkeys(key for values in by_rule for key in values)
        }
        return variables | {
            key: min(values) if len(values) == 1 else marker(key) for key, values in outcomes.items()
        }

    def _variables(self, body: Yaml, own: dict[str, str]) -> dict[str, str]:
        shared = self._with_rules(self._values(self._top), self._settled(self._top["workflow"]))
        inherit = self._settled(body["inherit"])["variables"]
        variables = {key: value for key, value in shared.items() if _is_inherited(inherit, key)}
        variables = {name: marker(name, varies=False) for name in _SAME_IN_EVERY_JOB} | variables
        variables |= {**self._values(body), "GITLAB_CI": "true", "CI_PROJECT_DIR": self._project.root, **own}
        variables = self._with_rules(variables, body)
        return {key: _filled(value, variables) for key, value in variables.items()}

    def _lines(self, script: Yaml, depth: int = 0) -> Iterator[Yaml]:
        self._count = count_step(self.pipeline, self._count)
        script = self._resolved(script)
        if script.text is not None:
            yield script
        if script.items and depth >= _DEEPEST_REFERENCE:
            self._project.problems.add(too_deep(script.site, "a script's lists", _DEEPEST_REFERENCE))
        for item in script.items if depth < _DEEPEST_REFERENCE else ():
            yield from self._lines(item, depth + 1)

    def _job(
        self, name: str, body: Yaml, cell: dict[str, str], node: dict[str, str], earlier: list[str]
    ) -> Job:
        def setting(key: str) -> Yaml:
            is_inherited = _is_inherited(self._settled(body["inherit"])["default"], key)
            return self._settled(
                body[key] or (self._top["default"][key] or self._top[key] if is_inherited else MISSING)
            )

        job = Job(name, body.site, self._gate(name, body), cell)
        job.takes_turns = bool(body["resource_group"])
        needs, job.head = body["needs"], body.head("needs")
        job.needs = (
            [need["job"].text or need.text or "" for need in self._listed(needs)] if needs else earlier
        )
        spans = re.findall(r"(\d{1,6}) *([hm])", setting("timeout").text or "")
        if limit := sum(int(count) * (60 if unit == "h" else 1) for count, unit in spans):
            job.timeout = Given(str(limit), setting("timeout").site, setting("timeout").value_site)

        variables = self._variables(body, node | cell)
        source = body["dependencies"] or needs
        fetched = [
            need["job"].text or need.text or ""
            for need in self._listed(source)
            if need["artifacts"].text != "false" and not need["parallel"]
        ]
        for other in fetched if source else earlier:
            head = (source or body["script"]).site
            job.steps.append(
                Step(head, head, download=Download(other, self._project.root, head, selects_by="job"))
            )
        job.steps += self._script_steps(
            [*self._lines(setting("before_script")), *self._lines(body["script"])], variables
        )
        statuses = {str(step.failure_status or 1) for step in job.steps if step.tests} or {"1"}
        job.mask = self._mask(body, statuses)
        job.retry = setting("retry").site if self._retries_failed_tests(setting("retry"), statuses) else None
        job.steps += [
            # Its status is not the job's.
            replace(step, gates=(_ALWAYS,), can_fail_later=False, raises_failure=False)
            for step in self._script_steps(list(self._lines(setting("after_script"))), variables)
        ]
        if (artifacts := setting("artifacts"))["paths"] or artifacts["untracked"].text == "true":
            job.steps.append(self._upload(job, artifacts, variables))
        for step in job.steps:
            step.is_followed &= name not in self._incomplete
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
            frame = follow(
                self._project, self.pipeline, step, replace(frame, script=self._project.script_of(line))
            )
            if step.tests and not frame.stops_on_error:
                step.fails = None
            step.can_fail_later = can_fail_on_purpose(step, line.text or "")
            step.raises_failure = not step.tests and bool(re.match(r'exit "?\$', line.text or ""))
            yield step

    def _upload(self, job: Job, artifacts: Yaml, variables: dict[str, str]) -> Step:
        # Reports are kept whatever the result.
        kinds = self._settled(artifacts["reports"]).fields.values()
        reports = [report.text for kind in kinds for report in self._listed(kind)]
        root, untracked = self._project.root, artifacts["untracked"]
        paths = [Given(root, untracked.site, untracked.site)] if untracked.text == "true" else []
        paths += [
            Given(sign + join(root, choice), path.site, path.site)
            for sign, key in (("", "paths"), ("!", "exclude"))
            for path in self._listed(artifacts[key])
            if path.text not in reports
            for choice in spelt_out(_filled(path.text or "", variables))
        ]
        head = Site(artifacts.site.file, artifacts.site.start, artifacts.site.start + len("artifacts:"))
        name = Given(f"{job.name}:{'-'.join(job.cell.values())}", head, head)
        return Step(
            head,
            artifacts.site,
            (self._gate(job.name, artifacts),),
            upload=Upload(
                name,
                paths,
                keeps_hidden=True,
                refuses_second=False,
                excludes_folders=False,
                takes_untracked=untracked.text == "true",
            ),
        )


def _is_inherited(inherit: Yaml, key: str) -> bool:
    return not inherit or inherit.text == "true" or key in inherit.texts()


def _filled(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$\{?(\w+)\}?", lambda found: variables.get(found[1], marker(found[1])), text)
