"""What the architecture page promises of every run."""

import os
import shutil
from pathlib import Path

import pytest

from pwlint.api import Rule
from pwlint.engine import run, summarising
from pwlint.engine.registry import load_rules
from pwlint.options import Options

DEMO = Path(__file__).parents[2] / "corpus" / "demo"
FAULT = """import { test } from '@playwright/test';
test('a', async ({}, info) => { info.attach('log', { path: 'a.log' }); });
"""


def check(folder, **options):
    return run.check(Options(cwd=folder.as_posix(), **{"use_cache": False, **options}))


def rules_of(report):
    return [finding.rule for finding in report.findings]


@pytest.fixture
def demo(tmp_path):
    return Path(shutil.copytree(DEMO, tmp_path / "shop"))


def test_the_cache_and_the_number_of_processes_change_nothing(demo, monkeypatch):
    plain = check(demo, jobs=1)
    assert plain.findings
    monkeypatch.setattr(summarising, "_BYTES_WORTH_A_PROCESS", 1)
    assert check(demo, jobs=3) == plain
    assert check(demo, use_cache=True) == plain
    monkeypatch.setattr(summarising, "summarise", None)
    assert check(demo, use_cache=True, jobs=1) == plain


def test_a_changed_or_newly_found_helper_is_seen_through_the_cache(tmp_path):
    (tmp_path / "a.spec.ts").write_text(
        "import { test } from '@playwright/test';\nimport { keep } from './keep';\n"
        "test('a', async ({}, info) => { await keep(info); });"
    )
    assert rules_of(check(tmp_path, use_cache=True)) == []
    helper = "export async function keep(info) { %s info.attach('log', { path: 'a.log' }); }"
    (tmp_path / "keep.ts").write_text(helper % "")
    assert rules_of(check(tmp_path, use_cache=True)) == ["unawaited-attach"]
    (tmp_path / "keep.ts").write_text(helper % "await")
    assert rules_of(check(tmp_path, use_cache=True)) == []


def test_a_crashing_rule_is_named_and_the_others_finish(tmp_path, monkeypatch):
    class Broken(Rule):
        name, family = "broken", "parallel"

        def check(self, suite):
            raise KeyError("boom")

    monkeypatch.setitem(load_rules(), "broken", Broken())
    (tmp_path / "a.spec.ts").write_text(FAULT)
    report = check(tmp_path)
    assert report.crashed
    assert "`broken`" in report.problems[0].message
    assert rules_of(report) == ["unawaited-attach"]


def test_the_code_under_analysis_is_not_run(tmp_path):
    code = "require('fs').writeFileSync(__dirname + '/ran', '');\n"
    (tmp_path / "playwright.config.js").write_text(code + "module.exports = {};")
    (tmp_path / "a.spec.ts").write_text(code + FAULT)
    assert check(tmp_path).tests == 1
    assert sorted(os.listdir(tmp_path)) == ["a.spec.ts", "playwright.config.js"]


def in_a_test(body):
    return f"import {{ test }} from '@playwright/test';\ntest('b', async () => {{ {body} }});".encode()


FAN_OUT = "".join(f"function f{n}() {{ f{n + 1}(); f{n + 1}(); }}" for n in range(60)) + "f0();"


@pytest.mark.parametrize(
    ("content", "kinds"),
    [
        (b"\x00\x01video", {"binary"}),
        (b"x" * 5_000_000, {"oversized"}),
        (FAULT.encode("utf-16"), {"encoding"}),
        (in_a_test("await (;"), {"syntax"}),
        (in_a_test("[" * 5000 + "]" * 5000), {"limit"}),
        (in_a_test(FAN_OUT), {"limit"}),
        (in_a_test("let s = 'ab';" + "s += s;" * 64), set()),
        (in_a_test("let a = [1];" + "a = [...a, ...a];" * 64), set()),
        (in_a_test("let o = {};" + "o = { a: o, b: o };" * 64 + "`${JSON.stringify(o)}`;"), set()),
        (in_a_test("while (true) { for (;;) {} }"), set()),
        (b"import './b.spec'; export * from './b.spec'; import { x } from './b.spec'; x();", set()),
    ],
    ids="binary oversized utf-16 broken nested fan-out strings arrays objects endless cycle".split(),
)
def test_a_bad_file_costs_only_itself(tmp_path, content, kinds):
    (tmp_path / "a.spec.ts").write_text(FAULT)
    (tmp_path / "b.spec.ts").write_bytes(content)
    report = check(tmp_path)
    assert rules_of(report) == ["unawaited-attach"]
    assert {(problem.kind, problem.path) for problem in report.problems} == {(k, "b.spec.ts") for k in kinds}
