libxbench_a_SOURCES += \
	src/job/birth.c src/job/birth.h \
	src/job/channel.c src/job/channel.h \
	src/job/contain.c src/job/contain.h \
	src/job/cut_number.c src/job/cut_number.h \
	src/job/depfile.c src/job/depfile.h \
	src/job/errand.c src/job/errand.h \
	src/job/eviction.c src/job/eviction.h \
	src/job/host.c src/job/host.h \
	src/job/lock.c src/job/lock.h \
	src/job/node.c src/job/node.h \
	src/job/node_files.c src/job/node_files.h \
	src/job/node_fit.c src/job/node_fit.h \
	src/job/process.c src/job/process.h \
	src/job/serve.c src/job/serve.h \
	src/job/spec.c src/job/spec.h \
	src/job/work_folder.c \
	src/job/work_inputs.c \
	src/job/work_outputs.c \
	src/job/work_verdict.c \
	src/job/worker.c src/job/worker.h \
	src/job/work.h

unit_tests += tests/unit/depfile_test
fuzz_targets += tests/fuzz/depfile_fuzz
