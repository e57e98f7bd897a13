libxbench_a_SOURCES += \
	src/expand/command.c \
	src/expand/command_key.c \
	src/expand/expand.c src/expand/expand.h \
	src/expand/job_scope.c src/expand/job_scope.h \
	src/expand/private.h \
	src/expand/service.c src/expand/service.h \
	src/expand/substituter.c \
	src/expand/variables.c \
	src/expand/where.c src/expand/where.h

unit_tests += tests/unit/expand_test
