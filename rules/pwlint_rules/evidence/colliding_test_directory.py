from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite


class CollidingTestDirectory(Rule):
    """Two tests, or two projects, get the same output folder.

    Playwright names a test's folder after its file, its titles and its project, and turns each run of
    punctuation into one `-`. Each attempt starts by deleting its folder, so the later test wipes the
    earlier one's traces and screenshots, even on one worker.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test('total > 0', () => {});
    test('total < 0', () => {});
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('total above 0', () => {});
    test('total below 0', () => {});
    ```

    ## Silent when

    - No project runs both tests.
    - A title is not known.

    ## In pytest

    `output_path` is named after the test's id, without its case and punctuation, so the ids `1` and
    `-1` share a folder. Files of one name, such as `trace.zip`, replace each other there.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = --tracing on
    ```

    ```python
    # test_basket.py
    import pytest


    @pytest.mark.parametrize("change", [1, -1])
    def test_changes_the_amount(page, change):
        page.goto(f"/basket?change={change}")
    ```

    ### Good

    ```python
    # test_basket.py
    import pytest


    @pytest.mark.parametrize("change", [1, -1], ids=["more", "fewer"])
    def test_changes_the_amount(page, change):
        page.goto(f"/basket?change={change}")
    ```
    """

    name = "colliding-test-directory"
    family = "evidence"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for clash in suite.folder_clashes():
            first, second = clash.first, clash.second
            if first.project is not second.project:
                yield Finding(
                    site=second.project.site,
                    message=f"the projects `{first.project.name}` and `{second.project.name}` get the same "
                    "folders",
                    label=f"both names become `{clash.name}`",
                    hint="make the names differ in a letter or a digit",
                    related=[Note(first.project.site, "the other project")],
                    launch=second.launch,
                )
            elif first.test and second.test:
                runner = second.launch.runner
                harm = (
                    "and each deletes the other's files"
                    if runner.empties_test_folder
                    else "where one replaces the other's files"
                )
                yield Finding(
                    site=second.test.titled_at or second.test.site,
                    message=f"`{first.test.title}` and `{second.test.title}` share an output folder, {harm}",
                    label=f"both get the folder `{clash.name}`",
                    hint=f"make the {runner.words.titles} differ in a letter or a digit",
                    related=[Note(first.test.site, "the other test")],
                    origin=(second.project.name, clash.name),
                    launch=second.launch,
                )
