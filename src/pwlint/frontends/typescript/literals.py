"""The values of string and number literals."""

from __future__ import annotations

import math
import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE = re.compile(
    r"\\(?:u\{(?P<point>[0-9a-fA-F]+)\}|u(?P<unit>[0-9a-fA-F]{4})|x(?P<byte>[0-9a-fA-F]{2})"
    r"|(?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)|(?P<newline>\r\n|[\r\n\u2028\u2029])|(?P<other>.))"
)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_LEGACY_OCTAL = re.compile(r"0[0-7]+")
_LARGEST_EXACT_INTEGER = 2**53


def string_value(node: Node, source: bytes) -> str:
    raw = source[node.start_byte + 1 : node.end_byte - 1].decode("utf-8", "replace")
    return _cook(raw) if "\\" in raw else raw


def template_text(raw: bytes) -> str:
    text = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode("utf-8", "replace")
    return _cook(text) if "\\" in text else text


def number_value(text: str) -> int | float:
    """Whole numbers are ints, so that they print as JavaScript prints them."""
    digits = text.replace("_", "").removesuffix("n").lower()
    try:
        if digits.startswith(("0x", "0o", "0b")):
            value = float(int(digits, 0))
        else:
            value = float(int(digits, 8) if _LEGACY_OCTAL.fullmatch(digits) else digits)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan
    return int(value) if value.is_integer() and value <= _LARGEST_EXACT_INTEGER else value


def _cook(raw: str) -> str:
    # The trip through UTF-16 joins surrogate pairs and replaces lone halves, which cannot be printed.
    return _ESCAPE.sub(_unescape, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    if digits := escape["point"] or escape["unit"] or escape["byte"]:
        code = int(digits, 16)
        return chr(code) if code <= sys.maxunicode else "\ufffd"
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    if escape["newline"]:
        return ""
    return _CONTROLS.get(escape["other"], escape["other"])
