libxbench_a_SOURCES += \
	src/report/query.c src/report/ask.h \
	src/report/bindings.c src/report/bindings.h \
	src/report/check.c src/report/check.h \
	src/report/compare.c src/report/compare.h \
	src/report/compile.c \
	src/report/digits.c src/report/digits.h \
	src/report/evaluation.c src/report/evaluation.h \
	src/report/destinations.c src/report/destinations.h \
	src/report/grid.c src/report/grid.h \
	src/report/groups.c src/report/groups.h \
	src/history/diff.c src/history/diff.h \
	src/history/file.c src/history/file.h \
	src/report/history_json.c src/history/show.c src/history/show.h \
	src/history/sources.c src/history/sources.h \
	src/history/stream.c src/history/stream.h \
	src/history/tables.c src/history/tables.h \
	src/report/junit.c src/report/junit.h \
	src/report/make.c \
	src/report/pivot.c src/report/pivot.h \
	src/report/best.c src/report/best.h \
	src/report/ranking.c src/report/ranking.h \
	src/report/report.c src/report/report.h \
	src/report/steps.c src/report/steps.h \
	src/report/subjects.c src/report/subjects.h \
	src/report/terminal.c src/report/terminal.h \
	src/report/vocabulary.c src/report/vocabulary.h \
	src/report/reports.h

unit_tests += tests/unit/digits_test tests/unit/ranking_test
