from collections.abc import Iterator

from pwlint.api import Finding, Note, RecordEffect, Rule, Suite
from pwlint.api.results import both_sides, how_known, other_test

_WORDING = {
    "count": (
        "relies on the length of",
        "count only this test's rows, by a filter or a search for a name of its own",
    ),
    "position": ("relies on the order of", "find the record by its own name or id, and not by its position"),
    "empty": (
        "expects to find no rows in",
        "mock the list's request, or use the list of a parent record that this test has created",
    ),
}


class PositionalSharedAccess(Rule):
    """A test relies on the length or order of a list, or on its being empty, while other tests change it.

    Another test can add or delete a record between this one's write and its read. pwlint sees an exact
    count, two counts that are compared, an empty state, and a first or last row that the test assumes is
    its own: on the page, in a response or in a query. See [application state](application-state.md).

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test.describe.configure({ mode: 'parallel' });

    for (const item of ['kettle', 'teapot']) {
      test(`orders a ${item}`, async ({ request }) => {
        const made = await (await request.post('/api/orders', { data: { item } })).json();
        const orders = await (await request.get('/api/orders')).json();
        expect(orders.at(-1)).toEqual(made);
      });
    }
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    test.describe.configure({ mode: 'parallel' });

    for (const item of ['kettle', 'teapot']) {
      test(`orders a ${item}`, async ({ request }) => {
        const made = await (await request.post('/api/orders', { data: { item } })).json();
        const orders = await (await request.get('/api/orders')).json();
        expect(orders).toContainEqual(made);
      });
    }
    ```

    ## Silent when

    - The list is filtered or searched, or belongs to the test's own parent, login or backend.
    - The assertion is a lower bound, or any row will do.
    - The rows are tabs, columns, options or a menu, or a mocked route supplies them.
    - No test that changes the list can run at the same time.

    ## In pytest

    With `-n`, the tests of one file can run at the same time too.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = -n 4
    ```

    ```python
    # test_orders.py
    import pytest


    @pytest.mark.parametrize("item", ["kettle", "teapot"])
    def test_orders(page, item):
        made = page.request.post("/api/orders", data={"item": item}).json()
        orders = page.request.get("/api/orders").json()
        assert orders[-1] == made
    ```

    ### Good

    ```python
    # test_orders.py
    import pytest


    @pytest.mark.parametrize("item", ["kettle", "teapot"])
    def test_orders(page, item):
        made = page.request.post("/api/orders", data={"item": item}).json()
        orders = page.request.get("/api/orders").json()
        assert made in orders
    ```
    """

    name = "positional-shared-access"
    family = "parallel"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for conflict in suite.positional_reads():
            read, change, records = conflict.second.effect, conflict.first, conflict.resource
            assert isinstance(read, RecordEffect) and read.target
            expects, hint = _WORDING.get(read.target.part, _WORDING["count"])
            verb = "delete from" if change.mode == "delete" else "add to"
            earlier = [Note(read.found_at, "first read here")] if read.found_at else []
            yield Finding(
                site=read.site,
                message=f"this {expects} {records.name}, which {other_test(conflict)} can "
                f"{verb} at the same time{how_known(read, change.effect)}",
                label="other tests change this list",
                hint=f"{hint}; if you cannot, give the test an account of its own, or run it alone",
                related=[*both_sides(conflict, "reads the list", "changes the list"), *earlier],
                launch=records.launch,
                basis=conflict.basis,
            )
