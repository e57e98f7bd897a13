libxbench_a_SOURCES += \
	src/results/found.c src/results/found.h \
	src/results/job_tables.c src/results/job_tables.h \
	src/results/layout.c src/results/layout.h \
	src/results/results.c src/results/results.h \
	src/results/sheet.c src/results/sheet.h
