"""Running rules, and leaving one finding per cause."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Sequence
from contextlib import redirect_stdout

from msgspec import Struct, field

from pwlint.api import Finding, Rule, Suite
from pwlint.engine.crashes import crash_of
from pwlint.report import SEVERITIES, Severity
from pwlint.source import Note, Problem, Site


class Cause(Struct, eq=False):
    """All the findings of one rule at one place. `finding` is the gravest, and speaks for them.

    `witnesses` holds the places of each of them, so one set for each address of a collision.
    """

    rule: Rule
    finding: Finding
    related: dict[Site, Note] = field(default_factory=dict)
    launches: dict[str, None] = field(default_factory=dict)
    origins: set[Hashable] = field(default_factory=set)
    witnesses: list[set[Site]] = field(default_factory=list)

    @property
    def sites(self) -> list[Site]:
        """The places that take part in the fault, which a setting does not."""
        return [self.finding.site, *(site for site, note in self.related.items() if not note.is_setting)]

    @property
    def severity(self) -> Severity:
        return "warning" if self.finding.is_latent else self.finding.severity or self.rule.severity


def _gravity(rule: Rule, finding: Finding) -> tuple[bool, int]:
    return finding.is_latent, SEVERITIES.index(finding.severity or rule.severity)


def _merged(rule: Rule, findings: Iterable[Finding]) -> list[Cause]:
    causes: dict[Site, Cause] = {}
    for finding in sorted(findings, key=lambda finding: _gravity(rule, finding)):
        cause = causes.setdefault(finding.site, Cause(rule, finding))
        if finding.is_latent == cause.finding.is_latent:
            for note in finding.related:
                if note.site != finding.site:
                    cause.related.setdefault(note.site, note)
            cause.origins.add(finding.origin)
            cause.witnesses.append({finding.site, *(note.site for note in finding.related if note.is_caller)})
            if finding.launch:
                cause.launches[finding.launch.name] = None
    # A place that takes part in a real fault is not latent as well.
    faulty = {site for cause in causes.values() if not cause.finding.is_latent for site in cause.related}
    return [cause for site, cause in causes.items() if not (cause.finding.is_latent and site in faulty)]


def run_rule(rule: Rule, suite: Suite) -> tuple[list[Cause], list[Problem]]:
    try:
        # What a rule prints must not end up in a report.
        with redirect_stdout(sys.stderr):
            findings = rule.check(suite.limited_to(rule.watches, rule.surveys))
            if findings is None or isinstance(findings, Finding):
                raise TypeError("`check` must `yield` each finding, or return a list of them")
            return _merged(rule, (finding for finding in findings if finding.runner in rule.runners)), []
    except (Exception, SystemExit) as error:
        return [], [crash_of(f"the rule `{rule.name}`", error, rule.check)]


def most_specific(causes: Sequence[Cause], silenced: Sequence[Cause] = ()) -> list[Cause]:
    """A cause that was silenced still replaces the more general ones."""
    replaced = {
        (name, site, is_latent)
        for cause in (*causes, *silenced)
        for site in (cause.finding.site, *cause.finding.covers)
        for name in cause.rule.supersedes
        for is_latent in {True, cause.finding.is_latent}
    }
    reported = {(cause.rule.name, cause.finding.site) for cause in (*causes, *silenced)}
    return [
        each
        for each in causes
        if (each.rule.name, each.finding.site, each.finding.is_latent) not in replaced
        and not any((name, each.finding.site) in reported for name in each.rule.yields_to)
    ]


def one_per_origin(causes: Iterable[Cause]) -> list[Cause]:
    """The first in the source speaks for the others, which become its related places."""
    kept: dict[Hashable, Cause] = {}
    for cause in sorted(causes, key=lambda each: each.finding.site):
        site = cause.finding.site
        origin = frozenset(cause.origins) if cause.origins and None not in cause.origins else site
        first = kept.setdefault((cause.rule.name, cause.severity, cause.finding.is_latent, origin), cause)
        if first is not cause:
            first.related[site] = Note(site, "the same cause shows here")
            for note in cause.related.values():
                if note.site != first.finding.site:
                    first.related.setdefault(note.site, note)
            first.launches |= cause.launches
            first.witnesses += cause.witnesses
    return list(kept.values())
