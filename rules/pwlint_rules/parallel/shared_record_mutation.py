from collections.abc import Iterator

from pwlint.api import Finding, RecordEffect, Rule, Suite
from pwlint.api.results import both_sides, how_known, other_test, take_turns


class SharedRecordMutation(Rule):
    """A test changes or deletes a record with a fixed id or URL while another test reads or changes it.

    A seeded record is the same for every test. The test that reads it sees the other's change, or
    does not find it at all. pwlint sees the change in a request, a query, or a control that saves,
    archives or deletes. See [application state](application-state.md).

    ## Bad

    ```ts
    import { test, expect } from '@playwright/test';

    test.describe.configure({ mode: 'parallel' });

    test('closes a ticket', ({ request }) => request.patch('/api/tickets/12', { data: { open: false } }));

    test('shows an open ticket', async ({ request }) => {
      expect(await (await request.get('/api/tickets/12')).json()).toMatchObject({ open: true });
    });
    ```

    ## Good

    ```ts
    import { test, expect } from '@playwright/test';

    test.describe.configure({ mode: 'parallel' });

    test('closes a ticket', async ({ request }) => {
      const { id } = await (await request.post('/api/tickets')).json();
      await request.patch(`/api/tickets/${id}`, { data: { open: false } });
    });

    test('shows an open ticket', async ({ request }) => {
      expect(await (await request.get('/api/tickets/12')).json()).toMatchObject({ open: true });
    });
    ```

    ## Silent when

    - The record, its parent, the login or the backend is the test's own.
    - The change is mocked, cancelled or expected to fail.
    - Every test that uses the record sets it to the same values.
    - The two tests cannot run at the same time.

    ## In pytest

    With `-n`, the tests of one file can run at the same time too.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = -n 4
    ```

    ```python
    # test_tickets.py
    def test_closes_a_ticket(page):
        page.request.patch("/api/tickets/12", data={"open": False})


    def test_shows_an_open_ticket(page):
        assert page.request.get("/api/tickets/12").json()["open"]
    ```

    ### Good

    ```python
    # test_tickets.py
    def test_closes_a_ticket(page):
        ticket = page.request.post("/api/tickets").json()
        page.request.patch(f"/api/tickets/{ticket['id']}", data={"open": False})


    def test_shows_an_open_ticket(page):
        assert page.request.get("/api/tickets/12").json()["open"]
    ```
    """

    name = "shared-record-mutation"
    family = "parallel"
    severity = "warning"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for conflict in suite.record_changes():
            change, other, record = conflict.second, conflict.first, conflict.resource
            verb = "deletes" if change.mode == "delete" else "changes"
            use, does = ("reading", "reads it") if other.mode == "read" else ("changing", "changes it too")
            if isinstance(other.effect, RecordEffect) and other.effect.action == "login":
                use, does = "signing in as", "signs in as it"
            yield Finding(
                site=change.effect.site,
                message=f"this {verb} {record.name} while {other_test(conflict)} can be {use} it"
                + how_known(change.effect, other.effect),
                label="every test uses this same record",
                hint=f"let this test create the record that it {verb}; if you cannot, {take_turns(conflict)}",
                related=both_sides(conflict, f"{verb} it", does),
                launch=record.launch,
                origin=record.name,
                basis=conflict.basis,
            )
