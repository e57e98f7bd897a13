libxbench_a_SOURCES += \
	src/format/csv.c src/format/csv.h \
	src/format/csv_layout.c src/format/csv_layout.h \
	src/format/csv_number.c src/format/csv_number.h \
	src/format/csv_split.c src/format/csv_split.h \
	src/format/encoding.c src/format/encoding.h \
	src/format/json.c src/format/json.h \
	src/format/json_path.c src/format/json_path.h \
	src/format/json_write.c \
	src/format/node.c src/format/node.h \
	src/format/read_table.c src/format/read_table.h \
	src/format/text_input.c src/format/text_input.h \
	src/format/write_table.c src/format/write_table.h \
	src/format/yaml.c src/format/yaml.h \
	src/format/yaml_error.c src/format/yaml_error.h

unit_tests += tests/unit/json_test tests/unit/table_read_test tests/unit/table_write_test tests/unit/yaml_test
fuzz_targets += tests/fuzz/json_fuzz tests/fuzz/table_fuzz tests/fuzz/yaml_fuzz
