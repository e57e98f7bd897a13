#include "expand/job_scope.h"

#include "base/text.h"
#include "expand/private.h"
#include "worker/port.h"

#include <stdio.h>

bool job_must_wait(struct job_scope *scope, struct reach reach, struct error *error)
{
    if (reach.flags & REACH_FILES && (scope->is_early || !scope->of_need) && scope->target->needs.len)
        error->kind = ERROR_NOT_YET;
    return error->kind == ERROR_NOT_YET;
}

bool job_blame(struct job_scope *scope, struct error *error)
{
    size_t len = strlen(error->message);
    if (error->kind != ERROR_NOT_YET && scope->cell->axes)
        (void)snprintf(error->message + len, sizeof error->message - len, " (for %s)", scope->name);
    return false;
}

static struct value look_up_service(const struct job_scope *job, size_t need, const struct name_use *use)
{
    struct arena *arena = job->resolver->arena;
    struct ids services = graph_group(job->graph, graph_needed(job->graph, job->job, need));
    struct values items = {0};
    VEC_EACH (service, &services) {
        if (text_equal(use->field, "dir"))
            VEC_ADD(arena, &items, value_text(graph_job_path(job->graph, *service, job->paths.output, arena)));
        else if (job->devices)
            VEC_ADD(arena, &items, value_int(port_stand_in(*service)));
        else
            VEC_ADD(arena, &items, value_text(arena_printf(arena, "${%s.port}", use->name)));
    }
    bool gathers = graph_target(job->graph, job->job)->needs.items[need].gathers;
    return gathers || !items.len ? value_list(items.items, items.len) : items.items[0];
}

static bool look_up_need(struct job_scope *job, const struct name *name, const struct name_use *use, struct value *out,
                         struct error *error)
{
    const struct target *target = job->target;
    size_t need = 0;
    while (need < target->needs.len && target->needs.items[need].target != name->index)
        need++;
    if (need == target->needs.len || !use->field)
        return resolver_lookup(job->resolver, name, use, out, error);
    if (name->serves) {
        *out = look_up_service(job, need, use);
        return true;
    }
    if (job->of_need)
        return job->of_need(job, need, use, job->resolver->arena, out, error);
    error_at(error, use->at, "%s.%s is not known yet", use->name, use->field);
    error->kind = ERROR_NOT_YET;
    return false;
}

static bool look_up_device(struct job_scope *job, const struct name *name, const struct name_use *use,
                           struct value *out, struct error *error)
{
    const char *const *devices = job->devices;
    const char *device = devices ? devices[name->index] : NULL;
    struct resource_uses uses = {0};
    if (!devices && !command_resources(job, job->resolver->arena, &uses, error))
        return false;
    VEC_EACH (resource, &uses.resources)
        if (*resource == name->index)
            device = device_stand_in(name->text, job->resolver->arena);
    *out = value_text(device);
    return device || FAIL_AT(error, use->at, "this job has no device of '%s': its 'uses' does not take one", use->name);
}

static bool lookup(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                   struct error *error)
{
    (void)arena;
    struct job_scope *job = (struct job_scope *)scope;
    const struct name *name = names_find(job->resolver->names, use->name);
    switch (name ? name->kind : NAME_LET) {
    case NAME_AXIS:
        *out = graph_axis_value(job->graph, job->cell, name->index);
        break;
    case NAME_DIR:
        *out = value_text(job->paths.dir);
        break;
    case NAME_CELL:
        *out = value_text(job->cell->name);
        break;
    case NAME_REP:
        *out = value_int(job->graph->jobs.items[job->job].rep);
        break;
    case NAME_PORT:
        *out = job->devices ? value_int(port_stand_in(NO_ID)) : value_text("$port");
        break;
    case NAME_TARGET:
        return look_up_need(job, name, use, out, error);
    case NAME_RESOURCE:
        return look_up_device(job, name, use, out, error);
    case NAME_FIELD:
        *out = value_null();
        return !(job->cell->axes & axis_bit(name->index)) || resolver_lookup(job->resolver, name, use, out, error);
    default:
        return resolver_lookup(job->resolver, name, use, out, error);
    }
    return !use->field || scope_finish_lookup(use, *out, out, error);
}

struct job_scope *job_scope_new(struct arena *arena, const struct graph *graph, uint32_t job)
{
    const struct recipe *recipe = graph->recipe;
    const char *dir = graph_job_path(graph, job, recipe->output, arena), *name = dir + strlen(recipe->output);
    struct job_scope *scope = arena_alloc(arena, sizeof *scope);
    *scope = (struct job_scope){.scope = {.lookup = lookup, .root = recipe->root},
                                .graph = graph,
                                .job = job,
                                .name = name + (*name == '/'),
                                .paths = {recipe->root, recipe->output, dir},
                                .target = graph_target(graph, job),
                                .cell = graph_cell(graph, job),
                                .resolver = arena_alloc(arena, sizeof *scope->resolver)};
    *scope->resolver = (struct resolver){.recipe = recipe,
                                         .names = scope->target->keys->names,
                                         .scope = &scope->scope,
                                         .arena = arena,
                                         .choices = scope->cell->choices};
    return scope;
}
