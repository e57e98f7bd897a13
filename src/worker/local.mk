libxbench_a_SOURCES += \
	src/worker/access_reader.c src/worker/access_reader.h \
	src/worker/build_facts.c \
	src/worker/capture.c src/worker/capture.h \
	src/worker/channel.c src/worker/channel.h \
	src/worker/contain.c src/worker/contain.h \
	src/worker/fact_sharing.c src/worker/fact_sharing.h \
	src/worker/file_facts.c \
	src/worker/footprint.c src/worker/footprint.h \
	src/worker/hash_memo.c src/worker/hash_memo.h \
	src/worker/hooks.c src/worker/hooks.h \
	src/worker/host.c src/worker/host.h \
	src/worker/input_check.c src/worker/input_check.h \
	src/worker/job_files.c src/worker/job_files.h \
	src/worker/job_folder.c src/worker/job_folder.h \
	src/worker/listing_facts.c \
	src/worker/job_tree.c src/worker/job_tree.h \
	src/worker/lock.c src/worker/lock.h \
	src/worker/log_watch.c src/worker/log_watch.h \
	src/worker/observing.c src/worker/observing.h \
	src/worker/own_words.c src/worker/own_words.h \
	src/worker/port.c src/worker/port.h \
	src/worker/process.c src/worker/process.h \
	src/worker/read_result.c src/worker/read_result.h \
	src/worker/search_facts.c \
	src/worker/result_files.c src/worker/result_files.h \
	src/worker/serve.c src/worker/serve.h \
	src/worker/service.c src/worker/service.h \
	src/worker/service_link.c src/worker/service_link.h \
	src/worker/spawn.c src/worker/spawn.h \
	src/worker/spawner.c src/worker/spawner.h \
	src/worker/spec.c src/worker/spec.h \
	src/worker/visit.c src/worker/visit.h \
	src/worker/worker.c src/worker/worker.h \
	src/worker/zones.c src/worker/zones.h

fuzz_targets += tests/fuzz/access_log_fuzz
