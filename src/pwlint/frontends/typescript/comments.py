"""The comments of a file, as opposed to text in strings that looks like one."""

from __future__ import annotations

import re

from pwlint.frontends.typescript.grammar import parse
from pwlint.source import Site

_DECORATION = re.compile(r"\A/[/*]+|\*+/\Z|^[ \t]*\*(?!/)", re.MULTILINE)


def comments_with(word: bytes, path: str, source: bytes) -> list[tuple[Site, str]]:
    """Each comment that holds `word`, with its text inside the comment marks."""
    root = parse("typescript" if path.endswith((".ts", ".mts", ".cts")) else "tsx", source)
    found = {}
    for match in re.finditer(re.escape(word), source):
        node = root.descendant_for_byte_range(*match.span())
        if node is not None and node.type == "comment":
            text = source[node.start_byte : node.end_byte].rstrip()
            site = Site(path, node.start_byte, node.start_byte + len(text))
            found[site] = _DECORATION.sub("", text.decode()).strip()
    return list(found.items())
