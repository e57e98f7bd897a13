#include "plan/needs.h"

#include "base/path.h"
#include "base/text.h"
#include "files/files.h"
#include "plan/in_tree.h"
#include "store/status.h"

/* What a group came to. For a large one it is remembered, since many jobs may gather it. */
struct gathering {
    bool waiting;
    size_t passed;
    uint32_t unexpected, expected; /* the first job that did not pass, of each kind, or NO_ID */
    struct hash made;
};

static bool is_waiting(const struct outcome *outcome)
{
    return !outcome->settled || (!outcome->passed && status_is(outcome->status, STATUS_PENDING));
}

static struct gathering gather(const struct plan *plan, struct ids jobs)
{
    struct gathering gathering = {.unexpected = NO_ID, .expected = NO_ID};
    VEC_EACH (job, &jobs) {
        const struct outcome *outcome = &plan->outcomes[*job];
        uint32_t *first = outcome->expected ? &gathering.expected : &gathering.unexpected;
        if (plan->jobs[*job].state == JOB_UNCHOSEN && outcome->settled)
            continue;
        if (is_waiting(outcome)) {
            gathering.waiting = true;
        } else if (outcome->passed) {
            const struct hash both[] = {gathering.made, plan->jobs[*job].made};
            gathering.made = gathering.passed++ ? hash_bytes(both, sizeof both) : both[1];
        } else if (*first == NO_ID) {
            *first = outcome->cause == NO_ID ? *job : outcome->cause;
        }
    }
    return gathering;
}

static struct gathering gathering_of(struct plan *plan, uint32_t group)
{
    struct ids jobs = graph_group(plan->graph, group);
    if (jobs.len < 2)
        return gather(plan, jobs);
    if (!plan->gatherings)
        plan->gatherings = xcalloc(plan->graph->groups.len, sizeof(struct gathering *));
    if (plan->gatherings[group])
        return *plan->gatherings[group];
    for (size_t i = jobs.len; i--;)
        if (!plan->outcomes[jobs.items[i]].settled)
            return (struct gathering){.waiting = true, .unexpected = NO_ID, .expected = NO_ID};
    struct gathering gathering = gather(plan, jobs);
    plan->gatherings[group] = arena_copy(plan->arena, &gathering, sizeof gathering);
    return gathering;
}

void needs_forget(struct plan *plan)
{
    free((void *)plan->gatherings);
    plan->gatherings = NULL;
}

/* Expected failures are left out of a gathering, and with `partial` all failures; but something must be left. */
static uint32_t blame(const struct gathering *gathering, bool partial)
{
    if (gathering->unexpected != NO_ID && !partial)
        return gathering->unexpected;
    if (gathering->passed || gathering->waiting)
        return NO_ID;
    return gathering->unexpected != NO_ID ? gathering->unexpected : gathering->expected;
}

/* A client waits not for its services, but for all that those need. */
static struct gathering gather_services(struct plan *plan, uint32_t group)
{
    struct gathering gathering = {.unexpected = NO_ID, .expected = NO_ID, .passed = 1};
    struct ids services = graph_group(plan->graph, group);
    VEC_EACH (service, &services) {
        uint32_t cause;
        gathering.waiting |= needs_check(plan, *service, &cause) == NEEDS_WAITING;
        if (gathering.unexpected == NO_ID)
            gathering.unexpected = cause;
    }
    return gathering;
}

enum readiness needs_check(struct plan *plan, uint32_t job, uint32_t *cause)
{
    const struct target *target = graph_target(plan->graph, job);
    bool waiting = false;
    *cause = NO_ID;
    for (size_t i = 0; i < target->needs.len; i++) {
        bool serves = target->needs.items[i].serves;
        struct gathering gathering = (serves ? gather_services : gathering_of)(plan, graph_needed(plan->graph, job, i));
        uint32_t blamed = blame(&gathering, target->partial && !serves);
        waiting |= gathering.waiting;
        if (blamed != NO_ID &&
            (*cause == NO_ID || (plan->outcomes[*cause].expected && !plan->outcomes[blamed].expected)))
            *cause = blamed;
    }
    if (*cause != NO_ID)
        return NEEDS_FAILED;
    return waiting ? NEEDS_WAITING : NEEDS_READY;
}

struct hash needs_made(struct plan *plan, uint32_t job, size_t need)
{
    return gathering_of(plan, graph_needed(plan->graph, job, need)).made;
}

static bool not_yet(const char *name, const char *field, struct error *error)
{
    error_set(error, "%s%s%s is not known until the jobs before this one have run", name, field ? "." : "",
              field ? field : "");
    error->kind = ERROR_NOT_YET;
    return false;
}

static struct fields axis_fields(const struct graph *graph, uint32_t job, struct arena *arena)
{
    struct fields fields = {0};
    const struct cell *cell = graph_cell(graph, job);
    for (uint32_t axis = 0; axis < graph->recipe->axes.len; axis++)
        if (cell->axes >> axis & 1)
            VEC_ADD(arena, &fields, {graph->recipe->axes.items[axis].name, graph_axis_value(graph, cell, axis)});
    if (graph_target(graph, job)->repeat > 1)
        VEC_ADD(arena, &fields, {"rep", value_int(graph->jobs.items[job].rep)});
    return fields;
}

static struct value join_row(const struct fields *axes, struct value own, const char *target, struct arena *arena)
{
    struct field *fields = ARENA_ARRAY(arena, struct field, axes->len + own.len);
    for (size_t i = 0; i < axes->len; i++)
        fields[i] = axes->items[i];
    for (size_t i = 0; i < own.len; i++) {
        struct field *field = &fields[axes->len + i];
        *field = own.fields[i];
        if (value_find(value_map(axes->items, axes->len), field->name))
            field->name = arena_printf(arena, "%s_%s", target, field->name);
    }
    return value_map(fields, axes->len + own.len);
}

static bool add_rows(const struct plan *plan, uint32_t job, bool with_axes, struct arena *arena, struct values *rows,
                     struct error *error)
{
    const struct target *target = graph_target(plan->graph, job);
    struct record record;
    if (!plan_record(plan, job, arena, &record, error))
        return false;
    struct value own = table_to_mappings(arena, &record.rows);
    struct fields axes = with_axes ? axis_fields(plan->graph, job, arena) : (struct fields){0};
    for (size_t i = 0; i < own.len; i++)
        VEC_ADD(arena, rows, join_row(&axes, own.items[i], target->name, arena));
    return true;
}

static bool is_place(const char *field)
{
    return text_equal(field, "dir") || text_equal(field, "log");
}

static struct value field_of(const struct plan *plan, uint32_t job, const char *field, struct arena *arena)
{
    if (!is_place(field))
        return value_get(plan->outcomes[job].result->values, field);
    const char *dir = store_path(plan->store, arena, graph_job_name(plan->graph, job, arena));
    return value_text(text_equal(field, "dir") ? dir : path_join(arena, dir, JOB_LOG));
}

static bool of_need(struct job_scope *scope, size_t need, const struct name_use *use, struct arena *arena,
                    struct value *out, struct error *error)
{
    struct plan *plan = scope->context;
    uint32_t group = graph_needed(plan->graph, scope->job, need);
    struct ids jobs = graph_group(plan->graph, group);
    bool gathers = graph_target(plan->graph, scope->job)->needs.items[need].gathers;
    struct gathering gathering = gathering_of(plan, group);
    bool known = !plan->blind && !gathering.waiting && (gathers || gathering.passed);
    if (!known && (gathers || !is_place(use->field)))
        return not_yet(use->name, use->field, error);
    bool rows = text_equal(use->field, "rows");
    if (!gathers && !rows && jobs.len) {
        *out = field_of(plan, jobs.items[0], use->field, arena);
        return true;
    }
    struct values items = {0};
    VEC_EACH (job, &jobs) {
        if (plan->outcomes[*job].passed && !rows)
            VEC_ADD(arena, &items, field_of(plan, *job, use->field, arena));
        else if (plan->outcomes[*job].passed && !add_rows(plan, *job, gathers, arena, &items, error))
            return false;
    }
    *out = value_list(items.items, items.len);
    return true;
}

/* A file that an expression reads may be one that an earlier job makes. */
static bool admit(struct scope *scope, const char *path, struct error *error)
{
    struct plan *plan = ((struct job_scope *)scope)->context;
    if (plan->blind)
        return not_yet(path, NULL, error);
    struct arena arena = {0};
    struct files *files = plan->store->files;
    uint32_t file = files_id_of_path(files, &arena, path_tidy(&arena, path));
    files_observe(files, file);
    in_tree_check_load(plan, ((struct job_scope *)scope)->job, file);
    arena_release(&arena);
    return true;
}

struct job_scope *plan_scope(struct plan *plan, uint32_t job, struct arena *arena)
{
    struct job_scope *scope = job_scope_new(arena, plan->graph, job);
    scope->of_need = of_need;
    scope->context = plan;
    scope->scope.admit = admit;
    scope->is_early = plan->blind;
    return scope;
}
