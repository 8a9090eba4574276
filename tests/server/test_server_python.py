import pytest

CONFTEST = """\
import os

import pytest


@pytest.fixture(autouse=True)
def last_look(page, request):
    yield
    page.screenshot(path=f"shots/{request.node.name}.png")
"""
COLLIDING = CONFTEST.replace('f"shots/{request.node.name}.png"', '"é.png"')
SUITE = {
    "requirements.txt": "pytest-playwright\n",
    "conftest.py": CONFTEST,
    "test_shop.py": "def test_basket(page): ...\ndef test_offers(page): ...\n",
}


def apply(editor, words):
    [action] = [each for each in editor.actions("conftest.py") if words in each.title]
    editor.apply("conftest.py", action)
    return editor.texts["conftest.py"]


def test_findings_follow_an_unsaved_conftest(editor):
    editor.write(SUITE)
    editor.start().open("conftest.py")
    assert editor.rules("conftest.py") == []
    editor.type("conftest.py", COLLIDING)
    assert [(each.code, each.range.start.line) for each in editor.diagnostics("conftest.py")] == [
        ("shared-file-path", 8)
    ]
    editor.type("conftest.py", CONFTEST)
    assert editor.rules("conftest.py") == []


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_quick_fix_moves_the_file(editor, start, line_end):
    editor.write(SUITE)
    editor.start().open("conftest.py", start + COLLIDING.replace("\n", line_end))
    moved = COLLIDING.replace("request)", "request, output_path)").replace(
        '"é.png"', 'os.path.join(output_path, "é.png")'
    )
    assert apply(editor, "own folder") == start + moved.replace("\n", line_end)
    assert editor.rules("conftest.py") == []


@pytest.mark.parametrize(
    ("words", "comment"),
    [
        ("this line", "    # pwlint-disable-next-line shared-file-path"),
        ("this file", "# pwlint-disable shared-file-path"),
    ],
)
def test_a_disabling_comment_is_pythons(editor, words, comment):
    editor.write(SUITE)
    editor.start().open("conftest.py", COLLIDING)
    assert comment in apply(editor, words).split("\n")
    assert editor.rules("conftest.py") == []
