from collections.abc import Iterator
from dataclasses import replace

from pwlint.api import Conflict, Effect, Finding, Listen, Note, Rule, Suite, callers
from pwlint.api.results import Port, how_known, who, witness


class FixedPort(Rule):
    """Tests or workers that can run at the same time listen on the same port.

    The second one fails with EADDRINUSE, or talks to the first one's server. In a parallel file,
    `beforeAll` runs in every worker. These count too:

    - A spawned command's `--port` flag, its `PORT` variable, or one such as `APP_PORT`.
    - A port that is offset by the worker's index, where some worker reaches another server's port. If the
      config sets no number of workers, four are assumed.
    - A search for a free port from a fixed start, where a spawned program opens the port only later.
    - As a warning: a program that a test asks to end and does not wait for, when the worker's next test
      starts one on the same port.

    ## Bad

    ```ts
    import { test } from '@playwright/test';
    import { createServer } from 'node:http';

    test.describe.configure({ mode: 'parallel' });
    test.beforeAll(({}, testInfo) => { createServer().listen(4100); });

    test('gets rates', () => {});
    test('gets labels', () => {});
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';
    import { createServer } from 'node:http';

    test.describe.configure({ mode: 'parallel' });
    test.beforeAll(({}, testInfo) => { createServer().listen(4100 + testInfo.parallelIndex); });

    test('gets rates', () => {});
    test('gets labels', () => {});
    ```

    ## Silent when

    - The port is 0, is picked at random, is offset by a worker's index, or is checked first.
    - A variable such as `DB_PORT` or `API_PORT` is likely one that the program connects to: it names a
      database or the like, something else listens there, the program has another port that is clearly its
      own, or it runs to its end.
    - The program is ended with `SIGKILL`, or a wait, a sleep or an assertion follows.
    - The server tries another port when this one is taken, or the command is a database's client.
    - It is started only once, as by `webServer` or the global setup.

    ## In pytest

    A `session` fixture runs once in every xdist worker that needs it. Take port 0, and ask the server
    which one it got.

    ### Bad

    ```ini
    # pytest.ini
    [pytest]
    addopts = -n 4
    ```

    ```python
    # conftest.py
    from http.server import HTTPServer, SimpleHTTPRequestHandler

    import pytest


    @pytest.fixture(scope="session", autouse=True)
    def carrier():
        with HTTPServer(("127.0.0.1", 4100), SimpleHTTPRequestHandler) as server:
            yield server.server_port
    ```

    ```python
    # test_shipping.py
    def test_gets_rates(page): ...
    def test_gets_labels(page): ...
    ```

    ### Good

    ```python
    # conftest.py
    from http.server import HTTPServer, SimpleHTTPRequestHandler

    import pytest


    @pytest.fixture(scope="session", autouse=True)
    def carrier():
        with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
            yield server.server_port
    ```
    """

    name = "fixed-port"
    family = "parallel"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        for port in suite.ports():
            for conflict in port.conflicts:
                # Both ports of a meeting show it, and the one at fault reports it.
                if conflict.resource is port and conflict.reason in _FINDINGS:
                    found = _FINDINGS[conflict.reason](port, conflict)
                    guess = how_known(conflict.second.effect, conflict.first.effect)
                    yield replace(found, message=found.message + guess, basis=conflict.basis)


def _bound_at_once(port: Port, conflict: Conflict[Effect]) -> Finding:
    return Finding(
        site=conflict.site,
        message=f"{who(conflict, port.unchecked)} can listen on {port.name} at once",
        label="the same port in every worker",
        hint=f"listen on port 0 and read the port back, or raise it by {port.launch.runner.words.slot}",
        related=witness(conflict, port.unchecked, "opened"),
        launch=port.launch,
    )


def _found_at_once(port: Port, conflict: Conflict[Effect]) -> Finding:
    return Finding(
        site=conflict.site,
        message=f"{who(conflict, port.unchecked)} can pick {port.name} at once, "
        "since it stays free until the program has started",
        label="opens the port only later",
        hint=f"give each worker its own range, "
        f"starting at {port.launch.runner.words.slot} times the range's size, "
        "or let the program listen on port 0 and report its port",
        related=witness(conflict, port.unchecked, "opened"),
        launch=port.launch,
    )


def _ranges_meet(port: Port, conflict: Conflict[Effect]) -> Finding:
    listen, other = conflict.second.effect, conflict.first.effect
    return Finding(
        site=listen.site,
        message=f"worker {port.by_slot[port.met]} listens on port {port.met} here, "
        "which another server can have at the same time",
        label="adding the worker's index gives another server's port",
        hint="move the two ports further apart than there are workers, or listen on port 0",
        related=[
            Note(other.site, f"also takes port {port.met}", is_side=True),
            *callers(listen),
            *callers(other),
        ],
        origin=port.lowest,
        launch=port.launch,
    )


def _still_held(port: Port, conflict: Conflict[Effect]) -> Finding:
    listen = conflict.second.effect
    assert isinstance(listen, Listen) and listen.killed_at
    wait = "`process.wait()`" if listen.site.is_python else "`await once(child, 'exit')`"
    return Finding(
        site=listen.site,
        message="the worker's next test starts this program on the same port, "
        "while the last one may still be shutting down",
        label="its port may still be in use",
        hint=f"wait for the program's exit after killing it, as with {wait}",
        related=[Note(listen.killed_at, "killed here, with no wait", is_side=True)],
        severity="warning",
        launch=port.launch,
    )


_FINDINGS = {
    "bound-at-once": _bound_at_once,
    "found-at-once": _found_at_once,
    "ranges-meet": _ranges_meet,
    "still-held": _still_held,
}
