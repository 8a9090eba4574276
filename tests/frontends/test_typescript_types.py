import pytest
from lowered_text import lowered, show, valid_module


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("pw.Page", "<pw.Page>"),
        ("TestResult['attachments']", "<TestResult.attachments>"),
        ("import('m').Page", "<m:Page>"),
        ("import('m').Page[]", "<m:Page[]>"),
        ("null | undefined | Page", "<Page>"),
        ("Promise<Readonly<Page | null>>", "<Page>"),
        ("readonly Page[]", "<Page[]>"),
        ("Array<Page>", "<Page[]>"),
        ("Page[][number]", "<Page>"),
        ("JSHandle<Node>", "<JSHandle>"),
        ("{ page?: Page; name: string }", "<{page: <Page>}>"),
        ("{ a: A } & { b: B }", "<{a: <A>, b: <B>}>"),
        ("Page | Locator", "None"),
        ("Record<string, Page>", "None"),
        ("string", "None"),
        ("() => Page", "None"),
    ],
)
def test_annotation(written, expected):
    assert show(valid_module(f"let a: {written}").body[0].annotation) == expected


def test_only_types_that_may_name_a_class_are_declared():
    code = "interface A { page: Page } interface B extends A {} type C = string"
    assert lowered(code) == "DeclareType('A', <{page: <Page>}>); DeclareType('B', <A>)"


@pytest.mark.parametrize(
    "code",
    [
        "DOC function f(name, page) {}",
        "DOC export default async function (name, page) {}",
        "DOC export const f = async (name, page) => {}",
        "DOC exports.f = function (name, page) {}",
        "class A { DOC static async f(name, page) {} }",
        "x = { DOC f: (name, page) => {} }",
        "run(DOC (name, page) => {})",
    ],
)
def test_jsdoc_parameter(code):
    doc = "/**\r\n * Café.\r\n * @param {import('pw').Page} [page]\r\n * @param {string} name */\r\n"
    [function] = valid_module(code.replace("DOC", doc), "a.js").functions
    assert [show(param.annotation) for param in function.params] == ["None", "<pw:Page>"]


def test_jsdoc_describes_a_destructured_parameter_by_position():
    code = "/** @param {object} options\n@param {?Page} options.page */ function f({ page }) {}"
    assert show(valid_module(code, "a.js").functions[0].params[0].annotation) == "<{page: <Page>}>"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "/** @type {Array.<Page>} */ let a; let b",
            "Declare(a, None, annotation=<Page[]>); Declare(b, None)",
        ),
        ("f(/** @type {Page} */ (a))", "Call(f, [Cast(a, <Page>)])"),
        ("/** @type {Page} */ this.a = b", "Assign(Member(this, 'a'), Cast(b, <Page>))"),
        ("/** @typedef {import('pw').Page} P */", "DeclareType('P', <pw:Page>)"),
        ("/** @typedef {Object} O\n * @property {Page} page */", "DeclareType('O', <{page: <Page>}>)"),
        ("/** @import { Page as P } from 'pw' */", "DeclareType('P', <pw:Page>)"),
        ("/** @type {Page<} */ let a", "Declare(a, None)"),
        ("'/** @typedef {Page} P */'", "'/** @typedef {Page} P */'"),
    ],
)
def test_jsdoc_type(code, expected):
    assert lowered(code, "a.js") == expected
