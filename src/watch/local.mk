libxbench_a_SOURCES += \
	src/watch/git_looks.c src/watch/git_looks.h \
	src/watch/list.c src/watch/list.h \
	src/watch/loop.c src/watch/loop.h \
	src/watch/notifier.h \
	src/watch/notifier_linux.c
