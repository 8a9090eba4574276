from collections.abc import Iterator

from pwlint.api import AddAwait, Finding, Note, Rule, Suite
from pwlint.api.effects import LISTENERS, NAVIGATIONS, DroppedPromise
from pwlint.api.fixes import AwaitSubject
from pwlint.api.results import name_at

_SPELT = {
    "expectation.poll": "expect.poll",
    "expectation.resolves": "expect(…).resolves",
    "expectation.rejects": "expect(…).rejects",
}
_STATES = "isChecked isDisabled isEditable isEnabled isHidden isVisible".split()
_WITHOUT_VALUE = """blur check clear click dblclick dispatchEvent down dragAndDrop dragTo fill focus hover
    insertText move press pressSequentially scrollIntoViewIfNeeded selectText setChecked setContent
    setInputFiles tap type uncheck up waitFor waitForElementState waitForLoadState waitForTimeout waitForURL
    wheel""".split()


class MissingAwait(Rule):
    """Nothing waits for an assertion, a step or an action on the page, so the test continues too early.

    An assertion without `await` may still be retrying when the test ends, and then what it was meant to check
    is never checked. An action without `await` races with the lines after it. The promise is followed through
    variables, lists, conditions, returns and `Promise.all`, and a helper that performs such a call
    counts as one. The finding is where the `await` is missing.

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test('saves a draft', async ({ page }) => {
      await page.getByRole('button', { name: 'Save' }).click();
      expect(page.getByRole('status')).toHaveText('Saved');
    });
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    test('saves a draft', async ({ page }) => {
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('status')).toHaveText('Saved');
    });
    ```

    ## Silent when

    - The promise is awaited later, returned to code that awaits it, kept in an object's field, or passed to
      code that pwlint cannot read.
    - The code shows that it means not to wait: `void`, a `.catch`, a `.then` on a `waitFor…` call, or an
      async function that is called where it is written.
    - A navigation, a click or a key press is left running, and the very next statement awaits an event, as
      in `page.goto(url); await page.waitForResponse(api)`. An `await` on the first could miss the event.
    - A function that is not async starts a helper that catches its own failures.
    - No test could wait there: in an event listener, a timer's callback, or the top level of a script.
    - The call only sets the page up or closes it, such as `route`, `addInitScript` or `close`.

    ## Fix

    Adding `await` is safe in a test's own body, or a step's, where only assertions follow; after a
    navigation, actions on the page may follow too. Elsewhere it is unsafe, because a later line, here or
    in the code that calls a helper, may cause what the call waits for. It is not offered for the wait for an
    event, in a callback that nothing waits for, or where `await` is not valid. A test that is not async
    is made so.

    An assertion on a promise has an unsafe fix. `expect(row.isVisible()).toBeTruthy()` becomes
    `await expect(row).toBeVisible()`. A call that gives no value, such as `waitForURL`, is awaited in place
    of the assertion.

    ## In pytest

    With the async API, a coroutine that nothing awaits never starts. The sync API has nothing to await.

    ### Bad

    ```python
    # test_draft.py
    from playwright.async_api import Page, expect


    async def test_saves_a_draft(page: Page):
        expect(page.get_by_role("status")).to_have_text("Saved")
    ```

    ### Good

    ```python
    # test_draft.py
    from playwright.async_api import Page, expect


    async def test_saves_a_draft(page: Page):
        await expect(page.get_by_role("status")).to_have_text("Saved")
    ```
    """

    name = "missing-await"
    family = "hygiene"
    severity = "error"
    yields_to = ("unawaited-attach",)
    eslint_rules = (
        "playwright/missing-playwright-await",
        "playwright/valid-expect-in-promise",
        "@typescript-eslint/no-floating-promises",
    )
    surveys = ("dropped_promises",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for drop in suite.sites.dropped_promises():
            method = _SPELT.get(drop.callee) or name_at(drop.origin, drop.callee.rpartition(".")[2])
            is_direct = drop.site.contains(drop.origin) and drop.fate != "listed"
            subject = f"`{method}`" if is_direct else f"this call, which runs `{method}`,"
            left = "never runs" if drop.site.is_python else "is left running"
            is_fixed_by_await = drop.fate == "discarded" and not _is_listener(drop)
            subject_fix = _subject_fix(drop) if drop.fate == "mistaken" else None
            yield Finding(
                site=drop.site,
                message=f"{subject} is not awaited, so {_harm(drop)}",
                label=f"nothing waits for this {_noun(drop)}",
                hint=_subject_hint(subject_fix, method) if subject_fix else _hint(drop),
                related=[] if is_direct else [Note(drop.origin, f"this {left}")],
                fix=_fix(suite, drop) if is_fixed_by_await else subject_fix,
            )


def _fix(suite: Suite, drop: DroppedPromise) -> AddAwait:
    may_miss_an_event = drop.precedes_listener or drop.callee.endswith(LISTENERS)
    return AddAwait(
        drop.site,
        "unsafe" if may_miss_an_event else "safe",
        "load" if drop.site == drop.origin and drop.callee.endswith(NAVIGATIONS) else "anything",
        suite.sites.test_above(drop.site),
    )


def _subject_fix(drop: DroppedPromise) -> AwaitSubject:
    kind, _, method = drop.callee.rpartition(".")
    is_direct = drop.site == drop.origin
    gives_nothing = is_direct and (method in _WITHOUT_VALUE or kind.startswith("expectation"))
    is_state = is_direct and kind == "Locator" and method in _STATES
    return AwaitSubject(
        drop.site, has_value=not gives_nothing, matcher=f"toBe{method[2:]}" if is_state else None
    )


def _subject_hint(remedy: AwaitSubject, method: str) -> str:
    site = remedy.site
    if remedy.matcher:
        return f"write `await expect(locator).{name_at(site, remedy.matcher)}()`, which waits for that state"
    if remedy.has_value:
        return "put `await` before this call, so that the assertion gets its value"
    if method == name_at(site, "waitForURL"):
        better = f"await expect(page).{name_at(site, 'toHaveURL')}(…)"
        return f"`{method}` gives no value: replace the assertion with `await page.{method}(…)` or `{better}`"
    return (
        f"`{method}` gives no value: remove the assertion around it and await the call, which fails by itself"
    )


def _is_listener(drop: DroppedPromise) -> bool:
    return drop.site == drop.origin and drop.callee.endswith(LISTENERS)


def _noun(drop: DroppedPromise) -> str:
    return "coroutine" if drop.site.is_python else "promise"


def _harm(drop: DroppedPromise) -> str:
    if drop.fate == "mistaken":
        return f"the assertion is on a {_noun(drop)} and not on its value"
    if drop.site.is_python:
        return "it never runs"
    if drop.callee.startswith("expectation."):
        return "the test can end before the assertion passes or fails"
    return "the test continues before it finishes"


def _hint(drop: DroppedPromise) -> str:
    if drop.site.is_python:
        return (
            "await the call; if a later line causes what it waits for, "
            "start it with `asyncio.create_task` and await the task after that line"
        )
    if drop.fate == "listed":
        return "use `for … of` with `await`, or `await Promise.all(list.map(…))`"
    if drop.fate == "stored":
        return (
            "await the promise, or `Promise.all` of a list of them, before its value is used or the test ends"
        )
    if _is_listener(drop):
        return "keep the promise, and await it after the action that causes the event"
    if drop.precedes_listener:
        return "start the wait for the event first, then await this call, then the wait"
    if drop.callee.startswith("expectation.") or ".waitFor" in drop.callee:
        return "await the call; if a later line causes what it waits for, move it below that line"
    return "await the call, or keep its promise and await that later if it should run in the background"
