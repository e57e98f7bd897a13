## Unit tests, replays of the fuzz corpora, and the tests of the command line.

check_PROGRAMS = $(unit_tests) $(fuzz_targets)
check_LIBRARIES = tests/unit/libunit.a tests/fuzz/libreplay.a
tests_unit_libunit_a_SOURCES = tests/unit/unit.c tests/unit/unit.h
tests_fuzz_libreplay_a_SOURCES = tests/fuzz/replay.c tests/fuzz/fuzz.h

$(unit_tests): tests/unit/libunit.a
$(unit_tests): test_support = tests/unit/libunit.a $(CMOCKA_LIBS)

## tests/fuzz/run sets fuzz_main to libFuzzer's.
fuzz_main = tests/fuzz/libreplay.a
$(fuzz_targets): tests/fuzz/libreplay.a
$(fuzz_targets): test_support = $(fuzz_main)

TESTS = $(unit_tests) $(fuzz_targets)

## Whole folders, as far as they exist.
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/tests/,cli doubles fuzz/corpus bench)))
