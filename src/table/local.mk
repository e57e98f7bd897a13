libxbench_a_SOURCES += \
	src/table/encoding.c src/table/encoding.h \
	src/table/json.c src/table/json.h \
	src/table/json_path.c src/table/json_path.h \
	src/table/json_write.c \
	src/table/node.c src/table/node.h \
	src/table/stats.c src/table/stats.h \
	src/table/table.c src/table/table.h \
	src/table/write.c src/table/write.h \
	src/table/yaml.c src/table/yaml.h \
	src/table/yaml_error.c src/table/yaml_error.h
