import json

import pytest
from adoption_project import ATTACH, FAULTY, REPAIRED, Project, spec

USE = "--baseline base.json"
SHOT = "await page.screenshot({ path: 'a.png' });"
TWO_PROJECTS = "export default { projects: [{ name: 'one' }, { name: 'two' }] };"


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    return Project(tmp_path, monkeypatch, capsys)


def accept(project, files, flags=""):
    project.write(files)
    assert project.run(f"check --write-baseline base.json {flags}")[0] == 0
    return [entry["path"] for entry in json.loads(project.read("base.json"))["findings"]]


def is_stale(project, flags=""):
    return any("stale" in note for note in project.report(f"{USE} {flags}")["notes"])


def test_moved_reformatted_and_renamed_code_stays_accepted(project):
    accept(project, {"a.spec.ts": FAULTY})
    wrapped = 'info.attach("log", {\n    path: "a.log", // the server\'s\n  })'
    project.write({"a.spec.ts": "\ufeff\n\n" + spec(renamed=wrapped).replace("\n", "\r\n")})

    report = project.report(USE)
    assert (report["findings"], report["baselined"]) == ([], 1)
    assert not is_stale(project)


@pytest.mark.parametrize("body", [SHOT, "await shoot(page, 'a.png');"])
def test_an_added_project_changes_nothing(project, body):
    helper = "async function shoot(page, path) { await page.screenshot({ path }); }\n"
    assert accept(
        project, {"a.spec.ts": helper + spec(a=body, b=body), "playwright.config.ts": "export default {};"}
    )
    project.write({"playwright.config.ts": TWO_PROJECTS})

    assert project.found(USE) == []
    assert not is_stale(project)


@pytest.mark.parametrize(
    ("bodies", "line"),
    [
        ({"new": ATTACH, "a": ATTACH}, 3),
        ({"a": ATTACH, "new": ATTACH}, 6),
        ({"a": f"await {ATTACH}", "new": ATTACH}, 6),
        ({"a": f"await page.reload();\n{ATTACH}\nawait page.close();\n{ATTACH}"}, 4),
    ],
)
def test_the_new_copy_of_an_old_fault_is_shown(project, bodies, line):
    accept(project, {"a.spec.ts": FAULTY})
    project.write({"a.spec.ts": spec(**bodies)})

    assert project.found(USE, "line") == [line]


def test_a_writer_that_joins_an_old_collision_is_reported(project):
    accept(project, {"a.spec.ts": spec(a=SHOT, b=SHOT)})
    project.write({"b.spec.ts": spec(c=SHOT)})

    assert project.found(f"{USE} b.spec.ts", "rule") == ["shared-file-path"]


HELPER = "async function shot(page, name) { await page.screenshot({ path: `shots/${name}.png` }); }\n"


def shots(*names):
    return HELPER + spec(**{f"t{n}": f"await shot(page, '{name}');" for n, name in enumerate(names)})


@pytest.mark.parametrize(
    ("config", "before", "after", "found"),
    [
        ("export default {};", "old old", "old old old", 1),
        ("export default {};", "old old", "old old new new", 1),
        ("export default {};", "old old", "old old new", 0),
        (TWO_PROJECTS, "old", "old old", 1),
        (TWO_PROJECTS, "old", "old new", 0),
    ],
)
def test_a_caller_is_new_if_it_shares_an_address(project, config, before, after, found):
    assert accept(project, {"a.spec.ts": shots(*before.split()), "playwright.config.ts": config})
    project.write({"a.spec.ts": shots(*after.split())})

    assert project.found(USE, "rule") == ["shared-file-path"] * found


@pytest.mark.parametrize(
    ("name", "head", "test"),
    [
        (
            "a.spec.ts",
            "import { test } from '@playwright/test';\ntest.describe.configure({ mode: 'parallel' });\n"
            "const add = (request, email) => request.post('/api/users', { data: { email } });\n",
            "test('t%d', async ({ request }) => { await add(request, 'a@example.com'); });\n",
        ),
        (
            "test_a.py",
            "import playwright\ndef shot(page, name):\n    page.screenshot(path=f'{name}.png')\n",
            "def test_%d(page):\n    shot(page, 'old')\n",
        ),
    ],
    ids=["record", "pytest"],
)
def test_a_copied_test_is_new(project, name, head, test):
    assert accept(project, {name: head + test % 1 + test % 2})
    assert project.found(USE) == []
    project.write({name: head + test % 1 + test % 2 + test % 3})

    assert project.found(USE) == [name]


def test_pruning_leaves_no_room_for_another_caller(project):
    accept(project, {"a.spec.ts": shots("old", "old", "old")})
    project.write({"a.spec.ts": shots("old", "old")})
    assert project.found(f"{USE} --prune-baseline") == []
    project.write({"a.spec.ts": shots("old", "old", "old")})

    assert project.found(USE) == ["a.spec.ts"]


def test_an_entry_that_lists_no_calls_accepts_them_all(project):
    accept(project, {"a.spec.ts": shots("old", "old")})
    document = json.loads(project.read("base.json"))
    [entry] = document["findings"]
    entry["effects"] = entry["effects"][:1]
    project.write({"base.json": json.dumps(document)})

    assert project.found(f"{USE} --prune-baseline") == []
    assert json.loads(project.read("base.json")) == document


@pytest.mark.parametrize("flags", [f"{USE} --prune-baseline", "--write-baseline base.json"])
@pytest.mark.parametrize("broken", ["export default {{{ ;", "\0"])
@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"playwright.config.ts": TWO_PROJECTS, "a.spec.ts": spec(a=SHOT)}, "playwright.config.ts"),
        (
            {
                "playwright.config.ts": "export default { testMatch: '*.e2e.ts' };",
                "a.e2e.ts": spec(a="page.reload();"),
            },
            "playwright.config.ts",
        ),
        (
            {
                "playwright.config.ts": "export { default } from './base';",
                "base.ts": TWO_PROJECTS,
                "a.spec.ts": spec(a=SHOT),
            },
            "base.ts",
        ),
        (
            {
                "playwright.config.ts": "export default {};",
                "a.spec.ts": spec(a=SHOT),
                "b.spec.ts": spec(b=SHOT),
            },
            "a.spec.ts",
        ),
    ],
    ids=["projects", "testMatch", "import", "other-writer"],
)
def test_an_unreadable_file_costs_no_entry_elsewhere(project, files, name, broken, flags):
    assert accept(project, files)
    accepted = project.read("base.json")
    project.write({name: broken})

    project.run(f"check {flags}")

    assert project.read("base.json") == accepted


def test_a_latent_fault_that_becomes_real_is_reported(project):
    assert accept(project, {"a.spec.ts": spec(a=SHOT)}, "--strict")
    assert not is_stale(project)
    project.write({"playwright.config.ts": TWO_PROJECTS})

    assert project.found(USE) == ["a.spec.ts"]


def test_pruning_only_removes(project):
    accept(project, dict.fromkeys(["a.spec.ts", "b.spec.ts", "gone.spec.ts"], FAULTY))
    project.write({"a.spec.ts": REPAIRED, "new.spec.ts": spec(other=ATTACH)})
    (project.folder / "gone.spec.ts").unlink()
    assert is_stale(project)

    assert project.found(f"{USE} --prune-baseline") == ["new.spec.ts"]
    assert [entry["path"] for entry in json.loads(project.read("base.json"))["findings"]] == ["b.spec.ts"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [(REPAIRED, "b.spec.ts"), (REPAIRED, "--select parallel"), (spec(a="await (;"), "--no-fail-on-problems")],
)
def test_what_was_not_checked_is_neither_stale_nor_dropped(project, text, flags):
    accept(project, {"a.spec.ts": FAULTY, "b.spec.ts": FAULTY})

    assert accept(project, {"a.spec.ts": text}, flags) == ["a.spec.ts", "b.spec.ts"]
    assert not is_stale(project, flags)


@pytest.mark.parametrize("flags", [USE, f"{USE} --prune-baseline", "--write-baseline base.json"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<<<<<<< HEAD", "damaged"),
        ('{"version": 1, "findings": [{}]}', "damaged"),
        ('{"name": "shop"}', "damaged"),
        ('{"version": 2}', "newer"),
    ],
)
def test_a_bad_file_is_refused_and_kept(project, flags, text, words):
    project.write({"a.spec.ts": FAULTY, "base.json": text})

    assert words in project.refusal(f"check {flags}")
    assert project.read("base.json") == text


def test_a_package_names_its_baseline_in_its_settings(project, monkeypatch):
    project.write({"e2e/a.spec.ts": FAULTY, "e2e/pwlint.toml": "baseline = 'base.json'", "b.spec.ts": FAULTY})
    assert "--write-baseline" in project.refusal()
    monkeypatch.chdir("e2e")
    accept_here = project.run("check --write-baseline base.json")
    monkeypatch.chdir("..")

    assert accept_here[0] == 0
    assert project.found() == ["b.spec.ts"]


def test_fingerprints_depend_on_neither_flags_nor_new_neighbours(project):
    project.write({"tests/a.spec.ts": FAULTY})
    [before] = project.found(key="fingerprint")
    project.write({"tests/a.spec.ts": spec(new=ATTACH, a=ATTACH)})

    new, old = project.found("tests --select evidence --strict --shards 2", "fingerprint")
    assert old == before != new


def test_the_format_and_the_fingerprint_are_frozen(project):
    accept(project, {"a.spec.ts": FAULTY})

    assert json.loads(project.read("base.json")) == {
        "version": 1,
        "findings": [
            {
                "path": "a.spec.ts",
                "rule": "unawaited-attach",
                "scope": "a",
                "code": "info.attach('log', { path: 'a.log' })",
                "digest": "6c3bc7c42be31e76245f08db",
                "context": "6dfc39 de2e77",
                "effects": ["4c28e11f3f23"],
            }
        ],
    }
    assert project.found(key="fingerprint") == ["302e2010a3fb2a8f2e3571f0"]


def move(project, names):
    for old, new in names.items():
        (project.folder / old).rename(project.folder / "in-transit")
        project.write({new: project.read("in-transit")})
        (project.folder / "in-transit").unlink()


def paths_in(project):
    return [entry["path"] for entry in json.loads(project.read("base.json"))["findings"]]


@pytest.mark.parametrize("named", ["", "e2e/z.spec.ts"])
def test_entries_follow_a_moved_file(project, named):
    accept(project, {"a.spec.ts": spec(a=ATTACH, b=f"await page.reload();\n{ATTACH}")})
    move(project, {"a.spec.ts": "e2e/z.spec.ts"})

    assert project.run(f"check {USE} --fail-on-stale {named}")[0] == 0
    assert "Moved: a.spec.ts to e2e/z.spec.ts." in project.report(f"{USE} --prune-baseline")["notes"]
    assert paths_in(project) == ["e2e/z.spec.ts"] * 2
    assert project.found(USE) == []


@pytest.mark.parametrize(
    "names",
    [
        {"a.spec.ts": "z.spec.ts"},
        {"b.spec.ts": "0.spec.ts"},
        {"a.spec.ts": "x/a.spec.ts", "b.spec.ts": "x/b.spec.ts"},
        {"a.spec.ts": "z.spec.ts", "b.spec.ts": "y.spec.ts"},
    ],
    ids=["first", "second", "folder", "order-reversed"],
)
def test_a_collision_follows_either_side_and_admits_no_new_writer(project, names):
    accept(project, {"a.spec.ts": spec(a=SHOT), "b.spec.ts": spec(b=f"await page.reload();\n{SHOT}")})
    move(project, names)

    assert project.run(f"check {USE} --fail-on-stale")[0] == 0
    project.write({"zz.spec.ts": spec(c=SHOT)})
    assert project.found(f"{USE} --prune-baseline", "rule") == ["shared-file-path"]
    assert project.found(USE, "rule") == ["shared-file-path"]


def test_identical_files_follow_the_folders_with_the_likest_names(project):
    accept(project, {"jwt/a.spec.ts": FAULTY, "oidc/a.spec.ts": FAULTY})
    move(project, {"jwt/a.spec.ts": "jwt2/a.spec.ts", "oidc/a.spec.ts": "an-oidc/a.spec.ts"})

    assert "jwt/a.spec.ts to jwt2/a.spec.ts" in " ".join(project.report(f"{USE} --prune-baseline")["notes"])


def test_a_flag_that_keeps_entries_from_being_stale_is_named(project):
    accept(project, {"a.spec.ts": FAULTY})
    project.write({"a.spec.ts": REPAIRED})

    code, _, err = project.run(f"check {USE} --fail-on-stale --exclude vendor")
    assert code == 0
    assert "Set `exclude` in the settings instead" in err


def test_a_moved_helper_is_followed(project):
    helper = f"export async function log(info) {{\n  {ATTACH}\n}}\n"
    using = "import {{ log }} from './{}';\n".format
    accept(project, {"log.ts": helper, "a.spec.ts": using("log") + spec(a="await log(info);")})
    move(project, {"log.ts": "support/logs.ts"})
    project.write({"a.spec.ts": using("support/logs") + spec(a="await log(info);")})

    assert project.run(f"check {USE} --fail-on-stale")[0] == 0


def test_only_one_copy_of_a_moved_file_is_accepted(project):
    accept(project, {"a.spec.ts": FAULTY})
    project.write({"copy.spec.ts": FAULTY})
    assert project.found(USE) == ["copy.spec.ts"]

    move(project, {"a.spec.ts": "e2e/a.spec.ts"})
    assert project.found(USE) == ["copy.spec.ts"]


def test_a_moved_file_takes_along_the_entries_that_the_run_did_not_check(project):
    accept(project, {"a.spec.ts": spec(a=ATTACH, b=SHOT)}, "--strict")
    move(project, {"a.spec.ts": "b.spec.ts"})

    assert accept(project, {}) == ["b.spec.ts"] * 2
    assert project.found(f"{USE} --strict") == []


def test_writing_says_what_changed(project):
    accept(project, {"a.spec.ts": FAULTY, "b.spec.ts": spec(b=ATTACH), "c.spec.ts": spec(c=ATTACH)})
    move(project, {"a.spec.ts": "moved.spec.ts"})
    project.write({"b.spec.ts": REPAIRED, "new.spec.ts": spec(new=ATTACH)})

    assert project.report("--write-baseline base.json")["notes"][-4:] == [
        "Wrote base.json, which accepts 3 findings: 1 added, 1 moved, 1 removed.",
        "Added: unawaited-attach in new.spec.ts.",
        "Moved: a.spec.ts to moved.spec.ts.",
        "Removed: unawaited-attach in b.spec.ts.",
    ]


def test_writing_counts_the_entries_of_one_rule_in_one_file(project):
    project.write({"a.spec.ts": spec(a=ATTACH, b=ATTACH)})

    notes = project.report("--write-baseline base.json")["notes"]

    assert notes[-1] == "Added: unawaited-attach in a.spec.ts (2)."


def test_no_baseline_lists_and_fixes_what_was_accepted_and_stale_entries_can_fail(project):
    accept(project, {"a.spec.ts": FAULTY, "pwlint.toml": "baseline = 'base.json'\nfail-on-stale = true"})
    assert (project.found(), project.found("--no-baseline")) == ([], ["a.spec.ts"])

    assert project.run("check --no-baseline --fix --unsafe-fixes")[0] == 0
    assert project.read("a.spec.ts") == REPAIRED

    code, _, err = project.run("check --quiet")
    assert (code, "--prune-baseline" in err, project.report()["stale"]) == (1, True, 1)
    assert project.run("check --no-fail-on-stale")[0] == 0
    assert project.run("check --prune-baseline")[0] == 0
    assert project.run("check")[0] == 0


def test_a_collision_with_a_file_that_the_flag_excludes_is_not_stale(project):
    accept(project, {"a.spec.ts": spec(a=SHOT), "b.spec.ts": spec(b=SHOT)})

    assert not is_stale(project, "--exclude b.spec.ts")


def test_an_idle_declaration_hides_neither_code_nor_a_stale_entry(project):
    accept(project, {"a.spec.ts": FAULTY})
    project.write({"a.spec.ts": REPAIRED, "pwlint.toml": "[[creates]]\ncall = 'nothing'"})

    _, out, _ = project.run(f"check {USE}")
    assert "problem[declaration]" in out
    assert "1 stale entry" in out
    assert "kept some code" not in out
