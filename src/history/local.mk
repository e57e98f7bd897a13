libxbench_a_SOURCES += \
	src/history/all_runs.c src/history/all_runs.h \
	src/history/diff.c src/history/diff.h \
	src/history/file.c src/history/file.h \
	src/history/show.c src/history/show.h \
	src/history/sources.c src/history/sources.h \
	src/history/stream.c src/history/stream.h \
	src/history/tables.c src/history/tables.h
