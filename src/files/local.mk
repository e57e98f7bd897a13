libxbench_a_SOURCES += \
	src/files/depfile.c src/files/depfile.h \
	src/files/fact_check.c src/files/fact_check.h \
	src/files/facts.c src/files/facts.h \
	src/files/file_stat.c src/files/file_stat.h \
	src/files/files.c src/files/files.h \
	src/files/input_sets.c src/files/input_sets.h \
	src/files/inputs.c src/files/inputs.h \
	src/files/paths.c src/files/paths.h \
	src/files/stat_ahead.c src/files/stat_ahead.h \
	src/files/trees.c src/files/trees.h \
	src/files/words.c src/files/words.h

unit_tests += tests/unit/depfile_test
fuzz_targets += tests/fuzz/depfile_fuzz
