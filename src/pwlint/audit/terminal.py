"""The audit on a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.text import Text

from pwlint.audit import wording
from pwlint.audit.document import Audit, LayerSummary, Row
from pwlint.audit.surfaces import VERDICTS
from pwlint.audit.wording import VERDICT_WORDS
from pwlint.conflicts.resources import Level
from pwlint.output.color import print_styled
from pwlint.output.wording import log_line

_STYLES: dict[Level, str] = {
    "hot": "bold red",
    "warm": "bold yellow",
    "unseen": "magenta",
    "unresolved": "cyan",
    "cold": "blue",
}
_ANSWER_STYLES = {"blocked": "bold red", "unknown": "bold yellow", "clear": "bold green"}
_MOST_STEPS = 10
_MOST_GAPS = 3
_MOST_IN_FULL = 10
_MOST_QUIET = 8
_MOST_REMARKS = 20


def draw_audit(audit: Audit, stream: TextIO, color: str) -> None:
    print_styled(list(_lines(audit)), stream, color)


def _line(*parts: str | tuple[str, str]) -> Text:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((log_line(text), style) for text, style in pairs))


def _lines(audit: Audit) -> Iterator[Text]:
    ways = [
        _line("Checked for ", (summary, "bold"), f": {names}")
        for summary, names in wording.parallelisms(audit)
    ]
    overview = wording.overview(audit)
    yield from _answer(audit)
    yield Text()
    yield from ([_line("Checked for ", (overview, "bold"), " (listed at the end)")] if overview else ways)
    yield Text()
    yield from _summary(audit.layers)
    yield from _legend(audit)
    for heading, rows in wording.changes(audit):
        yield Text()
        yield _line((f"{heading}:", "bold"))
        yield from (_line("  ", *_title(row), f"; {wording.change_of(audit.launches, row)}") for row in rows)
    for sentence in wording.hot_already(audit):
        yield from (Text(), _line(sentence))
    for layer in audit.layers if audit.surfaces else ():
        yield Text()
        yield from _layer(audit, layer)
    yield Text()
    yield from [*ways, Text()] if overview else ()
    remarks = wording.remarks(audit)
    yield from map(_line, remarks[:_MOST_REMARKS])
    if len(remarks) > _MOST_REMARKS:
        yield _line(f"and {len(remarks) - _MOST_REMARKS:,} more, which `--output-format json` lists")
    yield from map(_line, wording.other_count(audit))
    yield _line(wording.closing_line(audit))


def _answer(audit: Audit) -> Iterator[Text]:
    answer = audit.answer
    yield _line((answer.text, _ANSWER_STYLES[answer.verdict]))
    yield from map(_line, wording.one_worker_hint(audit))
    if audit.plan:
        yield from (Text(), _line(("The plan", "bold underline"), f": {wording.today(audit)}."))
    for number, step in enumerate(audit.plan[:_MOST_STEPS], 1):
        yield _line(f"{number:>3}. ", (step.title, "bold"), f": {wording.gain(audit, step)}")
        yield from [_line(("     at " + wording.places_of(step), "dim"))] if step.places else ()
        yield _line(f"     {step.remedy}")
    yield from (_line(f"     and {text}") for text in wording.later_steps(audit, _MOST_STEPS))
    yield from map(_line, wording.patch_hint(audit))
    if answer.gaps:
        yield from (Text(), _line((wording.gaps_heading(audit), "bold underline"), ":"))
    yield from (_line(f"  - {wording.gap_line(gap)}") for gap in answer.gaps[:_MOST_GAPS])
    yield from map(_line, wording.rest(answer.gaps, _MOST_GAPS, "  "))


def _summary(layers: Sequence[LayerSummary]) -> Iterator[Text]:
    width = max(len(layer.title) for layer in layers)
    heads = "".join(f"  {word}" for word in VERDICT_WORDS.values())
    yield _line((f"{'Layer':<{width}}{heads}  Verdict", "bold"))
    for layer in layers:
        counts = "".join(f"  {layer.counts[each] or '-':>{len(VERDICT_WORDS[each])}}" for each in VERDICTS)
        verdict = wording.layer_verdict(layer.verdict)
        yield _line(f"{layer.title:<{width}}{counts}  ", (verdict, _STYLES[layer.verdict]))


def _legend(audit: Audit) -> Iterator[Text]:
    found = [verdict for verdict in VERDICTS if any(layer.counts[verdict] for layer in audit.layers)]
    yield from [Text()] if found else ()
    for verdict in found:
        yield _line((VERDICT_WORDS[verdict], _STYLES[verdict]), (f" = {wording.MEANINGS[verdict]}", "dim"))


def _title(row: Row) -> list[str | tuple[str, str]]:
    place = wording.lead_place(row)
    return [(row.name, "bold"), f" ({wording.kind_of(row)})", (f"  {place}" if place else "", "dim")]


def _badge(verdict: Level) -> tuple[str, str]:
    return f"  {VERDICT_WORDS[verdict]}: ", _STYLES[verdict]


def _layer(audit: Audit, layer: LayerSummary) -> Iterator[Text]:
    yield _line(
        (layer.title, "bold underline"), ": ", (wording.layer_verdict(layer.verdict), _STYLES[layer.verdict])
    )
    for verdict in VERDICTS[:2]:
        rows = audit.rows(layer.id, verdict)
        for row in rows[:_MOST_IN_FULL]:
            yield _line(_badge(verdict), *_title(row))
            yield _line(f"      {row.reason}")
            for label, text in wording.facts(audit, row):
                yield _line((f"      {label:<12} ", "dim"), text)
        yield from _brief(rows[_MOST_IN_FULL:])
    for verdict in VERDICTS[2:]:
        yield from _brief(audit.rows(layer.id, verdict))
    yield _line(("  ask: ", _STYLES["unseen"]), layer.question)


def _brief(rows: Sequence[Row]) -> Iterator[Text]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        held = [f"Held apart: {wording.holds(row.held_by)}."] if row.held_by else []
        steps = (f"{label}: {text}" for label, text in wording.next_step(row))
        groups.setdefault((wording.reason_of(row), *held, *steps), []).append(row)
    for (reason, *more), alike in groups.items():
        shown = alike[:_MOST_QUIET] if alike[0].verdict in ("unresolved", "cold") else alike
        yield _line(_badge(alike[0].verdict), reason)
        yield from (_line(f"      {text}") for text in more)
        yield from (_line("      - ", *_title(row)) for row in shown)
        yield from map(_line, wording.rest(alike, len(shown), "      "))
