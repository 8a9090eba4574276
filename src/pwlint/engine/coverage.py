"""What a run was asked about, and what it was able to check."""

from __future__ import annotations

from dataclasses import dataclass, field

from pwlint.engine.rulebook import Rulebook
from pwlint.options import Options
from pwlint.workspace.paths import ancestors


@dataclass
class Coverage:
    """`unread` are the files whose findings may be missing, and `crashed` the rules.

    `unsure` are the rules whose findings in any file may depend on what could not be read.
    """

    options: Options
    rulebook: Rulebook
    unread: set[str] = field(default_factory=set)
    crashed: set[str] = field(default_factory=set)
    unsure: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._named = set(self.options.paths or [self.options.cwd])
        # Unsaved settings are not in force, so an open file does not bring in what it governs.
        self._named |= self.rulebook.governed_by(self._named - self.options.overlays.keys())
        self._excluded: dict[str, bool] = {}

    def _naming(self, file: str) -> list[str]:
        return [path for path in ancestors(file) if path in self._named]

    def is_within(self, file: str) -> bool:
        return bool(file) and not self._named.isdisjoint(ancestors(file))

    def is_named(self, file: str) -> bool:
        return self.is_within(file) and not self.is_excluded(file)

    def is_excluded(self, file: str) -> bool:
        """Naming an excluded path overrides the settings, unless they or a flag force them."""
        if file not in self._excluded:
            settings = self.rulebook.policy(file).settings
            may_override = self.options.paths and not (self.options.force_exclude or settings.force_exclude)
            self._excluded[file] = settings.excludes(file) and not (
                may_override and any(map(settings.excludes, self._naming(file)))
            )
        return self._excluded[file]

    def is_strict(self, file: str) -> bool:
        return self.options.strict or self.rulebook.policy(file).settings.strict

    def reports(self, rule: str, file: str) -> bool:
        return self.rulebook.policy(file).reports(rule, file) and not self.is_excluded(file)

    def was_checked(self, rule: str, file: str) -> bool:
        """Whether a finding that is absent is really gone. Another config than the named one may have it."""
        is_whole = not self.options.playwright_configs and rule not in self.crashed
        if not (is_whole and file not in self.unread and self.reports(rule, file)):
            return False
        # A file that only this run leaves out may hold the other side of a collision.
        return not self.options.exclude or self.rulebook.rules[rule].family == "hygiene"

    def speaks_for(self, rule: str, file: str, is_latent: bool) -> bool:
        is_checked = rule not in self.unsure and self.was_checked(rule, file)
        return self.is_named(file) and is_checked and (not is_latent or self.is_strict(file))
