import pytest
from lowered_text import lowered, valid_module, walk

from pwlint import ir


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "[true, false, null, undefined, , ...a]",
            "ArrayLiteral([True, False, None, None, None, Spread(a)])",
        ),
        (
            "[1_000, 0xff, 0b11, 017, 1e3, 2.0, .5, 7n, -1]",
            "ArrayLiteral([1000, 255, 3, 15, 1000, 2, 0.5, 7, -1])",
        ),
        ("/a[/]\\d/gi", "Regex('a[/]\\\\d', 'gi')"),
        ("`a${b}${c}d`", "Template(['a', b, c, 'd'])"),
        ("tag`a${b}`", "Call(tag, [ArrayLiteral(['a', '']), b])"),
        ("a.b['c'][0][d]", "Member(Member(Member(Member(a, 'b'), 'c'), 0), d)"),
        ("this.#page", "Member(this, '#page')"),
        ("import.meta.url", "Member(import.meta, 'url')"),
        ("import('m')", "Call(import, ['m'])"),
        ("f(a, ...b)", "Call(f, [a, Spread(b)])"),
        ("new X", "Call(X, [], constructs)"),
        ("typeof a === b", "Binary('==', Unary('typeof', a), b)"),
        ("a !== b", "Binary('!=', a, b)"),
        ("a ?? (b || c)", "Logical('??', a, Logical('||', b, c))"),
        ("a ? b : c", "Conditional(a, b, c)"),
        ("a, b, c", "Sequence([a, b, c])"),
        ("a ??= b", "Assign(a, b, op='??')"),
        ("a++", "Assign(a, 1, op='+', gives_old)"),
        ("--a.b", "Assign(Member(a, 'b'), 1, op='-')"),
        ("[a, b.c] = d", "Assign(ArrayPattern([Binding(a), Binding(Member(b, 'c'))]), d)"),
        ("yield a", "Yield(a)"),
        ("yield* a", "Yield(a, delegates)"),
        ("a as Page", "Cast(a, <Page>)"),
        ("<Page>a", "Cast(a, <Page>)"),
        (
            "({a, 'b': 1, 2: c, [d]: e, ...f})",
            "ObjectLiteral([Entry('a', a), Entry('b', 1), Entry('2', c), Entry(d, e), Spread(f)])",
        ),
        ("({get a() {}, set a(v) {}})", "ObjectLiteral([Entry('a', Function('a', [], []), is_getter)])"),
        ("async a => b", "Function('', [Binding(a)], [Return(b)], is_async, is_arrow)"),
        ("(function* g() {})", "Function('g', [], [], is_generator)"),
    ],
)
def test_expression(code, expected):
    assert lowered(code) == expected


@pytest.mark.parametrize(
    ("sugared", "plain"),
    [
        ("a?.b?.[c]?.(d)", "a.b[c](d)"),
        ("a!.b!(c!)!", "a.b(c)"),
        ("(a as any).b satisfies T", "a.b"),
        ("[a] as const", "[a]"),
        ("f<T>", "f"),
        ("(a as Page) = b", "a = b"),
        ("f(/* 1 */ a /* 2 */, [/* 3 */ b]) /* 4 */ . /* 5 */ c", "f(a, [b]).c"),
        ("(/* 1 */ a /* 2 */ + /* 3 */ `${/* 4 */ b}`)", "a + `${b}`"),
        ("await f<T>(x)", "await f(x)"),
        ("await a.b<T>(x).c<U>(await g<V>(y))[z].d()", "await a.b(x).c(await g(y))[z].d()"),
        ("(await f<T>(x)).y", "(await f(x)).y"),
        ("(await f)<T>(x)", "(await f)(x)"),
        ("await (a || b)<T>(x)", "await (a || b)(x)"),
        ("a && !await f<T>(x)", "a && !await f(x)"),
        ("g(await f<A, B>(x))", "g(await f(x))"),
        ("!a!.b", "!a.b"),
        ("!a!(b)", "!a(b)"),
        ("a && b!.c === 1", "a && b.c === 1"),
        ("++a!.b", "++a.b"),
        ("new a!.B()", "new a.B()"),
        ("sql<Row>`a`", "sql`a`"),
        ("await sql<{ f: () => Id<T> }[]>`a${b}`", "await sql`a${b}`"),
    ],
)
def test_sugar_leaves_no_node(sugared, plain):
    assert lowered(sugared) == lowered(plain)


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (r"'\n\t\\\'\q\0'", "\n\t\\'q\0"),
        (r"'\x41\u00e9\u{1F600}\101'", "Aé😀A"),
        (r"'\ud83d\ude00 \ud83d'", "😀 \ufffd"),
        ("'a\\\r\nb'", "ab"),
        ("`a\r\nb\\r`", "a\nb\r"),
        (r"`\${a}\``", "${a}`"),
        ("'hi!.png using x = f<A, B>()'", "hi!.png using x = f<A, B>()"),
        ("`a<b>`", "a<b>"),
    ],
)
def test_string_value(literal, value):
    assert valid_module(literal).body[0].value.value == value


@pytest.mark.parametrize("path", ["a.tsx", "a.jsx", "a.js"])
def test_jsx_keeps_only_its_embedded_code(path):
    assert (
        lowered("<A b={c} {...d} e='f'>text {g()} {/* h */}<i j={k} /></A>", path)
        == "Opaque([c, d, Call(g, []), k])"
    )


def test_spans_count_bytes_after_accents_and_crlf():
    code = "// é😀\r\nawait café.get<T>('ü').json();\r\n"
    spanned = [node for node in walk(valid_module(code).body) if isinstance(node, ir.Call | ir.Member)]
    assert [code.encode()[node.start : node.end].decode() for node in spanned] == [
        "café.get<T>('ü').json()",
        "café.get<T>('ü').json",
        "café.get<T>('ü')",
        "café.get",
    ]
