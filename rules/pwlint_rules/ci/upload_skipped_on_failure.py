from collections.abc import Iterator

from pwlint.api import AddKey, Finding, Note, Rule, Site, Suite


class UploadSkippedOnFailure(Rule):
    """The upload of evidence, or the job that merges it, does not run when tests fail.

    A step or job with no status function in its `if` runs only after success, and GitLab keeps
    artifacts only from a successful job. So the report is there for every run but the ones that need
    it.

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
            with:
              name: report
              path: playwright-report
    ```

    ```ts
    // playwright.config.ts
    export default {
      reporter: 'html',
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
              path: playwright-report
    ```

    ## Silent when

    - The failure is deferred until after the upload.
    - Another step uploads the same files on failure.
    - The upload holds no report or results, such as a build.

    ## Fix

    Unsafe: adds the condition to a step or a job that has none.
    """

    name = "upload-skipped-on-failure"
    family = "ci"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for workflow in suite.workflows:
            is_github = workflow.system == "github"
            for each in workflow.artifacts:
                if skipped := each.job.skipped_on_failure(each.step):
                    tests, gate = skipped
                    yield _finding(
                        gate.site,
                        each.step.head,
                        "upload",
                        is_github,
                        [Note(each.step.whole, "this upload"), Note(tests.head, "can fail")],
                    )
            for job, source in workflow.skipped_merge_jobs():
                head = job.job.head
                yield _finding(
                    job.job.gate.site, head, "job", is_github, [Note(source.test_steps[0].head, "can fail")]
                )


def _finding(condition: Site | None, head: Site, what: str, is_github: bool, related: list[Note]) -> Finding:
    wanted = "if: ${{ !cancelled() }}" if is_github else "when: always"
    can_add = condition is None and (is_github or what == "job")
    return Finding(
        site=condition or head,
        message=f"this {what} is skipped when tests fail, so a failed run has no report",
        label="runs only after success",
        hint=f"use `{wanted}`",
        related=related,
        fix=AddKey(head, wanted) if can_add else None,
    )
