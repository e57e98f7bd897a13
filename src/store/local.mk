libxbench_a_SOURCES += \
	src/store/clean.c src/store/clean.h \
	src/store/index_entry.c src/store/index_entry.h \
	src/files/files.c src/files/files.h \
	src/store/index.c src/store/index.h \
	src/files/inputs.c src/files/inputs.h \
	src/store/journal.c src/store/journal.h \
	src/store/kept.c src/store/kept.h \
	src/store/ledger.c src/store/published.h \
	src/store/record_json.c src/store/record_json.h \
	src/store/lookahead.c src/files/stat_ahead.h \
	src/files/file_stat.c src/files/file_stat.h \
	src/store/marker.c src/store/marker.h \
	src/store/output.c src/store/output.h \
	src/files/paths.c src/files/paths.h \
	src/store/publish.c src/store/publish.h \
	src/store/record.c src/store/record.h \
	src/store/store.c src/store/store.h \
	src/store/submitted.c src/store/submitted.h \
	src/store/result.h

unit_tests += tests/unit/store_test
fuzz_targets += tests/fuzz/index_fuzz tests/fuzz/record_fuzz
