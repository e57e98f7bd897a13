/* For tests of recipes and graphs: a project in a scratch folder, which is also the current directory. */
#pragma once

#include "unit.h"

#include "base/text.h"
#include "expand/expand.h"
#include "format/json.h"

#include <unistd.h>

struct project {
    struct scratch *scratch;
    struct arena arena;
    struct error error;
    struct recipe *recipe;
    const struct graph *graph;
    bool needs_are_known;
};

static inline int project_setup(void **state)
{
    struct project *project = *state = xcalloc(1, sizeof *project);
    project->scratch = scratch_make();
    project->needs_are_known = true;
    return chdir(scratch_root(project->scratch));
}

static inline int project_teardown(void **state)
{
    struct project *project = *state;
    int status = chdir("/");
    scratch_remove(project->scratch);
    arena_release(&project->arena);
    free(project);
    return status;
}

#define project_test(test) cmocka_unit_test_setup_teardown(test, project_setup, project_teardown)

static inline const char *project_error(struct project *project)
{
    return error_line(&project->error, &project->arena);
}

/* Loads the text as r.yaml in the current directory. `settings` are NAME=VALUE words with spaces between. */
static inline bool project_try(struct project *project, const char *text, const char *settings)
{
    const char *path = arena_printf(&project->arena, "%s/r.yaml", getcwd(arena_alloc(&project->arena, 4096), 4096));
    scratch_write(project->scratch, path + strlen(scratch_root(project->scratch)) + 1, text);
    project->recipe = recipe_load(&project->arena, "r.yaml", &project->error);
    if (!project->recipe)
        return false;
    char *rest = arena_strdup(&project->arena, settings);
    for (char *word; (word = strtok_r(rest, " ", &rest));) {
        char *value = strchr(word, '=');
        *value++ = '\0';
        if (!recipe_set(project->recipe, word, value, &project->error))
            return false;
    }
    return recipe_finish(project->recipe, NULL, &project->error) &&
           (project->graph = graph_build(&project->arena, project->recipe, &project->error)) &&
           expand_check(project->graph, &project->error);
}

static inline void project_load(struct project *project, const char *text, const char *settings)
{
    if (!project_try(project, text, settings))
        fail_msg("%s\nin: %s", project_error(project), text);
}

/* T.dir is the first needed job's folder; any other field is 7. */
static inline bool project_of_need(struct job_scope *scope, size_t need, const struct name_use *use,
                                   struct arena *arena, struct value *out, struct error *error)
{
    (void)error;
    uint32_t job = graph_group(scope->graph, graph_needed(scope->graph, scope->job, need)).items[0];
    *out =
        text_equal(use->field, "dir") ? value_text(job_scope_new(arena, scope->graph, job)->paths.dir) : value_int(7);
    return true;
}

static inline struct job_scope *project_scope(struct project *project, uint32_t job)
{
    assert_true(job < project->graph->jobs.len);
    struct job_scope *scope = job_scope_new(&project->arena, project->graph, job);
    scope->of_need = project->needs_are_known ? project_of_need : NULL;
    return scope;
}

/* The text with ROOT in place of the root. */
static inline const char *project_show(struct project *project, const char *text)
{
    struct buf shown = {0};
    for (const char *found; (found = strstr(text, project->recipe->root)); text = found + strlen(project->recipe->root))
        buf_printf(&shown, "%.*sROOT", (int)(found - text), text);
    buf_puts(&shown, text);
    return buf_finish(&shown, &project->arena);
}

static inline const char *project_json(struct project *project, struct value value)
{
    struct buf json = {0};
    json_write(&json, value, JSON_LINE);
    return project_show(project, buf_finish(&json, &project->arena));
}

static inline const char *project_words(struct project *project, const struct strings *words)
{
    return project_show(project, strings_join(&project->arena, words, " "));
}

static inline struct command project_command(struct project *project, uint32_t job)
{
    struct command command;
    enum expansion how = project->needs_are_known ? EXPAND_REAL : EXPAND_PREVIEW;
    if (!expand_command(project_scope(project, job), how, &project->arena, &command, &project->error))
        fail_msg("%s", project_error(project));
    return command;
}

/* Each job's command, with " | " between. */
static inline const char *project_commands(struct project *project)
{
    struct strings commands = {0};
    for (uint32_t job = 0; job < project->graph->jobs.len; job++) {
        struct command command = project_command(project, job);
        VEC_ADD(&project->arena, &commands, command.script ? command.script : project_words(project, &command.argv));
    }
    return project_show(project, strings_join(&project->arena, &commands, " | "));
}

static inline const char *project_job_names(struct project *project, struct ids jobs)
{
    struct strings names = {0};
    VEC_EACH (job, &jobs)
        VEC_ADD(&project->arena, &names, graph_job_name(project->graph, *job, &project->arena));
    return strings_join(&project->arena, &names, " ");
}
