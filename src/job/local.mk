libxbench_a_SOURCES += \
	src/worker/spawn.c src/worker/spawn.h \
	src/worker/channel.c src/job/channel.h \
	src/worker/contain.c src/job/contain.h \
	src/job/cut_number.c src/extract/partial_number.h \
	src/files/depfile.c src/files/depfile.h \
	src/worker/hooks.c src/worker/hooks.h \
	src/job/eviction.c src/slurm/eviction.h \
	src/worker/host.c src/worker/host.h \
	src/worker/lock.c src/worker/lock.h \
	src/slurm/node.c src/slurm/node.h \
	src/slurm/node_files.c src/slurm/node_files.h \
	src/slurm/node_fit.c src/slurm/node_fit.h \
	src/worker/process.c src/worker/process.h \
	src/job/serve.c src/job/serve.h \
	src/job/spec.c src/worker/spec.h \
	src/job/work_folder.c \
	src/job/work_inputs.c \
	src/job/work_outputs.c \
	src/job/work_verdict.c \
	src/worker/worker.c src/worker/worker.h \
	src/job/work.h

unit_tests += tests/unit/depfile_test
fuzz_targets += tests/fuzz/depfile_fuzz
