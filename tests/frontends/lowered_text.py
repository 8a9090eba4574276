"""Lowers snippets and prints their IR on one line, without spans and default values."""

import sys
from contextlib import contextmanager

from msgspec.structs import fields

from pwlint import ir
from pwlint.frontends.typescript import lower


@contextmanager
def deep_recursion():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(20000)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def valid_module(code, path="a.ts"):
    module = lower(path, code.encode())
    assert module.problems == []
    return module


def lowered(code, path="a.ts"):
    return "; ".join(show(statement) for statement in valid_module(code, path).body)


def show(node):
    match node:
        case ir.Name():
            return node.id
        case ir.Const() | ir.Evaluate():
            return show(node.value)
        case ir.Annotation():
            name = show_fields(node.fields) if node.fields else ".".join(node.path)
            return f"<{node.module + ':' if node.module else ''}{name}{'[]' if node.is_array else ''}>"
        case ir.Node():
            return f"{type(node).__name__}({', '.join(shown_fields(node))})"
        case list():
            return f"[{', '.join(map(show, node))}]"
    return repr(node)


def show_fields(annotations):
    return "{" + ", ".join(f"{key}: {show(value)}" for key, value in annotations.items()) + "}"


def shown_fields(node):
    for field in fields(type(node)):
        value = getattr(node, field.name)
        if field.required and field.name not in ("start", "end"):
            yield show(value)
        elif not field.required and value != field.default:
            yield field.name if value is True else f"{field.name}={show(value)}"


def walk(root):
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(reversed(node))
        elif isinstance(node, ir.Node):
            yield node
            pending.extend(getattr(node, name) for name in reversed(node.__struct_fields__))
