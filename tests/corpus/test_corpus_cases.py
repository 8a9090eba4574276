from collections import Counter
from pathlib import Path

import pytest

from pwlint.testing import check_folder, compare, read_cases, run_case

CASES = read_cases(Path(__file__).parents[2] / "corpus" / "cases")


def test_case_names_are_unique():
    assert CASES
    assert [name for name, count in Counter(map(str, CASES)).items() if count > 1] == []


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case, tmp_path):
    assert run_case(case, tmp_path) == [], case.why


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case_saved_with_crlf_and_a_bom(case, tmp_path):
    case.unpack(tmp_path)
    plain = check_folder(tmp_path, case.command_line)
    case.unpack(tmp_path, newline="\r\n", encoding="utf-8-sig")
    windows = check_folder(tmp_path, case.command_line)

    assert compare(case, windows) == []
    # A fix that adds a line ends it as the file's other lines end.
    assert repr(windows.findings).replace("\\r\\n", "\\n") == repr(plain.findings)
