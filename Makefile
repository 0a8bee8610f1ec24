PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
# Where Python may not save bytecode as it goes, every process would compile it again.
COMPILE := $(BIN)/python -m compileall -q shared edge_agent services training cli
# An install also builds the gRPC stubs, the web bundles and the pose weights.
BUILD_INPUTS := pyproject.toml constraints.txt hatch_build.py web/package-lock.json web/build.mjs \
	$(shell find proto web/src -type f) $(wildcard pose_networks/*.*)
# TRITON=1 runs the networks on a real Triton server. It needs Linux.
TRITON_VENV := .tools/triton
TRITON_SERVER := $(if $(TRITON),$(TRITON_VENV)/installed)
TRITON_OPTION := $(if $(TRITON),--triton $(TRITON_VENV))

.PHONY: run test lint drill drill-rolling load install install-dev nats triton images wheel bench constraints clean

run: install nats $(TRITON_SERVER)
	$(BIN)/eightcount up --demo --data .data $(TRITON_OPTION)

test: lint nats
	$(BIN)/pytest -n 2 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against proto/released.binpb
	cd web && npm run check
	@! grep -nE 'https?://' constraints.txt && ! grep -n '"resolved"' web/package-lock.json

drill: install-dev nats
	$(BIN)/python -m drills

# Needs Helm and Bubblewrap; .ci/run shows how to get them.
drill-rolling: install-dev nats triton
	$(BIN)/python -m drills.rolling

# MINUTES=30 makes it a soak.
load: install-dev nats $(TRITON_SERVER)
	$(BIN)/python -m benchmarks.load $(TRITON_OPTION) $(if $(MINUTES),--minutes $(MINUTES))

install: $(VENV)/installed
install-dev: $(VENV)/installed-dev
triton: $(TRITON_VENV)/installed

$(VENV)/installed: $(BUILD_INPUTS)
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --editable .
	$(COMPILE)
	touch $@

$(VENV)/installed-dev: $(BUILD_INPUTS)
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --editable '.[dev,mediapipe,train]'
	$(COMPILE)
	touch $(VENV)/installed $@

$(TRITON_VENV)/installed: deploy/images/triton.txt
	$(PYTHON) -m venv $(TRITON_VENV)
	$(TRITON_VENV)/bin/pip install --quiet --requirement $<
	touch $@

nats:
	@.ci/get-nats $(BIN)

# Needs buildah and root. BASE=debian makes its own base image, for where no registry can be reached.
images: install-dev nats
	deploy/images/build $(BASE)
	EIGHTCOUNT_IMAGES=1 $(BIN)/pytest tests/deploy/test_pods.py

wheel: install-dev
	$(BIN)/python -m build --wheel

# Needs the real test data; see docs/benchmarks.md. BENCH=features runs one.
BENCH ?= features pose scoring views encoders unfamiliar fairness limits service_limits fitting live_scores advice groups rehearsals couples \
	moves beats music_offsets calibration calibration_bias capture aniposelib live avatar_sync headset recording_clock \
	lesson_making pages roster event_memory
bench: install-dev nats
	for name in $(BENCH); do $(BIN)/python -m benchmarks.$$name || exit; done

constraints:
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/pip install --quiet --editable '.[dev,mediapipe,train]'
	.venv-lock/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

# Leaves .data, where `make run` keeps its studios.
clean:
	rm -rf .venv .venv-* .tools demo dist web/dist web/node_modules
