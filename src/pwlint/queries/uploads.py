"""Uploads that yield nothing, and evidence that no upload takes."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from pwlint.queries import artifacts
from pwlint.queries.configs import capture_mode, has_only_built_in_reporters
from pwlint.queries.jobs import CiJob
from pwlint.queries.outputs import Output
from pwlint.queries.path_patterns import base_of, covers, has_group, is_within
from pwlint.schedule.launches import Launch
from pwlint.source import Site
from pwlint.summary.pipelines import Copy, Given, Step, Upload, is_settled, spelt_out

_REPORTS = ("html", "blob", "allure", "pytest-html")


class MissedPath(Struct, frozen=True):
    """`other` is the pattern that would match, or else the exclusion that takes the files back."""

    given: Given
    reason: Literal["absent", "hidden", "excluded", "group", "shallow"]
    other: str = ""


class LeftBehind(Struct, frozen=True):
    """`written_at` is the call in a reporter of the suite's own that writes it."""

    path: str
    step: Step
    launch: Launch
    written_at: Site | None = None


def missed_paths(job: CiJob, step: Step) -> Iterator[MissedPath]:
    """The paths of an upload that look like evidence and yield none."""
    upload = step.upload
    if upload is None or not any(earlier.invocations for earlier in job.before(step)):
        return
    for given in upload.paths:
        if given.text.startswith("!") or not is_settled(given.text):
            continue
        # GitLab's braces make several patterns of one line, and one of them is enough.
        choices = [
            other for other in upload.paths if other.site == given.site and job.pipeline.system == "gitlab"
        ]
        missed = [_missed_path(job, step, upload, choice) for choice in choices or [given]]
        if missed[0] and all(missed):
            yield missed[0]


def _missed_path(job: CiJob, step: Step, upload: Upload, given: Given) -> MissedPath | None:
    pattern, earlier = given.text, job.before(step)
    if has_group(pattern):
        outputs = [output for output in job.outputs if output.step in earlier]
        is_meant = any(
            artifacts.has_usual_name(choice, job.root) or is_within(base_of(choice), output.path)
            for choice in spelt_out(pattern)
            for output in outputs
        )
        return MissedPath(given, "group") if is_meant else None
    written = [output for output in job.outputs_in(step) if artifacts.overlaps(upload, pattern, output.path)]
    if not written:
        return MissedPath(given, "absent") if _is_absent(job, base_of(pattern), earlier) else None
    if all(artifacts.is_hidden_from(upload, pattern, output.path) for output in written):
        return MissedPath(given, "hidden")
    possible = [file for output in written for file in output.possible_files]
    reached = [file for file in possible if artifacts.may_cover(upload, pattern, file)]
    if not any(is_within(base_of(pattern), output.path) for output in written):
        # A wider pattern may be there for other files.
        return None
    if not reached:
        return _too_shallow(job, upload, given, written, earlier)
    exclusions = [artifacts.exclusion_of(upload, given, file) for file in reached]
    if (
        exclusions[0]
        and all(exclusions)
        and not any(artifacts.may_take_file(upload, file) for file in reached)
    ):
        return MissedPath(given, "excluded", exclusions[0].text[1:])
    return None


def _is_absent(job: CiJob, path: str, earlier: list[Step]) -> bool:
    if not job.was_meant_for_evidence(path) or not job.is_fully_known or job.is_touched(path, earlier):
        return False
    for known in (_known_start(open_path) for open_path in job.open_paths):
        if path.startswith(known) or is_within(known, path):
            return False
    return not any(suite.mentions(posixpath.basename(path)) for suite in job.suites)


def _known_start(path: str) -> str:
    start = path.partition("\ue000")[0]
    return "" if "/.." in path else start


def _too_shallow(
    job: CiJob, upload: Upload, given: Given, written: list[Output], earlier: list[Step]
) -> MissedPath | None:
    """Whether files of the names that it asks for lie only in folders further down."""
    pattern = given.text
    if not job.is_fully_known or job.open_paths or not all(map(has_only_built_in_reporters, job.launches)):
        return None
    own = [file.path for suite in job.suites for file in suite.written]
    name = posixpath.basename(pattern)
    for file in own:
        # A path with an unknown part in its folder may lead anywhere.
        is_placed = is_settled(posixpath.dirname(file)) or any(
            is_within(file, out.path) for out in job.outputs
        )
        if artifacts.may_cover(upload, pattern if is_placed else f"/**/{name}", file):
            return None
    deeper = f"{posixpath.dirname(pattern)}/**/{name}"
    files = [*own, *(file for output in written for file in output.usual_files)]
    wanted = [file for file in files if artifacts.covers(upload, deeper, file)]
    if any(job.is_touched(output.path, earlier) for output in written):
        return None
    is_lost = any(not artifacts.may_take_file(upload, file) for file in wanted)
    return MissedPath(given, "shallow", deeper) if is_lost else None


def left_behind(job: CiJob) -> Iterator[LeftBehind]:
    """The reports, exports, traces and videos that no later step uploads or mentions."""
    for output in job.outputs:
        if output.kind in _REPORTS or (output.kind == "results" and _holds_the_only_captures(job, output)):
            # The html and the blob report of one run hold the same, so one of them is enough.
            twins = [
                other
                for other in job.outputs
                if other.invocation is output.invocation and {other.kind, output.kind} == {"html", "blob"}
            ]
            if all(_is_left(job, output.step, own.path, own.possible_files) for own in (output, *twins)):
                yield LeftBehind(output.path, output.step, output.launch)
    for step, _, suite in job.suites_in(job.steps):
        for file in suite.exports:
            folder = posixpath.dirname(_known_start(file.path))
            is_placed = is_within(folder, job.root) and (folder != job.root or is_settled(file.path))
            mentioned = file.path if is_settled(file.path) else folder
            if is_placed and _is_left(job, step, mentioned, [file.path]):
                yield LeftBehind(file.path, step, suite.schedule.launch, file.site)


def _is_left(job: CiJob, step: Step, path: str, files: list[str]) -> bool:
    later = job.after(step)
    for upload in (other.upload for other in later if other.upload):
        is_open = not all(is_settled(given.text) for given in upload.paths)
        if is_open or any(artifacts.may_take_file(upload, file) for file in files):
            return False
    return not job.is_touched(path, [step, *later])


def _holds_the_only_captures(job: CiJob, results: Output) -> bool:
    """Whether traces, videos or screenshots are on, and no report takes copies of them."""
    launch = results.launch
    if launch.runner.configured_by == "flags":
        return bool(launch.captures)
    modes = (
        capture_mode(launch, project.use[key])
        for project in launch.projects
        for key in ("trace", "video", "screenshot")
        if key in project.use
    )
    has_report = any(output.launch is launch and output.kind in _REPORTS for output in job.outputs)
    is_plain = has_only_built_in_reporters(launch) and not launch.settings.is_open and not job.open_paths
    return is_plain and not has_report and any(isinstance(mode, str) and mode != "off" for mode in modes)


def moved_only_after_success(job: CiJob) -> Iterator[tuple[Step, Copy, Output]]:
    """Each upload that runs after a failure, and gets an output only through a copy that does not."""
    for output in job.outputs:
        tests = output.step
        if not tests.fails or output.invocation.tool == "merge" or output.invocation.updates_snapshots:
            continue
        later = job.after(tests)
        surviving = [step for step in later if not step.stopped_by(tests)]
        copies = [
            (step, copy)
            for step in (tests, *later)
            for copy in step.copies
            if any(covers(source, file) for source in copy.sources for file in output.usual_files)
        ]
        is_kept = any(step is tests and copy.follows_failure for step, copy in copies) or any(
            output in job.outputs_in(step) for step in surviving
        )
        if is_kept or job.is_touched(output.path, surviving):
            continue
        for step, copy in copies:
            for upload in (other for other in job.after(step) if other in surviving):
                patterns = artifacts.included(upload.upload) if upload.upload else []
                bases = (base_of(pattern) for pattern in patterns if base_of(pattern) != job.root)
                if any(is_within(copy.target, base) or is_within(base, copy.target) for base in bases):
                    yield upload, copy, output
