"""Interprets a step's script without running it. The tests pass or fail, and all else succeeds."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from pwlint.ci.arithmetic import let, number_in
from pwlint.ci.copies import copy_of
from pwlint.ci.frames import Frame
from pwlint.ci.launcher_table import NEVER_START
from pwlint.ci.launchers import starts_of
from pwlint.ci.package_scripts import Project, Script
from pwlint.ci.starts import Call, NodeScript, Start, Status, program_of
from pwlint.ci.test_commands import program_texts, shards_asked, tool_of
from pwlint.ci.words import MOST_WORDS, status_of_test
from pwlint.frontends.shell import DEEPEST_NESTING, SCRIPT_FOLDER, Command, Compound, Shell, parse_shell
from pwlint.source import Problem, Site, too_deep
from pwlint.summary.pipelines import Copy, Invocation, Mask, is_settled, marker
from pwlint.workspace.paths import join, parent

_MOST_COMMANDS = 2000
"""Past this number a command is not run a second time."""
_MOST_WITHOUT_REPEATS = 8000
_DEEPEST_SCRIPT = 12
_MOST_PASSES = 8
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_QUIET = frozenset("echo printf sleep true : cat ls set cd pushd popd shift trap".split())
_CHANGES_THE_SHELL = frozenset("cd pushd popd set shift exit return break continue [ [[ test".split())
_OUT_OF_SIGHT = frozenset({"let", "read", "kill"})
_MAY_JUDGE = frozenset("grep jq node diff python python3 tsx".split())


class _Leave(Exception):
    def __init__(self, word: str, status: Status) -> None:
        self.word = word
        self.status = status


def _only_gathers(body: Shell, copy: Command) -> bool:
    """Whether a loop does nothing but copy to one place. Others may use the files between passes."""
    is_alone = body is copy or (isinstance(body, Compound) and body.parts == (copy,))
    return is_alone and all(isinstance(part, str) for part in copy.words[-1])


def _counters(before: dict[str, list[str]], after: dict[str, list[str]]) -> list[str]:
    changed = (name for name in before if name.isidentifier() and after.get(name) != before[name])
    return [name for name in changed if number_in(after.get(name, [])) is not None]


class Terminal:
    """The first `failures` starts of a runner fail. `mask` is where a failed status was first dropped.

    `exported` is what the script writes to GitHub's file of variables for later steps.
    """

    def __init__(self, project: Project, failures: int, locate: Callable[[str, str], str] = join) -> None:
        self._project = project
        self._failures = failures
        self._searches = not failures
        self._locate = locate
        self._steps = 0
        self._doubts = 0
        self._is_concurrent = False
        self._loop_bodies: list[Shell] = []
        self._past_limit: Site | None = None
        self._run_past_limit: set[tuple[str, ...]] = set()
        self.has_failed = False
        self.may_exit = False
        self.has_exit = False
        self.actions: list[Invocation | list[str]] = []
        self.copies: list[Copy] = []
        self.mask: Mask | None = None
        self.unfollowed: list[tuple[Call, list[str]]] = []
        """Each command that may start tests out of sight, with the arguments that they would get.

        Only a run without failures searches for them.
        """
        self.exported: dict[str, str] = {}
        self.problems: set[Problem] = set()

    def run(self, frame: Frame) -> Status:
        node = frame.last = parse_shell(frame.script.text)
        while isinstance(frame.last, Compound) and frame.last.parts:
            frame.last = frame.last.parts[-1]
        status = self._until_exit(node, frame, is_tested=False)
        self.may_exit |= any(background != 0 for background in frame.background)
        if self._past_limit and not frame.callers:
            # A long script that was read to its end, and starts no tests, has hidden nothing.
            if self._steps > _MOST_WITHOUT_REPEATS or self._test_arguments():
                self.problems.add(
                    Problem(self._past_limit, "limit", f"runs more than {_MOST_COMMANDS:,} commands")
                )
        return None if self._past_limit else status

    def _test_arguments(self, first_action: int = 0) -> list[list[str]]:
        started = (action for action in self.actions[first_action:] if isinstance(action, Invocation))
        return [command.args for command in started if command.tool in ("test", "pytest")]

    def _count_step(self, frame: Frame) -> bool:
        """Whether one more may be taken."""
        self._steps += 1
        if self._steps > _MOST_COMMANDS and not self._past_limit:
            self._past_limit = frame.script.site
        return self._steps <= _MOST_WITHOUT_REPEATS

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
        frame.take_exports(inner)
        for name, words in inner.variables.items():
            before = frame.variables.get(name)
            if words != before and not (before and words[: len(before)] == before):
                frame.variables[name] = [marker(name)]
        return 0 if status == 0 else None

    def _run(self, node: Shell, frame: Frame, is_tested: bool) -> Status:
        if not self._count_step(frame):
            return None
        status = (
            self._command(node, frame, is_tested)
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
            case "too deep":
                self.problems.add(too_deep(frame.script.site, "commands", DEEPEST_NESTING))
                return None
            case ";":
                for before, part in zip((None, *parts), parts, strict=False):
                    if status and before:
                        self._dropped(frame, before, "the script continues after they fail")
                    status = self._run(part, frame, is_tested)
            case "&&" | "||" if len(parts) == 2:
                status = self._run(parts[0], frame, is_tested=True)
                if status is None:
                    status = self._maybe(parts[1], frame)
                    return status if node.kind == "||" else None
                if bool(status) == (node.kind == "||"):
                    if status:
                        self._dropped(frame, node, "`||` replaces the exit code")
                    return self._run(parts[1], frame, is_tested)
            case "|":
                statuses = [self._subshell(part, frame, is_tested=True) for part in parts]
                frame.variables["PIPESTATUS"] = [
                    marker("status") if statuses[0] is None else str(statuses[0])
                ]
                if any(statuses[:-1]) and not frame.has_pipefail:
                    self._dropped(
                        frame, node, "a pipe without `pipefail` has the exit code of its last command"
                    )
                return (
                    next((each for each in statuses if each), statuses[-1])
                    if frame.has_pipefail
                    else statuses[-1]
                )
            case "&":
                was, self._is_concurrent = self._is_concurrent, True
                frame.background.append(
                    self._subshell(parts[0], replace(frame, background=[]), is_tested=True)
                )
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
                self._loop_bodies.append(node.parts[-1])
                try:
                    return self._loop(node, frame, is_tested)
                finally:
                    self._loop_bodies.pop()
            case "function":
                frame.functions["".join(frame.expand(node.words))] = parts[0]
            case "maybe":
                return self._maybe(parts[0], frame)
            case _ if parts:
                return self._subshell(parts[0], frame, is_tested)
        return status

    def _subshell(self, node: Shell, frame: Frame, is_tested: bool) -> Status:
        return self._until_exit(node, replace(frame, variables=dict(frame.variables)), is_tested)

    def _until_exit(self, node: Shell, frame: Frame, is_tested: bool) -> Status:
        try:
            return self._run(node, frame, is_tested)
        except _Leave as leave:
            return leave.status

    def _loop(self, node: Compound, frame: Frame, is_tested: bool) -> Status:
        name, *values = frame.expand(node.words) or [""]
        is_known = node.kind == "for" and bool(values) and all(map(is_settled, values))
        status: Status = 0
        verdict: Status = None
        counters: list[str] = []
        passes = [*values[: _MOST_PASSES - 1], *values[_MOST_PASSES - 1 :][-1:]]
        for index, value in enumerate(
            passes if is_known else [marker(f"{name}{n}") for n in range(_MOST_PASSES)]
        ):
            # Two passes stand for all, unless the loop goes on for certain and counts towards its end.
            if index >= 2 and not is_known and (verdict is None or not counters):
                break
            frame.variables[name] = [value]
            before = dict(frame.variables)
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
            counters = _counters(before, frame.variables)
        if not is_known or len(values) > _MOST_PASSES:
            # A pass that is not followed counts on, and may be the one that gives up.
            frame.variables.update({counter: [marker(counter)] for counter in counters})
            self.may_exit |= self.has_failed and (bool(counters) or verdict is not None)
        return status if is_known else None

    def _command(self, node: Command, frame: Frame, is_tested: bool) -> Status:
        words = [*frame.expand(node.words), *(frame.passed if node is frame.last else ())]
        is_own_shell = not words or words[0] in ("source", ".", "eval")
        variables = frame.variables if is_own_shell else dict(frame.variables)
        if not words:
            frame.note_exports(node)
        for name, values, appends in node.assignments:
            before = variables.get(name, []) if appends else []
            variables[name] = [*before, *frame.expand(values)][:MOST_WORDS]
        if not words:
            return 0
        if self._past_limit and words[0] not in _CHANGES_THE_SHELL:
            if (frame.cwd, *words) in self._run_past_limit:
                return None
            self._run_past_limit.add((frame.cwd, *words))
        if words[0] == "wait":
            return self._wait(words[1:], node, frame)
        for target in frame.expand(node.outputs):
            self._note_output(target, words)
        if (status := self._built_in(words, frame, is_tested)) != -1:
            return status
        inner = frame if is_own_shell else replace(frame, variables=variables)
        inner.unexported -= {assignment.name for assignment in node.assignments}
        site = self._project.line_of(frame.script, node.line)
        if copy := copy_of(words, frame.cwd, site):
            copy.has_one_target &= all(_only_gathers(body, node) for body in self._loop_bodies)
            self.copies.append(copy)
        return self._program(words, inner, site)

    def _wait(self, args: list[str], node: Command, frame: Frame) -> Status:
        """Which command an argument names is not known, so there is a status only if all have the same."""
        statuses = set(frame.background)
        if args:
            return statuses.pop() if len(statuses) == 1 else None if statuses else 0
        if any(statuses):
            self._dropped(frame, node, "`wait` without an argument always gives 0")
        frame.background.clear()
        return 0

    def _note_output(self, target: str, words: list[str]) -> None:
        if target != marker("GITHUB_ENV"):
            self.actions.append([">", target])
        elif assigned := _ASSIGNMENT.fullmatch(" ".join(words[1:])):
            self.exported[assigned[1]] = marker(assigned[1]) if self._doubts else assigned[2]

    def _built_in(self, words: list[str], frame: Frame, is_tested: bool) -> Status:
        """-1 for any other program."""
        name, *args = words
        if name in ("exit", "return", "break", "continue"):
            given = args[0] if args else frame.variables.get("?", ["0"])[0]
            self.has_exit |= name == "exit" and given != "0"
            raise _Leave(name, int(given) if given.isdecimal() and len(given) < 4 else None)
        if name in frame.functions and not self._is_too_deep(frame.depth + 1, frame):
            return self._function(frame.functions[name], args, frame, is_tested)
        if name in ("[", "[[", "test"):
            return status_of_test([arg for arg in args if arg not in ("]", "]]")])
        if name == "let" and args and None not in (values := [let(arg, frame.variables) for arg in args]):
            return int(values[-1] == 0)
        if name in ("cd", "pushd") and args:
            frame.pushed += (frame.cwd,) * (name == "pushd")
            is_back = args[0] == "-"
            folder = frame.variables.get("OLDPWD", ["."])[0] if is_back else args[-1]
            frame.variables["OLDPWD"], frame.cwd = [frame.cwd], self._locate(frame.cwd, folder)
        elif name == "popd" and frame.pushed:
            frame.cwd, frame.pushed = frame.pushed[-1], frame.pushed[:-1]
        elif name == "set":
            frame.set_options(args)
        elif name == "shift":
            frame.take_arguments(frame.variables.get("@", [])[2 if args == ["2"] else 1 :])
        elif name == "trap":
            self.may_exit |= any("exit" in arg for arg in args)
        return 1 if name == "false" else 0 if name in _QUIET else -1

    def _function(self, body: Shell, args: list[str], frame: Frame, is_tested: bool) -> Status:
        inner, own = replace(frame, depth=frame.depth + 1), frame.variables.get("@", [])
        inner.take_arguments(args)
        try:
            return self._run(body, inner, is_tested)
        except _Leave as leave:
            if leave.word == "exit":
                raise
            return leave.status
        finally:
            frame.take_arguments(own)
            frame.take_state(inner)

    def _is_too_deep(self, depth: int, frame: Frame) -> bool:
        if depth > _DEEPEST_SCRIPT:
            self.problems.add(too_deep(frame.script.site, "scripts and functions", _DEEPEST_SCRIPT))
        return depth > _DEEPEST_SCRIPT

    def _program(self, words: list[str], frame: Frame, site: Site) -> Status:
        while words and (assigned := _ASSIGNMENT.fullmatch(words[0])):
            frame.variables[assigned[1]], words = [assigned[2]], words[1:]
            frame.unexported -= {assigned[1]}
        if not words or self._is_too_deep(frame.depth, frame):
            return None
        variables = {name: " ".join(value) for name, value in frame.variables.items() if name.isidentifier()}
        call = Call(self._project, program_of(words[0]), words[1:], frame.cwd, site, variables)
        if tool := tool_of(call):
            args = call.args[1:] if call.program == "playwright" else call.args
            circumstances = not self._doubts, self._is_concurrent, self.has_failed
            self.actions.append(
                Invocation(
                    tool, site, frame.cwd, args, variables, *circumstances, unexported=frame.unexported
                )
            )
            if tool == "units":
                return self._other(call, words[0])
            if tool in ("merge", "list") or self._failures <= 0:
                return 0
            self._failures, self.has_failed = self._failures - 1, True
            return 1
        starts = starts_of(call, words[0])
        for start in starts:
            if isinstance(start.what, NodeScript):
                self._other(call, words[0])
                return self._node_script(start.what.path, start, call, frame)
        self._search([start for start in starts if not start.is_followed], call, frame)
        if followed := [start for start in starts if start.is_followed]:
            return self._start_all(followed, frame, site)
        self._note_shards(call)
        return self._other(call, words[0])

    def _start_all(self, starts: list[Start], frame: Frame, site: Site) -> Status:
        statuses, failed = [], set()
        for start in starts:
            if start.sequence in failed and not start.is_concurrent:
                continue
            status = self._start(start, frame, site)
            if status and start.mask:
                self.mask = self.mask or Mask(site, start.mask)
            status = 0 if start.mask else status and (start.failure_status or status)
            statuses.append(status)
            if status:
                failed.add(start.sequence)
        return next((status for status in statuses if status != 0), 0)

    def _search(self, starts: list[Start], call: Call, frame: Frame) -> None:
        """Notes the test commands that these would lead to, and nothing else that they do."""
        for start in starts if self._searches else ():
            trial = Terminal(self._project, 0, self._locate)
            trial._steps = self._steps
            trial._start(start, frame, call.site)
            self._steps = trial._steps
            found = [*trial._test_arguments(), *(args for _, args in trial.unfollowed)]
            self.unfollowed += [(call, args) for args in found]

    def _note_shards(self, call: Call) -> None:
        if call.program not in NEVER_START and shards_asked([call.program, *call.args]):
            self.unfollowed.append((call, call.args))

    def _node_script(self, path: str, start: Start, call: Call, frame: Frame) -> Status:
        from pwlint.ci.node_scripts import run_node_script

        def run_command(command: Start, site: Site) -> tuple[Status, bool]:
            before = len(self.actions)
            return self._start(command, frame, site), bool(self._test_arguments(before))

        outcome = run_node_script(self._project, path, start, call.variables, run_command)
        if outcome:
            self._search([replace(found, args=start.args) for found in outcome.possible], call, frame)
        if not outcome or not outcome.has_tests:
            self._note_shards(call)
            return None
        if outcome.has_failed and outcome.status == 0:
            reason = f"`{posixpath.basename(path)}` does not pass their exit code on"
            self.mask = self.mask or Mask(call.site, reason)
        return outcome.status

    def _other(self, call: Call, word: str) -> Status:
        self.actions.append([call.program, *call.args, *program_texts(call)])
        is_opaque = call.program in _OUT_OF_SIGHT or not is_settled(call.program) or "/" in word
        self.may_exit |= is_opaque and self.has_failed
        return None if is_opaque or call.program in _MAY_JUDGE else 0

    def _start(self, start: Start, frame: Frame, site: Site) -> Status:
        was, self._is_concurrent = self._is_concurrent, self._is_concurrent or start.is_concurrent
        inner = replace(frame) if start.is_sourced else Frame(frame.script, start.cwd, dict(frame.variables))
        inner.depth, inner.callers = frame.depth + 1, (*frame.callers, frame.script)
        if start.inherits:
            inner.variables = {name: value for name, value in inner.variables.items() if start.inherits(name)}
        inner.variables |= {name: [value] for name, value in start.variables.items()}
        inner.unexported = frame.unexported.intersection(inner.variables).difference(start.variables)
        status: Status = None
        self._doubts += not start.is_certain
        if isinstance(start.what, list):
            status = (
                self._program([*start.what, *start.args], inner, site) if self._count_step(frame) else None
            )
        elif isinstance(start.what, Script) and start.what not in inner.callers:
            inner.script, inner.passed = start.what, () if start.is_file else start.args
            inner.set_options(start.options)
            if start.args or not start.is_sourced:
                inner.take_arguments(start.args)
            if start.is_file:
                inner.variables[SCRIPT_FOLDER] = [parent(start.what.site.file)]
            status = self.run(inner)
            if start.is_sourced:
                frame.take_state(inner)
        self._doubts -= not start.is_certain
        self._is_concurrent = was
        return status
