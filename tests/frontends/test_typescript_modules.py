import pytest
from lowered_text import lowered, show, valid_module

from pwlint.frontends.typescript import SUFFIXES, lower_json
from pwlint.ir import DEFAULT_EXPORT


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_imports(suffix):
    code = "import a, { b, c as d, type E } from 'm'; import type * as f from 'n'; import 'o'"
    assert [show(each) for each in valid_module(code, f"a{suffix}").imports] == [
        "Import('m', 'default', 'a')",
        "Import('m', 'b', 'b')",
        "Import('m', 'c', 'd')",
        "Import('m', 'E', 'E', is_type)",
        "Import('n', '*', 'f', is_type)",
        "Import('o', '', '')",
    ]


@pytest.mark.parametrize(
    ("code", "exports"),
    [
        ("export const a = 1, { b } = c; export var d", {"a": "a", "b": "b", "d": "d"}),
        ("export function f() {} export class C {} export enum E {}", {"f": "f", "C": "C", "E": "E"}),
        ("export type T = Page; export interface I {}", {"T": "T", "I": "I"}),
        ("export { a, b as default, c as 'd e' }", {"a": "a", "default": "b", "d e": "c"}),
        ("export default function f() {}", {"default": "f"}),
        ("export default a", {"default": "a"}),
        ("export default class {}", {"default": DEFAULT_EXPORT}),
        ("export namespace N { export const a = 1 }", {"N": "N"}),
    ],
)
def test_exports(code, exports):
    assert valid_module(code).exports == exports


def test_an_anonymous_default_export_is_declared():
    assert lowered("export default f()") == f"Declare({DEFAULT_EXPORT}, Call(f, []))"


def test_reexports_bind_no_name_that_source_can_spell():
    module = valid_module("export { a as b } from 'm'; export * as c from 'n'; export * from 'o'")
    origins = {each.local: (each.specifier, each.name) for each in module.imports}
    assert {name: origins[local] for name, local in module.exports.items()} == {
        "b": ("m", "a"),
        "c": ("n", "*"),
    }
    assert not any(local.isidentifier() for local in origins)
    assert module.star_exports == ["o"]


def test_commonjs_forms():
    assert lowered("import a = require('m'); import b = a.b; export = b") == lowered(
        "const a = require('m'); const b = a.b; module.exports = b"
    )


@pytest.mark.parametrize(
    "text", ['{"a": [1, -2.5, null, {"é": "\\n"}]}', '{"a": 1}', "{}", "[]", '"a"', "true"]
)
def test_json_is_a_module_that_exports_its_value(text):
    module = lower_json("a.json", text.encode())
    assert module.problems == []
    assert [show(statement) for statement in module.body] == [lowered(f"module.exports = {text}")]


@pytest.mark.parametrize("source", [b"", b'{"a": ', b"\xff\x00"])
def test_broken_json_exports_an_unknown_value(source):
    module = lower_json("a.json", source)
    assert [problem.kind for problem in module.problems] == ["syntax"]
    assert show(module.body) == "[Assign(Member(module, 'exports'), Opaque([]))]"
