import pytest
from scripted_editor import Editor


@pytest.fixture
def editor(tmp_path):
    editor = Editor(tmp_path)
    yield editor
    editor.stop()
