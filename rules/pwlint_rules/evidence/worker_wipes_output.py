from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite


class WorkerWipesOutput(Rule):
    """Under xdist, traces and screenshots go to `--output`, which each worker deletes as it starts.

    pytest-playwright empties that folder once per process, before the process's first test. A worker
    that starts late erases what the quicker ones have saved, and one that replaces a crashed worker
    erases everything so far.

    ## Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = -n 4 --tracing retain-on-failure
    ```

    ```python
    # test_basket.py
    from playwright.sync_api import Page


    def test_shows_the_basket(page: Page):
        assert page.goto("/basket").ok
    ```

    ## Good

    ```python
    # conftest.py
    import shutil

    import pytest


    def pytest_sessionstart(session):
        if not hasattr(session.config, "workerinput"):
            shutil.rmtree(session.config.getoption("--output"), ignore_errors=True)


    @pytest.fixture(scope="session")
    def delete_output_dir():
        pass
    ```

    ## Silent when

    - `--tracing`, `--video` and `--screenshot` are off, and the suite writes nothing there.
    - The `delete_output_dir` fixture is overridden.
    """

    name = "worker-wipes-output"
    family = "evidence"
    severity = "advice"
    runners = ("pytest",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for launch, saved in suite.wiped_by_workers():
            workers = launch.settings["workers"]
            yield Finding(
                site=workers.site if workers else saved,
                message="each worker empties the results folder as it starts, "
                "with what the others have saved there",
                label="a worker that starts late deletes the others' files",
                hint="override the `delete_output_dir` fixture, and empty the folder once, "
                "in xdist's main process",
                related=[Note(saved, "saves files there")],
                launch=launch,
                origin=launch.folder,
            )
