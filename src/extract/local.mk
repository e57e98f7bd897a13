libxbench_a_SOURCES += \
	src/extract/apply.c src/extract/apply.h \
	src/extract/read_rows.c \
	src/extract/read_value.c \
	src/extract/reader.c src/extract/reader.h \
	src/extract/column_units.c src/extract/column_units.h \
	src/extract/partial_number.c src/extract/partial_number.h \
	src/extract/pick.c src/extract/pick.h \
	src/extract/rule_keys.c src/extract/rule_keys.h \
	src/extract/rules.c src/extract/rules.h \
	src/extract/rules_extract.c \
	src/extract/rules_failures.c \
	src/extract/rules_rows.c

unit_tests += tests/unit/extract_rules_test tests/unit/extract_apply_test
