libxbench_a_SOURCES += \
	src/plan/chooser.h \
	src/plan/decide.c src/plan/decide.h \
	src/plan/explain.c \
	src/plan/fact_sets.c src/plan/fact_sets.h \
	src/plan/idle_builds.c src/plan/idle_builds.h \
	src/plan/in_tree.c src/plan/in_tree.h \
	src/plan/inspect.c \
	src/plan/judge.c src/plan/judge.h \
	src/plan/keys.c src/plan/keys.h \
	src/plan/make_spec.c \
	src/plan/needs.c src/plan/needs.h \
	src/plan/notices.c src/plan/notices.h \
	src/plan/observed.c src/plan/observed.h \
	src/plan/outcome.h \
	src/plan/plan.c src/plan/plan.h \
	src/plan/private.h \
	src/plan/renaming.c src/plan/renaming.h \
	src/plan/resolve.c \
	src/plan/services.c src/plan/services.h \
	src/plan/stamps.c src/plan/stamps.h \
	src/plan/takeover.c src/plan/takeover.h \
	src/plan/watched.h \
	src/plan/working_tree.c src/plan/working_tree.h \
	src/plan/writers.c src/plan/writers.h
