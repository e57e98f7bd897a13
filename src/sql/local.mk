libxbench_a_SOURCES += \
	src/sql/functions.c src/sql/functions.h \
	src/sql/guard.c src/sql/guard.h \
	src/sql/restore.c src/sql/restore.h \
	src/sql/sql.c src/sql/sql.h \
	src/sql/tokens.c src/sql/tokens.h \
	src/sql/value.c src/sql/value.h \
	src/sql/virtual_table.c src/sql/virtual_table.h

unit_tests += tests/unit/sql_test
