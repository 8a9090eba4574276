import pytest
from audit_projects import project, write

from pwlint.cli.main import main

TWO_PROJECTS = "retries: 1, projects: [{ name: 'a' }, { name: 'b' }]"
HELPER = """export async function shoot(page, name) {
  await page.screenshot({
    path: `shots/${name}.png`,
  });
}
"""


def spec(name, start="test", comment=""):
    return f"""import {{ shoot }} from './shoot';
{start}('pays', async ({{ page }}, info) => {{
  await shoot(page, {name}); {comment}
  await page.reload();
}});
"""


@pytest.fixture
def explain(tmp_path, monkeypatch, capsys):
    def run(text, place, *args, config=TWO_PROJECTS, code=0, **files):
        monkeypatch.chdir(write(project(tmp_path, text, config), {"shoot.ts": HELPER, **files}))
        assert main(["explain", "--no-cache", place, *args]) == code
        output = capsys.readouterr()
        return output.err if code else output.out

    return run


@pytest.mark.parametrize("place", ["shoot.ts:2", "shoot.ts:3", "shoot.ts:2:9", "a.spec.ts:4"])
def test_a_reported_line_shows_its_effect_address_executions_and_launch(explain, place):
    text = explain(spec("info.title"), place)

    for expected in [
        "error[shared-file-path]",
        "Effect: writes a file with `Page.screenshot`, at `shoot.ts:2`",
        "path `shots/<title>.png`",
        "<title>: the test's own title; the same in every project",
        "`pays` in `a` and `b`, with up to 2 attempts",
        "`playwright.config.ts on CI`: several workers, no shards, 1 retry",
        "`shots/pays.png` (file) is hot",
        "a and b each run this (`playwright.config.ts:1`)",
    ]:
        assert expected in text


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        (spec("Math.random()"), {}, ["No rule finds a fault", "taken anew in each attempt", "is cold"]),
        (spec("require('ids').next()"), {}, ["it may be unique, so it gives no finding", "is unresolved"]),
        (spec("'x'"), {"config": "workers: 2"}, ["because it is latent", "is warm", "only one test"]),
        (spec("'x'", "test.skip"), {}, ["none: the test is skipped"]),
        (
            spec("'x'", comment="// pwlint-disable-line shared-file-path"),
            {},
            ["a disable comment silences it"],
        ),
        (spec("'x'"), {"pwlint.toml": "ignore = ['parallel']"}, ["because the rule is off"]),
        (
            spec("'x'"),
            {"pwlint.toml": "per-file-ignores = { '*.ts' = ['parallel'] }"},
            ["ignore the rule in it"],
        ),
    ],
)
def test_why_a_line_is_not_reported(explain, text, more, expected):
    said = explain(text, "a.spec.ts:4", **more)

    assert "Reported" not in said
    assert [each for each in expected if each not in said] == []


def test_a_finding_that_the_baseline_accepts(explain, capsys):
    explain(spec("'x'"), "a.spec.ts:4")
    main(["check", "--no-cache", "--write-baseline", "known.json"])

    said = explain(spec("'x'"), "a.spec.ts:4", **{"pwlint.toml": "baseline = 'known.json'"})
    assert "because the baseline accepts it" in said


def test_what_if_flags_apply(explain):
    text = "test('t', async () => { require('http').createServer().listen(4000); });"

    assert "error[fixed-port]" in explain(text, "a.spec.ts:2")
    assert "Held apart   `workers` is 1" in explain(text, "a.spec.ts:2", "--workers", "1")


def test_a_declaration_shows_what_its_test_reaches_and_a_plain_line_nothing(explain):
    assert "`shots/x.png` (file) is hot" in explain(spec("'x'"), "a.spec.ts:3")
    assert "No execution is seen to write" in explain(spec("'x'"), "a.spec.ts:5")
    assert "is seen to load this file" in explain(spec("'x'"), "other.ts:1", **{"other.ts": "let a;\n"})


@pytest.mark.parametrize(
    ("place", "complaint"),
    [
        ("a.spec.ts", "give FILE:LINE"),
        ("a.spec.ts:0", "has no line 0"),
        ("a.spec.ts:99", "its lines are 1 to 6"),
        ("a.spek.ts:1", "did you mean `a.spec.ts`?"),
        (".:1", "is a folder"),
    ],
)
def test_a_bad_place_is_refused(explain, place, complaint):
    assert complaint in explain(spec("'x'"), place, code=2)
