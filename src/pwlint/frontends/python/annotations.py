"""Type hints that may name a class."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pwlint import ir
from pwlint.frontends.python.context import Context

if TYPE_CHECKING:
    from tree_sitter import Node

_NOISE = re.compile(r"""[\s"']|\b(?:typing|t)\.|\|\s*None\b|\bNone\s*\|""")
_HINT = re.compile(
    r"(?:(?:Optional|Final|ClassVar|Union)\[)?((?i:list)\[|Sequence\[)?([\w.]+)(?:[|,][\w.|,]+)?\]*"
)
_BUILT_IN = frozenset("str int float bool bytes dict list None Any".split())


def annotation_of(cx: Context, node: Node | None) -> ir.Annotation | None:
    """Of a union, the first class stands for all."""
    found = _HINT.fullmatch(_NOISE.sub("", cx.text(node))) if node else None
    if found is None or found[2] in _BUILT_IN:
        return None
    return ir.Annotation(tuple(found[2].split(".")), is_array=bool(found[1]))
