from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite
from pwlint.api.results import MissedPath, listing, missed_paths


class UploadMissesOutput(Rule):
    """An upload step names a report or results path where this job has no files.

    The config may have moved it, `--reporter` may have replaced it, or the command may run in another
    folder: upload paths ignore `working-directory`. A folder whose name starts with a dot is skipped.
    `test-results/*.png` does not reach the tests' own folders, `upload-artifact` does not expand `{a,b}`,
    and a `!` pattern excludes everything below it. The action only warns that it found no files.

    ## Bad

    ```yaml
    # .github/workflows/e2e.yml
    on: push
    jobs:
      e2e:
        runs-on: ubuntu-latest
        steps:
          - run: npx playwright test
          - uses: actions/upload-artifact@v4
            if: ${{ !cancelled() }}
            with:
              name: report
              path: playwright-report
    ```

    ```ts
    // playwright.config.ts
    export default {
      reporter: [['html', { outputFolder: 'reports' }]],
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
          - run: npx playwright test
          - uses: actions/upload-artifact@v4
            if: ${{ !cancelled() }}
            with:
              name: report
              path: reports
    ```

    ## Silent when

    - Another step, a spec or a reporter's option mentions the path.
    - Part of the command or the config cannot be followed.
    """

    name = "upload-misses-output"
    family = "ci"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        # An action that several jobs share may serve only some of them.
        fruitful = {
            each.step.head for workflow in suite.workflows for each in workflow.artifacts if each.is_fruitful
        }
        for workflow in suite.workflows:
            for job in workflow.jobs:
                for step in job.steps:
                    for missed in () if step.head in fruitful else missed_paths(job, step):
                        paths = (*(output.path for output in job.outputs), *job.open_paths)
                        written = [f"`{path}`" for path in dict.fromkeys(map(job.show, paths))]
                        why, hint = _wording(missed, job.show(missed.other), written)
                        yield Finding(
                            site=missed.given.site,
                            message=f"`{job.show(missed.given.text)}` {why}, so nothing is uploaded from it",
                            label="matches no files",
                            hint=hint,
                            related=[
                                Note(step.whole, "this upload"),
                                *(Note(tests.head, "runs the tests") for tests in job.test_steps),
                                *(Note(merge.head, "merges the reports") for merge in job.merge_steps),
                            ],
                        )


def _wording(missed: MissedPath, other: str, written: list[str]) -> tuple[str, str]:
    match missed.reason:
        case "hidden":
            return "is a hidden folder", "set `include-hidden-files: true`"
        case "excluded":
            return f"is excluded again by `{other}`", "narrow the exclusion, or remove it"
        case "group":
            return (
                "lists alternatives in a syntax that the upload does not expand",
                "write each on a line of its own",
            )
        case "shallow":
            return "does not match the subfolders that these files are in", f"use `{other}`"
    hint = (
        f"upload what the job writes: {listing(written)}"
        if written
        else "give `merge-reports` the flag `--reporter=html`"
    )
    return "is not written by this job", hint
