"""Which rules apply to which files, by the flags and the nearest settings."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pwlint.api import Rule
from pwlint.declarations import UNFINISHED_EXPECTS, VERBS, Declarations, DeclaredSchedule, parse_callee
from pwlint.engine import plugins
from pwlint.engine.findings import Cause
from pwlint.engine.registry import load_rules, no_such_rule, rule_groups
from pwlint.engine.rule_options import with_options
from pwlint.options import Options, UsageError, WhatIf
from pwlint.report import Severity
from pwlint.settings.finder import SettingsFinder
from pwlint.settings.model import Names, Selection, Settings
from pwlint.settings.patterns import Pattern
from pwlint.settings.requirements import refuse_missing_plugins
from pwlint.settings.trust import refuse_untrusted
from pwlint.settings.values import Value
from pwlint.workspace.paths import absolute, parent


class Policy(Struct, frozen=True):
    """What one settings file and the flags ask for, with families spelt out as rules.

    `python_only` are the selected rules that nobody named, and that are on by default only for Python.
    """

    settings: Settings
    selected: set[str]
    python_only: set[str]
    ignores: list[tuple[Pattern, set[str]]]
    severities: dict[str, Severity]
    rules: dict[str, Rule]
    """Every rule, with the options that the settings give it."""

    def runs(self, rule: Rule, file: str) -> bool:
        """A rule runs once for each set of options, and each run speaks for the files that have that set."""
        return self.selects(rule.name, file) and self.rules[rule.name] is rule

    def selects(self, rule: str, file: str) -> bool:
        return rule in self.selected and (rule not in self.python_only or file.endswith(".py"))

    def reports(self, rule: str, file: str) -> bool:
        return self.selects(rule, file) and not any(
            rule in rules and pattern.matches(file) for pattern, rules in self.ignores
        )

    def severity(self, cause: Cause) -> Severity:
        chosen = self.severities.get(cause.rule.name, cause.severity)
        return "warning" if cause.finding.is_latent and chosen == "error" else chosen


class Rulebook:
    """Loads the settings and plugins that govern `folders`. `rules` holds every rule, selected or not."""

    def __init__(
        self,
        options: Options,
        finder: SettingsFinder,
        folders: Iterable[str],
        *,
        may_have_installed: bool = True,
    ) -> None:
        self._options = options
        self._may_have_installed = may_have_installed
        self._finder = finder
        self.folders = sorted(folders)
        self._settings = list(dict.fromkeys(map(finder.for_folder, self.folders)))
        self.rules = dict(load_rules())
        self._local: dict[str, plugins.LocalPlugin] = {}
        self._configured: list[Rule] = []
        self._skipped: list[Settings] = []
        self._load_plugins()
        self._groups = rule_groups(self.rules)
        self._policies = {settings: self._policy(settings) for settings in self._settings}
        policies = self._policies.values()
        chosen = (policy.rules[name] for name in self.rules for policy in policies if name in policy.selected)
        self.selected = list({id(rule): rule for rule in chosen}.values())
        self.selected_from_plugins = [rule for rule in self.selected if rule.name not in load_rules()]

    def _load_plugins(self) -> None:
        options = self._options
        if not options.use_plugins or (options.skips_untrusted_plugins and not options.is_trusted):
            self._skipped = [each for each in self._settings if each.plugins]
        for settings in () if options.is_trusted else self._settings:
            refuse_untrusted(
                settings, options.writing_keys if self._skipped else ("plugins", *options.writing_keys)
            )
        if options.use_plugins:
            refuse_missing_plugins(plugin for found in self._settings for plugin in found.required_plugins)
            if self._may_have_installed:
                plugins.add_installed(self.rules)
            local = () if self._skipped else (path for each in self._settings for path in each.plugins)
            for path in dict.fromkeys((*options.plugins, *local)):
                self._local[path] = plugins.add_local(self.rules, path, options.cwd)

    @property
    def knows_every_rule(self) -> bool:
        return self._options.use_plugins and not self._skipped

    @property
    def notes_on_plugins(self) -> list[str]:
        reason = "the workspace is not trusted" if self._options.use_plugins else "`--no-plugins` was given"
        origins = dict.fromkeys(each.origins["plugins"] for each in self._skipped)
        if not self._options.use_plugins:
            requiring = (settings for settings in self._settings if settings.required_plugins)
            origins |= dict.fromkeys(settings.origins["required-plugins"] for settings in requiring)
        return [f"{origin} was skipped, since {reason}; those rules did not run." for origin in origins]

    @property
    def notes(self) -> list[str]:
        return [*self._finder.notes, *self.notes_on_plugins]

    @property
    def files(self) -> set[str]:
        """The settings, plugins and baselines in use."""
        used = [(*each.files, *each.plugins, each.baseline) for each in self._settings]
        used.append((*self._plugin_files([*self._options.plugins, *self._local]), self._options.baseline))
        return {path for paths in used for path in paths if path}

    def _plugin_files(self, paths: Iterable[str]) -> set[str]:
        """These plugins, and what those that were run have imported from beside them."""
        return {
            file for path in paths for file in (self._local[path].files if path in self._local else [path])
        }

    def governed_by(self, paths: Iterable[str]) -> set[str]:
        """The folders whose findings depend on one of these files, as settings, a plugin or a baseline."""
        named, top = set(paths), self.folders[0]
        governed = {top} if self._options.baseline in named else set()
        for each in self._settings:
            if not named.isdisjoint(
                (
                    *map(absolute, map(os.path.realpath, each.files)),
                    *self._plugin_files(each.plugins),
                    each.baseline,
                )
            ):
                governed.add(top if self._options.config else parent(each.path))
        return governed

    def refuse_empty_selection(self, files: Collection[str]) -> None:
        """A run with no rule would pass whatever the `files` hold."""
        options, advice = self._options, "`pwlint rule` lists the rules, and `exclude` leaves out a folder"
        for settings, policy in self._policies.items():
            if not (policy.selected or options.select or self._chosen(settings.selections)):
                keys = "`select` and `ignore` leave" if "ignore" in settings.origins else "`select` leaves"
                shown = posixpath.relpath(settings.path, options.cwd)
                raise UsageError(f"{shown}: {keys} no rule to run; {advice}")
        if not self.selected:
            raise UsageError(f"`--select` and `--ignore` leave no rule to run; {advice}")
        if not any(self.policy(file).reports(rule.name, file) for file in files for rule in self.selected):
            for file in sorted(files):
                if origin := self.policy(file).settings.origins.get("per-file-ignores"):
                    raise UsageError(f"{origin} leaves no rule to run on any file")

    def policy(self, file: str) -> Policy:
        """A file from outside the project follows the settings at the project's top."""
        settings = self._finder.for_folder(parent(file)) if file else self._settings[0]
        return self._policies.get(settings, self._policies[self._settings[0]])

    def baseline(self, file: str) -> str | None:
        options = self._options
        return (options.baseline or self.policy(file).settings.baseline) if options.use_baseline else None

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
            declarations=self._declarations(options.declarations, found),
        )

    def _declarations(self, given: Declarations, found: Sequence[Settings]) -> Declarations:
        unique = {*given.unique, *(callee for each in found for callee in each.unique_functions)}
        declared = (access for settings in found for verb in VERBS for access in getattr(settings, verb))
        served = list(self.rules.values()) if self._options.serves_every_rule else self.selected
        watched = {*given.watched, *(parse_callee(call) for rule in served for call in rule.watches)}
        schedules: dict[str, DeclaredSchedule] = {}
        for settings in found:
            for schedule in settings.schedule:
                is_nearest = self._finder.for_folder(parent(schedule.config)) is settings
                if is_nearest or schedule.config not in schedules:
                    schedules[schedule.config] = schedule
        schedules |= {schedule.config: schedule for schedule in given.schedules}
        everywhere = {
            name for policy in self._policies.values() for name in policy.selected - policy.python_only
        }
        # Only the built-in default rules are known to lose nothing by the quick survey.
        thorough = {
            rule.name
            for rule in self.selected
            if rule.surveys
            and (not rule.is_default or rule in self.selected_from_plugins)
            and (rule.name in everywhere or {*rule.surveys} != {UNFINISHED_EXPECTS})
        }
        return Declarations(
            unique=tuple(sorted(unique)),
            accesses=tuple(dict.fromkeys((*given.accesses, *declared))),
            schedules=tuple(schedules.values()),
            watched=tuple(sorted(watched)),
            surveyed=tuple(sorted({name for rule in served for name in rule.surveys})),
            is_thorough=self._options.serves_every_rule or bool(thorough),
        )

    def _policy(self, settings: Settings) -> Policy:
        options = self._options
        select = Names(options.select) if options.select else None
        flags = Selection(select, Names(options.extend_select), Names(options.ignore))
        steps = (*settings.selections, flags)
        selected = self._chosen(steps)
        for path in self._local.keys() - {*options.plugins, *settings.plugins}:
            selected = selected - self._local[path].rules
        # A rule's own severity wins over its family's.
        widest_first = sorted(settings.severity, key=lambda pair: pair[0].names[0] in self.rules)
        return Policy(
            settings,
            selected,
            selected - self._chosen(steps, outside_python=True),
            [(pattern, self._members(names)) for pattern, names in settings.per_file_ignores],
            {rule: severity for names, severity in widest_first for rule in self._members(names)},
            self.rules | self._rules_with_options(settings),
        )

    def _rules_with_options(self, settings: Settings) -> dict[str, Rule]:
        tables: dict[str, list[Value]] = {}
        for name, table in settings.rule_options:
            if name in self.rules:
                tables.setdefault(name, []).append(table)
            elif self.knows_every_rule:
                raise UsageError(f"{table.origin}: {no_such_rule(name, self.rules)}")
        return {name: self._shared(with_options(self.rules[name], given)) for name, given in tables.items()}

    def _shared(self, rule: Rule) -> Rule:
        """Settings files that give a rule the same options share one run of it."""
        self._configured.append(rule)
        alike = (self.rules[rule.name], *self._configured)
        return next(other for other in alike if (other.name, other.options) == (rule.name, rule.options))

    def _chosen(self, steps: Iterable[Selection], *, outside_python: bool = False) -> set[str]:
        defaults = {
            name for name in self._groups["default"] if self.rules[name].is_default or not outside_python
        }

        def members(names: Names) -> set[str]:
            others = Names(tuple(name for name in names.names if name != "default"), names.origin)
            return self._members(others) | (defaults if "default" in names.names else set())

        selected = defaults
        for step in steps:
            selected = members(step.select) if step.select else selected
            selected = (selected | members(step.extend_select)) - members(step.ignore)
        return selected

    def _members(self, names: Names) -> set[str]:
        for name in names.names:
            # Without its plugins, a settings file may well name rules that are not there.
            if name not in self._groups and (self.knows_every_rule or not names.origin):
                complaint = no_such_rule(name, self._groups)
                raise UsageError(f"{names.origin}: {complaint}" if names.origin else complaint)
        return {member for name in names.names for member in self._groups.get(name, ())}


def rulebook_of_folder(options: Options) -> Rulebook:
    return Rulebook(options, SettingsFinder(options), [options.cwd])
