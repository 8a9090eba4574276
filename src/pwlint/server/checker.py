"""When to check: after a pause in typing, one check at a time, and never for a state that has passed."""

from __future__ import annotations

import asyncio
import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pwlint.engine.summarising import prepare_process
from pwlint.server.projects import EditorState, Projects, Superseded
from pwlint.server.results import Results

_STACK_BYTES = 128 * 1024 * 1024
_CHECKS_BETWEEN_FULL_COLLECTIONS = 100


class Checker:
    def __init__(self, state: Callable[[], EditorState], publish: Callable[[Results], None]) -> None:
        prepare_process()
        threading.stack_size(_STACK_BYTES)
        self._state = state
        self._publish = publish
        self._projects = Projects()
        self._thread = ThreadPoolExecutor(1)
        self._results = Results()
        self._edits = 0
        self._checks = 0
        self._is_behind = False
        self._disk_may_differ = False
        self._timer: asyncio.TimerHandle | None = None
        self._running: asyncio.Task[None] | None = None

    def buffers_changed(self, delay: float = 0) -> None:
        self._edits += 1
        self._check_after(delay)

    def disk_changed(self, delay: float = 0) -> None:
        """A check under way goes on, or a build that keeps writing would hold back every result."""
        self._disk_may_differ = True
        if not self._is_behind:
            self._check_after(delay)

    async def results(self) -> Results:
        """Those of the buffers as they are now, without waiting for a pause."""
        while self._is_behind or self._running:
            await asyncio.shield(self._start())
        return self._results

    async def fixed_text(self, path: str) -> str | None:
        job = self._thread.submit(self._projects.fixed_text, self._state(), path)
        return await asyncio.wrap_future(job)

    def stop(self) -> None:
        self._edits += 1
        self._is_behind = False

    def _check_after(self, delay: float) -> None:
        self._is_behind = True
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(delay, self._start)

    def _start(self) -> asyncio.Task[None]:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._running = self._running or asyncio.create_task(self._catch_up())
        return self._running

    async def _catch_up(self) -> None:
        try:
            while self._is_behind and not self._timer:
                with suppress(Superseded):
                    await self._check()
                self._thread.submit(self._collect_garbage)
        finally:
            self._running = None

    async def _check(self) -> None:
        edits, looks_at_disk = self._edits, self._disk_may_differ
        self._is_behind = self._disk_may_differ = False

        def go_on(*_: int) -> None:
            if self._edits != edits:
                raise Superseded

        job = self._thread.submit(self._projects.check, self._state(), looks_at_disk, go_on)
        results = await asyncio.wrap_future(job)
        go_on()
        self._results = results
        self._publish(results)

    def _collect_garbage(self) -> None:
        """The engine runs with the collector off, so it is run here, once the user has an answer."""
        self._checks += 1
        gc.collect(0 if self._checks % _CHECKS_BETWEEN_FULL_COLLECTIONS else 2)
        if self._checks == 1:
            gc.freeze()  # Going through the whole suite's summaries again would hold up an edit.
