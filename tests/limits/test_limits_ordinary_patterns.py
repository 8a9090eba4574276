"""The guards against backtracking leave alone the patterns that suites have."""

import pytest

from pwlint.workspace.globs import matches, regex_search

PATH = "/home/runner/work/shop/shop/" + "packages/storefront/" * 5 + "e2e/tests/cart/2-add-item.smoke.spec.ts"


@pytest.mark.parametrize(
    "regex",
    [
        r".*\/e2e\/.*\/.*\.smoke\..*\.ts",
        r".*login.*|.*admin.*|.*api.*|.*visual.*|.*setup.*|.*cart.*",
        r"^(?!.*admin)(?=.*cart).*\.(spec|test)\.[jt]sx?$",
        r"\d+-\w+-\w+\.\w+\.\w+\.\w+$",
        r"(.+\.)?(test|spec)\.[jt]s",
    ],
)
def test_a_regex_is_tried_on_a_long_path(regex):
    assert regex_search(regex, "", PATH) is True


@pytest.mark.parametrize(
    "glob",
    [
        "**/?(*.)+(spec|test).[jt]s?(x)",
        "**/*.@(spec|test).?(c|m)[jt]s?(x)",
        "+(*.spec|*.test).+(ts|tsx)",
        "{*a.js,*b.js,*c.js,*d.js,*e.js,*f.js,*g.js,*-*.*.spec.ts}",
    ],
)
def test_a_glob_is_tried_on_a_long_path(glob):
    assert matches(glob, PATH)
