"""What the front ends ask of any tree-sitter tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Tree

MAX_DEPTH = 400
MERGE_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7}) ")

_CHUNK_BYTES = 4096
_MOST_PASSES = 16
_SPARE_READS = 1000
_COMMENT_START = re.compile(rb"\s*+(?://|#|(/\*))")


def parse_bounded(language: Language, source: bytes, earlier: Tree | None = None) -> Tree:
    """The tree, or one with a syntax error where the lexer has gone over the same text too often.

    It looks for the end of each unclosed `/*` afresh, which takes time in the square of their number.
    What has not been edited in an `earlier` tree is taken over.
    """
    import tree_sitter

    reads_left = _MOST_PASSES * len(source) // _CHUNK_BYTES + _SPARE_READS
    last_comment_end = source.rfind(b"*/")
    previous = restart = 0
    is_parsing = is_counted = True

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left, previous, restart, is_counted
        if is_parsing:  # Afterwards, `Node.text` reads from here.
            if offset < previous:
                # In valid code too, it looks past a run of comments from each one of them.
                comment = _COMMENT_START.match(source, offset)
                restart, is_counted = offset, not comment or comment.end(1) > last_comment_end
            previous = offset
            reads_left -= is_counted
            if reads_left < 0:
                return b""
        return source[offset : offset + _CHUNK_BYTES]

    parser = tree_sitter.Parser(language)
    tree = parser.parse(read, earlier) if earlier else parser.parse(read)
    is_parsing = False
    return tree if reads_left >= 0 or tree.root_node.has_error else parser.parse(b" " * restart + b'"')


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def has_comment(node: Node) -> bool:
    return any(each.type == "comment" for each in descendants(node))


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


def syntax_error(source: bytes, span: tuple[int, int]) -> tuple[int, int, str, str]:
    """The place, kind and message of the problem in a file that does not parse."""
    if marker := MERGE_MARKER.search(source):
        return *marker.span(), "syntax", "unresolved merge conflict; the code around it is not analysed"
    return *span, "syntax", "syntax error; the code around it is not analysed"
