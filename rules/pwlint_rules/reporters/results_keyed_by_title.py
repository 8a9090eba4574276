from collections.abc import Iterator

from pwlint.api import Finding, Rule, Suite, callers, describe, kinds
from pwlint.api.effects import KeyedStore
from pwlint.api.results import listing


class ResultsKeyedByTitle(Rule):
    """A reporter stores results under a key that two tests share.

    A title is the same in every project, and two groups or files may both use it. The later result
    replaces the earlier one, so a failure can vanish from the summary. `uniqBy` on the title
    loses results in the same way.

    ## Bad

    ```ts
    // reporter.ts
    export default class Summary {
      outcomes = new Map();

      onTestEnd(test, result) {
        this.outcomes.set(test.title, result.status);
      }
    }
    ```

    ## Good

    ```ts
    // reporter.ts
    export default class Summary {
      outcomes = new Map();

      onTestEnd(test, result) {
        this.outcomes.set(test.id, result.status);
      }
    }
    ```

    ## Silent when

    - The key is `test.id` or the test itself.
    - The results are grouped or counted.
    - The results are nested by each part of the title's path, or by each suite of the tree.
    - The key is more than a title, a config registers the reporter, and no two of its tests share the key.
    """

    name = "results-keyed-by-title"
    family = "reporters"
    severity = "warning"
    runners = ("playwright",)

    def check(self, suite: Suite) -> Iterator[Finding]:
        for reporter in suite.reporters():
            for store in reporter.effects(KeyedStore):
                key = kinds(store.key)
                is_by_test = (
                    bool(key & {"title", "titlePath", "file", "line"}) and "attachmentName" not in key
                )
                holds_result = any(kind not in key for kind in kinds(store.value))
                if not (store.outlives_loop and is_by_test and holds_result) or store.may_merge:
                    continue
                confused = reporter.confuses_in(store)
                if lacking := [axis for axis in confused if axis != "retry"]:
                    yield Finding(
                        site=store.site,
                        message=f"results are stored under `{describe(store.key)}`, so one replaces another",
                        label=f"the key does not include the {listing(lacking, 'or')}",
                        hint="use `test.id` as the key, or keep a list under each key",
                        related=list(callers(store)),
                    )
