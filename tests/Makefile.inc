# `make check` runs the Criterion tests alone, and needs no Node.js. `./bootstrap test` runs all.

EXTRA_DIST += tests/bench tests/browser tests/e2e tests/fuzz tests/oracle tests/package \
	tests/legion-client/Cargo.toml tests/legion-client/src tests/otf2 tests/programs tests/releases \
	tests/run.js tests/runner tests/support tests/systems tests/unit/.clang-tidy

if HAVE_CRITERION
check_PROGRAMS = tests/unit/run
TESTS = tests/unit/run
endif
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS)
tests_unit_run_LDADD = $(LDADD) $(CRITERION_LIBS)

unit-tests: $(check_PROGRAMS)

lint format:
	$(SHELL) $(srcdir)/bootstrap test $@ $(FILES)

print-lint-flags:
	@printf '%s\n' -std=c11 -I. -D_GNU_SOURCE $(DEFS) $(REQUIRED_CFLAGS) $(CRITERION_CFLAGS) \
		$(LIBDW_CFLAGS) $(MPICH_CFLAGS) $(OPENMPI_CFLAGS) \
		-DPKGLIBDIR='"lib"' -DPKGDATADIR='"share"'

EXTRA_PROGRAMS = tests/bench/floor tests/bench/load-json
tests_bench_load_json_SOURCES = tests/bench/load_json.c
tests_bench_floor_SOURCES = tests/bench/floor.c

# The benchmarks are scripts for Node.js, which building critline does not need.
has-node:
	@node -e 'process.exit(require("os").availableParallelism ? 0 : 1)' 2>/dev/null || { \
		echo "The benchmarks need Node.js 18.18 or later (Debian's nodejs)." >&2; exit 1; }

bench: has-node critline$(EXEEXT) tests/bench/floor$(EXEEXT)
	CC='$(CC)' CRITLINE=critline$(EXEEXT) CRITLINE_FLOOR=tests/bench/floor$(EXEEXT) \
		node $(srcdir)/tests/bench/run.js $(INPUTS)

bench-chrome: has-node critline$(EXEEXT) tests/bench/load-json$(EXEEXT)
	CRITLINE=critline$(EXEEXT) node $(srcdir)/tests/bench/chrome.js tests/bench/load-json$(EXEEXT)

bench-calibration: has-node all
	CRITLINE=critline$(EXEEXT) node $(srcdir)/tests/bench/calibration.js

bench-site: has-node critline$(EXEEXT)
	CRITLINE=critline$(EXEEXT) node $(srcdir)/tests/bench/site.js

bench-ranks: has-node all
	CRITLINE=critline$(EXEEXT) node $(srcdir)/tests/bench/ranks.js

# Needs a build configured as tests/runner/fuzz.js does it.
fuzzer: libcritline.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o fuzz-$(TARGET) \
		$(srcdir)/tests/fuzz/$(PROGRAM)*.c $(srcdir)/tests/fuzz/harness.c \
		$(srcdir)/tests/fuzz/database_mutator.c $(LDADD)

.PHONY: bench bench-calibration bench-chrome bench-ranks bench-site format fuzzer has-node lint \
	print-lint-flags reference unit-tests
