# `make check` runs the Criterion tests alone, and needs no Node.js. `./bootstrap test` runs all.

EXTRA_DIST += tests/bench tests/browser tests/e2e tests/fuzz tests/oracle tests/package \
	tests/otf2 tests/programs tests/releases \
	tests/run.js tests/runner tests/support tests/unit/.clang-tidy

if HAVE_CRITERION
check_PROGRAMS = tests/unit/run
TESTS = tests/unit/run
endif
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS)
tests_unit_run_LDADD = $(LDADD) $(CRITERION_LIBS)
tests_unit_run_SOURCES = \
	tests/unit/analysis_clock.c \
	tests/unit/analysis_faults.c \
	tests/unit/analysis_parsers.c \
	tests/unit/analysis_passes.c \
	tests/unit/analysis_path.c \
	tests/unit/analysis_results.c \
	tests/unit/analysis_scope.c \
	tests/unit/analysis_statistics.c \
	tests/unit/base_buffer.c \
	tests/unit/base_error.c \
	tests/unit/base_file.c \
	tests/unit/base_json_scan.c \
	tests/unit/base_map.c \
	tests/unit/base_memory.c \
	tests/unit/base_sort.c \
	tests/unit/base_stream.c \
	tests/unit/base_text.c \
	tests/unit/base_varint.c \
	tests/unit/base_vec.c \
	tests/unit/base_workers.c \
	tests/unit/importer_chrome.c \
	tests/unit/importer_legion.c \
	tests/unit/importer_openmp.c \
	tests/unit/importer_openmp_text.c \
	tests/unit/importer_recording.c \
	tests/unit/lane_model.c \
	tests/unit/lane_model.h \
	tests/unit/logs.c \
	tests/unit/logs.h \
	tests/unit/random.h \
	tests/unit/schedule_model.c \
	tests/unit/schedule_model.h \
	tests/unit/schedule_profile.c \
	tests/unit/schedule_profile.h \
	tests/unit/schema_btree.c \
	tests/unit/schema_changes.c \
	tests/unit/schema_plots.c \
	tests/unit/schema_profile.c \
	tests/unit/schema_segments.c \
	tests/unit/schema_tracks.c \
	tests/unit/schema_writer.c \
	tests/unit/scratch.c \
	tests/unit/scratch.h \
	tests/unit/selection_queries.c \
	tests/unit/server_routes.c

unit-tests: $(check_PROGRAMS)

lint format:
	$(SHELL) $(srcdir)/bootstrap test $@ $(FILES)

print-lint-flags:
	@printf '%s\n' -std=c11 -I. -D_GNU_SOURCE $(DEFS) $(REQUIRED_CFLAGS) $(CRITERION_CFLAGS) \
		$(LIBDW_CFLAGS) -DPKGLIBDIR='"lib"' -DPKGDATADIR='"share"'

EXTRA_PROGRAMS = tests/bench/floor tests/bench/load-json
tests_bench_load_json_SOURCES = tests/bench/load_json.c
tests_bench_floor_SOURCES = tests/bench/floor.c

bench: critline$(EXEEXT) tests/bench/floor$(EXEEXT)
	CC='$(CC)' CRITLINE=critline$(EXEEXT) CRITLINE_FLOOR=tests/bench/floor$(EXEEXT) \
		node $(srcdir)/tests/bench/run.js $(INPUTS)

bench-chrome: critline$(EXEEXT) tests/bench/load-json$(EXEEXT)
	CRITLINE=critline$(EXEEXT) node $(srcdir)/tests/bench/chrome.js tests/bench/load-json$(EXEEXT)

# Needs a build configured as tests/runner/fuzz.js does it.
fuzzer: libcritline.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o fuzz-$(TARGET) \
		$(srcdir)/tests/fuzz/$(TARGET)*.c $(srcdir)/tests/fuzz/harness.c $(LDADD)

.PHONY: bench bench-chrome format fuzzer lint print-lint-flags reference unit-tests
