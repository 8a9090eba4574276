from collections.abc import Iterator

from pwlint.api import Effect, FileEffect, Finding, Note, Rule, Suite, callers
from pwlint.api.effects import OutputPath, is_in_test_folder


class WorkerFileInTestDirectory(Rule):
    """A worker fixture keeps its file in the folder of one test.

    While a worker fixture is set up, `test.info()` is whichever test needed it first. The whole
    worker's file lands in that test's folder, and is deleted when that folder is cleaned.

    ## Bad

    ```ts
    import { test as base } from '@playwright/test';

    const test = base.extend({
      log: [async ({}, use, info) => use(base.info().outputPath('worker.log')),
        { scope: 'worker' }],
    });

    test('shows the basket', ({ log }) => {});
    ```

    ## Good

    ```ts
    import { test as base } from '@playwright/test';

    const test = base.extend({
      log: [async ({}, use, info) => use(`${info.project.outputDir}/${info.workerIndex}.log`),
        { scope: 'worker' }],
    });

    test('shows the basket', ({ log }) => {});
    ```
    """

    name = "worker-file-in-test-directory"
    family = "evidence"
    severity = "warning"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for routine, effect in (*suite.effects(OutputPath), *suite.effects(FileEffect)):
            is_first = routine.kind == "worker" and effect is next(
                filter(_uses_test_folder, routine.effects), None
            )
            if is_first:
                yield Finding(
                    site=effect.site,
                    message="a worker fixture's file is saved in the folder of whichever test came first",
                    label="one test's folder",
                    hint="put it under `workerInfo.project.outputDir`, named by `workerInfo.workerIndex`",
                    related=[Note(routine.site, "lasts for the whole worker"), *callers(effect)],
                )


def _uses_test_folder(effect: Effect) -> bool:
    return isinstance(effect, OutputPath) or (
        isinstance(effect, FileEffect) and is_in_test_folder(effect.path)
    )
