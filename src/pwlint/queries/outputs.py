"""The folders and files that one command of a job writes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from pwlint.queries.configs import Config, reporters_of
from pwlint.queries.path_patterns import TEST_FOLDER
from pwlint.schedule.flags import read_flags
from pwlint.schedule.launches import Launch
from pwlint.summary.pipelines import Invocation, Step, is_settled, marker, may_vary
from pwlint.summary.terms import Term, holes, kinds
from pwlint.workspace.paths import join

_MOVES_A_REPORT = re.compile(r"PLAYWRIGHT_\w+_(?:OUTPUT_DIR|OUTPUT_FILE|REPORT)")
_ANY = marker("name")
_HTML_FILES = ("index.html", *(f"data/{_ANY}.{ending}" for ending in ("zip", "png", "webm", "md")))
_TEST_FILES = ("trace.zip", "test-failed-1.png", "video.webm", "error-context.md")
_USUAL_FILES = {
    "html": _HTML_FILES,
    "merged": _HTML_FILES,
    "results": tuple(f"{TEST_FOLDER}/{name}" for name in _TEST_FILES),
    "blob": (f"report{_ANY}.zip",),
    "allure": (f"{_ANY}-result.json",),
}
_OTHER_HTML_FILES = ("report.js", "report.css", f"data/{_ANY}", f"trace/{_ANY}", f"trace/assets/{_ANY}")
_OTHER_FILES = {
    "html": _OTHER_HTML_FILES,
    "merged": _OTHER_HTML_FILES,
    "results": (".last-run.json", *(TEST_FOLDER + f"/{_ANY}" * depth for depth in (1, 2, 3))),
    "blob": (_ANY,),
    "allure": (_ANY,),
}


class Output(Struct, frozen=True):
    """A folder or file that one invocation writes. `kind` is `results`, `merged` or the reporter's name.

    `is_emptied` says that the invocation deletes what was there.
    """

    path: str
    kind: str
    invocation: Invocation
    step: Step
    launch: Launch
    is_emptied: bool = False
    is_folder: bool = True
    file_name: Term = None

    @property
    def usual_files(self) -> list[str]:
        """What people upload it for."""
        if isinstance(self.file_name, str):
            return [join(self.path, self.file_name)]
        return [f"{self.path}/{name}" for name in _USUAL_FILES[self.kind]] if self.is_folder else [self.path]

    @property
    def possible_files(self) -> list[str]:
        others = _OTHER_FILES[self.kind] if self.is_folder else ()
        return [*self.usual_files, *(f"{self.path}/{name}" for name in others)]

    def certain_file(self) -> tuple[str, object] | None:
        """One file that it is sure to hold, and what else decides that file's name."""
        if self.invocation.tool == "pytest" or self.kind == "allure":
            return None
        flags = read_flags(self.invocation.args)
        # Cells may share a launch and still differ in a variable that the config reads.
        variables = values_read(self.launch, self.invocation)
        if may_vary("".join(variables)):
            return None
        if self.kind in ("html", "merged"):
            return f"{self.path}/index.html", None
        if self.kind == "results":
            return f"{self.path}/{TEST_FOLDER}", (flags.selection(), flags.last("--shard"))
        if not self.is_folder:
            return self.path, variables
        if self.file_name is not None:
            name = self.invocation.variables.get("PLAYWRIGHT_BLOB_OUTPUT_NAME") or self.file_name
            return (join(self.path, name), variables) if isinstance(name, str) else None
        tag = self.launch.settle(self.launch.settings["tag"].as_term())
        named_by = flags.selection()[1:], flags.last("--shard"), tag, variables
        return None if kinds(tag) else (f"{self.path}/report.zip", named_by)


def values_read(launch: Launch, invocation: Invocation) -> tuple[str, ...]:
    """The command's values of the variables on which the names of its files depend."""
    terms = [launch.settings[key].as_term() for key in ("reporter", "shard")]
    names = [hole.origin for term in (*terms, *launch.reporter_variables.values()) for hole in holes(term)]
    return tuple(invocation.variables[name] for name in names if name in invocation.variables)


def has_unknown_folders(launch: Launch, invocation: Invocation) -> bool:
    """Whether a variable that only the run can tell may move its outputs."""
    settings = [launch.settings[key].as_term() for key in ("reporter", "outputDir")]
    terms = (*settings, *launch.reporter_variables.values())
    read = {hole.origin for term in terms for hole in holes(term) if hole.kind == "env"}
    return any(
        not is_settled(value) and (name in read or _MOVES_A_REPORT.match(name))
        for name, value in invocation.variables.items()
    )


def outputs_of(step: Step, invocation: Invocation, launch: Launch) -> Iterator[Output]:
    if has_unknown_folders(launch, invocation):
        return
    is_merge = invocation.tool == "merge"
    for path, destination in {found.path: found for found in Config.destinations(launch)}.items():
        # Merging and listing leave the tests' own folders alone.
        if isinstance(path, str) and (
            destination.kind != "results" or invocation.tool not in ("merge", "list")
        ):
            yield Output(
                path,
                "merged" if is_merge and destination.kind == "html" else destination.kind,
                invocation,
                step,
                launch,
                is_emptied=(destination.is_emptied_at_start or destination.is_emptied_at_end)
                and not is_merge,
                is_folder=destination.is_folder,
                file_name=destination.file_name,
            )
    for name, options in reporters_of(launch):
        folder = launch.settle((options["resultsDir"] or options["outputFolder"]).value)
        folder = folder or invocation.variables.get("ALLURE_RESULTS_DIR", "allure-results")
        if name == "allure-playwright" and isinstance(folder, str) and not options.is_open:
            yield Output(join(invocation.cwd, folder), "allure", invocation, step, launch)
