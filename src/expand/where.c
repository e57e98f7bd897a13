#include "expand/where.h"

#include "expand/private.h"

/* A --where condition sees the names of the top level, and `target`. */
struct where_scope {
    struct scope scope;
    struct job_scope *job;
};

static bool look_up_where(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                          struct error *error)
{
    struct job_scope *job = ((struct where_scope *)scope)->job;
    if (strcmp(use->name, "target") == 0 && !names_find(job->graph->recipe->keys->names, "target"))
        return scope_finish_lookup(use, value_text(graph_target(job->graph, job->job)->name), out, error);
    return job->scope.lookup(&job->scope, use, arena, out, error);
}

static bool check_where_names(const struct names *names, const struct name_uses *uses, struct error *error)
{
    VEC_EACH (use, uses) {
        const struct name *name = names_find(names, use->name);
        if (!name && strcmp(use->name, "target") != 0) {
            names_refuse_unknown(names, use, error);
            if (!strstr(error->hint, "did you mean"))
                error_hint(error, "text needs quotes, as in --where \"AXIS == '%s'\"", use->name);
            return false;
        }
        if (name && name->reach.flags & (REACH_TARGET | REACH_DEVICE | REACH_RESULT))
            return FAIL_AT(error, use->at, "--where chooses cells before they run, so it cannot use '%s'", use->name);
    }
    return true;
}

bool where_fits(const struct graph *graph, uint32_t job, const struct expr *where, struct arena *scratch, bool *fits,
                struct error *error)
{
    const struct names *names = graph->recipe->keys->names;
    struct name_uses uses = {0};
    expr_names(where, scratch, &uses);
    *fits = false;
    if (!check_where_names(names, &uses, error))
        return false;
    if (!axes_cover(graph_cell(graph, job)->axes, names_reach(names, &uses).axes))
        return true;
    struct where_scope scope = {{.lookup = look_up_where, .root = graph->recipe->root},
                                job_scope_new(scratch, graph, job)};
    scope.job->resolver->names = names;
    struct value value;
    if (!expr_eval(where, &scope.scope, scratch, &value, error))
        return error->kind == ERROR_NULL;
    *fits = value_is_true(value);
    return true;
}

axis_set where_axes(const struct recipe *recipe, const struct expr *where)
{
    struct arena arena = {0};
    struct name_uses uses = {0};
    expr_names(where, &arena, &uses);
    axis_set axes = names_reach(recipe->keys->names, &uses).axes;
    arena_release(&arena);
    return axes;
}
