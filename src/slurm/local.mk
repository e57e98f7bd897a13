libxbench_a_SOURCES += \
	src/slurm/awaited.c src/slurm/awaited.h \
	src/slurm/batch.c src/slurm/batch.h \
	src/slurm/commands.c src/slurm/commands.h \
	src/slurm/eviction.c src/slurm/eviction.h \
	src/slurm/node.c src/slurm/node.h \
	src/slurm/node_files.c src/slurm/node_files.h \
	src/slurm/node_fit.c src/slurm/node_fit.h \
	src/slurm/node_service.c src/slurm/node_service.h \
	src/slurm/slurm.c src/slurm/slurm.h \
	src/slurm/survey.c src/slurm/survey.h \
	src/slurm/tracker.c src/slurm/tracker.h

unit_tests += tests/unit/tracker_test
