#include "plan/working_tree.h"

#include "base/path.h"
#include "plan/observed.h"
#include "recipe/compiled.h"
#include "worker/footprint.h"

/* The job itself, or the first that it needs, directly or not and without gathering; or NO_ID. */
static uint32_t find_checkout(const struct graph *graph, uint32_t job)
{
    const struct target *target = graph_target(graph, job);
    uint32_t found = target->keys->of[KEY_CHECKOUT] ? job : NO_ID;
    for (size_t i = 0; i < target->needs.len && found == NO_ID; i++) {
        struct ids jobs = graph_group(graph, graph_needed(graph, job, i));
        found = jobs.len == 1 ? find_checkout(graph, jobs.items[0]) : NO_ID;
    }
    return found;
}

uint32_t working_tree_find_read(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                                struct arena *arena)
{
    struct files *files = plan->store->files;
    struct error ignored;
    uint32_t checkout = find_checkout(plan->graph, resolved->scope->job);
    const struct git_repository *repository =
        checkout == NO_ID ? NULL : git_find_repository(files->paths.root, &ignored);
    if (!repository || !repository->top)
        return NO_ID;
    struct ids read = {0}, declared = resolve_list_files(plan, resolved, NULL, arena);
    observed_list(plan, resolved, entry, arena, &read);
    VEC_EACH (file, &read) {
        const char *name = files_name(files, *file);
        const char *rest = path_below(repository->top, paths_absolute(&files->paths, arena, name));
        if (!rest || name[0] == '@' || !footprint_is_source(name) || ids_contain(&declared, *file))
            continue;
        uint32_t copy = files_id(
            files, arena_printf(arena, "@/%s/" JOB_TREE "/%s", graph_job_name(plan->graph, checkout, arena), rest));
        struct hash here, there;
        if (files_hash(files, *file, &here, &ignored) && files_hash(files, copy, &there, &ignored) &&
            !hash_equal(here, there))
            return *file;
    }
    return NO_ID;
}
