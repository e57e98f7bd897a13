libxbench_a_SOURCES += \
	src/recipe/axes.c \
	src/recipe/check_names.c src/recipe/check_names.h \
	src/recipe/choosing.c src/recipe/choosing.h \
	src/recipe/compiled.h \
	src/recipe/formula.c src/recipe/formula.h \
	src/recipe/goal.c src/recipe/goal.h \
	src/recipe/include.c src/recipe/include.h \
	src/recipe/keys.c src/recipe/keys.h \
	src/recipe/link.c src/recipe/link.h \
	src/recipe/names.c src/recipe/names.h \
	src/recipe/params.c \
	src/recipe/recipe.c src/recipe/recipe.h \
	src/recipe/resolve.c src/recipe/resolve.h \
	src/recipe/serve.c src/recipe/serve.h \
	src/recipe/settings.c src/recipe/settings.h \
	src/recipe/targets.c src/recipe/targets.h

unit_tests += tests/unit/recipe_test tests/unit/recipe_errors_test
fuzz_targets += tests/fuzz/recipe_fuzz
EXTRA_DIST += tests/unit/recipe_fixture.h
