"""Shows how pwlint's findings on a folder of suites differ between two commits.

    python scripts/compare_commits.py main my-branch ~/suites -- --select all

Each subfolder is one suite. Both commits run with the packages of the current environment, and leave
the suites as they are. Arguments after `--` go to `pwlint check`. As with diff, the exit code is 0 for
no difference, 1 for a difference, and 2 if a run failed.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pwlint.output.wording import printable

PACKAGE_FOLDERS = ("src", "rules")
CHECK = ["check", "--no-cache", "--no-plugins", "--output-format", "json", "--fail-on", "never"]


class RunError(Exception):
    pass


class Spot(NamedTuple):
    """Findings are matched by place, since a commit may change how fingerprints are made."""

    rule: str
    path: str
    line: int
    column: int


class Change(NamedTuple):
    spot: Spot
    sign: str
    text: str


def _output(command: Sequence[str | Path], folder: Path, **variables: str) -> bytes:
    run = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    if run.returncode:
        raise RunError(run.stderr.decode(errors="replace").strip())
    return run.stdout


def export(repository: Path, commit: str, target: Path) -> Path:
    command = ["git", "archive", "--format=zip", "--end-of-options", commit, *PACKAGE_FOLDERS]
    zipfile.ZipFile(io.BytesIO(_output(command, repository))).extractall(target)
    return target


def findings(checkout: Path, suite: Path, flags: Sequence[str]) -> dict[Spot, str]:
    search_path = os.pathsep.join(str(checkout / folder) for folder in PACKAGE_FOLDERS)
    # -P keeps a suite's own Python files from being imported.
    command = [sys.executable, "-P", "-m", "pwlint", *CHECK, *flags]
    report = json.loads(_output(command, suite, PYTHONPATH=search_path))
    return {
        Spot(*(each[key] for key in Spot._fields)): f"{each['severity']}: {each['message']}"
        for each in report["findings"]
    }


def changes(old: dict[Spot, str], new: dict[Spot, str]) -> Iterator[Change]:
    for spot in sorted(old.keys() | new.keys()):
        if spot not in new:
            yield Change(spot, "-", old[spot])
        elif old.get(spot) != new[spot]:
            yield Change(spot, "~" if spot in old else "+", new[spot])


def _tally(found: Sequence[Change]) -> str:
    signs = Counter(each.sign for each in found)
    return f"{signs['+']} added, {signs['-']} removed" + (f", {signs['~']} reworded" if signs["~"] else "")


def _by_rule(found: Sequence[Change]) -> Iterator[tuple[str, list[Change]]]:
    for rule in sorted({each.spot.rule for each in found}):
        yield rule, [each for each in found if each.spot.rule == rule]


def compare(old: Path, new: Path, suites: Sequence[Path], flags: Sequence[str]) -> int:
    everything: list[Change] = []
    failures = 0
    for suite in suites:
        try:
            found = list(changes(findings(old, suite, flags), findings(new, suite, flags)))
        except RunError as error:
            print(f"{suite.name}: not compared: {error}", file=sys.stderr)
            failures += 1
            continue
        print(f"{suite.name}: {_tally(found) if found else 'no change'}", flush=True)
        for rule, own in _by_rule(found):
            print(f"  {rule}: {_tally(own)}")
            for spot, sign, text in own:
                print(printable(f"    {sign} {spot.path}:{spot.line}:{spot.column} {text}"))
        everything += found
    print(f"\nIn {len(suites) - failures} of {len(suites)} suites: {_tally(everything)}")
    for rule, own in _by_rule(everything):
        print(f"  {rule}: {_tally(own)}")
    return 2 if failures else 1 if everything else 0


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", help="a commit, branch or tag")
    parser.add_argument("new", help="another")
    parser.add_argument("suites", type=Path, help="a folder with a suite in each subfolder")
    parser.add_argument("--repository", type=Path, default=Path(__file__).parents[1], help="pwlint's clone")
    split = argv.index("--") if "--" in argv else len(argv)
    arguments = parser.parse_args(argv[:split])
    suites = sorted(each for each in arguments.suites.glob("[!.]*") if each.is_dir())
    if not suites:
        parser.error(f"{arguments.suites} has no subfolders")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            old = export(arguments.repository, arguments.old, Path(scratch, "old"))
            new = export(arguments.repository, arguments.new, Path(scratch, "new"))
        except (RunError, OSError) as error:
            parser.error(str(error))
        return compare(old, new, suites, argv[split + 1 :])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
