from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite, describe
from pwlint.api.effects import is_unstable


class UnstableTestTitle(Rule):
    """The title of a test, a group or a project contains a random value or the current time.

    Playwright collects the titles in one process and looks them up in another, where they come out
    differently. The test then fails as not found.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test(`signs up buyer ${Date.now()}`, () => {});
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test('signs up a new buyer', () => {});
    ```

    ## Silent when

    - It is a step's title.
    - Only the date or the year is kept of the time.
    - The generator is seeded, or the value is stored in an environment variable.

    ## In pytest

    A text or a number in `parametrize` becomes part of the test's id. Each xdist worker collects the
    tests by itself, and when their ids differ, no test runs.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = -n 4
    ```

    ```python
    # test_account.py
    from uuid import uuid4

    import pytest


    @pytest.mark.parametrize("name", [uuid4().hex])
    def test_signs_up(page, name):
        page.get_by_label("Name").fill(name)
    ```

    ### Good

    ```python
    # test_account.py
    from uuid import uuid4

    import pytest


    @pytest.mark.parametrize("name", [uuid4().hex], ids=["new-buyer"])
    def test_signs_up(page, name):
        page.get_by_label("Name").fill(name)
    ```
    """

    name = "unstable-test-title"
    family = "config"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        unstable = [(each.titled_at or each.site, each.title) for each in suite.unstable_declarations()]
        for launch in suite.launches:
            names = [project.settings["name"] for project in launch.projects if "name" in project.settings]
            unstable += [
                (name.site, name.value) for name in names if is_unstable(name.value, launch.assigned)
            ]
        for site, title in unstable:
            yield Finding(
                site=site,
                message=f"`{describe(title)}` is a different "
                + (
                    "id in each worker, so xdist runs no test"
                    if site.is_python
                    else "title in each process, so the worker cannot find it"
                ),
                label="contains a random value or the current time",
                hint="give the value a fixed `id`, or generate it inside the test"
                if site.is_python
                else "use a fixed title, and generate the value inside the test",
            )
