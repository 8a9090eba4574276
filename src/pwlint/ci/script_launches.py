"""The test commands that a package's own scripts lead to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pwlint.ci.frames import Frame
from pwlint.ci.package_scripts import Project
from pwlint.ci.shell_interpreter import Terminal
from pwlint.summary.pipelines import Invocation
from pwlint.workspace.files import Workspace


def commands_of_scripts(workspace: Workspace, packages: Iterable[str]) -> Iterator[Invocation]:
    project = Project(workspace)
    for folder in packages:
        for name in project.script_names(folder):
            if script := project.package_script(folder, name):
                terminal = Terminal(project, failures=0)
                terminal.run(Frame(script, folder, {}))
                started = (action for action in terminal.actions if isinstance(action, Invocation))
                yield from (command for command in started if command.tool == "test")
