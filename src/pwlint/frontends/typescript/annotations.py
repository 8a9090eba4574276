"""Reduces type syntax to the little that the analysis uses: which class a value may be."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pwlint.frontends.trees import first_part, parts_of
from pwlint.frontends.typescript.grammar import text_of
from pwlint.frontends.typescript.literals import string_value
from pwlint.ir import Annotation

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_DEPTH = 24
_NAMES = {"type_identifier", "nested_type_identifier", "member_expression"}
_WRAPPERS = {"type_annotation", "parenthesized_type", "readonly_type", "flow_maybe_type"}
_SAME_AS_ARGUMENT = {"Awaited", "NonNullable", "Omit", "Partial", "Pick", "Promise", "Readonly", "Required"}
_ARRAY_OF_ARGUMENT = {"Array", "ReadonlyArray"}
_NOT_CLASSES = {"Exclude", "Extract", "Parameters", "Record", "ReturnType"}
_ABSENT = re.compile(rb"(?:[\s|]*(?:null|undefined|void)\b)+")
_QUALIFIED_NAME = re.compile(r"""(?:import\s*\(\s*['"]([^'"]*)['"]\s*\)\s*\.)?([\w$.\s]+)""")


def annotation_of(node: Node | None, source: bytes, depth: int = 0) -> Annotation | None:
    if node is None or depth > _MAX_DEPTH:
        return None
    kind = node.type
    if kind in _WRAPPERS:
        return annotation_of(first_part(node), source, depth + 1)
    if kind in _NAMES:
        return _named(text_of(node, source))
    if kind == "generic_type":
        return _generic(node, source, depth + 1)
    if kind == "array_type":
        return _array_of(annotation_of(first_part(node), source, depth + 1))
    if kind == "lookup_type":
        return _lookup(node, source, depth + 1)
    if kind == "union_type":
        present = [part for part in parts_of(node) if not _ABSENT.fullmatch(source, *part.byte_range)]
        return annotation_of(present[0], source, depth + 1) if len(present) == 1 else None
    if kind == "intersection_type":
        return combined([annotation_of(part, source, depth + 1) for part in parts_of(node)])
    if kind in ("object_type", "interface_body"):
        return _object(node, source, depth + 1)
    return None


def combined(parts: list[Annotation | None]) -> Annotation | None:
    """An intersection, or an interface with its bases: all spelled-out fields, or else the first name."""
    known = [part for part in parts if part is not None]
    fields = {key: field for part in known if not part.is_array for key, field in (part.fields or {}).items()}
    if fields:
        return Annotation((), fields=fields)
    return known[0] if known else None


def _named(text: str) -> Annotation | None:
    name = _QUALIFIED_NAME.fullmatch(text)
    if name is None or text == "bigint":
        return None
    return Annotation(tuple(part.strip() for part in name[2].split(".")), name[1] or "")


def _generic(node: Node, source: bytes, depth: int) -> Annotation | None:
    name = text_of(node.children[0], source)
    if name in _SAME_AS_ARGUMENT or name in _ARRAY_OF_ARGUMENT:
        argument = annotation_of(first_part(node.child_by_field_name("type_arguments")), source, depth)
        return argument if name in _SAME_AS_ARGUMENT else _array_of(argument)
    return None if name in _NOT_CLASSES else _named(name)


def _array_of(element: Annotation | None) -> Annotation | None:
    return None if element is None or element.is_array else replace(element, is_array=True)


def _lookup(node: Node, source: bytes, depth: int) -> Annotation | None:
    owner = annotation_of(node.children[0], source, depth)
    if owner is None:
        return None
    index = parts_of(node)[-1]
    key = first_part(index)
    if index.type == "literal_type" and key is not None and key.type == "string" and not owner.is_array:
        name = string_value(key, source)
        return owner.fields.get(name) if owner.fields else replace(owner, path=(*owner.path, name))
    if owner.is_array and text_of(index, source) in ("number", "0"):
        return replace(owner, is_array=False)
    return None


def _object(node: Node, source: bytes, depth: int) -> Annotation | None:
    fields = {}
    for member in node.named_children:
        if member.type == "property_signature":
            field = annotation_of(member.child_by_field_name("type"), source, depth)
            if field is not None and (name := member.child_by_field_name("name")) is not None:
                fields[string_value(name, source) if name.type == "string" else text_of(name, source)] = field
    return Annotation((), fields=fields) if fields else None
