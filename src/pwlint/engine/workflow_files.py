"""Reading a project's workflows, once for as long as the files that they lead to stay the same."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Struct, field

from pwlint.source import Problem, Unfollowed
from pwlint.summary.pipelines import Pipeline
from pwlint.workspace.cache import Cache
from pwlint.workspace.files import Workspace, digest

_KEY = "workflows"
_YAML = r"\.ya?ml"
_READ_SERVICES = {
    "github": rf"\.github/workflows/[^/]+{_YAML}",
    "gitlab": r"\.gitlab-ci\.yml",
    "circleci": rf"\.circleci/[^/]+{_YAML}",
    # An Azure pipeline may have any name. The reader tells it from other files in these places.
    "azure": rf"(?:.*[/.-])?(?:azure[\w-]*|pipelines?|ado|vsts[\w-]*|ci|devops)(?:[/.-].*)?{_YAML}",
}
_UNREAD_SERVICES = {
    "Jenkins": r"(?:.*/)?(?:Jenkinsfile[^/]*|[^/]+\.[jJ]enkinsfile)",
    "Travis CI": rf"\.travis{_YAML}",
    "Bitbucket Pipelines": rf"bitbucket-pipelines{_YAML}",
    "Buildkite": rf"\.?buildkite(?:/.+)?{_YAML}",
    "Drone": rf"\.drone(?:{_YAML}|\.star|\.jsonnet)",
    "Woodpecker": rf"\.woodpecker(?:/.+)?(?:{_YAML}|\.star)",
    "AppVeyor": rf"\.?appveyor{_YAML}",
    "TeamCity": r"\.teamcity/.+\.(?:kts?|xml)",
    "Cloud Build": rf"(?:.*/)?cloudbuild[^/]*{_YAML}",
    "CodeBuild": rf"(?:.*/)?buildspec[^/]*{_YAML}",
    "Semaphore": rf"\.semaphore/.+{_YAML}",
    "Cirrus CI": rf"\.cirrus{_YAML}",
    "Codefresh": rf"codefresh{_YAML}",
    "Gitea Actions": rf"\.gitea/workflows/.+{_YAML}",
    "Forgejo Actions": rf"\.forgejo/workflows/.+{_YAML}",
    "Harness": rf"\.harness/.+{_YAML}",
    "Tekton": rf"\.tekton/.+{_YAML}",
}
_CI_ENDINGS = (".yml", ".yaml", ".star", ".jsonnet", ".kts", ".kt", ".xml")


class Workflows(Struct):
    """`stamps` are those of every file that was read or looked for."""

    pipelines: list[Pipeline] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unfollowed: list[Unfollowed] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)


_known: WeakKeyDictionary[Workspace, tuple[list[str], Workflows]] = WeakKeyDictionary()


def workflows_of(workspace: Workspace, cache: Cache | None = None) -> Workflows:
    files = workspace.files()
    if workspace in _known:
        listed, known = _known[workspace]
        if listed == files and all(workspace.stamp(path) == stamp for path, stamp in known.stamps.items()):
            return known
    found = Workflows()
    candidates = [path for path in files if path.endswith(_CI_ENDINGS) or "enkinsfile" in path]
    unread = _by_service(_UNREAD_SERVICES, candidates, workspace.root)
    paths = _by_service(_READ_SERVICES, [path for path in candidates if path not in unread], workspace.root)
    if paths or unread:
        read = partial(_read, workspace, paths, unread)
        found = _cached(workspace, read, cache) if cache else read()
    _known[workspace] = files, found
    return found


def _by_service(patterns: dict[str, str], files: list[str], root: str) -> dict[str, str]:
    """The files that fit a pattern, each with the name of the first one."""
    pattern = re.compile("|".join(f"/({text})" for text in patterns.values()))
    matches = filter(None, (pattern.fullmatch(path, len(root)) for path in files))
    return {match.string: list(patterns)[(match.lastindex or 1) - 1] for match in matches}


def _cached(workspace: Workspace, read: Callable[[], Workflows], cache: Cache) -> Workflows:
    # Filters and globs look at the list of files too.
    listing = digest(ascii(workspace.files()).encode()).encode()
    payload = cache.load(_KEY, workspace)
    if payload and payload[: len(listing)] == listing:
        return msgspec.msgpack.decode(payload[len(listing) :], type=Workflows)
    found = read()
    with suppress(UnicodeEncodeError):
        cache.store(_KEY, found.stamps, listing + msgspec.msgpack.encode(found))
    return found


def _read(workspace: Workspace, paths: dict[str, str], unread: dict[str, str]) -> Workflows:
    from pwlint.ci.reading import read_pipelines

    with workspace.recording() as consulted:
        pipelines, problems, unfollowed = read_pipelines(workspace, paths, unread)
    return Workflows(pipelines, problems, unfollowed, {path: workspace.stamp(path) for path in consulted})
