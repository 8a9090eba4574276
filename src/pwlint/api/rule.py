"""A rule, and what it reports."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pwlint.api.suite import Suite
from pwlint.fixes.remedies import Address, Remedy
from pwlint.report import Severity
from pwlint.schedule.launches import Launch
from pwlint.schedule.runner import PYTEST
from pwlint.source import Basis, Note, Site


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`site` is the place to change, and `label` is what an excerpt says there.

    Findings of one rule at one site are merged, so a rule may report a cause once per witness.
    A latent finding is safe only by today's circumstances, and is shown under `--strict`.
    `covers` are further places at which it replaces the findings of the rules that its rule supersedes.
    `origin` names a cause that shows at several sites. Findings with one origin are reported as the first.
    `address` moves the caret to the expression that builds it. Baselines still know the finding by `site`.
    `basis` says how the finding is known: a conflict's is the weaker of its two sides.
    """

    site: Site
    message: str
    hint: str
    label: str = ""
    related: Sequence[Note] = ()
    severity: Severity | None = None
    launch: Launch | None = None
    is_latent: bool = False
    fix: Remedy | None = None
    covers: Sequence[Site] = ()
    origin: Hashable = None
    address: Address | None = None
    basis: Basis = "modelled"

    def __post_init__(self) -> None:
        if not isinstance(self.site, Site):
            raise TypeError(
                f"`site` takes a `Site`, such as `call.site`, and not a `{type(self.site).__name__}`"
            )

    @property
    def runner(self) -> str:
        is_pytest = self.launch.runner is PYTEST if self.launch else self.site.is_python
        return "pytest" if is_pytest else "playwright"


class Rule(ABC):
    """The docstring of a subclass is its manual page, in Markdown, and its first line the summary."""

    name: str
    """What `--select`, the settings and disable comments call it, in lower case with hyphens."""
    family: str
    """A second name, which selects it together with other rules."""
    severity: Severity = "warning"
    """`error`, `warning` or `advice`."""
    is_default: bool = True
    """Whether it runs without being selected."""
    is_default_in_python: bool = False
    """Whether a rule that is off by default still runs on Python files, which have no ESLint."""
    runners: Sequence[str] = ("playwright", "pytest")
    """The suites that it judges. A finding in Python code, or under a launch of pytest, is pytest's."""
    supersedes: Sequence[str] = ()
    """The more general rules whose findings at the same place this one replaces."""
    yields_to: Sequence[str] = ()
    """The more specific rules whose findings at the same place replace this one's."""
    eslint_rules: Sequence[str] = ()
    """The ESLint rules for the same fault, whose `eslint-disable` comments silence this one too."""
    surveys: Sequence[str] = ()
    """What it asks of `suite.sites`: callees such as `Page.pause`, or the name of another question."""
    watches: Sequence[str] = ()
    """The calls to record as `Call` effects: `Page.pause`, `fs.rmSync`, `package#name` or a plain `name`."""
    options: Mapping[str, Any] = {}
    """Its options and their defaults. `self.options` has what the settings give under `rule-options`."""

    @abstractmethod
    def check(self, suite: Suite) -> Iterable[Finding]:
        """Is called once for the whole project."""

    @property
    def page(self) -> str:
        return _page_of(type(self).__doc__ or self.name)

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]


@cache
def _page_of(docstring: str) -> str:
    summary, _, rest = docstring.strip().partition("\n")
    return f"{summary}\n{textwrap.dedent(rest)}".strip() + "\n"
