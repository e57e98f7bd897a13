#include "base/pack.h"
#include "base/text.h"
#include "recipe/choosing.h"
#include "report/destinations.h"
#include "report/evaluation.h"

struct compiler {
    struct arena *arena;
    const struct recipe *recipe;
    struct reports *reports;
    struct buf digest;
    struct error *error;
};

static bool is_computed(const struct node *node)
{
    if (node->value.kind == VALUE_TEXT)
        return strchr(node->value.text, '$') != NULL;
    return node_entry(node, "if") || node_entry(node, "for");
}

/* The keys of a report that are no templates, or that are evaluated only with the results at hand. */
static bool is_left_for_later(const char *key)
{
    return text_equal(key, "where") || text_equal(key, "check") || text_equal(key, "sql") || text_equal(key, "value") ||
           text_equal(key, "description");
}

static const struct node *resolve(struct compiler *compiler, const struct node *node);

static const struct node *resolve_entries(struct compiler *compiler, const struct node *node, bool is_report)
{
    struct node *copy = arena_copy(compiler->arena, node, sizeof *node);
    struct node_entry *entries = ARENA_ARRAY(compiler->arena, struct node_entry, node->value.len);
    for (size_t i = 0; i < node->value.len; i++) {
        entries[i] = node->entries[i];
        if (!(is_report && is_left_for_later(entries[i].name)) &&
            !(entries[i].node = resolve(compiler, entries[i].node))) {
            if (is_report && text_equal(entries[i].name, "columns") && !*compiler->error->hint)
                error_hint(compiler->error,
                           "to compute a column, give the expression a name under 'let', and list that name");
            return NULL;
        }
    }
    copy->entries = entries;
    return copy;
}

static const struct node *resolve_items(struct compiler *compiler, const struct node *node)
{
    struct node *copy = arena_copy(compiler->arena, node, sizeof *node);
    VEC(const struct node *) items = {0};
    for (size_t i = 0; i < node->value.len; i++) {
        const struct node *item = resolve(compiler, node->items[i]);
        if (!item)
            return NULL;
        if (item->value.kind != VALUE_NULL || !is_computed(node->items[i]))
            VEC_ADD(compiler->arena, &items, item);
    }
    copy->items = items.items;
    copy->value.len = (uint32_t)items.len;
    return copy;
}

/* Gives templates and forms their values, and keeps the position of every other part. */
static const struct node *resolve(struct compiler *compiler, const struct node *node)
{
    if (is_computed(node)) {
        struct value value;
        const struct expr *expr = expr_compile(compiler->arena, node, compiler->error);
        if (!expr || !expr_eval(expr, recipe_scope(compiler->recipe), compiler->arena, &value, compiler->error))
            return NULL;
        pack_value(&compiler->digest, value);
        return node_from_value(compiler->arena, value, node->at);
    }
    if (node->value.kind == VALUE_LIST)
        return resolve_items(compiler, node);
    return node->value.kind == VALUE_MAP ? resolve_entries(compiler, node, false) : node;
}

static bool add_report(struct compiler *compiler, const struct node_entry *entry)
{
    struct report report = {.name = entry->name, .at = entry->at};
    if (!node_check_keys(entry->node, report_keys, "a report", compiler->error))
        return false;
    const struct node *node = resolve_entries(compiler, entry->node, true);
    if (!node || !report_parse(compiler->arena, compiler->recipe, node, &report, compiler->error))
        return false;
    VEC_ADD(compiler->arena, compiler->reports, report);
    return true;
}

static bool add_default_report(struct compiler *compiler)
{
    static const char *const files[] = {"results.json", "results.csv"};
    struct report report = {
        .name = "results", .is_default = true, .from = {.text = "cells"}, .limit = INT64_MAX, .show = true};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!destinations_add(compiler->arena, compiler->recipe, (struct mention){.text = files[i]}, &report,
                              compiler->error))
            return false;
    VEC_ADD(compiler->arena, compiler->reports, report);
    return true;
}

static bool add_reports(struct compiler *compiler)
{
    const struct node *all = compiler->recipe->reports;
    if (!all)
        return add_default_report(compiler);
    if (!node_expect(all, VALUE_MAP, "'reports'", compiler->error))
        return false;
    for (size_t i = 0; i < all->value.len; i++)
        if (all->entries[i].node->value.kind != VALUE_NULL && !add_report(compiler, &all->entries[i]))
            return false;
    return true;
}

/* A search's answer is shown last, unless the recipe shows it in its own way or has another use for the name. */
static bool add_found(struct compiler *compiler)
{
    const struct recipe *recipe = compiler->recipe;
    bool is_wanted = recipe->search && recipe->search->goal.expr && recipe_find_target(recipe, "found") == NO_ID;
    VEC_EACH (report, compiler->reports)
        if (text_equal(report->name, "found") ||
            (report->show && report->from.text && text_equal(report->from.text, "found")))
            is_wanted = false;
    if (is_wanted)
        VEC_ADD(compiler->arena, compiler->reports,
                {.name = "found", .is_found = true, .from = {.text = "found"}, .limit = INT64_MAX, .show = true});
    return true;
}

/* Makes each report from tables without rows: the code that will use a name is the code that checks it. */
static bool try_reports(struct arena *arena, struct reports *reports, struct arena *scratch, struct error *error)
{
    struct evaluation evaluation;
    evaluation_start(&evaluation, reports, NULL, results_outline(scratch, reports->graph), scratch);
    for (size_t i = 0; i < reports->len; i++) {
        const struct made *made = evaluation_report(&evaluation, i);
        if (made->error) {
            *error = *made->error;
            return false;
        }
        VEC_EACH (warning, &made->warnings)
            VEC_ADD(arena, &reports->warnings, arena_strdup(arena, *warning));
        reports->items[i].uses_commands = made->uses_commands;
        reports->items[i].uses_history = made->uses_history;
        reports->items[i].is_volatile = made->is_volatile;
    }
    return true;
}

/* Parameters and axes may come from the environment or from files, which a recipe's digest does not cover. */
static void add_settings(const struct graph *graph, struct buf *digest)
{
    pack_text(digest, PACKAGE_VERSION);
    VEC_EACH (param, &graph->recipe->params)
        pack_value(digest, param->is_constant ? param->value : value_null());
    graph_digest_axes(graph, digest);
}

const struct reports *reports_compile(struct arena *arena, const struct graph *graph, history_source *history,
                                      struct error *error)
{
    struct reports *reports = ARENA_NEW(arena, struct reports);
    struct compiler compiler = {.arena = arena, .recipe = graph->recipe, .reports = reports, .error = error};
    struct arena scratch = {0};
    reports->graph = graph;
    reports->history = history;
    add_settings(graph, &compiler.digest);
    bool ok = add_reports(&compiler) && add_found(&compiler) && destinations_check(reports, &scratch, error) &&
              try_reports(arena, reports, &scratch, error);
    reports->digest = hash_bytes(compiler.digest.data, compiler.digest.len);
    buf_release(&compiler.digest);
    arena_release(&scratch);
    return ok ? reports : NULL;
}

const struct strings *reports_warnings(const struct reports *reports)
{
    return &reports->warnings;
}

struct strings reports_table_files(const struct reports *reports, struct arena *arena)
{
    struct strings paths = {0};
    VEC_EACH (report, reports)
        for (size_t i = 0; report->kind != REPORT_VALUE && i < report->files.len; i++)
            VEC_ADD(arena, &paths, report->files.items[i].absolute);
    return paths;
}
