PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
# The install also builds the web bundle and the pose weights.
BUILD_INPUTS := pyproject.toml constraints.txt hatch_build.py web/package-lock.json web/build.mjs $(shell find web/src -type f)

.PHONY: run test lint install wheel bench constraints clean

run: install
	$(BIN)/eightcount demo demo
	$(BIN)/eightcount score demo/teacher.mp4 demo/wrong-arm.mp4 --report demo/report.html
	@echo; echo "Open demo/report.html to watch the review."

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && npm run check
	@! grep -nE 'https?://' constraints.txt && ! grep -n '"resolved"' web/package-lock.json

install: $(INSTALLED)

$(INSTALLED): $(BUILD_INPUTS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,mediapipe]'
	touch $@

wheel: install
	$(BIN)/python -m build --wheel

# Needs the real test data; see docs/benchmarks.md.
bench: install
	for name in pose score_speed scoring views beats music_offsets calibration capture aniposelib live; do \
		$(BIN)/python -m benchmarks.$$name || exit; done

constraints:
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/pip install --quiet --editable '.[dev,mediapipe]'
	.venv-lock/bin/pip freeze --exclude-editable > constraints.txt

clean:
	rm -rf .venv .venv-* demo dist web/dist web/node_modules
