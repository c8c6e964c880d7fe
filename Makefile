# A thin front for CMake and Ninja. Targets install the Debian packages that they lack, and say so.
BUILD ?= build
PREFIX ?= /usr/local
KERNELS ?= 1000
SEED ?= 1
MINUTES ?= 10
CALIBRATE ?= record

# Not every shell expands the tilde in PREFIX=~/folder.
INSTALL_PREFIX = $(patsubst ~/%,$(HOME)/%,$(or $(PREFIX),$(error PREFIX is empty. Name a folder, such as ~/.local)))
TOOLS := build/venv/bin
PYTEST = $(TOOLS)/pytest --build="$(BUILD)" -n auto
C_SOURCES = $(shell find src tests -name '*.c')
FORMATTED = $(shell find include src tests examples bench -name '*.[ch]' -o -name '*.cu' -o -name '*.cpp')

.PHONY: all configure install uninstall package demo test test-sanitised test-gpu coverage fuzz fuzz-parsers bench calibrate lint format docs tools pycuda clean
.NOTPARALLEL:

all: configure
	@cmake --build "$(BUILD)"

configure:
	@scripts/install-packages build
	@test -f "$(BUILD)/build.ninja" || cmake -G Ninja -B "$(BUILD)" $(CMAKE_FLAGS)

install: all
	@umask 022 && cmake --install "$(BUILD)" --prefix "$(INSTALL_PREFIX)"

uninstall:
	cd "$(DESTDIR)$(INSTALL_PREFIX)" && rm -rf bin/heddle bin/heddle-gdb lib/heddle lib/pkgconfig/heddle.pc \
	  share/doc/heddle share/man/man1/heddle.1* share/bash-completion/completions/heddle \
	  share/zsh/*/_heddle share/fish/vendor_completions.d/heddle.fish

package: all
	@scripts/install-packages package
	@umask 022 && cd "$(BUILD)" && cpack

demo: all
	"$(BUILD)/bin/heddle" run examples/raytrace.cu "$(BUILD)/raytrace.png"

# A build that was configured before the tests' libraries were installed has no unit tests, so it is configured again.
test: tools all pycuda
	@cmake -B "$(BUILD)" --log-level=WARNING >/dev/null
	@cmake --build "$(BUILD)" --target unit-tests
	$(PYTEST) $(TESTS)

test-sanitised:
	@$(MAKE) --no-print-directory test BUILD=build/sanitised CMAKE_FLAGS=-DHEDDLE_SANITISE=ON

test-gpu: tools
	$(PYTEST) --gpu tests/test_programs.py

coverage: tools
	@$(MAKE) --no-print-directory all BUILD=build/coverage CMAKE_FLAGS=-DHEDDLE_COVERAGE=ON
	@cmake --build build/coverage --target unit-tests
	scripts/coverage build/coverage -n auto

fuzz: all
	python3 tests/random/fuzz.py --heddle "$(BUILD)/bin/heddle" --kernels $(KERNELS) --seed $(SEED) $(FUZZ_FLAGS)

fuzz-parsers: tools all
	$(TOOLS)/python tests/fuzz/run.py --build "$(BUILD)" --minutes $(MINUTES) $(TARGETS)

bench: all
	@scripts/install-packages nvcc bench
	@python3 bench/run.py --heddle "$(BUILD)/bin/heddle" --folder "$(BUILD)/bench" $(BENCH)

calibrate: all
	@test "$(firstword $(CALIBRATE))" = published || scripts/install-packages nvcc
	@python3 bench/calibrate/calibrate.py --heddle "$(BUILD)/bin/heddle" --folder "$(BUILD)/calibrate" $(CALIBRATE)

lint: tools configure
	@scripts/install-packages lint
	@cmake -B "$(BUILD)" --log-level=WARNING >/dev/null
	@echo clang-format; clang-format-19 --dry-run --Werror $(FORMATTED)
	$(TOOLS)/ruff check .
	$(TOOLS)/ruff format --check .
	$(TOOLS)/mypy
	@echo portability; scripts/portability.py "$(BUILD)"
	@echo clang-tidy; scripts/tidy "$(BUILD)" $(C_SOURCES)

format: tools
	@scripts/install-packages lint
	@clang-format-19 -i $(FORMATTED)
	$(TOOLS)/ruff format .

docs: all
	python3 scripts/list_features.py "$(BUILD)" > docs/supported.md

tools:
	@scripts/install-packages test
	@cmp -s tests/requirements.txt build/venv/requirements.txt || { \
	  echo "Installing into build/venv:" $$(cat tests/requirements.txt) && python3 -m venv build/venv && \
	  $(TOOLS)/pip install --quiet --disable-pip-version-check -r tests/requirements.txt && \
	  cp tests/requirements.txt build/venv/; }

# PyCUDA comes only as source. It is built on Heddle's headers, and without optimising, which takes far less time.
pycuda: tools all
	@CFLAGS="-O0 -g0 -w" CXXFLAGS="-O0 -g0 -w" "$(BUILD)/bin/heddle" exec \
	  $(TOOLS)/pip install --quiet --disable-pip-version-check pycuda==2026.1

clean:
	rm -rf "$(BUILD)"
