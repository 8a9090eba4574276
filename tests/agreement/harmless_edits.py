"""Edits that leave a suite's behaviour as it is. Each takes a source file's path and text."""

import posixpath
import re

import tree_sitter_typescript
from tree_sitter import Language, Parser

_PARSER = Parser(Language(tree_sitter_typescript.language_typescript()))
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_VERBATIM = ("string", "template_string", "regex", "comment", "template_literal_type")
_REFERENCES = ("identifier", "type_identifier", "shorthand_property_identifier")
_SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")
_TIED_TO_ITS_PLACE = {
    "this",
    "super",
    "assignment_expression",
    "augmented_assignment_expression",
    "update_expression",
}


def is_editable(path, text):
    return bool(re.search(r"\.[cm]?[jt]s$", path)) and not _parse(text).has_error


def _parse(text):
    return _PARSER.parse(text.encode()).root_node


def _nodes(node, closed=()):
    yield node
    for child in () if node.type in closed else node.children:
        yield from _nodes(child, closed)


def _edited(text, replacements):
    source = text.encode()
    for node, new in sorted(replacements, key=lambda pair: -pair[0].start_byte):
        source = source[: node.start_byte] + new.encode() + source[node.end_byte :]
    return source.decode()


def _bound_by(pattern):
    if pattern is None:
        return set()
    if pattern.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        return {pattern.text.decode()}
    fields = (pattern.child_by_field_name(name) for name in ("alias", "pattern", "left", "name", "value"))
    inner = next(filter(None, fields), None)
    return set().union(*map(_bound_by, [inner] if inner else pattern.named_children))


def _declared_by(statement):
    match statement.type:
        case "export_statement" | "import_statement":
            return set().union(*map(_declared_by, statement.named_children))
        case "lexical_declaration" | "variable_declaration" | "import_clause":
            return _bound_by(statement)
        case "function_declaration" | "class_declaration":
            return _bound_by(statement.child_by_field_name("name"))
    return set()


def _declared_in(scope):
    heads = [scope.child_by_field_name(name) for name in ("parameters", "parameter")]
    heads += [scope.child_by_field_name("left")] if scope.type == "for_in_statement" else []
    return set().union(*map(_bound_by, heads), *map(_declared_by, scope.named_children))


def renamed(path, text, draw):
    """Gives each variable, parameter and import a meaningless name. Every line stays where it is."""
    root = _parse(text)
    exports = (each for each in root.named_children if each.type == "export_statement")
    fields = (each.parent for each in _nodes(root) if each.type in ("accessibility_modifier", "readonly"))
    kept = set().union(*map(_declared_by, exports), *map(_bound_by, fields))
    names = set().union(*map(_declared_in, _nodes(root))) - kept
    new = {name: f"v{draw.randrange(10**6)}_{number}" for number, name in enumerate(sorted(names))}
    replacements = []
    for node in _nodes(root):
        if node.type in (*_REFERENCES, *_SHORTHANDS) and (name := node.text.decode()) in new:
            replacements.append((node, _spelling(node).format(old=name, new=new[name])))
    return {path: _edited(text, replacements)}


def _spelling(node):
    parent = node.parent
    if parent.type in ("import_specifier", "export_specifier"):
        is_import = parent.type == "import_specifier"
        if not is_import and parent.parent.parent.child_by_field_name("source"):
            return "{old}"
        if alias := parent.child_by_field_name("alias"):
            return "{new}" if (node == alias) == is_import else "{old}"
        return "{old} as {new}" if is_import else "{new} as {old}"
    return "{old}: {new}" if node.type in _SHORTHANDS else "{new}"


def reformatted(path, text, draw):
    """Breaks lines, adds comments, and changes quotes."""
    replacements = []
    for node in _nodes(_parse(text), closed=_VERBATIM):
        spelled = node.text.decode()
        if node.type in ("(", "[", "{", ",", "=>", "="):
            comments = [" /* ; */ ", " // '\n"] if node.type in ("{", ",") else []
            replacements.append((node, spelled + draw.choice(["", "", "\n\t", "  ", *comments])))
        elif node.type == "string" and not re.search(r"""['"\\]""", spelled[1:-1]):
            replacements.append((node, f'"{spelled[1:-1]}"'))
    return {path: _edited(text, replacements)}


def moved_to_helpers(path, text, draw, *, to_other_file):
    """Moves statements of functions into helpers. Each call is on the line where its statement began.

    Returns the files, and where each line of the helpers came from.
    """
    root, replacements, helpers = _parse(text), [], []
    for node in _nodes(root):
        is_inside_moved = replacements and node.start_byte < replacements[-1][0].end_byte
        if not is_inside_moved and _is_movable(node) and draw.random() < 0.6:
            name, arguments = f"moved{len(helpers)}", ", ".join(_variables(node, root, to_other_file))
            waits = any(each.type == "await_expression" for each in _nodes(node, closed=_FUNCTIONS))
            statement = node.text.decode()
            replacements.append(
                (node, f"{'await ' * waits}{name}({arguments});" + "\n" * statement.count("\n"))
            )
            helpers.append((node, f"{'async ' * waits}function {name}({arguments}) {{ {statement} }}\n"))
    files, home = {path: _edited(text, replacements)}, path
    if to_other_file and helpers:
        folder, leaf = posixpath.split(path)
        stem = f"moved-{leaf.replace('.', '-')}"
        home = posixpath.join(folder, f"{stem}.ts")
        names = ", ".join(f"moved{number}" for number in range(len(helpers)))
        files = {path: f"import {{ {names} }} from './{stem}'; {files[path]}", home: ""}
    origins = {}
    for node, helper in helpers:
        first = files[home].count("\n") + 1
        origins |= {
            (home, first + n): (path, node.start_point.row + 1 + n) for n in range(helper.count("\n"))
        }
        files[home] += "export " * to_other_file + helper
    return files, origins


def _ancestors(node):
    while node := node.parent:
        yield node


def _is_movable(node):
    if node.type != "expression_statement" or not any(each.type in _FUNCTIONS for each in _ancestors(node)):
        return False
    # A helper gets a copy of each variable, so a callback in it would miss what is assigned later.
    has_callback = any(each.type in _FUNCTIONS for each in _nodes(node))
    variables = (each for scope in _ancestors(node) for each in scope.named_children)
    mutable = set().union(
        *(_declared_by(each) for each in variables if each.text.startswith((b"let", b"var")))
    )
    return not any(
        each.type in _TIED_TO_ITS_PLACE or (has_callback and each.text.decode() in mutable)
        for each in _nodes(node)
    )


def _variables(statement, root, with_top_level):
    scopes = (each for each in _ancestors(statement) if with_top_level or each != root)
    used = {each.text.decode() for each in _nodes(statement) if each.type in _REFERENCES}
    return sorted(used & set().union(*map(_declared_in, scopes)))
