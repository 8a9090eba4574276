import pytest
from audit_projects import audit_of, project, row_named, write

from pwlint.audit import wording

BIND = "async () => { require('http').createServer().listen(4000); }"
SIGN_UP = """test('one', async ({ request }) => {
  await request.post('/api/users', { data: { email: 'a@b.test' } });
  expect(1).toBe(2);
});"""
LEASE = """test('one', async ({ request }, info) => {
  await request.post('/api/login', { data: { email: `user${info.parallelIndex}@b.test` } });
});"""
FLAG = (
    "test('one', { lock: 'f' }, async ({ request }) => { await request.put('/api/flags', { data: {} }); });"
)
REMOTE = "use: { baseURL: 'https://shop.example.test' }"


@pytest.mark.parametrize(
    ("spec", "other", "config", "flags", "name"),
    [
        (f"test('one', {BIND});", True, "workers: 1", ["--workers", "8"], "port"),
        (f"test('one', {BIND}); test('two', {BIND});", False, "workers: 2", ["--fully-parallel"], "port"),
        (SIGN_UP, False, "retries: 0", ["--retries", "1"], "a@b.test"),
        (LEASE, True, REMOTE, ["--shards", "4"], "parallelIndex"),
        (FLAG, True, REMOTE, ["--shards", "4"], "/api/flags"),
    ],
)
def test_each_flag_turns_a_warm_surface_hot(tmp_path, spec, other, config, flags, name):
    project(tmp_path, spec, config, **({"b": spec} if other else {}))
    today, asked = audit_of(tmp_path), audit_of(tmp_path, *flags)

    row = row_named(asked, name)
    assert (row_named(today, name).verdict, today.what_if, row_named(today, name).change) == (
        "warm",
        None,
        None,
    )
    assert (row.verdict, row.change.was, row.change.becomes) == ("hot", "warm", "hot")
    assert wording.changes(asked) == [(f"With `{' '.join(flags)}`, this row turns hot", [row])]
    assert asked.today == today.launches != asked.launches


def test_what_is_hot_outside_ci_today_still_turns_hot_on_ci(tmp_path):
    spec = f"test('one', {BIND});"
    audit = audit_of(
        project(tmp_path, spec, "workers: process.env.CI ? 1 : undefined", b=spec), "--workers", "8"
    )

    change = row_named(audit, "port").change
    assert [audit.launches[number].name for number in change.launches] == ["playwright.config.ts on CI"]
    assert "(today: 1 worker)" in wording.parallelisms(audit)[1].label


def test_today_is_what_the_settings_say(tmp_path):
    spec = f"test('one', {BIND});"
    write(project(tmp_path, spec, "workers: 1", b=spec), {"pwlint.toml": "workers = 4\n"})

    audit = audit_of(tmp_path, "--workers", "8")
    assert (wording.changes(audit), audit.answer.verdict) == ([], "blocked")
    assert wording.hot_already(audit) == ["1 conflict exists already, without `--workers 8`."]
    assert row_named(audit_of(tmp_path, "--workers", "1"), "port").change.becomes == "warm"


def test_shards_with_a_backend_out_of_view_raise_a_question(tmp_path):
    audit = audit_of(project(tmp_path, FLAG, "workers: 2", b=FLAG), "--shards", "2")

    row = row_named(audit, "/api/flags")
    assert (row.change.was, row.verdict) == ("warm", "unseen")
    assert "backend-per-shard" in row.question
