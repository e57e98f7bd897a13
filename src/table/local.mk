libxbench_a_SOURCES += \
	src/table/stats.c src/table/stats.h \
	src/table/table.c src/table/table.h \
	src/table/units.c src/table/units.h

unit_tests += tests/unit/stats_test tests/unit/units_test
EXTRA_DIST += tests/unit/stats_values.h tests/unit/stats_values.py tests/unit/table_check.h
