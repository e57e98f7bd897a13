libxbench_a_SOURCES += \
	src/graph/axis_values.c src/graph/axis_values.h \
	src/graph/cell_index.c src/graph/cell_index.h \
	src/graph/cell_names.c src/graph/cell_names.h \
	src/graph/cell_scope.c src/graph/cell_scope.h \
	src/graph/cell_walk.c \
	src/expand/command.c src/graph/command.h \
	src/graph/command_key.c \
	src/expand/expand.c src/expand/expand.h \
	src/graph/graph.c src/graph/graph.h \
	src/graph/job_frame.h \
	src/graph/job_scope.c src/expand/job_scope.h \
	src/graph/jobs.c \
	src/expand/substituter.c src/graph/lens.h \
	src/graph/resources.c src/graph/resources.h \
	src/graph/tables.h \
	src/graph/unkeyed.c src/graph/unkeyed.h \
	src/expand/variables.c src/graph/variables.h

unit_tests += tests/unit/graph_test tests/unit/expand_test
