import json

import pytest


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").as_posix()


@pytest.fixture
def write(tmp_path, root):
    """Writes files below `root`. A dictionary is written as JSON."""

    def write_files(files):
        for name, content in files.items():
            text = json.dumps(content) if isinstance(content, dict) else content
            path = tmp_path / root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode() if isinstance(text, str) else text)

    return write_files
