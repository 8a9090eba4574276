"""The cheapest way out of each sort of conflict."""

from __future__ import annotations

from pwlint.audit.surfaces import Remark
from pwlint.schedule.runner import Words

_WAYS_OUT = {
    "own-name": ("owner", "Give each test its own, with {fresh_value} in the name."),
    "own-file": ("owner", "Give each test its own file, with {test_folder}."),
    "by-process": ("owner", "Name the file by `workerIndex`."),
    "write-once": ("read-only", "Write it once, in {run_once}, and let the tests only read it."),
    "own-record": ("owner", "Give each test its own, with {fresh_value} in the {field}."),
    "own-data": ("owner", "Let each test create what it changes, and remove only that, by its id."),
    "by-id": ("owner", "Find the test's own item by its id or a unique value, not by position."),
    "own-account": (
        "owner",
        "Create an account for each test that changes it, in {own_setup}, and sign in with that.",
    ),
    "own-session": (
        "owner",
        "Start them with no saved login, and let each sign in by itself before it signs out.",
    ),
    "own-setting": (
        "owner",
        "Mock the setting's request in these tests, or give each worker a backend of its own. "
        "Failing that, give every test that relies on it {lock}.",
    ),
    "own-clean-up": ("owner", "Remove only what the test made, by its id, or clean up once, in {run_once}."),
    "reset-once": (
        "owner",
        "Reset once, in {run_once}, and let each test create the data that it changes. Or give each worker "
        "a backend of its own, picked by {slot}, which settles every other step on application data too.",
    ),
    "own-scratch-file": (
        "owner",
        "Put {fresh_value} in its name, or use {test_folder}. Whatever reads the file, "
        "in the test or in another process, must be given the same path.",
    ),
    "keep-files": ("owner", "Let each test delete only its own files, or keep them under {empty_folder}."),
    "keep-service": (
        "owner",
        "Let each test use an address or a key of its own there, and remove only that.",
    ),
    "own-port": ("owner", "Give each worker its own: listen on port 0, or add {slot}."),
    "by-slot": ("owner", "{by_slot}"),
    "per-shard": ("owner", "Add {shard} to the name, or give each shard its own backend."),
    "own-backend": (
        "owner",
        "Give each {machine} its own backend; no lock or order holds across {machine}s.",
    ),
    "take-turns": ("serialise", "Let the tests take turns: give every test that relies on it {lock}."),
    "always-clean-up": ("owner", "Let {teardown} own it, so that a failure cannot skip the clean-up."),
    "put-back": (
        "owner",
        "Pass the value to the code that needs it, or put the old one back after the test.",
    ),
    "port-gap": ("owner", "Move the ports further apart than there are workers, or listen on port 0."),
    "await-exit": ("owner", "Wait for the program's exit after killing it."),
    "own-setup": ("owner", "Let each test set it up for itself, in {own_setup}."),
}


def way_out(words: Words, remedy: str, field: str = "") -> Remark:
    if remedy not in _WAYS_OUT:
        return Remark("owner", remedy)  # A plugin's own sentence.
    kind, text = _WAYS_OUT[remedy]
    return Remark(kind, text.format(field=field, **vars(words)))
