"""The commands, on the real engine."""

import json
import os
import subprocess
import sys

import pytest

from pwlint.cli.main import main

FAULTY = """\
import { test } from '@playwright/test';

test('購入', async ({}, testInfo) => {
\ttestInfo.attach('領収書', { path: 'receipt.pdf' });
});
"""
REPAIRED = FAULTY.replace("testInfo.attach", "await testInfo.attach")


@pytest.fixture(autouse=True)
def spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "cart.spec.ts"
    file.write_text(FAULTY, encoding="utf-8")
    return file


def pwlint(*args, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "pwlint", *args]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


def imported_by(*args):
    lines = pwlint(*args, PYTHONPROFILEIMPORTTIME="1").stderr.decode().splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize(
    ("args", "code"),
    [([], 1), (["--fail-on", "never"], 0), (["--ignore", "unawaited-attach"], 0)],
)
def test_findings_set_the_exit_code(args, code):
    assert main(["check", *args]) == code


def test_json_is_alone_on_standard_output(capsys):
    main(["check", "--output-format", "json"])

    out, err = capsys.readouterr()
    assert [(item["path"], item["line"]) for item in json.loads(out)["findings"]] == [("cart.spec.ts", 4)]
    assert "1 file and 1 test" in err


def test_crlf_and_a_bom_do_not_change_the_excerpt(spec, capsys):
    main(["check"])
    plain = capsys.readouterr().out
    spec.write_text(FAULTY, encoding="utf-8-sig", newline="\r\n")
    main(["check"])

    assert "4 |     testInfo.attach('領収書', { path: 'receipt.pdf' });\n" in plain
    assert capsys.readouterr().out == plain


def test_an_empty_folder_is_not_called_clean(spec, capsys):
    spec.unlink()

    assert main(["check"]) == 0
    assert "No Playwright tests were found" in capsys.readouterr().out


def test_rule_lists_the_rules_by_family(capsys):
    assert main(["rule"]) == 0

    lines = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert lines.index(["parallel"]) < lines.index(["shared-file-path", "error"])


def test_rule_shows_a_page(capsys):
    assert main(["rule", "shared-file-path"]) == 0

    out = capsys.readouterr().out
    assert out.startswith("# shared-file-path\n")
    assert "outputPath" in out


@pytest.mark.parametrize("name", ["full", "concise", "json"])
def test_a_cp1252_console_does_not_crash(name):
    run = pwlint("check", "--output-format", name, PYTHONIOENCODING="cp1252")

    assert run.returncode == 1
    assert b"unawaited-attach" in run.stdout
    assert b"Traceback" not in run.stderr


@pytest.mark.parametrize("args", [["check"], ["check", "--output-format", "json"], ["--version"]])
def test_a_closed_pipe_ends_quietly(args):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed_pipe:
        run = pwlint(*args, stdout=closed_pipe)

    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("error", "code", "last_words"),
    [(KeyboardInterrupt(), 130, "interrupted\n"), (KeyError("x"), 2, "a bug in pwlint\n")],
)
def test_a_run_cut_short_is_not_taken_for_findings(error, code, last_words, monkeypatch, capsys):
    def check(*_, **__):
        raise error

    monkeypatch.setattr("pwlint.engine.run.examine", check)

    assert main(["check"]) == code
    assert capsys.readouterr().err.endswith(last_words)


def test_rich_is_loaded_only_to_draw_findings(spec):
    assert "rich" in imported_by("check")
    assert "rich" not in imported_by("check", "--output-format", "concise")
    spec.write_text(REPAIRED, encoding="utf-8")
    assert "rich" not in imported_by("check")


def test_version_does_not_load_the_engine():
    modules = imported_by("--version")

    assert "pwlint.cli.main" in modules
    assert modules.isdisjoint({"pwlint.engine", "tree_sitter", "rich"})
