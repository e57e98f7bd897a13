## The library that is preloaded into jobs. It runs inside other people's programs, so it takes none of the user's flags
## and no sanitizer. xbench links three of its files too, to start a job's first process.

observer_shared = \
	src/observer/access_log.c src/observer/access_log.h \
	src/observer/handover.c src/observer/handover.h \
	src/observer/program.c src/observer/program.h
observer_own = \
	src/observer/exec_calls.c \
	src/observer/file_calls.c \
	src/observer/library.h \
	src/observer/process.c \
	src/observer/string.c \
	src/observer/symbols.c \
	src/observer/versions.map

libxbench_a_SOURCES += $(observer_shared)
nodist_libxbench_a_SOURCES += observer_library.c
CLEANFILES += observer.so observer_library.c
EXTRA_DIST += $(observer_own)

## Two segments and no RELRO: each mapping costs every process some microseconds.
observer.so: $(observer_shared) $(observer_own) src/observer/local.mk
	$(AM_V_CCLD)$(CC) -std=c11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -I$(srcdir)/src $(WARNING_CFLAGS) -O2 -fPIC \
	    -ffreestanding -fno-stack-protector -fvisibility=hidden -shared -nostdlib -s \
	    -Wl,-z,initfirst,-z,now,-z,norelro,-z,noseparate-code,--version-script=$(filter %.map,$^) \
	    -o $@ $(filter %.c,$^)

observer_library.c: m4/embed observer.so
	$(AM_V_GEN)$(SHELL) $(srcdir)/m4/embed observer_library . observer.so >$@.tmp && mv $@.tmp $@
