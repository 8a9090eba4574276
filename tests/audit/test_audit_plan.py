"""The answer, the plan, and the counts in both."""

import random

import pytest
from audit_projects import IMPORT, PARALLEL, audit_of, project, write

from pwlint.conflicts.plan import best_first, joined

SERIAL = "workers: 1, fullyParallel: true, use: { baseURL: 'https://shop.example.test' }"
HELPERS = """export async function signUp(request) {
  await request.post('/api/users', { data: { email: EMAIL } });
}
export const startStub = () => require('http').createServer().listen(PORT);
export class Gallery {
  async save(page) { await page.screenshot({ path: PATH }); }
}
"""
FAULTS = {"EMAIL": "'pat@example.test'", "PORT": "4100", "PATH": "'last.png'"}
EDITS = {"EMAIL": "`${Math.random()}@example.test`", "PORT": "0", "PATH": "`${Math.random()}.png`"}
CALLS = {"u": "await signUp(request);", "p": "startStub();", "f": "await new Gallery().save(page);"}


def shop(folder, uses, edited=()):
    """Each word of `uses` is a test, and each of its letters a helper that the test calls."""
    helpers = HELPERS
    for name, value in FAULTS.items():
        helpers = helpers.replace(name, EDITS[name] if name in edited else value)
    bodies = (" ".join(map(CALLS.get, word.strip("-"))) for word in uses.split())
    tests = (f"test('t{n}', async ({{ page, request }}) => {{ {body} }});\n" for n, body in enumerate(bodies))
    spec = "import { signUp, startStub, Gallery } from './helpers';\n" + "".join(tests)
    return write(project(folder, spec, SERIAL), {"helpers.ts": helpers})


def test_each_step_frees_what_it_says_once_its_edit_is_made(tmp_path):
    uses = "u " * 30 + "up up p p p fu fp f - -"
    audit = audit_of(shop(tmp_path, uses), "--workers", "8")

    assert audit.answer.text == "Not ready for 8 workers: 3 conflicts, which touch 38 of 40 tests."
    assert [(step.title, step.frees, len(step.tests), str(step.places[0])) for step in audit.plan] == [
        ("Make the email in `signUp` unique", 30, 33, "helpers.ts:2"),
        ("Give each worker its own port in place of port 4100, in `startStub`", 5, 6, "helpers.ts:4"),
        ("Give each test its own file in place of `last.png`, in `Gallery.save`", 3, 3, "helpers.ts:6"),
    ]
    answers = [
        audit_of(shop(tmp_path, uses, list(FAULTS)[:done]), "--workers", "8").answer for done in (1, 2, 3)
    ]
    assert audit.answer.parallel_today == 2
    assert [step.parallel_after for step in audit.plan] == [answer.parallel_today for answer in answers]
    assert [answer.verdict for answer in answers] == ["blocked", "blocked", "clear"]


BIND = "async () => { require('http').createServer().listen(4100); }"
RENAME = "async ({ request }) => { await request.patch('/api/posts/7', { data: { n: Date.now() } }); }"
READ = "async ({ request }) => { expect((await request.get('/api/posts/%s')).ok()).toBe(true); }"


@pytest.mark.parametrize(
    ("tests", "touched"),
    [
        ([f"'a', {RENAME}", *(f"'b{n}', {READ % 7}" for n in range(9)), f"'c', {READ % 8}"], 10),
        # The lock keeps one reader away from the only writer.
        ([f"'a', {{ lock: 'x' }}, {RENAME}", f"'b', {{ lock: 'x' }}, {READ % 7}", f"'c', {READ % 7}"], 2),
        # One test without the lock meets all that have it.
        ([*(f"'a{n}', {{ lock: 'x' }}, {BIND}" for n in range(5)), f"'b', {BIND}", "'c', () => {}"], 6),
    ],
)
def test_a_conflict_touches_every_test_that_can_meet_another_there(tmp_path, tests, touched):
    audit = audit_of(project(tmp_path, "".join(f"test({test});\n" for test in tests)))

    assert [step.frees for step in audit.plan] == [touched]
    assert audit.answer.parallel_today == len(tests) - touched


def test_a_hook_touches_the_tests_that_it_serves_and_that_run(tmp_path):
    spec = f"""test.describe('g', () => {{
  test.beforeAll({BIND});
  for (const name of ['a', 'b', 'c', 'd']) test(name, () => {{}});
  test.skip('e', () => {{}});
}});
test('outside', () => {{}});"""

    assert audit_of(project(tmp_path, spec)).answer.text.endswith("1 conflict, which touches 4 of 5 tests.")


def test_one_edit_is_one_step_however_many_addresses_and_launches_it_has(tmp_path):
    spec = """test.afterEach(({ page }, info) => page.screenshot({ path: `s/${info.title}.png` }));
for (const name of ['a', 'b', 'c']) test(name, () => {});"""
    [step] = audit_of(project(tmp_path, spec, "projects: [{ name: 'x' }, { name: 'y' }]")).plan

    assert (step.title, step.frees) == ("Give each test its own file in place of `s/*.png`", 3)


@pytest.mark.parametrize(
    ("body", "kind", "title"),
    [
        ("await request.post('/api/test/reset')", "owner", "Stop resetting the whole application"),
        ("await request.delete('/api/orders')", "owner", "Stop deleting every order"),
        ("await request.put('/api/settings', { data: { tax: Date.now() } })", "owner", "Stop changing"),
        ("require('child_process').execSync('pkill node')", "serialise", "Keep the tests that act on"),
    ],
)
def test_running_alone_is_proposed_only_where_no_data_of_a_tests_own_will_do(tmp_path, body, kind, title):
    spec = f"test('t', async ({{ request }}) => {{ {body}; }});"
    [step] = audit_of(project(tmp_path, spec, b=spec)).plan

    assert (step.kind, step.title[: len(title)], step.frees) == (kind, title, 2)


def test_a_skipped_clean_up_is_a_step_beside_the_race_for_the_same_setting(tmp_path):
    spec = """test('t', async ({ request }) => {
  await request.put('/api/settings', { data: { banner: true } });
  expect(1).toBe(1);
  await request.put('/api/settings', { data: { banner: false } });
});"""
    plan = audit_of(project(tmp_path, spec, b=spec)).plan

    assert sorted(step.title.split()[0] for step in plan) == ["Stop", "Undo", "Undo"]
    assert plan[-1].parallel_after == 2


def test_a_variable_that_several_tests_pass_on_is_one_step(tmp_path):
    spec = """let page;
test.beforeAll(async ({ browser }) => { page = await browser.newPage(); });
test('a', async () => { await page.goto('/cart'); });
test('b', async () => { await page.getByText('Pay').click(); });
test('c', async () => { await page.goto('/help'); });
test('d', async () => { await page.getByText('Ask').click(); });"""
    [step] = audit_of(project(tmp_path, spec)).plan

    assert len(step.places) == 2
    assert (step.title, step.frees) == ("Let each test set up the variable `page` for itself", 4)


def test_a_named_spec_is_answered_for_with_its_own_tests(tmp_path):
    spec = f"test('binds', {BIND}); test('idle', () => {{}});"
    project(tmp_path, spec, b=spec, c="test('idle', () => {});")

    assert audit_of(tmp_path, "a.spec.ts").answer.text.endswith("which touches 1 of 2 tests.")
    assert audit_of(tmp_path, "c.spec.ts").answer.verdict == "clear"


@pytest.mark.parametrize(
    ("start", "body", "advice", "settings"),
    [
        (
            "import { nextId } from 'id-maker';",
            "await page.screenshot({ path: `${nextId()}.png` })",
            'declare `unique-functions = ["id-maker#nextId"]`',
            'unique-functions = ["id-maker#nextId"]',
        ),
        (
            "import { prepare } from 'acme-kit';",
            "await prepare()",
            "declare what the calls into `acme-kit` do",
            '[[reads]]\ncall = "acme-kit#prepare"',
        ),
    ],
)
def test_the_declaration_that_unknown_asks_for_settles_it(tmp_path, start, body, advice, settings):
    project(tmp_path, f"{start}\ntest('t', async ({{ page, request }}) => {{ {body}; }});")
    answer = audit_of(tmp_path, "--workers", "8").answer
    write(tmp_path, {"pwlint.toml": settings})

    assert (answer.verdict, advice in answer.text) == ("unknown", True)
    assert audit_of(tmp_path, "--workers", "8").answer.text == (
        "Ready for 8 workers: the source shows no conflict in 1 test."
    )


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        (
            {
                "playwright.config.ts": "export default {};",
                "a.spec.ts": f"""{IMPORT}test('t', async ({{ page }}) => {{
  const download = await page.waitForEvent('download');
  await download.saveAs(`downloads/${{download.suggestedFilename()}}`);
}});""",
            },
            "testInfo.outputPath()",
        ),
        (
            {
                "test_a.py": """from playwright.sync_api import Page
def test_t(page: Page):
    with page.expect_download() as download:
        page.goto("/invoice")
    download.value.save_as(f"downloads/{download.value.suggested_filename}")
"""
            },
            "output_path",
        ),
    ],
)
def test_a_suggested_name_is_not_to_be_declared_unique(tmp_path, files, folder):
    write(tmp_path, files)
    [gap] = audit_of(tmp_path, "--workers", "8").answer.gaps

    assert gap.text.startswith(f"save downloads under `{folder}`")


def test_unknown_names_the_two_declarations_that_most_tests_wait_for(tmp_path):
    tests = (
        f"test('{name}{number}', ({{ page }}) => page.screenshot({{ path: `${{ids.{name}()}}.png` }}));\n"
        for name, count in (("rare", 1), ("usual", 3), ("other", 2))
        for number in range(count)
    )
    audit = audit_of(project(tmp_path, "import * as ids from 'id-maker';\n" + "".join(tests)))

    assert [gap.tests for gap in audit.answer.gaps] == [3, 2, 1]
    assert 0 < audit.answer.text.find("#usual") < audit.answer.text.find("#other")
    assert "#rare" not in audit.answer.text


@pytest.mark.parametrize("files", [{}, {"a.spec.ts": f"{IMPORT}test('t', () => {{}});\ntest('u', ( => {{"}])
def test_no_tests_and_unread_tests_are_never_clear(tmp_path, files):
    write(tmp_path, {"playwright.config.ts": f"export default {{ {PARALLEL} }};", **files})

    assert audit_of(tmp_path).answer.verdict == "unknown"


@pytest.mark.parametrize(
    ("flags", "asked"),
    [
        ([], "1 worker"),
        (["--shards", "4"], "4 shards"),
        (["--workers", "2", "--shards", "4", "--retries", "1"], "2 workers, 4 shards and 1 retry"),
    ],
)
def test_the_answer_names_the_parallelism(tmp_path, flags, asked):
    answer = audit_of(project(tmp_path, "test('t', () => {});", SERIAL), *flags).answer

    assert answer.text.startswith(f"Ready for {asked}: ")


@pytest.mark.parametrize("seed", range(20))
def test_each_step_frees_the_most_that_any_step_left_can(seed):
    draw = random.Random(seed)
    left = dict(enumerate({*draw.sample(range(30), draw.randrange(8))} for _ in range(9)))

    for step, frees in list(best_first(list(left.values()))):
        alone = {
            own: len(left[own].difference(*(left[other] for other in left if other != own))) for own in left
        }
        assert frees == alone[step] == max(alone.values())
        del left[step]
    assert not left


def test_causes_are_joined_through_any_chain_of_keys():
    assert joined(["a", "b", "", "cd", "bc", "e", "da"]) == [[0, 1, 3, 4, 6], [2], [5]]


@pytest.mark.parametrize(
    ("body", "verdict", "text"),
    [
        ("request.post('/api/feedback', { data: { stars: 3 } })", "clear", "changed through `/api/feedback`"),
        ("request.put('/api/admin/settings', { data: { open: false } })", "unknown", "who relies on it"),
    ],
)
def test_only_an_unseen_change_to_something_shared_keeps_the_answer_unknown(tmp_path, body, verdict, text):
    other = "test('u', async ({ page }) => { await page.goto('/'); });"
    project(tmp_path, f"test('t', async ({{ request }}) => {{ await {body}; }});\n{other}")
    answer = audit_of(tmp_path, "--workers", "8", "--fully-parallel").answer

    assert (answer.verdict, text in answer.text) == (verdict, True)


def test_rows_that_share_a_call_each_name_their_own_rule(tmp_path):
    project(
        tmp_path,
        """test('a', async ({ request }) => { await request.delete('/api/orders'); });
        test('b', async ({ request }) => { await expect(await request.get('/api/orders/5')).toBeOK(); });
        test('c', async ({ page }) => {
          await page.goto('/orders');
          await expect(page.getByRole('row')).toHaveCount(3);
        });""",
    )
    rows = audit_of(tmp_path, "--workers", "8", "--fully-parallel").surfaces

    assert {row.name: row.rules for row in rows if row.verdict == "hot"} == {
        "/api/orders": ("overbroad-cleanup",),
        "the order list": ("positional-shared-access",),
    }


def test_a_row_names_its_rule_when_the_finding_points_at_the_path(tmp_path):
    spec = "test('t', async ({ page }) => { await page.screenshot({ path: 'a.png' }); });"
    rows = audit_of(project(tmp_path, spec, b=spec)).surfaces

    assert [row.rules for row in rows if row.verdict == "hot"] == [("shared-file-path",)]


ROLE = """test.describe.serial('NAME', () => {
  test('creates', async ({ page }) => {
    await page.goto('/roles/new');
    await page.getByLabel('Name').fill('NAME');
    await page.getByRole('button', { name: 'Create' }).click();
    await expect(page.getByRole('row', { name: 'NAME' })).toBeVisible();
  });
  test('grants', async ({ page }) => {
    await page.goto('/roles');
    await page.getByRole('row', { name: 'NAME' }).getByLabel('Read logs').check();
  });
  test('deletes', async ({ page }) => {
    await page.goto('/roles');
    await page.getByRole('row', { name: 'NAME' }).getByRole('button', { name: 'Delete' }).click();
  });
});
"""


def test_a_record_that_tests_create_need_and_change_is_one_row(tmp_path):
    spec = ROLE.replace("NAME", "Auditor") + ROLE.replace("NAME", "Editor")
    audit = audit_of(project(tmp_path, spec), "--retries", "1")

    for name in ("Auditor", "Editor"):
        [row] = [row for row in audit.surfaces if name in row.name]
        assert (row.verdict, row.reached_by.test_count) == ("hot", 3)
