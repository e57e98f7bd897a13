libxbench_a_SOURCES += \
	src/recipe/axes.c src/recipe/axes.h \
	src/recipe/compiled.h \
	src/recipe/recipe.c \
	src/recipe/formula.c src/recipe/formula.h \
	src/recipe/include.c src/recipe/include.h \
	src/recipe/keys.c src/recipe/keys.h \
	src/recipe/link.c src/recipe/link.h \
	src/recipe/load.c \
	src/recipe/names.c src/recipe/names.h \
	src/recipe/order.c src/recipe/order.h \
	src/recipe/params.c src/recipe/params.h \
	src/recipe/recipe.h \
	src/recipe/resolve.c src/recipe/resolve.h \
	src/recipe/check_names.c src/recipe/check_names.h \
	src/recipe/settings.c src/recipe/settings.h \
	src/recipe/targets.c src/recipe/targets.h

unit_tests += tests/unit/recipe_test tests/unit/recipe_errors_test
fuzz_targets += tests/fuzz/recipe_fuzz
EXTRA_DIST += tests/unit/recipe_fixture.h
