"""Gets the best tree for a file, and says where its first real syntax error is."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from pwlint.frontends.trees import MERGE_MARKER, first_error, parse_bounded
from pwlint.frontends.typescript.broken_types import blank_annotations, blank_declarations
from pwlint.frontends.typescript.gaps import respell_misread, respell_rejected, respell_tagged_templates
from pwlint.frontends.typescript.grammar import Dialect, language
from pwlint.frontends.typescript.recovery import recover

if TYPE_CHECKING:
    from tree_sitter import Node, Tree


class Parsed(NamedTuple):
    root: Node
    error: tuple[int, int] | None


def parse_file(dialect: Dialect, source: bytes) -> Parsed:
    tree_of = cache(partial(parse_bounded, language(dialect)))  # Most steps leave the text as it is.
    source = respell_misread(source)
    root = tree_of(source).root_node
    respelled = respell_tagged_templates(source, root)
    if root.has_error:
        respelled = respell_rejected(dialect, respelled, root)
    if tree_of(respelled).root_node.has_error and not MERGE_MARKER.search(source):
        respelled = blank_declarations(dialect, respelled)
        respelled = blank_annotations(respelled, tree_of(respelled).root_node)
    tree = tree_of(respelled)
    return _recover(dialect, respelled, tree) if tree.root_node.has_error else Parsed(tree.root_node, None)


def _recover(dialect: Dialect, source: bytes, broken: Tree) -> Parsed:
    error = first_error(broken.root_node)
    repaired, damage, (start, end) = recover(dialect, source, error[0])
    # The parser's place is the more exact, but it may start at an enclosing bracket far above.
    if damage is not None and not damage[0] <= error[0] <= error[1] <= damage[1]:
        error = damage
    edited = broken.copy()
    edited.edit(start, end, end, _point(source, start), _point(source, end), _point(repaired, end))
    root = parse_bounded(language(dialect), repaired, edited).root_node
    return Parsed(broken.root_node if root.has_error else root, error)


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
