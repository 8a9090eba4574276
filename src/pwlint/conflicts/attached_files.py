"""Files that several attempts of a recorded run attached, so that the report shows all of them the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.pairing import Axis, Pair
from pwlint.conflicts.resources import Conflict, Resource, Shown
from pwlint.summary.effects import Effect
from pwlint.summary.file_summary import FileSummary, Routine
from pwlint.summary.observed import SharedAttachment
from pwlint.summary.paths import basename
from pwlint.summary.terms import describe
from pwlint.summary.visibility import Visibility


class AttachedFile(Resource[SharedAttachment]):
    kind = "attached file"
    layer = "filesystem"

    @property
    def name(self) -> str:
        """A blob report has no paths."""
        return (
            describe(basename(self.address))
            if isinstance(self.address, str)
            else self.accesses[0].effect.name
        )

    def title(self, shown: Shown) -> str:
        return shown(self.address) if isinstance(self.address, str) else self.name

    def find_conflicts(self) -> Iterator[Conflict[Effect] | None]:
        first, second = self.accesses[0], self.accesses[-1]
        one, other = first.execution, second.execution
        differs: dict[Axis, bool] = {
            "test": one.test_key != other.test_key,
            "project": one.project is not other.project,
            "repeat": one.repeat != other.repeat,
            "retry": one.retry != other.retry,
        }
        axis: Axis = next((axis for axis in differs if differs[axis]), "test")
        reason = "Several attempts of the run attached this one file, so each has its last version."
        yield self.conflict(Pair(first, second, axis, overlaps=False), "overwrite", reason)


def _sharing(summary: FileSummary, _: Visibility) -> Iterator[Routine]:
    return (routine for routine in summary.routines if routine.shared_attachments)


def attached_files(contexts: Sequence[LaunchContext]) -> list[AttachedFile]:
    """The run happened once, so each file stands under the first launch that has its tests."""
    found: dict[int, AttachedFile] = {}
    for context in contexts:
        for summary, routine in context.visibility.ask_each(_sharing, context.schedule.summaries):
            for effect in routine.shared_attachments:
                runs = context.schedule.executions(summary, routine)
                if (
                    runs
                    and found.setdefault(effect.file, AttachedFile(context, effect.path)).context is context
                ):
                    run = next((run for run in runs if run.project.name == effect.project), runs[0])
                    run = replace(run, retry=effect.retry, repeat=effect.repeat)
                    found[effect.file].accesses.append(Access(run, effect, ()))
    return [file for file in found.values() if len(file.accesses) > 1]
