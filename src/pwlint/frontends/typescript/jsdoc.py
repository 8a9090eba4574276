"""Types given in JSDoc comments: `@param`, `@type`, `@typedef` and `@import`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct, field

from pwlint.frontends.trees import first_part
from pwlint.frontends.typescript.annotations import annotation_of
from pwlint.frontends.typescript.gaps import mask_import_types
from pwlint.frontends.typescript.grammar import parse
from pwlint.ir import Annotation, DeclareType

if TYPE_CHECKING:
    from tree_sitter import Node

_OPENING = re.compile(rb"/\*\*")
_MARGIN = re.compile(r"^[ \t]*\*", re.MULTILINE)
_TYPED_TAG = re.compile(r"@(param|type|typedef|property|prop)\s*\{")
_TAG_SUBJECT = re.compile(r"\s*\[?([\w$.]*)")
_BRACE = re.compile(r"[{}]")
_IMPORT_TAG = re.compile(r"""@import\s*\{([^{}]*)\}\s*from\s*['"]([^'"]+)['"]""")
# A comment describes the declaration after it, the name declared and the value given: each group ends at one.
_DESCRIBED = re.compile(
    rb"(\s*)((?:export\s+(?:default\s+)?)?)((?:(?:const|let|var)\s+)?)((?:[\w$.#]+\s*[=:](?!>)\s*)?)"
)


class Doc(Struct):
    type: Annotation | None = None
    params: dict[str, Annotation | None] = field(default_factory=dict)


class Docs(Struct):
    by_offset: dict[int, Doc] = field(default_factory=dict)
    declared_types: list[DeclareType] = field(default_factory=list)

    def type_at(self, offset: int) -> Annotation | None:
        doc = self.by_offset.get(offset)
        return None if doc is None else doc.type


def read_docs(root: Node, source: bytes) -> Docs:
    docs = Docs()
    for opening in _OPENING.finditer(source):
        start = opening.start()
        node = root.descendant_for_byte_range(start, opening.end())
        if node is None or node.type != "comment" or node.start_byte != start:
            continue
        comment = source[start : node.end_byte]
        if b"{" not in comment:
            continue
        doc = _read_comment(_MARGIN.sub("", comment.decode("utf-8", "replace")), docs.declared_types)
        if described := _DESCRIBED.match(source, node.end_byte):
            docs.by_offset.update(dict.fromkeys((described.end(group) for group in (1, 2, 3, 4)), doc))
    return docs


def _read_comment(comment: str, declared_types: list[DeclareType]) -> Doc:
    doc = Doc()
    typedefs: dict[str, Annotation | None] = dict(_imported_types(comment))
    for tag, annotation, subject in _typed_tags(comment):
        if tag == "type":
            doc.type = annotation
        elif tag == "typedef":
            typedefs[subject] = annotation
        elif tag != "param":
            if typedefs:
                _add_field(typedefs, next(reversed(typedefs)), subject, annotation)
        elif "." in subject:
            owner, _, key = subject.partition(".")
            _add_field(doc.params, owner, key, annotation)
        else:
            doc.params[subject] = annotation
    declared_types.extend(DeclareType(name, known) for name, known in typedefs.items() if name and known)
    return doc


def _add_field(owners: dict[str, Annotation | None], owner: str, key: str, value: Annotation | None) -> None:
    if value is not None:
        before = owners.get(owner)
        owners[owner] = Annotation((), fields={**((before and before.fields) or {}), key: value})


def _imported_types(comment: str) -> Iterator[tuple[str, Annotation]]:
    for names, module in _IMPORT_TAG.findall(comment):
        for name in names.split(","):
            if words := name.split():
                yield words[-1], Annotation((words[0],), module)


def _typed_tags(comment: str) -> Iterator[tuple[str, Annotation | None, str]]:
    position = 0
    while tag := _TYPED_TAG.search(comment, position):
        position = _after_closing_brace(comment, tag.end())
        subject = _TAG_SUBJECT.match(comment, position)
        yield tag[1], _parse_type(comment[tag.end() : position - 1]), subject[1] if subject else ""


def _after_closing_brace(comment: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(comment, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return len(comment)


def _parse_type(text: str) -> Annotation | None:
    # Closure's `?T`, `!T`, `T=` and `Array.<T>` are not TypeScript.
    spelled = text.strip(" \t\r\n?!=").replace(".<", "<")
    if spelled in ("Object", "Function", "String", "Number", "Boolean"):
        return None
    source = f"type T = {spelled}".encode()
    alias = first_part(parse("typescript", mask_import_types(source)))
    if alias is None or alias.has_error:
        return None
    return annotation_of(alias.child_by_field_name("value"), source)
