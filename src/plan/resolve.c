#include "plan/resolve.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/needs.h"

static bool claim_output(struct plan *plan, uint32_t job, const char *path, struct arena *arena, struct error *error)
{
    uint32_t number = map_intern(&plan->outside_outputs, plan->arena, path, strlen(path));
    if (number == plan->outside_makers.len)
        VEC_ADD(plan->arena, &plan->outside_makers, job);
    uint32_t other = plan->outside_makers.items[number];
    if (other == job)
        return true;
    error_at(error, graph_target(plan->graph, job)->at, "the jobs %s and %s both have the output %s",
             graph_job_name(plan->graph, other, arena), graph_job_name(plan->graph, job, arena), path);
    error_hint(error, "put it in $dir, give it a name with $cell in it, or give the target fewer `axes`");
    return false;
}

static bool declare(struct plan *plan, enum expansion how, struct arena *arena, struct resolved *resolved,
                    struct error *error)
{
    struct job_scope *scope = resolved->scope;
    if (!expand_command(scope, how, arena, &resolved->command, error) ||
        !expand_declared(scope, how, arena, &resolved->declared, error))
        return false;
    VEC_ADD(arena, &resolved->ignore, scope->places.dir);
    VEC_EACH (ignored, &resolved->declared.ignore)
        VEC_ADD(arena, &resolved->ignore, *ignored);
    VEC_EACH (output, &resolved->declared.outputs) {
        if (path_below(scope->places.dir, *output))
            continue;
        if (!claim_output(plan, scope->job, *output, arena, error))
            return false;
        VEC_ADD(arena, &resolved->ignore, *output);
    }
    return true;
}

static bool passes(bool ok, const struct error *error)
{
    return ok || error->kind == ERROR_NOT_YET;
}

bool resolve_ahead(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    plan->blind = true;
    struct resolved resolved = {.scope = needs_scope(plan, job, arena)};
    struct limits limits;
    struct publications publish;
    bool ok = passes(declare(plan, EXPAND_PREVIEW, arena, &resolved, error), error) &&
              passes(expand_limits(resolved.scope, arena, &limits, error), error) &&
              passes(expand_publish(resolved.scope, arena, &publish, error), error) &&
              passes(expand_read_names(resolved.scope, arena, &resolved.bindings, &resolved.lets, error), error);
    plan->blind = false;
    return ok;
}

static void block_for_input(struct plan *plan, const char *pattern, const char *why, struct arena *arena,
                            struct resolved *resolved)
{
    const struct places *places = &plan->store->places;
    const char *shown = places_show(places, arena, places_name(places, arena, pattern));
    struct buf line = {0};
    buf_puts(&line, "the input ");
    text_add_printable(&line, shown, strlen(shown));
    buf_puts(&line, why);
    resolved->blocked = buf_finish(&line, arena);
}

static void add_input(struct plan *plan, const char *pattern, struct arena *arena, struct resolved *resolved)
{
    struct files *files = plan->store->files;
    uint32_t id = files_id(files, places_name(&files->places, arena, pattern));
    enum file_kind kind = files_look(files, id)->kind;
    struct error error;
    if (kind == FILE_OTHER || glob_any_covers(&resolved->ignore, pattern))
        return;
    if (kind == FILE_FOLDER || (kind == FILE_ABSENT && glob_has_wildcard(pattern))) {
        struct input_set *set = input_sets_get(plan->input_sets, pattern, &resolved->ignore, &error);
        if (!set)
            resolved->blocked = error_line(&error, arena);
        else if (!set->matched && kind == FILE_ABSENT)
            block_for_input(plan, pattern, " matches no file", arena, resolved);
        else
            VEC_ADD(arena, &resolved->sets, set);
        return;
    }
    struct hash hash;
    if (files_observe(files, id)->kind == FILE_ABSENT)
        block_for_input(plan, pattern, " does not exist", arena, resolved);
    else if (!files_hash(files, id, &hash, &error))
        resolved->blocked = error_line(&error, arena);
    else
        VEC_ADD(arena, &resolved->inputs, id);
}

static void find_files(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    words_find(plan->words, &resolved->scope->places, &resolved->command, resolved->command_key, &resolved->ignore,
               arena, &resolved->named);
    strings_sort_unique(&resolved->declared.inputs);
    VEC_EACH (pattern, &resolved->declared.inputs)
        add_input(plan, *pattern, arena, resolved);
    if (resolved->command.stdin_path)
        add_input(plan, places_resolve(&resolved->scope->places, arena, "/", resolved->command.stdin_path), arena,
                  resolved);
    resolved->blocked = resolved->named.blocked ? resolved->named.blocked : resolved->blocked;
}

bool resolve_preview(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved,
                     struct error *error)
{
    uint32_t cause;
    *resolved = (struct resolved){.scope = needs_scope(plan, job, arena)};
    bool ok = needs_check(plan, job, &cause) == NEEDS_READY && declare(plan, EXPAND_REAL, arena, resolved, error);
    if (!ok) {
        plan->blind = true;
        *resolved = (struct resolved){.scope = needs_scope(plan, job, arena)};
        ok = declare(plan, EXPAND_PREVIEW, arena, resolved, error);
        plan->blind = false;
    }
    if (ok)
        find_files(plan, arena, resolved);
    return ok;
}

static void ask_stamps(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    for (size_t i = 0; i < resolved->declared.stamps.len && !resolved->blocked; i++) {
        const struct stamp *stamp = &resolved->declared.stamps.items[i];
        const struct stamp_answer *answer = stamps_ask(plan->stamps, stamp);
        if (answer->failed)
            resolved->blocked = arena_printf(arena, "the stamp %s failed: %s", stamp->name, answer->text);
        VEC_ADD(arena, &resolved->stamps, answer);
    }
}

bool resolve_job(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved, struct error *error)
{
    *resolved = (struct resolved){.scope = needs_scope(plan, job, arena)};
    if (!declare(plan, EXPAND_REAL, arena, resolved, error) ||
        !expand_command_key(resolved->scope, &resolved->command, arena, &resolved->command_key, error) ||
        !expand_read_names(resolved->scope, arena, &resolved->bindings, &resolved->lets, error) ||
        !keys_executor(plan, arena, resolved, error)) {
        resolved->blocked = error_line(error, arena);
        return resolve_ahead(plan, job, arena, error);
    }
    find_files(plan, arena, resolved);
    ask_stamps(plan, arena, resolved);
    if (!resolved->blocked)
        keys_take(plan, arena, resolved);
    return true;
}
