#include "unit.h"

#include "files/depfile.h"

static void expect(const char *text, const char *expected)
{
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    bool ok = depfile_parse(&arena, text, strlen(text), &paths, &error);
    assert_string_equal(ok ? strings_join(&arena, &paths, "|") : error.message, expected);
    arena_release(&arena);
}

static void reads_what_compilers_write(void **state)
{
    (void)state;
    expect("", "");
    expect("f.o gcm.cache/f.gcm: f.cc\nf.c++m: gcm.cache/f.gcm\n.PHONY: f.c++m\ngcm.cache/f.gcm:| f.o\n", "f.cc");
    expect("m.o: m.cc\nm.o: f.c++m g.c++-module k.h\nCXX_IMPORTS += f.c++m \\\n g:part.c++m\n", "m.cc|k.h");
    expect("a.o: a.c b.h", "a.c|b.h");
    expect("a.o b.o : a.c \\\n  b.h\\\n c.h\n\nb.h:\n\nc.h:\n", "a.c|b.h|c.h");
    expect("a.o: a.c \\\r\n b.h\r\nx: y\r\n", "a.c|b.h|y");
    expect("my\\ a.o: my\\ dir/a.h a\\#b a$$b", "my dir/a.h|a#b|a$b");
    expect("o: back\\\\\\ slash ends\\\\ a\\b", "back\\ slash|ends\\|a\\b");
    expect("# env-dep:A=b\no: a | b\n", "a|b");
}

static void reads_what_cargo_writes(void **state)
{
    (void)state;
    expect("/t/a:b/x: /s/c#d/../e.rs /s/$f /s/g: /s/h\\ i\n", "/s/c#d/../e.rs|/s/$f|/s/g:|/s/h i");
}

static void refuses_what_is_no_rule(void **state)
{
    (void)state;
    expect("a: b \\\n c\nd e\n", "line 3 is no rule: it lacks a colon and a space");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_compilers_write),
        cmocka_unit_test(reads_what_cargo_writes),
        cmocka_unit_test(refuses_what_is_no_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
