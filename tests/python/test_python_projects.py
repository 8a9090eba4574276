"""A Python suite from one run to the next, and among other code."""

import random
from pathlib import Path

import pytest

from pwlint.cli.main import main
from pwlint.engine import run
from pwlint.options import Options
from pwlint.runners import sources
from pwlint.runners.pytest.session import Session
from pwlint.testing import check_folder, read_cases

CASES = read_cases(Path(__file__).parents[2] / "corpus" / "cases" / "python")
SERVER = """from http.server import HTTPServer
from playwright.sync_api import Page
def test_a(page: Page, port): HTTPServer(("", port), None)
def test_b(page: Page, port): HTTPServer(("", port), None)
"""
PORT = "import pytest\n@pytest.fixture\ndef port(): return %d\n"
WORKERS = "[pytest]\naddopts = -n 2\n"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def test_the_cache_sees_conftests_and_options_change(tmp_path):
    def is_reported(files):
        write(tmp_path, files)
        return bool(run.check(Options(cwd=tmp_path.as_posix(), use_cache=True)).findings)

    assert not is_reported({"tests/test_a.py": SERVER, "conftest.py": PORT % 8000})
    assert is_reported({"pytest.ini": WORKERS})
    assert not is_reported({"conftest.py": PORT % 0})
    assert is_reported({"tests/conftest.py": PORT % 8000})
    assert not is_reported({"pytest.ini": WORKERS + "python_functions = test_a\n"})


def test_a_baseline_outlasts_moved_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"test_a.py": SERVER, "conftest.py": PORT % 8000, "pytest.ini": WORKERS})
    assert main(["check"]) == 1
    assert main(["check", "--write-baseline", "base.json"]) == 0
    write(tmp_path, {"test_a.py": "# Servers.\n\n" + SERVER.replace("): H", "):\n\tH")})
    assert main(["check", "--baseline", "base.json"]) == 0


def test_unreadable_options_are_named(tmp_path):
    write(tmp_path, {"test_a.py": SERVER, "pytest.ini": "[pytest]\naddopts = -k 'open\n"})
    assert [(each.path, each.kind) for each in check_folder(tmp_path).problems] == [("pytest.ini", "syntax")]


def test_unrelated_python_is_not_parsed(tmp_path, monkeypatch):
    parsed, lower = [], sources.lower
    monkeypatch.setattr(sources, "lower", lambda path, text: parsed.append(path) or lower(path, text))
    unrelated = {"app/views.py": "def page(: pass", "unit/test_sum.py": "def test_sum(): assert 1"}
    write(tmp_path, {"e2e/test_a.py": SERVER, **unrelated})
    assert check_folder(tmp_path, ["--select", "all"]).tests == 2
    assert [Path(path).name for path in parsed] == ["test_a.py"]


def test_tests_that_cannot_reach_playwright_are_not_interpreted(tmp_path, monkeypatch):
    started, run = [], Session.run
    monkeypatch.setattr(Session, "run", lambda self: started.append(Path(self.m.entry).name) or run(self))
    files = {
        "pytest.ini": "[pytest]\npythonpath = .",
        "app/views.py": "def page(): return 'playwright'",
        "app/browsing.py": "from playwright.sync_api import sync_playwright",
        "test_unit.py": "from app import views\ndef test_page(): assert views.page() == 'playwright'",
        "test_by_helper.py": "from app import browsing\ndef test_page(): browsing.sync_playwright()",
        "test_by_fixture.py": "def test_home(page): page.goto('/')",
    }
    write(tmp_path, files)
    assert check_folder(tmp_path).tests == 2
    assert started == ["test_by_fixture.py", "test_by_helper.py"]


@pytest.mark.parametrize("seed", range(60))
def test_shuffled_python_never_crashes(seed, tmp_path):
    draw = random.Random(seed)
    case, donor = draw.choices(CASES, k=2)
    case.unpack(tmp_path)
    path = draw.choice(
        sorted(name for name in case.files if name.endswith(".py") and case.files[name].strip())
    )
    parts, spare = case.files[path].split("("), "".join(donor.files.values()).split("(")
    for _ in range(3):
        parts[draw.randrange(len(parts))] = draw.choice(spare)
    write(tmp_path, {path: "(".join(parts)})
    report = check_folder(tmp_path, ["--select", "all", "--strict"])
    assert [each for each in report.problems if each.kind in ("internal", "rule-crash")] == []
