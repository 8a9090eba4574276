from collections.abc import Iterator

from pwlint.api import (
    Conflict,
    Effect,
    FileEffect,
    Finding,
    Note,
    Rule,
    Site,
    Suite,
    callers,
    kinds,
    pieces,
)
from pwlint.api.effects import literals, paths
from pwlint.api.fixes import MoveToTestFolder, address_of, is_inside_tests
from pwlint.api.results import (
    Axis,
    SharedFile,
    missing,
    outside_tests,
    same_for,
    values_for,
    who,
    witness,
    word,
)

_AXES = ("test", "project", "repeat", "retry", "shard", "worker")


class SharedFilePath(Rule):
    """Two tests, projects or retries write the same file, or one deletes a folder that others use.

    This is about paths outside `testInfo.outputPath(…)`. A file that nothing reads back, such as a
    screenshot, is overwritten by any second test, project or repeat, even on one worker. If it is written
    on failure, a retry overwrites it too. A file that is read back, such as a download or a saved login, is
    at risk when its users can run at the same time. So is one that a test deletes while another can be
    reading it. A test that writes a file and then lists its folder reads it back.

    Screenshots, traces, `storageState`, downloads, HAR files and paths set in the config all count.
    With `--run`, so does any file that two attempts of that run attached from one path.

    ## Bad

    ```ts
    import { test } from '@playwright/test';

    test.afterEach(async ({ page }) => {
      await page.screenshot({ path: 'shots/last.png' });
    });

    test('shows the basket', async ({ page }) => { await page.goto('/basket'); });
    test('shows the offers', async ({ page }) => { await page.goto('/offers'); });
    ```

    ## Good

    ```ts
    import { test } from '@playwright/test';

    test.afterEach(async ({ page }, testInfo) => {
      await page.screenshot({ path: testInfo.outputPath('last.png') });
    });

    test('shows the basket', async ({ page }) => { await page.goto('/basket'); });
    test('shows the offers', async ({ page }) => { await page.goto('/offers'); });
    ```

    ## Silent when

    - A setup writes the file and ends before its readers start.
    - The writers only append, or hold a file lock.
    - The path contains a random value, the time of day, or a value that cannot be followed. A date is the
      same for all, and a module's counter restarts in each worker.
    - It is written only when missing, and is in the repository, fails the test that writes it, or is
      written under a name of its own and then renamed.

    Only `--strict` reports it when the path is fixed and has one writer, or when only a lock, an order or a
    single worker keeps its users apart.

    ## Fix

    Unsafe: moves the path under `outputPath`, and brings `testInfo` into scope. It is not offered for
    a file that other tests read.

    ## In pytest

    The test's own folder is `output_path` or `tmp_path`. The unsafe fix asks for `output_path` in a
    test or a function-scoped fixture, moves the path under it, and creates the folder where the writer
    would not. It is not offered in a helper. Under xdist, `worker-wipes-output` then advises how to keep
    a late worker from emptying that folder.

    ### Bad

    ```python
    # test_pages.py
    import pytest


    @pytest.mark.parametrize("name", ["basket", "offers"])
    def test_opens(page, name):
        page.goto(f"/{name}")
        page.screenshot(path="shots/last.png")
    ```

    ### Good

    ```python
    # test_pages.py
    import pytest


    @pytest.mark.parametrize("name", ["basket", "offers"])
    def test_opens(page, name, output_path):
        page.goto(f"/{name}")
        page.screenshot(path=f"{output_path}/last.png")
    ```
    """

    name = "shared-file-path"
    family = "parallel"
    severity = "error"

    def check(self, suite: Suite) -> Iterator[Finding]:
        files, seen = list(suite.files_at_risk()), list(suite.lost_attachments())
        lost = {conflict.resource.address for conflict in seen}
        # One line may write many paths, under several launches. Its hint must fix them all.
        lacking_at: dict[Site, dict[Axis, None]] = {}
        for file in files:
            if conflict := file.loss:
                axes = missing(conflict, conflict.second.effect.path)
                lacking_at.setdefault(file.site_of(conflict), {}).update(dict.fromkeys(axes))
        for file in files:
            if conflict := file.loss:
                write, site = conflict.second.effect, file.site_of(conflict)
                lacking = sorted(lacking_at[site], key=_AXES.index)
                harm = (
                    "one can read what another wrote"
                    if file.is_read_back
                    else "only the last one's file survives"
                )
                yield Finding(
                    site=site,
                    address=address_of(write, site),
                    message=f"{who(conflict, file.writers)} {_verb(file)} `{file.name}`; {harm}",
                    label=f"{same_for(lacking, write.path, file.launch)} uses this same path",
                    hint=_hint(file, conflict, lacking),
                    related=[*_reader(file), *witness(conflict, file.writers, "written")],
                    fix=_move_to_test_folder(file, conflict),
                    origin=file.common_calls if conflict.axis == "test" else None,
                    launch=file.launch,
                    basis="observed" if file.address in lost else "modelled",
                )
            elif file.removal:
                yield _removed(file, file.removal)
            elif file.is_latent:
                yield _latent(file)
        yield from map(_wiped, suite.wipes())
        reported = {file.address for file in files if file.loss}
        yield from (_attached(conflict) for conflict in seen if conflict.resource.address not in reported)


def _attached(conflict: Conflict[Effect]) -> Finding:
    file = conflict.resource
    return Finding(
        site=conflict.second.effect.site,
        message=f"{len(file.accesses)} attempts of the run attached `{file.name}` from one path; "
        "the report shows all of them the last version",
        label="attaches a file that other attempts have too",
        hint=file.launch.runner.words.path_hint,
        related=[Note(use.effect.site, "also attached here", is_side=True) for use in file.accesses],
        launch=file.launch,
        basis=conflict.basis,
    )


def _hint(file: SharedFile, conflict: Conflict[FileEffect], lacking: list[Axis]) -> str:
    write = conflict.second.effect
    added = f"add {values_for(lacking, file.launch)} to the path"
    if write.site.is_python:
        if "test" in lacking and file.names_its_test:
            added = "name it after `request.node.nodeid`, which also has the file and the class"
        if is_inside_tests(conflict):
            return f"{added}, or write below the `output_path` fixture"
        return f"{added}, or check for the file and write it inside one `FileLock`"
    if not file.launch.runner.has_test_folder:
        return f"{added}, or pass the data to `this.attach`"
    if write.site.file == file.launch.config:
        return (
            "a config gives every test the same path: set this option in a test fixture, "
            "to a path in the test's folder"
        )
    if _outside_reads(file) or (file.is_read_back and "storageState" in write.callee):
        if conflict.second.execution.project.is_setup:
            return "write it in one setup project only, or give each a file of its own for its dependents"
        return (
            "write the file once, in a setup project that its readers depend on; "
            "they load it by this name, so they would not find a file named per test"
        )
    if value := outside_tests(conflict):
        return f"add {value} to the path, or write the file once, in a setup project"
    return added if write.callee.endswith("routeFromHAR") else f"{added}, or use `testInfo.outputPath(…)`"


def _outside_reads(file: SharedFile) -> list[FileEffect]:
    writing = {write.execution.routine for write in file.writers}
    return [read.effect for read in file.doing("read") if read.execution.routine not in writing]


def _reader(file: SharedFile) -> list[Note]:
    """As a setting, because a baseline must not depend on which reader is shown."""
    uses = _outside_reads(file) or [use.effect for use in file.doing("read") or file.doing("check", "delete")]
    verbs = {"read": "read", "check": "looked for", "delete": "deleted"}
    return [
        Note(use.site, f"{verbs[use.action]} here", is_setting=True, is_side=True)
        for use in uses[:1]
        if file.is_read_back
    ]


def _verb(file: SharedFile) -> str:
    return "write and read" if file.is_read_back else "write"


def _why_latent(file: SharedFile, write: FileEffect) -> str:
    named_by, project = kinds(write.path), file.launch.words.project
    if "project" in named_by and not file.is_read_back:
        return f"names the {project} but not the test; a second test with this path would overwrite it"
    if "project" not in named_by and named_by & {"title", "titlePath"}:
        return f"has the test's title but not its {project}; a second {project} would overwrite it"
    if file.is_read_back:
        return "is a fixed path; tests that use it would overwrite each other's data if they ran at once"
    return "is a fixed path; a second test or project would overwrite it"


def _latent(file: SharedFile) -> Finding:
    write = file.writers[-1]
    return Finding(
        site=write.effect.site,
        message=f"`{file.name}` {_why_latent(file, write.effect)}",
        label="safe only until more workers, projects or tests run this line",
        hint=file.launch.runner.words.path_hint
        if write.execution.routine.kind == "test" and write.effect.site.file != file.launch.config
        else "give each writer a path of its own, with a random part in it",
        address=address_of(write.effect, write.effect.site),
        launch=file.launch,
        is_latent=True,
    )


def _removed(file: SharedFile, conflict: Conflict[FileEffect]) -> Finding:
    read, delete = conflict.first.effect, conflict.second.effect
    other = word(file.launch, conflict.axis)
    return Finding(
        site=delete.site,
        message=f"`{file.name}` is deleted while another {other} can be reading it",
        label="deletes a file that others need",
        hint=f"work on a copy under {file.launch.runner.words.empty_folder}, "
        "or delete the file once, after all tests",
        related=[Note(read.site, "read here", is_setting=True, is_side=True), *callers(delete)],
        launch=file.launch,
    )


def _wiped(conflict: Conflict[FileEffect]) -> Finding:
    folder = conflict.resource
    other = word(folder.launch, conflict.axis) if conflict.axis != "retry" else "attempt"
    return Finding(
        site=conflict.site,
        message=f"`{folder.name}` is deleted while another {other} has files in it",
        label="deletes the whole folder",
        hint="delete it once, in a global setup, or give each worker a folder of its own"
        if outside_tests(conflict)
        else f"delete only this test's files, or keep them under {folder.launch.runner.words.empty_folder}",
        related=witness(conflict, (), "used"),
        launch=folder.launch,
    )


def _move_to_test_folder(file: SharedFile, conflict: Conflict[FileEffect]) -> MoveToTestFolder | None:
    """The remedy for a file that no other routine needs."""
    write = conflict.second.effect
    writing = {each.execution.routine for each in file.writers}
    is_private = all(each.execution.routine in writing for each in file.accesses)
    is_for_later_runs = write.callee.endswith(("routeFromHAR", "storageState"))
    if not is_private or is_for_later_runs or not is_inside_tests(conflict):
        return None
    texts = list(literals(write.path))
    # A leading value that the runner does not supply may be an absolute folder.
    is_own_start = kinds(pieces(write.path)[0]) <= {"title", "titlePath", "project", "testId", "retry"}
    is_relative = is_own_start and not paths.is_absolute(write.path) and ".." not in "".join(texts)
    is_flat = not any("/" in text for text in texts)
    may_keep_folders = is_relative and (is_flat or write.makes_parents)
    return MoveToTestFolder(
        write.site, write.argument, write.is_option, write.info, may_keep_folders, file.is_read_back
    )
