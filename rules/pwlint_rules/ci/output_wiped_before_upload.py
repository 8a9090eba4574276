from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite
from pwlint.api.results import wiped_outputs


class OutputWipedBeforeUpload(Rule):
    """One Playwright command empties another's output before it is uploaded.

    Each command deletes its `outputDir` as it starts, and the html and blob reporters empty their
    folders. A json or junit file is replaced. Of two commands in one job, only the last one's files are left.
    That is true of a rerun with `--last-failed` too, and `--list` runs the reporters.
    pytest-playwright deletes `--output` in every pytest run, also one of unit tests, and
    `--clean-alluredir` empties the Allure folder.

    ## Bad

    ```yaml
    # .github/workflows/e2e.yml
    on: push
    jobs:
      e2e:
        runs-on: ubuntu-latest
        steps:
          - run: npx playwright test smoke
          - if: ${{ !cancelled() }}
            run: npx playwright test checkout
          - uses: actions/upload-artifact@v4
            if: ${{ !cancelled() }}
            with:
              name: traces
              path: test-results
    ```

    ```ts
    // playwright.config.ts
    export default {
      reporter: 'list',
    };
    ```

    ## Good

    ```yaml
    # .github/workflows/e2e.yml
    on: push
    jobs:
      e2e:
        runs-on: ubuntu-latest
        steps:
          - run: npx playwright test smoke --output=test-results/smoke
          - if: ${{ !cancelled() }}
            run: npx playwright test checkout --output=test-results/checkout
          - uses: actions/upload-artifact@v4
            if: ${{ !cancelled() }}
            with:
              name: traces
              path: test-results
    ```

    ## Silent when

    - The first output is uploaded or moved in between.
    - Only test results or a setup project's report are lost, and the second command runs only if the first
      has passed. There, a `.spec` or `.test` file counts as setup only if its name or its project's ends in
      `setup`, or if each of its tests writes a file or a record.
    - The upload runs only after a failure, and the command that failed is the last to run.
    """

    name = "output-wiped-before-upload"
    family = "ci"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for workflow in suite.workflows:
            for job in workflow.jobs:
                for lost, later, upload in wiped_outputs(job):
                    verb = "empties" if later.is_emptied else "writes over the report in"
                    yield Finding(
                        site=later.invocation.site
                        if later.step.whole.contains(later.invocation.site)
                        else later.step.head,
                        message=f"this {verb} `{job.show(later.path)}` before its files are uploaded",
                        label="deletes the folder" if later.is_emptied else "replaces the file",
                        hint=f"{_remedy(later.invocation.tool, later.kind, is_emptied=later.is_emptied)}, "
                        "or upload in between",
                        related=[
                            Note(lost.step.head, "writes there first"),
                            Note(upload.head, "uploads what is left"),
                            Note(later.invocation.site, "the command"),
                        ],
                        launch=job.launch_of(later.invocation),
                    )


def _remedy(tool: str, kind: str, *, is_emptied: bool) -> str:
    if tool == "list":
        return "add `--reporter=list` to the `--list` command"
    if kind == "allure":
        return "pass `--clean-alluredir` to the first command only"
    if tool == "units":
        return "run these tests with `-p no:playwright`"
    if not is_emptied:
        return f"give each command a file of its own with `PLAYWRIGHT_{kind.upper()}_OUTPUT_FILE`"
    how = "--output" if kind == "results" else f"PLAYWRIGHT_{kind.upper()}_OUTPUT_DIR"
    return f"give each command a folder of its own with `{how}`"
