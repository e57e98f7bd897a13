#include "expand/job_scope.h"

#include "graph/command.h"
#include "graph/job_frame.h"

#include <stdio.h>

enum { REP_BYTES = sizeof ".4294967295" };

char *job_path(const struct graph *graph, uint32_t job, const char *folder, struct arena *arena)
{
    const char *cell = graph_cell(graph, job)->name, *target = graph_target(graph, job)->name;
    size_t folder_len = strlen(folder), cell_len = strlen(cell), target_len = strlen(target);
    char *path = arena_alloc(arena, folder_len + cell_len + target_len + 2 + REP_BYTES);
    char *end = mempcpy(path, folder, folder_len);
    if (folder_len && end[-1] != '/')
        *end++ = '/';
    end = mempcpy(end, cell, cell_len);
    if (cell_len)
        *end++ = '/';
    end = mempcpy(end, target, target_len);
    *end = '\0';
    if (graph->jobs.items[job].rep > 1)
        (void)snprintf(end, REP_BYTES, ".%u", graph->jobs.items[job].rep);
    return path;
}

const char *device_stand_in(const char *resource, struct arena *arena)
{
    size_t len = strlen(resource);
    char *text = arena_alloc(arena, len + 2);
    text[0] = '$';
    memcpy(text + 1, resource, len + 1);
    return text;
}

bool job_must_wait(struct job_scope *scope, struct reach reach, struct error *error)
{
    if (reach.flags & REACH_FILES && (scope->is_early || !scope->of_need) && job_frame(scope)->target->needs.len)
        error->kind = ERROR_NOT_YET;
    return error->kind == ERROR_NOT_YET;
}

bool job_blame(struct job_scope *scope, struct error *error)
{
    size_t len = strlen(error->message);
    if (error->kind != ERROR_NOT_YET && job_frame(scope)->cell->axes)
        (void)snprintf(error->message + len, sizeof error->message - len, " (for %s)", scope->name);
    return false;
}

static bool look_up_need(struct job_frame *frame, const struct name *name, const struct name_use *use,
                         struct value *out, struct error *error)
{
    const struct target *target = frame->target;
    size_t need = 0;
    while (need < target->needs.len && target->needs.items[need].target != name->index)
        need++;
    if (need == target->needs.len || !use->field)
        return resolver_lookup(&frame->resolver, name, use, out, error);
    if (frame->job.of_need)
        return frame->job.of_need(&frame->job, need, use, frame->resolver.arena, out, error);
    error_at(error, use->at, "%s.%s is not known yet", use->name, use->field);
    error->kind = ERROR_NOT_YET;
    return false;
}

static bool look_up_device(struct job_frame *frame, const struct name *name, const struct name_use *use,
                           struct value *out, struct error *error)
{
    const char *const *devices = frame->job.devices;
    const char *device = devices ? devices[name->index] : NULL;
    struct resource_uses uses = {0};
    if (!devices && !command_resources(&frame->job, frame->resolver.arena, &uses, error))
        return false;
    VEC_EACH (resource, &uses.resources)
        if (*resource == name->index)
            device = device_stand_in(name->text, frame->resolver.arena);
    *out = value_text(device);
    return device || FAIL_AT(error, use->at, "this job has no device of '%s': its 'uses' does not take one", use->name);
}

static bool lookup(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                   struct error *error)
{
    (void)arena;
    struct job_frame *frame = (struct job_frame *)scope;
    const struct job_scope *job = &frame->job;
    const struct name *name = names_find(frame->resolver.names, use->name);
    switch (name ? name->kind : NAME_LET) {
    case NAME_AXIS:
        *out = graph_axis_value(job->graph, frame->cell, name->index);
        break;
    case NAME_DIR:
        *out = value_textn(job->places.dir, frame->dir_len);
        break;
    case NAME_CELL:
        *out = value_text(frame->cell->name);
        break;
    case NAME_REP:
        *out = value_int(job->graph->jobs.items[job->job].rep);
        break;
    case NAME_TARGET:
        return look_up_need(frame, name, use, out, error);
    case NAME_RESOURCE:
        return look_up_device(frame, name, use, out, error);
    case NAME_FIELD:
        *out = value_null();
        return !(frame->cell->axes & axis_bit(name->index)) || resolver_lookup(&frame->resolver, name, use, out, error);
    default:
        return resolver_lookup(&frame->resolver, name, use, out, error);
    }
    return !use->field || scope_finish_lookup(use, *out, out, error);
}

struct job_scope *job_scope_new(struct arena *arena, const struct graph *graph, uint32_t job)
{
    const struct recipe *recipe = graph->recipe;
    const struct target *target = graph_target(graph, job);
    const struct cell *cell = graph_cell(graph, job);
    const char *dir = job_path(graph, job, recipe->output, arena);
    const char *name = dir + strlen(recipe->output);
    struct job_frame *frame = arena_alloc(arena, sizeof *frame);
    *frame = (struct job_frame){.job = {.scope = {.lookup = lookup, .root = recipe->root},
                                        .graph = graph,
                                        .job = job,
                                        .name = name + (*name == '/'),
                                        .places = {recipe->root, recipe->output, dir}},
                                .target = target,
                                .cell = cell,
                                .dir_len = strlen(dir),
                                .resolver = {.recipe = recipe,
                                             .names = target->keys->names,
                                             .scope = &frame->job.scope,
                                             .arena = arena,
                                             .choices = cell->choices}};
    return &frame->job;
}
