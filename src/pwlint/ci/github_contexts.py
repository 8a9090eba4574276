"""The contexts in which a GitHub step's expressions are evaluated."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from pwlint.ci.expressions import STATUS_FUNCTION, Open, as_text, evaluate, expand, is_unknown, truth
from pwlint.frontends.yaml import Yaml
from pwlint.summary.pipelines import Gate, Mask


@dataclass
class Place:
    """Where a step stands: its contexts, its defaults, and the calling steps around it."""

    contexts: dict[str, Any]
    defaults: dict[str, Yaml] = field(default_factory=dict)
    gates: tuple[Gate, ...] = ()
    scope: tuple[int, ...] = ()
    mask: Mask | None = None
    is_excused: bool = False

    def value(self, given: Yaml) -> Any:
        return _expanded(given.plain(), self.contexts) if given else None

    def text(self, given: Yaml) -> str:
        return self.expand(given.text or "")

    def expand(self, text: str) -> str:
        return as_text(expand(text, self.contexts))

    def is_on(self, given: Yaml) -> bool:
        return self.text(given).lower() == "true"

    def may_be_on(self, given: Yaml) -> bool:
        return self.text(given).lower() not in ("", "false")

    def with_context(self, name: str, value: Any) -> Place:
        return replace(self, contexts={**self.contexts, name: value})

    def with_env(self, holder: Yaml) -> Place:
        return self.with_variables({name: self.text(value) for name, value in holder["env"].fields.items()})

    def with_variables(self, added: dict[str, str]) -> Place:
        return self.with_context("env", Open("env", {**self.contexts["env"], **added}))

    def with_github(self, **members: str) -> Place:
        return self.with_context(
            "github", Open("github", {**self.contexts["github"], **members}, varies=False)
        )

    def inputs(self, declared: Yaml, given: Yaml) -> dict[str, Any]:
        values = {name: self.value(each["default"]) for name, each in declared.fields.items()}
        return values | {name: self.value(each) for name, each in given.fields.items()}

    def gate(self, holder: Yaml) -> Gate:
        text = re.sub(r"^\$\{\{(.*)\}\}$", r"\1", (holder["if"].text or "true").strip(), flags=re.DOTALL)
        if not STATUS_FUNCTION.search(text):
            text = f"success() && ({text})"

        def verdict(is_green: bool, **more: Any) -> Any:
            status = {"always": True, "cancelled": False, "success": is_green, "failure": not is_green}
            return evaluate(text, {**self.contexts, **status, **more})

        verdicts = [verdict(True), verdict(False)]
        residue = next(filter(is_unknown, verdicts), "")
        if (needs := holder["needs"].texts()) and truth(
            verdict(False, needs=_after_a_failure(needs))
        ) is False:
            verdicts[1] = False
        return Gate(
            truth(verdicts[0]),
            truth(verdicts[1]),
            holder["if"].site if holder["if"] else None,
            residue,
            self.scope,
            holder["uses"].site if holder["uses"] else None,
        )

    def masking(self, holder: Yaml) -> Mask | None:
        given = holder["continue-on-error"]
        return (
            Mask(given.site, "`continue-on-error` ignores the exit code") if self.is_on(given) else self.mask
        )


def _after_a_failure(needs: list[str]) -> Open:
    """The context `needs`, when one of these jobs has failed."""
    only = {name: Open(f"needs.{name}", {"result": "failure"}) for name in needs if len(needs) == 1}
    return Open("needs", {**only, "*": Open("needs", {"result": ["failure", *["success"] * len(needs[1:])]})})


def _expanded(value: Any, contexts: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_expanded(item, contexts) for item in value]
    if isinstance(value, dict):
        return {key: _expanded(item, contexts) for key, item in value.items()}
    return expand(value, contexts) if isinstance(value, str) else value
