## The shipped recipes and their sources. They are built into the program, for `xbench init`.
find_shipped = $(sort $(shell cd $(srcdir)/recipes && find . \( -name '.?*' -o -name '*~' -o -name __pycache__ -o \
	-name artifacts -o -name local.mk \) -prune -o -type $(1) -print))
shipped_files = $(patsubst ./%,%,$(call find_shipped,f))
EXTRA_DIST += $(addprefix recipes/,$(shipped_files))

nodist_xbench_SOURCES = shipped-files.c
CLEANFILES += shipped-files.c

## A folder's time tells of a file that was removed.
shipped-files.c: m4/embed $(addprefix $(srcdir)/recipes/,$(shipped_files) $(call find_shipped,d))
	$(AM_V_GEN)$(SHELL) $(srcdir)/m4/embed shipped_files $(srcdir)/recipes $(shipped_files) >$@.tmp && mv $@.tmp $@
