PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint install install-dev

demo: install
	$(BIN)/splicezoo example demo
	$(BIN)/splicezoo evaluate --all --quick --out demo/run --force
	$(BIN)/splicezoo predict demo/genome.fa --model demo/run/best.h5 --intron-len 70-100 -o demo/introns.gff3
	@head -n 7 demo/introns.gff3

test: install-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed
install-dev: .venv/installed-dev

.venv/installed: pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
