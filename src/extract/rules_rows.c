/* Compiles `rows`. */
#include "base/text.h"
#include "extract/rule_keys.h"
#include "format/csv.h"
#include "sql/sql.h"

#include <strings.h>

const struct key_doc rows_keys[] = {
    {"match", "a pattern; each match is a row, with a column for each named group"},
    {"file", "the file to read, relative to the job's folder"},
    {"json", "the way to a list of mappings inside a JSON file"},
    {"separator", "the character between a table's cells"},
    {"decimal", "the decimal mark: a point or a comma; plain leaves cells with commas as text"},
    {"header", "a pattern for the table's header line, or false if it has none"},
    {"totals", "what becomes of a table's lines labelled Total: skip or keep"},
    {"units", "for each column named here, the unit to convert it to"},
    {"read", "the tables that 'sql' sees: a file, another form of rows, or a list of mappings for each name"},
    {"sql", "a query that gives the rows"},
    {NULL, NULL},
};

static bool check_exclusions(const struct node *node, struct error *error)
{
    static const char *const others[] = {"match", "file", "decimal", "json", "separator", "header", "totals", NULL};
    if (!rule_key_excludes(node, "sql", others, error) || !rule_key_excludes(node, "read", others, error)) {
        error_hint(error, "put it in an entry of 'read', such as read: {t: {file: out.csv}}");
        return false;
    }
    return rule_key_excludes(node, "match", others + 3, error) &&
           rule_key_excludes(node, "json", (const char *const[]){"separator", "decimal", "header", "totals", NULL},
                             error);
}

static bool check_groups(const struct node *node, const struct pattern *pattern, struct error *error)
{
    for (size_t group = 1; group <= pattern_group_count(pattern); group++)
        if (pattern_group_name(pattern, group))
            return true;
    error_at(error, node->at, "the pattern has no named group, so the rows would have no column");
    error_hint(error, "name a group like this: (?<ms>\\S+)");
    return false;
}

static bool compile_options(struct arena *arena, const struct node *node, struct table_options *options,
                            struct error *error)
{
    struct pattern *header = NULL;
    const struct node *given = node_get(node, "header");
    if (given && given->value.kind == VALUE_BOOL) {
        options->no_header = !given->value.boolean;
        given = NULL;
    }
    if (!rule_key_text(node, "separator", &options->separator, error) ||
        !rule_key_decimal(node, &options->decimal, error) || !rule_key_text(node, "totals", &options->totals, error) ||
        !rule_key_pattern(arena, given, &header, error))
        return false;
    options->header = header ? pattern_text(header) : NULL;
    if (options->totals && !text_equal(options->totals, "skip") && !text_equal(options->totals, "keep"))
        return FAIL_AT(error, node_get(node, "totals")->at, "'totals' must be 'skip' or 'keep'");
    if (options->separator && !csv_separator_named(options->separator))
        return FAIL_AT(error, node_get(node, "separator")->at,
                       "'separator' must be one character, such as ';' or ' ', or else 'tab'");
    return true;
}

static const struct row_source *compile_table(struct arena *arena, const struct node *node, struct name_uses *names,
                                              struct error *error)
{
    if (node->value.kind == VALUE_MAP && !rule_key_is_form(node))
        return row_source_compile(arena, node, names, error);
    struct row_source *source = ARENA_NEW(arena, struct row_source);
    return rule_key_template(arena, node, &source->given, names, error) ? source : NULL;
}

static bool compile_tables(struct arena *arena, const struct node *read, struct row_source *source,
                           struct name_uses *names, struct error *error)
{
    if (!node_expect(read, VALUE_MAP, "'read'", error) || !rule_key_count_fits(read, "read", error))
        return false;
    for (const struct node_entry *entry = read->entries; entry < read->entries + read->value.len; entry++) {
        if (entry->node->value.kind == VALUE_NULL)
            continue;
        VEC_EACH (earlier, &source->tables)
            if (strcasecmp(earlier->name, entry->name) == 0)
                return FAIL_AT(error, entry->at, "'%s' and '%s' are one name to SQL", earlier->name, entry->name);
        const struct row_source *table = compile_table(arena, entry->node, names, error);
        if (!table)
            return false;
        VEC_ADD(arena, &source->tables, (struct named_rows){entry->name, table});
    }
    return true;
}

static bool compile_query(struct arena *arena, const struct node *node, struct row_source *source,
                          struct name_uses *names, struct error *error)
{
    const struct node *sql = node_get(node, "sql"), *read = node_get(node, "read");
    if (!sql)
        return FAIL_AT(error, node_entry(node, "read")->at, "'read' needs 'sql' to ask its tables");
    if (!read)
        return FAIL_AT(error, node_entry(node, "sql")->at, "'sql' needs 'read' to name its tables");
    if (!node_expect(sql, VALUE_TEXT, "'sql'", error) || !compile_tables(arena, read, source, names, error))
        return false;
    source->sql = sql->value.text;
    if (!sql_check(arena, source->sql, &source->parameters, error)) {
        error_locate(error, sql->at);
        if (strstr(source->sql, "${"))
            error_hint(error, "SQL is no template: write :name to use a name of the recipe");
        return false;
    }
    VEC_EACH (name, &source->parameters) {
        const char *written = strstr(source->sql, arena_printf(arena, ":%s", *name));
        struct position at = written ? node_position_in(sql, (size_t)(written - source->sql)) : sql->at;
        VEC_ADD(arena, names, (struct name_use){.name = *name, .at = at});
    }
    return true;
}

static bool compile_form(struct arena *arena, const struct node *node, struct row_source *source,
                         struct name_uses *names, struct error *error)
{
    const struct node *match = node_get(node, "match");
    if (node_get(node, "sql") || node_get(node, "read"))
        return compile_query(arena, node, source, names, error);
    if (!rule_key_file(arena, node, &source->file, &source->json, names, error))
        return false;
    if (match)
        return rule_key_pattern(arena, match, &source->match, error) && check_groups(match, source->match, error) &&
               rule_key_decimal(node, &source->options.decimal, error);
    if (!source->file)
        return FAIL_AT(error, node->at, "rows need 'match', 'file', or 'read' and 'sql'");
    return compile_options(arena, node, &source->options, error);
}

static bool compile_units(struct arena *arena, const struct node *units, struct row_source *source, struct error *error)
{
    struct fields fields = {0};
    if (units && (!rule_key_literal(units, "units", error) || !node_expect(units, VALUE_MAP, "'units'", error)))
        return false;
    for (size_t i = 0; units && i < units->value.len; i++) {
        const char *unit = NULL;
        if (!rule_key_text(units, units->entries[i].name, &unit, error))
            return false;
        if (unit)
            VEC_ADD(arena, &fields, {units->entries[i].name, value_text(unit)});
    }
    source->units = value_map(fields.items, fields.len);
    return true;
}

const struct row_source *row_source_compile(struct arena *arena, const struct node *node, struct name_uses *names,
                                            struct error *error)
{
    if (!node_expect(node, VALUE_MAP, "'rows'", error)) {
        error_hint(error, "write {file: NAME} for a table in a file, or {match: PATTERN} for lines of the output");
        return NULL;
    }
    struct row_source *source = ARENA_NEW(arena, struct row_source);
    bool compiled = node_check_keys(node, rows_keys, "'rows'", error) && check_exclusions(node, error) &&
                    compile_form(arena, node, source, names, error) &&
                    compile_units(arena, node_get(node, "units"), source, error);
    return compiled ? source : NULL;
}
