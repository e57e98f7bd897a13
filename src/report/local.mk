libxbench_a_SOURCES += \
	src/report/best.c src/report/best.h \
	src/report/bindings.c src/report/bindings.h \
	src/report/check.c src/report/check.h \
	src/report/choose.c src/report/choose.h \
	src/report/compare_words.c src/report/compare_words.h \
	src/report/compare.c \
	src/report/compile.c \
	src/report/destinations.c src/report/destinations.h \
	src/report/digits.c src/report/digits.h \
	src/report/evaluation.c src/report/evaluation.h \
	src/report/grid.c src/report/grid.h \
	src/report/groups.c src/report/groups.h \
	src/report/job_tail.c src/report/job_tail.h \
	src/report/junit.c src/report/junit.h \
	src/report/make.c \
	src/report/markdown.c src/report/markdown.h \
	src/report/pivot.c \
	src/report/query.c \
	src/report/ranking.c src/report/ranking.h \
	src/report/report.c src/report/report.h \
	src/report/reports.h \
	src/report/row_origins.c src/report/row_origins.h \
	src/report/pitfalls.c src/report/pitfalls.h \
	src/report/steps.c src/report/steps.h \
	src/report/terminal.c src/report/terminal.h \
	src/report/view.c src/report/view.h

unit_tests += tests/unit/digits_test tests/unit/ranking_test
