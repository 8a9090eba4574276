"""Why a line is reported, or why not."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

from pwlint.audit.project import AuditedProject
from pwlint.audit.wording import code
from pwlint.engine.findings import Cause, most_specific, run_rule
from pwlint.engine.outcome import conclude
from pwlint.engine.remedies import caret_of
from pwlint.report import ReportedFinding
from pwlint.source import Site


def findings_at(
    project: AuditedProject, is_here: Callable[[Site], bool], reached: Container[Site]
) -> Iterator[str]:
    """What any rule finds here, whether it is selected or not, and what became of it.

    A latent finding names no callers, so it counts if it is at a place that the line has `reached`.
    """
    checked = project.checked
    causes = [cause for rule in checked.rules.values() for cause in run_rule(rule, project.asked.suite)[0]]
    # The findings on comments come from the engine, and not from a rule's check.
    made_by_rules = {(cause.rule.name, cause.finding.site) for cause in causes}
    shown = conclude([checked], project.options).report.findings
    made = {(instance.finding.rule, instance.site): instance.finding for instance in checked.instances}
    for (rule, site), reported in made.items():
        if (rule, site) not in made_by_rules and is_here(site) and reported in shown:
            yield from _reported(reported, "")
    for cause in causes:
        finding = cause.finding
        is_below = finding.is_latent and finding.site in reached
        if not is_below and not any(map(is_here, (finding.site, *cause.related))):
            # A finding on a name points at the text of the name, which may stand far from its call.
            caret = caret_of(project.sources, finding)
            if not caret or not is_here(caret.site):
                continue
        place = project.reporting.place(finding.site, "")
        at = "" if is_here(finding.site) else f" at {code(f'{place.path}:{place.line}')}"
        made_of_it = made.get((cause.rule.name, finding.site))
        if made_of_it and made_of_it in shown:
            yield from _reported(made_of_it, at)
        else:
            why = "the baseline accepts it" if made_of_it else _why_hidden(project, cause, causes)
            yield f"Not reported{at} as {cause.rule.name}, because {why}: {finding.message}"


def _reported(finding: ReportedFinding, at: str) -> Iterator[str]:
    yield f"Reported{at} as {finding.severity}[{finding.rule}]: {finding.message}"
    yield f"  hint: {finding.hint}"


def _why_hidden(project: AuditedProject, cause: Cause, causes: list[Cause]) -> str:
    coverage, file = project.checked.coverage, cause.finding.site.file
    policy = coverage.rulebook.policy(file)
    selected = [other for other in causes if policy.selects(other.rule.name, file)]
    if not policy.selects(cause.rule.name, file):
        return f"the rule is off (`--extend-select {cause.rule.name}` turns it on)"
    if not coverage.reports(cause.rule.name, file):
        return "the settings exclude the file, or ignore the rule in it"
    if not any(kept is cause for kept in most_specific(selected)):
        return "a more specific rule speaks for it"
    if cause.finding.is_latent and not coverage.is_strict(file):
        return "it takes more workers or projects, or more tests that run this code (`--strict` reports it)"
    return "a disable comment silences it"
