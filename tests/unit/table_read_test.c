#include "table_check.h"

#include "base/text.h"
#include "format/read_table.h"

struct example {
    const char *text, *expected;
    struct table_options options;
};

static void show(struct buf *out, const struct table *table)
{
    for (size_t i = 0; i < table->columns.len; i++)
        buf_printf(out, "%s%s", i ? "|" : "", table->columns.items[i]);
    for (size_t row = 0; row < table->row_count; row++) {
        buf_putc(out, ' ');
        json_write(out, value_list(table->rows[row], table->columns.len), JSON_LINE);
    }
}

/* The table, as `a|b [1, 2] [3, 4]`, or the error. */
static const char *outcome(struct arena *arena, const char *path, struct table_options options)
{
    struct error error;
    struct table table;
    struct buf out = {0};
    options.shown = "f";
    if (!table_read(arena, path, &options, &table, &error))
        return error_line(&error, arena);
    show(&out, &table);
    return buf_finish(&out, arena);
}

/* An expected error, which starts with "f", need only be the start of the real one. */
static void check(struct scratch *scratch, const char *name, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct arena arena = {0};
        const char *got = outcome(&arena, scratch_write(scratch, name, example->text), example->options);
        if (!(text_starts(example->expected, "f:") ? text_starts : text_equal)(got, example->expected))
            fail_msg("'%s' gives '%s', not '%s'", example->text, got, example->expected);
        arena_release(&arena);
    }
}

#define CHECK(name, ...)                                        \
    do {                                                        \
        static const struct example examples[] = {__VA_ARGS__}; \
        check(*state, name, examples, COUNT_OF(examples));      \
    } while (0)

#define SAME "name|ms [\"a\", 1.5] [\"b\", 2]"

static void one_table_saved_in_many_ways(void **state)
{
    static const char *const texts[] = {
        "name,ms\na,1.5\nb,2\n",
        "name,ms\r\na,1.5\r\nb,2",
        "name,ms\ra,1.5\rb,2\r",
        "name,ms\r\r\na,1.5\r\r\nb,2\r\r\n",
        "\xef\xbb\xbfname;ms\r\na;1,5\r\n\r\nb;2\r\n",
        "name\tms\na\t1.5\nb\t2\n",
        "sep=:\nname:ms\na:1.5\nb:2\n",
        "\"name\",\"ms\"\n\"a\",\"1.5\"\n\"b\",\" 2\"\n",
        "name , ms\n a , 1.5\n \"b\" ,\t2 \n",
        "\n\nname,ms\n,\na,1.5\n \nb,2\n,\n\n",
        "name,ms,,\na,1.5,,\nb,2,,\n",
        "name,ms\na,1.5,\nb,2,\n",
        ",name,ms\n,a,1.5\n,b,2\n",
        "Monday's timings\n\nname,ms\na,1.5\nb,2\n",
        "Timings,\n,\nname,ms\na,1.5\nb,2\n",
        "Timings, Monday\nname,ms\na,1.5\nb,2\n",
        "Timings, Monday\nBy us, at noon\nname;ms\na;1,5\nb;2\n",
        "\"Timings\" of Monday\nname,ms\na,1.5\nb,2\n",
        "# made by x, y, z\n#\nname,ms\na,1.5\n# half\nb,2\n",
        "# name,ms\na,1.5\nb,2\n",
        "==PROF== on\n1\t2\t3.5\n==PROF== off\nname,ms\na,1.5\nb,2\n",
        "name,ms\na,1.5\n\xef\xbb\xbfname,ms\nb,2\n",
        "name,ms\n,us\na,1.5\nb,2\n",
        "name,ms\n,-\na,1.5\nb,2\n",
        "```csv\nname,ms\na,1.5\nb,2\n```\n",
        "| name | ms |\n| --- | ---: |\n| a | 1.5 |\n| b | 2 |\n",
        "[{\"name\": \"a\", \"ms\": 1.5},\n{\"ms\": 2, \"name\": \"b\"}]",
        "{\"name\": \"a\", \"ms\": 1.5}\r\n\r\n{\"name\": \"b\", \"ms\": 2}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        check(*state, "t.csv", &(struct example){texts[i], SAME, {0}}, 1);
        check(*state, "t.tsv", &(struct example){texts[i], SAME, {0}}, 1);
        check(*state, "t.out", &(struct example){texts[i], SAME, {0}}, 1);
    }
}

static void cells_are_typed(void **state)
{
    CHECK("t.csv", {"a,b,c,d\n,-,N/A,x\n", "a|b|c|d [null, null, null, \"x\"]", {0}},
          {"a,b,c,d\n3.10,007,1e3,-0\n", "a|b|c|d [3.10, 7, 1e3, -0]", {0}},
          {"a,b,c\n9223372036854775807,9223372036854775808,12e4567\n",
           "a|b|c [9223372036854775807, \"9223372036854775808\", \"12e4567\"]",
           {0}},
          {"a,b\n1,#DIV/0!\n#VALUE!,2\n", "a|b [1, null] [null, 2]", {0}},
          {"a,b\nNA,NA\n1,EU\n", "a|b [null, \"NA\"] [1, \"EU\"]", {0}},
          {"a,b,c\n1,\"x\r\n\"\"y\"\",\",5\"\n", "a|b|c [1, \"x\\n\\\"y\\\",\", \"5\\\"\"]", {0}},
          {"t [\xb5s],b\n1,caf\xe9\n", "t [µs]|b [1, \"café\"]", {0}},
          {"a,b,c\n192.168.100.200,1.2.3,12 ms\n", "a|b|c [\"192.168.100.200\", \"1.2.3\", \"12 ms\"]", {0}},
          {"a,b\n\xe2\x88\x92"
           "1.5,1'234\n",
           "a|b [-1.5, 1234]",
           {0}});
}

static void marks_are_chosen_by_evidence(void **state)
{
    CHECK("t.csv", {"a,b\nx,\"1,234.5\"\ny,\"2,000\"\n", "a|b [\"x\", 1234.5] [\"y\", 2000]", {0}},
          {"a,b\n0.5,\"2,000\"\n", "a|b [0.5, 2000]", {0}}, {"a,b\nx,1.234\n", "a|b [\"x\", 1.234]", {0}},
          {"a;b\nx;1.234,5\ny;2.000\n", "a|b [\"x\", 1234.5] [\"y\", 2000]", {0}},
          {"a;b\n0,5;2.000\n", "a|b [0.5, 2000]", {0}}, {"a;b\n0,5;2,125\n", "a|b [0.5, 2.125]", {0}},
          {"a;b\n0.5;2.125\n", "a|b [0.5, 2.125]", {0}}, {"a;b\n3.10;1 234,5\n", "a|b [3.10, 1234.5]", {0}},
          {"a;b\n1\xa0"
           "234;1,5E-3\n",
           "a|b [1234, 1.5E-3]",
           {0}},
          {"a,b\n0.5,\"0,1,2\"\n1,\"64,128\"\n", "a|b [0.5, \"0,1,2\"] [1, \"64,128\"]", {0}});
}

static void ambiguous_numbers_are_refused_until_settled(void **state)
{
    CHECK("t.csv", {"a,b\nx,1\ny,\"1,234\"\n", "f:3: '1,234' in column 'b' is ambiguous", {0}},
          {"a,b\ny,\"1,234\"\n", "a|b [\"y\", 1234]", {.decimal = "."}},
          {"a,b\ny,\"1,234\"\n", "a|b [\"y\", 1.234]", {.decimal = ","}},
          {"a,b\n1.5,\"64,128\"\n", "a|b [1.5, \"64,128\"]", {.decimal = "plain"}},
          {"a;b\nx;1.234\n", "f:2: '1.234' in column 'b' is ambiguous", {0}},
          {"a;b\nx;1.234\n", "a|b [\"x\", 1234]", {.decimal = ","}},
          {"a;b\nx;1,234\n", "f:2: '1,234' in column 'b' is ambiguous", {0}},
          {"a;b;c\n0.5;0,5;1.234\n", "f:2: '1.234' in column 'c' is ambiguous", {0}},
          {"a\tb\nx\t0,1\n", "f:2: '0,1' in column 'b' is ambiguous", {0}},
          {"a\tb\nx\t1.234.567\ny\t12.345\n", "f:2: '1.234.567' in column 'b' is ambiguous", {0}},
          {"a,b\n0.5,128 256\n", "f:2: '128 256' in column 'b' is ambiguous", {0}},
          {"a,b\n0.5,128 256\n", "a|b [0.5, 128256]", {.decimal = "."}},
          {"a,b\n1,128 256\n2,auto\n", "a|b [1, \"128 256\"] [2, \"auto\"]", {0}},
          {"a,b\nx,1\ny,(3.5)\n", "f:3: '(3.5)' in column 'b' is ambiguous: it may be a negative", {0}},
          {"a;b\nx;1\ny;3,5-\n", "f:3: '3,5-' in column 'b' is ambiguous: it may be a negative", {0}},
          {"a,b\nx,1\ny,(3)\n", "a|b [\"x\", 1] [\"y\", \"(3)\"]", {.decimal = "plain"}},
          {"a,b,c\n1,(3),2\n2,(4),()\n", "a|b|c [1, \"(3)\", 2] [2, \"(4)\", \"()\"]", {0}},
          {"a;b\nx;1.5\ny;2,5\n", "f:3: column 'b' mixes decimal marks", {0}});
}

static void headers_are_found_or_refused(void **state)
{
    CHECK("t.csv", {"a,A,,a\n1,2,3,4\n", "a|A_2|column_3|a_3 [1, 2, 3, 4]", {0}},
          {",ms\n0,1.5\n", "column_1|ms [0, 1.5]", {0}}, {"#,ms\n1,2\n", "#|ms [1, 2]", {0}},
          {"n,1,2\n8,3,4\n", "n|1|2 [8, 3, 4]", {0}}, {"a,b\n", "a|b", {0}},
          {"Device Time\n1\n\"\"\n", "Device Time [1] [null]", {0}}, {"Title\n\nms\n1\n2\n", "ms [1] [2]", {0}},
          {"device,A100\nruns,5\n\na,b,c\n1,2,3\n", "a|b|c [1, 2, 3]", {0}},
          {"a,b\nx,failed\ny,2\n", "a|b [\"x\", \"failed\"] [\"y\", 2]", {0}},
          {"a,b\n[s],(ms)\n1,2\n", "a|b [1, 2]", {0}}, {"x,1.5\ny,2\n", "f:1: there seems to be no header", {0}},
          {"1\n2\n", "f:1: there seems to be no header", {0}},
          {"runs,5\n\nname,ms\na,1.5\nb,2\n", "f:1: the header may be this line or line 3", {0}},
          {"runs,5\n\nname,ms\na,1.5\nb,2\n", SAME, {.header = "^name"}},
          {"a,b\n", "f: no line matches the header pattern", {.header = "^name"}},
          {"a,b\n1,2\n\nc,d\n3,4\n", "f:4: a second table seems to start here", {0}},
          {"a b c\n1 2 3\n4 5 6\n", "f:1: the columns seem to be set off by spaces", {0}},
          {"  a \t b\n 1   \"x y\"  \n", "a|b [1, \"x y\"]", {.separator = " "}},
          {"ms\n1,5\n", "ms [1.5]", {.separator = ";"}}, {" \n", "f:1: the file is empty", {0}});
}

static void a_second_line_of_names_is_never_a_row(void **state)
{
    CHECK("t.csv", {",time,time\nname,mean,max\na,1,2\n", "f:2: this seems to be a second line of the header", {0}},
          {",time,time\nname,mean,max\na,1,2\n", "name|mean|max [\"a\", 1, 2]", {.header = "^name"}},
          {",time,time\n,mean,max\nname,,\na,1,2\n", "f:2: this seems to be a second line", {0}},
          {"size,time\nbytes,ms\n1,2\n", "f:2: this seems to be a second line", {0}},
          {"Run,Time,\nname,mean,max\na,1,2\n", "name|mean|max [\"a\", 1, 2]", {0}},
          {"a,b\nhung,oom\n1,2\n", "a|b [\"hung\", \"oom\"] [1, 2]", {.header = "^a"}},
          {"a|b\n:--|--:\n1|2\n", "a|b [1, 2]", {0}}, {"a,b\na,b\n# x,y\n1,2\n", "a|b [1, 2]", {0}},
          {"a,b\noom,oom\n1,2\n", "a|b [\"oom\", \"oom\"] [1, 2]", {0}},
          {"n,a,b\n1,hung,oom\n2,3,4\n", "n|a|b [1, \"hung\", \"oom\"] [2, 3, 4]", {0}});
}

static void totals_are_refused_until_settled(void **state)
{
    CHECK("t.csv", {"name,ms\na,1.5\nb,2\nTotal,3.5\n", "f:4: this seems to be a line of totals", {0}},
          {"id,name,ms\n1,a,1.5\n\n,\"GRAND TOTAL:\",1.5\n", "f:4: this seems to be a line of totals", {0}},
          {"name,ms\na,1.5\nSubtotal,1.5\nb,2\n\ntotals,3.5\n", SAME, {.totals = "skip"}},
          {"name,ms\na,1\ntotal,3\n", "name|ms [\"a\", 1] [\"total\", 3]", {.totals = "keep"}},
          {"name,ms\ntotal,3\ntotal_io,1\n", "name|ms [\"total\", 3] [\"total_io\", 1]", {0}},
          {"a,b\nx,y\ntotal,z\n", "a|b [\"x\", \"y\"] [\"total\", \"z\"]", {0}});
}

static void broken_rows_are_refused(void **state)
{
    CHECK("t.csv", {"a,b,c\n1,2\n3\n4,5", "a|b|c [1, 2, null] [3, null, null] [4, 5, null]", {0}},
          {"a,b\nx,1\ny,2,5\nz,3\n", "f:3: this row has 3 cells, but the header on line 1 has 2", {0}},
          {"a,b\nx,y\np,q,r\ns,t\n", "f:3: this row has 3 cells", {0}},
          {"a,b\n\"x\ny\",1\n2,\"z\n3,4\n", "f:4: the quote that opens cell 2 is never closed", {0}},
          {"a,b\n1,2\n\"x,1\n\"y\",2\n", "f:3: the quote that opens cell 1 is closed before", {0}},
          {"a,b,c\n1,2,3\n4,5", "f:3: the file seems cut off", {0}});
    struct arena arena = {0};
    const struct table_options none = {0};
    assert_holds(outcome(&arena, scratch_write_bytes(*state, "t", "a,b\r\n1,2\r\n\0\0", 12), none), "f:3: a NUL byte");
    assert_holds(outcome(&arena, scratch_write(*state, "t", "\x1f\x8b"), none), "gzip");
    assert_holds(outcome(&arena, scratch_path(*state, "t"), (struct table_options){.separator = "ab"}),
                 "separator must");
    assert_holds(outcome(&arena, scratch_path(*state, "t"), (struct table_options){.decimal = ";"}), "decimal must");
    arena_release(&arena);
}

static void json_holds_rows(void **state)
{
    CHECK("t.json", {"{\"r\": [{\"a\": 1}, {\"b\": \"2\"}]}", "a|b [1, null] [null, \"2\"]", {.json = "r"}},
          {"{\"r\": [{\"a\": 1}]}", "f: the document is a mapping, not a list of mappings; set json", {0}},
          {"{\"r\": []}", "f: there is no 's'", {.json = "s"}}, {"{\"a\": 1}", "a [1]", {0}},
          {"[{}, 1]", "f: rows must be mappings, but item 1", {0}});
    CHECK("t.jsonl", {"", "", {0}}, {"[\n{\"a\": 1}\n]", "a [1]", {0}},
          {"{\"a\": 1}\n\n{\"a\": 2", "f:3: bad JSON: it ends too soon", {0}},
          {"{}\n3\n", "f:2: a line must hold a mapping", {0}});
}

static void words_above_numbers_are_a_row_unless_they_are_units(void **state)
{
    CHECK("t", {"ms,gb\n(failed),(failed)\n2,3\n", "ms|gb [\"(failed)\", \"(failed)\"] [2, 3]", {0}},
          {"name,t\n,OOM\nb,2\n", "name|t [null, \"OOM\"] [\"b\", 2]", {0}},
          {"name,t\n,-\nb,2\n", "name|t [\"b\", 2]", {0}},
          {"name,t,p\n,tok/s,items\nb,2,3\n", "name|t|p [\"b\", 2, 3]", {0}});
}

static void blanks_never_shift_columns(void **state)
{
    CHECK("t", {"#  size  time\n   1024  24.5\n", "size|time [1024, 24.5]", {.separator = " "}},
          {"#  name  time\n1  a  24.5\n", "#|name|time [1, \"a\", 24.5]", {.separator = " "}},
          {"# OSU Test\n# Size   Latency (us)\n1     0.25\n",
           "Size|Latency (us) [1, 0.25]",
           {.separator = " ", .header = "Size"}},
          {"n   min  max\n1   2    3\n2   4\n", "n|min|max [1, 2, 3] [2, 4, null]", {.separator = " "}},
          {"n   min  max\n1   2    3\n2        4\n",
           "f:3: this row has only 2 cells for the 3 names",
           {.separator = " "}},
          {"n  Avg Latency\n1  0.25\n", "n|Avg|Latency [1, 0.25, null]", {.separator = " "}});
}

static void a_file_may_have_no_header(void **state)
{
    CHECK("t",
          {"# started on Monday\n\n0.5,msec,a\n7,,b,1\n",
           "column_1|column_2|column_3|column_4 [0.5, \"msec\", \"a\", null] [7, null, \"b\", 1]",
           {.no_header = true}},
          {"a;1,5\nb;2\n", "column_1|column_2 [\"a\", 1.5] [\"b\", 2]", {.no_header = true}},
          {"3\n4\n", "column_1 [3] [4]", {.no_header = true}}, {"\n", "f: the file has no rows", {.no_header = true}});
#define TITLED(title)                                                                     \
    {                                                                                     \
        title "1,a,2\n3,b,4\n", "column_1|column_2|column_3 [1, \"a\", 2] [3, \"b\", 4]", \
        {                                                                                 \
            .no_header = true                                                             \
        }                                                                                 \
    }
    CHECK("t", TITLED("Timings\n"), TITLED("Run 3\nOn Monday\n\n"), TITLED("Timings,,\n"), TITLED("Timings,,\n,,\n"),
          TITLED("On Monday, at noon\n"), TITLED("Year,2024\n\n"), TITLED("All, of, them\n\n"));
    CHECK("t", {"Timings\n\n3\n4\n", "column_1 [3] [4]", {.no_header = true}},
          {"Timings\na;1,5\nb;2\n", "column_1|column_2 [\"a\", 1.5] [\"b\", 2]", {.no_header = true}},
          {"failed\n4\n", "column_1 [\"failed\"] [4]", {.no_header = true}},
          {"a,\nb,2\n", "column_1|column_2 [\"a\", null] [\"b\", 2]", {.no_header = true}},
          {"a,failed\nb,2,3\n",
           "column_1|column_2|column_3 [\"a\", \"failed\", null] [\"b\", 2, 3]",
           {.no_header = true}});
}

static void check_long_file(const char *path, size_t rows)
{
    struct arena arena = {0};
    struct error error;
    struct table table;
    assert_true(table_read(&arena, path, NULL, &table, &error));
    assert_int_equal(table.row_count, rows);
    for (size_t row = 0; row < rows; row++) {
        assert_int_equal(table.rows[row][0].integer, 100000 + row);
        assert_string_equal(table.rows[row][1].text, "x\"\ny");
    }
    arena_release(&arena);
}

/* The title shifts the rows, so that the end of a piece falls on each byte of one. */
static void rows_may_straddle_pieces(void **state)
{
    enum { ROWS = 16000, ROW_LEN = 17 };
    for (int shift = 1; shift <= ROW_LEN; shift++) {
        struct buf text = {0};
        buf_printf(&text, "%*s\r\nn,text\r\n", shift, "T");
        for (int row = 0; row < ROWS; row++)
            buf_printf(&text, "%d,\"x\"\"\r\ny\"\r\n", 100000 + row);
        check_long_file(scratch_write(*state, "t.csv", text.data), ROWS);
        if (shift <= 2) {
            struct buf wide = as_utf16(text.data, shift == 2);
            check_long_file(scratch_write_bytes(*state, "t.csv", wide.data, wide.len), ROWS);
            buf_release(&wide);
        }
        buf_puts(&text, "1,2,3\r\n");
        check(*state, "t.csv", &(struct example){text.data, "f:32003: this row has 3 cells", {0}}, 1);
        buf_release(&text);
    }
}

static void a_late_cell_settles_the_mark(void **state)
{
    struct arena arena = {0};
    struct buf text = {0};
    buf_puts(&text, "a;b\n");
    for (int row = 0; row < 1000; row++)
        buf_puts(&text, "x;1.234\n");
    buf_puts(&text, "x;0,5\n");
    const char *path = scratch_write(*state, "t.csv", buf_finish(&text, &arena));
    assert_true(text_starts(outcome(&arena, path, (struct table_options){0}), "a|b [\"x\", 1234] "));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(one_table_saved_in_many_ways),
        scratch_unit_test(cells_are_typed),
        scratch_unit_test(marks_are_chosen_by_evidence),
        scratch_unit_test(ambiguous_numbers_are_refused_until_settled),
        scratch_unit_test(headers_are_found_or_refused),
        scratch_unit_test(a_second_line_of_names_is_never_a_row),
        scratch_unit_test(totals_are_refused_until_settled),
        scratch_unit_test(broken_rows_are_refused),
        scratch_unit_test(json_holds_rows),
        scratch_unit_test(words_above_numbers_are_a_row_unless_they_are_units),
        scratch_unit_test(blanks_never_shift_columns),
        scratch_unit_test(a_file_may_have_no_header),
        scratch_unit_test(rows_may_straddle_pieces),
        scratch_unit_test(a_late_cell_settles_the_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
