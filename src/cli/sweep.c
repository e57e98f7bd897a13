#include "cli/sweep.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/all_cells.h"
#include "expand/where.h"
#include "history/all_runs.h"
#include "recipe/choosing.h"
#include "recipe/serve.h"
#include "run/run.h"
#include "search/rounds.h"
#include "store/project.h"

/* No recipe was named, and there is no default one. The first word tells best what was meant. */
static bool explain_no_recipe(struct arena *arena, const struct arguments *arguments, struct error *error)
{
    const struct word *first = arguments->words.len ? arguments->words.items : NULL;
    if (first && first->kind == WORD_OPTION) {
        arguments_refuse_option(arena, arguments, first->text, (struct strings){0}, error);
        return false;
    }
    bool may_be_command = first && first->kind == WORD_PLAIN && !arguments->subcommand;
    if (may_be_command)
        error_set(error, "'%s' is neither a command nor a recipe, and there is no " DEFAULT_RECIPE " here",
                  first->text);
    else
        error_set(error, "no recipe was named, and there is no " DEFAULT_RECIPE " here");
    const char *nearest = may_be_command ? subcommand_nearest(first->text) : NULL;
    if (nearest)
        error_hint(error, "did you mean '%s'?", nearest);
    else if (!first && !arguments->subcommand)
        error_hint(error, "'xbench init' writes one to start from; see 'xbench --help'");
    else
        error_hint(error, "usage: xbench %s %s; see 'xbench --help'", arguments_subcommand(arguments)->name,
                   arguments_subcommand(arguments)->usage);
    return false;
}

static bool refuse_target(struct sweep *sweep, const char *name, struct error *error)
{
    struct strings names = {0};
    VEC_EACH (target, &sweep->recipe->targets)
        VEC_ADD(sweep->arena, &names, target->name);
    error_set(error, "%s has no target '%s'", sweep->recipe->shown_path, name);
    error_suggest(error, name, names.items, names.len);
    const char *command = sweep->arguments->subcommand ? NULL : subcommand_nearest(name);
    if (command && !text_nearest(name, names.items, names.len))
        error_hint(error, "did you mean the command '%s'? It goes first: %s", command, sweep_advice(sweep, command));
    return false;
}

static bool select_targets(struct sweep *sweep, struct error *error)
{
    VEC_EACH (name, &sweep->operands) {
        uint32_t target = recipe_find_target(sweep->recipe, *name);
        if (target == NO_ID)
            return refuse_target(sweep, *name, error);
        VEC_ADD(sweep->arena, &sweep->selection.targets, target);
    }
    return true;
}

/* A file of the user's that cannot be read is the user's mistake, and no trouble with xbench's own files. */
static bool blame_input(struct error *error)
{
    error->kind = ERROR_INPUT;
    return false;
}

bool sweep_load(struct sweep *sweep, struct arena *arena, struct console *console, const struct arguments *arguments,
                struct error *error)
{
    *sweep = (struct sweep){.arena = arena, .console = console, .arguments = arguments};
    if (!arguments->recipe && !file_exists(DEFAULT_RECIPE))
        return explain_no_recipe(arena, arguments, error);
    sweep->recipe = recipe_load(arena, arguments->recipe ? arguments->recipe : DEFAULT_RECIPE, error);
    if (!sweep->recipe)
        return blame_input(error);
    return settings_parse(arena, arguments, sweep->recipe, &sweep->settings, &sweep->operands, error) &&
           (arguments_subcommand(arguments)->operands != OPERANDS_TARGETS || select_targets(sweep, error));
}

void sweep_adopt(struct sweep *sweep, struct value settings)
{
    struct settings last = settings_from_value(sweep->arena, settings);
    sweep->settings = (struct settings){.output = last.output, .executor = last.executor, .folder = last.folder};
    sweep->recalled = settings.kind != VALUE_NULL;
    VEC_EACH (assignment, &last.assignments) {
        if (settings_find(sweep->recipe, assignment->name))
            VEC_ADD(sweep->arena, &sweep->settings.assignments, *assignment);
        else
            console_warn(sweep->console, "the last run set '%s', which the recipe no longer has", assignment->name);
    }
    if (!settings_are_empty(&sweep->settings))
        console_note(sweep->console, "using the last run's settings: %s",
                     settings_describe(sweep->arena, &sweep->settings, sweep->recipe));
}

void sweep_recall(struct sweep *sweep)
{
    if (settings_are_empty(&sweep->settings))
        sweep_adopt(sweep, project_recall(sweep->arena, sweep->recipe->root, PROJECT_RECIPES, sweep->recipe->path));
}

bool sweep_finish(struct sweep *sweep, struct error *error)
{
    if (settings_apply(&sweep->settings, sweep->recipe, error))
        return true;
    if (sweep->recalled && !settings_are_empty(&sweep->settings) && !error->hint[0])
        error_hint(error, "to leave the last run's settings aside, give one of your own");
    return blame_input(error);
}

/* A condition that nothing fits is most likely a slip, and to do nothing would pass for success. */
static bool check_some_job_fits(const struct sweep *sweep, struct error *error)
{
    struct arena scratch = {0};
    bool fits = false, ok = true;
    for (uint32_t job = 0; ok && !fits && job < sweep->graph->jobs.len; job++) {
        ok = where_fits(sweep->graph, job, sweep->selection.where, &scratch, &fits, error);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    return ok && (fits || FAIL(error, "no cell fits --where %s", sweep->arguments->options[OPTION_WHERE]));
}

static bool compile_where(struct sweep *sweep, struct error *error)
{
    const char *text = sweep->arguments->options[OPTION_WHERE];
    if (!text)
        return true;
    struct source *source = ARENA_NEW(sweep->arena, struct source);
    *source = (struct source){.path = "--where", .folder = sweep->recipe->root, .text = text, .len = strlen(text)};
    const struct node *node = node_from_value(sweep->arena, value_text(text), (struct position){source, 1, 1});
    sweep->selection.where = expr_compile_condition(sweep->arena, node, error);
    return sweep->selection.where && (sweep->recipe->search || check_some_job_fits(sweep, error));
}

bool sweep_build_graph(struct sweep *sweep, struct error *error)
{
    struct recipe *recipe = sweep->recipe;
    struct graph *graph = graph_build(sweep->arena, recipe, error);
    if (graph && arguments_has(sweep->arguments, OPTION_ALL))
        graph = all_cells_widen(sweep->arena, recipe, graph, error) ? graph_build(sweep->arena, recipe, error) : NULL;
    sweep->graph = graph;
    if (!graph || (recipe->search && !search_add_first_rounds(graph, error)) || !expand_check(graph, error))
        return blame_input(error);
    sweep->reports = reports_compile(sweep->arena, sweep->graph, history_all_runs, error);
    if (!sweep->reports)
        return blame_input(error);
    recipe->table_files = reports_table_files(sweep->reports, sweep->arena);
    return true;
}

bool sweep_build(struct sweep *sweep, struct error *error)
{
    return sweep_build_graph(sweep, error) && (compile_where(sweep, error) || blame_input(error));
}

bool sweep_prepare(struct sweep *sweep, struct arena *arena, struct console *console, const struct arguments *arguments,
                   struct error *error)
{
    if (!sweep_load(sweep, arena, console, arguments, error))
        return false;
    sweep_recall(sweep);
    return sweep_finish(sweep, error) && sweep_build(sweep, error);
}

static void warn_if(const struct sweep *sweep, const char *warning)
{
    if (warning)
        console_warn(sweep->console, "%s", warning);
}

void sweep_warn(const struct sweep *sweep)
{
    struct strings patterns = {0};
    VEC_EACH (target, &sweep->recipe->targets)
        rules_list_unmatchable(target->read, sweep->arena, &patterns);
    strings_sort_unique(&patterns);
    VEC_EACH (pattern, &patterns)
        console_warn(sweep->console,
                     "the pattern '%s' needs a line end, so it can never match: a pattern sees one line at a time, and "
                     "$ is its end",
                     *pattern);
    const struct recipe *recipe = sweep->recipe;
    warn_if(sweep, serve_warning(recipe, sweep->arena));
    if (recipe->search)
        warn_if(sweep, goal_warning(recipe, &recipe->search->goal, sweep->arena));
    VEC_EACH (target, &recipe->targets)
        if (target->best)
            warn_if(sweep, goal_warning(recipe, &target->best->goal, sweep->arena));
    VEC_EACH (warning, reports_warnings(sweep->reports))
        console_warn(sweep->console, "%s", *warning);
}

static void say_waiting(void *console, const char *line)
{
    console_warn(console, "%s", line);
}

bool sweep_open(struct sweep *sweep, struct arena *arena, enum store_mode mode, struct error *error)
{
    const struct recipe *recipe = sweep->recipe;
    struct store_request request = {.root = recipe->root,
                                    .output = recipe->output,
                                    .recipe = recipe->path,
                                    .mode = mode,
                                    .waiting = say_waiting,
                                    .context = sweep->console};
    sweep->store = store_open(arena, &request, error);
    if (sweep->store && mode == STORE_CHANGE)
        store_announce(sweep->store);
    return sweep->store != NULL;
}

bool sweep_plan(struct sweep *sweep, struct error *error)
{
    struct search *search = NULL;
    bool for_run = sweep->selection.for_run;
    if (sweep->recipe->search) {
        search = search_recall(sweep->arena, sweep->recipe, &sweep->selection, for_run || sweep->looks_ahead, error);
        sweep->reports = search ? reports_compile(sweep->arena, search->graph, history_all_runs, error) : NULL;
        if (!sweep->reports)
            return false;
        sweep->graph = search->graph;
    }
    sweep->plan = plan_new(sweep->store->arena, sweep->graph, sweep->store, &sweep->selection, error);
    if (sweep->plan && sweep->recipe->chooses)
        rounds_new(sweep->store->arena, sweep->plan, search);
    if (sweep->plan && search)
        search_begin(search, sweep->plan, for_run && sweep->store->writable);
    return sweep->plan != NULL;
}

bool sweep_survey(struct sweep *sweep, enum store_mode mode, struct error *error)
{
    return sweep_open(sweep, sweep->arena, mode, error) && sweep_plan(sweep, error) && plan_survey(sweep->plan, error);
}

void sweep_select_all(struct sweep *sweep)
{
    if (sweep->selection.targets.len)
        return;
    for (uint32_t target = 0; target < sweep->recipe->targets.len; target++)
        VEC_ADD(sweep->arena, &sweep->selection.targets, target);
}

size_t sweep_count_stale(const struct sweep *sweep)
{
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    size_t count = 0;
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        count += !outcomes[job].result && !outcomes[job].absent && plan_state(sweep->plan, job) != JOB_SKIPPED &&
                 plan_has_record(sweep->plan, job);
    return count;
}

bool sweep_tracked(struct sweep *sweep, const struct ids *jobs, struct strings *files, struct error *error)
{
    struct arena scratch = {0};
    struct map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < jobs->len; i++) {
        struct strings tracked = {0};
        ok = plan_tracked(sweep->plan, jobs->items[i], &scratch, &tracked, error);
        VEC_EACH (file, &tracked)
            map_intern(&seen, sweep->arena, *file, strlen(*file));
        arena_reset(&scratch);
    }
    VEC_EACH (key, &seen.keys)
        VEC_ADD(sweep->arena, files, key->data);
    strings_sort_unique(files);
    map_release(&seen);
    arena_release(&scratch);
    return ok;
}

bool sweep_refresh(struct sweep *sweep, struct error *error)
{
    const struct results *results = results_new(sweep->store->arena, sweep->plan, false);
    struct report_request request = {
        .plan = sweep->plan, .results = results, .write_files = true, .page = PAGE_REFRESH};
    return run_refresh(sweep->plan, results, error) && reports_make(sweep->reports, &request, error) &&
           store_save(sweep->store, error);
}

bool sweep_report(struct sweep *sweep, const struct results *results, bool write_files, enum page_wish page, bool show,
                  bool *failed, struct error *error)
{
    const char *format = sweep->arguments->options[OPTION_FORMAT];
    struct buf failures = {0}, warnings = {0};
    struct report_request request = {.plan = sweep->plan,
                                     .results = results,
                                     .write_files = write_files,
                                     .page = page,
                                     .shown = show ? &sweep->console->pending : NULL,
                                     .style = console_style(sweep->console),
                                     .as_markdown = format && text_equal(format, "md"),
                                     .failures = &failures,
                                     .warnings = &warnings,
                                     .afterwards = sweep->after_reports};
    bool ok = reports_make(sweep->reports, &request, error);
    char *rest = warnings.data;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        console_warn(sweep->console, "%s", line);
    buf_release(&warnings);
    console_tell(sweep->console, &failures);
    *failed = failures.len > 0;
    buf_release(&failures);
    return ok;
}

const char *sweep_advice(const struct sweep *sweep, const char *subcommand)
{
    return console_advice(sweep->arena, sweep->arguments->recipe, subcommand);
}
