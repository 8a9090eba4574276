"""What a run did not follow is named, and what cannot hide anything is not."""

import json

import pytest

from pwlint.cli.main import main

CONFIG = "export default { testDir: 'e2e', fullyParallel: true };\n"
CLIENT = "import { Ledger } from 'ledger-sdk';\nconst ledger = new Ledger();"
WORKFLOW = ".github/workflows/main.yml"
IMPORT = "import { test, expect } from '@playwright/test';\n"
SCRIPTS = json.dumps(
    {"scripts": {"browser": "playwright test", "verify": "npm run browser", "lint": "eslint"}}
)
LISTED = {"package.json": '{"devDependencies": {"@playwright/test": "1.55.0", "@shop/words": "1"}}'}


def spec(head, body):
    return {"e2e/a.spec.ts": f"{IMPORT}{head}\ntest('one', async ({{ page }}) => {{\n{body}\n}});\n"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(files, *args):
        for name, text in ({"playwright.config.ts": CONFIG} | spec("", "") | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        monkeypatch.chdir(tmp_path)
        return main(list(args)), *capsys.readouterr()

    (tmp_path / ".git").mkdir()
    return run


def entries(run, files, command="check"):
    document = json.loads(run(files, command, "--output-format", "json")[1])
    return [
        " ".join(str(entry[key]) for key in ("kind", "name", "count", "path", "line"))
        for entry in document["unfollowed"]
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (spec(CLIENT, "await ledger.book(1);\nawait ledger.undo();"), "package ledger-sdk 2 e2e/a.spec.ts 5"),
        (spec(CLIENT, "await Promise.all([1, 2].map((n) => ledger.book(n)));"), "package ledger-sdk 1 e2e/a.spec.ts 5"),
        (spec(CLIENT, "await ledger.wipe().catch(() => {});"), "package ledger-sdk 1 e2e/a.spec.ts 5"),
        (spec(CLIENT + "async function book() { return ledger.book(); }", "await book();"), "package ledger-sdk 1 e2e/a.spec.ts 3"),
        (spec("const { seed } = require('@shop/kit/db');", "await seed();"), "package @shop/kit 1 e2e/a.spec.ts 4"),
        (spec("import { seed } from './gone';", "await seed();"), "import ./gone 1 e2e/a.spec.ts 2"),
        (spec("const { name } = require('@/names');", "await page.fill('a', name);"), "import @/names 1 e2e/a.spec.ts 2"),
        (spec("import { wipe } from '@helpers/db';", "wipe();") | LISTED, "import @helpers/db 1 e2e/a.spec.ts 2"),
        (spec("import { wipe } from '@helpers/db';", "await wipe();") | LISTED | {"e2e/helpers/db.ts": ""}, "import @helpers/db 1 e2e/a.spec.ts 2"),
        (
            spec("import { api } from './made';", "await api.book();") | {"e2e/made.ts": "", ".gitignore": "made.ts\n"},
            "import ./made 1 e2e/a.spec.ts 2",
        ),
        (
            {"e2e/a.spec.ts": "import { test } from 'shop-kit';\ntest('one', async ({ page, till }) => {\nawait till.open(); });"},
            "package till 1 e2e/a.spec.ts 3",
        ),
        (
            {"playwright.config.ts": "import { base } from '@shop/preset';\nexport default { ...base, testDir: 'e2e' };"},
            "preset @shop/preset 1 playwright.config.ts 1",
        ),
        (
            {"playwright.config.ts": "import make from 'shop-preset';\nexport default make({ testDir: 'e2e' });"},
            "preset shop-preset 1 playwright.config.ts 1",
        ),
        ({"Jenkinsfile": "// npx playwright test\nsh 'npm ci'\nsh 'npm run verify'\n", "package.json": SCRIPTS}, "ci-service Jenkinsfile 1 Jenkinsfile 3"),
        ({".buildkite/main.yml": "steps:\n  - command: make e2e\n"}, "ci-service .buildkite/main.yml 1 .buildkite/main.yml 2"),
        ({".gitlab-ci.yml": "e2e:\n  script:\n    - farm submit --shard 1/4\n"}, "launch .gitlab-ci.yml 1 .gitlab-ci.yml 3"),
        ({".gitlab-ci.yml": "job:\n  script:\n    - npm ci\n    - rush e2e\n"}, "launch .gitlab-ci.yml 1 .gitlab-ci.yml 4"),
        ({WORKFLOW: "jobs:\n  a:\n    uses: shop/ci/.github/workflows/e2e.yml@v1\n"}, f"launch {WORKFLOW} 1 {WORKFLOW} 3"),
        ({"azure-pipelines.yml": "jobs:\n- template: playwright.yml@shared\n"}, "launch azure-pipelines.yml 1 azure-pipelines.yml 2"),
        ({".circleci/config.yml": "workflows:\n  a:\n    jobs:\n      - node/run: { npm-run: e2e }\n"}, "launch .circleci/config.yml 1 .circleci/config.yml 4"),
        ({"old/b.spec.ts": IMPORT + "test('two', () => {});"}, "spec old/b.spec.ts 1 old/b.spec.ts 1"),
        ({"e2e/b.flow.ts": IMPORT + "test('two', () => {});"}, "spec e2e/b.flow.ts 1 e2e/b.flow.ts 1"),
        (
            {"test_b.py": "import ledger\nfrom playwright.sync_api import Page\ndef test_b(page: Page):\n    ledger.Client().book(1)\n    ledger.title_of(1)\n    ledger.delete_book(1)\n"},
            "package ledger 2 test_b.py 4",
        ),
        (
            {"test_b.py": "from .gone import prepare\nfrom playwright.sync_api import Page\ndef test_b(page: Page):\n    prepare()\n"},
            "import gone 1 test_b.py 4",
        ),
    ],
)  # fmt: skip
def test_it_is_named_with_its_line(run, files, expected):
    assert entries(run, files) == [expected]


@pytest.mark.parametrize(
    "files",
    [
        spec("import Axe from '@axe-core/playwright';", "await new Axe({ page }).analyze();"),
        spec("import { setTimeout } from 'node:timers/promises';", "await setTimeout(1);"),
        spec("import { faker } from '@faker-js/faker';\nimport 'dotenv/config';", "await faker.x.y();"),
        spec("import { shout } from 'words';\nasync function f() { return shout('a'); }", "await f();"),
        spec("import pg from 'pg';", "const c = new pg.Client(); await c.connect(); await c.query('select a from b');"),
        spec("import { shout } from '@shop/words';", "shout('a');") | LISTED,
        spec("import type { T } from './gone';\nimport { unused } from './lost';", ""),
        spec(CLIENT, "await ledger.book('a');") | {"pwlint.toml": "[[creates]]\ncall = 'ledger-sdk#book'\n"},
        spec(CLIENT + "async function enter(n) { await ledger.book(n); }", "await enter('a');")
        | {"pwlint.toml": "[[creates]]\ncall = 'e2e/a.spec.ts#enter'\n"},
        {"playwright.config.ts": "import { use } from 'kit';\nexport default { use: { ...use } };"},
        {".gitlab-ci.yml": "job:\n  script: [npm install playwright, npm run e2e]\n", "package.json": '{"scripts": {"e2e": "cypress run"}}'},
        {"Jenkinsfile": "sh 'npm run lint'\n", "package.json": SCRIPTS},
        {"Jenkinsfile": "sh 'npx playwright test'\n", "pwlint.toml": "[schedule.'playwright.config.ts']\nshards = 2\n"},
        {"old/b.spec.ts": IMPORT + "test('two', () => {});", "pwlint.toml": "exclude = ['old']\n"},
    ],
)  # fmt: skip
def test_what_hides_nothing_is_not_named(run, files):
    assert entries(run, files) == []


def test_the_cache_keeps_entries_and_sees_their_causes_go(run):
    files = spec("import { seed } from './db';", "await seed();") | {"Jenkinsfile": "sh 'playwright test'"}
    first = entries(run, files)
    assert len(first) == 2
    assert entries(run, files) == entries(run, files, "audit") == first
    assert entries(run, files | {"e2e/db.ts": "export function seed() {}", "Jenkinsfile": "sh 'ls'"}) == []


def test_the_summary_has_one_line_and_verbose_the_rest(run):
    files = spec(CLIENT, "await ledger.book(1);") | {"Jenkinsfile": "sh 'playwright test'"}
    code, out, err = run(files, "check", "--fail-on-problems")
    assert (code, err) == (0, "")
    [line] = [line for line in out.splitlines() if "ledger-sdk" in line or "Jenkinsfile" in line]
    assert line.startswith("Not followed: calls into `ledger-sdk`; the CI in `Jenkinsfile`.")
    _, again, err = run(files, "check", "--verbose")
    assert again == out
    assert "config: playwright.config.ts\nrun as: playwright.config.ts outside CI: 1 test file" in err
    assert "e2e/a.spec.ts:5: unfollowed[package]" in err
    assert 'call = "ledger-sdk#book"' in err


@pytest.mark.parametrize(("more", "verdict"), [("", "cold"), ("await ledger.book(1);", "unseen")])
def test_a_layer_is_not_cold_beside_code_out_of_view(run, more, verdict):
    body = "await page.screenshot({ path: `shots/${crypto.randomUUID()}.png` });"
    audit = json.loads(run(spec(CLIENT, body + more), "audit", "--output-format", "json")[1])
    assert {layer["id"]: layer["verdict"] for layer in audit["layers"]}["filesystem"] == verdict


def test_show_files_lists_what_is_checked(run, tmp_path):
    files = spec("import { a } from './used';", "a();") | {
        "e2e/used.ts": "export function a() {}",
        "app.ts": "",
    }
    code, out, _ = run(files, "check", "--show-files", "e2e")
    assert (code, out.split()) == (
        0,
        [f"{tmp_path.as_posix()}/e2e/{name}" for name in ("a.spec.ts", "used.ts")],
    )


def test_show_settings_lays_the_flags_over_the_nearest_file(run):
    files = {
        "pwlint.toml": "workers = 2\nexclude = ['old']\n",
        "e2e/pwlint.toml": "extend = '../pwlint.toml'\nselect = ['fixed-port']\n",
    }
    code, out, _ = run(files, "check", "--show-settings", "--shards", "3", "e2e/a.spec.ts")
    assert code == 0
    assert out.splitlines()[1].endswith('/e2e/pwlint.toml"')
    assert {"workers = 2", "shards = 3", 'exclude = ["old"]'} <= set(out.splitlines())
    assert out.endswith('rules = [\n    "fixed-port",\n]\n')
