from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite

_LOCATIONS = ("outputDir", "snapshotDir", "snapshotPathTemplate")


class UnstableOutputDir(Rule):
    """`outputDir` or a snapshot location contains a random value or the current time.

    Every worker loads the config again and gets another value, so one run's files are spread over a folder
    per worker, and no stored snapshot is ever found again.

    ## Bad

    ```ts
    // playwright.config.ts
    export default {
      outputDir: `results/${Date.now()}`,
    };
    ```

    ## Good

    ```ts
    // playwright.config.ts
    process.env.RUN_STAMP ??= String(Date.now());

    export default {
      outputDir: `results/${process.env.RUN_STAMP}`,
    };
    ```

    ## Silent when

    - The value is stored once in an environment variable, which the workers inherit.
    - It is the fallback for a variable that every package script and CI command for the config passes to
      Playwright. A script that another one calls counts too, since it can be run by itself.
    - Only the date is kept of the time.
    - It is a reporter's output path, which only the main process uses.
    """

    name = "unstable-output-dir"
    family = "config"
    severity = "error"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for config in suite.configs:
            for option in config.options():
                is_location = option.key in _LOCATIONS and option.level in ("top", "project")
                if is_location and option.is_unstable:
                    yield Finding(
                        site=option.setting.site,
                        message=f"`{option.key}` is a different folder in each worker, "
                        "because each one loads the config again",
                        label="contains a random value or the current time",
                        hint="store the value once, with `process.env.RUN_STAMP ??= …`, "
                        "and use that variable",
                        launch=option.launch,
                    )
