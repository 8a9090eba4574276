"""What the front ends ask of any tree-sitter tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 400


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without the comments and skipped text that may sit between any two tokens."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def first_part(node: Node | None) -> Node | None:
    if node is not None:
        for child in node.named_children:
            if not child.is_extra:
                return child
    return None


def first_error(node: Node) -> tuple[int, int]:
    while (inner := next((child for child in node.children if child.has_error), None)) is not None:
        node = inner
    return node.byte_range
