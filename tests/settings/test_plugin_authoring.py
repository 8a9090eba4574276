"""What the author of a team's rule meets: watches, arguments, imports, options and crashes."""

import json
import sys

import pytest
from adoption_project import Project, spec

from pwlint.engine.watches import flaw_in_watch

PLUGIN = """{imports}
from pwlint.api import *

class Echo(Rule):
    name, family = "echo", "house"
    watches = {watches!r}
    options = {{"word": "default", "sizes": [1]}}

    def check(self, suite):
        for routine, call in suite.effects(Call):
            yield Finding(site=call.site, message=str({said}), hint="none")
"""
SETTINGS = "plugins = ['lint/echo.py']\nselect = ['echo']\n"
OPENS = spec(a="await page.goto('/');")


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PWLINT_TRUST", "1")
    (tmp_path / "project").mkdir()
    project = Project(tmp_path / "project", monkeypatch, capsys)
    project.write({"pwlint.toml": SETTINGS, "a.spec.ts": OPENS})
    return project


def echo(said="call.callee", watches=("Page.goto",), imports=""):
    return {"lint/echo.py": PLUGIN.format(said=said, watches=watches, imports=imports)}


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("request.post", "APIRequestContext.post"),
        ("Request.post", "APIRequestContext.post"),
        ("page.request.pots", "APIRequestContext.post"),
        ("Page.gotoo", "Page.goto"),
        ("page.goto()", "Page.goto"),
        ("Pagee.goto", "Page.goto"),
        ("Page.goto()", "Page.goto"),
        ("Page.wait_for_timeout", "Page.waitForTimeout"),
        ("Page.keyboard.press", "Keyboard.press"),
        ("context.addCookies", "BrowserContext.addCookies"),
        ("testInfo.attach", "TestInfo.attach"),
        ("fs.rmSyncc", "fs.rmSync"),
        ("fs.rmSinc", "fs.rmSync"),
        ("test.slwo", "test.slow"),
        ("expect.toHaveScreenshot", "toHaveScreenshot"),
        ("PageAssertions.toHaveScreenshots", "toHaveScreenshot"),
        ("@playwright/test#expect", "expect"),
        ("LoginPage.signIn", "signIn"),
        ("requests.post", "requests#post"),
        ("support/api.ts#createUser", "createUser"),
        ("@acme/sdk#users.create", "@acme/sdk#create"),
    ],
)
def test_a_watch_that_cannot_match_gets_the_right_spelling(wrong, right):
    assert f"`{right}`" in flaw_in_watch(wrong)
    assert flaw_in_watch(right) is None


@pytest.mark.parametrize(
    "entry", "fs.chmodSync fs.outputJson fs.copySync Page.$$ test.step expect.poll chart.js#draw".split()
)
def test_rarer_watches_are_taken(entry):
    assert flaw_in_watch(entry) is None


@pytest.mark.parametrize("entry", ["", "Page.*", "Page.keyboard", "Locator.zzzz"])
def test_what_names_no_call_is_refused(entry):
    assert flaw_in_watch(entry)


def test_a_wrong_watch_stops_the_run(project):
    project.write(echo(watches=("Page.gotoo",)))
    assert "plugin lint/echo.py: the rule `Echo` watches `Page.gotoo`" in project.refusal()


def test_a_function_of_a_package_that_pwlint_knows_can_be_watched(project):
    project.write(echo(watches=("axios#post", "node:fs#rmSync", "requests#post")))
    imports = "import axios from 'axios';\nimport { rmSync } from 'fs';\n"
    python = (
        "import requests\nfrom playwright.sync_api import Page\ndef test_a(page):\n    requests.post('/a')\n"
    )
    project.write(
        {"a.spec.ts": imports + spec(a="await axios.post('/a'); rmSync('a');"), "test_a.py": python}
    )
    assert project.found(key="message") == ["axios#post", "node:fs#rmSync", "requests#post"]


def test_a_field_is_a_value_or_missing_or_unknown(project):
    written = {
        "{ data: { tenant: 'a' } }": "a",
        "{ data: JSON.stringify({ tenant: 'b' }) }": "b",
        "{ data: { ...outside, tenant: `c${info.retry}` } }": "c<retry>",
        "{ data: outside ? { tenant: 'd', x: 1 } : { tenant: 'd' } }": "d",
        "{ data: {} }": "undefined",
        "": "undefined",
        "{ data: { ...outside } }": "<…>",
        "outside": "<…>",
    }
    calls = "\n".join(f"await page.request.post('/a', {options});" for options in written)
    said = "describe(field_of(call.argument(1), 'data', 'tenant'))"
    project.write({**echo(said, ("APIRequestContext.post",)), "a.spec.ts": spec(a=calls)})
    assert project.found(key="message") == list(written.values())


def test_a_fixture_s_function_is_watched_under_the_fixture_s_name(project):
    source = """import { test as base } from '@playwright/test';
import sdk from '@acme/sdk';
async function create(name) {}
const test = base.extend({
  inline: async ({}, use) => use(async (name) => {}),
  named: async ({}, use) => use(create),
  bound: async ({}, use) => use(create.bind(null)),
  packaged: async ({}, use) => use(sdk.make),
  other: async ({}, use) => use(async (name) => {}),
});
const helper = (seed) => seed('passed on');
test('a', async ({ inline, named: renamed, bound, packaged, other }) => {
  await inline('1');
  await renamed('2');
  await bound('3');
  await packaged('4');
  await helper(inline);
  await create('not the fixture');
  await other('not watched');
});
"""
    python = """import pytest
from playwright.sync_api import Page
@pytest.fixture
def inline():
    def make(name): pass
    yield make
def test_a(page, inline):
    inline('5')
"""
    project.write(echo("call.callee + ' ' + call.argument(0)", ("inline", "named", "bound", "packaged")))
    project.write({"a.spec.ts": source, "test_a.py": python})
    wanted = ["inline passed on", "inline 1", "named 2", "bound 3", "packaged 4", "inline 5"]
    assert project.found(key="message") == wanted


def test_a_hook_serves_the_tests_of_its_group(project):
    source = """import { test } from '@playwright/test';
test.describe('cart @web', { tag: ['@slow'], lock: 'db' }, () => {
  test.beforeAll(async ({ browser }) => { await browser.newPage(); });
  test('a', { tag: '@own', lock: 'mail' }, () => {});
  test.skip('b', () => {});
});
test('outside', () => {});
"""
    said = "[(t.title_path, t.tags, t.locks) for t in suite.tests_of(routine)] + [len(suite.tests())]"
    project.write({**echo(said, ("Browser.newPage",)), "a.spec.ts": source})
    wanted = [(("cart @web", "a"), ("@slow", "@own", "@web"), ("db", "mail")), 2]
    assert project.found(key="message") == [str(wanted)]


@pytest.mark.parametrize(
    "imports",
    [
        "from house_words import WORD",
        "from .house_words import WORD",
        "from . import house_words; WORD = house_words.WORD",
        "import house_lib.deep; WORD = house_lib.deep.WORD",
    ],
)
def test_a_plugin_imports_the_files_beside_it_afresh_and_leaves_no_trace(project, imports):
    path = list(sys.path)
    project.write({**echo("WORD", imports=imports), "lint/house_lib/deep.py": "from house_words import WORD"})
    for word in ("one", "two"):
        project.write({"lint/house_words.py": f"WORD = '{word}'"})
        assert project.found(key="message") == [word]
    assert (sys.path, "house_words" in sys.modules) == (path, False)
    assert not list(project.folder.rglob("__pycache__"))


def test_a_file_beside_a_plugin_runs_only_with_trust_and_hides_no_module(project, monkeypatch):
    runs = "open('ran', 'w').close()"
    project.write({**echo(imports="import colorsys"), "lint/colorsys.py": runs})
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    assert project.found() == ["a.spec.ts"]

    project.write({**echo(imports="import house_words"), "lint/house_words.py": runs})
    monkeypatch.delenv("PWLINT_TRUST")
    assert "--trust" in project.refusal()
    assert project.found("--no-plugins --select page-pause") == []
    assert not (project.folder / "ran").exists()


def test_an_import_may_not_follow_a_link_out_of_the_project(project, tmp_path):
    project.write(echo(imports="import house_words"))
    (tmp_path / "outside.py").write_text("open('ran', 'w').close()")
    (project.folder / "lint/house_words.py").symlink_to(tmp_path / "outside.py")
    assert "`house_words.py` leads out of the project" in project.refusal()
    assert not (project.folder / "ran").exists()


def test_an_imported_file_counts_as_a_part_of_the_plugin(project):
    project.write({**echo(imports="import house_words"), "lint/house_words.py": ""})
    assert "which this run reads" in project.refusal("check --output-file lint/house_words.py")
    assert project.found("lint/house_words.py") == ["a.spec.ts"]


def test_each_folder_gets_the_options_of_its_settings(project):
    project.write(echo("(self.options['word'], self.options['sizes'])"))
    project.write(
        {
            "b/pwlint.toml": "extend = '../pwlint.toml'\nrule-options.echo.word = 'b'",
            "b/c/pwlint.toml": "extend = '../pwlint.toml'\nrule-options.echo.sizes = [2]",
            "b/b.spec.ts": OPENS,
            "b/c/c.spec.ts": OPENS,
        }
    )
    assert project.found(key="message") == ["('default', [1])", "('b', [1])", "('b', [2])"]
    assert 'rule-options = {"echo": {"word": "b"' in project.run("check --show-settings b")[1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("echo.wort = 'a'", "did you mean `word`?"),
        ("echo.word = 1", "`rule-options.echo.word` must be a string"),
        ("echo.sizes = ['a']", "`rule-options.echo.sizes[0]` must be a whole number"),
        ("echo = 1", "must be a table"),
        ("ecko.word = 'a'", "did you mean `echo`?"),
        ("fixed-port.word = 'a'", "takes no options"),
    ],
)
def test_a_wrong_option_is_refused(project, line, words):
    project.write({**echo(), "pwlint.toml": f"{SETTINGS}rule-options.{line}"})
    assert words in project.refusal()


@pytest.mark.parametrize(
    ("said", "place"),
    [
        ("call.args[7]", "IndexError: tuple index out of range (at lint/echo.py:11)"),
        ("house_words.parse()", "(at lint/house_words.py:3)"),
        ("suite.sites.calls('Page.pause')", "(at lint/echo.py:11)"),
        ("exit(0)", "SystemExit: 0 (at lint/echo.py:11)"),
    ],
)
def test_a_crash_names_the_line_in_the_plugin(project, said, place):
    helper = "import json\ndef parse():\n    return json.loads('{')"
    project.write(
        {**echo(said, imports="import house_words; from sys import exit"), "lint/house_words.py": helper}
    )
    code, out, err = project.run("check")
    assert code == 2
    assert place in out + err


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("site=call.site", "site=call", "such as `call.site`, and not a `Call` (at lint/echo.py:11)"),
        ("yield", "return", "must `yield` each finding, or return a list of them (at lint/echo.py:9)"),
        ("watches", "watch", "has `watch` but no `watches`"),
    ],
)
def test_a_slip_in_a_rule_is_named(project, right, wrong, said):
    project.write({"lint/echo.py": echo()["lint/echo.py"].replace(right, wrong)})
    code, out, err = project.run("check")
    assert code == 2
    assert said in out + err


def test_what_a_rule_prints_stays_out_of_the_report(project):
    project.write(echo("print('checking') or 'found'", imports="print('loading')"))
    _, out, err = project.run("check --output-format json")
    assert [finding["message"] for finding in json.loads(out)["findings"]] == ["found"]
    assert "loading" in err and "checking" in err


def test_a_plugin_that_is_no_file_is_named(project):
    project.write({**echo(), "pwlint.toml": "plugins = ['lint']"})
    assert "plugin lint is no file; list each Python file" in project.refusal()


@pytest.mark.parametrize("text", ["\n1 / 0", "\ndef ("])
def test_a_failure_to_load_names_the_line(project, text):
    project.write({**echo(imports="import house_words"), "lint/house_words.py": text})
    assert "(at lint/house_words.py:2)" in project.refusal()
