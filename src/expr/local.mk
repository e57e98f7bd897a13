libxbench_a_SOURCES += \
	src/expr/access.c src/expr/access.h \
	src/expr/arithmetic.c src/expr/arithmetic.h \
	src/expr/budget.c \
	src/expr/compare.c src/expr/compare.h \
	src/expr/compile.c src/expr/compile.h \
	src/expr/eval.c src/expr/eval.h \
	src/expr/expr.h \
	src/expr/file_functions.c \
	src/expr/format.c \
	src/expr/functions.c src/expr/functions.h \
	src/expr/git_functions.c \
	src/expr/inspect.c \
	src/expr/lexer.c src/expr/lexer.h \
	src/expr/list_functions.c \
	src/expr/number_functions.c \
	src/expr/parser.c src/expr/parser.h \
	src/expr/script.c \
	src/expr/series.c \
	src/expr/shell_lexer.c src/expr/shell_lexer.h \
	src/expr/template.c src/expr/template.h \
	src/expr/text_functions.c \
	src/expr/tree.c src/expr/tree.h \
	src/expr/words.c

unit_tests += tests/unit/expr_test tests/unit/expr_python_test tests/unit/expr_script_test
fuzz_targets += tests/fuzz/expression_fuzz tests/fuzz/template_fuzz tests/fuzz/command_fuzz
EXTRA_DIST += tests/unit/expr_fixture.h tests/unit/make_python_tables.py \
	tests/unit/python_expressions.tsv tests/unit/python_floats.tsv
