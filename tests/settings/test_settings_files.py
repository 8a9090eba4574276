import pytest
from adoption_project import FAULTY, Project, spec

from pwlint.declarations import Callee, DeclaredSchedule
from pwlint.engine.rulebook import Rulebook
from pwlint.options import Options
from pwlint.output.formats import FORMATS
from pwlint.settings.finder import SettingsFinder
from pwlint.settings.keys import KEYS, OUTPUT_FORMATS
from pwlint.settings.patterns import Pattern

IGNORE = 'ignore = ["unawaited-attach"]\n'


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    return Project(tmp_path, monkeypatch, capsys)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exlude = []", "unknown key `exlude`; did you mean `exclude`?"),
        ("fail_on = 'never'", "did you mean `fail-on`?"),
        ("select = 'all'", "`select` must be a list, not a string"),
        ("exclude = [1]", "`exclude[0]` must be a string"),
        ("exclude = ['!a']", "cannot be negated"),
        ("workers = true", "`workers` must be a whole number"),
        ("shards = 0", "1 or more"),
        ("ignore = ['unawaited-atach']", "`ignore`: no rule is called `unawaited-atach`; did you mean"),
        ("severity.parallel = 'warn'", "`severity.parallel` cannot be `warn`; did you mean `warning`?"),
        ("[[creates]]\ncal = 'a'", "unknown key `creates[0].cal`; did you mean `call`?"),
        ("[[creates]]\nfield = 'a'", "needs the key `call`"),
        ("unique-functions = ['ids.ts#next']", "`ids.ts`, which is no file"),
        ("[schedule.'gone.config.ts']\nworkers = 1", "`gone.config.ts`, which is no file"),
        ("extend = 'pwlint.toml'", "circle"),
        ("output-file = '../report.txt'", "inside the project"),
        ("[severity]\nbaseline = 'b.json'", "move `baseline` above the first table"),
        ("[per-file-ignores]\nstrict = true", "move `strict` above the first table"),
        ("required-version = 0.2", 'must stand in quotes, as in `"0.2"`'),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(project, text, words):
    project.write({"pwlint.toml": text})

    message = project.refusal()
    assert message.startswith("pwlint: pwlint.toml")
    assert words in message


def test_pyproject_with_a_bom_and_crlf(project):
    project.write(
        {"a.spec.ts": FAULTY, "pyproject.toml": f"\ufeff[tool.pwlint]\n{IGNORE}".replace("\n", "\r\n")}
    )

    assert project.found() == []


def test_the_nearest_settings_apply_and_may_extend(project):
    project.write({f"{folder}/a.spec.ts": FAULTY for folder in ("plain", "own", "heir", "again")})
    project.write(
        {
            "pwlint.toml": f"{IGNORE}severity.evidence = 'advice'",
            "plain/pyproject.toml": "[project]",
            "own/pwlint.toml": "",
            "heir/pwlint.toml": "extend = '../pwlint.toml'",
            "again/pwlint.toml": "extend = '../pwlint.toml'\nextend-select = ['unawaited-attach']",
        }
    )

    assert project.found() == ["again/a.spec.ts", "own/a.spec.ts"]
    assert project.found(key="severity") == ["advice", "error"]
    assert project.found("--config pwlint.toml") == []


def test_flags_win(project):
    project.write({"a.spec.ts": FAULTY, "pwlint.toml": f"{IGNORE}fail-on = 'never'\noutput-format = 'json'"})

    code, out, _ = project.run("check --select evidence")
    assert (code, out[0]) == (0, "{")
    assert project.run("check --extend-select evidence --fail-on error")[0] == 1


def test_excluded_files_report_only_when_named_and_not_forced(project):
    project.write({"old/a.spec.ts": FAULTY, "pwlint.toml": "exclude = ['old']", "old/pwlint.toml": "broken"})

    assert project.found() == project.found(".") == []
    assert project.found("old/a.spec.ts") == ["old/a.spec.ts"]
    assert project.run("check old/a.spec.ts --force-exclude") == (0, "", "")


def test_excluded_files_stay_context(project):
    project.write({"old/playwright.config.ts": "export default { testDir: '..', repeatEach: 2 };"})
    project.write({"a.spec.ts": spec(a="await page.screenshot({ path: 'a.png' });")})
    project.write({"pwlint.toml": "exclude = ['old']"})

    assert project.found() == ["a.spec.ts"]


def test_per_file_ignores(project):
    project.write({"a.spec.ts": FAULTY, "old/a.spec.ts": FAULTY})
    project.write({"pwlint.toml": "[per-file-ignores]\n'old/**' = ['evidence']"})

    assert project.found() == ["a.spec.ts"]


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("old", "x/old/a.ts", True),
        ("old/", "old/a.ts", True),
        ("/old", "x/old/a.ts", False),
        ("./old/*.{ts,js}", "old/a.js", True),
        ("x/*.ts", "x/y/a.ts", False),
        ("**/y/*.ts", "x/y/a.ts", True),
        ("../other", "../other/a.ts", True),
        ("home", "a.ts", False),
    ],
)
def test_patterns(pattern, path, matches):
    absolute = f"/home/[p]/{path}".replace("[p]/../", "")

    assert Pattern(pattern, "/home/[p]").matches(absolute) == matches


def test_declarations_reach_the_analysis(project):
    text = """
    unique-functions = ["support/ids.ts#nextEmail", "@acme/ids#make", "plainName"]
    retries = 2
    [[creates]]
    call = "addUser"
    argument = 1
    field = "email"
    [schedule."playwright.config.ts"]
    shards = 4
    backend-per-shard = true
    """
    project.write({"pwlint.toml": text, "support/ids.ts": "", "playwright.config.ts": ""})
    root = project.folder.as_posix()
    flags = Options(cwd=root)

    options = Rulebook(flags, SettingsFinder(flags), [root]).analysis_options()

    assert options.what_if.retries == 2
    assert options.declarations.unique == (
        Callee("make", "@acme/ids"),
        Callee("nextEmail", f"{root}/support/ids.ts"),
        Callee("plainName"),
    )
    (access,) = options.declarations.accesses
    assert (access.verb, access.callee, access.argument, access.field) == (
        "creates",
        Callee("addUser"),
        1,
        "email",
    )
    assert options.declarations.schedules == (
        DeclaredSchedule(f"{root}/playwright.config.ts", None, 4, True),
    )


def test_settings_know_every_output_format():
    assert set(OUTPUT_FORMATS) == set(FORMATS)


def test_every_key_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "settings.md").read_text(encoding="utf-8")

    assert [key for key in KEYS if f"`{key}`" not in page] == []
