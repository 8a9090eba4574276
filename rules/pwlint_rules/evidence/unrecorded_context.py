from collections.abc import Iterator

from pwlint.api import Finding, Handle, Rule, Suite, callers


class UnrecordedContext(Rule):
    """A hand-made context records a video or a HAR file, and is never closed.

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
    - The context is handed to code out of view.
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
                    hint="`await context.close()` in a `finally` block, or make the context in a fixture",
                    related=list(callers(context)),
                )
