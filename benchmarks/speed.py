"""Times pwlint on a scratch copy of a suite, beside a bare parse and other linters on the same files.

Each figure is a whole process, start-up included. The contenders take turns, so that a busy
machine slows them all alike, and the first round only warms the caches. It exits with 1 if an
audit takes more than 1.3 times the CPU time of a check.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import median

import rignore

HERE = Path(__file__).resolve().parent
SOURCE = re.compile(r"\.(?:[cm]?[jt]s|[jt]sx)$")
PYTHON = re.compile(r"\.py$")
SPEC = re.compile(r"\.(?:spec|test|e2e)\.|^test_.*\.py$|_test\.py$")
BARE_PARSE, ESLINT, OXLINT, BIOME = "bare parse", "ESLint", "oxlint", "Biome"
COLD_CHECK, AUDITS = "pwlint, cold", ("audit, cold", "audit --workers 8, cold")
MOST_CHECKS_PER_AUDIT = 1.3
BIOME_RULES = """noPlaywrightElementHandle noPlaywrightEval noPlaywrightForceOption noPlaywrightMissingAwait
    noPlaywrightNetworkidle noPlaywrightPagePause noPlaywrightUselessAwait noPlaywrightWaitForNavigation
    noPlaywrightWaitForSelector noPlaywrightWaitForTimeout usePlaywrightValidDescribeCallback""".split()


@dataclass
class Contender:
    name: str
    command: list[str]
    stdin: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    edits: Path | None = None

    def time(self, suite: Path) -> tuple[float, float]:
        """The wall and CPU seconds of one run."""
        if self.edits:
            with self.edits.open("a") as spec:
                spec.write("\n# edited\n" if self.edits.suffix == ".py" else "\n// edited\n")
        cpu, wall = _children_cpu(), time.perf_counter()
        run = subprocess.run(
            self.command,
            cwd=suite,
            env=os.environ | self.environment,
            input=self.stdin.encode(),
            capture_output=True,
        )
        seconds = time.perf_counter() - wall, _children_cpu() - cpu
        # A linter exits with 1 for findings, but so does a crash, which prints no report.
        if run.returncode and not (run.returncode == 1 and run.stdout):
            sys.exit(f"{self.name} failed with exit code {run.returncode}:\n{run.stderr.decode()}")
        return seconds


def main() -> None:
    arguments = _read_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch) / "suite"
        shutil.copytree(
            arguments.suite,
            suite,
            symlinks=True,
            ignore=shutil.ignore_patterns(".git", "node_modules"),
        )
        _multiply(suite, arguments.times)
        source = PYTHON if arguments.python else SOURCE
        files = sorted(
            file
            for file in rignore.walk(suite, require_git=False)
            if source.search(file.name) and file.is_file() and not file.is_symlink()
        )
        if not files:
            sys.exit(
                f"{arguments.suite} holds no {'Python' if arguments.python else 'JavaScript or TypeScript'}"
            )
        lines = sum(file.read_bytes().count(b"\n") for file in files)
        print(f"{arguments.suite}: {len(files):,} files, {lines:,} lines; medians of {arguments.runs} runs")
        print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")

        contenders = _contenders(suite, files, arguments.node_tools)
        rounds = [[each.time(suite) for each in contenders] for _ in range(arguments.runs + 1)][1:]
    timings = {contender.name: [times[n] for times in rounds] for n, contender in enumerate(contenders)}
    _print_table(timings)
    if sys.platform == "linux":
        import resource

        print(f"\nLargest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024:,} MB")
    _judge_audits(timings)


def _judge_audits(timings: dict[str, list[tuple[float, float]]]) -> None:
    # Windows does not report the CPU time of child processes.
    cost = {name: median(cpu or wall for wall, cpu in runs) for name, runs in timings.items()}
    ratios = {name: cost[name] / cost[COLD_CHECK] for name in AUDITS}
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:.2f} times the CPU time of a cold check")
    if max(ratios.values()) > MOST_CHECKS_PER_AUDIT:
        sys.exit(f"An audit may cost at most {MOST_CHECKS_PER_AUDIT} times a check.")


def _multiply(suite: Path, times: int) -> None:
    specs = [file for file in suite.rglob("*") if SPEC.search(file.name) and SOURCE.search(file.name)]
    for spec, copy in product(specs, range(1, times)):
        spec.with_name(f"copy{copy}-{spec.name}").write_bytes(spec.read_bytes() + b"// %d\n" % copy)


def _read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE")
    parser.add_argument("--runs", type=int, default=5, help="timed rounds (default: %(default)s)")
    parser.add_argument(
        "--node-tools",
        type=Path,
        metavar="FOLDER",
        help="where npm has installed eslint, eslint-plugin-playwright, typescript, typescript-eslint, "
        "oxlint and @biomejs/biome",
    )
    parser.add_argument("--times", type=int, default=1, help="repeat each spec this many times (default: 1)")
    parser.add_argument("--python", action="store_true", help="time a pytest suite, with pwlint alone")
    arguments = parser.parse_args()
    if arguments.python and (arguments.node_tools or arguments.times > 1):
        parser.error("--python goes with neither --node-tools nor --times")
    if not arguments.suite.is_dir():
        parser.error(f"{arguments.suite} is not a folder")
    if arguments.runs < 1:
        parser.error("--runs must be 1 or more")
    return arguments


def _contenders(suite: Path, files: Sequence[Path], node_tools: Path | None) -> list[Contender]:
    names = [str(file.relative_to(suite)) for file in files]
    specs = sorted([file for file in files if SPEC.search(file.name)] or files, key=os.path.getsize)
    pwlint = [sys.executable, "-m", "pwlint", "check", "--output-format", "json"]
    audit = [sys.executable, "-m", "pwlint", "audit", "--output-format", "json", "--no-cache"]
    contenders = [
        Contender(COLD_CHECK, [*pwlint, "--no-cache"]),
        Contender(AUDITS[0], audit),
        Contender(AUDITS[1], [*audit, "--workers", "8"]),
        Contender("pwlint, largest spec edited", pwlint, edits=specs[-1]),
        Contender("pwlint, nothing changed", pwlint),
    ]
    if SOURCE.search(names[0]):
        parse = [sys.executable, str(HERE / "bare_parse.py")]
        contenders.insert(0, Contender(BARE_PARSE, parse, stdin="\n".join(names)))
    if node_tools:
        modules = node_tools.resolve() / "node_modules"
        eslint = ["node", str(modules / "eslint/bin/eslint.js"), "--config", str(HERE / "eslint.config.cjs")]
        command = [*eslint, "--format", "json", *names]
        contenders.append(Contender(ESLINT, command, environment={"NODE_PATH": str(modules)}))
        contenders.append(Contender(OXLINT, [*_oxlint(suite, modules), *names]))
        contenders.append(Contender(BIOME, [*_biome(suite, modules), *names]))
    return contenders


def _oxlint(suite: Path, modules: Path) -> list[str]:
    """It hosts the ESLint plugin with its recommended rules, and runs none of its own."""
    script = """const specifier = require.resolve('eslint-plugin-playwright');
    const { rules } = require(specifier).configs['flat/recommended'];
    const jsPlugins = [{ name: 'playwright', specifier }];
    console.log(JSON.stringify({ plugins: [], categories: { correctness: 'off' }, jsPlugins, rules }));"""
    config = suite.parent / "oxlint.json"
    config.write_bytes(subprocess.check_output(["node", "-e", script], cwd=modules.parent))
    return [str(modules / ".bin/oxlint"), "--config", str(config), "--format", "json"]


def _biome(suite: Path, modules: Path) -> list[str]:
    only = (f"--only={rule}" for rule in BIOME_RULES)
    return [str(modules / ".bin/biome"), "lint", "--reporter=json", *only]


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _print_table(timings: dict[str, list[tuple[float, float]]]) -> None:
    walls = {name: median(wall for wall, _ in runs) for name, runs in timings.items()}
    yardsticks = [name for name in (BARE_PARSE, ESLINT, OXLINT, BIOME) if name in timings]
    print(f"{'':<29}{'wall s':>8}{'CPU s':>8}" + "".join(f"{'wall / ' + name:>20}" for name in yardsticks))
    for name, runs in timings.items():
        ratios = "".join(f"{walls[name] / walls[yardstick]:>20.2f}" for yardstick in yardsticks)
        print(f"{name:<29}{walls[name]:>8.2f}{median(cpu for _, cpu in runs):>8.2f}{ratios}")


if __name__ == "__main__":
    main()
