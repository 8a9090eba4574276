from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite, callers, describe, kinds
from pwlint.api.results import listing

_VALUES = {
    "test": "`test.id`",
    "project": "`test.id`",
    "repeat": "`test.id`",
    "retry": "`result.retry`",
    "attachment's position": "the attachment's index",
    "run": "the CI run's id",
}


class FlattenedExport(Rule):
    """A reporter copies, writes or uploads the files of different test results to the same place.

    Playwright gives each attempt at a test its own folder. A reporter that copies, writes or uploads their
    files must keep them apart itself: by test, project and retry, and by position among an attempt's
    attachments. An attachment's name is not unique. A file's base name tells apart the attachments of one
    attempt, but not two attempts. A remote destination also needs the run, which a branch's name does not
    give. A global teardown that lists the output folder is checked too: its copies must keep the name of
    each test's folder.

    If a config registers the reporter, the project or the retry is needed only if that config has several
    projects, or retries. Otherwise both are.

    ## Bad

    ```ts
    // reporter.ts
    import fs from 'node:fs';

    export default class Summary {
      onTestEnd(test, result) {
        fs.writeFileSync(`results/${test.title}.txt`, result.status);
      }
    }
    ```

    ## Good

    ```ts
    // reporter.ts
    import fs from 'node:fs';

    export default class Summary {
      onTestEnd(test, result) {
        fs.writeFileSync(`results/${test.id}-${result.retry}.txt`, result.status);
      }
    }
    ```

    ## Silent when

    - It appends, or rewrites one file from all results so far.
    - Only the retry is missing, and the code picks one attempt of each test.
    - The name contains a counter that is advanced in the same hook, a hash of the content, or a value that
      cannot be followed.
    """

    name = "flattened-export"
    family = "reporters"
    severity = "error"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for copy in suite.flat_copies():
            yield Finding(
                site=copy.effect.site,
                message=f"every test's `{copy.file}` goes to one place; only the last survives",
                label="the same for every test",
                hint="keep the name of the test's folder in the destination",
                related=list(callers(copy.effect)),
            )
        for reporter in suite.reporters():
            for export in reporter.exports():
                if export.missing:
                    name, lacking = describe(export.destination), listing(export.missing, "or")
                    values = dict.fromkeys(_VALUES[axis] for axis in export.missing)
                    is_stale = "current" in kinds(export.destination) and "test" in export.missing
                    yield Finding(
                        site=export.effect.site,
                        message=f"`{name}` is named after the test that began last, "
                        "so tests that run at once overwrite each other's files"
                        if is_stale
                        else f"the reporter sends different results to `{name}`; only the last survives",
                        label="the name uses a value that `onTestBegin` changes"
                        if is_stale
                        else f"the name does not include the {lacking}",
                        hint=f"add {listing(list(values))} to the name",
                        related=list(callers(export.effect)),
                        origin=(reporter.routine.site, export.effect.chain, export.destination),
                    )
