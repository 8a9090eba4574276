"""From the model's surfaces to the rows of an audit."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from pwlint.audit.document import Actors, ListedTest, Mention, Role, Row, Spot, Standing, Statement
from pwlint.audit.parallelism import party_of, project_name, title_of
from pwlint.audit.project import AuditedProject
from pwlint.audit.resources import Numbers, SurfaceGroup
from pwlint.audit.surfaces import VERDICTS, Remark, Surface
from pwlint.audit.unknowns import source_of, unknown_part
from pwlint.audit.wording import POSTED, some
from pwlint.conflicts.accesses import Uses
from pwlint.conflicts.participants import TestKey
from pwlint.output.wording import counted
from pwlint.redaction import redacted
from pwlint.source import Site
from pwlint.summary.effects import Effect, RecordEffect

_MOST_PROJECTS_NAMED = 4
_SHORTEST_PATTERN = 4
_LONGEST_ID = 48
_AND_MORE = re.compile(r" and [\d,]+ more$")
_WORD_OR_MARK = re.compile(r"<[^<>]*>|\w+|.", re.DOTALL)


class RowMaker:
    """`numbers` are the launches' places in the audit. The project's tests are added to `listed`.

    `ids` are those that the rows of other projects have taken.
    """

    def __init__(
        self, project: AuditedProject, numbers: Numbers, listed: list[ListedTest], ids: set[str] | None = None
    ) -> None:
        self._project = project
        self._ids: set[str] = set() if ids is None else ids
        self._numbers = numbers
        self.spot = cache(self._spot)
        self._rules: dict[Spot, list[tuple[str, set[Spot]]]] = {}
        for instance in project.checked.instances:
            sides = {Spot(side.path, side.line, side.column) for side in instance.sides}
            self._rules.setdefault(self.spot(instance.site), []).append((instance.finding.rule, sides))
        schedules = project.asked.schedules
        runs = {
            (run.summary.path, run.index): run for s in schedules for runs in s.all_attempts() for run in runs
        }
        self._tests: dict[tuple[str, int], int] = {}
        for key in sorted(runs):
            run, self._tests[key] = runs[key], len(listed)
            place = self.spot(run.summary.tests[run.index].site)
            listed.append(ListedTest(self.spot(Site(run.summary.path, 0, 0)).path, title_of(run), place))

    def _spot(self, site: Site) -> Spot:
        place = self._project.reporting.place(site, "")
        return Spot(place.path, place.line, place.column)

    def _statement(self, kind: str, text: str, site: Site) -> Statement:
        return Statement(kind, text, self.spot(site) if site.file else None)

    def _holds(self, holds: Iterable[Remark]) -> tuple[Statement, ...]:
        return tuple(self._statement(hold.kind, hold.text, hold.site) for hold in holds)

    def row(self, resources: Sequence[SurfaceGroup]) -> Row:
        surfaces = [surface for each in resources for surface in each.surfaces]
        lead, judgement = surfaces[0], surfaces[0].judgement
        addresses = sorted(redacted(lead.words.with_hole_names(each.lead.name)) for each in resources)
        places, conflict = tuple(self.mentions(surfaces)), judgement.conflict
        faulty = [each for each in surfaces if each.judgement.verdict == "hot"]
        rules = self._rules_at([found for found in self.mentions(faulty) if found.role != "setting"])
        name, is_unresolved = _common_name(addresses, lead.is_read_only), judgement.verdict == "unresolved"
        uses = (*lead.writes, *lead.reads)
        return Row(
            id=self._id(lead, name, addresses[0]),
            layer=lead.layer,
            kind=lead.kind,
            name=name,
            addresses=tuple(addresses),
            verdict=judgement.verdict,
            reason=judgement.reason,
            addressing=lead.addressing,
            places=places,
            reached_by=self.actors(surfaces),
            left_behind=self._statement(*lead.left_behind),
            held_by=self._holds(judgement.holds),
            way_out=Statement(judgement.way_out.kind, judgement.way_out.text) if judgement.way_out else None,
            question=judgement.question or None,
            cause=source_of(unknown_part(lead, uses[0])).text if is_unresolved and uses else None,
            witness=tuple(party_of(each.execution) for each in (conflict.first, conflict.second))
            if conflict
            else (),
            under=tuple(self.standings(resources)),
            change=resources[0].change,
            rules=tuple(sorted(rules)),
            isolated=lead.is_isolated,
        )

    def _rules_at(self, mentions: Sequence[Mention]) -> set[str]:
        """A call can be in two conflicts. The row's has all its sides here, mostly starting at a write."""
        places = {mention.place for mention in mentions}
        found = [
            ((sides <= places, not sides or mention.role != "reads"), rule)
            for mention in mentions
            for rule, sides in self._rules.get(mention.place, ())
        ]
        best = max((fit for fit, _ in found), default=None)
        return {rule for fit, rule in found if fit == best}

    def _id(self, lead: Surface, name: str, first_address: str) -> str:
        """Made from what the row is about, so that a link to it holds in the next audit."""
        name = _AND_MORE.sub("", name)
        words = "-".join(re.findall("[a-z0-9]+", f"{lead.kind} {name}".lower()))[:_LONGEST_ID].rstrip("-")
        key = f"{lead.layer} {lead.kind} {name} {lead.judgement.verdict == 'unresolved'}"
        while (made := f"{words}-{zlib.crc32(ascii(key).encode()):08x}") in self._ids:
            key += first_address + " "
        self._ids.add(made)
        return made

    def mentions(self, surfaces: Sequence[Surface]) -> Iterator[Mention]:
        """Each place once, with the witness of the gravest surface first."""
        found: dict[Site, tuple[Role, str]] = {}
        conflicts = [each.judgement.conflict for each in surfaces[:1] if each.judgement.conflict]
        first = [each.second for each in conflicts if each.second in surfaces[0].writes]
        writes = dict.fromkeys(use.effect for uses in (first, *(s.writes for s in surfaces)) for use in uses)
        reads = dict.fromkeys(use.effect for each in surfaces for use in each.reads)
        for effect in writes:
            found.setdefault(effect.site, ("writes", "changed here"))
        for effect in reads:
            found.setdefault(effect.site, ("reads", POSTED if _is_post(effect) else "used here"))
        for note in (note for each in surfaces for note in each.notes):
            found.setdefault(note.site, ("setting" if note.is_setting else "related", note.message))
        for effect in (*writes, *reads):
            for site in filter(None, (effect.named_at, *effect.chain[:1])):
                found.setdefault(site, ("calls", "called here"))
        return (Mention(role, text, self.spot(site)) for site, (role, text) in found.items() if site.file)

    def numbers_of(self, tests: Iterable[TestKey]) -> set[int]:
        """Their places in the audit's list, if they run."""
        return {self._tests[key] for key in tests if key in self._tests}

    def named_tests(self) -> set[int]:
        """Those of the named specs, or all if the paths name none."""
        is_named = cache(self._project.checked.coverage.is_named)
        return self.numbers_of(key for key in self._tests if is_named(key[0])) or set(self._tests.values())

    def tests_of(self, uses: Uses) -> set[int]:
        """A hook or a worker fixture acts for each test that it serves."""
        served: set[tuple[str, int]] = set()
        for routine, run in {use.execution.routine: use.execution for use in uses}.items():
            own = [run.index] if run.test else []
            indexes = range(len(run.summary.tests)) if routine.kind == "load" else routine.tests or own
            served.update((run.summary.path, index) for index in indexes)
        return self.numbers_of(served)

    def actors(self, surfaces: Sequence[Surface]) -> Actors:
        writes = [use for each in surfaces for use in each.writes]
        reads = [use for each in surfaces for use in each.reads]
        writing, runs = self.tests_of(writes), [use.execution for use in (*writes, *reads)]
        reading = self.tests_of(reads) - writing
        projects = {run.project for run in runs if run.test}
        names = sorted({project_name(project) for project in projects})
        shards = max(
            (each.launch.shards for each in surfaces if each.launch and each.spans_shards), default=1
        )
        has_global = any(run.job == "run" for run in runs)
        is_named = len(names) <= _MOST_PROJECTS_NAMED
        where = (
            some(names, _MOST_PROJECTS_NAMED) if is_named else counted(len(names), surfaces[0].words.project)
        )
        tests = counted(len(writing | reading), "test")
        parts = [
            *([tests if names == ["default"] else f"{tests} in {where}"] if names else []),
            *(["the global setup or teardown"] if has_global else []),
        ]
        sentence = "; ".join([*parts, *([f"each of {shards} shards"] if shards > 1 else [])])
        return Actors(
            writing_tests=tuple(sorted(writing)),
            reading_tests=tuple(sorted(reading)),
            projects=tuple(names),
            setup=has_global or any(project.is_setup for project in projects),
            shards=shards,
            summary=sentence or _NO_TEST.get(surfaces[0].kind, "no test directly"),
        )

    def standings(self, resources: Sequence[SurfaceGroup]) -> Iterator[Standing]:
        gravest: dict[int, Surface] = {}
        for each in resources:
            for number, surface in each.by_launch(self._numbers).items():
                gravest.setdefault(number, surface)
        for verdict in VERDICTS:
            own = {number: s for number, s in sorted(gravest.items()) if s.judgement.verdict == verdict}
            holds = {hold.text: hold for each in own.values() for hold in each.judgement.holds}
            if own:
                yield Standing(verdict, tuple(own), self._holds(holds.values()))


_NO_TEST = {
    "web server": "every test",
    "browser storage": "only the test that owns the context",
    "browser clock": "only the test that owns the context",
    "reporter's export": "the reporter, for every result",
    "copy from the tests' folders": "the run, for every test",
    "CI artifact": "the jobs of one workflow run",
    "downloaded artifact": "the jobs of one workflow run",
    "output": "the runner and its reporters",
}


def _is_post(effect: Effect) -> bool:
    """Whether a request that could change data is taken to change none."""
    if not isinstance(effect, RecordEffect) or effect.channel not in ("http", "graphql"):
        return False
    return effect.action not in ("read", "list") or effect.callee.lower().endswith("post")


def _common_name(addresses: Sequence[str], is_read_only: bool) -> str:
    if len(addresses) == 1:
        return addresses[0]
    split = [_WORD_OR_MARK.findall(each) for each in addresses]
    start = _shared_start(split)
    end = _shared_start([each[len(start) :][::-1] for each in split])[::-1]
    pattern = "".join([*start, "*", *end])
    is_telling = len(pattern) > _SHORTEST_PATTERN and not is_read_only
    return pattern if is_telling else f"{addresses[0]} and {len(addresses) - 1:,} more"


def _shared_start(lists: Sequence[list[str]]) -> list[str]:
    return [first for first, *_ in takewhile(lambda each: len(set(each)) == 1, zip(*lists, strict=False))]
