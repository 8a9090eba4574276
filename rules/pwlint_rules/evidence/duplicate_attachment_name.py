from collections.abc import Iterator

from pwlint.api import Attach, Finding, Note, Rule, Suite, callers, describe, earlier_namesake


class DuplicateAttachmentName(Rule):
    """One label is used for two attachments of an attempt.

    Both are kept, but the report shows two entries that nothing tells apart, and a reporter that goes
    by name keeps one.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({}, testInfo) => {
      await testInfo.attach('basket', { body: 'full' });
      await testInfo.attach('basket', { body: 'empty' });
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({}, testInfo) => {
      await testInfo.attach('before', { body: 'full' });
      await testInfo.attach('after', { body: 'empty' });
    });
    ```
    """

    name = "duplicate-attachment-name"
    family = "evidence"
    severity = "advice"
    runners = ("playwright",)
    is_default = False

    def check(self, suite: Suite) -> Iterator[Finding]:
        for routine, attach in suite.effects(Attach):
            if earlier := earlier_namesake(attach, routine.effects):
                yield Finding(
                    site=attach.named_at or attach.site,
                    message=f"one attempt has more than one attachment called `{describe(attach.label)}`",
                    label="the label is used again",
                    hint="say in the label what this one shows",
                    related=[Note(earlier.site, "attached here"), *callers(earlier), *callers(attach)],
                )
