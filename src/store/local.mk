libxbench_a_SOURCES += \
	src/store/archive.c src/store/archive.h \
	src/store/clean.c src/store/clean.h \
	src/store/former.c src/store/former.h \
	src/store/index.c src/store/index.h \
	src/store/index_entry.c src/store/index_entry.h \
	src/store/journal.c src/store/journal.h \
	src/store/notes.c src/store/notes.h \
	src/store/output.c src/store/output.h \
	src/store/owner.c src/store/owner.h \
	src/store/project.c src/store/project.h \
	src/store/publish.c src/store/publish.h \
	src/store/published.c src/store/published.h \
	src/store/record.c src/store/record.h \
	src/store/record_json.c src/store/record_json.h \
	src/store/result.h \
	src/store/run_key.c src/store/run_key.h \
	src/store/status.c src/store/status.h \
	src/store/store.c src/store/store.h \
	src/store/submitted.c src/store/submitted.h \
	src/store/written.c src/store/written.h \
	src/store/unused_sets.c src/store/unused_sets.h

unit_tests += tests/unit/store_test
fuzz_targets += tests/fuzz/index_fuzz tests/fuzz/record_fuzz
