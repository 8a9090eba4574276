from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite, name_at


class NavigationWait(Rule):
    """`waitForNavigation` misses a navigation that has already happened, and takes any other for it.

    Playwright has deprecated it. `waitForURL` also succeeds when the page is already there.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('reaches the terms', async ({ page }) => {
      await page.getByRole('link', { name: 'Terms' }).click();
      await page.waitForNavigation();
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('reaches the terms', async ({ page }) => {
      await page.getByRole('link', { name: 'Terms' }).click();
      await page.waitForURL('**/terms');
    });
    ```

    ## Silent when

    - The method is a page object's own, or another library's.
    """

    name = "navigation-wait"
    family = "hygiene"
    is_default = False
    eslint_rules = ("playwright/no-wait-for-navigation",)
    surveys = ("Page.waitForNavigation", "Frame.waitForNavigation")

    def check(self, suite: Suite) -> Iterator[Finding]:
        for call in suite.sites.calls(*self.surveys):
            method, wait, matcher = (
                name_at(call.site, each) for each in (call.method, "waitForURL", "toHaveURL")
            )
            yield Finding(
                site=call.site,
                message=f"`{method}` can miss the navigation, or take another one for it",
                hint=f"use `{wait}`, or assert with `expect(page).{matcher}(…)`",
            )
