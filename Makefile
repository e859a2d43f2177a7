# Every target sets up what it needs under .envs/. docs/development.md describes them.

BUILD_ENV := $(CURDIR)/.envs/build
TEST_ENV := $(CURDIR)/.envs/test
WITH_BUILD_TOOLS := PATH="$(BUILD_ENV)/bin:$$PATH"
PYTHON := "$(TEST_ENV)/bin/python"
# The tests spend much of their time waiting for servers.
PYTEST := $(PYTHON) -m pytest --numprocesses 3 --dist loadgroup
SERVICE_TESTS := tests/system/service tests/system/failover
RUFF := "$(TEST_ENV)/bin/ruff"
CPP_FILES = $(shell find src tests/unit tests/simulation -name '*.cpp' -o -name '*.cc' -o -name '*.h' -o -name '*.hpp')

BUILD_TOOLS := .envs/build/.created
TEST_TOOLS := .envs/test/.requirements-installed
JARS := .envs/jars/.created

.PHONY: build demo openapi reference unit unit-sanitized simulate soak fuzz system races test test-full lint lint-cpp lint-python format bench

# The targets share build folders, and ninja already uses every core.
.NOTPARALLEL:
.DELETE_ON_ERROR:

# The modules below api do not embed the console, so they compile while its packages download.
build: build/build.ninja
	$(MAKE) --no-print-directory --silent console & \
		$(WITH_BUILD_TOOLS) cmake --build --preset release --target serac_endpoint; \
		status=$$?; wait $$! && exit $$status
	$(WITH_BUILD_TOOLS) cmake --build --preset release --target serac

demo: build
	build/serac demo

# The console's types and the tests read the committed file. A test fails when it is out of date.
openapi: build/build.ninja web/node_modules/.installed
	$(WITH_BUILD_TOOLS) cmake --build --preset release --target print_openapi
	build/print_openapi > build/openapi.json
	$(IN_WEB) npx prettier --parser json --print-width 110 < ../build/openapi.json > ../src/api/openapi.json

# A test fails when this is out of date, too.
reference: build $(TEST_TOOLS)
	PYTHONPATH=packaging $(PYTHON) scripts/reference.py build/serac > build/reference.md
	mv build/reference.md docs/reference.md

unit: build/build.ninja
	$(WITH_BUILD_TOOLS) cmake --build --preset release --target unit_tests
	build/unit_tests --gtest_brief=1

unit-sanitized: build/sanitize/build.ninja
	$(WITH_BUILD_TOOLS) cmake --build --preset sanitize --target unit_tests
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 build/sanitize/unit_tests --gtest_brief=1

# A simulation has one thread, so each core takes a share of the scenarios.
simulate: CORES = $(shell getconf _NPROCESSORS_ONLN)
simulate: build/build.ninja
	$(WITH_BUILD_TOOLS) cmake --build --preset release --target simulation
	seq 0 $$(($(CORES) - 1)) | GTEST_TOTAL_SHARDS=$(CORES) xargs -P $(CORES) -I {} \
		env GTEST_SHARD_INDEX={} build/simulation --gtest_brief=1

# For each scenario.
soak: export SEEDS ?= 12000
soak: simulate

# For each parser.
fuzz: export FUZZ_SECONDS ?= 60
fuzz: export FUZZ_SEED ?= $(shell date +%s)
fuzz: build/fuzz/build.ninja
	$(WITH_BUILD_TOOLS) cmake --build --preset fuzz --target unit_tests
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 build/fuzz/unit_tests --gtest_filter='Fuzz*'

# The conformance suites, which the system tests run against each server, are among the unit tests.
system: build unit $(TEST_TOOLS) $(JARS)
	$(PYTEST) -m "not full" $(ARGS)

# A service may be killed before it can fail, so the reports decide as well as the tests.
races: RACE_REPORTS := $(CURDIR)/build/races/reports
races: build/races/build.ninja $(TEST_TOOLS) $(JARS)
	$(WITH_BUILD_TOOLS) cmake --build --preset races --target serac
	rm -rf "$(RACE_REPORTS)" && mkdir "$(RACE_REPORTS)"
	SERAC_BIN=build/races/serac \
		TSAN_OPTIONS="log_path='$(RACE_REPORTS)/race' suppressions='$(CURDIR)/tests/races.supp'" \
		$(PYTEST) $(SERVICE_TESTS) -m "not full" $(ARGS)
	! grep --recursive --no-filename '' "$(RACE_REPORTS)"

test: unit unit-sanitized simulate system

test-full: unit unit-sanitized simulate races build $(TEST_TOOLS) $(JARS)
	$(PYTEST) $(ARGS)

lint: lint-python lint-cpp

lint-cpp: build/lint/build.ninja $(TEST_TOOLS)
	$(WITH_BUILD_TOOLS) ninja -C build/lint build.ninja
	$(WITH_BUILD_TOOLS) clang-format --dry-run --Werror $(CPP_FILES)
	$(PYTHON) scripts/clang_tidy.py $(ARGS)

lint-python: $(TEST_TOOLS)
	$(RUFF) check .
	$(RUFF) format --check .
	$(PYTHON) -m mypy

format: $(BUILD_TOOLS) $(TEST_TOOLS)
	$(WITH_BUILD_TOOLS) clang-format -i $(CPP_FILES)
	$(RUFF) check --select I --fix .
	$(RUFF) format .

bench: build $(TEST_TOOLS) servers
	$(PYTHON) -m bench $(ARGS)

# Ninja reconfigures by itself after the first time.
build/build.ninja: | $(BUILD_TOOLS)
	$(WITH_BUILD_TOOLS) cmake --preset release

build/%/build.ninja: | $(BUILD_TOOLS)
	$(WITH_BUILD_TOOLS) cmake --preset $*

$(BUILD_TOOLS): environment.yml
	scripts/create-env .envs/build $<

.envs/test/.created: tests/environment.yml
	scripts/create-env .envs/test $<

$(TEST_TOOLS): tests/requirements.txt .envs/test/.created
	$(PYTHON) -m pip install --quiet --root-user-action ignore --requirement $<
	touch $@

$(JARS): tests/pom.xml | .envs/test/.created
	scripts/fetch-jars .envs/jars $<

# It adds the other servers to `system` and `test-full`.
include tests/servers/servers.mk

# It adds the console to `unit`, `lint`, `format` and `test`.
include web/console.mk

# It adds `package` and `install`.
include packaging/packaging.mk
