"""The expressions of GitHub Actions. What only a run can tell stays text with a marker in it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from pwlint.summary.pipelines import is_settled, marker, may_vary

_TOKEN = re.compile(r"\s*('(?:[^']|'')*'|-?\d+(?:\.\d+)?|[A-Za-z_*][\w-]*|&&|\|\||[=!<>]=|[()\[\].,!<>])")
_EMBEDDED = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))
_LONGEST = 400
_LONGEST_TEXT = 100_000
STATUS_FUNCTION = re.compile(r"(?i)\b(?:always|cancelled|failure|success)\s*\(")


class Open(dict[str, Any]):
    """A context that may have more members. They are the same in every job unless it `varies`."""

    def __init__(self, name: str, known: Mapping[str, Any] | None = None, *, varies: bool = True) -> None:
        super().__init__(known or {})
        self.name = name
        self.varies = varies

    def __missing__(self, key: str) -> str:
        return marker(f"{self.name}.{key}", varies=self.varies)


def is_unknown(value: Any) -> bool:
    return isinstance(value, str) and not is_settled(value)


def truth(value: Any) -> bool | None:
    return None if is_unknown(value) else isinstance(value, (dict, list)) or bool(value)


def as_text(value: Any) -> str:
    if isinstance(value, (dict, list)):
        return marker(json.dumps(value)[:200])
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def _unknown(name: str, *parts: Any) -> str:
    texts = [as_text(part) for part in parts]
    return marker(" ".join([name, *texts]), varies=any(map(may_vary, texts)))


def evaluate(expression: str, contexts: Mapping[str, Any]) -> Any:
    """`contexts` may also give the values of the status functions."""
    tokens = _TOKEN.findall(expression)
    try:
        if len(tokens) > _LONGEST or _TOKEN.sub("", expression).strip():
            raise ValueError(expression)
        reader = _Reader(tokens, contexts)
        value = reader.operation(0)
        reader.expect("")
    except (ValueError, IndexError, TypeError, KeyError, RecursionError):
        return marker(expression[:80])
    return value


def expand(text: str, contexts: Mapping[str, Any]) -> Any:
    """A text that is one expression keeps the type of its value."""
    # An opening with no end would be followed to the end of the text, once for each.
    closed = text.rfind("}}") + 2 if "}}" in text else 0
    found = _EMBEDDED.match(text.strip())
    if found and found.end() == len(text.strip()):
        return evaluate(found[1], contexts)
    expanded = _EMBEDDED.sub(lambda each: as_text(evaluate(each[1], contexts)), text[:closed])
    return (expanded + text[closed:])[:_LONGEST_TEXT]


class _Reader:
    def __init__(self, tokens: list[str], contexts: Mapping[str, Any]) -> None:
        self._tokens = ["", *reversed(tokens)]
        self._contexts = contexts

    def expect(self, token: str) -> None:
        if self._tokens.pop() != token:
            raise ValueError(token)

    def operation(self, level: int) -> Any:
        if level == len(_LEVELS):
            return self._operand()
        left = self.operation(level + 1)
        while self._tokens[-1] in _LEVELS[level]:
            left = _combine(self._tokens.pop(), left, self.operation(level + 1))
        return left

    def _operand(self) -> Any:
        token = self._tokens.pop()
        if token == "!":
            value = self._operand()
            return _unknown("not", value) if is_unknown(value) else not truth(value)
        value = self._atom(token)
        while self._tokens[-1] in (".", "["):
            is_dot = self._tokens.pop() == "."
            key = self._tokens.pop() if is_dot else self.operation(0)
            if not is_dot:
                self.expect("]")
            value = _member(value, key)
        return value

    def _atom(self, token: str) -> Any:
        if token == "(":
            value = self.operation(0)
            self.expect(")")
            return value
        if token[0] == "'":
            return token[1:-1].replace("''", "'")
        if token in ("true", "false", "null") or (token[-1].isdigit() and not token[0].isalpha()):
            return json.loads(token)
        if self._tokens[-1] != "(":
            return self._contexts[token] if token in self._contexts else Open(token)
        args = []
        while self._tokens.pop() != ")":
            if self._tokens[-1] != ")":
                args.append(self.operation(0))
        name = token.lower()
        return self._contexts[name] if name in self._contexts else _function(name, args)


def _member(owner: Any, key: Any) -> Any:
    if (
        is_unknown(owner)
        or is_unknown(key)
        or (key == "*" and not (isinstance(owner, Open) and key in owner))
    ):
        return _unknown("", owner, key)
    if isinstance(owner, dict):
        same = next((each for each in owner if each.lower() == str(key).lower()), str(key))
        return owner[same] if same in owner or isinstance(owner, Open) else None
    return owner[key] if isinstance(owner, list) and isinstance(key, int) and key < len(owner) else None


def _comparable(value: Any) -> Any:
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return float("nan")


def _combine(operator: str, left: Any, right: Any) -> Any:
    if operator in ("&&", "||"):
        decisive = operator == "||"
        if truth(left) is not None:
            return left if truth(left) is decisive else right
        if isinstance(right, bool):
            return right if right is decisive else left
    if is_unknown(left) or is_unknown(right):
        return _unknown({"==": "is", "!=": "isnt", "&&": "and", "||": "or"}.get(operator, "vs"), left, right)
    are_texts = isinstance(left, str) and isinstance(right, str)
    a, b = (left.lower(), right.lower()) if are_texts else (_comparable(left), _comparable(right))
    return {"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[operator]


def _function(name: str, args: list[Any]) -> Any:
    if name == "format":
        return re.sub(
            r"\{(\d+)\}|\{\{|\}\}",
            lambda found: as_text(args[int(found[1]) + 1]) if found[1] else found[0][0],
            args[0],
        )[:_LONGEST_TEXT]
    if any(map(is_unknown, args)):
        return _unknown(name, *args)
    texts = [as_text(arg).lower() for arg in args]
    match name:
        case "fromjson":
            return msgspec.json.decode(as_text(args[0]))
        case "contains":
            return texts[1] in (
                [as_text(item).lower() for item in args[0]] if isinstance(args[0], list) else texts[0]
            )
        case "startswith":
            return texts[0].startswith(texts[1])
        case "endswith":
            return texts[0].endswith(texts[1])
        case "join" if isinstance(args[0], list):
            return as_text(args[1] if args[1:] else ",").join(map(as_text, args[0]))
    return marker(" ".join([name, *texts]))
