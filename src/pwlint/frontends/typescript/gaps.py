"""Valid code that the grammar gets wrong, respelled byte for byte so that it parses and offsets hold.

Only the parser sees the respelling. Names and literals are always read from the original.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from pwlint.frontends.typescript.grammar import Dialect, parse

if TYPE_CHECKING:
    from tree_sitter import Node


class _Respelling(NamedTuple):
    """Overwrites the pattern's group with the word, padded with the filler."""

    pattern: bytes
    word: bytes = b""
    filler: bytes = b" "

    def apply(self, source: bytearray, match: re.Match[bytes]) -> None:
        source[match.start(1) : match.end(1)] = self.word.ljust(len(match[1]), self.filler)


_IMPORT_CALL = rb"""import\s*\(\s*['"][^'"\n]*['"]\s*\)"""
_NOT_AN_OPERATOR = rb"(?!(?:as|in|instanceof|of|satisfies)\b)"
_RESOURCE = rb"[ \t]+" + _NOT_AN_OPERATOR + rb"[\w$]+\s*(?:[=:]|of\b)"
_TEXT_KINDS = {"comment", "jsx_text", "regex_pattern", "string_fragment"}
_TEMPLATE = re.compile(rb"`(?:[^`\\\n]|\\.){1,500}+`")
_LEADING_WORD = re.compile(rb"^\\b(\(?)([a-z]+)")
_ESCAPE = re.compile(rb"\\.")
_MAX_TYPE_ARGUMENTS_LENGTH = 2000

# These run on every file, so each starts with a literal, which `re` finds fast. All are harmless inside text.
_MISREAD = (
    # `a && b!.c === 1` is read as `(a && b)!.c === 1`.
    _Respelling(rb"(!)(?<=[\w$)\]]!)(?<!return!)(?=\.\D|[?\[]| [-+*/%<>=!&|?])"),
    # `g(await f<A, B>(x))` is read as two comparisons.
    _Respelling(rb"(<(?<=[\w$]<)[\w$.\[\] ]++,[\w$.,\[\] ]++>)\("),
    # `using x = y` is read as an assignment.
    _Respelling(rb"(await[ \t]+using)" + _RESOURCE, b"const"),
    _Respelling(rb"(using)(?<![\w$.]using)" + _RESOURCE, b"const"),
)
_REJECTED = (
    _Respelling(rb"\bexport\s+(type)\s*\*"),
    _Respelling(rb"\bexport\s+default\s+(abstract)\s+class\b"),
    _Respelling(rb"""\bfrom\s*['"][^'"\n]*['"][ \t]*((?:with|assert)\s*\{[^{}]*\})"""),
    _Respelling(rb"\bimport\s+(defer(?=\s*\*)|source(?=\s+[\w$]+\s+from\b))"),
    *(_Respelling(rb"\b%s\s+(accessor)\s+[\w$#]" % word) for word in (b"static", b"override", b"abstract")),
    _Respelling(rb"[<,]\s*(in\s+out|in|out)\s+" + _NOT_AN_OPERATOR + rb"[\w$]+\s*(?=[,>=]|extends\b)"),
    _Respelling(rb"\bimport(\.(?:defer|source))\s*\("),
    _Respelling(rb"\b(export)\s+import\s+(?:type\s+)?[\w$]+\s*=\s*require\b"),
    _Respelling(rb"\babstract\s+(override)\s+readonly\b"),
    _Respelling(rb"\b(static)\s+(?:readonly\s+)?\[[\w$]+\s*:"),
    _Respelling(rb"\?(\.)\d"),
    # Words that the grammar reserves where the language does not.
    *(
        _Respelling(rb"(%s)(?<![\w$]%s)(?=[.(;\[]|\?[.:]|:| =[ =])" % (word, word), filler=b"_")
        for word in (b"using", b"abstract", b"accessor", b"interface")
    ),
    _Respelling(rb"[\[,]\s*(any|boolean|never|number|object|string|symbol|unknown)\??:", filler=b"_"),
    _Respelling(rb"\n[ \t]*(in(?:stanceof)?)(?=[_$\d]|\??:)", filler=b"_"),
    # A field with no semicolon before a generator method.
    _Respelling(
        rb"\n(?:(?<=[\w$]\n)|(?<=[\w$]\r\n))[ \t]*([ \t])\*[\w$\[][\w$.\]]*\([^()\n]*\)[^\n{]*\{", b";"
    ),
    _Respelling(rb"\btypeof\s+(" + _IMPORT_CALL + rb")", filler=b"_"),
    _Respelling(rb"\b(" + _IMPORT_CALL + rb")(?:\.[\w$]+)++(?!\s*\()", filler=b"_"),
)


def mask_import_types(source: bytes) -> bytes:
    """Turns each `import("m")` into a name, which the grammar accepts anywhere in a type."""
    return re.sub(_IMPORT_CALL, lambda call: b"_" * len(call[0]), source)


def respell_misread(source: bytes) -> bytes:
    """Code that parses without an error, but into the wrong tree."""
    respelled = bytearray(source.replace(b"\0", b" "))  # The lexer takes a NUL for the end of the file.
    for respelling in _MISREAD:
        for match in re.finditer(respelling.pattern, bytes(respelled)):
            respelling.apply(respelled, match)
    return bytes(respelled)


def respell_rejected(dialect: Dialect, source: bytes, root: Node) -> bytes:
    respelled = bytearray(source)
    for respelling in _REJECTED:
        # `re` finds a pattern far faster that starts with its word than with the boundary before it.
        for match in re.finditer(_LEADING_WORD.sub(rb"\1\2(?<!\\w\2)", respelling.pattern), source):
            if not _is_text(root, match.start(1)):
                respelling.apply(respelled, match)
    # A template literal type may hold no escape.
    for template in _TEMPLATE.finditer(source):
        for escape in _ESCAPE.finditer(source, *template.span()):
            if not _is_text(root, escape.start()) and not _is_in_a_string(root, escape.start()):
                respelled[escape.start() : escape.end()] = b"__"
    if dialect == "tsx" and b"&" in source:
        # `|` parses wherever `&` does, and in JSX too, so this tree shows which ampersands are text.
        probe = parse(dialect, bytes(respelled).replace(b"&", b"|"))
        for match in re.finditer(b"&", source):
            if _is_text(probe, match.start()):
                respelled[match.start()] = ord("|")
    return bytes(respelled)


def respell_tagged_templates(source: bytes, root: Node) -> bytes:
    """Blanks a tag's type arguments, which are either rejected or read as two comparisons."""
    respelled = bytearray(source)
    for match in re.finditer(rb">(?<!=>)`", source):
        if not _is_text(root, match.start()) and (start := _type_arguments_start(source, match.start())):
            respelled[start : match.start() + 1] = b" " * (match.start() + 1 - start)
    return bytes(respelled)


def _type_arguments_start(source: bytes, closing: int) -> int | None:
    depth = 0
    for position in range(closing, max(0, closing - _MAX_TYPE_ARGUMENTS_LENGTH), -1):
        if source[position] == ord(">") and source[position - 1] != ord("="):
            depth += 1
        elif source[position] == ord("<"):
            depth -= 1
            if depth == 0:
                return position if re.match(rb"[\w$)\]]", source[position - 1 : position]) else None
    return None


def _is_text(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type in _TEXT_KINDS


def _is_in_a_string(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.parent is not None and node.parent.type in ("string", "template_string")
