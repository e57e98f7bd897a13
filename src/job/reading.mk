## The part of src/job that reads a finished job's log and files.
libxbench_a_SOURCES += \
	src/extract/rules_extract.c \
	src/extract/rules_failures.c \
	src/log/line_search.c src/log/line_search.h \
	src/log/literal.h src/log/literal_find.c src/log/literal_parse.c \
	src/log/scan.c src/log/scan.h \
	src/log/parallel.c src/log/parallel.h \
	src/log/tail.c src/log/tail.h \
	src/log/text.c src/log/text.h \
	src/worker/log_watch.c src/worker/log_watch.h \
	src/extract/pick.c src/extract/pick.h \
	src/job/read_cycles.c \
	src/extract/rule_keys.c src/job/read_keys.h \
	src/job/read_plan.c src/job/read_plan.h src/job/read_steps.h \
	src/extract/read_rows.c \
	src/extract/read_value.c \
	src/extract/reader.c src/extract/reader.h \
	src/extract/apply.c src/extract/apply.h \
	src/extract/rules_rows.c

unit_tests += tests/unit/log_scan_test tests/unit/extract_rules_test tests/unit/extract_apply_test
fuzz_targets += tests/fuzz/log_scan_fuzz
EXTRA_DIST += tests/unit/log_oracle.h
