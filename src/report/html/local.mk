## The web pages. The scripts are joined in this order, and share one scope.

html_files = \
	src/report/html/style.css \
	src/report/html/unpack.js \
	src/report/html/dom.js \
	src/report/html/format.js \
	src/report/html/keys.js \
	src/report/html/fit.js \
	src/report/html/sheet.js \
	src/report/html/labels.js \
	src/report/html/filter.js \
	src/report/html/table.js \
	src/report/html/scale.js \
	src/report/html/series.js \
	src/report/html/frame.js \
	src/report/html/chart.js \
	src/report/html/matrix.js \
	src/report/html/explore.js \
	src/report/html/compare.js \
	src/report/html/reports.js \
	src/report/html/search.js \
	src/report/html/jobs.js \
	src/report/html/summary.js \
	src/report/html/page.js

libxbench_a_SOURCES += \
	src/report/html.c src/report/html.h \
	src/report/html_jobs.c src/report/html_jobs.h \
	src/report/html_pack.c src/report/html_pack.h \
	src/report/html_records.c src/report/html_records.h \
	src/report/html_sheet.c src/report/html_sheet.h \
	src/report/html_upkeep.c src/report/html_upkeep.h
nodist_libxbench_a_SOURCES += html_assets.c
CLEANFILES += html_assets.c
EXTRA_DIST += $(html_files)

html_assets.c: m4/embed src/report/html/local.mk $(html_files)
	$(AM_V_GEN)$(SHELL) $(srcdir)/m4/embed html_assets $(srcdir) $(html_files) >$@.tmp && mv $@.tmp $@
