PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: book test lint test-site sync lock

book: $(READY)
	$(BIN)/retailcausal book $(if $(SIZE),--size $(SIZE))

test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Opens every page of the built book in Chromium.
test-site: book
	$(BIN)/pytest -q -m site tests/site

# Brings each notebooks/NAME.py and NAME.ipynb into step.
sync: $(READY)
	$(BIN)/jupytext --quiet --sync notebooks/*.py

lock:
	uv pip compile --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml -o requirements.lock

$(READY): requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
