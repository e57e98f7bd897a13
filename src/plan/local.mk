libxbench_a_SOURCES += \
	src/plan/decide.c src/plan/decide.h \
	src/plan/explain.c src/plan/explain.h \
	src/files/input_sets.c src/files/input_sets.h \
	src/plan/inspect.c \
	src/plan/judge.c src/plan/judge.h \
	src/plan/keys.c src/plan/keys.h \
	src/plan/make_spec.c src/plan/make_spec.h \
	src/plan/needs.c src/plan/needs.h \
	src/plan/plan.c src/plan/plan.h \
	src/plan/resolve.c src/plan/resolve.h \
	src/plan/stamps.c src/plan/stamps.h \
	src/plan/watched.c src/plan/watched.h \
	src/files/words.c src/plan/words.h \
	src/plan/private.h \
	src/plan/outcome.h
