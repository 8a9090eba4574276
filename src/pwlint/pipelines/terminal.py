"""Runs a step's script in thought, with the test runner passing or failing and all else succeeding."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from pwlint.frontends.shell import Command, Compound, Shell, Word, parse_shell
from pwlint.pipelines.launchers import Start, program_of, starts_of
from pwlint.pipelines.project import Project, Script
from pwlint.source import Problem, Site
from pwlint.trace.pipelines import Invocation, Mask, is_settled, marker
from pwlint.workspace.paths import join

_MOST_COMMANDS = 2000
_DEEPEST_SCRIPT = 12
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    **dict.fromkeys(("=", "==", "-eq"), operator.eq),
    **dict.fromkeys(("!=", "-ne"), operator.ne),
    "-gt": lambda left, right: (len(left), left) > (len(right), right),
}
_QUIET = frozenset("echo printf sleep true : cat ls wait set cd".split())

Status = int | None
"""None when it cannot be told."""


class _Leave(Exception):
    def __init__(self, word: str, status: Status) -> None:
        self.word = word
        self.status = status


@dataclass
class Frame:
    """One shell process. `passed` are the words that a package manager puts after its last command."""

    script: Script
    cwd: str
    variables: dict[str, list[str]]
    stops_on_error: bool = False
    has_pipefail: bool = False
    passed: Sequence[str] = ()
    last: Shell | None = None
    depth: int = 0
    callers: tuple[Script, ...] = ()
    functions: dict[str, Shell] = field(default_factory=dict)


class Terminal:
    """The first `failures` starts of a runner fail. `mask` is where a failed status was first dropped."""

    def __init__(self, project: Project, failures: int, locate: Callable[[str, str], str] = join) -> None:
        self._project = project
        self._failures = failures
        self._locate = locate
        self._steps = 0
        self._doubts = 0
        self._is_concurrent = False
        self.has_failed = False
        self.may_exit = False
        self.actions: list[Invocation | list[str]] = []
        self.mask: Mask | None = None
        self.shards_seen = 1
        self.problems: set[Problem] = set()

    def run(self, frame: Frame) -> Status:
        node = frame.last = parse_shell(frame.script.text)
        while isinstance(frame.last, Compound) and frame.last.parts:
            frame.last = frame.last.parts[-1]
        try:
            return self._run(node, frame, is_tested=False)
        except _Leave as leave:
            return leave.status

    def _dropped(self, frame: Frame, node: Shell, reason: str) -> None:
        self.mask = self.mask or Mask(self._project.line_of(frame.script, node.line), reason)

    def _maybe(self, node: Shell, frame: Frame) -> Status:
        """Runs what may not run. What it assigns is unknown afterwards, unless it adds to a list."""
        inner = replace(frame, variables=dict(frame.variables))
        self._doubts += 1
        try:
            status = self._run(node, inner, is_tested=True)
        except _Leave as leave:
            status = leave.status
            self.may_exit |= self.has_failed and status != 0
        self._doubts -= 1
        for name, words in inner.variables.items():
            before = frame.variables.get(name)
            if words != before and not (before and words[: len(before)] == before):
                frame.variables[name] = [marker(name)]
        return 0 if status == 0 else None

    def _run(self, node: Shell, frame: Frame, is_tested: bool) -> Status:
        self._steps += 1
        if self._steps > _MOST_COMMANDS:
            self.problems.add(
                Problem(frame.script.site, "limit", f"runs more than {_MOST_COMMANDS:,} commands")
            )
            return None
        status = (
            self._command(node, frame)
            if isinstance(node, Command)
            else self._compound(node, frame, is_tested)
        )
        frame.variables["?"] = [marker("status") if status is None else str(status)]
        is_simple = isinstance(node, Command) or node.kind in ("|", "()")
        if status and frame.stops_on_error and is_simple and not is_tested:
            raise _Leave("exit", status)
        self.may_exit |= status is None and self.has_failed and frame.stops_on_error and not is_tested
        return status

    def _compound(self, node: Compound, frame: Frame, is_tested: bool) -> Status:
        parts = node.parts
        status: Status = 0
        match node.kind:
            case ";":
                for before, part in zip((None, *parts), parts, strict=False):
                    if status and before:
                        self._dropped(frame, before, "the script goes on after it")
                    status = self._run(part, frame, is_tested)
            case "&&" | "||" if len(parts) == 2:
                status = self._run(parts[0], frame, is_tested=True)
                if status is None:
                    return (
                        self._maybe(parts[1], frame)
                        if node.kind == "||"
                        else self._maybe(parts[1], frame) or None
                    )
                if bool(status) == (node.kind == "||"):
                    if status:
                        self._dropped(frame, node, "`||` replaces it")
                    return self._run(parts[1], frame, is_tested)
            case "|":
                statuses = [self._subshell(part, frame, is_tested=True) for part in parts]
                frame.variables["PIPESTATUS"] = [
                    marker("status") if statuses[0] is None else str(statuses[0])
                ]
                if any(statuses[:-1]) and not frame.has_pipefail:
                    self._dropped(frame, node, "a pipe without `pipefail` has the status of its last command")
                return (
                    next((each for each in statuses if each), statuses[-1])
                    if frame.has_pipefail
                    else statuses[-1]
                )
            case "&":
                was, self._is_concurrent = self._is_concurrent, True
                self.may_exit |= self._subshell(parts[0], frame, is_tested=True) != 0
                self._is_concurrent = was
            case "!" if parts:
                status = self._run(parts[0], frame, is_tested=True)
                return None if status is None else int(not status)
            case "if":
                verdict = self._run(parts[0], frame, is_tested=True)
                if verdict is not None:
                    return self._run(parts[2 if verdict else 1], frame, is_tested)
                return 0 if [self._maybe(arm, frame) for arm in parts[1:]] == [0, 0] else None
            case "for" | "while" | "until":
                return self._loop(node, frame, is_tested)
            case "function":
                frame.functions["".join(self._words(node.words, frame))] = parts[0]
            case "maybe":
                return self._maybe(parts[0], frame)
            case _ if parts:
                return self._subshell(parts[0], frame, is_tested)
        return status

    def _subshell(self, node: Shell, frame: Frame, is_tested: bool) -> Status:
        try:
            return self._run(node, replace(frame, variables=dict(frame.variables)), is_tested)
        except _Leave as leave:
            return leave.status

    def _loop(self, node: Compound, frame: Frame, is_tested: bool) -> Status:
        name, *values = self._words(node.words, frame) or [""]
        is_known = node.kind == "for" and bool(values) and all(map(is_settled, values))
        status: Status = 0
        for value in values[:8] if is_known else [marker(f"{name}{index}") for index in range(2)]:
            frame.variables[name] = [value]
            if node.kind != "for":
                verdict = self._run(node.parts[0], frame, is_tested=True)
                if verdict is not None and bool(verdict) == (node.kind == "while"):
                    return status
            try:
                status = self._run(node.parts[-1], frame, is_tested)
            except _Leave as leave:
                if leave.word == "break":
                    return 0
                if leave.word != "continue":
                    raise
        return status if is_known else None

    def _words(self, words: Sequence[Word], frame: Frame) -> list[str]:
        found: list[str] = []
        for word in words:
            pieces = [""]
            for part in word:
                if isinstance(part, str):
                    values = [part]
                else:
                    fallback = marker(part.name) if part.default is None else part.default
                    values = frame.variables.get(part.name, [fallback])
                    values = [part.default] if part.default and not any(values) else values
                    values = values if part.is_quoted else " ".join(values).split()
                pieces[-1:] = [(pieces[-1] + "".join(values[:1]))[:10_000], *values[1:100]]
            is_quoted = any(
                not isinstance(part, str) and part.is_quoted and part.name != "@" for part in word
            )
            found += [piece for piece in pieces if piece or is_quoted]
        return found

    def _command(self, node: Command, frame: Frame) -> Status:
        words = [*self._words(node.words, frame), *(frame.passed if node is frame.last else ())]
        variables = dict(frame.variables) if words else frame.variables
        for name, values, appends in node.assignments:
            variables[name] = [*(variables.get(name, []) if appends else ()), *self._words(values, frame)][
                :100
            ]
        if not words:
            return 0
        if (status := self._built_in(words, frame)) != -1:
            return status
        return self._program(
            words, replace(frame, variables=variables), self._project.line_of(frame.script, node.line)
        )

    def _built_in(self, words: list[str], frame: Frame) -> Status:
        """-1 for any other program."""
        name, *args = words
        if name in ("exit", "return", "break", "continue"):
            given = args[0] if args else frame.variables.get("?", ["0"])[0]
            raise _Leave(name, int(given) if given.isdecimal() and len(given) < 4 else None)
        if name in frame.functions and frame.depth < _DEEPEST_SCRIPT:
            inner = replace(frame, depth=frame.depth + 1)
            inner.variables["@"] = args
            try:
                return self._run(frame.functions[name], inner, is_tested=False)
            except _Leave as leave:
                if leave.word == "exit":
                    raise
                return leave.status
        if name == "cd" and args:
            frame.cwd = self._locate(frame.cwd, args[0])
        for flag in args if name == "set" else ():
            if "e" in flag and flag[:1] in "+-":
                frame.stops_on_error = flag[0] == "-"
            frame.has_pipefail = "+o" not in args if flag == "pipefail" else frame.has_pipefail
        if name in ("[", "[[", "test"):
            return _test([arg for arg in args if arg not in ("]", "]]")])
        return 1 if name == "false" else 0 if name in _QUIET else -1

    def _program(self, words: list[str], frame: Frame, site: Site) -> Status:
        while words and (assigned := _ASSIGNMENT.fullmatch(words[0])):
            frame.variables[assigned[1]], words = [assigned[2]], words[1:]
        if not words or frame.depth > _DEEPEST_SCRIPT:
            return None
        if invocation := self._invocation(words, frame, site):
            self.actions.append(invocation)
            if invocation.tool == "merge" or self._failures <= 0:
                return 0
            self._failures, self.has_failed = self._failures - 1, True
            return 1
        starts = starts_of(self._project, words, frame.cwd, site)
        if not starts:
            self.actions.append(words)
            self._note_lost_trail(words, frame, site)
            return (
                None
                if program_of(words[0]) in ("grep", "jq", "node", "diff") or not is_settled(words[0])
                else 0
            )
        statuses = []
        for start in starts:
            statuses.append(self._start(start, frame, site))
            if statuses[-1] and not start.is_concurrent:
                break
        return next((status for status in statuses if status != 0), 0)

    def _start(self, start: Start, frame: Frame, site: Site) -> Status:
        was, self._is_concurrent = self._is_concurrent, self._is_concurrent or start.is_concurrent
        inner = Frame(frame.script, start.cwd, dict(frame.variables), depth=frame.depth + 1)
        inner.callers = (*frame.callers, frame.script)
        status: Status = None
        if isinstance(start.what, list):
            self._steps += 1
            status = self._program(start.what, inner, site) if self._steps < _MOST_COMMANDS else None
        elif start.what not in inner.callers:
            inner.script, inner.passed = start.what, () if start.is_file else start.args
            inner.stops_on_error = bool(re.match(r"#!.* -\w*e", start.what.text))
            inner.variables |= {"@": start.args, **{str(n): [arg] for n, arg in enumerate(start.args, 1)}}
            status = self.run(inner)
        self._is_concurrent = was
        return status

    def _invocation(self, words: list[str], frame: Frame, site: Site) -> Invocation | None:
        if words[1:3] == ["-m", "pytest"] or (
            words[0] == "node" and re.search(r"playwright.*cli", "".join(words[1:2]))
        ):
            words = ["pytest", *words[3:]] if words[1] == "-m" else ["playwright", *words[2:]]
        program, *args = words
        variables = {name: " ".join(value) for name, value in frame.variables.items() if name.isidentifier()}
        found = Invocation(
            "test",
            site,
            frame.cwd,
            args[1:],
            variables,
            not self._doubts,
            self._is_concurrent,
            self.has_failed,
        )
        if (
            program_of(program) == "playwright"
            and args[:1] in (["test"], ["merge-reports"])
            and "--list" not in args
        ):
            return found if args[0] == "test" else replace(found, tool="merge")
        where = " ".join([frame.cwd.removeprefix(self._project.root), *args])
        is_for_browsers = program_of(program) == "pytest" and re.search(
            r"playwright|--browser|--tracing", where
        )
        return replace(found, tool="pytest", args=args) if is_for_browsers else None

    def _note_lost_trail(self, words: list[str], frame: Frame, site: Site) -> None:
        line = " ".join(words)
        scripts = (word for word in words if word.endswith((".js", ".mjs", ".cjs", ".ts", ".mts")))
        texts = (self._project.source(join(frame.cwd, script)) for script in scripts)
        spawns = any(
            b"child_process" in text and re.search(rb"playwright\W+test\b|bin\W+playwright", text)
            for text in texts
        )
        shard = re.search(r"--shard[= ]\S*?(?:/(\d{1,4}))?(?: |$)", line)
        is_other_runner = re.search(r"\b(?:vitest|jest)\b", line)
        if spawns or re.search(r"playwright test\b", line) or (shard and not is_other_runner):
            self.problems.add(
                Problem(site, "launch", f"`{program_of(words[0])}` may start Playwright, but is not followed")
            )
            if shard:
                self.shards_seen = max(self.shards_seen, int(shard[1] or 2))


def _test(args: list[str]) -> Status:
    if not all(map(is_settled, args)):
        return None
    if len(args) == 3 and args[1] in _COMPARISONS:
        return int(not _COMPARISONS[args[1]](args[0], args[2]))
    return int(bool(args[1]) == (args[0] == "-z")) if len(args) == 2 and args[0] in ("-n", "-z") else None
