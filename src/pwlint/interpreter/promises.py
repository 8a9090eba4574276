"""Who waits for a promise. Nothing really waits here: asynchronous code runs where it is called."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter

from pwlint.interpreter.convert import settled
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.site_recorder import waiting_on
from pwlint.interpreter.values import Arr, Keywords, Obj, Promise, Value
from pwlint.source import Site
from pwlint.summary.effects import Drop, Effect

MAY_HOLD_PROMISES = frozenset({Promise, Arr, Obj, Keywords})
_IS_WAITED = attrgetter("is_waited")


def promises_in(value: Value, depth: int = 2) -> Iterator[Promise]:
    if type(value) is Promise:
        yield value
    elif depth and isinstance(value, (Arr, Obj)):
        for item in value.values() if type(value) is Arr else dict.values(value.slots):
            if type(item) is Promise:
                yield item
            elif depth > 1 and type(item) in MAY_HOLD_PROMISES:
                yield from promises_in(item, depth - 1)


def wait_for(m: Machine, value: Value) -> Value:
    waiter = m.frame.promise
    if type(value) is Promise:
        value.awaited = value.awaited or m.heap.serial
        if waiter is None:
            value.is_waited = True
        else:
            value.holders.append(waiter)
    if waiter is not None and waiter.paused is None:
        waiter.paused = m.heap.serial
    while type(value) is Promise:
        value = value.value
    return value


def hold(holder: Promise, value: Value) -> Value:
    if type(value) is Promise and value is not holder:
        value.holders.append(holder)
    return settled(value)


def assume_awaited(value: Value) -> None:
    """Code that is not followed may well wait for the promises in the value."""
    if type(value) is Promise:
        value.is_waited = True
    elif type(value) in MAY_HOLD_PROMISES:
        for promise in promises_in(value):
            promise.is_waited = True


def discard(value: Value) -> None:
    for promise in (value,) if type(value) is Promise else promises_in(value, 1):
        promise.is_discarded = True


def excuse(m: Machine, value: Value) -> None:
    """The code shows that it means not to wait."""
    m.sites.excused.update(promises_in(value, 1))


def catch_assertions(m: Machine, promise: Value) -> None:
    """The promise's failure is handled, so the assertions behind it do not end the routine."""
    while m.asserted and (last := m.asserted[-1].promise) and promise in waiting_on(last):
        m.caught.append(m.asserted.pop())


def is_any_waited(promises: Iterable[Promise]) -> bool:
    return any(map(_IS_WAITED, promises))


def starts_late(effect: Effect, promise: Promise) -> bool:
    """Whether something is awaited before the effect begins."""
    return any(outer.paused is not None and outer.paused < effect.serial for outer in waiting_on(promise))


def is_over(promise: Promise, serial: int) -> bool:
    """Whether the code that runs at `serial` has waited for the promise."""
    for outer in waiting_on(promise):
        if outer.is_waited and outer.returned < serial:
            return True
        if 0 < outer.awaited < serial and any(serial <= holder.returned for holder in outer.holders):
            return True
    return False


def settle_fates(m: Machine) -> None:
    """Runs last, because a hook or a teardown may wait for what a test has stored."""
    for effect, promise in m.promised:
        if promise.is_waited or is_any_waited(reached := waiting_on(promise)):
            continue
        last = next((each for each in reached if not each.holders), promise)
        is_late = starts_late(effect, promise)
        effect.drop = Drop(Site(*last.span), is_late, last.is_discarded, last.is_in_list, last.is_in_listener)
