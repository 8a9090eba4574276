from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Site, Suite, callers
from pwlint.api.effects import Work


class DroppedReporterWork(Rule):
    """A reporter starts asynchronous work that the runner does not wait for.

    Playwright waits only for `onEnd` and `onExit`. Whatever another hook still has pending when the run
    ends is dropped, with exit code 0, and a rejection there crashes the runner.

    ## Bad

    ```ts
    // reporter.ts
    export default class Summary {
      async onTestEnd(test, result) {
        await fetch(process.env.DASHBOARD, { method: 'POST', body: result.status });
      }
    }
    ```

    ## Good

    ```ts
    // reporter.ts
    export default class Summary {
      pending = [];

      onTestEnd(test, result) {
        this.pending.push(fetch(process.env.DASHBOARD, { method: 'POST', body: result.status }));
      }

      async onEnd() {
        await Promise.all(this.pending);
      }
    }
    ```

    ## Silent when

    - The promises are kept, and awaited in `onEnd` or `onExit`.
    - `onEnd` polls, as for a count of pending uploads.
    - A request of `http` or `https` has a callback that does more than print, or is handed to other code.
    - The hook is declared `async`, but starts nothing.
    """

    name = "dropped-reporter-work"
    family = "reporters"
    severity = "error"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for reporter in suite.reporters():
            firsts: dict[Site, Work] = {}
            for work in reporter.effects(Work):
                if work.drop and work.hook:
                    firsts.setdefault(work.drop.site, work)
            for work in firsts.values():
                is_awaited_hook = work.hook in ("onEnd", "onExit")
                yield Finding(
                    site=work.chain[0] if work.chain else work.site,
                    message=f"nothing waits for the work that `{work.hook}` starts, "
                    "so the run can end without it",
                    label="may never finish",
                    hint="await it"
                    if is_awaited_hook
                    else "keep the promise in a list, and await the list in `onEnd`",
                    related=[Note(work.site, "this is asynchronous"), *callers(work)],
                )
