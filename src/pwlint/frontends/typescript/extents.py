"""How far a call reaches."""

from __future__ import annotations

from collections.abc import Iterable

from pwlint.frontends.typescript.grammar import parse
from pwlint.source import Site


def whole_calls(path: str, source: bytes, heads: Iterable[Site]) -> list[Site]:
    """Each call with all its arguments, from a site that stops before its callback."""
    root = parse("typescript" if path.endswith((".ts", ".mts", ".cts")) else "tsx", source)
    calls = []
    for head in heads:
        node = root.descendant_for_byte_range(head.start, head.end)
        is_call = node is not None and node.type == "call_expression"
        calls.append(Site(path, head.start, node.end_byte) if node and is_call else head)
    return calls
