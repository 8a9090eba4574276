from scripted_editor import CONFIG, spec

NAME = ".github/workflows/e2e.yml"
SUITE = {"playwright.config.ts": CONFIG % "workers: 1, reporter: 'html'", "a.spec.ts": spec("")}
RUNS = "on: push\njobs:\n  e2e:\n    steps:\n      - run: |\n          npx playwright test%s\n"
UPLOADS = RUNS % "" + "      - uses: actions/upload-artifact@v7\n        with: { path: playwright-report }\n"


def test_each_action_on_a_workflow_clears_its_finding(editor):
    editor.write(SUITE)
    editor.start().open(NAME, "")
    for text, count in [(UPLOADS, 3), (RUNS % " || true", 2)]:
        for index in range(count):
            editor.type(NAME, text.replace("\n", "\r\n"))
            actions = editor.actions(NAME)
            assert len(actions) == count
            editor.apply(NAME, actions[index])
            assert editor.rules(NAME) == []
            assert "//" not in editor.texts[NAME]


def test_a_half_typed_workflow_keeps_its_findings_but_offers_no_stale_edit(editor):
    editor.write(SUITE)
    editor.start().open(NAME, UPLOADS)
    assert editor.rules(NAME) == ["upload-skipped-on-failure"]
    editor.type(NAME, "name: [\n" + UPLOADS)
    assert (editor.rules(NAME), editor.actions(NAME)) == (["upload-skipped-on-failure"], [])
    editor.type(NAME, RUNS % "")
    assert editor.rules(NAME) == []


def test_a_launch_in_a_buffer_or_a_script_on_disk_updates_the_specs(editor):
    shoots = spec("await page.screenshot({ path: `shot-${info.title}.png` });")
    editor.write(SUITE | {NAME: RUNS % "", "ci.sh": "npx playwright test"})
    editor.start().open("a.spec.ts", shoots)
    editor.open(NAME)
    assert editor.rules("a.spec.ts") == []
    editor.type(NAME, RUNS % " --repeat-each=2")
    assert editor.rules("a.spec.ts") == ["shared-file-path"]
    editor.type(NAME, RUNS.replace("npx playwright test%s", "sh ci.sh"))
    assert editor.rules("a.spec.ts") == []
    editor.change_on_disk({"ci.sh": "npx playwright test --repeat-each=2"})
    assert editor.rules("a.spec.ts") == ["shared-file-path"]


def test_a_finding_in_a_package_script_gets_no_comment(editor):
    manifest = '{ "scripts": { "test": "playwright test || true" } }'
    editor.write(SUITE | {"package.json": manifest})
    editor.start().open(NAME, RUNS.replace("npx playwright test%s", "npm test"))
    editor.open("package.json")
    assert (editor.rules("package.json"), editor.actions("package.json")) == (["masked-exit-status"], [])


def test_python_files_and_half_typed_pytest_settings_are_checked_without_complaint(editor):
    files = {"test_a.py": "def test_a(:\n", "pytest.ini": "[pytest", "pyproject.toml": "[tool.pytest.ini_o"}
    editor.write(dict.fromkeys(files, ""))
    editor.start()
    for name, text in files.items():
        editor.open(name, text)
        assert editor.await_version(name) == []
    assert editor.messages == []


def test_a_python_suite_follows_its_buffers_and_takes_a_comment(editor):
    code = "import playwright\n\n\ndef test_a(page):\n    page.screenshot(path='a.png')\n"
    editor.write({"pytest.ini": "[pytest]\n", "test_a.py": ""})
    editor.start().open("test_a.py", code)
    editor.open("pytest.ini")
    assert editor.rules("test_a.py") == []
    editor.type("pytest.ini", "[pytest]\naddopts = --browser firefox --browser webkit\n")
    assert editor.rules("test_a.py") == ["shared-file-path"]
    [action] = [each for each in editor.actions("test_a.py") if "this line" in each.title]
    editor.apply("test_a.py", action)
    assert "\n    # pwlint-disable-next-line shared-file-path\n" in editor.texts["test_a.py"]
    assert editor.rules("test_a.py") == []
