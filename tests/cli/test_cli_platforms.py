"""What differs on Windows and macOS, and a run that is stopped, as far as Linux can show them."""

import json
import ntpath
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from pwlint.workspace import paths

DEMO = Path(__file__).parents[2] / "corpus" / "demo"
CHECK = ["check", "--output-format", "json", "--jobs", "2"]
WITH_WORKERS = """
import multiprocessing, os, signal, sys, time
# A shell starts a background job with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
from pwlint.cli.main import main
from pwlint.engine import summarising
summarising._BYTES_WORTH_A_PROCESS = 1
%s
sys.exit(main())
"""
STALLED = """
multiprocessing.set_start_method("fork")
trace = summarising.summarise
def stall(*args):
    if multiprocessing.parent_process():
        os.write(1, b"working\\n")
        time.sleep(120)
    return trace(*args)
summarising.summarise = stall
"""
KILLED = """
from contextlib import suppress
multiprocessing.set_start_method("fork")
trace = summarising.summarise
def die(sources, entry):
    with suppress(FileExistsError):
        if multiprocessing.parent_process() and %s:
            os.kill(os.getpid(), 9)
    return trace(sources, entry)
summarising.summarise = die
"""


@pytest.fixture
def demo(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "la boutique d'été")


def start(folder, prelude, *flags):
    command = [sys.executable, "-c", WITH_WORKERS % prelude, *CHECK, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes)


def report_of(run):
    out, err = run.communicate()
    assert run.returncode == 1
    assert err.startswith(b"Checked ")
    return json.loads(out)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_workers_that_inherit_nothing_give_the_same_report(demo, method):
    alone = report_of(start(demo, "", "--no-cache", "--jobs", "1"))

    assert report_of(start(demo, f"multiprocessing.set_start_method({method!r})", "--no-cache")) == alone


def test_runs_at_once_share_a_cache(demo):
    alone = report_of(start(demo, "", "--no-cache"))

    assert [report_of(run) for run in [start(demo, "") for _ in range(3)]] == [alone] * 3
    assert report_of(start(demo, "")) == alone


def test_ctrl_c_ends_busy_workers_too(demo):
    run = start(demo, STALLED)
    assert run.stdout.readline() == b"working\n"

    os.killpg(run.pid, signal.SIGINT)

    # The pipes close only when the workers have gone as well.
    assert run.communicate(timeout=60)[1] == b"pwlint: interrupted\n"
    assert run.returncode == 130


@pytest.mark.skipif(sys.platform != "linux", reason="other systems spawn")
def test_workers_are_forked_whatever_the_default_of_python(demo):
    prelude = """
default = multiprocessing.context._default_context
default._default_context = multiprocessing.get_context("forkserver")
os.register_at_fork(after_in_child=lambda: open("forked", "w").close())
"""
    assert report_of(start(demo, prelude, "--no-cache"))["findings"]
    assert (demo / "forked").exists()


def test_ctrl_c_reaches_no_worker_that_is_still_starting(demo):
    prelude = """
import signal
multiprocessing.set_start_method("fork")
os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), signal.SIGINT))
"""
    assert report_of(start(demo, prelude, "--no-cache"))["findings"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_a_parent_that_is_killed(demo, ending):
    run = start(demo, STALLED)
    assert run.stdout.readline() == b"working\n"

    run.send_signal(ending)

    assert run.communicate(timeout=60)[1] == b""


def test_a_killed_worker_is_replaced(demo, tmp_path):
    alone = report_of(start(demo, "", "--no-cache", "--jobs", "1"))
    killed = tmp_path / "killed"
    once = f"not os.path.exists({str(killed)!r}) and os.mkdir({str(killed)!r}) is None"

    assert report_of(start(demo, KILLED % once, "--no-cache")) == alone
    assert killed.exists()


def test_a_file_that_gets_each_worker_killed_is_named(demo):
    run = start(demo, KILLED % "entry.path.endswith('.spec.ts')", "--no-cache")

    [message] = run.communicate(timeout=60)[1].decode().splitlines()

    assert "killed twice" in message and ".spec.ts" in message
    assert run.returncode == 2


def test_a_baseline_does_not_depend_on_the_folder_or_the_line_ends(demo, tmp_path):
    other = shutil.copytree(demo, tmp_path / "deeper" / "shop")
    for file in (each for each in other.rglob("*") if each.suffix in (".ts", ".yml", ".json")):
        file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")

    for folder in (demo, other):
        start(folder, "", "--write-baseline", "baseline.json").communicate()

    assert b"shared-file-path" in (demo / "baseline.json").read_bytes()
    assert (other / "baseline.json").read_bytes() == (demo / "baseline.json").read_bytes()


def test_a_windows_path_is_followed_up_to_its_drive(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep=ntpath.sep))

    folder = paths.absolute(r"C:\my shop\src\..\e2e")

    assert list(paths.ancestors(folder)) == ["C:/my shop/e2e", "C:/my shop", "C:/"]
    assert paths.join(folder, "../a.ts") == "C:/my shop/a.ts"
    assert paths.join(folder, "D:/b.ts") == "D:/b.ts"
