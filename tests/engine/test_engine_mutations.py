"""Whatever is done to a case's source, the analysis and the rules get through it."""

import random
from pathlib import Path

import pytest

from pwlint.testing import check_folder, read_cases

CASES = read_cases(Path(__file__).parents[2] / "corpus" / "cases")


def mutated(text, donor, draw):
    words, other = text.split(" "), donor.split(" ")
    for _ in range(draw.randint(1, 3)):
        at, source = draw.randrange(len(words)), draw.randrange(len(other))
        words[at : at + draw.randint(0, 2)] = other[source : source + draw.randint(0, 2)]
        words = words or [""]
    return " ".join(words)


@pytest.mark.parametrize("seed", range(150))
def test_mutated_source_never_crashes(seed, tmp_path):
    draw = random.Random(seed)
    case, donor = draw.choices(CASES, k=2)
    case.unpack(tmp_path)
    # Broken settings are a usage error, which ends the run on purpose.
    path = draw.choice([each for each in sorted(case.files) if not each.endswith("pwlint.toml")])
    (tmp_path / path).write_text(mutated(case.files[path], "".join(donor.files.values()), draw), "utf-8")
    report = check_folder(tmp_path, ["--select", "all", "--strict"])
    assert [each for each in report.problems if each.kind in ("internal", "rule-crash")] == []
