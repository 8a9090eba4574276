from collections.abc import Iterator

from pwlint.api import FileEffect, Finding, Rule, Suite, callers, describe, missing_folder


class MissingOutputDirectory(Rule):
    """A file is written into a folder of the test's that nothing has created.

    `outputPath` creates the test's folder, but no folder below it, and reading `outputDir` creates
    nothing. Playwright's own writers make the folders they need. Node's fail with ENOENT.

    ## Bad

    ```ts
    import { test } from '@playwright/test';
    import fs from 'node:fs';

    test('shows the basket', async ({}, testInfo) => {
      fs.writeFileSync(testInfo.outputPath('api', 'basket.json'), '{}');
    });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';
    import fs from 'node:fs';

    test('shows the basket', async ({}, testInfo) => {
      fs.mkdirSync(testInfo.outputPath('api'));
      fs.writeFileSync(testInfo.outputPath('api', 'basket.json'), '{}');
    });
    ```

    ## Silent when

    - A hook, a fixture or an earlier writer creates the folder.
    - Code out of view has been handed a path in the test's folder.

    ## In pytest

    The `output_path` fixture only names the test's folder. `open` and `write_text` raise
    `FileNotFoundError` until something creates it.

    ### Bad

    ```python
    # test_basket.py
    from pathlib import Path


    def test_shows_the_basket(page, output_path):
        Path(output_path, "basket.html").write_text(page.content())
    ```

    ### Good

    ```python
    # test_basket.py
    from pathlib import Path


    def test_shows_the_basket(page, output_path):
        Path(output_path).mkdir(parents=True, exist_ok=True)
        Path(output_path, "basket.html").write_text(page.content())
    ```
    """

    name = "missing-output-directory"
    family = "evidence"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        # A `beforeAll` hook has the folder of the first test that it precedes.
        groups = {routine for routine, _ in suite.effects(FileEffect) if routine.kind == "group"}
        for routine, write in suite.effects(FileEffect):
            if routine.kind == "test" and (folder := missing_folder(write, routine.effects)):
                hooks = (
                    each
                    for each in groups
                    if each.site.file == routine.site.file and each.tests[:1] == routine.tests
                )
                if any(not missing_folder(write, each.effects) for each in hooks):
                    continue
                leaf = describe(folder).partition("<testFolder>")[2].lstrip("/")
                own = "`output_path`" if write.site.is_python else "`outputDir`"
                name = f"`{leaf}` in the test's folder" if leaf else own
                yield Finding(
                    site=write.site,
                    message=f"nothing has created {name}, so this write fails",
                    label="does not create folders",
                    hint=_hint(write, leaf),
                    related=list(callers(write)),
                )


def _hint(write: FileEffect, leaf: str) -> str:
    if write.site.is_python:
        return "call `mkdir(parents=True, exist_ok=True)` on the folder first"
    return "call `mkdir` with `recursive: true` first" if leaf else "use `testInfo.outputPath(…)`"
