BIN := .venv/bin
CIPHERBENCH := $(BIN)/cipherbench
C_FILES = $(shell git ls-files '*.c' '*.h')

.PHONY: bench test test-all lint format paper baseline docs

# The first tables: a few ciphers on three simulated cores, and on this machine.
bench:
	@scripts/setup bench
	$(CIPHERBENCH) run --study results/studies/bench.toml

test:
	@scripts/setup test
	$(BIN)/pytest -n auto -m 'not exhaustive'

# Adds every variant on every platform at every -O level.
test-all:
	@scripts/setup test
	$(BIN)/pytest -n auto

lint:
	@scripts/setup test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@clang-format --dry-run --Werror $(C_FILES)

format:
	@scripts/setup test
	$(BIN)/ruff format .
	@clang-format -i $(C_FILES)

# Redraws the papers' tables and figures, under results/runs/.
paper:
	@scripts/setup test
	for study in results/studies/*.toml; do $(CIPHERBENCH) run --study $$study || exit; done

# Measures afresh what the docs quote, and rewrites their tables.
baseline:
	@scripts/setup test
	$(BIN)/python scripts/baseline.py
	$(BIN)/python scripts/generate_docs.py
	$(BIN)/python scripts/transcripts.py

# The manual as a site, in site/.
docs:
	@scripts/setup test
	$(BIN)/zensical build --strict
