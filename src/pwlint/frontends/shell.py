"""Shell scripts, as far as they decide what runs and which status comes out."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Language, Node

SCRIPT_FOLDER = "0/.."
"""Stands as a variable's name for the folder of the running script."""

DEEPEST_NESTING = 60
_OWN_FOLDER = r"""\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)"""
_BESIDE_SCRIPT = re.compile(
    rf"""{_OWN_FOLDER}|\$\( *cd (?:-- )?"?{_OWN_FOLDER}"?([\w./-]*)"?[^$]*\bpwd[ P-]*\)"""
)
_VARIABLE = re.compile(r"\$(?:(\w+|[?@*])|\{(\w+|[?@*])(?:\[([@*0-9])\])?(?::?-([^$`}]*))?\})")


class Variable(NamedTuple):
    """An empty name stands for text that cannot be known. `alternate` replaces a value that is not empty.

    `arithmetic` is the text between `$((` and `))`.
    """

    name: str
    default: str | None = None
    is_quoted: bool = False
    alternate: Word | None = None
    arithmetic: str = ""


Word: TypeAlias = tuple[str | Variable, ...]


class Assignment(NamedTuple):
    name: str
    words: tuple[Word, ...]
    appends: bool = False


class Command(NamedTuple):
    """With no words it only assigns. `line` counts from 0. `outputs` are the files that it redirects to.

    `exports` are the names of the variables that it exports.
    """

    words: tuple[Word, ...]
    assignments: tuple[Assignment, ...]
    line: int
    outputs: tuple[Word, ...] = ()
    exports: tuple[Word, ...] = ()


class Compound(NamedTuple):
    """`kind` is `;`, `&&`, `||`, `|`, `&`, `!`, `()`, `if`, `maybe`, `for`, `while`, `until` or `function`.

    `words` are a loop's variable and values, or a function's name. The kind `too deep` stands for what
    lies past the limit of nesting.
    """

    kind: str
    parts: tuple[Shell, ...]
    line: int
    words: tuple[Word, ...] = ()


Shell: TypeAlias = Command | Compound


@cache
def _language() -> Language:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


@lru_cache(maxsize=1024)
def parse_shell(script: str) -> Shell:
    import tree_sitter

    return _lower(tree_sitter.Parser(_language()).parse(script.encode()).root_node, 0)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _word(node: Node, is_quoted: bool = False) -> Word:
    text = _text(node)
    if node.type == "raw_string":
        return (text[1:-1],)
    if node.type == "expansion" and ":+" in (child.type for child in node.children) and text[0] == "$":
        name, *given = node.named_children
        if name.type == "variable_name" and len(given) == 1:
            return (Variable(_text(name), None, is_quoted, _word(given[0], is_quoted)),)
    if node.type in ("simple_expansion", "expansion"):
        found = _VARIABLE.fullmatch(text.strip())
        lead = text[: len(text) - len(text.lstrip())]
        default = found[4].strip("\"'") if found and found[4] is not None else None
        return lead, Variable(found[1] or found[2] if found else "", default, is_quoted)
    if node.type == "arithmetic_expansion":
        return (Variable("", None, is_quoted, arithmetic=text.strip()[3:-2]),)
    if node.type == "command_substitution":
        lead = text[: len(text) - len(text.lstrip())]
        if beside := _BESIDE_SCRIPT.fullmatch(text.strip()):
            return lead, Variable(SCRIPT_FOLDER, None, True), beside[1] or ""
        return lead, Variable("PWD" if text.strip() in ("$(pwd)", "`pwd`") else "", None, is_quoted)
    if node.type in ("string", "concatenation", "command_name"):
        inside = is_quoted or node.type == "string"
        return ("", *(part for child in node.named_children for part in _word(child, inside)))
    if (
        node.type in ("word", "number", "string_content", "test_operator", "variable_name")
        or not node.is_named
    ):
        return (re.sub(r"\\(.)", r"\1", text),)
    return (Variable("", None, is_quoted),)


def _assignment(node: Node) -> Assignment:
    value = node.child_by_field_name("value")
    values = [] if value is None else value.named_children if value.type == "array" else [value]
    words = tuple(_word(each, is_quoted=each is value) for each in values if each.type != "comment")
    return Assignment(
        _text(node.child_by_field_name("name")), words, any(c.type == "+=" for c in node.children)
    )


def _is_export(node: Node) -> bool:
    words = [_text(child) for child in node.children]
    return words[:1] == ["export"] or any(re.fullmatch(r"-\w*x\w*", word) for word in words)


def _sequence(nodes: list[Node], line: int, depth: int) -> Compound:
    parts: list[Shell] = []
    for node in nodes:
        if node.type == "&" and parts:
            parts[-1] = Compound("&", (parts[-1],), parts[-1].line)
        elif node.is_named and node.type != "comment":
            parts.append(_lower(node, depth + 1))
    return Compound(";", tuple(parts), line)


def _if(nodes: list[Node], line: int, depth: int) -> Compound:
    kinds = [node.type for node in nodes]
    then = kinds.index("then") if "then" in kinds else 0
    rest = next((index for index, kind in enumerate(kinds) if kind.endswith("_clause")), len(nodes))
    otherwise: Shell = Compound(";", (), line)
    if rest < len(nodes):
        is_elif = kinds[rest] == "elif_clause" and depth < DEEPEST_NESTING
        clause = nodes[rest].children
        otherwise = (
            _if([*clause, *nodes[rest + 1 :]], line, depth + 1) if is_elif else _sequence(clause, line, depth)
        )
    return Compound(
        "if",
        (_sequence(nodes[:then], line, depth), _sequence(nodes[then:rest], line, depth), otherwise),
        line,
    )


def _test_words(node: Node) -> list[Word]:
    is_group = node.type in ("test_command", "binary_expression", "unary_expression")
    return (
        [word for child in node.children for word in _test_words(child)] if is_group else [_word(node, True)]
    )


def _redirected(shell: Shell, outputs: tuple[Word, ...]) -> Shell:
    if isinstance(shell, Command):
        return shell._replace(outputs=(*shell.outputs, *outputs))
    # The grammar hangs the redirect of a list's last command on the whole list.
    first = 0 if shell.kind == ";" else len(shell.parts) - 1
    return shell._replace(
        parts=(*shell.parts[:first], *(_redirected(each, outputs) for each in shell.parts[first:]))
    )


def _lower(node: Node, depth: int) -> Shell:
    line, named = node.start_point[0], node.named_children
    body = node.child_by_field_name("body")
    if depth > DEEPEST_NESTING:
        return Compound("too deep", (), line)
    if node.children and node.children[0].type == "((":
        return Command((("let",), (_text(node)[2:-2],)), (), line)
    match node.type:
        case "command" | "declaration_command" | "variable_assignment" | "variable_assignments":
            parts = [node] if node.type == "variable_assignment" else named
            assignments = tuple(_assignment(each) for each in parts if each.type == "variable_assignment")
            words = [
                each for each in named if each.type != "variable_assignment" and "redirect" not in each.type
            ]
            if node.type == "command":
                return Command(tuple(map(_word, words)), assignments, line)
            names = (*((assignment.name,) for assignment in assignments), *map(_word, words))
            return Command((), assignments, line, exports=names if _is_export(node) else ())
        case "unset_command":
            unset = (_text(name) for name in named if not _text(name).startswith("-"))
            return Command((), tuple(Assignment(name, (), False) for name in unset), line)
        case "test_command":
            return Command(
                tuple(_test_words(node)) if len(_text(node)) < 200 else ((Variable(""),),), (), line
            )
        case "redirected_statement" if body:
            targets = (each.child_by_field_name("destination") for each in named if ">" in _text(each)[:3])
            return _redirected(_lower(body, depth + 1), tuple(_word(each) for each in targets if each))
        case "list" | "pipeline" | "negated_command" | "subshell":
            operators = [each.type for each in node.children if each.type in ("&&", "||", "|", "|&", "!")]
            if node.type == "subshell" or not operators:
                return Compound("()", (_sequence(node.children, line, depth),), line)
            return Compound(operators[0].replace("|&", "|"), _sequence(named, line, depth).parts, line)
        case "if_statement":
            return _if(node.children, line, depth)
        case "for_statement" | "function_definition" | "c_style_for_statement" if body:
            listed = [*node.children_by_field_name("variable"), *node.children_by_field_name("name")]
            listed += node.children_by_field_name("value")
            kind = "function" if node.type == "function_definition" else "for"
            return Compound(kind, (_lower(body, depth + 1),), line, tuple(map(_word, listed)))
        case "while_statement" if body:
            condition = _sequence(node.children_by_field_name("condition"), line, depth)
            return Compound(node.children[0].type, (condition, _lower(body, depth + 1)), line)
        case "case_item":
            return Compound("maybe", (_sequence(node.children, line, depth),), line)
    return _sequence(node.children, line, depth)
