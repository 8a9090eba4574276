import pytest
from lsprotocol import types as lsp
from scripted_editor import ATTACH, FAULTY, REPAIRED, spec

NAME = "a.spec.ts"
TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


def titled(actions, words):
    [action] = [each for each in actions if words in each.title]
    return action


def test_the_preferred_quick_fix_clears_the_finding(editor):
    editor.start().open(NAME, FAULTY)
    actions = editor.actions(NAME)
    assert [each.kind for each in actions] == ["quickfix"] * 3 + ["source.fixAll.pwlint"]
    assert actions[0].is_preferred
    editor.apply(NAME, actions[0])
    assert (editor.texts[NAME], editor.rules(NAME)) == (REPAIRED, [])
    assert editor.actions(NAME, TOP, ["source.fixAll"]) == []


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_fix_all_works_from_anywhere_in_the_file(editor, start, line_end):
    editor.start().open(NAME, start + spec(ATTACH, ATTACH).replace("\n", line_end))
    assert editor.actions(NAME, TOP) == []
    [action] = editor.actions(NAME, TOP, ["source.fixAll"])
    assert editor.rules(NAME) == ["unawaited-attach"] * 2
    editor.apply(NAME, action)
    assert editor.texts[NAME] == start + spec(*[f"await {ATTACH}"] * 2).replace("\n", line_end)


def test_disabling_for_a_line_keeps_the_indent_and_the_other_findings(editor):
    editor.start().open(NAME, spec(ATTACH, ATTACH).replace("\n", "\r\n"))
    editor.apply(NAME, titled(editor.actions(NAME, only=["quickfix"]), "this line"))
    assert f"\r\n  // pwlint-disable-next-line unawaited-attach\r\n  {ATTACH}" in editor.texts[NAME]
    assert [each.range.start.line for each in editor.diagnostics(NAME)] == [6]


def test_disabling_for_a_file_goes_below_a_shebang(editor):
    editor.start().open(NAME, "#!/usr/bin/env node\n" + spec(ATTACH, ATTACH))
    editor.apply(NAME, titled(editor.actions(NAME), "this file"))
    assert editor.texts[NAME].startswith("#!/usr/bin/env node\n// pwlint-disable unawaited-attach\n")
    assert editor.rules(NAME) == []


def test_no_comment_is_offered_inside_a_template(editor):
    editor.start().open(NAME, spec(f"const text = `one\ntwo`; {ATTACH}"))
    titles = [each.title for each in editor.actions(NAME) if "Disable" in each.title]
    assert titles == ["Disable unawaited-attach for this file"]


def test_actions_fit_the_newest_text_without_waiting_for_the_pause(editor):
    editor.start(debounceMs=3_600_000).open(NAME, FAULTY)
    editor.type(NAME, "\n\n" + FAULTY)
    editor.apply(NAME, editor.actions(NAME, lsp.Range(lsp.Position(4, 8), lsp.Position(4, 8)))[0])
    assert editor.texts[NAME] == "\n\n" + REPAIRED


def test_hover_shows_the_rules_page_on_a_finding_only(editor):
    editor.start().open(NAME, FAULTY)
    page = editor.hover(NAME, 2, 8).contents
    assert page.kind == lsp.MarkupKind.Markdown
    assert page.value.startswith("### pwlint: unawaited-attach\n") and "```" in page.value
    assert editor.hover(NAME, 0, 3) is None
