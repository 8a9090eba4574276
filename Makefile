PYTHON ?= python3
SUITE ?= corpus/demo

BIN := $(CURDIR)/.venv/bin
PROOF_PACKAGES := $(if $(shell command -v npm),corpus/proofs/node_modules/.installed)

.PHONY: demo test

demo: .venv/.installed
	cd "$(SUITE)" && "$(BIN)/pwlint" check --fail-on never --no-cache

test: .venv/.installed-dev $(PROOF_PACKAGES)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/mypy" benchmarks
	"$(BIN)/lint-imports"
	"$(BIN)/pytest" -n auto -ra

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

corpus/proofs/node_modules/.installed: corpus/proofs/package.json
	cd corpus/proofs && npm install --no-audit --no-fund
	touch $@
