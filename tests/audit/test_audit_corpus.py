"""The audit and the rules are views of one model, so they must agree over the whole corpus."""

import shutil
from pathlib import Path

from audit_projects import write
from msgspec.structs import replace

from pwlint.audit.building import build_audit
from pwlint.audit.document import Spot
from pwlint.cli import check as check_command
from pwlint.engine.registry import load_rules
from pwlint.engine.run import check
from pwlint.testing import read_cases

CORPUS = Path(__file__).parents[2] / "corpus"
COLLISIONS = {rule.name for rule in load_rules().values() if rule.family == "parallel"} | {
    "artifact-name-collision",
    "colliding-test-directory",
    "flattened-export",
    "flattened-shard-merge",
    "output-wiped-before-upload",
    "overlapping-output-dirs",
    "repeated-output-path",
    "worker-wipes-output",
}
UNDER_XDIST = {
    "pytest.ini": "[pytest]\naddopts = -n 2 --tracing on\n",
    "test_a.py": "from playwright.sync_api import Page\n\n\ndef test_a(page: Page):\n    page.goto('/')\n",
}


def projects(folder):
    for number, case in enumerate(read_cases(CORPUS / "cases")):
        case.unpack(folder / str(number))
        yield case.name, folder / str(number), case.args
    for source in [CORPUS / "demo", *sorted(CORPUS.glob("proofs/*/faulty"))]:
        name = source.relative_to(CORPUS).as_posix()
        yield name, shutil.copytree(source, folder / name), ()
    yield "xdist", write(folder / "xdist", UNDER_XDIST), ()


def options_for(folder, args):
    line = ["--no-cache", "--select", ",".join(COLLISIONS), *args]
    return replace(check_command.options_from(check_command.build_parser().read(line), folder), strict=False)


def verdicts_at(audit, finding):
    spot = Spot(finding.path, finding.line, finding.column)
    return {row.verdict for row in audit.surfaces if any(each.place == spot for each in row.places)}


def test_every_collision_finding_is_a_hot_row_and_no_latent_one_is_cold(tmp_path):
    wrong, rules_seen, latent_seen = [], set(), 0
    for name, folder, args in projects(tmp_path):
        options = options_for(folder, args)
        report = check(options)
        findings = [each for each in report.findings if each.rule in COLLISIONS]
        with_latent = check(replace(options, strict=True)).findings if report.latent else findings
        if not with_latent:
            continue
        audit = build_audit(options)
        for finding in with_latent:
            is_latent = finding not in findings
            verdicts = verdicts_at(audit, finding)
            if not (verdicts - {"cold"} if is_latent else "hot" in verdicts):
                wrong.append(f"{name}: {finding.rule} at {finding.path}:{finding.line} is {verdicts}")
            latent_seen += is_latent
        rules_seen |= {finding.rule for finding in findings}
        wrong += (
            f"{name}: {row.name} lacks its way out or what holds it apart"
            for row in audit.surfaces
            if (row.verdict in ("hot", "warm") and not row.way_out)
            or (row.verdict == "warm" and not row.held_by)
        )

    assert wrong == []
    assert rules_seen == COLLISIONS
    assert latent_seen
