libxbench_a_SOURCES += \
	src/graph/axis_values.c src/graph/axis_values.h \
	src/graph/cell_index.c src/graph/cell_index.h \
	src/graph/cell_names.c src/graph/cell_names.h \
	src/graph/cell_walk.c src/graph/cell_walk.h \
	src/graph/graph.c src/graph/graph.h \
	src/graph/jobs.c \
	src/graph/points.c src/graph/points.h \
	src/graph/private.h \
	src/graph/resources.c src/graph/resources.h

unit_tests += tests/unit/graph_test
