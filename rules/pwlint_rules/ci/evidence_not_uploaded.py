from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite


class EvidenceNotUploaded(Rule):
    """A job writes a report or Allure folder that no upload covers.

    The folder is gone with the runner, so a failure has nothing to look at.

    ## Bad

    ```yaml
    # .github/workflows/e2e.yml
    on: push
    jobs:
      e2e:
        runs-on: ubuntu-latest
        steps:
          - run: npx playwright test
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

    - A later step mentions the folder, and so may publish it in another way.
    """

    name = "evidence-not-uploaded"
    family = "ci"
    severity = "advice"
    runners = ("playwright",)
    is_default = False

    def check(self, suite: Suite) -> Iterator[Finding]:
        for workflow in suite.workflows:
            for job in workflow.jobs:
                uploaded = [output for step in job.steps for output in job.outputs_in(step)]
                for output in job.outputs:
                    if output.kind in ("html", "blob", "allure") and output not in uploaded:
                        if not job.is_touched(output.path, [output.step, *job.after(output.step)]):
                            yield Finding(
                                site=output.step.head,
                                message=f"this writes `{job.show(output.path)}`, which no step uploads",
                                label="its report is lost with the runner",
                                hint="upload the folder, also when tests fail",
                                launch=job.launch_of(output.invocation),
                            )
