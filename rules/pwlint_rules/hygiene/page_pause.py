from collections.abc import Iterator

from pwlint.api import Finding, RemoveStatement, Rule, Suite


class PagePause(Rule):
    """`page.pause()` is left in the code, and stops a headed run until someone resumes it.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('opens the basket', async ({ page }) => {
      await page.goto('/basket');
      await page.pause();
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('opens the basket', async ({ page }) => {
      await page.goto('/basket');
    });
    ```

    ## Silent when

    - The `pause` belongs to something else, such as a page object for a video player.

    ## Fix

    Removing the statement is unsafe, so that fixing on save does not undo it while you debug.
    """

    name = "page-pause"
    family = "hygiene"
    is_default = False
    eslint_rules = ("playwright/no-page-pause",)
    surveys = ("Page.pause",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for call in suite.sites.calls(*self.surveys):
            means = "`PWDEBUG=1` steps" if call.site.is_python else "`--debug` and `--ui` step"
            yield Finding(
                site=call.site,
                message="`pause` opens the inspector, and stops a headed run until someone resumes it",
                hint=f"remove it; {means} through a test without changing it",
                fix=RemoveStatement(call.site),
            )
