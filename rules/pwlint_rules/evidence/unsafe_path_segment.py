import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pwlint.api import (
    FileEffect,
    Finding,
    Hole,
    Note,
    Rule,
    Suite,
    Term,
    callers,
    describe,
    kinds,
    operations,
    pieces,
)
from pwlint.api.effects import REWORDED, substitute

_ANY_URL = "https://shop.example.test/cart"
_SCHEME = re.compile(r"https?:/")


class UnsafePathSegment(Rule):
    """A URL, or a title with a slash in it, goes into a file name as it is.

    Each slash starts a folder. Node's writers fail because it does not exist, and Playwright's scatter
    the files where nobody looks.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ page }, testInfo) => {
      await page.screenshot({ path: testInfo.outputPath(`${page.url()}.png`) });
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ page }, testInfo) => {
      const name = page.url().replace(/[^a-z0-9]+/gi, '-');
      await page.screenshot({ path: testInfo.outputPath(`${name}.png`) });
    });
    ```

    ## Silent when

    - The value is sanitised or hashed.
    - No test that gets there has a slash in its title.

    ## In pytest

    `request.node.name` holds the test's parameters, with any slash in them.

    ### Bad

    ```python
    # test_pages.py
    import pytest


    @pytest.mark.parametrize("route", ["/basket", "/offers"])
    def test_opens(page, request, route):
        page.goto(route)
        page.screenshot(path=f"shots/{request.node.name}.png")
    ```

    ### Good

    ```python
    # test_pages.py
    import pytest


    @pytest.mark.parametrize("route", ["/basket", "/offers"])
    def test_opens(page, output_path, route):
        page.goto(route)
        page.screenshot(path=f"{output_path}/page.png")
    ```
    """

    name = "unsafe-path-segment"
    family = "evidence"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for _, write in suite.effects(FileEffect):
            if write.action == "write" and _holds_raw_url(write.path):
                yield _finding(write, "a URL")
        titles = cache(lambda effect: _titles(effect.path) if effect.action == "write" else ())
        has_slash = cache(lambda run, parts: any("/" in describe(run.value(part)) for part in parts))
        for each in suite.accesses(FileEffect, titles):
            if (test := each.execution.test) and has_slash(each.execution, titles(each.effect)):
                yield _finding(
                    each.effect,
                    f"the title `{describe(test.title)}`",
                    Note(test.site, "this test has a slash in its name"),
                )


def _titles(path: Term) -> tuple[Term, ...]:
    return tuple(filter(None, map(_title, pieces(path))))


@lru_cache(maxsize=4096)
def _title(part: Term) -> Term:
    """The part, if it is made from the title. In pytest, a node's name and its id also hold the browser."""
    if any(operations(part, REWORDED)):
        return None
    return part if kinds(part) - {"project"} == {"title"} or any(operations(part, ".nodeId")) else None


def _finding(write: FileEffect, what: str, *related: Note) -> Finding:
    how = 're.sub(r"\\W+", "-", name)' if write.site.is_python else ".replace(/[^a-z0-9]+/gi, '-')"
    return Finding(
        site=write.site,
        message=f"{what} goes into a file name, where its slashes become folders",
        label="the slashes are not replaced",
        hint=f"replace all but letters and digits, as with `{how}`",
        related=[*related, *callers(write)],
    )


def _holds_raw_url(path: Term) -> bool:
    """Whether a URL's slashes get into the path, whatever string methods it has been through."""
    return any(map(_is_raw_url, pieces(path)))


@lru_cache(maxsize=4096)
def _is_raw_url(part: Term) -> bool:
    tried = substitute(part, lambda each: _ANY_URL if isinstance(each, Hole) and each.kind == "url" else each)
    return isinstance(tried, str) and ("/" in tried if "url" in kinds(part) else bool(_SCHEME.search(tried)))
