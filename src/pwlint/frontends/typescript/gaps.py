"""Valid code that the grammar rejects, respelled byte for byte so that it parses and offsets hold.

Only the parser sees the respelling. Names and literals are always read from the original.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pwlint.frontends.typescript.grammar import Dialect, parse

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPORT_CALL = rb"""import\s*\(\s*['"][^'"\n]*['"]\s*\)"""
_TEXT_KINDS = {"comment", "jsx_text", "regex_pattern", "string_fragment"}

# Each pattern's first group is overwritten: with the given word, then with the filler.
_RESPELLINGS = [
    (re.compile(pattern), word, filler)
    for pattern, word, filler in (
        (rb"\bexport\s+(type)\s*\*", b"", b" "),
        (rb"""\bfrom\s*['"][^'"\n]*['"][ \t]*((?:with|assert)\s*\{[^{}]*\})""", b"", b" "),
        (rb"\bimport\s+(defer)\s*\*", b"", b" "),
        (
            rb"[<,]\s*((?:in\s+out|in|out)\s)\s*(?!(?:as|in|of|instanceof|satisfies)\b)[\w$]+\s*(?:[,>=]|extends\b)",
            b"",
            b" ",
        ),
        (rb"\btypeof\s+(" + _IMPORT_CALL + rb")", b"", b"_"),
        (rb"\b(" + _IMPORT_CALL + rb")(?:\.[\w$]+)+(?![\w$.]|\s*\()", b"", b"_"),
        (rb"\bfor\s*(?:await\s*)?\(\s*((?:await\s+)?using)\s+[\w$]+\s+of\b", b"const", b" "),
    )
]


def mask_import_types(source: bytes) -> bytes:
    """Turns each `import("m")` into a name, which the grammar accepts anywhere in a type."""
    return re.sub(_IMPORT_CALL, lambda call: b"_" * len(call[0]), source)


def bridge_gaps(dialect: Dialect, source: bytes, root: Node) -> bytes:
    respelled = bytearray(source)
    for start, end, word, filler in _respellings(dialect, source, root):
        respelled[start:end] = word.ljust(end - start, filler)
    return bytes(respelled)


def _respellings(dialect: Dialect, source: bytes, root: Node) -> Iterator[tuple[int, int, bytes, bytes]]:
    for pattern, word, filler in _RESPELLINGS:
        for match in pattern.finditer(source):
            if not _is_text(root, match.start(1)):
                yield *match.span(1), word, filler
    if dialect == "tsx" and b"&" in source:
        # `|` parses wherever `&` does, and in JSX too, so this tree shows which ampersands are text.
        probe = parse(dialect, source.replace(b"&", b"|"))
        for match in re.finditer(b"&", source):
            if _is_text(probe, match.start()):
                yield *match.span(), b"", b"|"


def _is_text(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type in _TEXT_KINDS
