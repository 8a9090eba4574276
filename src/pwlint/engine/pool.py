"""Worker processes that end with their parent, leave Ctrl-C to it, and are replaced if they are killed."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_BATCHES_PER_PROCESS = 24


class WorkerLost(Exception, Generic[_Item]):
    """Two workers in a row ended while they had this item."""

    def __init__(self, item: _Item) -> None:
        super().__init__(item)
        self.item = item


def in_processes(
    work: Callable[[_Item], _Result], items: Sequence[_Item], jobs: int, prepare: Callable[[], None]
) -> Iterator[_Result]:
    """The results, in any order. Each worker calls `prepare` first. Raises `WorkerLost`."""
    length = -(-len(items) // (jobs * _BATCHES_PER_PROCESS))
    waiting = deque((items[start : start + length], False) for start in range(0, len(items), length))
    workers: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, tuple[Sequence[_Item], bool]] = {}
    results: list[_Result] = []
    forks = _forks()
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                if len(workers) == len(busy):
                    with _interrupts_held(forks):
                        workers.update([_start(work, prepare, forks)])
                pipe = next(each for each in workers if each not in busy)
                batch, _ = busy[pipe] = waiting.popleft()
                with suppress(OSError):  # A worker that has ended shows when its pipe is read.
                    pipe.send(batch)
            # Only here, so that the workers are busy while the caller is.
            yield from results
            results = []
            ready = wait(list(busy))
            for pipe in [each for each in busy if each in ready]:
                batch, is_retry = busy.pop(pipe)
                try:
                    results += pipe.recv()
                except (EOFError, OSError):
                    _stop(pipe, workers.pop(pipe))
                    if is_retry:
                        raise WorkerLost(batch[0]) from None
                    waiting.extendleft(([item], True) for item in batch)
        yield from results
    finally:
        with _interrupts_held(forks):
            for pipe, process in workers.items():
                _stop(pipe, process)


def _forks() -> bool:
    """By the default of Python 3.14, each worker would import and read again what its parent has."""
    if chosen := multiprocessing.get_start_method(allow_none=True):
        return chosen == "fork"
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def _interrupts_held(forks: bool) -> Iterator[None]:
    """Ctrl-C waits until the end. A process that starts meanwhile inherits the hold."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if not forks:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Starting it lifts the hold.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(
    work: Callable[[_Item], _Result], prepare: Callable[[], None], forks: bool
) -> tuple[Connection, BaseProcess]:
    ours, theirs = multiprocessing.Pipe()
    kind = (
        multiprocessing.context.ForkProcess if sys.platform != "win32" and forks else multiprocessing.Process
    )
    process = kind(target=_serve, args=(theirs, work, prepare), daemon=True)
    with theirs:
        process.start()
    return ours, process


def _stop(pipe: Connection, process: BaseProcess) -> None:
    process.kill()
    process.join()
    pipe.close()


def _serve(pipe: Connection, work: Callable[[_Item], _Result], prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()
    with suppress(EOFError, ConnectionError, MemoryError):
        while True:
            pipe.send([work(item) for item in pipe.recv()])


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
