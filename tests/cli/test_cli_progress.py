import io

import pytest

from pwlint.cli.progress import ProgressBar


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def capable_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)


def drawn(stream, seconds_per_step):
    now = 0
    with ProgressBar(stream, clock=lambda: now) as bar:
        for done in range(1, 5):
            now += seconds_per_step
            bar.update(done, 4)
    return stream.getvalue()


def test_a_short_run_draws_nothing():
    assert drawn(Terminal(), 0.2) == ""


def test_a_pipe_gets_no_bar():
    assert drawn(io.StringIO(), 5) == ""


def test_the_bar_appears_after_a_second_and_gives_the_cursor_back():
    text = drawn(Terminal(), 0.4)

    assert [done for done in range(1, 5) if f"{done}/4" in text] == [3, 4]
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")
