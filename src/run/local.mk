libxbench_a_SOURCES += \
	src/run/accept.c \
	src/run/flow.c \
	src/run/folders.c src/run/folders.h \
	src/run/queue.c src/run/queue.h \
	src/run/run.c src/run/run.h \
	src/run/signals.c src/run/signals.h \
	src/run/slurm.c src/run/slurm.h \
	src/run/slurm_batch.c \
	src/run/slurm_client.c src/run/slurm_client.h \
	src/slurm/commands.c src/slurm/commands.h \
	src/run/slurm_lanes.c \
	src/run/slurm_results.c \
	src/run/slurm_send.c \
	src/run/slurm_state.h \
	src/slurm/survey.c src/slurm/survey.h \
	src/run/resources.c src/run/resources.h \
	src/run/task.c src/run/task.h \
	src/slurm/tracker.c src/slurm/tracker.h \
	src/run/tracker_ask.c \
	src/run/turn.c src/run/turn.h \
	src/run/state.h

unit_tests += tests/unit/tracker_test
