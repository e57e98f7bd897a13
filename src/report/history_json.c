#include "base/clock.h"
#include "history/show.h"

#include <math.h>

const char *history_verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_CHANGED] = "changed",
                                        [VERDICT_BETTER] = "better",
                                        [VERDICT_WORSE] = "worse",
                                        [VERDICT_UNCLEAR] = "unclear"};
    return names[verdict];
}

const char *history_source_kind_name(enum source_kind kind)
{
    return kind == SOURCE_RECIPE ? "recipe" : kind == SOURCE_PARAMETER ? "parameter" : "input";
}

const char *history_source_change_name(const struct source_change *change)
{
    return !change->was_there ? "added" : !change->is_there ? "removed" : "changed";
}

static struct value mapping(struct arena *arena, const struct field *fields, size_t count)
{
    return value_map(arena_copy(arena, fields, count * sizeof *fields), count);
}

static struct value sources_json(struct arena *arena, const struct source_changes *changes)
{
    struct values all = {0};
    VEC_EACH (change, changes) {
        struct field fields[] = {
            {"kind", value_text(history_source_kind_name(change->kind))},
            {"name", value_text(change->name)},
            {"change", value_text(history_source_change_name(change))},
            {"before", change->kind == SOURCE_PARAMETER ? change->before : value_null()},
            {"after", change->kind == SOURCE_PARAMETER ? change->after : value_null()},
        };
        VEC_ADD(arena, &all, mapping(arena, fields, COUNT_OF(fields)));
    }
    return value_list(all.items, all.len);
}

/* `changes` may be NULL. */
static struct value run_json(struct arena *arena, const struct history_run *run, const struct source_changes *changes)
{
    struct field fields[] = {
        {"run", value_int(run->number)},
        {"label", value_text(run->label)},
        {"started", value_text(arena_strdup(arena, clock_format_moment(run->started).text))},
        {"host", value_text(run->host)},
        {"commit", value_text(run->commit)},
        {"dirty", value_bool(run->dirty)},
        {"settings", value_text(run->settings)},
        {"where", value_text(run->where)},
        {"interrupted", value_bool(run->interrupted)},
        {"ran", value_int(run->ran)},
        {"cells", value_int(run->cells)},
        {"passed", value_int(run->passed)},
        {"pending", value_int(run->pending)},
        {"sources", changes ? sources_json(arena, changes) : value_null()},
    };
    return mapping(arena, fields, COUNT_OF(fields) - !changes);
}

struct value history_runs_json(struct arena *arena, const struct history_runs *runs,
                               const struct source_changes *changes)
{
    struct value *items = ARENA_ARRAY(arena, struct value, runs->len);
    for (size_t i = 0; i < runs->len; i++)
        items[i] = run_json(arena, &runs->items[i], &changes[i]);
    return value_list(items, runs->len);
}

static struct value count_json(struct samples samples)
{
    return samples.len ? value_int((int64_t)samples.len) : value_null();
}

static struct value change_json(struct arena *arena, const struct history_change *change)
{
    struct field fields[] = {
        {"cell", value_text(change->cell)},
        {"name", value_text(change->column)},
        {"unit", value_text(change->about->unit)},
        {"before", change->before},
        {"after", change->after},
        {"ratio", isnan(change->ratio) ? value_null() : value_float(change->ratio)},
        {"verdict", value_text(history_verdict_name(change->verdict))},
        {"samples_before", count_json(change->samples_before)},
        {"samples_after", count_json(change->samples_after)},
        {"reason", value_text(change->reason)},
    };
    return mapping(arena, fields, COUNT_OF(fields));
}

struct value history_diff_json(struct arena *arena, const struct history_diff *diff)
{
    struct value *changes = ARENA_ARRAY(arena, struct value, diff->changes.len);
    for (size_t i = 0; i < diff->changes.len; i++)
        changes[i] = change_json(arena, &diff->changes.items[i]);
    struct field fields[] = {
        {"before", run_json(arena, diff->before, NULL)},
        {"after", run_json(arena, diff->after, NULL)},
        {"sources", sources_json(arena, &diff->sources)},
        {"changes", value_list(changes, diff->changes.len)},
        {"added", value_from_strings(arena, &diff->added)},
        {"removed", value_from_strings(arena, &diff->removed)},
        {"pending_before", value_from_strings(arena, &diff->pending_before)},
        {"pending_after", value_from_strings(arena, &diff->pending_after)},
        {"unchanged", value_int((int64_t)diff->unchanged)},
    };
    return mapping(arena, fields, COUNT_OF(fields));
}
