libxbench_a_SOURCES += \
	src/run/accept.c \
	src/run/flow.c \
	src/run/folders.c src/run/folders.h \
	src/run/queue.c src/run/queue.h \
	src/run/run.c src/run/run.h \
	src/run/signals.c src/run/signals.h \
	src/run/stock.c src/run/stock.h \
	src/run/task.c src/run/task.h \
	src/run/turn.c src/run/turn.h \
	src/run/state.h
