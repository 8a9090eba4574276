from collections.abc import Iterator

from pwlint.api import Finding, Hole, Routine, Rule, Suite, Term, callers
from pwlint.api.effects import Check, Throw, apply, substitute, truth

_COMPARISONS = {
    "toBe": "==",
    "toEqual": "==",
    "toStrictEqual": "==",
    "toBeGreaterThan": ">",
    "toBeGreaterThanOrEqual": ">=",
    "toBeLessThan": "<",
    "toBeLessThanOrEqual": "<=",
}


class DeliberateFlake(Rule):
    """A test fails its first attempt on purpose, by asserting or throwing on `testInfo.retry`.

    Every run then reports a flaky test, which teaches people to ignore the real ones and makes
    `failOnFlakyTests` unusable.

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test('shows the basket', async ({}, testInfo) => {
      expect(testInfo.retry).toBeGreaterThan(0);
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('shows the basket', async ({ page }, testInfo) => {
      if (testInfo.retry > 0) await page.reload();
    });
    ```

    ## Silent when

    - The retry number only decides on a clean-up, a log line or a name.
    """

    name = "deliberate-flake"
    family = "config"
    severity = "warning"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        failures: list[tuple[Routine, Check | Throw]] = [*suite.effects(Check), *suite.effects(Throw)]
        for routine, effect in failures:
            if routine.kind == "test" and _fails_on(effect, 0):
                if any(_fails_on(effect, retry) is False for retry in (1, 2, 3)):
                    yield Finding(
                        site=effect.site,
                        message="this fails on the first attempt and passes on a retry, "
                        "so the test is always flaky",
                        label="decided by the retry number",
                        hint="remove it, or keep such a demonstration in a project that CI does not run",
                        related=list(callers(effect)),
                    )


def _fails_on(effect: Check | Throw, retry: int) -> bool | None:
    """None when that depends on more than the retry number."""

    def verdict(term: Term) -> bool | None:
        return truth(substitute(term, lambda part: retry if part == Hole("retry") else part))

    reached = [verdict(region.condition) for region in effect.regions if not region.repeats]
    if False in reached:
        return False
    if None in reached:
        return None
    if isinstance(effect, Throw):
        return True
    if effect.matcher in _COMPARISONS:
        holds = verdict(apply(_COMPARISONS[effect.matcher], effect.subject, effect.expected))
    else:
        holds = {"toBeTruthy": verdict(effect.subject), "toBeFalsy": verdict(apply("!", effect.subject))}.get(
            effect.matcher
        )
    return None if holds is None else holds == effect.is_negated
