# Needs only Python 3.11+ and make: uv is fetched into .tools if it is missing.
UV ?= $(or $(shell command -v uv),.tools/bin/uv)
# Without it every process compiles its libraries again where Python may not write its cache.
export UV_COMPILE_BYTECODE ?= 1
RUN := $(UV) run --locked
DEV := $(RUN) --all-extras
PEERS := $(patsubst %/package-lock.json,%/node_modules,$(wildcard tests/*/package-lock.json))

.PHONY: demo test suite environment peers lint test-live bench bench-quality

demo: $(UV)
	$(RUN) --no-dev deskhand demo $(if $(PORT),--port $(PORT))

test: lint suite

suite: $(UV) peers
	$(DEV) pytest -n auto --dist loadgroup --no-loadscope-reorder --durations 15

environment: $(UV)
	$(UV) sync --locked --all-extras

peers: $(PEERS)

lint: $(UV)
	$(DEV) ruff check
	$(DEV) ruff format --check
	$(DEV) mypy
	$(DEV) lint-imports

# LIVE_MODEL_URL and LIVE_MODEL_NAME name an OpenAI-compatible endpoint.
test-live: $(UV) $(PEERS)
	$(DEV) pytest -m live -s --timeout 1800

# It takes about 10 minutes. ARGS=--json prints JSON, and ARGS=--help lists the rest.
bench: $(UV)
	$(RUN) --group bench python -m benchmarks.bench $(ARGS)

# DATA names the folder of public data sets; docs/figures.md says which.
bench-quality: $(UV)
	$(if $(DATA),,$(error Give the folder of data sets: make bench-quality DATA=FOLDER))
	$(RUN) python benchmarks/routing_quality.py $(DATA)
	$(RUN) python benchmarks/knowledge_quality.py $(DATA)
	$(RUN) python benchmarks/topic_quality.py $(DATA)
	$(RUN) python benchmarks/outage_quality.py
	$(RUN) python benchmarks/message_quality.py $(DATA) report

# Without npm, the tests that need these programs skip.
%/node_modules: %/package-lock.json
	if command -v npm >/dev/null; then npm ci --prefix $* --no-audit --no-fund; fi

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
