from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite


class MaskedExitStatus(Rule):
    """The test command's exit code is ignored, so the job passes although tests fail.

    `continue-on-error`, `allow_failure`, `|| true`, `set +e`, and a pipe without `pipefail` all do
    this. On GitHub, only an explicit `shell: bash` turns `pipefail` on.

    ## Bad

    ```yaml
    # .github/workflows/e2e.yml
    on: push
    jobs:
      e2e:
        runs-on: ubuntu-latest
        steps:
          - run: npx playwright test | tee e2e.log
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
          - run: npx playwright test | tee e2e.log
            shell: bash
    ```

    ## Silent when

    - A later line, step or job may fail on the result, or runs the same tests again.
    - Only some entries of a matrix may fail, such as one for quarantined tests.
    - The command only updates snapshots.
    """

    name = "masked-exit-status"
    family = "ci"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for workflow in suite.workflows:
            for job in workflow.jobs:
                for step in job.test_steps:
                    mask = workflow.mask_of(job, step)
                    if mask and not all(each.updates_snapshots for each in step.tests):
                        yield Finding(
                            site=mask.site,
                            message=f"the job `{job.job.name}` passes even if tests fail, "
                            f"because {mask.reason}",
                            label="the tests' exit code is lost here",
                            hint="let the tests fail the job, "
                            "and set the later steps to run after a failure too",
                            related=[Note(step.whole, "runs the tests")],
                        )
