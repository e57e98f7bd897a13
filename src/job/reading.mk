## The part of src/job that reads a finished job's log and files.
libxbench_a_SOURCES += \
	src/job/extraction.c \
	src/job/failure_rules.c \
	src/job/read_keys.c src/job/read_keys.h \
	src/job/read_plan.c src/job/read_plan.h src/job/read_steps.h \
	src/job/row_source.c
