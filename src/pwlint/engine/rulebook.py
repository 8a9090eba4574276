"""Which rules apply to which files, by the flags and the nearest settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pwlint.api import Rule
from pwlint.engine import plugins
from pwlint.engine.findings import Cause
from pwlint.engine.registry import load_rules, no_such_rule, rule_groups
from pwlint.knowledge import DeclaredSchedule, Knowledge, parse_callee
from pwlint.options import Options, UsageError, WhatIf
from pwlint.report import Severity
from pwlint.settings.finder import SettingsFinder
from pwlint.settings.model import Names, Selection, Settings
from pwlint.settings.patterns import Pattern
from pwlint.workspace.paths import parent


@dataclass(frozen=True)
class Policy:
    """What one settings file and the flags ask for, with families spelt out as rules."""

    settings: Settings
    selected: set[str]
    ignores: list[tuple[Pattern, set[str]]]
    severities: dict[str, Severity]

    def reports(self, rule: str, file: str) -> bool:
        return rule in self.selected and not any(
            rule in rules and pattern.matches(file) for pattern, rules in self.ignores
        )

    def severity(self, cause: Cause) -> Severity:
        chosen = self.severities.get(cause.rule.name, cause.severity)
        return "warning" if cause.finding.is_latent and chosen == "error" else chosen


class Rulebook:
    """Loads the settings and plugins that govern `folders`. `rules` holds every rule, selected or not."""

    def __init__(self, options: Options, finder: SettingsFinder, folders: Iterable[str]) -> None:
        self._options = options
        self._finder = finder
        self.folders = sorted(folders)
        self._settings = list(dict.fromkeys(map(finder.for_folder, self.folders)))
        self.rules = dict(load_rules())
        self._local: dict[str, set[str]] = {}
        if options.use_plugins:
            plugins.add_installed(self.rules)
            named = (*options.plugins, *(path for each in self._settings for path in each.plugins))
            for path in dict.fromkeys(named):
                self._local[path] = plugins.add_local(self.rules, path, options.cwd)
        self._groups = rule_groups(self.rules)
        self._policies = {settings: self._policy(settings) for settings in self._settings}
        chosen = {name for policy in self._policies.values() for name in policy.selected}
        self.selected = [rule for name, rule in self.rules.items() if name in chosen]

    def policy(self, file: str) -> Policy:
        """A file from outside the project follows the settings at the project's top."""
        settings = self._finder.for_folder(parent(file)) if file else self._settings[0]
        return self._policies.get(settings, self._policies[self._settings[0]])

    def analysis_options(self) -> Options:
        """The flags, completed from the settings. Declarations count wherever in the project they are."""
        options, lead = self._options, self._finder.for_run()
        found = [settings for settings in self._settings if settings.path]
        if not lead.path and len(found) == 1:
            lead = found[0]
        asked = options.what_if
        return replace(
            options,
            what_if=WhatIf(
                asked.workers or lead.workers,
                asked.shards or lead.shards,
                lead.retries if asked.retries is None else asked.retries,
                asked.fully_parallel or lead.fully_parallel,
            ),
            playwright_configs=options.playwright_configs or lead.playwright_config,
            knowledge=self._knowledge(options.knowledge, found),
        )

    def _knowledge(self, given: Knowledge, found: Sequence[Settings]) -> Knowledge:
        unique = {*given.unique, *(callee for each in found for callee in each.unique_functions)}
        creators = (*given.creators, *(creator for each in found for creator in each.creates))
        watched = {*given.watched, *(parse_callee(call) for rule in self.selected for call in rule.watches)}
        schedules: dict[str, DeclaredSchedule] = {}
        for settings in found:
            for schedule in settings.schedule:
                is_nearest = self._finder.for_folder(parent(schedule.config)) is settings
                if is_nearest or schedule.config not in schedules:
                    schedules[schedule.config] = schedule
        schedules |= {schedule.config: schedule for schedule in given.schedules}
        return Knowledge(
            unique=tuple(sorted(unique)),
            creators=tuple(dict.fromkeys(creators)),
            schedules=tuple(schedules.values()),
            watched=tuple(sorted(watched)),
            surveyed=tuple(sorted({name for rule in self.selected for name in rule.surveys})),
            is_thorough=any(rule.surveys and not rule.is_default for rule in self.selected),
        )

    def _policy(self, settings: Settings) -> Policy:
        options = self._options
        select = Names(options.select) if options.select else None
        flags = Selection(select, Names(options.extend_select), Names(options.ignore))
        selected = self._groups["default"]
        for step in (*settings.selections, flags):
            selected = self._members(step.select) if step.select else selected
            selected = (selected | self._members(step.extend_select)) - self._members(step.ignore)
        for path in self._local.keys() - {*options.plugins, *settings.plugins}:
            selected = selected - self._local[path]
        # A rule's own severity wins over its family's.
        widest_first = sorted(settings.severity, key=lambda pair: pair[0].names[0] in self.rules)
        return Policy(
            settings,
            selected,
            [(pattern, self._members(names)) for pattern, names in settings.per_file_ignores],
            {rule: severity for names, severity in widest_first for rule in self._members(names)},
        )

    def _members(self, names: Names) -> set[str]:
        for name in names.names:
            # Without its plugins, a settings file may well name rules that are not there.
            if name not in self._groups and (self._options.use_plugins or not names.origin):
                complaint = no_such_rule(name, self._groups)
                raise UsageError(f"{names.origin}: {complaint}" if names.origin else complaint)
        return {member for name in names.names for member in self._groups.get(name, ())}


def rules_for_folder(options: Options) -> dict[str, Rule]:
    """Every rule that can be selected in the working folder."""
    return Rulebook(options, SettingsFinder(options), [options.cwd]).rules
