libxbench_a_SOURCES += \
	src/table/csv.c src/table/csv.h \
	src/table/csv_layout.c src/table/csv_layout.h \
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
	src/table/sql_restore.c src/table/sql_restore.h \
	src/table/sql_table.c src/table/sql_table.h \
	src/table/sql_value.c src/table/sql_value.h \
	src/table/stats.c src/table/stats.h \
	src/table/table.c src/table/table.h \
	src/table/write.c src/table/write.h \
	src/table/yaml.c src/table/yaml.h \
	src/table/yaml_error.c src/table/yaml_error.h
