"""make targets."""

from __future__ import annotations

from pwlint.ci.makefiles import expanded, read_makefile
from pwlint.ci.package_scripts import Script
from pwlint.ci.starts import (
    Call,
    Start,
    assignments_in,
    split_flags,
    split_joined_flags,
    task_starts,
    values_of,
)
from pwlint.workspace.paths import join

_VALUED = ("-C", "--directory", "-f", "--file", "-I", "-o", "-W")
_FAILURE = 2


def make(call: Call) -> list[Start]:
    flags, rest = split_flags(split_joined_flags(call.args, _VALUED), _VALUED, anywhere=True)
    cwd, named = call.folder(flags, ("-C", "--directory")), values_of(flags, ("-f", "--file"))
    candidates = [join(cwd, name) for name in named or ("GNUmakefile", "makefile", "Makefile")]
    path = next(filter(call.project.workspace.is_file, candidates), candidates[0])
    makefile = read_makefile(call.project, path, cwd)
    assigned, given = [word for word in rest if "=" in word], assignments_in(rest)
    variables = {"MAKE": "make", "CURDIR": cwd, **makefile.variables(call.variables), **given}
    environment = {name: expanded(variables[name], variables) for name in (*given, *makefile.exported)}
    inherited = f"{variables.get('MAKEFLAGS', '')} {call.variables.get('MAKEFLAGS', '')}".split()
    switches = {*flags, *split_joined_flags(inherited, _VALUED)}
    if switches & {"-n", "--dry-run", "--just-print", "-q", "--question"}:
        return []
    options = f"{variables.get('SHELL', '')} {variables.get('.SHELLFLAGS', '')}".split()
    passed_on = sorted(switches & {"-i", "--ignore-errors", "-k", "--keep-going"})

    def starts(target: str) -> list[Start]:
        mask = "`make -i` ignores the exit code" if switches & {"-i", "--ignore-errors"} else ""
        if makefile.ignores_failure(target):
            mask = "`.IGNORE` in the makefile ignores the exit code"
        found = []
        for stem, rule in makefile.rules_for(target):
            if before := expanded(rule.prerequisites, variables).replace("%", stem).split():
                found.append(Start(["make", "-f", path, *passed_on, *before, *assigned], cwd))
            scripts = rule.recipe({**variables, "@": target, "*": stem})
            if scripts and makefile.has_one_shell:
                scripts = [Script("\n".join(script.text for script in scripts), scripts[0].site)]
            found += [
                Start(script, cwd, options=options, variables=environment, mask=mask) for script in scripts
            ]
        for start in found:
            start.sequence = target if switches & {"-k", "--keep-going"} else ""
            start.failure_status = _FAILURE
        return found

    # A number is the value of `-j`.
    targets = [word for word in rest if word not in assigned and not word.isdecimal()]
    default = variables.get(".DEFAULT_GOAL", "").split() or makefile.targets[:1]
    return [
        start
        for target in targets or default
        for start in task_starts(call.project, target, makefile.targets, starts)
    ]
