libxbench_a_SOURCES += \
	src/log/line_search.c src/log/line_search.h \
	src/log/literal.h \
	src/log/literal_find.c \
	src/log/literal_parse.c \
	src/log/parallel.c src/log/parallel.h \
	src/log/scan.c src/log/scan.h \
	src/log/tail.c src/log/tail.h \
	src/log/text.c src/log/text.h

unit_tests += tests/unit/log_scan_test
fuzz_targets += tests/fuzz/log_scan_fuzz
EXTRA_DIST += tests/unit/log_oracle.h
