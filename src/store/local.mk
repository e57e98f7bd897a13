libxbench_a_SOURCES += \
	src/store/clean.c src/store/clean.h \
	src/store/entry.c src/store/entry.h \
	src/store/files.c src/store/files.h \
	src/store/index.c src/store/index.h \
	src/store/inputs.c src/store/inputs.h \
	src/store/journal.c src/store/journal.h \
	src/store/kept.c src/store/kept.h \
	src/store/ledger.c src/store/ledger.h \
	src/store/lossless.c src/store/lossless.h \
	src/store/lookahead.c src/store/lookahead.h \
	src/store/mark.c src/store/mark.h \
	src/store/marker.c src/store/marker.h \
	src/store/output.c src/store/output.h \
	src/store/places.c src/store/places.h \
	src/store/publish.c src/store/publish.h \
	src/store/record.c src/store/record.h \
	src/store/store.c src/store/store.h \
	src/store/submitted.c src/store/submitted.h \
	src/store/result.h

unit_tests += tests/unit/store_test
fuzz_targets += tests/fuzz/index_fuzz tests/fuzz/record_fuzz
