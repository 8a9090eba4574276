import pytest

from pwlint import __version__
from pwlint.cli import check
from pwlint.cli.main import main
from pwlint.options import Options, WhatIf


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "cart.spec.ts").touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def options(command_line, folder):
    return check.options_from(check.build_parser().read(command_line.split()), folder)


def test_no_flags_give_the_default_options(folder):
    assert options("", folder) == Options(cwd=folder.as_posix())


def test_every_flag_reaches_the_options(folder):
    command_line = (
        "tests --select a,b --select c --extend-select d --ignore=e, --strict ./tests/../tests/cart.spec.ts"
        " --workers 2 --shards 3 --retries 0 --fully-parallel --no-cache --jobs 4"
    )

    assert options(command_line, folder) == Options(
        cwd=folder.as_posix(),
        paths=((folder / "tests").as_posix(), (folder / "tests/cart.spec.ts").as_posix()),
        select=("a", "b", "c"),
        extend_select=("d",),
        ignore=("e",),
        strict=True,
        what_if=WhatIf(workers=2, shards=3, retries=0, fully_parallel=True),
        use_cache=False,
        jobs=4,
    )


@pytest.mark.parametrize(
    ("command_line", "advice"),
    [
        ("", "try `pwlint check`"),
        ("chek", "did you mean `check`?"),
        ("rules", "did you mean `rule`?"),
        ("tests", "did you mean `pwlint check tests`?"),
        ("--strict", "did you mean `pwlint check --strict`?"),
        ("--verison", "did you mean `--version`?"),
        ("frobnicate", "choose from check, audit, explain, rule"),
        ("check --stric", "did you mean `--strict`?"),
        ("check --format=json", "did you mean `--output-format`?"),
        ("check --zzz", "see `pwlint check --help`"),
        ("check --output-format jsno", "did you mean `json`?"),
        ("check --fail-on 3", "choose from error, warning, advice, never"),
        ("check --workers 0", "1 or more"),
        ("check --retries -1", "0 or more"),
        ("check --jobs many", "a whole number"),
        ("check --select", "see `pwlint check --help`"),
        ("check --select ,", "`pwlint rule` lists them"),
        ("check test/crat.spec.ts", "did you mean `tests/cart.spec.ts`?"),
        ("check elsewhere", "no such file or folder `elsewhere`"),
        ("check \x1b[2J", r"`\x1b[2J`"),
        ("check --select shared-file-pth", "shared-file-path"),
        ("rule shared-file-pth", "shared-file-path"),
        ("rule one two", "unexpected argument `two`"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(command_line, advice, capsys):
    assert main(command_line.split()) == 2

    out, err = capsys.readouterr()
    assert out == ""
    assert len(err.splitlines()) == 1
    assert advice in err


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"pwlint {__version__}\n"


def test_help_names_the_commands(capsys):
    assert main(["--help"]) == 0
    assert "  check  " in capsys.readouterr().out
