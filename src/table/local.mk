libxbench_a_SOURCES += \
	src/format/csv.c src/format/csv.h \
	src/format/csv_layout.c src/format/csv_layout.h \
	src/table/csv_margin.c src/table/csv_margin.h \
	src/format/csv_number.c src/format/csv_number.h \
	src/format/csv_split.c src/format/csv_split.h \
	src/format/encoding.c src/format/encoding.h \
	src/format/text_input.c src/format/text_input.h \
	src/table/json.c src/format/json.h \
	src/format/json_path.c src/format/json_path.h \
	src/table/json_rows.c src/table/json_rows.h \
	src/format/json_write.c \
	src/format/node.c src/format/node.h \
	src/format/read_table.c src/format/read_table.h \
	src/sql/sql.c src/sql/sql.h \
	src/table/sql_check.c \
	src/table/sql_database.c src/table/sql_database.h \
	src/sql/functions.c src/sql/functions.h \
	src/table/sql_guard.c src/sql/guard.h \
	src/sql/restore.c src/sql/restore.h \
	src/sql/virtual_table.c src/sql/virtual_table.h \
	src/sql/tokens.c src/sql/tokens.h \
	src/sql/value.c src/sql/value.h \
	src/table/stats.c src/table/stats.h \
	src/table/table.c src/table/table.h \
	src/format/write_table.c src/format/write_table.h \
	src/format/yaml.c src/format/yaml.h \
	src/format/yaml_error.c src/format/yaml_error.h
unit_tests += tests/unit/json_test
unit_tests += tests/unit/sql_test
unit_tests += tests/unit/stats_test
unit_tests += tests/unit/table_read_test
unit_tests += tests/unit/table_write_test
unit_tests += tests/unit/yaml_test
fuzz_targets += tests/fuzz/json_fuzz
fuzz_targets += tests/fuzz/table_fuzz
fuzz_targets += tests/fuzz/yaml_fuzz
EXTRA_DIST += tests/unit/stats_values.h tests/unit/stats_values.py tests/unit/table_check.h
