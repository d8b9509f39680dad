VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
READY := .venv/installed
KERNEL := {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}

.PHONY: book lab test lint test-site sync lock

book: $(READY)
	$(BIN)/retailcausal book $(if $(SIZE),--size $(SIZE))

# Served from this folder, so that Jupytext finds the file that pairs the notebooks.
lab: $(READY)
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Opens every page of the built book in Chromium, and runs its downloads.
test-site: book
	$(BIN)/pytest -q -n 2 -m site tests/site

# Brings each notebooks/NAME.py and NAME.ipynb into step with the newer of the two.
# Jupytext may refuse to open a notebook that is newer than its script, hence the touch.
sync: $(READY)
	$(BIN)/jupytext --quiet --sync --update-metadata '$(KERNEL)' notebooks/*.py
	touch notebooks/*.py

lock:
	uv pip compile --universal --python-version $(VERSION) --all-extras --no-header --no-annotate \
		pyproject.toml -o requirements.lock

$(READY): requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
