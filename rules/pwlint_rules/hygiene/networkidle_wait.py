from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite

_WAITS = "goBack goForward goto reload setContent waitForLoadState waitForNavigation waitForURL".split()


class NetworkidleWait(Rule):
    """A wait for `networkidle` depends on all of the page's traffic, and not on what the test needs.

    It ends after half a second without requests. A page that polls never gets there, and one that
    renders late gets there too early. The value is followed through constants and defaults.

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test('shows the stock', async ({ page }) => {
      await page.goto('/stock', { waitUntil: 'networkidle' });
      await expect(page.getByRole('status')).toHaveText('In stock');
    });
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    test('shows the stock', async ({ page }) => {
      await page.goto('/stock');
      await expect(page.getByRole('status')).toHaveText('In stock');
    });
    ```

    ## Silent when

    - The state is another one, or is not known.

    ## In pytest

    It covers `wait_until="networkidle"` and `wait_for_load_state("networkidle")`.
    """

    name = "networkidle-wait"
    family = "hygiene"
    is_default = False
    eslint_rules = ("playwright/no-networkidle",)
    surveys = tuple(f"{kind}.{wait}" for kind in ("Page", "Frame") for wait in _WAITS)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for call in suite.sites.calls(*self.surveys):
            state = (
                call.args[0] if call.method == "waitForLoadState" and call.args else call.option("waitUntil")
            )
            if "networkidle" in (state, call.option("state")):
                yield Finding(
                    site=call.site,
                    message="`networkidle` waits for all traffic to stop, which may be too early or never",
                    hint="assert on the element that the test needs, or wait for the response that brings it",
                    related=[Note(call.origin, "the options are written here")] if call.origin else [],
                    covers=[call.origin] if call.origin else [],
                )
