"""Reads the proofs of corpus/proofs and runs them under Playwright."""

import base64
import json
import os
import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import msgspec
from loopback_backend import free_port, running_backend

PROOFS = Path(__file__).parents[2] / "corpus" / "proofs"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Outcome(msgspec.Struct, forbid_unknown_fields=True):
    exit_code: int = 0
    errors: list[str] = []
    attachments: list[str] | None = None
    files: dict[str, list[str]] = {}


class Proof(msgspec.Struct, forbid_unknown_fields=True):
    rule: str
    faulty: Outcome
    repaired: Outcome
    backend: bool = False
    needs: list[str] = []
    playwright_args: list[str] = []
    pwlint_args: list[str] = []


def read_proofs():
    files = sorted(PROOFS.glob("*/proof.toml"))
    return {file.parent.name: msgspec.toml.decode(file.read_bytes(), type=Proof) for file in files}


def lay_out(name, twin, folder):
    """The repaired twin holds only the files that differ, and is laid over the faulty project."""
    shutil.copytree(PROOFS / name / "faulty", folder)
    shutil.copytree(PROOFS / name / twin, folder, dirs_exist_ok=True)
    return folder


def run_playwright(proof, project, node_modules, globs):
    """Runs `project` and returns what is left afterwards, with the files that match `globs`."""
    (project / "node_modules").symlink_to(node_modules)
    report_file = project.parent / "playwright-report.json"
    command = ["node", node_modules / "@playwright/test/cli.js", "test", "--add-reporter=json"]
    with running_backend() if proof.backend else nullcontext("") as url:
        settings = {
            "BACKEND_URL": url,
            "FREE_PORT": str(free_port()),
            "PLAYWRIGHT_JSON_OUTPUT_FILE": str(report_file),
        }
        run = subprocess.run(
            [*command, *proof.playwright_args], cwd=project, env=os.environ | settings, timeout=180
        )
    report = json.loads(report_file.read_bytes())
    results = list(_results(report))
    return Outcome(
        exit_code=run.returncode,
        errors=sorted(
            _COLOUR.sub("", error["message"]) for part in [report, *results] for error in part["errors"]
        ),
        attachments=sorted(_attachment_text(item) for result in results for item in result["attachments"]),
        files={glob: sorted(file.read_text() for file in project.glob(glob)) for glob in globs},
    )


def _attachment_text(attachment):
    if "path" in attachment:
        file = Path(attachment["path"])
        return file.read_text(errors="replace") if file.exists() else "<missing>"
    return base64.b64decode(attachment["body"]).decode(errors="replace")


def _results(suite):
    for spec in suite.get("specs", []):
        for test in spec["tests"]:
            yield from test["results"]
    for child in suite.get("suites", []):
        yield from _results(child)
