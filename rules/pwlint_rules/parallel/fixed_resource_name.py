from collections.abc import Iterator

from pwlint.api import Finding, Note, Rule, Suite
from pwlint.api.fixes import add_test_to_name, address_of
from pwlint.api.results import how_known, missing, same_for, who, witness


class FixedResourceName(Rule):
    """Two tests, projects, retries or shards create a record with the same email, name or id.

    A backend is shared by every test, project, retry and shard. When two of them create a record
    with one email, username, slug, key or id, the second is refused or changes the first one's data.
    Any other field counts when the test then finds or deletes the record by it.

    pwlint sees creation in HTTP `POST` and `PUT` requests, GraphQL mutations, ORM and SQL inserts,
    bucket uploads, and submitted sign-up or create forms. `CREATE DATABASE`, `CREATE SCHEMA` and a
    container's name count too. A date, a module's counter and a seeded faker make no name unique.

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    for (const plan of ['free', 'pro']) {
      test(`registers for ${plan}`, async ({ request }) => {
        const email = 'new@example.test';
        await expect(await request.post('/api/users', { data: { email, plan } })).toBeOK();
      });
    }
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    for (const plan of ['free', 'pro']) {
      test(`registers for ${plan}`, async ({ request }) => {
        const email = `${crypto.randomUUID()}@example.test`;
        await expect(await request.post('/api/users', { data: { email, plan } })).toBeOK();
      });
    }
    ```

    ## Silent when

    - The request is a login or a search, is expected to fail, or goes to a mocked route.
    - The record belongs to a parent that the test has just made.
    - It is created only if a lookup did not find it, or the error is caught.
    - The tests that create it cannot run at the same time, and something resets or deletes the record
      between them.

    Only `--strict` reports a fixed name that nothing collides on with the current workers and projects.

    ## Fix

    Unsafe: adds the test's id and retry to a name that is written inside a test or its helpers, and
    to its copies in the same function. It is not offered where a hook, the code that calls a helper, or a
    test that does not create the record has the text too. A second run of the suite still finds the name
    taken.
    A module's constant stays as it is, and the test gets a name of its own that is made from it.

    ## In pytest

    Each parameter set, `--browser` and rerun creates the record again. The fix adds a random id.

    ### Bad

    ```python
    # test_account.py
    import pytest


    @pytest.mark.parametrize("plan", ["free", "pro"])
    def test_registers(page, plan):
        email = "new@example.test"
        assert page.request.post("/api/users", data={"email": email, "plan": plan}).ok
    ```

    ### Good

    ```python
    # test_account.py
    from uuid import uuid4

    import pytest


    @pytest.mark.parametrize("plan", ["free", "pro"])
    def test_registers(page, plan):
        email = f"{uuid4()}@example.test"
        assert page.request.post("/api/users", data={"email": email, "plan": plan}).ok
    ```
    """

    name = "fixed-resource-name"
    family = "parallel"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for record in suite.shared_records():
            unique = (
                f"put a unique value such as {record.launch.runner.words.fresh_text} in the {record.field}"
            )
            if record.pairing.is_drawn:
                unique = (
                    f"generate the {record.field} in the test or a fixture; "
                    f"top-level code runs only once per worker"
                )
            if conflict := record.clash:
                effect = conflict.second.effect
                name = effect.identity[record.field]
                alike = same_for(missing(conflict, name), name, record.launch)
                found_by = [Note(effect.found_at, "looked up by this value here")] if effect.found_at else []
                when = (
                    "and can do so at the same time"
                    if conflict.overlaps
                    else "and nothing removes it in between"
                )
                yield Finding(
                    site=conflict.site,
                    message=f"{who(conflict, record.creators)} create the {record.name}, {when}"
                    + how_known(effect),
                    basis=conflict.basis,
                    address=address_of(effect, conflict.site, record.field),
                    label=f"{alike} uses this same {record.field}",
                    hint=unique,
                    related=[*witness(conflict, record.creators, "created"), *found_by],
                    fix=add_test_to_name(conflict, record.field),
                    launch=record.launch,
                )
            elif record.is_latent:
                effect = record.creators[-1].effect
                yield Finding(
                    site=effect.named_at or effect.site,
                    message=f"the {record.name} is fixed; a second project or run would find it taken",
                    label="safe only until more workers, projects or tests run this line",
                    hint=unique,
                    launch=record.launch,
                    is_latent=True,
                )
