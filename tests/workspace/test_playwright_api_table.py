import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "derive_playwright_tables.py"
TABLE = json.loads((files("pwlint.catalog") / "playwright_api.json").read_bytes())


@pytest.mark.parametrize(
    ("owner", "member", "description"),
    [
        ("Page", "locator", "call Locator"),
        ("Page", "click", "async"),
        ("Page", "keyboard", "field Keyboard"),
        ("Page", "$$", "async ElementHandle[]"),
        ("Page", "url", "call"),
        ("Page", "video", "call Video"),
        ("Page", "waitForEvent", "async"),
        ("ElementHandle", "jsonValue", "async"),
        ("TestInfo", "project", "field FullProject"),
        ("Suite", "allTests", "call TestCase[]"),
        ("PlaywrightWorkerArgs", "playwright", "field Playwright"),
        ("Playwright", "chromium", "field BrowserType"),
    ],
)
def test_members(owner, member, description):
    assert TABLE["classes"][owner][member] == description


def test_every_class_that_is_given_is_described():
    members = [member for table in TABLE["classes"].values() for member in table.values()]
    given = {member.partition(" ")[2].removesuffix("[]") for member in members} - {""}
    passed = {name for events in TABLE["events"].values() for name in events.values()}
    assert given | passed <= set(TABLE["classes"])


def test_events_matchers_devices_and_config():
    assert TABLE["events"]["Page"]["download"] == "Download"
    assert [TABLE["matchers"][name] for name in ("toBe", "toBeVisible", "toPass")] == [
        "sync",
        "async",
        "async",
    ]
    assert TABLE["devices"]["iPhone 13"] == "webkit"
    config = TABLE["config"]
    assert [level for level in ("top", "project", "use") if "retries" in config[level]] == ["top", "project"]
    assert "outputFolder" in config["reporters"]["html"]
    assert "only-on-failure" in set(config["modes"]["screenshot"]) - set(config["modes"]["trace"])


def test_the_table_is_what_the_script_derives_from_the_pinned_playwright(node_modules, tmp_path):
    subprocess.run([sys.executable, SCRIPT, node_modules, "--output", tmp_path / "api.json"], check=True)
    assert json.loads((tmp_path / "api.json").read_bytes()) == TABLE


def test_the_script_names_the_file_it_misses(tmp_path):
    result = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)
    assert result.returncode == 2
    assert "types.d.ts" in result.stderr
