libxbench_a_SOURCES += \
	src/base/alloc.c src/base/alloc.h \
	src/base/arena.c src/base/arena.h \
	src/base/buf.c src/base/buf.h \
	src/base/clock.c src/base/clock.h \
	src/base/codec.c src/base/codec.h \
	src/base/color.c src/base/color.h \
	src/base/embedded.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/glob.c src/base/glob.h \
	src/base/hash.c src/base/hash.h \
	src/base/map.c src/base/map.h \
	src/base/number.c src/base/number.h \
	src/base/order.c src/base/order.h \
	src/base/pack.c src/base/pack.h \
	src/base/parallel.c src/base/parallel.h \
	src/base/path.c src/base/path.h \
	src/base/pattern.c src/base/pattern.h \
	src/base/read_hook.c src/base/read_hook.h \
	src/base/subprocess.c src/base/subprocess.h \
	src/base/text.c src/base/text.h \
	src/base/value.c src/base/value.h \
	src/base/vec.c src/base/vec.h

unit_tests += tests/unit/base_test
