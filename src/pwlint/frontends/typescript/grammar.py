"""The two tree-sitter grammars, loaded on first use so that a cached run never pays for them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Literal, TypeAlias

from pwlint.frontends.trees import parse_bounded

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Dialect: TypeAlias = Literal["typescript", "tsx"]


@cache
def language(dialect: Dialect) -> Language:
    import tree_sitter
    import tree_sitter_typescript as grammars

    return tree_sitter.Language(
        grammars.language_tsx() if dialect == "tsx" else grammars.language_typescript()
    )


def parse(dialect: Dialect, source: bytes) -> Node:
    return parse_bounded(language(dialect), source).root_node


def text_of(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def kinds_in(node: Node) -> set[str]:
    """The kinds of all children, which is where keywords such as `static` and `async` show."""
    return {child.type for child in node.children}
