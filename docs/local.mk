## The manual.
EXTRA_DIST += docs

manual_files = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/docs/,$(1))))
guidesdir = $(docdir)/guides
referencedir = $(docdir)/reference
guides_DATA = $(call manual_files,guides/*.md)
reference_DATA = $(call manual_files,reference/*.md)
