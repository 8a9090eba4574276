"""The terminal, JSON and Markdown forms, through the command."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
from audit_projects import HOSTILE, HOSTILE_FILE, hostile_project, large_project, project
from markdown_it import MarkdownIt

from pwlint.audit import document
from pwlint.audit.layers import LAYERS
from pwlint.cli.main import main
from pwlint.output.wording import printable

ROOT = Path(__file__).parents[2]
TITLES = [title for title, _ in LAYERS.values()]


@pytest.fixture
def run(monkeypatch, capsys):
    def in_folder(folder, *args, command="audit", code=0):
        monkeypatch.chdir(folder)
        assert main([command, "--no-cache", *args]) == code
        return capsys.readouterr()

    return in_folder


@pytest.mark.parametrize(("format", "line"), [("full", 0), ("markdown", 2), ("json", 4)])
def test_the_answer_comes_first_and_then_the_plan(run, tmp_path, format, line):
    text = run(hostile_project(tmp_path), "--output-format", format, "--workers", "8").out

    assert "Not ready for 8 workers: 2 conflicts, which touch 1 of 2 tests." in text.splitlines()[line]
    assert 0 < text.index("Make the email") < text.index("Application data")


def test_on_one_worker_the_answer_says_how_to_ask_about_more(run, tmp_path):
    lines = run(project(tmp_path, "test('t', () => {});", "workers: 1")).out.splitlines()

    assert lines[0].startswith("Ready for 1 worker") and "`--workers 8`" in lines[1]


def test_the_terminal_has_the_parallelism_and_seven_rows(run, tmp_path):
    text = run(shutil.copytree(ROOT / "corpus" / "demo", tmp_path / "demo")).out
    lines = text[text.index("Checked for") :].splitlines()

    assert lines[1].startswith("Checked for 4 workers, no shards, 2 retries, fully parallel")
    assert [re.split(r"\s{2,}", line)[0] for line in lines[4:11]] == TITLES
    assert [re.split(r"\s{2,}", line)[-1] for line in lines[4:8]] == ["hot", "hot", "hot", "warm"]
    assert "      Held apart   the lock `card-gateway` (`tests/checkout.spec.ts:9`)" in lines
    assert lines[-1].startswith("Audited 11 tests in 5 files: 5 hot, 1 warm")


@pytest.mark.parametrize("format", ["full", "json", "markdown", "html"])
def test_no_suite_is_said_plainly_and_still_shows_seven_layers(run, tmp_path, format):
    output = run(tmp_path, "--output-format", format)

    assert all(title in output.out for title in TITLES)
    assert "No Playwright tests were found" in (output.out if format == "full" else output.err)


def test_a_file_gets_the_audit_and_the_terminal_its_last_line(run, tmp_path):
    output = run(hostile_project(tmp_path), "--output-format", "json", "--output-file", "out/audit.json")

    assert (output.out, output.err[:16]) == ("", "Audited 2 tests ")
    assert json.loads((tmp_path / "out" / "audit.json").read_text())["version"] == 1


@pytest.mark.parametrize("args", [["--output-format", "sarif"], ["--workers", "0"], ["absent"], ["--fix"]])
def test_a_run_that_cannot_be_done_exits_2(run, tmp_path, args):
    assert run(tmp_path, *args, code=2).err.startswith("pwlint: ")


@pytest.mark.parametrize("format", ["full", "markdown", "html"])
def test_the_plan_points_to_the_patch_only_where_tests_can_take_turns(run, tmp_path, format):
    stub = "test('%s', () => { require('http').createServer().listen(4100); });\n"
    folder = project(tmp_path, stub % "one" + stub % "two")
    many, one = (run(folder, "--output-format", format, "--workers", count).out for count in "81")

    assert "pwlint audit --workers 8 --diff" in many
    assert "--diff" not in one


def test_the_plan_does_not_point_to_a_patch_that_would_be_empty(run, tmp_path):
    """In turn, the second screenshot still replaces the first."""
    shot = "test('%s', async ({ page }) => { await page.screenshot({ path: 'last.png' }); });\n"
    folder = project(tmp_path, shot % "one" + shot % "two")

    assert "The plan" in (shown := run(folder).out)
    assert "--diff" not in shown
    assert run(folder, "--diff").out == ""


def test_the_manual_names_every_key_of_the_json():
    manual = (ROOT / "docs" / "audit.md").read_text(encoding="utf-8")
    structs = [each for each in vars(document).values() if getattr(each, "__struct_fields__", None)]
    keys = {key for struct in structs if isinstance(struct, type) for key in struct.__struct_fields__}

    assert len(keys) > 40
    assert {key for key in keys if f"`{key}`" not in manual} == set()


def test_json_keeps_hostile_text_exactly(run, tmp_path):
    text = run(hostile_project(tmp_path), "--output-format", "json").out

    audit = msgspec.json.decode(text, type=document.Audit)
    assert text.isascii() and "\x1b" not in text
    assert (audit.test_list[0].title, audit.test_list[0].path) == (f"{HOSTILE} > {HOSTILE}", HOSTILE_FILE)


@pytest.mark.parametrize("args", [("audit",), ("audit", "--workers", "1"), ("explain", f"{HOSTILE_FILE}:5")])
def test_hostile_text_does_nothing_to_a_terminal(run, tmp_path, args):
    text = run(hostile_project(tmp_path), *args[1:], command=args[0]).out

    assert "onerror=alert(1)" in text and "\\x1b[31m\\u202e" in text
    assert not any(each in text for each in ("\x1b", "\u202e", "##["))


@pytest.mark.parametrize("args", [(), ("--workers", "1")])
def test_hostile_text_is_only_ever_code_in_markdown(run, tmp_path, args):
    text = run(hostile_project(tmp_path), "--output-format", "markdown", *args).out

    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for block in blocks for child in block.children or ()]
    assert {each.type for each in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not any(word in each.content for each in inline if each.type == "text" for word in ("alert", "@"))
    assert f"email {printable(HOSTILE)} in /api/users" in [each.content for each in inline]
    markup = "".join(block.content for block in blocks if block.type == "html_block")
    assert set(re.findall(r"</?(\w+)", markup)) == {"details", "summary"}
    assert sum(block.type == "tr_open" for block in blocks) == 1 + len(TITLES)


def test_markdown_for_2000_tests_fits_in_a_comment(run, tmp_path):
    text = run(large_project(tmp_path), "--output-format", "markdown").out

    assert len(text) < 65_536
    assert "`shots/case *.png` (file, 2,000 names)" in text
    assert re.search(r"and \d+ more, which the html and json formats list", text)
