PYTHON ?= python3
SUITE ?= corpus/demo

BIN := $(CURDIR)/.venv/bin
PROOF_PACKAGES := $(if $(shell command -v npm),corpus/proofs/node_modules/.installed)
VSIX := editors/vscode/dist/pwlint.vsix
LOWEST_TESTS := tests/workspace tests/output tests/frontends tests/corpus/test_corpus_demo.py \
	tests/engine/test_engine_bdd.py tests/fixes/test_python_fixes.py tests/ci/test_pipeline_launchers.py \
	tests/audit/test_audit_outputs.py tests/server/test_server_actions.py tests/settings/test_settings_files.py

# The tests start pwlint hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-lowest npm npm-pins vsix check-editors check-neovim check-vscode

demo: .venv/.installed
	cd "$(SUITE)" && "$(BIN)/pwlint" check --fail-on never --no-cache

test: lint test-lowest .venv/proofs/.installed
	"$(BIN)/pytest" -n auto --dist worksteal -ra

lint: .venv/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/mypy" benchmarks
	"$(BIN)/lint-imports"

# Tests that use each dependency, at the lowest version that pyproject.toml allows.
test-lowest: .venv/lowest/.installed $(PROOF_PACKAGES)
	.venv/lowest/bin/pytest -q $(LOWEST_TESTS)

npm:
	$(PYTHON) -m venv .venv/npm
	.venv/npm/bin/python scripts/build_npm_package.py dist

# The versions that the npm package installs, for every platform. Needs uv.
npm-pins:
	uv pip compile pyproject.toml --quiet --upgrade --universal --python-version 3.11 \
		--no-header --no-annotate --output-file npm/constraints.txt

vsix: editors/vscode/node_modules/.installed
	cd editors/vscode && npm run package

check-editors: check-neovim check-vscode

check-neovim: .venv/.installed
	PATH="$(BIN):$$PATH" nvim --clean --headless -n -l editors/checks/neovim.lua

check-vscode: .venv/.installed vsix editors/checks/node_modules/.installed
	cd editors/vscode && npm test
	PATH="$(BIN):$$PATH" node editors/checks/vscode.mjs $(VSIX) build/vscode.png

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

# Apart from pwlint's own environment, where pytest would load these as plugins.
.venv/proofs/.installed: corpus/proofs/requirements.txt
	$(PYTHON) -m venv .venv/proofs
	.venv/proofs/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

.venv/lowest/.installed: pyproject.toml scripts/lowest_versions.py
	$(PYTHON) -m venv --clear .venv/lowest
	$(PYTHON) scripts/lowest_versions.py > .venv/lowest/pins.txt
	.venv/lowest/bin/pip install --quiet --disable-pip-version-check --no-compile \
		--constraint .venv/lowest/pins.txt --editable . pytest hypothesis pyyaml
	touch $@

%/node_modules/.installed: %/package.json
	cd $* && npm install --no-audit --no-fund
	touch $@
