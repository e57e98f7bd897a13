## Each folder lists its own files in a fragment, with lines such as:
##   libxbench_a_SOURCES += src/base/buf.c src/base/buf.h
##   unit_tests += tests/unit/buf_test
##   fuzz_targets += tests/fuzz/depfile_fuzz

ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(LIBRARY_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(SANITIZE_CFLAGS)
## With lazy binding, each job's process would look up execve and the like again between fork and exec.
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,now
AM_DEFAULT_SOURCE_EXT = .c

## tests/local.mk sets test_support for test programs only.
LDADD = libxbench.a
LIBS = $(test_support) $(LIBRARY_LIBS) -lm @LIBS@

bin_PROGRAMS =
noinst_LIBRARIES = libxbench.a
libxbench_a_SOURCES =
nodist_libxbench_a_SOURCES =
unit_tests =
fuzz_targets =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy debian-packages m4/embed quickstart

include src/observer/local.mk
include src/base/local.mk
include src/git/local.mk
include src/table/local.mk
include src/format/local.mk
include src/sql/local.mk
include src/expr/local.mk
include src/files/local.mk
include src/store/local.mk
include src/log/local.mk
include src/extract/local.mk
include src/worker/local.mk
include src/recipe/local.mk
include src/graph/local.mk
include src/expand/local.mk
include src/plan/local.mk
include src/search/local.mk
include src/results/local.mk
include src/run/local.mk
include src/slurm/local.mk
include src/report/local.mk
include src/report/html/local.mk
include src/history/local.mk
include src/console/local.mk
include src/watch/local.mk
include src/cli/local.mk
include recipes/local.mk
include docs/local.mk
include m4/install.mk
include tests/local.mk
