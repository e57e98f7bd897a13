/* All of expand.h but the command and its key. */
#include "expand/private.h"

#include "base/path.h"
#include "base/text.h"
#include "recipe/keys.h"
#include "recipe/link.h"
#include "worker/contain.h"

#include <ctype.h>

/* Stands for what a preview does not know yet. It is not UTF-8, so no recipe holds it. */
#define UNKNOWN "\xfe\x02"

enum { SERVICE_READY_SECONDS = 600 };

static bool substitute_unknown(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                               struct error *error)
{
    struct substituter *outer = (struct substituter *)scope;
    if (substituter_try(outer, part, arena, out, error))
        return true;
    *out = value_text(UNKNOWN);
    return job_must_wait(outer->job, substituter_reach(outer, part, arena), error);
}

static bool blame_key(struct job_scope *scope, enum target_key key, struct error *error)
{
    const struct formula *formula = job_key(scope, key);
    if (formula)
        job_must_wait(scope, formula->reach, error);
    return job_blame(scope, error);
}

static bool add_paths(const struct formula *formula, struct scope *scope, const struct paths *paths, const char *folder,
                      struct arena *arena, struct strings *found, struct error *error)
{
    if (!formula)
        return true;
    size_t kept = found->len;
    if (!formula_texts(formula, scope, arena, found, error))
        return false;
    for (size_t i = kept; i < found->len; i++) {
        const char *path = found->items[i];
        if (!*path)
            return formula_refuse(formula, "a list of paths", value_text(path), error);
        if (!scope->substitute || !strstr(path, UNKNOWN))
            found->items[kept++] = paths_resolve(paths, arena, folder, path);
    }
    found->len = kept;
    return true;
}

static bool add_stamps(struct job_scope *job, enum expansion how, struct arena *arena, struct declared *declared,
                       struct error *error)
{
    VEC_EACH (key, &job->target->keys->stamps) {
        struct stamp stamp = {.name = key->name};
        if (!formula_texts(key->command, &job->scope, arena, &stamp.argv, error)) {
            if (how != EXPAND_PREVIEW || !job_must_wait(job, key->command->reach, error))
                return false;
        } else if (stamp.argv.len) {
            VEC_ADD(arena, &declared->stamps, stamp);
        }
    }
    return true;
}

bool expand_declared(struct job_scope *scope, enum expansion how, struct arena *arena, struct declared *declared,
                     struct error *error)
{
    struct formula *const *of = scope->target->keys->of;
    const char *root = scope->paths.root;
    struct substituter outer;
    struct scope *names = &scope->scope;
    if (how == EXPAND_PREVIEW) {
        outer = substituter_make(scope, names, substitute_unknown);
        names = &outer.scope;
    }
    const struct paths *paths = &scope->paths;
    *declared = (struct declared){0};
    if (!add_paths(of[KEY_DEFAULT_INPUTS], names, paths, root, arena, &declared->inputs, error) ||
        !add_paths(of[KEY_INPUTS], names, paths, root, arena, &declared->inputs, error) ||
        !add_paths(of[KEY_DEFAULT_IGNORE], names, paths, root, arena, &declared->ignore, error) ||
        !add_paths(of[KEY_IGNORE], names, paths, root, arena, &declared->ignore, error) ||
        !add_paths(of[KEY_OUTPUTS], names, paths, paths->dir, arena, &declared->outputs, error) ||
        !add_stamps(scope, how, arena, declared, error))
        return job_blame(scope, error);
    /* An `if` form that gives nothing declares nothing, whereas [] declares that nothing counts. */
    const struct formula *outputs = of[KEY_OUTPUTS];
    declared->has_outputs =
        declared->outputs.len || (outputs && outputs->node->value.kind == VALUE_LIST && !outputs->node->value.len);
    return true;
}

bool command_resources(struct job_scope *scope, struct arena *arena, struct resource_uses *uses, struct error *error)
{
    const struct formula *formula = job_key(scope, KEY_USES);
    struct value value;
    *uses = (struct resource_uses){0};
    return formula_eval(formula, &scope->scope, arena, &value, error) &&
           link_read_uses(scope->graph->recipe, formula, value, arena, &uses->resources, &uses->amounts, error);
}

static int compare_uses(const void *a, const void *b)
{
    uint32_t left = ((const struct resource_use *)a)->resource, right = ((const struct resource_use *)b)->resource;
    return (left > right) - (left < right);
}

static bool add_uses(struct job_scope *scope, struct arena *arena, struct limits *limits, struct error *error)
{
    struct resource_uses uses;
    if (!command_resources(scope, arena, &uses, error))
        return false;
    for (size_t i = 0; i < uses.resources.len; i++) {
        struct resource_use use = {uses.resources.items[i], uses.amounts.items[i]};
        const struct pool *pool = &scope->graph->tables->resources[use.resource].pool;
        /* How many `auto` finds is up to the machine: that blocks the job, and is no fault of the recipe. */
        if (use.amount > pool->count && !pool->from_environment)
            return FAIL_AT(error, job_key(scope, KEY_USES)->node->at, "a job uses %u of '%s', which has only %u",
                           use.amount, scope->graph->recipe->resources.items[use.resource].name, pool->count);
        VEC_ADD(arena, &limits->uses, use);
    }
    VEC_SORT(&limits->uses, compare_uses);
    return true;
}

bool expand_limits(struct job_scope *scope, struct arena *arena, struct limits *limits, struct error *error)
{
    *limits = (struct limits){.grace = CONTAIN_GRACE_SECONDS};
    if (graph_target(scope->graph, scope->job)->serves)
        limits->timeout = SERVICE_READY_SECONDS;
    struct scope *names = &scope->scope;
    if (!add_uses(scope, arena, limits, error))
        return blame_key(scope, KEY_USES, error);
    if (!formula_seconds(job_key(scope, KEY_TIMEOUT), names, arena, &limits->timeout, error))
        return blame_key(scope, KEY_TIMEOUT, error);
    if (!formula_seconds(job_key(scope, KEY_GRACE), names, arena, &limits->grace, error))
        return blame_key(scope, KEY_GRACE, error);
    return formula_seconds(job_key(scope, KEY_STALL), names, arena, &limits->stall, error) ||
           blame_key(scope, KEY_STALL, error);
}

static bool read_destination(struct job_scope *scope, struct value as, struct arena *arena, struct publication *item,
                             struct error *error)
{
    const struct formula *formula = job_key(scope, KEY_PUBLISH);
    const char *text;
    if (as.kind == VALUE_NULL)
        return true;
    if (!formula_as_text(formula, as, arena, &text, error))
        return false;
    const char *tidy = path_tidy(arena, text);
    item->as = *tidy == '/' ? path_below(scope->paths.output, tidy) : tidy;
    if (!item->as || !path_stays_inside(item->as) || text_equal(item->as, ".") || path_below(".xbench", item->as))
        return FAIL_AT(error, formula->node->at, "'as' must name a file inside the output folder, not '%s'", text);
    return true;
}

static bool add_publication(struct job_scope *scope, struct value value, struct arena *arena,
                            struct publications *publish, struct error *error)
{
    const struct formula *formula = job_key(scope, KEY_PUBLISH);
    if (value.kind == VALUE_NULL || value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++)
            if (!add_publication(scope, value.items[i], arena, publish, error))
                return false;
        return true;
    }
    if (value.kind == VALUE_MAP && !node_check_keys(node_from_value(arena, value, formula->node->at),
                                                    recipe_publish_keys, "an item of 'publish'", error))
        return false;
    if (value.kind == VALUE_MAP && value_get(value, "file").kind == VALUE_NULL)
        return FAIL_AT(error, formula->node->at, "an item of 'publish' needs a 'file'");
    struct publication item = {0};
    const char *text;
    if (!formula_as_text(formula, value.kind == VALUE_MAP ? value_get(value, "file") : value, arena, &text, error) ||
        !command_name_in_folder(formula, scope->paths.dir, text, arena, &item.file, error) ||
        !read_destination(scope, value_get(value, "as"), arena, &item, error))
        return false;
    VEC_ADD(arena, publish, item);
    return true;
}

bool expand_publish(struct job_scope *scope, struct arena *arena, struct publications *publish, struct error *error)
{
    struct value value;
    *publish = (struct publications){0};
    return (formula_eval(job_key(scope, KEY_PUBLISH), &scope->scope, arena, &value, error) &&
            add_publication(scope, value, arena, publish, error)) ||
           blame_key(scope, KEY_PUBLISH, error);
}

struct value command_plain_numbers(struct value value, struct arena *arena)
{
    if (value.kind == VALUE_LIST) {
        struct value *items = arena_alloc(arena, value.len * sizeof *items);
        for (size_t i = 0; i < value.len; i++)
            items[i] = command_plain_numbers(value.items[i], arena);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        struct field *fields = arena_copy(arena, value.fields, value.len * sizeof *fields);
        for (size_t i = 0; i < value.len; i++)
            fields[i].value = command_plain_numbers(fields[i].value, arena);
        value.fields = fields;
    } else if (value.kind == VALUE_INT && value.text) {
        value.text = value.text[0] == '+' || text_equal(value.text, "-0") ? value.text : NULL;
    } else if (value.kind == VALUE_FLOAT && value.text) {
        value.text = text_equal(value.text, value_string(arena, value_float(value.number))) ? NULL : value.text;
    }
    return value;
}

bool expand_read_names(struct job_scope *scope, struct arena *arena, struct value *bindings, struct value *lets,
                       struct error *error)
{
    const struct target_uses *uses = &scope->target->keys->uses;
    struct fields bound = {0}, late = {0};
    VEC_EACH (binding, &uses->bindings) {
        struct field field = {.name = binding->label};
        if (!scope->scope.lookup(&scope->scope, &binding->use, arena, &field.value, error)) {
            error_locate(error, binding->use.at);
            job_must_wait(scope, names_find(scope->resolver->names, binding->use.name)->reach, error);
            return job_blame(scope, error);
        }
        field.value = command_plain_numbers(field.value, arena);
        VEC_ADD(arena, &bound, field);
    }
    VEC_EACH (name, &uses->result_lets)
        VEC_ADD(arena, &late,
                (struct field){(*name)->text, node_to_value(arena, resolver_formula(scope->resolver, *name)->node)});
    *bindings = value_map(bound.items, bound.len);
    *lets = value_map(late.items, late.len);
    return true;
}

/* xbench gives these itself, or could not follow a job that has them. sbatch takes the start of a name for all of it.
 */
static bool is_reserved(const char *option)
{
    static const char *const reserved[] = {"array",     "chdir",  "clusters", "error",     "input",
                                           "open-mode", "output", "parsable", "test-only", "quiet",
                                           "wait",      "wrap",   "help",     "usage",     "version"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (text_starts(reserved[i], option))
            return true;
    return false;
}

uint32_t expand_slurm_pack(struct value options)
{
    const struct value *pack = value_find(options, "pack");
    if (!pack)
        return 1;
    bool digits = pack->kind == VALUE_TEXT && pack->len <= 6 && strspn(pack->text, "0123456789") == pack->len;
    return digits ? (uint32_t)strtoul(pack->text, NULL, 10) : 0;
}

const char *expand_slurm_time(struct value options)
{
    struct value time = value_get(options, "time");
    return time.kind == VALUE_TEXT ? time.text : "";
}

static bool add_option(const struct formula *formula, struct field option, struct arena *arena, struct fields *options,
                       struct error *error)
{
    bool good = isalpha((unsigned char)option.name[0]) && option.name[1];
    for (const char *at = option.name; good && *at; at++)
        good = isalnum((unsigned char)*at) || *at == '-';
    if (!good)
        return FAIL_AT(error, formula->node->at, "'%s' must be a long option of sbatch, such as cpus-per-task",
                       option.name);
    if (is_reserved(option.name))
        return FAIL_AT(error, formula->node->at, "xbench cannot pass '%s' on to sbatch", option.name);
    struct value value = option.value;
    if (value.kind == VALUE_NULL || (value.kind == VALUE_BOOL && !value.boolean))
        return true;
    struct strings parts = {0};
    for (size_t i = 0; value.kind != VALUE_BOOL && i < (value.kind == VALUE_LIST ? value.len : 1); i++) {
        const char *part;
        if (!formula_as_text(formula, value.kind == VALUE_LIST ? value.items[i] : value, arena, &part, error))
            return false;
        VEC_ADD(arena, &parts, part);
    }
    if (parts.len)
        option.value = value_text(strings_join(arena, &parts, ","));
    if (option.value.kind != VALUE_LIST)
        VEC_ADD(arena, options, option);
    return true;
}

bool expand_slurm(struct job_scope *scope, struct arena *arena, struct value *options, struct error *error)
{
    const struct formula *formula = job_key(scope, KEY_SLURM);
    struct value map;
    struct fields fields = {0};
    if (!formula_eval(formula, &scope->scope, arena, &map, error))
        return blame_key(scope, KEY_SLURM, error);
    if (map.kind != VALUE_NULL && map.kind != VALUE_MAP)
        return formula_refuse(formula, "a mapping of sbatch's long options", map, error);
    for (size_t i = 0; i < map.len; i++)
        if (!add_option(formula, map.fields[i], arena, &fields, error))
            return job_blame(scope, error);
    *options = value_map(fields.items, fields.len);
    return expand_slurm_pack(*options) ||
           FAIL_AT(error, formula->node->at, "'pack' must be a count of jobs, from 1 to 999999");
}

static bool try_late_keys(const struct graph *graph, uint32_t job, struct arena *scratch, struct error *error)
{
    struct job_scope *scope = job_scope_new(scratch, graph, job);
    struct limits limits;
    struct publications publish;
    struct value options;
    return (expand_limits(scope, scratch, &limits, error) || error->kind == ERROR_NOT_YET) &&
           (expand_publish(scope, scratch, &publish, error) || error->kind == ERROR_NOT_YET) &&
           (expand_slurm(scope, scratch, &options, error) || error->kind == ERROR_NOT_YET);
}

static bool limits_vary(const struct target *target)
{
    static const enum target_key keys[] = {KEY_TIMEOUT, KEY_STALL, KEY_GRACE, KEY_USES, KEY_SLURM};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (target->keys->of[keys[i]] && target->keys->of[keys[i]]->reach.axes)
            return true;
    return false;
}

bool expand_check(const struct graph *graph, struct error *error)
{
    struct arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < graph->recipe->targets.len; i++) {
        const struct target *target = &graph->recipe->targets.items[i];
        const struct ids *jobs = &graph->target_jobs[i];
        size_t step = limits_vary(target) ? target->repeat : jobs->len;
        for (size_t nth = 0; ok && nth < jobs->len; nth += step) {
            ok = try_late_keys(graph, jobs->items[nth], &scratch, error);
            arena_reset(&scratch);
        }
    }
    arena_release(&scratch);
    return ok;
}
