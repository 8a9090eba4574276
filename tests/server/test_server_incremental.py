import random
from pathlib import Path

import pytest
from pygls.workspace import PositionCodec
from scripted_editor import ATTACH, CONFIG, FAULTY, IMPORT, REPAIRED, spec

from pwlint.engine.run import check
from pwlint.options import Options
from pwlint.server.documents import Document
from pwlint.server.live_project import LiveProject
from pwlint.server.projects import EditorState, Projects

SHOT = "await page.screenshot({ path: %s });"
SPECS = [
    FAULTY,
    spec(SHOT % "'shot.png'"),
    spec(f"// pwlint-disable-next-line unawaited-attach\n  {ATTACH}"),
    spec("await save(page, info);", head="import { save } from './helper';\nimport './hooks';\n"),
    *(
        spec(SHOT % "name('a')", SHOT % "name('b')", head=f"import {{ name }} from '{source}';\n")
        for source in ("./helper", "@alias", "kit")
    ),
]
HELPERS = [
    "export const name = (id) => 'shot.png';\n"
    "export async function save(page, info) { await page.screenshot({ path: 'shot.png' }); }",
    f"export const name = (id) => `${{id}}.png`;\nexport async function save(page, info) {{ {ATTACH} }}",
]
VARIANTS = {
    "a.spec.ts": SPECS,
    "b.spec.ts": SPECS,
    "c.spec.ts": SPECS,
    "helper.ts": HELPERS,
    "helper/index.ts": HELPERS,
    "kit/index.ts": HELPERS,
    "hooks.ts": ["", f"{IMPORT}test.afterEach(async ({{ page }}) => {{ {SHOT % repr('last.png')} }});"],
    "kit/package.json": ['{"name": "kit"}', '{"name": "other"}'],
    "tsconfig.json": ["{}", '{"compilerOptions": {"paths": {"@alias": ["./helper"]}}}'],
    "playwright.config.ts": [
        CONFIG % each for each in ("", "workers: 1", "retries: 2", "projects: [{ name: 'a' }, { name: 'b' }]")
    ],
    ".gitignore": ["", "c.spec.ts", "kit"],
    "pwlint.toml": ["", "strict = true", "ignore = ['unawaited-attach']", "unique-functions = ['name']"],
}


def random_text(rng, name):
    text = rng.choice(VARIANTS[name])
    if not name.endswith((".ts", ".json")):
        return text
    return "\n" * rng.randrange(3) + (text[: rng.randrange(len(text) + 1)] if rng.random() < 0.15 else text)


def random_step(rng, editor):
    name = rng.choice(list(VARIANTS))
    path, text, roll = editor.folder / name, random_text(rng, name), rng.random()
    if roll < 0.1:
        path.unlink(missing_ok=True)
        editor.notice(name)
    elif roll < 0.35 or not name.endswith((".ts", ".json")):
        editor.change_on_disk({name: text})
    elif name not in editor.texts:
        editor.open(name, text)
    elif roll < 0.45:
        editor.close(name)
    elif roll < 0.55:
        editor.save(name)
    else:
        editor.type(name, text)


def fresh_findings(editor):
    overlays = {(editor.folder / name).as_posix(): text.encode() for name, text in editor.texts.items()}
    report = check(Options(cwd=editor.folder.as_posix(), overlays=overlays, use_cache=False, jobs=1))
    own = [
        (found.path, found.line, found.column, found.rule, found.message, len(found.related))
        for found in report.findings
        if found.path in editor.texts
    ]
    sides = {
        (place.path, place.line, place.column, found.rule, found.message, len(found.related))
        for found in report.findings
        for place in found.related
    }
    return sorted(own), sides


def shown_findings(editor):
    return sorted(
        (
            name,
            each.range.start.line + 1,
            each.range.start.character + 1,
            each.code,
            each.message.partition("\nhint: ")[0],
            len(each.related_information),
        )
        for name in editor.texts
        for each in editor.diagnostics(name)
    )


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_edits_gives_the_findings_of_a_fresh_run(editor, seed):
    rng, seen = random.Random(seed), set()
    (editor.folder / ".git").mkdir()
    editor.write({name: rng.choice(variants) for name, variants in VARIANTS.items()})
    editor.start()
    for step in range(80):
        for _ in range(rng.randint(1, 3)):
            random_step(rng, editor)
        shown = shown_findings(editor)
        own, sides = fresh_findings(editor)
        assert [diagnostic for diagnostic in shown if diagnostic in own or diagnostic not in sides] == own, (
            step
        )
        seen.add(tuple(shown))
    assert len(seen) > 10
    assert editor.messages == []


def test_only_what_depends_on_an_edit_is_traced_again(tmp_path):
    root = tmp_path.as_posix()
    files = {"a.spec.ts": SPECS[3], "b.spec.ts": SPECS[4], "c.spec.ts": FAULTY, "helper.ts": HELPERS[0]}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    project = LiveProject(root)

    def traced_after(name, text):
        files[name], traced = text, []
        overlays = {f"{root}/{name}": text.encode() for name, text in files.items()}
        project.check(Options(cwd=root, overlays=overlays), lambda done, total: traced.append(done))
        return len(traced)

    assert traced_after("c.spec.ts", FAULTY) == 3
    assert traced_after("c.spec.ts", FAULTY) == 0
    assert traced_after("c.spec.ts", REPAIRED) == 1
    assert traced_after("helper.ts", "\n" + HELPERS[0]) == 2
    del files["a.spec.ts"]
    assert traced_after("c.spec.ts", REPAIRED) == 1
    project.look_at_disk()
    assert traced_after("c.spec.ts", REPAIRED) == 0


def test_settings_that_vanish_during_a_check_are_no_complaint(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "playwright.config.ts").write_text(CONFIG)
    (settings := tmp_path / "pwlint.toml").write_text("strict = true\n")
    (path := tmp_path / "a.spec.ts").write_text(FAULTY)
    read = Path.read_bytes

    def vanish(file):
        if file == settings:
            settings.unlink(missing_ok=True)
        return read(file)

    monkeypatch.setattr(Path, "read_bytes", vanish)
    document = Document(path.as_uri(), FAULTY, 1, PositionCodec())
    state = EditorState({str(path): document}, frozenset({str(tmp_path)}), False, PositionCodec())

    results = Projects().check(state, looks_at_disk=False, progress=lambda *_: None)

    assert not settings.exists()
    assert results.complaints == set()
