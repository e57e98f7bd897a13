libxbench_a_SOURCES += \
	src/report/ask.c src/report/ask.h \
	src/report/bindings.c src/report/bindings.h \
	src/report/check.c src/report/check.h \
	src/report/compare.c src/report/compare.h \
	src/report/compile.c \
	src/report/digits.c src/report/digits.h \
	src/report/evaluation.c src/report/evaluation.h \
	src/report/files.c src/report/files.h \
	src/report/grid.c src/report/grid.h \
	src/report/groups.c src/report/groups.h \
	src/report/history_diff.c src/report/history_diff.h \
	src/report/history_file.c src/report/history_file.h \
	src/report/history_json.c src/report/history_print.c src/report/history_show.h \
	src/report/history_sources.c src/report/history_sources.h \
	src/report/history_stream.c src/report/history_stream.h \
	src/report/history_tables.c src/report/history_tables.h \
	src/report/junit.c src/report/junit.h \
	src/report/make.c \
	src/report/pivot.c src/report/pivot.h \
	src/report/podium.c src/report/podium.h \
	src/report/ranking.c src/report/ranking.h \
	src/report/report.c src/report/report.h \
	src/report/steps.c src/report/steps.h \
	src/report/subjects.c src/report/subjects.h \
	src/report/terminal.c src/report/terminal.h \
	src/report/vocabulary.c src/report/vocabulary.h \
	src/report/reports.h

unit_tests += tests/unit/digits_test tests/unit/ranking_test
