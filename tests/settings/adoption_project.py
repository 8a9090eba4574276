"""A scratch project, checked through the command line."""

import json

from pwlint.cli.main import main

ATTACH = "info.attach('log', { path: 'a.log' });"


def spec(**bodies):
    tests = (
        f"test('{title}', async ({{ page }}, info) => {{\n  {body}\n}});\n" for title, body in bodies.items()
    )
    return "import { test } from '@playwright/test';\n" + "".join(tests)


FAULTY = spec(a=ATTACH)
REPAIRED = spec(a=f"await {ATTACH}")


class Project:
    def __init__(self, folder, monkeypatch, capsys):
        self.folder = folder
        self._capsys = capsys
        (folder / ".git").mkdir()
        monkeypatch.chdir(folder)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def run(self, command_line):
        return main(command_line.split()), *self._capsys.readouterr()

    def report(self, flags=""):
        code, out, err = self.run(f"check --output-format json {flags}")
        assert code in (0, 1), err
        return json.loads(out)

    def found(self, flags="", key="path"):
        return [finding[key] for finding in self.report(flags)["findings"]]

    def refusal(self, command_line="check"):
        code, out, err = self.run(command_line)
        assert (code, out, len(err.splitlines())) == (2, "", 1), err
        return err
