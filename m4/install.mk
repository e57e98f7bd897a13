## What `make install` installs besides the program, and the other ways to hand xbench on.

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d

## Bash looks for a file with the command's own name.
bashcompletion_DATA = completions/xbench
dist_zshcompletion_DATA = src/cli/completions/_xbench
dist_fishcompletion_DATA = src/cli/completions/xbench.fish
pkgdata_DATA = xbench.schema.json
nodist_man1_MANS = xbench.1
doc_DATA = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png))
EXTRA_DIST += README.md src/cli/completions/xbench.bash
CLEANFILES += completions/xbench xbench.schema.json xbench.1 $(static_program)

completions/xbench: src/cli/completions/xbench.bash
	$(AM_V_GEN)$(MKDIR_P) completions && cat $< >$@

xbench.schema.json: xbench$(EXEEXT)
	$(AM_V_GEN)./xbench$(EXEEXT) schema >$@.tmp && mv $@.tmp $@

xbench.1: docs/xbench.1.in xbench$(EXEEXT) Makefile
	$(AM_V_GEN)./xbench$(EXEEXT) --internal-man-page >$@.tables && \
	    sed -e 's|[@]VERSION@|$(VERSION)|' -e '/^[@]TABLES@$$/{r $@.tables' -e 'd;}' $< >$@.tmp && \
	    mv $@.tmp $@ && rm $@.tables

## Runs the installed program as a newcomer would. tests/dist/dist.bats keeps a copy, to try once the sources are gone.
installcheck-local:
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && cd "$$folder" && \
	    '$(DESTDIR)$(bindir)/xbench' init && '$(DESTDIR)$(bindir)/xbench' --quiet
	$(if $(KEEP_INSTALLED),cp -R '$(DESTDIR)$(prefix)' '$(KEEP_INSTALLED)')

## The whole suite has its own step in CI. `make distcheck DISTCHECK=all` runs it from the tarball too.
AM_DISTCHECK_CONFIGURE_FLAGS = $(if $(filter all,$(DISTCHECK)),,--enable-smoke-check CFLAGS=-O0)

.PHONY: check-dist
check-dist: all
	@unset MAKEFLAGS MFLAGS MAKELEVEL; XBENCH='$(abs_builddir)/xbench' BATS_TEST_TIMEOUT=900 \
	    $(srcdir)/tests/tap $(srcdir)/tests/dist/dist.bats

## The static libxxhash may lack the code that chooses by processor, so hash.c is compiled again without it.
## The static yajl has a name of its own.
static_program = $(distdir)-linux-$(shell uname -m)
.PHONY: dist-static
dist-static: $(xbench_OBJECTS) libxbench.a
	@test -z '$(SANITIZE_CFLAGS)' || { echo 'A static program cannot have sanitizers. Configure without them.' >&2; exit 1; }
	$(AM_V_CCLD)$(COMPILE) $(LDFLAGS) -static -s -DXBENCH_STATIC -o $(static_program) $(xbench_OBJECTS) \
	    $(srcdir)/src/base/hash.c libxbench.a $(STATIC_LIBS:-lyajl=-lyajl_s) -lm
	@echo 'Made $(static_program). Copy it anywhere, under the name xbench.'
