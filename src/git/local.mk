libxbench_a_SOURCES += \
	src/git/checkout.c src/git/checkout.h \
	src/git/client.c src/git/client.h \
	src/git/revisions.c src/git/revisions.h \
	src/git/working_tree.c src/git/working_tree.h
