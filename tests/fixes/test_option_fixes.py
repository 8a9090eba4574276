import pytest

from pwlint.engine.fixing import fix
from pwlint.engine.run import check
from pwlint.options import Options

SPEC = "import { test } from '@playwright/test';\ntest('opens', ({ page }) => page.goto('/'));\n"
GATE = "failOnFlakyTests: !!process.env.CI"


@pytest.fixture
def fixed(tmp_path):
    def run(config, line_end="\n"):
        path = tmp_path / "playwright.config.ts"
        path.write_bytes(f"export default {config};\n".replace("\n", line_end).encode())
        (tmp_path / "a.spec.ts").write_text(SPEC)
        fix(Options(cwd=tmp_path.as_posix(), use_cache=False), unsafe=True, check=check).write()
        return path.read_bytes().decode().removeprefix("export default ").removesuffix(f";{line_end}")

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{ trace: 'on', use: { locale: 'de' } }", "{ use: { trace: 'on', locale: 'de' } }"),
        ("{ use: { timeout: 9, locale: 'de' } }", "{ timeout: 9, use: { locale: 'de' } }"),
        ("{ use: { locale: 'de', timeout: 9 } }", "{ timeout: 9, use: { locale: 'de', } }"),
        (
            "{\n  // Why German.\n  use: {\n    locale: 'de',\n    timeout: 9,\n  },\n}",
            "{\n  timeout: 9,\n  // Why German.\n  use: {\n    locale: 'de',\n  },\n}",
        ),
    ],
)
def test_a_misplaced_option_is_moved(fixed, before, after):
    assert fixed(before) == after


@pytest.mark.parametrize(
    "config",
    [
        "{\n  use: {\n    // The shop is slow.\n    timeout: 9,\n  },\n}",
        "{\n  use: {\n    timeout: 9, // The shop is slow.\n  },\n}",
        "{ timeout: 5, use: { timeout: 9 } }",
        "{ testDir: '.', use: process.env.CI ? { timeout: 9 } : {} }",
        "{ projects: [{ name: 'a', use: { timeout: 9 } }] }",
    ],
)
def test_a_move_that_would_strand_a_comment_or_change_its_reach_is_not_made(fixed, config):
    assert fixed(config) == config


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{ use: { baseUrl /* why */: 'a' } }", "{ use: { baseURL /* why */: 'a' } }"),
        ("{ 'fullyParalel': true }", "{ fullyParallel: true }"),
        ("{ reporter: [['html', { outputDir: 'a' }]] }", "{ reporter: [['html', { outputFolder: 'a' }]] }"),
    ],
)
def test_a_misspelt_option_is_renamed(fixed, before, after):
    assert fixed(before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{ retries: 2 }", f"{{ {GATE}, retries: 2 }}"),
        (
            "{ projects: [{ name: 'a', retries: 1 }] }",
            f"{{ {GATE}, projects: [{{ name: 'a', retries: 1 }}] }}",
        ),
        (
            "{\n  testDir: '.', // Here.\n  // On CI only.\n  retries: 2,\n}",
            f"{{\n  testDir: '.', // Here.\n  {GATE},\n  // On CI only.\n  retries: 2,\n}}",
        ),
        ("{ retries: 2, failOnFlakyTests: false }", "{ retries: 2, failOnFlakyTests: false }"),
        (
            "{ retries: 2, use: { failOnFlakyTests: true } }",
            "{ failOnFlakyTests: true, retries: 2, use: { } }",
        ),
    ],
)
def test_the_gate_is_added_once(fixed, before, after):
    assert fixed(before) == after


def test_line_ends_are_kept(fixed):
    assert fixed("{\n  retries: 2,\n}", "\r\n") == f"{{\r\n  {GATE},\r\n  retries: 2,\r\n}}"
