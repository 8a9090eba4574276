"""Gets the best tree for a file, and says where its first real syntax error is."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from pwlint.frontends.typescript.gaps import bridge_gaps
from pwlint.frontends.typescript.grammar import Dialect, parse

if TYPE_CHECKING:
    from tree_sitter import Node


class Parsed(NamedTuple):
    root: Node
    error: tuple[int, int] | None


def parse_file(dialect: Dialect, source: bytes) -> Parsed:
    root = parse(dialect, source)
    if root.has_error and (respelled := bridge_gaps(dialect, source, root)) != source:
        root = parse(dialect, respelled)
    return Parsed(root, first_error(root) if root.has_error else None)


def first_error(node: Node) -> tuple[int, int]:
    while (inner := next((child for child in node.children if child.has_error), None)) is not None:
        node = inner
    return node.byte_range
