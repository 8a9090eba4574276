"""The tree-sitter grammar, loaded on first use."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from pwlint.frontends.trees import parse_bounded

if TYPE_CHECKING:
    from tree_sitter import Language, Node


@cache
def _language() -> Language:
    import tree_sitter
    import tree_sitter_python

    return tree_sitter.Language(tree_sitter_python.language())


def parse(source: bytes) -> Node:
    return parse_bounded(_language(), source).root_node
