libxbench_a_SOURCES += src/store/places.c src/store/places.h
