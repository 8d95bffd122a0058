PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOILSPEC := $(BIN)/soilspec
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

SWEEP ?= configs/honghu_sweep.yaml
GEEVES := data/geeves/pairs.csv.gz
PUBLIC := $(GEEVES) data/limesoda/H.138.csv.gz data/nirsoil/test.csv.gz

.PHONY: help demo test lint table2 table3 reproduce sweep check accuracy bench wheel history lowest libraries sites screening findings trust schema clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/installed ## Install, then run EPO + MBL on simulated soils
	$(SOILSPEC) run configs/honghu_p1_mbl.yaml

test: lint ## Install, then run ruff, mypy, the import rules and pytest
	OPENBLAS_THREAD_TIMEOUT=16 $(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

table2: $(VENV)/installed ## The Honghu paper's Table 2 and its report, on simulated soils
	$(SOILSPEC) run configs/honghu_table2.yaml

table3: $(VENV)/installed ## The Veris paper's Table 3 and its report, on simulated soils
	$(SOILSPEC) run configs/veris_table3.yaml

reproduce: table2 table3 ## Both papers

sweep: $(VENV)/installed ## Run SWEEP=<configs>, with ARGS="--jobs 4" or "--scheduler ADDRESS"
	$(SOILSPEC) sweep $(SWEEP) $(ARGS)

check: $(VENV)/installed $(PUBLIC) ## Compare every config with its pinned metrics; ARGS=--update pins
	$(SOILSPEC) check configs/*.yaml $(ARGS)

accuracy: $(VENV)/installed $(GEEVES) ## Compare `auto` with the papers' models on real soils
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

libraries: $(VENV)/installed-bench ## Compare `auto` with PLS, Cubist and MBL on the soils in SOILSPEC_TEST_DATA
	$(BIN)/python -m benchmarks.libraries

sites: $(VENV)/installed ## Measure what 10 and 20 lab values give on its farms
	$(BIN)/python -m benchmarks.sites

screening: $(VENV)/installed ## Count the faults, planted in its farms, that `screen` finds
	$(BIN)/python -m benchmarks.screening

findings: $(VENV)/installed $(GEEVES) ## Judge the papers' findings on five simulator seeds, and on real soils
	$(BIN)/python -m benchmarks.stand_ins

trust: $(VENV)/installed ## Measure intervals, flags and defaults on the soils in SOILSPEC_TEST_DATA
	$(BIN)/python -m benchmarks.trust $(ARGS)

bench: $(VENV)/installed-bench ## Time everything beside the installed peers; ARGS names sections
	$(BIN)/python -m benchmarks $(ARGS)

wheel: history $(VENV)/installed-dev ## Build the wheel; try it, and this commit's git URL, in clean environments
	rm -rf dist
	$(BIN)/python -m build --wheel
	PYTHON=$(PYTHON) sh tests/try_install.sh "$(CURDIR)"/dist/*.whl
	PYTHON=$(PYTHON) sh tests/try_install.sh "git+file://$(CURDIR)"

# pip installs a git URL through a filtered clone, which from a shallow one fetches without end.
history:
	@test "$$(git rev-parse --is-shallow-repository)" = false || \
		{ echo "make wheel needs the full history: run git fetch --unshallow." >&2; exit 2; }

lowest: ## Test with the oldest libraries that pyproject.toml allows, in a clean environment
	PYTHON=$(PYTHON) sh tests/try_lowest.sh

schema: $(VENV)/installed ## Write configs/schema.json again, after changing a setting
	$(BIN)/python -m soilspec_cli.config > configs/schema.json

clean: ## Remove results/, builds and caches; keep the environment and data/
	rm -rf results build dist .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(PIP) --editable '.[dev]'
	touch $@

$(VENV)/installed-bench: $(VENV)/installed-dev
	$(PIP) --editable '.[bench]'
	touch $@

$(PUBLIC): | $(VENV)/installed
	$(SOILSPEC) fetch $(notdir $(@D)) $(if $(SOILSPEC_TEST_DATA),--from "$(SOILSPEC_TEST_DATA)/$(@D)/upstream")
