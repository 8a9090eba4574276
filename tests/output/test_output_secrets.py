"""Canaries wherever a team keeps secrets, and none of them in any output."""

import json
import re

import pytest

from pwlint.cli.audit import FORMATS as AUDIT_FORMATS
from pwlint.cli.main import main
from pwlint.engine.run import check
from pwlint.options import Options
from pwlint.output.formats import FORMATS
from pwlint.quoting import quoted
from pwlint.redaction import program_of, redacted

FILES = {
    ".gitignore": "keys.json\n.env\n",
    ".env": "OWNER=canary-env\n",
    "keys.json": '{"owner": "canary-ignored@shop.test", "file": "canary-ignored.png"}',
    "package.json": '{"scripts": {\n"e2e": "A=canary-script playwright test -g canary-grep || true"\n}}',
    "playwright.config.ts": """export default {
  fullyParallel: true, workers: 4, retries: 1,
  httpCredentials: { username: 'ann', password: 'canary-misplaced' },
  use: { baseURL: 'https://ann:canary-base@shop.test', extraHTTPHeaders: { 'X-Bypass': 'canary-use' } },
  webServer: [
    { command: 'DB=canary-variable node serve.js --key canary-argument' },
    { command: 'node b.js', url: 'http://localhost:3000/up?probe=canary-probe' },
  ],
};
""",
    "a.spec.ts": """import { test, expect } from '@playwright/test';
import { execSync, spawn } from 'node:child_process';
import { Client } from 'pg';
import keys from './keys.json';
for (const n of [1, 2]) test(`at https://pay.test/?code=canary-title ${n}`, async ({ page, request }) => {
  await page.goto('https://ann:canary-p@ss@admin.other.test/in?sig=canary-query#access=canary-fragment');
  await page.getByLabel('Email').fill('ann@shop.test');
  await page.getByLabel('Password').fill('canary-form');
  page.getByRole('button', { name: 'Sign in' }).click();
  page.getByLabel('Password')
    .fill('canary-chained');
  await page.screenshot({ path: 'shot.png' }); // the password is canary-comment
  await request.post('/api/users?access=canary-relative', {
    headers: { Authorization: 'Bearer canary-header' },
    data: { email: 'bo@shop.test', password: 'canary-body' },
  });
  await request.put('/api/settings?a=1&access=canary-second', { data: { theme: 'dark' } });
  await request.post('https://hooks.slack.com/services/T01/B02/canaryWebhook1', { data: { text: 'a' } });
  await request.post('https://discord.com/api/webhooks/123/canary-discord', { data: { text: 'a' } });
  await request.post('/api/users', { data: { email: keys.owner } });
  await page.screenshot({ path: keys.file });
  execSync('PGPASSWORD=canary-prefix psql -h db -c "delete from sessions where token = \\'canary-sql\\'"');
  spawn('mysql', ['-uroot', '-pcanary-flag']);
  page.goto('/a?session=canary-dropped');
  const db = new Client({ connectionString: 'postgres://ann:canary-database@db.test/shop' });
  await db.query('DELETE FROM orders'); const other = 'Server=db;User Id=sa;Password=canary-ado;';
  await request.delete('/api/carts'); await logIn(page, 'ann', 'canary-positional');
});
""",
    "py/pytest.ini": "[pytest]\naddopts = -n 2 --base-url https://ann:canary-ini@shop.test\n",
    "py/test_b.py": """import subprocess, requests, pytest
from playwright.sync_api import Page
@pytest.mark.parametrize("n", [1, 2])
def test_b(page, n):
    page.get_by_label("Password").fill("canary-python")
    page.screenshot(path="b.png")
    subprocess.run(["redis-cli", "-a", "canary-list", "flushall"])
    requests.delete("https://ann:canary-requests@api.other.test/carts?k=canary-k")
""",
    ".github/workflows/e2e.yml": """on: push
jobs:
  e2e:
    runs-on: ubuntu-latest
    steps:
      - env:
          DATABASE: canary-workflow
        run: KEY=canary-inline npx playwright test --token canary-run || true
      - run: |
          curl -H "X-Key: canary-curl" https://status.test/canary-path
          npm run e2e
          deploy -u ann:canary-deploy
""",
}
EVERY_RULE = ["--extend-select", "hygiene,ci,config", "--strict"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for path, text in FILES.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    monkeypatch.chdir(tmp_path)

    def run(*args):
        main(list(args))
        return "".join(capsys.readouterr())

    return run


def canaries(text):
    return set(re.findall(r"(?i)canary[\w-]*", text))


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_of_a_check_shows_one(format, run):
    shown = run("check", *EVERY_RULE, "--output-format", format)

    assert all(rule in shown for rule in ("missing-await", "masked-exit-status", "misplaced-config-option"))
    assert canaries(shown) == set()


@pytest.mark.parametrize("format", AUDIT_FORMATS)
def test_no_format_of_an_audit_shows_one(format, run):
    shown = run("audit", "--output-format", format)

    assert "shot.png" in shown
    assert canaries(shown) == set()


def test_an_audit_still_names_programs_and_hosts(run, tmp_path):
    run("audit", "--output-format", "json", "--output-file", "audit.json")
    rows = json.loads((tmp_path / "audit.json").read_text())["surfaces"]

    addresses = {address for row in rows for address in row["addresses"]}
    assert {"sessions", "mysql", "redis-cli", "node", "http://localhost:3000/up?probe=…"} <= addresses


def test_the_page_quotes_only_the_line_and_the_strings_of_the_address(run, tmp_path):
    spec = FILES["a.spec.ts"].replace("'shot.png' }", "'shot.png', style: 'private-a' }")
    (tmp_path / "a.spec.ts").write_text(spec.replace("canary-comment", "x\nuse(private_b); // private-c"))

    page = run("audit", "--output-format", "html")

    assert "path: &#39;shot.png&#39;, style: &#39;&#8230;&#39;" in page
    assert not re.search("private[-_][abc]", page)


@pytest.mark.parametrize("path", ["a.spec.ts", "playwright.config.ts", "py/test_b.py"])
def test_explain_shows_none(path, run):
    lines = range(1, FILES[path].count("\n") + 1)
    shown = "".join(run("explain", f"{path}:{line}") for line in lines)

    assert "Resource: " in shown
    assert canaries(shown) == set()


def test_the_findings_that_an_editor_gets_hold_none(run, tmp_path):
    findings = check(Options(cwd=tmp_path.as_posix(), use_cache=False)).findings

    assert findings
    assert canaries(str([(f.message, f.hint, f.label, f.related, f.holds_under) for f in findings])) == set()


def test_a_baseline_holds_none_and_one_that_does_still_accepts(run, tmp_path):
    run("check", "--write-baseline", "known.json")
    written = (tmp_path / "known.json").read_text()
    assert canaries(written) == set()
    assert "code=…" in written

    (tmp_path / "known.json").write_text(written.replace("code=…", "code=canary-title"))

    assert "missing-await" not in run("check", "--baseline", "known.json")


def test_a_fix_still_moves_the_real_text(run, tmp_path):
    run("check", "--fix", "--unsafe-fixes", "--select", "misplaced-config-option")

    config = (tmp_path / "playwright.config.ts").read_text()
    assert config.index("use:") < config.index("canary-misplaced")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("`https://a:b/c@d.test/e?f=g&h=<random>`", "`https://d.test/e?f=…&h=<random>`"),
        ("redis://:a@db:6379/0", "redis://db:6379/0"),
        ("http://localhost:3000/@ann?to=a@b.test", "http://localhost:3000/@ann?to=…"),
        ("https://api.telegram.org/bot12:AA-b/send", "https://api.telegram.org/bot…/send"),
        ("/ping/9f8e7d6c5b4a39281706f5e4", "/ping/…"),
        ("/api/webhooks/stripe", "/api/webhooks/stripe"),
        ("src/hooks/useCart.ts:3", "src/hooks/useCart.ts:3"),
        ("Basic checkout at 1280x720", "Basic checkout at 1280x720"),
    ],
)
def test_text_is_redacted_once_and_for_all(text, shown):
    assert redacted(text) == redacted(shown) == shown


@pytest.mark.parametrize(
    ("command", "program"), [("A='b c' ./seed.sh d", "./seed.sh"), ("npx prisma db push", "prisma")]
)
def test_a_command_is_known_by_its_program(command, program):
    assert program_of(command) == program


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.ts", "const authFile = 'playwright/.auth/user.json';"),
        ("a.ts", "test('resets a password', ({ page }) => page.pdf({ path: `a/${b ? c : d}.pdf` }));"),
        ("a.ts", "await loginPage.getByRole('button', { name: 'Sign in' }).click();"),
        ("a.yml", "  - run: npx playwright test --shard=${{ matrix.shard }}/4 || true"),
        ("a.yml", "  - run: npm run test:smoke -w packages/shop -- --project chromium"),
        ("a.yml", "  - run: pnpm --filter @shop/web e2e && make report"),
        ("a.yml", "  - run: npx allure generate allure-results --clean && rm -rf allure-results"),
        ("a.yml", "  - run: pip install pytest-xdist && pytest tests/e2e -n auto --html=report.html"),
        ("a.yml", "  - run: npx playwright merge-reports --reporter html ./blobs"),
        ("pytest.ini", "addopts = --screenshot only-on-failure"),
        ("a.yml", "    name: report-${{ matrix.os }}"),
    ],
)
def test_ordinary_source_is_quoted_as_it_is(path, line):
    assert quoted(path, line) == line


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "use: { extraHTTPHeaders: {\n  Accept: 'a',\n  Tenant: 'canary',\n} }"),
        ("a.ts", "const cmd = 'mysql -u root canary';"),
        ("a.ts", "spawn(\n  'mysql',\n  [\n    'canary',\n  ],\n);"),
        ("a.ts", "const PASSWORD =\n  process.env.A ?? 'canary';"),
        ("a.ts", "await page.fill('input[type=password]', 'canary');"),
        ("a.py", "requests.get(url, headers={'Tenant': 'canary'}, auth=('ann', 'canary'))"),
        ("a.yml", "- env:\n    tenant: canary\n    PEM: |\n      canary\n  run: a"),
        ("a.yml", "run: |\n  deploy --key \\\n    canary"),
        ("a.yml", "with:\n  password: canary"),
        ("a.yml", "run: npm run deploy canary -- -w canary && make TOKEN=canary"),
        ("a.yml", "run: pnpm exec curl -F canary && npm config set key canary"),
        ("a.yml", "run: pytest tests --login ann canary && pytest -p canary --pin=canary"),
        ("a.yml", "run: pip config set global.key canary && pip install -i canary a"),
        ("a.yml", "run: npx seed canary && npx -y seed canary && npx playwright test -- canary"),
        ("a.yml", "run: rm -rf .auth # it is canary\nscript: pytest $FLAG canary; pytest '--pin' canary"),
        ("a.ts", "execSync(`cd db\n  mysql -u root -pcanary`); execSync('cd db\\nlogin canary');"),
        ("package.json", '"a": "rm x", "b": "login canary"'),
        ("a.sh", "export A=canary && deploy canary"),
    ],
)
def test_quoted_source_holds_none_and_keeps_its_columns(path, text):
    shown = quoted(path, text)

    assert canaries(shown) == set()
    assert list(map(len, shown.split("\n"))) == list(map(len, text.split("\n")))


@pytest.mark.parametrize(
    ("line", "has_note"),
    [
        ("const password = 'canary';", True),
        ("const pin = '12';", True),
        ("console.log('*** done ***');", False),
        ("const password = '******';", False),
    ],
)
def test_the_note_on_stars_comes_only_with_masked_text(line, has_note, tmp_path, monkeypatch, capsys):
    spec = f"import {{ test }} from '@playwright/test';\n{line}\ntest.only('a', () => {{}});\n"
    (tmp_path / "a.spec.ts").write_text(spec)
    monkeypatch.chdir(tmp_path)
    main(["check", "--no-cache", "--select", "focused-test", "--output-format", "full"])
    shown = capsys.readouterr().out

    assert "focused-test" in shown
    assert "canary" not in shown
    assert ("stars cover" in shown) is has_note
