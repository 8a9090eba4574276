import pytest

from pwlint.source import Site
from pwlint.workspace.files import Workspace
from pwlint.workspace.positions import Positions


@pytest.mark.parametrize(
    ("before", "position"),
    [("", (1, 1)), ("ab", (1, 3)), ("a\n", (2, 1)), ("a\r\n\r\nb", (3, 2)), ("é😀", (1, 3))],
)
def test_columns_count_characters_after_the_byte_order_mark(root, write, before, position):
    write({"a.ts": f"\ufeff{before}here\n"})
    positions, offset = Positions(Workspace(root)), len(before.encode())
    assert positions.of(f"{root}/a.ts", offset) == position
    assert positions.text(Site(f"{root}/a.ts", offset, offset + 4)) == "here"


def test_an_offset_past_the_end_is_the_end(root, write):
    write({"a.ts": "a\nb"})
    assert Positions(Workspace(root)).of(f"{root}/a.ts", 99) == (2, 2)


def test_an_unreadable_file_has_one_position_and_no_text(root):
    positions = Positions(Workspace(root))
    assert positions.of(f"{root}/gone.ts", 9) == (1, 1)
    assert positions.text(Site(f"{root}/gone.ts", 0, 9)) == ""


def test_positions_follow_an_edited_buffer(root):
    path = f"{root}/a.ts"
    buffers = {path: b"abc"}
    workspace = Workspace(root, buffers)
    positions = Positions(workspace)
    assert positions.of(path, 2) == (1, 3)
    buffers[path] = b"\n\nabc"
    workspace.forget([path])
    assert positions.of(path, 2) == (3, 1)
