# Each target sets up what it needs: system packages, a virtual environment and the build.
#
#   make demo    evaluate and render on both backends, and write a picture to out/
#   make test    run the tests
#   make test-isa  repeat the CPU kernels' tests on this processor's other instruction sets
#   make lint    check style and types
#   make bench   time pbrpy beside its peers, which get their own environment
#   make sweep   time every public call at three sizes
#   make build   recompile in place after a change to csrc/ or shaders/
#   make tables  compute the albedos' fits and tables again, after a change to their lobes
#   make gallery draw the pictures in docs/ again
#   make api     write docs/api.md again, after a change to a public signature or summary
#   make sanitize  run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make drivers  run tests on zink, and on real cards' drivers over shims
#   make gpu-check  test and time the GL backend on this machine's GPU, and print a report
#   make tsan    drive the thread pool under ThreadSanitizer
#   make stress  run the stress tests at their full size, which takes 9 GB of memory
#   make wheel   write an sdist and a manylinux wheel to dist/
#   make check-install  install those and the git checkout on the OLDEST and the NEWEST Python
#   make aarch64 cross-compile for aarch64, and test that under QEMU
#   make clean   remove what the build made
#
# ARGS is passed on to the demo, pytest or the benchmarks: make test ARGS="-k grid".

PYTHON ?= python3
OLDEST ?= python3.11
NEWEST ?= $(PYTHON)
BIN := .venv/bin

C_SOURCES := $(shell find csrc -name '*.c')
C_HEADERS := $(shell find csrc shaders -name '*.h')
BUILD_INPUTS := setup.py $(addprefix pbrpy/_base/,schema.py declarations.py kernel.py)
BUILD_INPUTS += $(wildcard buildtools/*.py) $(shell find csrc shaders -type f)

.PHONY: sanitize demo test test-tensors test-isa lint bench sweep build tables gallery api clean
.PHONY: wheel check-install aarch64 tsan stress drivers gpu-check

demo: build
	$(BIN)/pbrpy demo $(ARGS)
	$(BIN)/python -m examples.preview_library

# The tests start hundreds of interpreters, which should neither compile the same modules again
# nor each start a pool of BLAS threads.
test test-tensors test-isa sanitize: export PYTHONDONTWRITEBYTECODE :=
test test-tensors test-isa sanitize: export OPENBLAS_NUM_THREADS := 1
PARALLEL := --numprocesses=auto --dist=worksteal

test: build
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)
	$(if $(ARGS),,$(MAKE) test-tensors)

test-tensors: build
	$(BIN)/python -m pytest $(PARALLEL) tests/tensors $(ARGS)

test-isa: build
	scripts/test-instruction-sets $(BIN)/python $(PARALLEL) $(ARGS)

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/stubtest --concise --allowlist scripts/stubtest-allowlist.txt pbrpy._core pbrpy._gl
	@echo clang-format
	@$(BIN)/clang-format --dry-run --Werror $(C_SOURCES) $(C_HEADERS)
	@echo clang-tidy
	@echo $(C_SOURCES) | xargs -n 1 -P "$$(nproc)" $(BIN)/clang-tidy --quiet -p build

bench: .venv-bench/installed build
	.venv-bench/bin/python -m benchmarks $(ARGS)

sweep: build
	$(BIN)/python -m benchmarks.sweep $(ARGS)

# A second make sees the stamp that installing may just have left, and so does not compile again.
build: .venv/installed
	@$(MAKE) --silent build/compiled

tables: build
	for made in albedo_fits facet_fits film_fits glass_table; do $(BIN)/python -m buildtools.$$made; done
	$(BIN)/clang-format -i shaders/terms/*_fits.h

gallery: build
	$(BIN)/python docs/make_gallery.py

api: build
	$(BIN)/python docs/make_api.py

sanitize: build
	scripts/test-sanitized $(ARGS)

tsan: build
	scripts/test-sanitized-threads

stress: build
	$(BIN)/python -m pytest tests/stress --full-size $(ARGS)

drivers: build build/drivers/complete
	$(BIN)/python -m pytest --numprocesses=auto tests/drivers
	scripts/with-driver zink scripts/test-gl $(BIN)/python --numprocesses=auto

gpu-check: build
	@scripts/check-gpu $(BIN)/python

wheel: .venv/installed
	scripts/build-wheel $(BIN)/python

check-install: wheel
	scripts/check-install $(BIN)/python oldest $(OLDEST) $(ARGS)
	scripts/check-install $(BIN)/python newest $(NEWEST) $(ARGS)

aarch64: .venv/installed
	@scripts/install-system-packages scripts/apt-packages-aarch64.txt
	scripts/test-aarch64 $(BIN)/python $(ARGS)

clean:
	rm -rf build dist *.egg-info pbrpy/*.so

.venv/installed: pyproject.toml scripts/apt-packages.txt
	@scripts/install-system-packages scripts/apt-packages.txt
	@scripts/install-pbrpy $(PYTHON) .venv --group test --group lint
	@touch $@ build/compiled

build/drivers/complete: scripts/install-test-drivers
	@scripts/install-test-drivers build/drivers

build/compiled: $(BUILD_INPUTS)
	@echo Compiling pbrpy
	$(BIN)/python setup.py -q build_ext --inplace
	@touch $@

.venv-bench/installed: .venv/installed benchmarks/requirements.txt benchmarks/apt-packages.txt
	@scripts/install-system-packages benchmarks/apt-packages.txt
	@scripts/install-pbrpy $(PYTHON) .venv-bench --requirement benchmarks/requirements.txt
	@touch $@
