"""Clean-ups that a failed assertion skips."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pwlint.conflicts.records import SharedRecord, is_expected_to_succeed, may_concern, names_a_record
from pwlint.conflicts.singletons import fields_of_setting
from pwlint.source import Site
from pwlint.summary.effects import Effect, FileEffect, RecordEffect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.terms import Op, Term, describe, is_fresh, kinds
from pwlint.summary.visibility import Visibility
from pwlint.summary.words import words_in


@dataclass(frozen=True)
class LateCleanup:
    """`cleanup` undoes `change`, and a failed assertion between them skips it."""

    name: str
    change: Effect
    cleanup: Effect

    @property
    def site(self) -> Site:
        """Where the test's body cleans up."""
        return self.cleanup.chain[0] if self.cleanup.chain else self.cleanup.site

    @property
    def removes(self) -> bool:
        return isinstance(self.cleanup, (FileEffect, RecordEffect)) and self.cleanup.action == "delete"

    def is_only_on_retry(self, records: Iterable[SharedRecord]) -> bool:
        """Whether the skipped clean-up is the only way in which the records it creates are found taken."""
        return all(record.clash is None or record.clash.axis == "retry" for record in records)


def late_cleanups(summary: FileSummary, visibility: Visibility) -> Iterator[tuple[Routine, LateCleanup]]:
    hooks = (routine for routine in summary.routines if routine.kind != "test")
    around = [
        effect
        for hook in hooks
        for effect in (*hook.effects, *hook.listed)
        if isinstance(effect, RecordEffect)
    ]
    for routine in summary.routines:
        if routine.kind == "test":
            effects = visibility.effects(routine)
            of_data = (*_of_records(summary, effects, around), *_of_settings(routine, effects, around))
            for cleanup in (*of_data, *_of_files(summary, visibility, effects)):
                yield routine, cleanup


def _of_records(
    summary: FileSummary, effects: Sequence[Effect], around: Sequence[RecordEffect]
) -> Iterator[LateCleanup]:
    records = [effect for effect in effects if isinstance(effect, RecordEffect)]
    for index, change in enumerate(records):
        if change.action == "create" and is_expected_to_succeed(change, records[:index]):
            for field, value in change.identity.items():
                if (
                    not is_fresh(value)
                    and "retry" not in kinds(value)
                    and not is_fresh(change.parent)
                    and names_a_record(change, field, summary.routines)
                ):
                    undoing = [
                        other
                        for other in (*records, *around)
                        if other.action == "delete" and may_concern(other, change, field)
                    ]
                    yield from _late(f"the {field} `{describe(value)}`", change, undoing, around, value)


def _of_settings(
    routine: Routine, effects: Sequence[Effect], around: Sequence[RecordEffect]
) -> Iterator[LateCleanup]:
    records = [effect for effect in effects if isinstance(effect, RecordEffect)]
    by_setting: dict[tuple[str, str], list[RecordEffect]] = {}
    for effect in (*records, *around):
        target = effect.target
        # A request that is meant to be refused changes nothing.
        if target and target.extent == "setting" and effect.action != "read" and not effect.may_fail:
            is_own = is_fresh(target.scope) or (is_fresh(effect.login) and not target.is_global)
            for field in () if is_own else fields_of_setting(effect):
                by_setting.setdefault((target.noun, field), []).append(effect)
    is_reset = any(
        other.action == "delete" and other.target and not other.target.noun for other in (*records, *around)
    )
    for (noun, field), (change, *later) in by_setting.items():
        if later and field not in ("cart", "session") and not is_reset and change in records:
            is_covered = _resets_account(change, around) or _writes_row_of(field, around)
            if not is_covered and _puts_back(routine, change, later[-1], field, records):
                name = f"the {field or noun}" if field == "password" else f"the setting `{field or noun}`"
                name = name if field or noun else "the setting"
                yield from _late(name, change, later, around)


def _resets_account(change: RecordEffect, around: Sequence[RecordEffect]) -> bool:
    """Whether a hook makes the acting user anew, as it will after a failure."""
    name = change.login.args[0] if isinstance(change.login, Op) and change.login.name == "user" else None
    made = (effect.target for effect in around if effect.action == "create")
    return name is not None and any(target and name in target.fields.values() for target in made)


def _writes_row_of(setting: str, around: Sequence[RecordEffect]) -> bool:
    """Whether a hook sets it by another route, in a table of keys and values."""
    written = (effect.target for effect in around if effect.action != "read")
    values = (value for target in written if target for value in target.fields.values())
    return any(isinstance(value, str) and " ".join(words_in(value)) == setting for value in values if value)


def _puts_back(
    routine: Routine, change: RecordEffect, last: RecordEffect, field: str, records: Sequence[RecordEffect]
) -> bool:
    """A second write may also be more set-up, or a step of the scenario."""
    assert change.target and last.target
    before, after = change.target.fields.get(field), last.target.fields.get(field)
    if last.is_restore or field == "password":
        return True
    is_switch = isinstance(before, bool) and isinstance(after, bool)
    is_last = last is records[-1] and routine.assertions - last.assertions <= is_switch
    return is_last and (before != after or before is None)


def _of_files(
    summary: FileSummary, visibility: Visibility, effects: Sequence[Effect]
) -> Iterator[LateCleanup]:
    files = [effect for effect in effects if isinstance(effect, FileEffect)]
    removals: dict[Term, list[FileEffect]] = {}
    for effect in files:
        if effect.action == "delete" and not kinds(effect.path) - {"cwd"}:
            removals.setdefault(effect.path, []).append(effect)
    for write in files if removals else ():
        if write.action == "write" and write.path in removals:
            if write.path in visibility.ask(_looked_for, summary)[0]:
                yield from _late(f"`{describe(write.path)}`", write, removals[write.path], ())


def _looked_for(summary: FileSummary, _: Visibility) -> Iterator[set[Term]]:
    """A leftover file matters only to code that looks at it without writing it first."""
    found: set[Term] = set()
    for routine in summary.routines:
        first = {
            effect.path: effect for effect in reversed(routine.effects) if isinstance(effect, FileEffect)
        }
        found.update(path for path, effect in first.items() if effect.action in ("read", "check"))
    yield found


def _late(
    name: str, change: Effect, undoing: Sequence[Effect], around: Sequence[Effect], key: Term = None
) -> Iterator[LateCleanup]:
    is_safe = any(undo in around or undo.runs_on_failure or undo.serial < change.serial for undo in undoing)
    late = [undo for undo in undoing if undo.fatal_assertions > change.fatal_assertions]
    # A click or a call that only sounds like a removal can excuse a test, but not accuse it.
    sure = [
        effect for effect in late if not isinstance(effect, RecordEffect) or _names_its_object(effect, key)
    ]
    if sure and len(late) == len(undoing) and not is_safe:
        yield LateCleanup(name, change, sure[-1])


def _names_its_object(undoing: RecordEffect, key: Term) -> bool:
    if undoing.channel == "form" and undoing.action == "delete":
        return key is not None and undoing.detail == key
    return bool(undoing.collection or undoing.target)
