#include "unit.h"

#include "log/literal.h"
#include "log/text.h"
#include "log_oracle.h"

static uint32_t draw(uint64_t *seed, size_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % below);
}

static const char *draw_text(struct arena *arena, uint64_t *seed, const char *const *parts, size_t count, size_t most)
{
    struct buf text = {0};
    for (size_t left = 1 + draw(seed, most); left; left--)
        buf_puts(&text, parts[draw(seed, count)]);
    return buf_finish(&text, arena);
}

static void test_the_scan_agrees_with_matching_each_line(void **state)
{
    (void)state;
    static const char *const syntax[] = {
        "a",         "b",           "ab",        "ba",    "A",     "k",       "1",      " ",        "=",
        "\\.",       "\\*",         ".",         "^",     "$",     "\\A",     "\\z",    "\\Z",      "\\b",
        "\\s",       "\\S",         "\\d",       "\\n",   "\\K",   "\\t",     "[^x]",   "[ab]",     "[]a]",
        "[^]b]",     "[a|b)]",      "[\\]a]",    "?",     "*",     "+",       "*?",     "++",       "{2}",
        "{0,1}",     "{,2}",        "{0}",       "{",     "}",     "|",       "|",      "(?i)",     "(?s)",
        "(?m)",      "(?x)",        "(ab)",      "(a|b)", "(ab|)", "(?=b)",   "(?!ab)", "(?<=a)",   "(?<!b)",
        "\\x61",     "\\1",         "\\Qa|\\E",  "(?#a)", "\\G",   "(?i:AB)", "é",      "(?<n>b1)", "(?>a+)",
        "(*ACCEPT)", "[[:alpha:]]", "(a(b|1=))", "\\R",   "\\E"};
    static const char *const output[] = {"a",  "b",      "ab",     "ab",   "ba",   "A",           "B",     "1",
                                         " ",  "=",      ".",      "*",    "\t",   "{",           "]",     "\n",
                                         "\n", "\n",     "\r",     "\r\n", "\033", "\033[1m",     "\033[", "\033]0;a",
                                         "\a", "\033\\", "\033(B", "é",    "\xff", "\xe2\x84\xaa"};
    uint64_t seed = 1;
    size_t matched = 0, filtered = 0;
    for (int round = 0; round < 6000; round++) {
        struct arena arena = {0};
        struct error error;
        struct pattern *pattern =
            pattern_compile(&arena, draw_text(&arena, &seed, syntax, COUNT_OF(syntax), 5), &error);
        const char *log = draw_text(&arena, &seed, output, COUNT_OF(output), 300);
        size_t block = round % 3 ? 1 + draw(&seed, 200) : LOG_BLOCK, before = matched;
        const char *difference = pattern ? oracle_compare(&arena, pattern, (enum log_wants)draw(&seed, 3), log,
                                                          strlen(log), block, round % 4 == 0, &matched)
                                         : NULL;
        if (difference)
            fail_msg("round %d: %s", round, difference);
        struct literals literals = {0};
        if (matched > before)
            literals_of_pattern(pattern_text(pattern), &literals);
        filtered += literals.count > 0;
        arena_release(&arena);
    }
    assert_true(matched > 1500);
    assert_true(filtered > 300);
}

static void test_line_ends_may_fall_anywhere_in_a_block(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct error error;
    struct pattern *pattern = pattern_compile(&arena, "^$", &error);
    const char *log = "a\r\r\r\n\n\rb\r\n\r\nc\rd\n\n\r\r";
    size_t matched = 0;
    for (size_t block = 1; block <= strlen(log); block++)
        assert_null(oracle_compare(&arena, pattern, LOG_EVERY, log, strlen(log), block, true, &matched));
    assert_int_equal(matched, strlen(log));
    arena_release(&arena);
}

static void test_literals(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cycles=(\\d+)", "cycles="},
        {"(?i:out of memory)|OutOfMemory", "out of memory,outofmemory"},
        {"colou?r: \\d", "colo"},
        {"a+bc", "bc"},
        {"\\d+ (error|warning)s?", "error,warning"},
        {"(?!never)\\w+x", "x"},
        {"{\"ms\": (\\S+)", "{\"ms\": "},
        {"abc|\\d", ""},
        {"(abc)?", ""},
        {"(?x) a b c", ""},
        {"a(*ACCEPT)bcdef", ""},
        {"^\\s*(\\d+)", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct literals literals;
        struct buf text = {0};
        literals_of_pattern(cases[i][0], &literals);
        for (size_t j = 0; j < literals.count; j++)
            buf_printf(&text, "%s%.*s", j ? "," : "", literals.items[j].len, literals.items[j].bytes);
        assert_string_equal(buf_text(&text), cases[i][1]);
        buf_release(&text);
    }
}

static void test_cleaning(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\033[1;32mok\033[0m\033(B\033=.", "ok."},
        {"\033]8;;http://x\033\\link\033]8;;\a!", "link!"},
        {"1%\r2%\r\n\rend", "1%\n2%\n\nend"},
        {"\033]unfinished\nnext\033[1\nlast", "\nnext\nlast"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = xstrdup(cases[i][0]);
        text[log_clean(&(struct log_cleaner){0}, text, strlen(text))] = '\0';
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

struct tally {
    struct log_query query;
    uint64_t count, last;
    bool ordered;
};

static void count_match(struct log_query *query, const char *line, size_t len)
{
    struct tally *tally = query->context;
    size_t start = 0, size = 0;
    uint64_t number = 0;
    pattern_group(query->pattern, 1, &start, &size);
    assert_true(start + size <= len);
    for (size_t i = 0; i < size; i++)
        number = number * 10 + (uint64_t)(line[start + i] - '0');
    tally->ordered = !tally->count++ || (tally->ordered && number == tally->last + 1);
    tally->last = number;
}

static struct tally *add_tally(struct arena *arena, struct log_queries *queries, const char *pattern,
                               enum log_wants wants)
{
    struct error error;
    struct tally *tally = ARENA_NEW(arena, struct tally);
    tally->query = (struct log_query){
        .pattern = pattern_compile(arena, pattern, &error), .wants = wants, .found = count_match, .context = tally};
    VEC_ADD(arena, queries, &tally->query);
    return tally;
}

static void scan_text(struct scratch *scratch, struct arena *arena, struct log_queries *queries, struct buf *log)
{
    struct error error;
    const char *path = scratch_write_bytes(scratch, "log", log->data, log->len);
    buf_release(log);
    assert_true(log_scan_file(log_scan_start(arena, queries), path, &error));
}

static void test_a_long_line_has_each_match_once(void **state)
{
    struct arena arena = {0};
    struct buf log = {0};
    struct log_queries queries = {0};
    unsigned count = 0;
    buf_puts(&log, "short\n");
    while (log.len < 7 * (size_t)LOG_PIECE)
        buf_printf(&log, "v=\033[1m%u\033[0m plain filler", count++);
    buf_printf(&log, "\nv=%u", count);
    struct tally *all = add_tally(&arena, &queries, "v=(\\d+)", LOG_EVERY);
    struct tally *bare = add_tally(&arena, &queries, "(\\d+)", LOG_EVERY);
    struct tally *starts = add_tally(&arena, &queries, "^.|\\A.", LOG_EVERY);
    struct tally *ends = add_tally(&arena, &queries, ".$|.\\z", LOG_EVERY);
    struct tally *behind = add_tally(&arena, &queries, "(?<!v)=", LOG_EVERY);
    scan_text(*state, &arena, &queries, &log);
    assert_int_equal(all->count, count + 1);
    assert_int_equal(bare->count, count + 1);
    assert_true(all->ordered && bare->ordered);
    assert_int_equal(starts->count, 3);
    assert_int_equal(ends->count, 3);
    assert_int_equal(behind->count, 0);
    arena_release(&arena);
}

static void test_a_large_log_is_reported_in_order(void **state)
{
    struct arena arena = {0};
    struct buf log = {0};
    struct log_queries queries = {0};
    unsigned lines = 0;
    for (; log.len < 24 * (size_t)LOG_PIECE; lines++)
        buf_printf(&log, "step %u %90s %s%u\r\n", lines, "", lines % 100 ? "" : "v=", lines / 100);
    struct tally *sparse = add_tally(&arena, &queries, "v=(\\d+)$", LOG_EVERY);
    struct tally *last = add_tally(&arena, &queries, "^step (\\d+)", LOG_LAST);
    struct tally *first = add_tally(&arena, &queries, "step (2\\d{5})", LOG_FIRST);
    struct tally *empty = add_tally(&arena, &queries, "^$", LOG_EVERY);
    scan_text(*state, &arena, &queries, &log);
    assert_int_equal(sparse->count, (lines + 99) / 100);
    assert_true(sparse->ordered);
    assert_int_equal(last->last, lines - 1);
    assert_int_equal(first->count, 1);
    assert_int_equal(first->last, 200000);
    assert_int_equal(empty->count, 0);
    arena_release(&arena);
}

static void test_a_limit_late_in_a_large_log_is_not_lost(void **state)
{
    struct arena arena = {0};
    struct buf log = {0};
    struct log_queries queries = {0};
    for (int i = 0; i < 100000; i++)
        buf_printf(&log, "%100s\n", i == 90000 ? "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!" : "");
    buf_puts(&log, "v=7\n");
    struct tally *bad = add_tally(&arena, &queries, "(a+)+$", LOG_FIRST);
    struct tally *good = add_tally(&arena, &queries, "v=(\\d)", LOG_FIRST);
    scan_text(*state, &arena, &queries, &log);
    assert_non_null(strstr(bad->query.trouble, "backtracks"));
    assert_int_equal(good->last, 7);
    arena_release(&arena);
}

/* No one starting place reaches PCRE2's limit, but all together would take minutes. */
static void test_a_pattern_that_is_slow_everywhere_fails(void **state)
{
    struct arena arena = {0};
    struct buf log = {0};
    struct log_queries queries = {0};
    while (log.len < LOG_PIECE)
        buf_puts(&log, "aaaaaaaaaaaaaaaaaaa!");
    struct tally *slow = add_tally(&arena, &queries, "(a+)+\\d", LOG_FIRST);
    scan_text(*state, &arena, &queries, &log);
    assert_non_null(slow->query.trouble);
    assert_non_null(strstr(slow->query.trouble, "time limit"));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_scan_agrees_with_matching_each_line),
        cmocka_unit_test(test_line_ends_may_fall_anywhere_in_a_block),
        cmocka_unit_test(test_literals),
        cmocka_unit_test(test_cleaning),
        scratch_unit_test(test_a_long_line_has_each_match_once),
        scratch_unit_test(test_a_large_log_is_reported_in_order),
        scratch_unit_test(test_a_limit_late_in_a_large_log_is_not_lost),
        scratch_unit_test(test_a_pattern_that_is_slow_everywhere_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
