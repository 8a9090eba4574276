import pytest

from pwlint.workspace.files import Workspace
from pwlint.workspace.packages import Resolver


@pytest.fixture
def resolve(root):
    def resolve_afresh(specifier, importer="e2e/a.spec.ts"):
        found = Resolver(Workspace(root)).resolve(specifier, f"{root}/{importer}")
        return found and found.removeprefix(root + "/")

    return resolve_afresh


def options(**compiler_options):
    return {"compilerOptions": compiler_options}


@pytest.mark.parametrize(
    ("specifier", "file"),
    [
        ("./b", "e2e/b.ts"),
        ("./cart.page", "e2e/cart.page.ts"),
        ("../b", "b.cjs"),
        ("./b", "e2e/b/index.tsx"),
        (".", "e2e/index.ts"),
        ("./b.js", "e2e/b.ts"),
        ("./b.jsx", "e2e/b.tsx"),
        ("./b.mjs", "e2e/b.mts"),
        ("./b.cjs", "e2e/b.cts"),
        ("./b.json", "e2e/b.json"),
        ("./b", "e2e/b.json"),
    ],
)
def test_relative_imports(write, resolve, specifier, file):
    write({file: ""})
    assert resolve(specifier) == file


def test_a_file_wins_over_a_folder_unless_a_slash_follows(write, resolve):
    write({"e2e/b.ts": "", "e2e/b/index.ts": ""})
    assert (resolve("./b"), resolve("./b/")) == ("e2e/b.ts", "e2e/b/index.ts")


@pytest.mark.parametrize("specifier", ["", "./gone", "./b.css", "./c", "x", "../node_modules/x", "#x", "@"])
def test_misses_and_installed_packages_give_none(write, resolve, specifier):
    write({"e2e/b.css": "", "e2e/c.d.ts": ""})
    write({"node_modules/x/package.json": {"name": "x"}, "node_modules/x/index.js": ""})
    assert resolve(specifier) is None


def test_node_and_playwright_are_foreign_even_when_the_project_has_namesakes(write, resolve):
    write(dict.fromkeys(["path.ts", "path/ours.ts", "playwright/index.ts", "playwright/test.ts"], ""))
    write({"tsconfig.json": options(baseUrl="."), "playwright/utils.ts": ""})
    write({"pw/package.json": {"name": "@playwright/test"}, "pw/index.js": ""})
    for specifier in ("path", "node:path", "playwright", "playwright/test", "@playwright/test"):
        assert resolve(specifier) is None
    assert resolve("path/ours") == "path/ours.ts"
    assert resolve("playwright/utils") == "playwright/utils.ts"


def test_the_longest_alias_wins_and_its_targets_are_tried_in_order(write, resolve):
    paths = {"@/*": ["src/*"], "@/pages/*": ["gone/*", "pom/*"], "@data": ["data/all.ts"]}
    write({"tsconfig.json": options(paths=paths)})
    write(dict.fromkeys(["src/b.ts", "src/pages/c.ts", "pom/c.ts", "data/all.ts"], ""))
    assert [resolve(name) for name in ("@/b", "@/pages/c", "@data")] == [
        "src/b.ts",
        "pom/c.ts",
        "data/all.ts",
    ]


@pytest.mark.parametrize("name", ["tsconfig.json", "jsconfig.json"])
def test_the_nearest_config_applies_and_may_hold_comments(write, resolve, name):
    write({"tsconfig.json": options(baseUrl="."), "b.ts": "", "e2e/lib/b.ts": ""})
    write({f"e2e/{name}": '\ufeff{ // why\n "compilerOptions": { /* a */ "baseUrl": "lib", }, }'})
    assert resolve("b") == "e2e/lib/b.ts"


def test_inherited_paths_are_relative_to_their_own_file_and_the_last_base_wins(write, resolve):
    write(
        {
            "e2e/tsconfig.json": {"extends": ["../one.json", "@tsconfig/node22", "../config/two"]},
            "one.json": options(paths={"~/*": ["./*"]}),
            "config/two.json": options(paths={"~/*": ["./*"]}),
            "b.ts": "",
            "config/b.ts": "",
        }
    )
    assert resolve("~/b") == "config/b.ts"


def test_paths_are_relative_to_an_inherited_base_url(write, resolve):
    write({"tsconfig.json": options(baseUrl="src"), "src/ui/b.ts": ""})
    write({"e2e/tsconfig.json": {"extends": "../tsconfig.json", **options(paths={"~/*": ["ui/*"]})}})
    assert resolve("~/b") == "src/ui/b.ts"


def test_a_config_may_extend_a_workspace_package(write, resolve):
    write({"e2e/tsconfig.json": {"extends": "@acme/config/base.json"}, "e2e/lib/b.ts": ""})
    write({"config/package.json": {"name": "@acme/config"}})
    write({"config/base.json": options(paths={"~/*": ["${configDir}/lib/*"]})})
    assert resolve("~/b") == "e2e/lib/b.ts"


def test_references_are_followed_and_cycles_end(write, resolve):
    write({"tsconfig.json": {"references": [{"path": "./app"}], "extends": "./tsconfig.json"}})
    write({"app/tsconfig.json": {"references": [{"path": ".."}], **options(baseUrl=".")}, "app/b.ts": ""})
    assert resolve("b") == "app/b.ts"


@pytest.mark.parametrize(
    ("manifest", "subpath", "file"),
    [
        ({}, "", "index.ts"),
        ({}, "", "src/index.ts"),
        ({}, "/seed/users", "seed/users.ts"),
        ({"main": "entry"}, "", "entry.js"),
        ({"module": "./entry.mjs"}, "", "entry.mjs"),
        ({"types": "dist/entry.d.ts"}, "", "src/entry.ts"),
        ({"main": "lib/entry.js"}, "", "src/entry.ts"),
        ({"main": "dist/esm/entry.mjs"}, "", "src/entry.ts"),
        ({}, "/lib/config", "src/config.ts"),
        ({"exports": "./entry.ts"}, "", "entry.ts"),
        ({"exports": {"types": "./entry.d.ts", "import": "./entry.mjs"}}, "", "entry.mjs"),
        ({"exports": {"./a": {"node": {"default": "./build/b.js"}}}}, "/a", "src/b.ts"),
        ({"exports": {"./*": ["./gone/*.ts", "./code/*.ts"]}}, "/a/b", "code/a/b.ts"),
    ],
)
def test_workspace_packages(write, resolve, manifest, subpath, file):
    write({"packages/kit/package.json": {"name": "@acme/kit", **manifest}, f"packages/kit/{file}": ""})
    assert resolve(f"@acme/kit{subpath}") == f"packages/kit/{file}"


def test_the_repositorys_own_name_leads_to_source_once_git_ignores_the_build(write, resolve):
    write({"package.json": {"name": "kit", "main": "lib/index.js"}, "lib/index.js": "", "src/index.ts": ""})
    assert resolve("kit") == "lib/index.js"
    write({".gitignore": "lib/\n"})
    assert resolve("kit") == "src/index.ts"


def test_the_nearer_of_two_packages_with_one_name_wins(write, resolve):
    for side in ("old", "new"):
        write({f"{side}/kit/package.json": {"name": "kit"}, f"{side}/kit/index.ts": ""})
    assert resolve("kit", "old/a.ts") == "old/kit/index.ts"
    assert resolve("kit", "new/a.ts") == "new/kit/index.ts"


def test_private_imports_of_a_package(write, resolve):
    write({"package.json": {"imports": {"#pom/*": "./pom/*.js", "#kit": "kit"}}, "pom/b.ts": ""})
    write({"kit/package.json": {"name": "kit"}, "kit/index.ts": ""})
    assert (resolve("#pom/b"), resolve("#kit")) == ("pom/b.ts", "kit/index.ts")


@pytest.mark.parametrize("name", ["tsconfig.json", "package.json"])
@pytest.mark.parametrize("content", ["{ broken", "[]", b"\xff{}", "[" * 50_000], ids=range(4))
def test_a_broken_manifest_is_one_problem(root, write, name, content):
    write({name: content})
    resolver = Resolver(Workspace(root))
    assert resolver.resolve("x", f"{root}/a.ts") is None
    assert resolver.resolve("y", f"{root}/e2e/a.ts") is None
    assert [problem.site.file for problem in resolver.problems] == [f"{root}/{name}"]


def test_settings_of_the_wrong_type_are_passed_over(write, resolve):
    write({"tsconfig.json": {"extends": 1, "references": [2], **options(baseUrl=3, paths={"kit": 4})}})
    write({"package.json": {"name": "kit", "main": False, "exports": 5}, "index.ts": ""})
    assert resolve("kit") == "index.ts"


def test_a_remembered_answer_records_the_same_files_as_the_first(root, write):
    write({"tsconfig.json": {"extends": "./base"}, "base.json": options(baseUrl="."), "b.ts": ""})
    workspace = Workspace(root)
    resolver = Resolver(workspace)
    with workspace.recording() as first:
        resolver.resolve("b", f"{root}/e2e/one.ts")
    with workspace.recording() as second:
        resolver.resolve("b", f"{root}/e2e/two.ts")
    assert first == second
    assert {f"{root}/{name}" for name in ("e2e/tsconfig.json", "base.json", "b.js", "b.ts")} <= second


def test_the_salt_follows_package_names_only(root, write):
    def salt_after(files):
        write(files)
        return Resolver(Workspace(root)).salt()

    empty = salt_after({})
    named = salt_after({"kit/package.json": {"name": "kit"}})
    assert salt_after({"kit/package.json": {"name": "kit", "version": "2"}}) == named
    assert len({empty, named, salt_after({"kit/package.json": {"name": "renamed"}})}) == 3


def test_package_folder_is_the_nearest(root, write):
    write({"package.json": {}, "e2e/package.json": {}})
    resolver = Resolver(Workspace(root))
    assert resolver.package_folder(f"{root}/e2e/deep/a.ts") == f"{root}/e2e"
    assert resolver.package_folder(f"{root}/e2e") == f"{root}/e2e"
    assert resolver.package_folder(f"{root}/src/a.ts") == root
