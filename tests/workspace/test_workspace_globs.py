import json
import subprocess

import pytest

from pwlint.workspace.globs import compile_js_regex, matches, regex_search

DEFAULT = "**/*.@(spec|test).?(c|m)[jt]s?(x)"
GLOBS = [
    (DEFAULT, "/r/a.spec.ts", True),
    (DEFAULT, "C:/r/.hidden/A.TEST.mjs", True),
    (DEFAULT, "/r/a.setup.ts", False),
    ("*.spec.ts", "/r/deep/a.spec.ts", True),
    ("e2e/*.ts", "/r/e2e/deep/a.ts", False),
    ("e2e/**", "/r/e2e/deep/a.ts", True),
    ("e2e", "/r/e2e/a.ts", False),
    ("./e2e/*.ts", "/r/e2e/a.ts", False),
    ("/r/e2e/*.ts", "/r/e2e/a.ts", True),
    ("*.{spec,setup}.ts", "/r/a.setup.ts", True),
    ("!(slow).spec.ts", "/r/slow.spec.ts", False),
    ("!(slow).spec.ts", "/r/fast.spec.ts", True),
    ("!slow.spec.ts", "/r/fast.spec.ts", False),
    ("[", "/r/a.ts", False),
]
REGEXES = [
    (r".*\.setup\.ts", "", "/r/auth.setup.ts", True),
    (r"^(?!.*smoke).*\.spec\.ts$", "", "/r/smoke.spec.ts", False),
    (r"^(?:(?!@slow).)*$", "", "cart @fast", True),
    (r"(?<q>['`])a\k<q>", "", "`a`", True),
    (r"(a)?b\1", "", "b", True),
    (r"a[^]b", "", "a\nb", True),
    (r"a[]", "", "a", False),
    (r"\w|\d", "", "é٣", False),
    (r"\bx", "", "éx", True),
    (r"[^\S\n]", "", "\xa0", True),
    (r"[\w-.]", "", "-", True),
    ("É", "i", "é", True),
    ("a$", "", "a\n", False),
    ("^b$", "m", "a\r\nb\r\n", True),
    ("a.b", "", "a\rb", False),
    ("a.b", "s", "a\nb", True),
    ("b", "y", "ab", False),
    ("^a{,2}$", "", "a", False),
    (r"\A\/\e", "", "A/e", True),
    (r"\u{1F600}\ud83d\ude00", "u", "😀😀", True),
    (r"^(\d+\.){3}\d+$", "", "1.2.3.4", True),
    ("^(foo|bar)+$", "", "foobar", True),
]


@pytest.mark.parametrize(("pattern", "path", "expected"), GLOBS)
def test_globs(pattern, path, expected):
    assert matches(pattern, path) is expected


def test_a_glob_with_endless_braces_matches_nothing():
    assert not matches("{1..99999999}", "/r/a")


@pytest.mark.parametrize(("pattern", "flags", "text", "expected"), REGEXES)
def test_regexes(pattern, flags, text, expected):
    assert regex_search(pattern, flags, text) is expected


@pytest.mark.parametrize("pattern", ["(a+)+$", r"(\w+\s?)*$", "((a*)b?){2,}", "(a|aa)+$", "(.*a){25}"])
def test_catastrophic_regexes_are_not_run(pattern):
    assert regex_search(pattern, "", "a" * 60 + "!") is None


@pytest.mark.parametrize("pattern", ["(", ")", "[a", "a++", "{2}", "\\", "[z-a]", r"\p{L}", "(?<=a+)b"])
def test_invalid_or_untranslatable_regexes_give_none(pattern):
    assert compile_js_regex(pattern, "u") is None


@pytest.mark.needs("node")
def test_playwright_and_node_agree_with_the_expectations_above(node_modules):
    script = """
        const { createFileMatcher } = require(process.argv[1] + '/playwright/lib/util.js');
        const [globs, regexes] = JSON.parse(require('fs').readFileSync(0, 'utf8'));
        console.log(JSON.stringify([
          ...globs.map(([glob, path]) => createFileMatcher(glob)(path)),
          ...regexes.map(([source, flags, text]) => new RegExp(source, flags).test(text)),
        ]));
    """
    cases = json.dumps([GLOBS, REGEXES])
    output = subprocess.check_output(["node", "-e", script, node_modules], input=cases, text=True)
    assert json.loads(output) == [case[-1] for case in GLOBS + REGEXES]
