#include "report/report.h"

#include "base/text.h"
#include "report/destinations.h"

const struct key_doc report_keys[] = {
    {"description", "shown above the report"},
    {"from", "the table to start from: cells, jobs, a target or an earlier report"},
    {"sql", "a query that gives the table to start from"},
    {"value", "any value, in place of a table"},
    {"where", "keeps the rows for which this expression holds"},
    {"best", "keeps the row with the lowest or highest value, in each group"},
    {"pareto", "keeps the rows that no other row beats in every one of some columns"},
    {"pivot", "lays one value out in rows and columns"},
    {"compare", "compares a value with that of a baseline, pair by pair"},
    {"sort", "columns to order by; a leading - reverses one"},
    {"limit", "keeps this many rows"},
    {"check", "expressions that must hold for each row, or the run fails"},
    {"columns", "the columns to keep, or new name: column"},
    {"format", "column: a format such as .2f"},
    {"plot", "a chart for report.html"},
    {"show", "print the report when the run ends"},
    {"file", "files to write: .json, .jsonl, .csv, .tsv, .md, .html or .xml; any other for a value that is text"},
    {"raw", "in CSV and TSV, do not guard text that a spreadsheet would take for a formula"},
    {"sparse", "in JSON files, leave out the fields that are null"},
    {NULL, NULL},
};

const struct key_doc report_best_keys[] = {
    {"min", "the column whose lowest value wins"},
    {"max", "the column whose highest value wins"},
    {"by", "columns that make the groups"},
    {"top", "how many rows of each group to keep, the best first"},
    {NULL, NULL},
};

const struct key_doc report_pareto_keys[] = {
    {"min", "columns in which lower is better"},
    {"max", "columns in which higher is better"},
    {"by", "columns that make the groups"},
    {NULL, NULL},
};

const struct key_doc report_pivot_keys[] = {
    {"rows", "columns whose values make the rows"},
    {"columns", "columns whose values make the columns"},
    {"value", "the column that fills the grid"},
    {NULL, NULL},
};

const struct key_doc report_compare_keys[] = {
    {"value", "the column to compare"},
    {"across", "the column that tells the baseline from the others"},
    {"baseline", "the value of 'across' that the others are compared with, or previous; the first, unless given"},
    {"by", "further columns that make a comparison of their own"},
    {"pair", "the column that says which samples belong together, besides rep"},
    {"better", "lower or higher, where the value does not say"},
    {NULL, NULL},
};

const struct key_doc report_plot_keys[] = {
    {"x", "the column along the horizontal axis"},
    {"y", "the columns to draw"},
    {"series", "the column whose values each get a line"},
    {"facet", "the column whose values each get a chart, on shared scales"},
    {NULL, NULL},
};

struct report_parser {
    struct arena *arena;
    struct report *report;
    struct error *error;
};

static bool to_mention(const struct report_parser *parser, const struct node *node, const char *key,
                       struct mention *mention)
{
    enum value_kind kind = node->value.kind;
    if (kind == VALUE_NULL || kind == VALUE_LIST || kind == VALUE_MAP)
        return FAIL_AT(parser->error, node->at, "'%s' needs a name here, not %s", key, value_kind_name(kind));
    *mention = (struct mention){value_string(parser->arena, node->value), node->at};
    return true;
}

static bool get_mention(const struct report_parser *parser, const struct node *map, const char *key,
                        struct mention *mention)
{
    const struct node *node = node_get(map, key);
    return !node || to_mention(parser, node, key, mention);
}

static bool get_mentions(const struct report_parser *parser, const struct node *map, const char *key,
                         struct mentions *all)
{
    const struct node *list = node_get(map, key);
    for (size_t i = 0; i < node_item_count(list); i++) {
        struct mention mention;
        if (!to_mention(parser, node_item(list, i), key, &mention))
            return false;
        VEC_EACH (earlier, all)
            if (text_equal(earlier->text, mention.text))
                return FAIL_AT(parser->error, mention.at, "'%s' names '%s' twice", key, mention.text);
        VEC_ADD(parser->arena, all, mention);
    }
    return true;
}

static bool require(const struct report_parser *parser, const struct node *map, const char *what, const char *key)
{
    return node_item_count(node_get(map, key)) || FAIL_AT(parser->error, map->at, "%s needs '%s'", what, key);
}

static bool parse_choice(const struct report_parser *parser, const struct node *node, struct report_choice *choice)
{
    struct mentions columns = {0};
    if (!get_mentions(parser, node, "min", &columns))
        return false;
    size_t lower = columns.len;
    if (!get_mentions(parser, node, "max", &columns))
        return false;
    for (size_t i = 0; i < columns.len; i++)
        VEC_ADD(parser->arena, &choice->goals, {columns.items[i], i >= lower});
    choice->top = 1;
    return get_mentions(parser, node, "by", &choice->by) &&
           node_get_int(node, "top", 1, INT64_MAX, &choice->top, parser->error);
}

static bool parse_best(const struct report_parser *parser, const struct node *node)
{
    if (!node_check_keys(node, report_best_keys, "'best'", parser->error))
        return false;
    if (!node_get(node, "min") == !node_get(node, "max"))
        return FAIL_AT(parser->error, node->at, "'best' needs either 'min' or 'max'");
    return parse_choice(parser, node, &parser->report->best) &&
           (parser->report->best.goals.len == 1 ||
            FAIL_AT(parser->error, node->at, "'best' ranks by one column; 'pareto' takes several"));
}

static bool parse_pareto(const struct report_parser *parser, const struct node *node)
{
    return node_check_keys(node, report_pareto_keys, "'pareto'", parser->error) &&
           parse_choice(parser, node, &parser->report->pareto) &&
           (parser->report->pareto.goals.len > 1 ||
            FAIL_AT(parser->error, node->at,
                    "'pareto' needs two columns or more under 'min' and 'max'; 'best' takes one"));
}

static bool parse_pivot(const struct report_parser *parser, const struct node *node)
{
    struct report_pivot *pivot = &parser->report->pivot;
    parser->report->kind = REPORT_PIVOT;
    return node_check_keys(node, report_pivot_keys, "'pivot'", parser->error) &&
           require(parser, node, "'pivot'", "columns") && require(parser, node, "'pivot'", "value") &&
           get_mentions(parser, node, "rows", &pivot->rows) && get_mentions(parser, node, "columns", &pivot->columns) &&
           get_mention(parser, node, "value", &pivot->value);
}

static bool parse_compare(const struct report_parser *parser, const struct node *node)
{
    struct report_compare *compare = &parser->report->compare;
    struct mention better = {0};
    parser->report->kind = REPORT_COMPARE;
    if (!node_check_keys(node, report_compare_keys, "'compare'", parser->error) ||
        !require(parser, node, "'compare'", "value") || !require(parser, node, "'compare'", "across") ||
        !get_mention(parser, node, "value", &compare->value) ||
        !get_mention(parser, node, "across", &compare->across) || !get_mention(parser, node, "pair", &compare->pair) ||
        !get_mentions(parser, node, "by", &compare->by) || !get_mention(parser, node, "better", &better))
        return false;
    const struct node_entry *baseline = node_entry(node, "baseline"); /* null may be a value of an axis */
    compare->baseline = baseline ? baseline->node : NULL;
    if (!better.text)
        return true;
    compare->better = text_equal(better.text, "higher") ? BETTER_HIGHER : BETTER_LOWER;
    return compare->better == BETTER_HIGHER || text_equal(better.text, "lower") ||
           FAIL_AT(parser->error, better.at, "'better' must be lower or higher");
}

static bool parse_plot(const struct report_parser *parser, const struct node *node)
{
    struct report_plot *plot = &parser->report->plot;
    if (parser->report->kind == REPORT_TABLE)
        parser->report->kind = REPORT_PLOT;
    return node_check_keys(node, report_plot_keys, "'plot'", parser->error) && require(parser, node, "'plot'", "x") &&
           require(parser, node, "'plot'", "y") && get_mention(parser, node, "x", &plot->x) &&
           get_mentions(parser, node, "y", &plot->y) && get_mention(parser, node, "series", &plot->series) &&
           get_mention(parser, node, "facet", &plot->facet);
}

static bool parse_sort(const struct report_parser *parser, const struct node *list)
{
    for (size_t i = 0; i < node_item_count(list); i++) {
        struct report_sort key;
        if (!to_mention(parser, node_item(list, i), "sort", &key.column))
            return false;
        key.descending = key.column.text[0] == '-';
        key.column.text += key.descending;
        VEC_ADD(parser->arena, &parser->report->sort, key);
    }
    return true;
}

static bool parse_checks(const struct report_parser *parser, const struct node *list)
{
    for (size_t i = 0; i < node_item_count(list); i++) {
        struct check check;
        if (!check_compile(parser->arena, node_item(list, i), &check, parser->error))
            return false;
        VEC_ADD(parser->arena, &parser->report->checks, check);
    }
    return true;
}

static bool add_column(const struct report_parser *parser, const struct node_entry *renamed, const struct node *source)
{
    struct report_column column;
    if (!to_mention(parser, source, "columns", &column.source))
        return false;
    column.name = renamed ? (struct mention){renamed->name, renamed->at} : column.source;
    VEC_EACH (earlier, &parser->report->columns)
        if (text_equal(earlier->name.text, column.name.text))
            return FAIL_AT(parser->error, column.name.at, "'columns' names '%s' twice", column.name.text);
    VEC_ADD(parser->arena, &parser->report->columns, column);
    return true;
}

static bool parse_columns(const struct report_parser *parser, const struct node *list)
{
    for (size_t i = 0; i < node_item_count(list); i++) {
        const struct node *item = node_item(list, i);
        if (item->value.kind != VALUE_MAP && !add_column(parser, NULL, item))
            return false;
        for (size_t j = 0; item->value.kind == VALUE_MAP && j < item->value.len; j++)
            if (!add_column(parser, &item->entries[j], item->entries[j].node))
                return false;
    }
    return parser->report->columns.len || FAIL_AT(parser->error, list->at, "'columns' names no column");
}

static bool check_spec(const struct report_parser *parser, const char *spec, struct position at)
{
    struct value unused;
    if (expr_format(parser->arena, value_text("a"), spec, &unused, parser->error) ||
        expr_format(parser->arena, value_int(65), spec, &unused, parser->error) ||
        expr_format(parser->arena, value_float(1.5), spec, &unused, parser->error))
        return true;
    error_locate(parser->error, at);
    error_hint(parser->error, "formats are Python's, such as .2f, .3g, ',d' or .1%%");
    return false;
}

static bool parse_formats(const struct report_parser *parser, const struct node *map)
{
    if (!node_expect(map, VALUE_MAP, "'format'", parser->error))
        return false;
    for (size_t i = 0; i < map->value.len; i++) {
        const struct node_entry *entry = &map->entries[i];
        struct report_format format = {.column = {entry->name, entry->at}};
        if (!node_get_text(map, entry->name, &format.spec, parser->error) ||
            (format.spec && !check_spec(parser, format.spec, entry->node->at)))
            return false;
        if (format.spec)
            VEC_ADD(parser->arena, &parser->report->formats, format);
    }
    return true;
}

static bool parse_where(const struct report_parser *parser, const struct node *node)
{
    return (parser->report->where = expr_compile_condition(parser->arena, node, parser->error)) != NULL;
}

static bool parse_value(const struct report_parser *parser, const struct node *node)
{
    parser->report->kind = REPORT_VALUE;
    parser->report->may_be_text = node->value.kind < VALUE_LIST || node_entry(node, "if");
    return (parser->report->value = expr_compile(parser->arena, node, parser->error)) != NULL;
}

static bool refuse_beside(const struct node *map, const char *key, const char *const *others, struct error *error)
{
    for (; node_get(map, key) && *others; others++) {
        if (!node_get(map, *others))
            continue;
        error_at(error, node_entry(map, *others)->at, "a report cannot have both '%s' and '%s'", key, *others);
        error_hint(error, "make two reports; the second can name the first");
        return false;
    }
    return true;
}

static bool check_combination(const struct node *map, struct error *error)
{
    static const char *const of_tables[] = {"from", "sql",   "where",   "best",   "pareto", "pivot", "compare",
                                            "sort", "limit", "columns", "format", "plot",   NULL};
    return refuse_beside(map, "value", of_tables, error) &&
           refuse_beside(map, "sql", (const char *const[]){"from", NULL}, error) &&
           refuse_beside(map, "best", (const char *const[]){"pareto", "pivot", "compare", NULL}, error) &&
           refuse_beside(map, "pareto", (const char *const[]){"pivot", "compare", NULL}, error) &&
           refuse_beside(map, "pivot", (const char *const[]){"compare", NULL}, error);
}

static bool parse_parts(const struct report_parser *parser, const struct node *map)
{
    static const struct {
        const char *key;
        bool (*parse)(const struct report_parser *parser, const struct node *node);
    } parts[] = {
        {"value", parse_value},     {"where", parse_where},     {"best", parse_best}, {"pareto", parse_pareto},
        {"pivot", parse_pivot},     {"compare", parse_compare}, {"sort", parse_sort}, {"check", parse_checks},
        {"columns", parse_columns}, {"format", parse_formats},  {"plot", parse_plot},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (node_get(map, parts[i].key) && !parts[i].parse(parser, node_get(map, parts[i].key)))
            return false;
    return true;
}

bool report_parse(struct arena *arena, const struct recipe *recipe, const struct node *node, struct report *report,
                  struct error *error)
{
    struct report_parser parser = {arena, report, error};
    const struct node *sql = node_get(node, "sql"), *files = node_get(node, "file");
    report->limit = INT64_MAX;
    if (!check_combination(node, error) || !parse_parts(&parser, node) ||
        !get_mention(&parser, node, "from", &report->from) || (sql && !node_expect(sql, VALUE_TEXT, "'sql'", error)) ||
        !get_mention(&parser, node, "sql", &report->sql) ||
        !node_get_text(node, "description", &report->description, error) ||
        !node_get_int(node, "limit", 0, INT64_MAX, &report->limit, error) ||
        !node_get_bool(node, "show", &report->show, error) || !node_get_bool(node, "raw", &report->raw, error) ||
        !node_get_bool(node, "sparse", &report->sparse, error))
        return false;
    if (!report->from.text)
        report->from = (struct mention){report->kind == REPORT_COMPARE ? "jobs" : "cells", report->at};
    for (size_t i = 0; i < node_item_count(files); i++) {
        struct mention file;
        if (!to_mention(&parser, node_item(files, i), "file", &file) ||
            !destinations_add(arena, recipe, file, report, error))
            return false;
    }
    return true;
}
