## The part of src/job that reads a finished job's log and files.
libxbench_a_SOURCES += \
	src/job/extraction.c \
	src/job/failure_rules.c \
	src/job/line_search.c src/job/line_search.h \
	src/job/literal.h src/job/literal_find.c src/job/literal_parse.c \
	src/job/log_scan.c src/job/log_scan.h \
	src/job/log_sieve.c src/job/log_sieve.h \
	src/job/log_tail.c src/job/log_tail.h \
	src/job/log_text.c src/job/log_text.h \
	src/job/log_watch.c src/job/log_watch.h \
	src/job/picker.c src/job/picker.h \
	src/job/read_cycles.c \
	src/job/read_keys.c src/job/read_keys.h \
	src/job/read_plan.c src/job/read_plan.h src/job/read_steps.h \
	src/job/read_rows.c \
	src/job/read_value.c \
	src/job/reader.c src/job/reader.h \
	src/job/reading.c src/job/reading.h \
	src/job/row_source.c

unit_tests += tests/unit/log_scan_test tests/unit/read_plan_test tests/unit/reading_test
fuzz_targets += tests/fuzz/log_scan_fuzz
EXTRA_DIST += tests/unit/log_oracle.h
