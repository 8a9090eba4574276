"""Gets the best tree for a file, and says where its first real syntax error is."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from pwlint.frontends.trees import MERGE_MARKER, first_error
from pwlint.frontends.typescript.broken_types import blank_annotations, blank_declarations
from pwlint.frontends.typescript.gaps import respell_misread, respell_rejected, respell_tagged_templates
from pwlint.frontends.typescript.grammar import Dialect, parse
from pwlint.frontends.typescript.recovery import recover

if TYPE_CHECKING:
    from tree_sitter import Node


class Parsed(NamedTuple):
    root: Node
    error: tuple[int, int] | None


def parse_file(dialect: Dialect, source: bytes) -> Parsed:
    tree_of = cache(partial(parse, dialect))  # Most steps leave the text as it is.
    source = respell_misread(source)
    root = tree_of(source)
    respelled = respell_tagged_templates(source, root)
    if root.has_error:
        respelled = respell_rejected(dialect, respelled, root)
    root = tree_of(respelled)
    if root.has_error and not MERGE_MARKER.search(source):
        respelled = blank_declarations(dialect, respelled)
        respelled = blank_annotations(respelled, tree_of(respelled))
        root = tree_of(respelled)
    return _recover(dialect, respelled, root) if root.has_error else Parsed(root, None)


def _recover(dialect: Dialect, source: bytes, root: Node) -> Parsed:
    error = first_error(root)
    repaired, damage = recover(dialect, source)
    # The parser's place is the more exact, but it may start at an enclosing bracket far above.
    if damage is not None and not damage[0] <= error[0] <= error[1] <= damage[1]:
        error = damage
    repaired_root = parse(dialect, repaired)
    return Parsed(root if repaired_root.has_error else repaired_root, error)
