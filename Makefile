JOBS ?= $(shell nproc)
KUBERNETES_VERSION ?= 1.34.3
# The end-to-end suites mostly wait, so more of them run at once than there are cores.
TEST_JOBS ?= 4

SOURCES = $(shell find $(wildcard src include test e2e bench fuzz) -name '*.cc' -o -name '*.h')
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING
WITH_CONTROL_PLANE = tools=$$(scripts/control-plane-path.sh $(KUBERNETES_VERSION)) && PATH="$$tools:$$PATH"

.PHONY: all demo package test differential calibration soak sanitized side-by-side lint format clean

all:
	$(CONFIGURE) -B build
	cmake --build build -j $(JOBS) --target rebalancer

demo:
	scripts/install-packages.sh build
	$(MAKE) all
	build/rebalancer plan --snapshot examples/outage.json

package:
	scripts/install-packages.sh build package
	$(MAKE) all
	cpack --config build/CPackConfig.cmake

test:
	scripts/install-packages.sh build test
	$(CONFIGURE) -B build -DREBALANCER_TESTS=ON -DREBALANCER_WERROR=ON
	cmake --build build -j $(JOBS)
	tools=$$(scripts/control-plane-path.sh $(KUBERNETES_VERSION)) && PATH="$$tools:$$PATH" \
	  ctest --test-dir build -j $(TEST_JOBS) --output-on-failure --no-tests=error

# The long checks of docs/prediction.md, which CI leaves out.
PLACEMENTS ?= 5000
CALIBRATION_NODES ?= 300 1000

differential: build-e2e_differential
	$(WITH_CONTROL_PLANE) E2E_PLACEMENTS=$(PLACEMENTS) build/e2e/e2e_differential

calibration: build-e2e_scheduler
	for nodes in $(CALIBRATION_NODES); do \
	  $(WITH_CONTROL_PLANE) E2E_CALIBRATION_NODES=$$nodes build/e2e/e2e_scheduler \
	    --gtest_also_run_disabled_tests --gtest_filter='*Calibration*' || exit; \
	done

# Compares with kubernetes-sigs/descheduler v0.36.0: make side-by-side UPSTREAM=/path/to/descheduler
side-by-side: build-e2e_upstream
	@test -f "$(UPSTREAM)" || { echo "Set UPSTREAM to descheduler's binary." >&2; exit 2; }
	$(WITH_CONTROL_PLANE) UPSTREAM="$$(realpath "$(UPSTREAM)")" build/e2e/e2e_upstream

# SANITIZE is a value for -fsanitize=. Only the product is built with it, in a directory of its own.
SOAK_CYCLES ?= 200
SANITIZE ?=
comma := ,
SOAK_BUILD = build$(if $(SANITIZE),/sanitize-$(subst $(comma),-,$(SANITIZE)))

# ASan's usual quarantine of 256 MB would look like a leak.
soak: build-e2e_soak $(if $(SANITIZE),sanitized)
	$(WITH_CONTROL_PLANE) E2E_SOAK_CYCLES=$(SOAK_CYCLES) E2E_BINARY=$(CURDIR)/$(SOAK_BUILD)/rebalancer \
	  ASAN_OPTIONS=quarantine_size_mb=8 \
	  TSAN_OPTIONS=halt_on_error=1:suppressions=$(CURDIR)/cmake/tsan_suppressions.txt build/e2e/e2e_soak

sanitized:
	$(if $(SANITIZE),,$(error set SANITIZE, as in SANITIZE=thread))
	$(CONFIGURE) -B $(SOAK_BUILD) -DREBALANCER_SANITIZE=$(SANITIZE) \
	  -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
	cmake --build $(SOAK_BUILD) -j $(JOBS) --target rebalancer

build-e2e_%:
	scripts/install-packages.sh build test
	$(CONFIGURE) -B build -DREBALANCER_TESTS=ON -DREBALANCER_WERROR=ON
	cmake --build build -j $(JOBS) --target e2e_$*

# The figures of docs/performance.md. UPSTREAM is the path of a descheduler binary.
bench: build-bench_measure
	$(WITH_CONTROL_PLANE) build/bench/bench_measure $(if $(UPSTREAM),--upstream='$(UPSTREAM)') $(BENCH)

# The figures of docs/packing.md.
packbench: all
	scripts/install-packages.sh bench
	bench/packing/packing.py build/rebalancer $(BENCH)

microbench: build-bench_micro
	build/bench/bench_micro $(BENCH)

build-bench_%:
	scripts/install-packages.sh build test bench
	$(CONFIGURE) -B build -DREBALANCER_TESTS=ON -DREBALANCER_WERROR=ON -DREBALANCER_BENCHMARKS=ON
	cmake --build build -j $(JOBS) --target bench_$*

# One translation unit per target, so that clang-tidy parses each library's headers once.
lint:
	scripts/install-packages.sh build test lint
	@clang-format-16 --dry-run --Werror $(SOURCES)
	$(CONFIGURE) -B build/lint -DREBALANCER_TESTS=ON -DREBALANCER_BENCHMARKS=ON \
	  -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
	  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	run-clang-tidy-16 -p build/lint -j 2 -quiet

format:
	scripts/install-packages.sh lint
	@clang-format-16 -i $(SOURCES)

clean:
	rm -rf build
