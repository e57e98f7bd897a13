#include "cli/sweep.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "run/run.h"
#include "store/project.h"

#include <limits.h>
#include <unistd.h>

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
        ok = graph_job_fits(sweep->graph, job, sweep->selection.where, &scratch, &fits, error);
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
    return sweep->selection.where && check_some_job_fits(sweep, error);
}

bool sweep_build_graph(struct sweep *sweep, struct error *error)
{
    sweep->graph = graph_build(sweep->arena, sweep->recipe, error);
    sweep->reports = sweep->graph ? reports_compile(sweep->arena, sweep->graph, error) : NULL;
    return sweep->reports || blame_input(error);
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
    sweep->plan = plan_new(sweep->store->arena, sweep->graph, sweep->store, &sweep->selection, error);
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
        count +=
            !outcomes[job].result && plan_state(sweep->plan, job) != JOB_SKIPPED && plan_has_record(sweep->plan, job);
    return count;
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
    struct buf failures = {0};
    struct report_request request = {.plan = sweep->plan,
                                     .results = results,
                                     .write_files = write_files,
                                     .page = page,
                                     .shown = show ? &sweep->console->pending : NULL,
                                     .style = sweep_style(sweep->console),
                                     .failures = &failures,
                                     .afterwards = sweep->after_reports};
    bool ok = reports_make(sweep->reports, &request, error);
    console_tell(sweep->console, &failures);
    *failed = failures.len > 0;
    buf_release(&failures);
    return ok;
}

const char *sweep_advice(const struct sweep *sweep, const char *subcommand)
{
    struct buf out = {0};
    buf_printf(&out, "xbench %s", subcommand);
    if (sweep->arguments->recipe) {
        buf_putc(&out, ' ');
        text_add_shell_word(&out, sweep->arguments->recipe);
    }
    return buf_finish(&out, sweep->arena);
}

const char *sweep_show_path(struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    const char *inside = getcwd(folder, sizeof folder) ? path_below(folder, path) : NULL;
    return !inside ? path : arena_strdup(arena, *inside ? inside : ".");
}

struct terminal_style sweep_style(const struct console *console)
{
    return (struct terminal_style){.color = console->out.color, .width = channel_window(&console->out).columns};
}
