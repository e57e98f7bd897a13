#include "graph/cell_names.h"

#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"

#include <stdio.h>

enum {
    MOST_NAME_BYTES = 120,
    HASH_DIGITS = 12,
    KEPT_BYTES = MOST_NAME_BYTES - HASH_DIGITS - 1,
    SHOWN_VALUE_BYTES = 100
};

static bool lookup(struct scope *base, const struct name_use *use, struct arena *arena, struct value *out,
                   struct error *error)
{
    (void)arena;
    struct cell_scope *scope = (struct cell_scope *)base;
    const struct name *name = names_find(scope->resolver.names, use->name);
    if (name && name->kind == NAME_AXIS)
        return scope_finish_lookup(use, scope->choice->values[name->index], out, error);
    return resolver_lookup(&scope->resolver, name, use, out, error);
}

struct cell_scope *cell_scope_new(struct arena *arena, const struct recipe *recipe, const struct names *names,
                                  const struct choice *choice)
{
    struct cell_scope *scope = ARENA_NEW(arena, struct cell_scope);
    scope->scope = (struct scope){.lookup = lookup, .root = recipe->root};
    scope->choice = choice;
    scope->lasting = (struct resolver){.recipe = recipe, .names = names, .scope = &scope->scope, .arena = arena};
    scope->resolver = scope->lasting;
    scope->resolver.choices = choice->ids;
    scope->resolver.lasting = &scope->lasting;
    return scope;
}

bool cell_scope_eval(struct cell_scope *scope, const struct formula *formula, struct arena *scratch, struct value *out,
                     struct error *error)
{
    scope->resolver.arena = scratch;
    scope->resolver.remembered = NULL;
    return expr_eval(formula->expr, &scope->scope, scratch, out, error) ||
           choice_blame(scope->resolver.recipe, scope->choice, error);
}

/* Appends "batch=1, family=flash". */
static void choice_describe(const struct recipe *recipe, const struct choice *choice, struct buf *out)
{
    for (axis_set rest = choice->axes; rest; rest &= rest - 1) {
        buf_printf(out, "%s%s=", rest == choice->axes ? "" : ", ", recipe->axes.items[axes_first(rest)].name);
        size_t most = out->len + SHOWN_VALUE_BYTES;
        value_print(out, choice->values[axes_first(rest)]);
        if (out->len > most) {
            buf_truncate(out, most);
            buf_puts(out, "...");
        }
    }
}

bool choice_blame(const struct recipe *recipe, const struct choice *choice, struct error *error)
{
    if (!choice->axes)
        return false;
    struct buf cell = {0};
    choice_describe(recipe, choice, &cell);
    size_t len = strlen(error->message);
    (void)snprintf(error->message + len, sizeof error->message - len, " (for %s)", buf_text(&cell));
    buf_release(&cell);
    return false;
}

const struct formula *cell_name_template(const struct recipe *recipe, const struct target *target)
{
    const struct formula *top = recipe->keys->cell;
    if (target->has_own_cell)
        return target->keys->of[KEY_CELL];
    return top && target->axes && axes_cover(target->axes, top->reach.axes) ? top : NULL;
}

void axis_value_spell(struct buf *out, struct value value)
{
    if (value.kind != VALUE_LIST && value.kind != VALUE_MAP) {
        buf_putc(out, value.kind == VALUE_TEXT ? 't' : 's');
        value_print(out, value);
        buf_putc(out, '\0');
        return;
    }
    buf_putc(out, value.kind == VALUE_LIST ? '[' : '{');
    for (size_t i = 0; i < value.len; i++) {
        if (value.kind == VALUE_MAP)
            axis_value_spell(out, value_text(value.fields[i].name));
        axis_value_spell(out, value.kind == VALUE_MAP ? value.fields[i].value : value.items[i]);
    }
    buf_putc(out, ']');
}

static bool is_safe_byte(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c && strchr("-_.+=,@", c));
}

static bool is_safe(const struct buf *name)
{
    if (!name->len || name->len > MOST_NAME_BYTES || name->data[0] == '.' || name->data[0] == '-')
        return false;
    for (size_t i = 0; i < name->len; i++)
        if (!is_safe_byte(name->data[i]))
            return false;
    return true;
}

/* Paths are folded first, so that the name is the same after the project moves. */
static void make_safe(const struct cell_scope *scope, struct arena *scratch, struct buf *name)
{
    const struct recipe *recipe = scope->resolver.recipe;
    struct paths paths = {.root = recipe->root, .output = recipe->output};
    const char *folded = paths_fold(&paths, scratch, arena_strdup(scratch, buf_text(name)));
    buf_truncate(name, 0);
    axis_value_spell(name, value_text(folded));
    for (axis_set rest = scope->choice->axes; rest; rest &= rest - 1)
        axis_value_spell(name, paths_fold_value(&paths, scratch, scope->choice->values[axes_first(rest)]));
    struct hash_text hash = hash_format(hash_bytes(name->data, name->len));

    buf_truncate(name, 0);
    for (const char *at = folded; *at && name->len < KEPT_BYTES; at++) {
        if (text_starts(at, "@root@/")) {
            at += strlen("@root@");
        } else if (is_safe_byte(*at) && (name->len || (*at != '.' && *at != '-'))) {
            buf_putc(name, *at);
            at += at[0] == '@' && at[1] == '@';
        } else if (!name->len || name->data[name->len - 1] != '_') {
            buf_putc(name, '_');
        }
    }
    buf_printf(name, "%s%.*s", name->len ? "-" : "", HASH_DIGITS, hash.text);
}

static void add_default_name(const struct recipe *recipe, const struct choice *choice, struct buf *name)
{
    for (axis_set rest = choice->axes; rest; rest &= rest - 1) {
        if (name->len)
            buf_putc(name, '_');
        buf_puts(name, recipe->axes.items[axes_first(rest)].name);
        buf_putc(name, '-');
        value_print(name, choice->values[axes_first(rest)]);
    }
}

bool cell_name_make(struct cell_scope *scope, const struct formula *template, struct arena *scratch, struct buf *name,
                    struct error *error)
{
    buf_truncate(name, 0);
    if (!template && !scope->choice->axes)
        return true;
    struct value value;
    if (!template)
        add_default_name(scope->resolver.recipe, scope->choice, name);
    else if (cell_scope_eval(scope, template, scratch, &value, error))
        value_print(name, value);
    else
        return false;
    if (!is_safe(name))
        make_safe(scope, scratch, name);
    return true;
}

static const struct target *first_target(const struct graph *graph, const struct cell *cell)
{
    return &graph->recipe->targets.items[cell->target];
}

static struct position name_position(const struct graph *graph, const struct cell *cell)
{
    const struct target *target = first_target(graph, cell);
    const struct formula *template = cell_name_template(graph->recipe, target);
    if (template)
        return template->node->at;
    return cell->axes ? graph->recipe->axes.items[axes_first(cell->axes)].at : target->at;
}

static const char *describe(const struct graph *graph, const struct cell *cell, struct arena *arena)
{
    struct choice choice = {.axes = cell->axes};
    struct buf text = {0};
    for (axis_set rest = cell->axes; rest; rest &= rest - 1)
        choice.values[axes_first(rest)] = graph_axis_value(graph, cell, axes_first(rest));
    choice_describe(graph->recipe, &choice, &text);
    buf_printf(&text, "%sof '%s'", text.len ? " " : "the one ", first_target(graph, cell)->name);
    return buf_finish(&text, arena);
}

/* A report's `file` that cannot be evaluated is left for the reports to refuse. */
static const char *report_file(const struct recipe *recipe, const struct node *report, struct arena *arena)
{
    struct error ignored;
    struct formula *file;
    const char *path = NULL;
    if (!formula_compile(arena, expr_compile, node_get(report, "file"), "file", &file, &ignored) ||
        !formula_text(file, recipe_scope(recipe), arena, &path, &ignored) || !path)
        return NULL;
    return path_below(recipe->output, path_resolve(arena, recipe->output, path));
}

static struct strings report_files(const struct recipe *recipe, struct arena *arena)
{
    struct strings files = {0};
    VEC_ADD(arena, &files, "report.html");
    if (!recipe->reports) {
        VEC_ADD(arena, &files, "results.json");
        VEC_ADD(arena, &files, "results.csv");
    }
    for (size_t i = 0; recipe->reports && i < recipe->reports->value.len; i++) {
        const char *file = report_file(recipe, recipe->reports->entries[i].node, arena);
        if (file && *file)
            VEC_ADD(arena, &files, file);
    }
    return files;
}

static bool check_free(const struct graph *graph, const struct map *names, const char *name, const char *owner,
                       struct error *error)
{
    uint32_t cell = map_find(names, name, strlen(name));
    if (cell == NO_ID)
        return true;
    error_at(error, name_position(graph, &graph->cells.items[cell]), "a cell is called '%s', and so is %s", name,
             owner);
    error_hint(error, "they would have one place in the output folder: give 'cell' a prefix, or rename the other");
    return false;
}

static bool check_other_names(const struct graph *graph, const struct map *names, struct arena *arena,
                              struct error *error)
{
    struct strings files = report_files(graph->recipe, arena);
    VEC_EACH (file, &files)
        if (!check_free(graph, names, *file, "a report's file", error))
            return false;
    uint32_t nameless = map_find(names, "", 0);
    if (nameless == NO_ID)
        return true;
    struct ids jobs = graph_group(graph, graph->cells.items[nameless].jobs);
    VEC_EACH (job, &jobs)
        if (!check_free(graph, names, graph_job_name(graph, *job, arena), "the job of a target without axes", error))
            return false;
    return check_free(graph, names, "result.json", "the result of the targets without axes", error);
}

bool cell_names_check(const struct graph *graph, struct error *error)
{
    struct map names = {0};
    struct arena arena = {0};
    bool ok = true;
    map_reserve(&names, graph->cells.len + 1);
    for (size_t i = 0; ok && i < graph->cells.len; i++) {
        const struct cell *cell = &graph->cells.items[i];
        uint32_t first = map_add(&names, cell->name, strlen(cell->name));
        if (first == i)
            continue;
        ok = FAIL_AT(error, name_position(graph, cell), "two cells are called '%s': %s, and %s", cell->name,
                     describe(graph, &graph->cells.items[first], &arena), describe(graph, cell, &arena));
        error_hint(error, "'cell' must use every axis, with something between them");
    }
    ok = ok && check_other_names(graph, &names, &arena, error);
    map_release(&names);
    arena_release(&arena);
    return ok;
}
