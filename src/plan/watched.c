#include "plan/watched.h"

#include "base/glob.h"
#include "base/path.h"
#include "files/input_sets.h"
#include "plan/private.h"

static bool is_declared_output(const struct plan *plan, const struct strings *globs, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (map_find(&plan->outside_outputs, path, (size_t)(end - path)) != NO_ID)
            return true;
    }
    return glob_any_covers(globs, path);
}

static void visit_files(const struct plan *plan, const struct watched_visitor *visitor, struct arena *arena)
{
    const struct files *files = plan->store->files;
    struct strings globs = {0};
    VEC_EACH (output, &plan->outside_outputs.keys)
        if (glob_has_wildcard(output->data))
            VEC_ADD(arena, &globs, output->data);
    struct arena_mark mark = arena_mark(arena);
    for (uint32_t id = 0; id < files->states.len; id++, arena_rewind(arena, mark)) {
        if (!files->states.items[id].observed)
            continue;
        const char *path = places_path(&files->places, arena, files_name(files, id));
        if (!path_below(files->places.output, path))
            visitor->file(visitor->context, path, &files->states.items[id], is_declared_output(plan, &globs, path));
    }
}

void plan_each_watched(const struct plan *plan, const struct watched_visitor *visitor)
{
    const struct files *files = plan->store->files;
    struct arena arena = {0};
    visit_files(plan, visitor, &arena);
    for (size_t i = 0; i < input_sets_count(plan->input_sets); i++, arena_reset(&arena)) {
        const struct input_set *set = input_sets_at(plan->input_sets, i);
        if (path_below(files->places.output, set->pattern))
            continue;
        struct strings paths = {0};
        VEC_EACH (id, &set->files)
            VEC_ADD(&arena, &paths, places_path(&files->places, &arena, files_name(files, *id)));
        visitor->set(visitor->context, set->pattern, &set->ignore, &paths);
    }
    arena_release(&arena);
}

bool plan_is_complete(const struct plan *plan)
{
    for (uint32_t job = 0; job < plan->graph->jobs.len; job++)
        if (plan->outcomes[job].selected && !plan->outcomes[job].result && plan_state(plan, job) != JOB_SKIPPED)
            return false;
    return true;
}
