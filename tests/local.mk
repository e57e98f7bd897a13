## Unit tests, replays of the fuzz corpora, and the tests of the command line.

if SMOKE_CHECK
check_PROGRAMS = tests/unit/base_test
cli_patterns = init
else
check_PROGRAMS = $(unit_tests) $(fuzz_targets)
cli_patterns = *
endif
check_LIBRARIES = tests/unit/libunit.a tests/fuzz/libreplay.a
tests_unit_libunit_a_SOURCES = tests/unit/unit.c tests/unit/unit.h
tests_fuzz_libreplay_a_SOURCES = tests/fuzz/replay.c tests/fuzz/fuzz.h

$(unit_tests): tests/unit/libunit.a
$(unit_tests): test_support = tests/unit/libunit.a libxbench.a $(CMOCKA_LIBS)

## tests/fuzz/run sets fuzz_main to libFuzzer's.
fuzz_main = tests/fuzz/libreplay.a
$(fuzz_targets): tests/fuzz/libreplay.a
$(fuzz_targets): test_support = $(fuzz_main)

## Automake cannot expand a wildcard, so this reaches TESTS through a substitution, which it leaves alone.
## The longest file goes first, so that it does not run alone at the end.
cli_files = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/cli/$(cli_patterns).bats)))
cli_tests = $(filter %/slurm.bats,$(cli_files)) $(filter-out %/slurm.bats,$(cli_files))

TESTS = @CLI_TESTS@ $(check_PROGRAMS)
TEST_EXTENSIONS = .bats
AM_TESTS_ENVIRONMENT = export XBENCH='$(abs_builddir)/xbench' srcdir='$(abs_srcdir)'; unset MAKEFLAGS MFLAGS MAKELEVEL;
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/m4/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/tap
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = $(LOG_COMPILER)

if !HAVE_CMOCKA
tests/unit/unit.$(OBJEXT): cmocka-is-missing
cmocka-is-missing:
	@echo 'The tests need cmocka. On Debian, install libcmocka-dev; then run ./configure again.' >&2; exit 1
endif

.PHONY: lint cmocka-is-missing
lint: config.h
	@cd $(srcdir) && LINT_CFLAGS='-std=c11 -include $(abs_builddir)/config.h -Isrc $(LIBRARY_CFLAGS) $(CMOCKA_CFLAGS)' \
	    tests/lint $(FILES)

.PHONY: check-growth
check-growth: xbench
	@XBENCH='$(abs_builddir)/xbench' $(srcdir)/tests/tap $(srcdir)/tests/growth/growth.bats

.PHONY: check-crash
check-crash: xbench
	$(srcdir)/tests/faults/crash_test.py ./xbench
	python3 -B $(srcdir)/tests/faults/service_crash_test.py ./xbench
	python3 -B $(srcdir)/tests/faults/search_crash_test.py ./xbench

## make bench BENCH='sweep --jobs 100000 --beside ninja'
.PHONY: bench
bench: xbench
	$(srcdir)/tests/bench/speed ./xbench $(BENCH)

EXTRA_DIST += tests/configure-in tests/lint tests/slurm-cluster tests/tap tests/fuzz/run

## Whole folders, as far as they exist.
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/tests/,cli dist doubles examples faults fuzz/corpus growth bench)))

## A test's log is no source, though it lies in one of those folders after a build in place.
dist-hook:
	rm -f $(distdir)/tests/cli/*.log $(distdir)/tests/cli/*.trs
