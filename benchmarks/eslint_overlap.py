"""Compares pwlint's hygiene rules with the corresponding rules of eslint-plugin-playwright.

Both run on each suite with their disable comments in force. A finding of the plugin is matched when
pwlint has one of the corresponding rule on that line. Findings that only one of them has are listed.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pwlint.engine.registry import load_rules

HERE = Path(__file__).resolve().parent
PLUGIN = "playwright/"
COUNTERPARTS = {
    theirs: rule.name
    for rule in load_rules().values()
    for theirs in rule.eslint_rules
    if theirs.startswith(PLUGIN)
}


class Place(NamedTuple):
    """`rule` is pwlint's name for it, whoever found it."""

    rule: str
    path: str
    line: int


def run(command: list[str], suite: Path, environment: dict[str, str]) -> bytes:
    done = subprocess.run(command, cwd=suite, env=os.environ | environment, capture_output=True)
    if done.returncode > 1 or not done.stdout:
        sys.exit(f"{command[1]} failed on {suite}:\n{done.stderr.decode()}")
    return done.stdout


def plugin_findings(suite: Path, modules: Path) -> Iterator[Place]:
    eslint = ["node", str(modules / "eslint/bin/eslint.js"), "--config", str(HERE / "eslint.config.cjs")]
    options = {"playwright/no-skipped-test": ["warn", {"allowConditional": True}]}
    flags = ["--rule", json.dumps(options), "--format", "json", "--no-error-on-unmatched-pattern", "."]
    for file in json.loads(run([*eslint, *flags], suite, {"NODE_PATH": str(modules)})):
        path = Path(file["filePath"]).relative_to(suite).as_posix()
        for message in file["messages"]:
            if message["ruleId"] in COUNTERPARTS:
                yield Place(COUNTERPARTS[message["ruleId"]], path, message["line"])


def own_findings(suite: Path) -> Iterator[tuple[Place, set[Place]]]:
    """Each finding, with all the lines of its places."""
    flags = ["--select", "hygiene", "--no-cache", "--no-fail-on-problems", "--output-format", "json"]
    report = json.loads(run([sys.executable, "-m", "pwlint", "check", *flags], suite, {}))
    for finding in report["findings"]:
        # What a condition spans says nothing of the assertions in it.
        related = [] if finding["rule"] == "conditional-assertion" else finding["related"]
        lines = {
            Place(finding["rule"], span["path"], line)
            for span in (finding, *related)
            for line in range(span["line"], span["end_line"] + 1)
        }
        yield Place(finding["rule"], finding["path"], finding["line"]), lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+", metavar="SUITE")
    parser.add_argument(
        "--node-tools",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="where `npm install eslint eslint-plugin-playwright typescript typescript-eslint` was run",
    )
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    for suite in map(Path.resolve, arguments.suites):
        theirs = set(plugin_findings(suite, arguments.node_tools.resolve() / "node_modules"))
        ours = dict(own_findings(suite))
        touched = {line for lines in ours.values() for line in lines}
        sides = {
            "both": theirs & touched,
            "plugin only": theirs - touched,
            "pwlint only": {place for place, lines in ours.items() if lines.isdisjoint(theirs)},
        }
        for side, places in sides.items():
            counts.update((place.rule, side) for place in places)
            for place in sorted(places) if side != "both" else ():
                print(f"{side}\t{place.rule}\t{suite.name}/{place.path}:{place.line}")
    print_table(counts)


def print_table(counts: Counter[tuple[str, str]]) -> None:
    sides = ("both", "plugin only", "pwlint only")
    print(f"\n{'':<28}" + "".join(f"{side:>13}" for side in sides))
    for rule in sorted(set(COUNTERPARTS.values())):
        print(f"{rule:<28}" + "".join(f"{counts[rule, side]:>13}" for side in sides))
    totals = (sum(count for (_, each), count in counts.items() if each == side) for side in sides)
    print(f"{'all':<28}" + "".join(f"{total:>13}" for total in totals))


if __name__ == "__main__":
    main()
