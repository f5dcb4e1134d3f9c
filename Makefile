# Every target sets up what it needs. It takes Python 3.11 or later; the cloud targets also take Node.js.
PYTHON ?= python3
CORPORA ?= ../shared/corpora
BIN := .venv/bin
STAMPS := .venv/.installed
LAMBDA_PYTHON := build/python3.13

export PATH := $(CURDIR)/$(BIN):$(PATH)
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION := 1

# Installs the locked versions of the project and the given extras.
install = $(BIN)/uv export --color never --quiet --frozen --no-hashes --no-default-groups --prune torch $(1) \
	| $(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --requirements -

.PHONY: demo screenshot setup test fault-run lint format bench figures comparisons model synth-app

# The dashboard runs until Ctrl+C. SERVE holds further options for it, such as `--port 9000`.
SERVE ?= --open
demo: build/demo/.built
	$(BIN)/callscope --store build/demo serve --flow docs/demo/main-line.csv $(SERVE)

build/demo/.built: $(wildcard docs/demo/*.*) layers/core/callscope/models/shipped/manifest.json | $(STAMPS)/base
	rm -rf $(@D)
	$(BIN)/python docs/demo/build.py $(@D)
	@touch $@

screenshot: build/demo/.built $(STAMPS)/dev
	$(BIN)/python docs/demo/screenshot.py build/demo

setup: $(STAMPS)/base

test: lint node_modules/.package-lock.json build/emulator/.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

fault-run: $(STAMPS)/dev node_modules/.package-lock.json build/emulator/.installed
	FAULT_RUN_CALLS=5000 OMP_NUM_THREADS=1 $(BIN)/pytest -s tests/cloud/test_emulator_faults.py

lint: $(STAMPS)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(STAMPS)/dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: $(STAMPS)/spacy-model | $(LAMBDA_PYTHON)
	$(BIN)/python -m benchmarks.speed $(CORPORA)
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.dashboard
	$(BIN)/python -m benchmarks.feed
	$(BIN)/python -m benchmarks.sagemaker
	$(BIN)/python -m benchmarks.cost

figures: $(STAMPS)/bench
	$(BIN)/python -m benchmarks.accuracy $(CORPORA)
	$(BIN)/python -m benchmarks.live_accuracy $(CORPORA)
	$(BIN)/python -m benchmarks.new_items $(CORPORA)
	$(BIN)/python -m benchmarks.flows $(CORPORA)

# The papers' tables, by training as a user would.
rated = $(CORPORA)/$(1)/train.jsonl.gz --dev $(CORPORA)/$(1)/dev.jsonl.gz --test $(CORPORA)/$(1)/test.jsonl.gz
paired = --pairs $(CORPORA)/$(1)/train.jsonl.gz --dev-pairs $(CORPORA)/$(1)/dev.jsonl.gz \
	--test-pairs $(CORPORA)/$(1)/test.jsonl.gz
comparisons: $(STAMPS)/dev
	rm -rf build/comparisons
	$(BIN)/callscope-train satisfaction $(call rated,uss) --compare --seeds 3
	$(BIN)/callscope-train satisfaction $(call rated,reviews) --compare --input words --epochs 4
	$(BIN)/callscope-train quality $(call paired,pairs-en) --out build/comparisons/encoder
	$(BIN)/callscope-train quality $(call paired,pairs-en) --input words --out build/comparisons/words
	$(BIN)/callscope-train quality $(call paired,pairs-zh) --language zh --out build/comparisons/zh

model: $(STAMPS)/dev
	$(BIN)/callscope-train shipped $(CORPORA) --out build/model
	mv build/model/* layers/core/callscope/models/shipped/

# The app command in cdk.json.
synth-app: $(STAMPS)/infra
	$(BIN)/python -m callscope_infra.app

$(BIN)/uv:
	@echo "Setting up .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet uv

$(STAMPS)/base: uv.lock | $(BIN)/uv
	@$(call install,--extra dashboard)
	@mkdir -p $(@D) && touch $@

$(STAMPS)/infra: uv.lock | $(BIN)/uv
	@$(call install,--extra aws --extra infra)
	@mkdir -p $(@D) && touch $@

# torch goes through pip, which honours a local or CPU-only index where one is configured.
$(STAMPS)/dev: uv.lock | $(BIN)/uv
	$(BIN)/pip install --quiet torch==2.13.0
	@$(call install,--all-extras --group dev)
	@mkdir -p $(@D) && touch $@

$(STAMPS)/bench: $(STAMPS)/dev
	@$(call install,--group bench)
	@touch $@

# Presidio's English model is not on PyPI.
$(STAMPS)/spacy-model: $(STAMPS)/bench
	if command -v micromamba >/dev/null; \
	then rm -rf build/spacy \
		&& micromamba create --quiet --yes --no-deps --prefix $(CURDIR)/build/spacy --channel conda-forge \
			spacy-model-en_core_web_sm=3.8.0 \
		&& cp -R build/spacy/en_core_web_sm* "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')"; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --no-audit --no-fund

# The emulator runs handlers on its own Python, which must match the layer's.
$(LAMBDA_PYTHON): | $(BIN)/uv
	if command -v micromamba >/dev/null && ! $(BIN)/uv python find 3.13 >/dev/null 2>&1; \
	then micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge python=3.13; \
	else $(BIN)/uv venv --quiet --python 3.13 $@; fi

build/emulator/.installed: | $(LAMBDA_PYTHON)
	$(BIN)/uv venv --quiet --clear --python $(LAMBDA_PYTHON)/bin/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D)/bin/python ministack==1.5.33
	@touch $@
