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
        (
            spec("'x'"),
            {"config": "workers: 2"},
            ["because it takes more workers", "is warm", "only one test"],
        ),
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
    assert "Resource" not in explain(spec("'x'"), "a.spec.ts:5")


TOOLS = """import { prepare } from 'acme-kit';
export async function viaPackage() {
  await prepare();
}
export function used(word) {
  return word.trim();
}
export const unused = (word) => word.trim();
"""
CALLS_TOOLS = """import { viaPackage, used } from './tools';
test('t', async ({ page }) => {
  await viaPackage();
  used('a');
});
function forgotten(word) {
  return word.trim();
}"""
REASONS = {
    "package": "tests call `acme-kit`, and pwlint does not know what it does",
    "uncalled": "No test is seen to call",
    "harmless": "This line was followed",
    "unloaded": "is seen to load this file",
}


@pytest.mark.parametrize(
    ("place", "reason"),
    [
        ("tools.ts:3", "package"),
        ("a.spec.ts:4", "package"),
        ("tools.ts:6", "harmless"),
        ("a.spec.ts:5", "harmless"),
        ("tools.ts:8", "uncalled"),
        ("a.spec.ts:8", "uncalled"),
        ("other.ts:1", "unloaded"),
    ],
)
def test_a_line_with_no_effect_gets_the_one_reason_that_holds(explain, place, reason):
    said = explain(CALLS_TOOLS, place, **{"tools.ts": TOOLS, "other.ts": "let a;\n"})

    assert [name for name, text in REASONS.items() if text in said] == [reason]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("await page.waitForTimeout(500);", "fixed-sleep"),
        ("await page.getByRole('button').click({ force: true });", "forced-action"),
        ("await page.waitForLoadState('networkidle');", "networkidle-wait"),
    ],
)
def test_a_rule_that_is_off_still_has_its_say(explain, line, rule):
    text = f"test('t', async ({{ page }}) => {{\n{line}\n}});"
    said = explain(text, "a.spec.ts:3", **{"pwlint.toml": "select = ['parallel']"})

    assert f"Not reported as {rule}, because the rule is off" in said
    assert "No rule finds" not in said


def test_every_line_at_which_check_reports_is_said_to_be_reported(explain):
    text = """const EMAIL = 'pat@example.test';
// pwlint-disable-next-line fixed-port
test('t', ({ request }) => request.post('/api/users', { data: { email: EMAIL } }));"""

    assert "[fixed-resource-name]" in explain(text, "a.spec.ts:2")
    assert "[unused-disable]" in explain(text, "a.spec.ts:3")


@pytest.mark.parametrize("data", ["{ text: 'hi' }", "{ slug: Math.random() }", "{ slug: 'hi' }"])
def test_the_reader_of_a_path_learns_who_posts_to_it(explain, data):
    text = f"""test('reads', ({{ request }}) => request.get('/api/notes'));
test('adds', ({{ request }}) => request.post('/api/notes', {{ data: {data} }}));"""

    assert "Written by   `a.spec.ts:3`" in explain(text, "a.spec.ts:2")


def test_a_post_that_counts_as_a_read_is_said_to(explain):
    said = explain("test('t', ({ request }) => request.post('/api/notes/search'));", "a.spec.ts:2")

    assert "the request at `a.spec.ts:2` is taken to only ask" in said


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
