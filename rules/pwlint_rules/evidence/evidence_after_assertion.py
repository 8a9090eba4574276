from collections.abc import Iterator

from pwlint.api import Attach, Finding, Note, Rule, Suite, callers, describe


class EvidenceAfterAssertion(Rule):
    """Data is attached only after an assertion on it, so a failure skips the attachment.

    The attachment is there when the test passes, and missing when someone needs it.

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test('shows the basket', async ({ page }, testInfo) => {
      const text = await page.innerText('pre');
      expect(text).toContain('Total');
      await testInfo.attach('receipt', { body: text });
    });
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    test('shows the basket', async ({ page }, testInfo) => {
      const text = await page.innerText('pre');
      await testInfo.attach('receipt', { body: text });
      expect(text).toContain('Total');
    });
    ```

    ## Silent when

    - The attach is in `finally`, an after-hook or a fixture's teardown.
    - The assertion is soft.
    """

    name = "evidence-after-assertion"
    family = "evidence"
    severity = "advice"
    runners = ("playwright",)
    is_default = False

    def check(self, suite: Suite) -> Iterator[Finding]:
        for _, attach in suite.effects(Attach):
            if attach.asserted_at and not attach.runs_on_failure:
                yield Finding(
                    site=attach.site,
                    message=f"`{describe(attach.label)}` is attached only if the assertion on it passes",
                    label="skipped on failure",
                    hint="attach it before the assertion",
                    related=[Note(attach.asserted_at, "ends the test when it fails"), *callers(attach)],
                )
