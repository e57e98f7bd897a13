/* expr_python_test.c checks the printing of floats against Python's. */
#include "unit.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "base/number.h"
#include "base/pack.h"
#include "base/path.h"
#include "base/text.h"

#include <math.h>
#include <unistd.h>

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed ^ *seed >> 29;
}

static void scalars_are_typed_and_keep_their_spelling(void **state)
{
    (void)state;
    static const char *const by_kind[][11] = {
        [VALUE_NULL] = {"", "~", "null"},
        [VALUE_BOOL] = {"true", "True", "FALSE"},
        [VALUE_INT] = {"0", "+3", "-9223372036854775808", "9223372036854775807"},
        [VALUE_FLOAT] = {"3.10", "1e-4", ".5", "-2."},
        [VALUE_TEXT] = {"no", "010", "0x10", "1_000", "9223372036854775808", "1e999", "nan", "1e", ".", "1..8"},
    };
    for (size_t kind = 0; kind < COUNT_OF(by_kind); kind++) {
        for (const char *const *text = by_kind[kind]; *text; text++) {
            struct value value = number_type_scalar(*text, strlen(*text));
            assert_int_equal(value.kind, kind);
            assert_ptr_equal(value.text, kind >= VALUE_INT ? *text : NULL);
        }
    }
    struct value number;
    assert_true(number_read("0075", 3, &number) && number.integer == 7);
    assert_true(number_read("-Infinity", 9, &number) && number.number == -INFINITY);
    assert_false(number_read("-", 1, &number));
}

static void numbers_read_back_as_printed(void **state)
{
    (void)state;
    struct buf text = {0};
    struct value read;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = next_random(&seed);
        double number = (double)(bits % 1000000000000) / 1e5;
        if (i % 2)
            memcpy(&number, &bits, sizeof number);
        buf_truncate(&text, 0);
        number_print_float(&text, number);
        assert_true(number_read(text.data, text.len, &read) && read.kind == VALUE_FLOAT);
        assert_true(read.number == number || (isnan(number) && isnan(read.number)));
        buf_truncate(&text, 0);
        number_print_int(&text, (int64_t)bits);
        assert_true(number_read(text.data, text.len, &read) && read.integer == (int64_t)bits);
    }
    buf_release(&text);
}

static void values_are_ordered_exactly(void **state)
{
    (void)state;
    struct value one = value_int(1);
    struct value rising[] = {value_float(-INFINITY), value_bool(true), value_float(0x1p53), value_int((1LL << 53) + 1),
                             value_text(""),         value_text("a"),  value_list(NULL, 0), value_list(&one, 1),
                             value_float(NAN),       value_null()};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < i; j++)
            assert_true(value_compare(rising[j], rising[i]) < 0 && value_compare(rising[i], rising[j]) > 0 &&
                        !value_equal(rising[i], rising[j]));
    assert_true(value_equal(value_bool(true), value_float(1)));
}

static void paths(void **state)
{
    (void)state;
    static const char *const tidy[][2] = {
        {"", "."}, {"./", "."}, {"//", "/"}, {"/./a//b/", "/a/b"}, {"a/../.b/.", "a/../.b"}};
    static const char *const relative[][3] = {{"/a/b", "/a/b", "."},
                                              {"/a/b", "/a/bc", "../bc"},
                                              {"/", "/a", "a"},
                                              {"/a/b", "/", "../.."},
                                              {"/a", "/a/b/c", "b/c"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(tidy); i++)
        assert_string_equal(path_tidy(&arena, tidy[i][0]), tidy[i][1]);
    for (size_t i = 0; i < COUNT_OF(relative); i++)
        assert_string_equal(path_relative(&arena, relative[i][0], relative[i][1]), relative[i][2]);
    assert_string_equal(path_join(&arena, "/", "a"), "/a");
    assert_string_equal(path_resolve(&arena, "/a", "/b/"), "/b");
    assert_null(path_below("/a", "/ab"));
    assert_string_equal(path_extension("a.b/.c"), "");
    assert_true(path_stays_inside("a/..b"));
    assert_false(path_stays_inside("a/../b") || path_stays_inside("a/..") || path_stays_inside("/a"));
    arena_release(&arena);
}

static void check_glob(struct scratch *scratch, const char *pattern, bool files_below, const char *wanted)
{
    struct arena arena = {0};
    struct strings found = {0};
    struct error error;
    struct glob_options options = {.base = scratch_root(scratch), .files_below = files_below};
    assert_true(glob_expand(pattern, &options, &arena, &found, &error));
    strings_sort_unique(&found);
    assert_string_equal(strings_join(&arena, &found, " "), wanted);
    VEC_EACH (path, &found)
        assert_true(glob_covers(pattern, *path));
    arena_release(&arena);
}

static void globs_end_where_links_loop(void **state)
{
    static const char *const files[] = {"a.c", ".hidden.c", "d/b.c", "d/e/c.h", "x[1].c"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(*state, files[i], "");
    assert_int_equal(symlink("..", scratch_path(*state, "d/e/up")), 0);
    assert_int_equal(symlink("self", scratch_path(*state, "d/self")), 0);
    assert_int_equal(symlink("nowhere", scratch_path(*state, "d/broken.c")), 0);
    check_glob(*state, "*.c", false, "a.c x[1].c");
    check_glob(*state, "x[1].c", false, "x[1].c");
    check_glob(*state, "**/*.c", false, "a.c d/b.c x[1].c");
    check_glob(*state, "d/**", false, "d/b.c d/e d/e/c.h d/e/up");
    check_glob(*state, "d", true, "d/b.c d/e/c.h");
    check_glob(*state, ".", true, ".hidden.c a.c d/b.c d/e/c.h x[1].c");
    check_glob(*state, "*/e/up/?.c", true, "d/e/up/b.c");
    check_glob(*state, "a.c/*", true, "");
    check_glob(*state, "gone/**", true, "");
    assert_false(glob_covers("*.c", "d/b.c") || glob_covers("d", "dd") || glob_covers("**/b.c", ".git/b.c"));
}

static void pack_sample(struct buf *out)
{
    struct value items[] = {value_null(),
                            value_bool(true),
                            value_int(INT64_MIN),
                            value_float(-0.0),
                            number_type_scalar("3.10", 4),
                            value_textn("a\0b", 3),
                            value_list(NULL, 0)};
    struct field fields[] = {{"", value_list(items, COUNT_OF(items))}, {"k", value_map(NULL, 0)}};
    pack_value(out, value_map(fields, COUNT_OF(fields)));
}

static void packed_values_come_back(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buf packed = {0}, again = {0};
    pack_sample(&packed);
    pack_text(&packed, NULL);
    pack_number(&packed, UINT64_MAX);
    struct unpacker in = unpack_start(packed.data, packed.len);
    struct value value = unpack_value(&in, &arena);
    assert_string_equal(value_string(&arena, value), "{: [null, true, -9223372036854775808, -0.0, 3.10, a");
    pack_value(&again, value);
    assert_memory_equal(again.data, packed.data, again.len);
    assert_null(unpack_text(&in));
    assert_true(unpack_number(&in) == UINT64_MAX && !in.failed && in.at == in.end);
    buf_release(&packed);
    buf_release(&again);
    arena_release(&arena);
}

static void garbage_is_safe_to_unpack(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buf packed = {0};
    uint64_t seed = 1;
    pack_sample(&packed);
    for (size_t len = 0; len < packed.len; len++) {
        struct unpacker in = unpack_start(arena_copy(&arena, packed.data, len), len);
        assert_true(unpack_value(&in, &arena).kind == VALUE_NULL && in.failed);
    }
    for (int i = 0; i < 5000 && packed.len; i++) {
        char *bytes = arena_copy(&arena, packed.data, packed.len);
        bytes[next_random(&seed) % packed.len] = (char)next_random(&seed);
        struct unpacker in = unpack_start(bytes, packed.len);
        assert_non_null(value_string(&arena, unpack_value(&in, &arena)));
    }
    /* Lists in lists, each of which claims most of what follows. */
    arena_reset(&arena);
    buf_truncate(&packed, 0);
    while (packed.len < 100000) {
        pack_number(&packed, VALUE_LIST);
        pack_number(&packed, 90000);
    }
    struct unpacker in = unpack_start(packed.data, packed.len);
    unpack_value(&in, &arena);
    assert_true(in.failed && arena.held <= packed.len * sizeof(struct value));
    buf_release(&packed);
    arena_release(&arena);
}

static void maps_number_their_keys(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct map map = {0};
    assert_int_equal(map_find(&map, "", 0), NO_ID);
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 0; i < 5000; i++)
            assert_int_equal(map_intern(&map, &arena, (const char *)&i, sizeof i), i);
    for (uint32_t step = 1; step < 40; step += 3)
        for (uint32_t i = 0, last = 0; i < 6000; i += step)
            assert_int_equal(map_find_near(&map, (const char *)&i, sizeof i, &last), i < 5000 ? i : NO_ID);
    assert_int_equal(map_find(&map, "", 0), NO_ID);
    assert_int_equal(map_add(&map, "", 0), 5000);
    assert_int_equal(map_find(&map, "", 0), 5000);
    map_release(&map);
    arena_release(&arena);
}

static void count_release(void *count)
{
    ++*(int *)count;
}

static void arenas_go_back_to_a_mark(void **state)
{
    (void)state;
    struct arena arena = {0};
    int released = 0;
    const char *kept = arena_strdup(&arena, "kept");
    size_t held = arena.held;
    struct arena_mark mark = arena_mark(&arena);
    arena_defer(&arena, count_release, &released);
    arena_alloc(&arena, 1 << 20);
    assert_true(arena.held >= held + (1 << 20));
    arena_rewind(&arena, mark);
    assert_true(released == 1 && arena.held == held);
    assert_string_equal(kept, "kept");
    arena_release(&arena);
    assert_true(released == 1 && arena.held == 0);
}

static void text(void **state)
{
    (void)state;
    static const char *const wrong[] = {"\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    static const char *const words[][2] = {
        {"a/b=1", "a/b=1"}, {"", "''"}, {"it's", "'it'\\''s'"}, {"\n\x1b'", "$'\\n\\x1b\\''"}};
    static const char *const names[] = {"batch", "threads"};
    struct buf out = {0};
    uint32_t character;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_true(utf8_decode(wrong[i], strlen(wrong[i]), &character) == 1 && character == UTF8_INVALID);
    for (uint32_t code = 1; code <= 0x10ffff; code = code * 2 + 1, buf_truncate(&out, 0)) {
        utf8_encode(&out, code);
        assert_true(utf8_decode(out.data, out.len, &character) == out.len && character == code);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++, buf_truncate(&out, 0)) {
        text_add_shell_word(&out, words[i][0]);
        assert_string_equal(out.data, words[i][1]);
    }
    text_add_printable(&out, "é\t\x1b[m\xff", 7);
    assert_string_equal(out.data, "é \\x1b[m\\xff");
    assert_int_equal(text_width("a日本", 7), 5);
    assert_int_equal(text_width("e\u0301\u200b\u0416\U0001f680\uff21\uff71\xff", 19), 8);
    assert_int_equal(text_fit("a日本", 7, 4), 4);
    assert_string_equal(text_nearest("bacth", names, COUNT_OF(names)), "batch");
    assert_null(text_nearest("size", names, COUNT_OF(names)));
    buf_release(&out);
}

static void errors_show_their_place(void **state)
{
    (void)state;
    static const char *const names[] = {"run"};
    const char *lines = "a: 1\r\né:\trnu\x1b\r\n";
    struct source source = {"r.yaml", "/", lines, strlen(lines)};
    struct error error;
    struct buf out = {0};
    error_at(&error, (struct position){&source, 2, 4}, "unknown key '%s'", "rnu\x1b");
    error_prefix(&error, "in %s", "go");
    error_suggest(&error, "rnu", names, 1);
    error_render(&error, &out);
    assert_string_equal(out.data,
                        "r.yaml:2:4: in go: unknown key 'rnu\\x1b'\n  é: rnu\\x1b\n     ^\n  did you mean 'run'?\n");
    buf_truncate(&out, 0);
    error_at(&error, (struct position){&source, 9, 9}, "past %.4s", error.message + 3);
    error_render(&error, &out);
    assert_string_equal(out.data, "r.yaml:9:9: past go: \n");
    buf_release(&out);
}

static void files_are_replaced_and_removed(void **state)
{
    struct error error;
    struct buf content = {0};
    const char *path = scratch_write(*state, "d/f", "old"), *kept = scratch_write(*state, "other/kept", "");
    assert_true(file_replace(path, "new", 3, FILE_NO_SYNC, &error));
    assert_true(file_exchange(path, "newer", 5, &error));
    assert_false(file_exists(scratch_path(*state, "d/f" FILE_TEMPORARY_SUFFIX)));
    assert_true(file_read(path, 5, &content, &error));
    assert_string_equal(content.data, "newer");
    assert_false(file_read(path, 4, &content, &error) || file_was_absent(&error));
    assert_int_equal(mkfifo(scratch_path(*state, "d/fifo"), 0600), 0);
    assert_false(file_read(scratch_path(*state, "d/fifo"), 5, &content, &error));
    assert_int_equal(symlink("../other", scratch_path(*state, "d/link")), 0);
    assert_true(tree_remove(scratch_path(*state, "d"), NULL, &error));
    assert_true(!file_read(path, 5, &content, &error) && file_was_absent(&error) && file_exists(kept));
    buf_release(&content);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_typed_and_keep_their_spelling),
        cmocka_unit_test(numbers_read_back_as_printed),
        cmocka_unit_test(values_are_ordered_exactly),
        cmocka_unit_test(paths),
        scratch_unit_test(globs_end_where_links_loop),
        cmocka_unit_test(packed_values_come_back),
        cmocka_unit_test(garbage_is_safe_to_unpack),
        cmocka_unit_test(maps_number_their_keys),
        cmocka_unit_test(arenas_go_back_to_a_mark),
        cmocka_unit_test(text),
        cmocka_unit_test(errors_show_their_place),
        scratch_unit_test(files_are_replaced_and_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
