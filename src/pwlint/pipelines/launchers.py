"""What the programs that only start other programs do with their arguments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from pwlint.pipelines.project import Project, Script
from pwlint.source import Site
from pwlint.workspace.paths import join

_PASS_ON = {
    **dict.fromkeys(("npx", "pnpx", "bunx"), ("-p", "--package")),
    **dict.fromkeys(("cross-env", "env", "time", "sudo", "exec", "command", "nohup", "corepack"), ()),
    "xvfb-run": ("-s", "-n", "-e", "--server-args"),
    "timeout": ("-k", "-s"),
    "dotenv": ("-e", "-v"),
    "env-cmd": ("-f", "-e"),
    "c8": (),
    "nyc": (),
    "percy": ("-c", "--config"),
    "uv": ("--with", "--group", "--extra", "--python"),
    "poetry": (),
}
_SUBCOMMANDS = {"percy": "exec", "uv": "run", "poetry": "run"}
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd", "--directory")
_FILTER_FLAGS = ("-w", "--workspace", "--filter", "-F", "-p", "--projects")
_ALL_FLAGS = ("-r", "--recursive", "--workspaces", "-ws")
_OWN_COMMANDS = frozenset("add audit cache ci config i install link pack publish remove store".split())


@dataclass
class Start:
    """A command line or a script to run next. `args` go after a script's last command."""

    what: list[str] | Script
    cwd: str
    args: list[str] = field(default_factory=list)
    is_concurrent: bool = False
    is_file: bool = False


def _split(
    args: list[str], valued: Collection[str], *, anywhere: bool
) -> tuple[dict[str, list[str]], list[str]]:
    """A program's own flags, and the other words. With `anywhere`, only `--` ends the flags."""
    flags: dict[str, list[str]] = {}
    words: list[str] = []
    rest = list(args)
    while rest and (anywhere or not words):
        word = rest.pop(0)
        if word == "--":
            break
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            words.append(word)
        else:
            flags.setdefault(name, []).append(
                rest.pop(0) if name in valued and not equals and rest else value
            )
    return flags, words + rest


def _values(flags: dict[str, list[str]], names: Collection[str]) -> list[str]:
    return [value for name in names for value in flags.get(name, ()) if value]


def _wrapper(program: str, args: list[str], cwd: str) -> list[Start]:
    if program in _SUBCOMMANDS and args[:1] != [_SUBCOMMANDS[program]]:
        return []
    _, words = _split(args[program in _SUBCOMMANDS :], _PASS_ON[program], anywhere=False)
    return [Start(words[program == "timeout" :], cwd)]


def _package_manager(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    program, *args = words
    valued = [flag for flag in (*_FOLDER_FLAGS, *_FILTER_FLAGS) if program == "npm" or flag != "-w"]
    flags, rest = _split(args, valued, anywhere=program == "npm")
    if program != "npm" and rest[:1] in (["run"], ["exec"]):
        more, after = _split(rest[1:], valued, anywhere=False)
        flags, rest = flags | more, [rest[0], *after]
    filters = _values(flags, _FILTER_FLAGS)
    if rest[:1] == ["workspace"]:
        filters, rest = rest[1:2], rest[2:]
    cwd = join(cwd, next(iter(_values(flags, _FOLDER_FLAGS)), "."))
    is_spread = bool(filters or flags.keys() & _ALL_FLAGS)
    folders = project.packages(project.package_at(cwd), filters) if is_spread else [project.package_at(cwd)]
    if not rest or rest[0] in _OWN_COMMANDS:
        return []
    if rest[0] in ("exec", "dlx", "x"):
        return [Start(rest[1:], folder) for folder in (folders if is_spread else [cwd])]
    name, *passed = (
        rest[1:]
        if rest[0] in ("run", "run-script") and rest[1:]
        else ["test", *rest[1:]]
        if rest[0] == "t"
        else rest
    )
    passed = [word for word in passed if word != "--" or program == "npm"]
    scripts = [(folder, project.package_script(folder, name)) for folder in folders]
    found = [Start(script, folder, passed) for folder, script in scripts if script]
    return found or ([] if program == "npm" else [Start([name, *passed], folder) for folder in folders[:1]])


def _turbo(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    own, passed = (
        (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])
    )
    flags, tasks = _split(own[1:], ("--filter", "-F", "--concurrency"), anywhere=True)
    folders = project.packages(project.package_at(cwd), _values(flags, ("--filter", "-F")))
    scripts = (
        (folder, project.package_script(folder, task))
        for task in tasks
        if task != "run"
        for folder in folders
    )
    return [Start(script, folder, passed) for folder, script in scripts if script]


def _nx(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    own_flags = ("-t", "--target", "--targets", "-p", "--projects", "--base", "--head")
    flags, rest = _split(words[1:], own_flags, anywhere=True)
    passed = [
        f"{name}={value}" if value else name
        for name in flags
        if name not in own_flags
        for value in flags[name]
    ]
    if rest[:1] in (["run-many"], ["affected"]):
        names, targets, rest = _values(flags, ("-p", "--projects")), _values(flags, own_flags[:3]), rest[1:]
    elif rest[:1] == ["run"] and ":" in "".join(rest[1:2]):
        names, targets, rest = rest[1].split(":")[:1], rest[1].split(":")[1:2], rest[2:]
    else:
        names, targets, rest = rest[1:2], rest[:1], rest[2:]
    folders = project.packages(project.root, [name for listed in names for name in listed.split(",")])
    wanted = [(folder, target) for listed in targets for target in listed.split(",") for folder in folders]
    return [Start(script, at, [*passed, *rest]) for each in wanted for at, script in project.nx_target(*each)]


def _make(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    flags, rest = _split(words[1:], _FOLDER_FLAGS, anywhere=True)
    cwd = join(cwd, next(iter(_values(flags, _FOLDER_FLAGS)), "."))
    given = [word for word in rest if "=" in word]
    starts = []
    for target in (word for word in rest if word not in given):
        before, scripts = project.make_target(cwd, target, dict(word.split("=", 1) for word in given))
        starts += [Start(["make", *before, *given], cwd)] if before else []
        starts += [Start(script, cwd) for script in scripts]
    return starts


def _shell(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    flags, rest = _split(words[1:], (), anywhere=False)
    if rest and any("c" in flag for flag in flags if not flag.startswith("--")):
        return [Start(Script(rest[0], site), cwd)]
    return _shell_file(project, rest, cwd)


def _shell_file(project: Project, words: list[str], cwd: str) -> list[Start]:
    path = join(cwd, words[0]) if words else cwd
    text = project.source(path).decode().replace("\r\n", "\n")
    if not text or not (path.endswith(".sh") or re.match(r"#!.*sh\b", text)):
        return []
    return [Start(Script(text, Site(path, 0, 0), 0), cwd, words[1:], is_file=True)]


def _with_server(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    """Its last argument is the test command, or the name of a script."""
    command = words[-1] if len(words) > 3 else "test"
    script = project.package_script(project.package_at(cwd), command)
    return [Start(script or Script(command, site), cwd)]


def _several(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    flags, rest = _split(words[1:], ("-n", "-c", "-s") if words[0] == "concurrently" else (), anywhere=True)
    at_once = words[0] in ("concurrently", "run-p") or bool(flags.keys() & {"-p", "--parallel"})
    texts = [
        each.replace("npm:", "npm run ") if words[0] == "concurrently" else f"npm run {each}" for each in rest
    ]
    return [Start(Script(text, site), cwd, is_concurrent=at_once) for text in texts]


_LAUNCHERS: dict[str, Callable[[Project, list[str], str, Site], list[Start]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "jlpm", "bun"), _package_manager),
    **dict.fromkeys(("bash", "sh", "source", "."), _shell),
    **dict.fromkeys(("start-server-and-test", "start-test", "server-test"), _with_server),
    **dict.fromkeys(("concurrently", "npm-run-all", "run-s", "run-p"), _several),
    "turbo": _turbo,
    "nx": _nx,
    "make": _make,
}


def program_of(word: str) -> str:
    return posixpath.basename(word).partition("@")[0] or word


def starts_of(project: Project, words: list[str], cwd: str, site: Site) -> list[Start]:
    """Nothing for a program that does work of its own."""
    program = program_of(words[0])
    if program in _PASS_ON:
        return _wrapper(program, words[1:], cwd)
    if program in _LAUNCHERS:
        return _LAUNCHERS[program](project, [program, *words[1:]], cwd, site)
    return _shell_file(project, words, cwd) if "/" in words[0] else []
