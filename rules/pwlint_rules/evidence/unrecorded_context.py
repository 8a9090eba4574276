from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite, callers
from pwlint.api.effects import Bypass, Handle
from pwlint.api.results import listing


class UnrecordedContext(Rule):
    """A browser context that you create yourself records a video or a HAR file, and is never closed.

    Playwright writes these files when the context closes, and closes only the contexts of its own
    fixtures. Closing a page is not enough.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ browser }, testInfo) => {
      const context = await browser.newContext({ recordHar: { path: testInfo.outputPath('shop.har') } });
      await context.newPage();
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ browser }, testInfo) => {
      const context = await browser.newContext({ recordHar: { path: testInfo.outputPath('shop.har') } });
      await context.newPage();
      await context.close();
    });
    ```

    ## Silent when

    - The context or its browser is closed, in the test, a hook or a fixture.
    - The context is passed to code that pwlint cannot read.

    ## In pytest

    `--tracing`, `--video` and `--screenshot` reach only the contexts that pytest-playwright makes. A
    `page` or `context` fixture of your own that goes straight to the browser is reported too.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = --tracing retain-on-failure
    ```

    ```python
    # conftest.py
    import pytest


    @pytest.fixture
    def context(browser):
        context = browser.new_context(locale="de-DE")
        yield context
        context.close()
    ```

    ```python
    # test_basket.py
    def test_shows_the_basket(page):
        assert page.goto("/basket").ok
    ```

    ### Good

    ```python
    # conftest.py
    import pytest


    @pytest.fixture
    def context(new_context):
        return new_context(locale="de-DE")
    ```
    """

    name = "unrecorded-context"
    family = "evidence"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for routine, context in suite.effects(Handle):
            if context.kind != "stream" and not context.closed and routine.kind != "uncalled":
                yield Finding(
                    site=context.site,
                    message=f"this context is never closed, so its {context.kind} file is not written in "
                    "full",
                    label=f"records a {context.kind} file",
                    hint="call `close()` on the context, in a `finally` block or a fixture's teardown; "
                    "closing its page is not enough",
                    related=list(callers(context)),
                )
        for each in suite.accesses(Bypass):
            bypass, launch = each.effect, each.execution.launch
            if lost := [key for key in launch.captures if key not in bypass.own_captures]:
                yield Finding(
                    site=bypass.site,
                    message=f"the `{bypass.fixture}` fixture bypasses pytest-playwright, "
                    f"so no {listing(lost, 'or')} is saved",
                    label="pytest-playwright does not know this context",
                    hint="make it with the `new_context` fixture, or override `browser_context_args`",
                    related=[
                        Note(launch.captures[lost[0]].site, "asked for here", is_setting=True),
                        *callers(bypass),
                    ],
                    launch=launch,
                )
