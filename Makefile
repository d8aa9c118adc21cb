PYTHON ?= python3
COMMIT ?= c496552
BIN := .venv/bin

.PHONY: demo test quick lint package versions bench against fuzz screenshots reference pins

demo: .venv/run
	@$(BIN)/guildboard demo

test: .venv/dev
	$(BIN)/pytest -n auto $(ARGS)

quick: .venv/dev
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

package: .venv/dev
	$(BIN)/python -m scripts.check_package

versions: .venv/dev
	$(BIN)/python -m scripts.versions

bench: .venv/dev
	$(BIN)/python -m compileall -q core tui themes guildboard
	$(BIN)/python -m scripts.bench $(ARGS)

against: .venv/dev
	$(BIN)/python -m compileall -q core tui themes guildboard
	$(BIN)/python -m scripts.bench.against $(COMMIT) $(ARGS)

fuzz: .venv/dev
	$(BIN)/pip install --quiet atheris==3.0.0
	$(BIN)/python -m scripts.fuzz load -max_total_time=60
	$(BIN)/python -m scripts.fuzz patch -max_total_time=60

screenshots: .venv/dev
	$(BIN)/python -m scripts.screenshots

reference: .venv/dev
	$(BIN)/python -m scripts.reference

pins: .venv/dev
	(head -n 1 requirements-dev.txt; $(BIN)/pip freeze --exclude guildboard --exclude atheris) > .venv/pins
	mv .venv/pins requirements-dev.txt

.venv/run: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt --editable .
	@touch $@

.venv/dev: .venv/run
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@
