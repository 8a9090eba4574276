"""Brings a fixture into the function around a node."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from pwlint.frontends.python.locating import bindings_of, keyword_argument, uses_of
from pwlint.frontends.trees import ancestors, field, first_part, parts_of, text

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_FIXTURE = re.compile(r"(?:pytest\.|pytest_asyncio\.)?fixture")
# Any other decorator may fill parameters by position, or hide the signature.
_LABEL = re.compile(r"(?:(?:pytest\.)?mark|allure)\.[\w.]+")


def may_ask_for(name: str, file: str, root: Node, function: Node) -> bool:
    """Whether pytest alone calls the function, once per test, and `name` would be the plugin's fixture."""
    whole = function.parent if function.parent and function.parent.type == "decorated_definition" else None
    decorators = [first_part(each) for each in parts_of(whole) if each.type == "decorator"]
    callees = [text(field(each, "function") or each) for each in decorators]
    if not all(_FIXTURE.fullmatch(each) or _LABEL.fullmatch(each) for each in callees):
        return False
    owners = [
        each for each in ancestors(function) if each.type in ("class_definition", "function_definition")
    ]
    if not all(each.type == "class_definition" for each in owners) or not _is_free(name, root, function):
        return False
    marks = (each for owner in (function, *owners) for each in parts_of(owner.parent))
    if any(each.type == "decorator" and name in text(each) for each in marks):
        return False
    fixtures = [each for each, callee in zip(decorators, callees, strict=True) if _FIXTURE.fullmatch(callee)]
    if fixtures:
        return all(each is not None and _lasts_one_test(each) for each in fixtures)
    return _is_test(file, root, function, owners)


def has_parameter(name: str, function: Node) -> bool:
    parameters = field(function, "parameters")
    return parameters is not None and bool(bindings_of(name, parameters))


def _is_free(name: str, root: Node, function: Node) -> bool:
    if any(each.parent and each.parent.type == "function_definition" for each in bindings_of(name, root)):
        return False
    if not has_parameter(name, function):
        return not uses_of(name, function)
    bound = [each.parent.type for each in bindings_of(name, function) if each.parent]
    return bound in (["parameters"], ["typed_parameter"])


def _lasts_one_test(decorator: Node) -> bool:
    if any(each.type != "keyword_argument" for each in parts_of(field(decorator, "arguments"))):
        return False
    return text(keyword_argument(decorator, "scope")) in ("", '"function"', "'function'")


def _is_test(file: str, root: Node, function: Node, classes: list[Node]) -> bool:
    name = text(field(function, "name"))
    if not name.startswith("test") or not _TEST_FILE.fullmatch(posixpath.basename(file)):
        return False
    if uses_of(name, root) != bindings_of(name, root) or f".{name}(" in text(root):
        return False
    # A base may be `unittest.TestCase`, whose methods get no fixtures, unless this one already has some.
    has_fixtures = len(parts_of(field(function, "parameters"))) > 1
    return all(
        text(field(each, "name")).startswith("Test") and (has_fixtures or not field(each, "superclasses"))
        for each in classes
    )
