"""The audit as a comment on a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from pwlint.audit import wording
from pwlint.audit.document import Audit, LayerSummary, Row
from pwlint.audit.surfaces import VERDICTS
from pwlint.audit.wording import VERDICT_WORDS, rest
from pwlint.output.markdown_text import code_span, sentence

# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000
_LENGTHS_TRIED = (40, 20, 10, 5, 2, 1)
_MOST_STEPS = 10
_MOST_GAPS = 3


def markdown_lines(audit: Audit) -> list[str]:
    """As much of each list as lets the whole fit in one comment."""
    for most in _LENGTHS_TRIED:
        lines = list(_lines(audit, most))
        if sum(map(len, lines)) + len(lines) <= _LONGEST_COMMENT:
            break
    return lines


def _lines(audit: Audit, most: int) -> Iterator[str]:
    yield from ("## pwlint audit", "")
    yield from _answer(audit, most)
    yield from ("### What the tests share", "", sentence(wording.closing_line(audit)), "")
    for summary, names in wording.parallelisms(audit):
        yield f"- Checked for **{sentence(summary)}**: {sentence(names)}"
    yield from ("", f"| Layer | Verdict | {' | '.join(map(str.capitalize, VERDICT_WORDS.values()))} |")
    yield "|---|---|" + "--:|" * len(VERDICTS)
    for layer in audit.layers:
        verdict = wording.layer_verdict(layer.verdict)
        counts = " | ".join(str(layer.counts[each] or "") for each in VERDICTS)
        yield f"| {layer.title} | {f'**{verdict}**' if verdict == 'hot' else verdict} | {counts} |"
    for heading, rows in wording.changes(audit):
        yield from ("", f"### {sentence(heading)}", "")
        yield from (
            f"- {_title(row)}; {sentence(wording.change_of(audit.launches, row))}" for row in rows[:most]
        )
        yield from rest(rows, most)
    for text in wording.hot_already(audit):
        yield from ("", sentence(text))
    for layer in audit.layers:
        yield from _layer(audit, layer, most)
    remarks = wording.remarks(audit)
    yield from ("", *(f"- {code_span(remark)}" for remark in remarks[:most]), *rest(remarks, most))


def _answer(audit: Audit, most: int) -> Iterator[str]:
    gaps, steps = audit.answer.gaps, min(most, _MOST_STEPS)
    yield " ".join([f"**{sentence(audit.answer.text)}**", *wording.one_worker_hint(audit)])
    if audit.plan:
        yield from ("", "### The plan", "", f"{wording.today(audit)}.", "")
    for number, step in enumerate(audit.plan[:steps], 1):
        where = f" At {wording.places_of(step)}." if step.places else ""
        rest_of_line = sentence(f"{wording.gain(audit, step)}.{where} {step.remedy}")
        yield f"{number}. **{sentence(step.title)}**: {rest_of_line}"
    for text in wording.later_steps(audit, steps):
        yield from ("", f"And {text}.")
    for text in wording.patch_hint(audit):
        yield from ("", sentence(text))
    if gaps:
        yield from ("", f"### {wording.gaps_heading(audit)}", "")
    yield from (f"- {sentence(wording.gap_line(gap))}" for gap in gaps[:_MOST_GAPS])
    yield from (*rest(gaps, _MOST_GAPS), "")


def _title(row: Row) -> str:
    place = wording.lead_place(row)
    return f"{code_span(row.name)} ({wording.kind_of(row)})" + (
        f" at {code_span(str(place))}" if place else ""
    )


def _layer(audit: Audit, layer: LayerSummary, most: int) -> Iterator[str]:
    yield from (
        "",
        "<details>",
        f"<summary>{layer.title}: {wording.layer_verdict(layer.verdict)}</summary>",
        "",
    )
    for verdict in VERDICTS[:2]:
        rows = audit.rows(layer.id, verdict)
        for row in rows[:most]:
            yield f"- **{verdict.capitalize()}:** {_title(row)}. {sentence(row.reason)}"
            yield from (f"  - {label}: {sentence(text)}" for label, text in wording.facts(audit, row))
        yield from rest(rows, most)
    for verdict in VERDICTS[2:]:
        for (reason, question), rows in wording.by_reason(audit.rows(layer.id, verdict)).items():
            asked = f" Ask: {question}" if question else ""
            yield f"- **{VERDICT_WORDS[verdict].capitalize()}:** {sentence(reason + asked)}"
            yield from (*(f"  - {_title(row)}" for row in rows[:most]), *rest(rows, most, "  "))
    yield from (f"- **Ask:** {layer.question}", "", "</details>")
