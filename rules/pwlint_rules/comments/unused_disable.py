from collections.abc import Iterable

from pwlint.api import Finding, Rule, Suite


class UnusedDisable(Rule):
    """A disable comment names an unknown rule, or a selected rule of which it silences nothing.

    A comment whose finding is gone will hide the next one on that line, and a misspelt one
    never did what its author meant. A comment is reported too if it names no rule or a family, if its
    reason follows a colon in place of ` -- `, or if it has no reason under `require-reason = true`.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('keeps its log', async ({}, testInfo) => {
      // pwlint-disable-next-line unawaited-atach -- the log is optional
      testInfo.attach('log', { path: 'server.log' });
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('keeps its log', async ({}, testInfo) => {
      // pwlint-disable-next-line unawaited-attach -- the log is optional
      testInfo.attach('log', { path: 'server.log' });
    });
    ```

    ## Silent when

    - The rule that the comment names is not selected for its file.
    - The comment silences a finding that only `--strict` shows, or one call of a reported helper.
    - Part of the file could not be analysed.

    ## Fix

    The unused rule is taken out of the comment, and the comment goes with its last rule. That is safe,
    unless it would delete a reason. A comment with a misspelt name has no fix.
    """

    name = "unused-disable"
    family = "comments"
    severity = "warning"

    def check(self, suite: Suite) -> Iterable[Finding]:
        # What a comment silences shows only once the other rules have run, so the engine reports it.
        return ()
