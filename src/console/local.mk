libxbench_a_SOURCES += \
	src/console/activity.c src/console/activity.h \
	src/console/causes.c src/console/causes.h \
	src/console/console.c src/console/console.h \
	src/console/display.c \
	src/console/job_view.c src/console/job_view.h \
	src/console/log_copy.c src/console/log_copy.h \
	src/console/progress.c src/console/progress.h \
	src/console/screen.c src/console/screen.h \
	src/console/search_view.c src/console/search_view.h \
	src/console/summary.c src/console/summary.h \
	src/console/tally.c src/console/tally.h
