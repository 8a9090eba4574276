"""What Playwright tells a test, a worker or a reporter about the execution at hand."""

from __future__ import annotations

from pwlint.catalog.assertions import asserted_at
from pwlint.catalog.callbacks import Listeners
from pwlint.catalog.registry import Invocation, calls, fixed_members, member, option_of
from pwlint.interpreter.branches import condition_of
from pwlint.interpreter.convert import to_term
from pwlint.interpreter.expressions import condition_term
from pwlint.interpreter.keyed import KeyedByName
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.values import Arr, Foreign, Maybe, Value
from pwlint.playwright_table import table
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.effects import Attach, OutputPath
from pwlint.summary.operators import apply, both
from pwlint.summary.terms import Hole, Term, concat, operation, record, use_option

TEST_FOLDER = concat([Hole("outputDir"), "/", Hole("testFolder")])

fixed_members(
    {
        "TestInfo.outputDir": TEST_FOLDER,
        "TestInfo.testId": Hole("testId"),
        "TestInfo.titlePath": Hole("titlePath"),
        "TestInfo.file": Hole("file"),
        "TestInfo.line": Hole("line"),
        "TestCase.id": Hole("testId"),
        "TestCase.location": record({"file": Hole("file"), "line": Hole("line"), "column": Hole("line")}),
        "FullProject.name": Hole("project"),
        "FullProject.outputDir": Hole("outputDir"),
        "FullProject.testDir": Hole("testDir"),
        "FullProject.retries": Hole("retries"),
        "FullConfig.rootDir": Hole("testDir"),
        "FullConfig.workers": Hole("workers"),
        "FullConfig.shard": Hole("sharding"),
        **{f"{kind}.title": Hole("title") for kind in ("TestInfo", "TestCase")},
        **{f"{kind}.repeatEachIndex": Hole("repeat") for kind in ("TestInfo", "TestCase")},
        **{f"{kind}.retry": Hole("retry") for kind in ("TestInfo", "TestResult")},
        **{f"{kind}.status": Hole("status") for kind in ("TestInfo", "TestResult")},
        **{
            f"{kind}.parallelIndex": Hole("parallelIndex")
            for kind in ("TestInfo", "WorkerInfo", "TestResult")
        },
        **{f"{kind}.workerIndex": Hole("workerIndex") for kind in ("TestInfo", "WorkerInfo", "TestResult")},
        # A worker's fixture is told of no test.
        **{f"WorkerInfo.{key}": None for key in ("testId", "title", "retry", "repeatEachIndex")},
    }
)
member("FullConfig.projects")(lambda m, owner: m.unknown())
member("FullProject.use")(lambda m, owner: m.known("options"))
member("options.*")(lambda m, lookup: use_option(to_term(m, lookup.args[0] if lookup.args else None)))
calls("TestCase.titlePath")(lambda c: operation("reportedTitlePath", [Hole("project"), Hole("titlePath")]))


@member("Suite.title")
def _group_title(m: Machine, group: Foreign) -> Value:
    is_parent = isinstance(group.owner, Foreign) and group.owner.name == "TestCase"
    return apply(".at", Hole("titlePath"), -2) if is_parent else m.unknown()


@calls("TestInfo.outputPath")
def _output_path(c: Invocation) -> Term:
    segments = c.terms()
    c.record(OutputPath(segments=tuple(segments)), concat(segments))
    return paths.join([TEST_FOLDER, *segments])


@member("pw.devices")
def _devices(m: Machine, owner: Foreign) -> Value:
    return m.known("devices")


@member("devices.*")
def _device(m: Machine, lookup: Foreign) -> Value:
    name = lookup.args[0] if lookup.args else None
    browser = table().devices.get(name) if isinstance(name, str) else None
    if browser is None:
        return m.object(defaultBrowserType=m.unknown(), isMobile=m.unknown(), viewport=m.unknown())
    is_mobile = not str(name).startswith("Desktop")
    return m.object(
        defaultBrowserType=browser,
        isMobile=is_mobile,
        hasTouch=is_mobile,
        viewport=operation("viewport", [str(name)]),
    )


@calls("TestInfo.attach", "TestStepInfo.attach")
def _attach(c: Invocation) -> Value:
    path, body = (to_term(c.m, c.option(1, key)) for key in ("path", "body"))
    attach = Attach(label=c.term(0), path=path, body=body)
    attach.asserted_at = asserted_at(c.m, body)
    return c.pending_promise(None, c.record(attach, attach.label))


@member("TestInfo.attachments", "TestResult.attachments", "TestStep.attachments")
def _attachments(m: Machine, owner: Foreign) -> Value:
    if any(region.kind == "retrying" for region in m.regions):
        m.state(Listeners).wait()
    m.state(KeyedByName).is_watching = True
    attachment = m.object(
        name=Hole("attachmentName"),
        path=Hole("attachmentPath"),
        body=Hole("attachmentBody"),
        contentType=Hole("attachmentType"),
    )
    # The list grows, so its length is another each time that it is read.
    length = operation("length", [Hole("attachments"), m.draw("unknown")])
    attachments = Arr((), m.heap.serial, [Maybe((m.region("loop", m.routine.site, length),), attachment)])
    attachments.on_push = lambda attachment, site: _push_attachment(m, attachment, site)
    return attachments


def _push_attachment(m: Machine, entry: Value, site: Site) -> None:
    label, path, body = (to_term(m, option_of(m, entry, key)) for key in ("name", "path", "body"))
    m.record(Attach(label=label, path=path, body=body, copies=False), site, "TestInfo.attachments.push")


@calls("TestInfo.skip", "TestInfo.fixme")
def skip_routine(c: Invocation) -> Value:
    condition = condition_term(c.m, c.arg(0)) if c.args else True
    c.m.heap.forbid_replay()
    c.m.routine.skip_when.append(both(condition_of(c.m, c.m.regions), condition))
    return None
