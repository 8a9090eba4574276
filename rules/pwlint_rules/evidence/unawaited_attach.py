from collections.abc import Iterator

from pwlint.api import AddAwait, Attach, FileEffect, Finding, Note, Rule, Suite, callers, describe
from pwlint.api.effects import Drop, Routine
from pwlint.api.fixes import AwaitAll


class UnawaitedAttach(Rule):
    """`testInfo.attach` is not awaited, so the test can end before the attachment is saved.

    With a `path`, Playwright copies the file in the background. If the test ends first the attachment is
    lost; if the source is rewritten first the copy has the new content; if it is deleted first, this test
    or the next one fails. An attach that starts after an `await` in a callback that nothing waits for may
    never run.

    A promise that is awaited later is reported too, if the file is deleted or rewritten in between.
    Nothing waits for what a listener, a timer's callback or the callback of lodash's `each` returns.

    A plain attach of a `body` is recorded at once, so it is only a warning.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('prints an invoice', async ({ page }, testInfo) => {
      const path = testInfo.outputPath('invoice.pdf');
      await page.pdf({ path });
      testInfo.attach('invoice', { path });
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('prints an invoice', async ({ page }, testInfo) => {
      const path = testInfo.outputPath('invoice.pdf');
      await page.pdf({ path });
      await testInfo.attach('invoice', { path });
    });
    ```

    ## Silent when

    - The promise is awaited, returned to code that awaits it, or stored and awaited later, alone or
      through `Promise.all` or similar.
    - A listener attaches a `body` before any `await`, or does more after its last `await`, such as setting
      a flag that the test may wait for.
    - It is passed to code that pwlint cannot read.
    - The `attach` is another library's, or the entry is pushed onto `attachments`.

    ## Fix

    Adding `await` to the `attach` itself, inside an async function, is safe. It is unsafe in place of
    `void`, on a helper's call, and before the line that makes the file. It is not offered in a listener
    or a timer's callback, where it would hide the mistake. A `forEach` or a `map` whose promises are dropped
    becomes `await Promise.all(list.map(…))`, which is unsafe.
    """

    name = "unawaited-attach"
    family = "evidence"
    severity = "error"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for routine, attach in suite.effects(Attach):
            drop = attach.drop
            if drop is None or (routine.kind == "uncalled" and not drop.is_discarded):
                continue
            change = attach.source_change
            is_kept = attach.path is None and attach.body is not None and not drop.is_late
            related = [Note(attach.site, "attaches here"), *callers(attach)]
            if change:
                fate = "deleted" if change.is_deletion else "rewritten"
                harm = f"its source is {fate} while it is being copied"
                related.insert(0, Note(change.site, f"{fate} here"))
            else:
                harm = (
                    "an error in it would go unnoticed" if is_kept else "the test can end before it is saved"
                )
            waiting = "awaited too late" if drop.is_awaited_later else "not awaited"
            label = describe(attach.label)
            subject = "an attachment" if label == "<…>" else f"the attachment `{label}`"
            yield Finding(
                site=drop.site,
                message=f"{subject} is {waiting}, so {harm}",
                label="the copy starts here" if drop.is_awaited_later else "nothing waits for this",
                hint=_hint(drop, attach),
                related=related,
                severity="warning" if is_kept else "error",
                fix=_fix(routine, attach, drop),
            )


def _fix(routine: Routine, attach: Attach, drop: Drop) -> AddAwait | AwaitAll | None:
    if drop.is_in_listener or not drop.is_discarded or _is_in_listener(attach):
        return None
    if drop.is_in_list:
        return None if attach.source_change else AwaitAll(drop.site)
    writes = [
        effect.serial
        for effect in routine.effects
        if isinstance(effect, FileEffect) and effect.action == "write" and effect.path == attach.path
    ]
    is_made_later = bool(writes) and min(writes) > attach.serial
    # A helper may also wait for something that only a later line brings about.
    is_plain = drop.site.contains(attach.site) and not is_made_later and not _is_called_back(attach)
    return AddAwait(drop.site, "safe" if is_plain else "unsafe")


def _is_in_listener(attach: Attach) -> bool:
    return any(region.kind == "handler" for region in attach.regions)


def _is_called_back(attach: Attach) -> bool:
    return any(region.kind == "callback" for region in attach.regions)


def _hint(drop: Drop, attach: Attach) -> str:
    if drop.is_awaited_later:
        return "await the call before its file changes, or give each version a file of its own"
    if not drop.is_discarded:
        return "await the stored promise, or `Promise.all` of a list of them, before the test ends"
    if drop.is_in_list:
        return "use `for … of` with `await`, or `await Promise.all(list.map(…))`"
    if drop.is_in_listener or _is_in_listener(attach):
        return "nothing waits for a listener: collect the data there, and attach it before the test ends"
    if _is_called_back(attach):
        return "await the call, and have the test wait until this callback is done"
    return "await the call"
