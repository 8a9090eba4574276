from collections.abc import Iterator

from pwlint.api import Attach, Finding, Rule, Suite, callers, describe, secret_in


class SensitiveAttachment(Rule):
    """Cookies, storage state or an authorization header are attached as they are.

    Anyone who can open the report or the CI artifact can then take over the session.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ context }, testInfo) => {
      await testInfo.attach('cookies', { body: JSON.stringify(await context.cookies()) });
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ context }, testInfo) => {
      const names = (await context.cookies()).map((cookie) => cookie.name);
      await testInfo.attach('cookies', { body: JSON.stringify(names) });
    });
    ```

    ## Silent when

    - Your own code picks from or changes the data first.

    ## In pytest

    Allure's attachments and pytest-html's extras count.

    ### Bad

    ```python
    # test_basket.py
    import json

    import allure


    def test_shows_the_basket(context):
        allure.attach(json.dumps(context.cookies()), name="cookies")
    ```

    ### Good

    ```python
    # test_basket.py
    import json

    import allure


    def test_shows_the_basket(context):
        names = [cookie["name"] for cookie in context.cookies()]
        allure.attach(json.dumps(names), name="cookies")
    ```
    """

    name = "sensitive-attachment"
    family = "evidence"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for routine, attach in suite.effects(Attach):
            if secret := secret_in(attach, routine.effects):
                yield Finding(
                    site=attach.site,
                    message=f"the attachment `{describe(attach.label)}` gives away {secret}",
                    label="readable by anyone with the report",
                    hint="attach only what you need, such as the names without their values",
                    related=list(callers(attach)),
                )
