libxbench_a_SOURCES += \
	src/search/bisect.c src/search/bisect.h \
	src/search/cell_sets.c src/search/cell_sets.h \
	src/search/chosen_file.c src/search/chosen_file.h \
	src/search/group_space.c src/search/group_space.h \
	src/search/judge.c src/search/judge.h \
	src/search/kernel.c src/search/kernel.h \
	src/search/model.c src/search/model.h \
	src/search/next_round.c src/search/next_round.h \
	src/search/propose.c src/search/propose.h \
	src/search/prune.c src/search/prune.h \
	src/search/recall.c \
	src/search/repeat.c src/search/repeat.h \
	src/search/rounds.c src/search/rounds.h \
	src/search/search.c src/search/search.h \
	src/search/space.c src/search/space.h \
	src/search/winners.c src/search/winners.h

unit_tests += tests/unit/search_test
