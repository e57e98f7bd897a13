/* The input is a recipe. If its first line is a comment, the NAME=VALUE words in it are its settings. */
#include "fuzz.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "expand/expand.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_BYTES = 4096, MOST_RANGES = 4, JOBS_TRIED = 8 };

static const char included[] = "params: {base: 1}\naxes: {k: [a, b]}\ntargets: {first: {run: t $k $base}}\n";

/* Leaves out what could read outside the scratch folder, or is merely large. */
static bool is_tame(const char *text)
{
    static const char *const banned[] = {"load", "glob", "sha256", "exists", "**", "\\x", "\\u", "\\U", "\\\n"};
    for (size_t i = 0; i < COUNT_OF(banned); i++)
        if (strstr(text, banned[i]))
            return false;
    size_t ranges = 0;
    for (const char *at = text; *at; at++) {
        if (isdigit((unsigned char)at[0]) && isdigit((unsigned char)at[1]))
            return false;
        ranges += at[0] == '.' && at[1] == '.';
    }
    const char *include = strstr(text, "include");
    return ranges <= MOST_RANGES &&
           (!include || (include == strstr(text, "include: base.yaml\n") && !strstr(include + 1, "include")));
}

static void insist(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "not so: %s\n", what);
    abort();
}

static bool apply_settings(struct recipe *recipe, const char *text, struct arena *arena, struct error *error)
{
    char *rest = arena_strndup(arena, text, text[0] == '#' ? strcspn(text, "\n") : 0);
    for (char *word; (word = strtok_r(rest, "# ", &rest));) {
        char *value = strchr(word, '=');
        if (!value)
            continue;
        *value++ = '\0';
        if (!recipe_set(recipe, word, value, error))
            return false;
    }
    return true;
}

static void check_graph(const struct graph *graph, uint32_t job, struct arena *arena)
{
    const struct target *target = graph_target(graph, job);
    const struct cell *cell = graph_cell(graph, job);
    struct ids own = graph_jobs_under(graph, graph->jobs.items[job].target, cell);
    insist(own.len == target->repeat && own.items[graph->jobs.items[job].rep - 1] == job, "a job is under its cell");
    insist(!strchr(cell->name, '/') && path_stays_inside(graph_job_name(graph, job, arena)), "a job's name is safe");
    for (size_t need = 0; need < target->needs.len; need++) {
        struct ids jobs = graph_group(graph, graph_needed(graph, job, need));
        insist(target->needs.items[need].gathers || jobs.len == 1, "a plain need has one job");
        VEC_EACH (other, &jobs) {
            const struct cell *its = graph_cell(graph, *other);
            for (size_t axis = 0; axis < graph->recipe->axes.len; axis++)
                insist(!((cell->axes & its->axes) >> axis & 1) || cell->choices[axis] == its->choices[axis],
                       "a needed job agrees on the shared axes");
        }
    }
}

static bool give_need(struct job_scope *scope, size_t need, const struct name_use *use, struct arena *arena,
                      struct value *out, struct error *error)
{
    (void)arena, (void)error;
    *out = strcmp(use->field, "dir") == 0 ? value_text(scope->paths.output) : value_int((int64_t)need);
    return true;
}

/* The zero hash if the job has no key. */
static struct hash key_on(const struct graph *graph, uint32_t job, const char *device, struct arena *arena)
{
    const char **devices = ARENA_ARRAY(arena, const char *, graph->recipe->resources.len);
    for (size_t i = 0; i < graph->recipe->resources.len; i++)
        devices[i] = device;
    struct job_scope *scope = job_scope_new(arena, graph, job);
    scope->of_need = give_need;
    scope->devices = device ? devices : NULL;
    struct error error;
    struct command command;
    struct value key;
    if (!expand_command(scope, EXPAND_REAL, arena, &command, &error) ||
        !expand_command_key(scope, &command, arena, &key, &error))
        return (struct hash){{0}};
    struct buf packed = {0};
    pack_value(&packed, key);
    struct hash hash = hash_bytes(packed.data, packed.len);
    buf_release(&packed);
    return hash;
}

static void expand_job(const struct graph *graph, uint32_t job, struct arena *arena)
{
    struct hash before = key_on(graph, job, NULL, arena), after = key_on(graph, job, "3", arena);
    insist(hash_is_zero(before) || hash_is_zero(after) || hash_equal(before, after), "a device does not count");
    struct job_scope *scope = job_scope_new(arena, graph, job);
    struct error error;
    struct command command;
    struct declared declared;
    struct value bindings, lets;
    (void)expand_command(scope, EXPAND_PREVIEW, arena, &command, &error);
    (void)expand_declared(scope, EXPAND_PREVIEW, arena, &declared, &error);
    scope->of_need = give_need;
    (void)expand_read_names(scope, arena, &bindings, &lets, &error);
    (void)expand_limits(scope, arena, &(struct limits){0}, &error);
    (void)expand_publish(scope, arena, &(struct publications){0}, &error);
    (void)expand_slurm(scope, arena, &lets, &error);
}

static void try_recipe(const char *path, const char *text, struct arena *arena)
{
    struct error error;
    struct recipe *recipe = recipe_load(arena, path, &error);
    bool finished = recipe && apply_settings(recipe, text, arena, &error) && recipe_finish(recipe, NULL, &error);
    const struct graph *graph = finished ? graph_build(arena, recipe, &error) : NULL;
    if (graph && !expand_check(graph, &error))
        graph = NULL;
    if (!graph) {
        struct buf shown = {0};
        error_render(&error, &shown);
        buf_release(&shown);
        insist(error.at.source || text[0] == '#', "an error in a recipe has a place");
    }
    for (uint32_t job = 0; graph && job < graph->jobs.len && job < JOBS_TRIED; job++) {
        check_graph(graph, job, arena);
        expand_job(graph, job, arena);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    const char *text = arena_strndup(&arena, (const char *)data, size), *temporary = getenv("TMPDIR");
    if (size <= MOST_BYTES && strlen(text) == size && is_tame(text)) {
        char *folder = arena_printf(&arena, "%s/recipe-fuzz-XXXXXX", temporary ? temporary : "/tmp");
        insist(mkdtemp(folder) != NULL, "there is a scratch folder");
        const char *path = path_join(&arena, folder, "r.yaml");
        insist(file_write(path, text, size, &error) &&
                   file_write(path_join(&arena, folder, "base.yaml"), included, strlen(included), &error),
               "the recipe is written");
        try_recipe(path, text, &arena);
        insist(tree_remove(folder, NULL, &error), "the scratch folder is removed");
    }
    arena_release(&arena);
    return 0;
}
