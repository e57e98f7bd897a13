libxbench_a_SOURCES += \
	src/table/csv.c src/table/csv.h \
	src/table/csv_layout.c src/table/csv_layout.h \
	src/table/csv_margin.c src/table/csv_margin.h \
	src/table/csv_number.c src/table/csv_number.h \
	src/table/csv_split.c src/table/csv_split.h \
	src/table/encoding.c src/table/encoding.h \
	src/table/input.c src/table/input.h \
	src/table/json.c src/table/json.h \
	src/table/json_path.c src/table/json_path.h \
	src/table/json_rows.c src/table/json_rows.h \
	src/table/json_write.c \
	src/table/node.c src/table/node.h \
	src/table/read.c src/table/read.h \
	src/table/sql.c src/table/sql.h \
	src/table/sql_check.c \
	src/table/sql_database.c src/table/sql_database.h \
	src/table/sql_functions.c src/table/sql_functions.h \
	src/table/sql_guard.c src/table/sql_guard.h \
	src/table/sql_restore.c src/table/sql_restore.h \
	src/table/sql_table.c src/table/sql_table.h \
	src/table/sql_tokens.c src/table/sql_tokens.h \
	src/table/sql_value.c src/table/sql_value.h \
	src/table/stats.c src/table/stats.h \
	src/table/table.c src/table/table.h \
	src/table/write.c src/table/write.h \
	src/table/yaml.c src/table/yaml.h \
	src/table/yaml_error.c src/table/yaml_error.h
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
