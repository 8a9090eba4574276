"""Comments, and how far a definition reaches."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pwlint.frontends.python.grammar import parse
from pwlint.source import Site


def comments_with(word: bytes, path: str, source: bytes) -> list[tuple[Site, str]]:
    """Each comment that holds `word`, with its text. Another tool's `# ...` on the same line is left out."""
    root, found = parse(source), {}
    for match in re.finditer(rb"#[ \t]*(%s(?:(?!\s#)[^\r\n])*)" % re.escape(word), source):
        node = root.descendant_for_byte_range(*match.span(1))
        if node is not None and node.type == "comment":
            text = match[1].rstrip()
            found[Site(path, match.start(), match.start(1) + len(text))] = text.decode()
    return list(found.items())


def definitions(path: str, source: bytes, heads: Iterable[Site]) -> dict[Site, str]:
    """The function or class at each head, with its decorators and body, and its name."""
    root, found = parse(source), {}
    for head in heads:
        node = root.descendant_for_byte_range(head.start, head.start + 1) if head.end else None
        node = node and node.parent
        if node is not None and (name := node.child_by_field_name("name")) is not None:
            whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
            found[Site(path, *whole.byte_range)] = source[name.start_byte : name.end_byte].decode()
    return found
