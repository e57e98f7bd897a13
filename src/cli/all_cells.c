#include "cli/all_cells.h"

#include "base/file.h"
#include "base/path.h"
#include "format/json.h"
#include "git/revisions.h"
#include "recipe/choosing.h"
#include "store/store.h"

#include <dirent.h>

/* Values are told apart by their spelling, as cells' names are. */
struct axis_union {
    struct map spellings;
    struct values values;
};

static void add_value(struct axis_union *axis, struct value value, struct arena *arena, struct arena *scratch)
{
    const char *spelling = value_string(scratch, value);
    if (map_intern(&axis->spellings, arena, spelling, strlen(spelling)) == axis->values.len)
        VEC_ADD(arena, &axis->values, value_copy(arena, value));
}

/* A cell's result.json is its row, with a column for each axis that the recipe had then. */
static bool read_cell(const struct recipe *recipe, const char *name, struct axis_union *axes, struct arena *arena,
                      struct arena *scratch)
{
    struct value row;
    struct error ignored;
    if (!json_load(scratch, path_join(scratch, path_join(scratch, recipe->output, name), CELL_RESULT), &row, &ignored))
        return false;
    for (uint32_t i = 0; i < recipe->axes.len; i++) {
        struct value value = value_get(row, recipe->axes.items[i].name);
        if (value.kind != VALUE_NULL && recipe_axis_admits(recipe, i, value))
            add_value(&axes[i], value, arena, scratch);
    }
    return true;
}

/* For what commits() gave: the oldest first, and the working tree last. False for any other values. */
static bool order_commits(const struct recipe *recipe, struct axis_union *axis, struct arena *arena)
{
    struct strings ids = {0}, ancestry;
    struct error ignored;
    VEC_EACH (value, &axis->values) {
        if (value->kind == VALUE_TEXT && value->len == GIT_SHORT_ID &&
            !value->text[strspn(value->text, "0123456789abcdef")])
            VEC_ADD(arena, &ids, value->text);
        else if (!value_equal(*value, value_text(GIT_WORKING_TREE)))
            return false;
    }
    const struct git_repository *repository = git_find_repository(recipe->root, &ignored);
    if (!repository || !git_list_ancestry(repository, &ids, &ancestry, &ignored))
        return false;
    VEC_ADD(arena, &ancestry, GIT_WORKING_TREE);
    axis->values.len = 0;
    VEC_EACH (id, &ancestry)
        if (map_find(&axis->spellings, *id, strlen(*id)) != NO_ID)
            VEC_ADD(arena, &axis->values, value_text(arena_strdup(arena, *id)));
    return true;
}

/* The earlier values come after the `own` ones, unless all are numbers and those were in order. */
static void put_in_order(struct values *values, size_t own)
{
    bool rising = true;
    for (size_t i = 0; i < values->len; i++)
        rising &= value_is_number(values->items[i]) &&
                  (!i || i >= own || value_compare(values->items[i - 1], values->items[i]) < 0);
    size_t first = rising ? 0 : own;
    values_sort(values->items + first, values->len - first);
}

bool all_cells_widen(struct arena *arena, struct recipe *recipe, const struct graph *graph, struct error *error)
{
    struct folder_entries entries = {0};
    if (!folder_list(recipe->output, arena, &entries, error) && !file_was_absent(error))
        return false;
    struct arena scratch = {0};
    struct axis_union *axes = ARENA_ARRAY(arena, struct axis_union, recipe->axes.len);
    size_t *own = ARENA_ARRAY(arena, size_t, recipe->axes.len);
    struct map *names = ARENA_NEW(arena, struct map);
    map_release_with(arena, names);
    for (size_t i = 0; i < recipe->axes.len; i++, arena_reset(&scratch)) {
        VEC_EACH (value, &graph->axis_values[i])
            add_value(&axes[i], *value, arena, &scratch);
        own[i] = axes[i].values.len;
    }
    VEC_EACH (entry, &entries) {
        if (entry->type == DT_DIR && read_cell(recipe, entry->name, axes, arena, &scratch))
            map_add(names, entry->name, strlen(entry->name));
        arena_reset(&scratch);
    }
    for (uint32_t i = 0; i < recipe->axes.len; i++) {
        if (axes[i].values.len > own[i] && !(recipe->search && recipe->search->over >> i & 1)) {
            if (!order_commits(recipe, &axes[i], arena))
                put_in_order(&axes[i].values, own[i]);
            recipe_widen_axis(recipe, i, value_list(axes[i].values.items, axes[i].values.len));
        }
        map_release(&axes[i].spellings);
    }
    recipe->only_cells = names->keys.len && !recipe->search ? names : NULL;
    arena_release(&scratch);
    return true;
}
