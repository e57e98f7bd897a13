#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "cli/sweep.h"
#include "console/tally.h"
#include "expand/where.h"
#include "run/folders.h"
#include "search/rounds.h"
#include "slurm/survey.h"
#include "store/clean.h"
#include "store/former.h"
#include "store/project.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define USUAL_OUTPUTS "artifacts"

enum { LONG_WORK_SECONDS = 600 };

/* Which jobs a narrowed `clean` removes. */
struct clean_scope {
    const struct sweep *sweep;
    struct map names;           /* of the graph's jobs, of its cells as CELL/, and of the jobs' former folders */
    enum clean_choice *choices; /* for each of those */
    struct map spared;          /* names of jobs that the graph lacks, whose results may yet be taken over */
    bool takes_others;          /* jobs that the graph lacks go too, if they are of a named target */
};

/* `name` is TARGET or TARGET.2. Unlike a run, a clean never spreads to what a target needs. */
static bool is_of_named_target(const struct sweep *sweep, const char *name)
{
    VEC_EACH (target, &sweep->operands) {
        size_t len = strlen(*target);
        if (strncmp(name, *target, len) == 0 && (!name[len] || name[len] == '.'))
            return true;
    }
    return !sweep->operands.len;
}

/* A job that lacks an axis of the settings also serves the values that they leave out. */
static bool serves_other_cells(const struct sweep *sweep, uint32_t job)
{
    VEC_EACH (assignment, &sweep->settings.assignments) {
        uint32_t axis = recipe_find_axis(sweep->recipe, assignment->name);
        if (!sweep->recalled && axis != NO_ID && !(graph_target(sweep->graph, job)->axes >> axis & 1))
            return true;
    }
    return false;
}

static bool choose_for_job(const struct sweep *sweep, uint32_t job, struct arena *scratch, enum clean_choice *choice,
                           struct error *error)
{
    bool only_failed = arguments_has(sweep->arguments, OPTION_FAILED),
         old = arguments_has(sweep->arguments, OPTION_OLD);
    bool fits = is_of_named_target(sweep, graph_target(sweep->graph, job)->name) &&
                (sweep->operands.len || old || !serves_other_cells(sweep, job));
    if (fits && sweep->selection.where && !where_fits(sweep->graph, job, sweep->selection.where, scratch, &fits, error))
        return false;
    /* A failure is often a typo away from an earlier pass, which is worth keeping. */
    if (fits && only_failed && plan_has_record(sweep->plan, job) &&
        outcome_is_failure(&plan_outcomes(sweep->plan)[job]))
        *choice = old ? CLEAN_JOB : CLEAN_LAST_RESULT;
    else if (fits && old)
        *choice = CLEAN_EARLIER_RESULTS;
    else
        *choice = fits && !only_failed ? CLEAN_JOB : CLEAN_NOTHING;
    return true;
}

/* A result that a job is to take over (plan/takeover.h) counts as that job's. */
static void add_former_names(struct clean_scope *scope)
{
    const struct sweep *sweep = scope->sweep;
    for (uint32_t job = 0; sweep->plan && job < sweep->graph->jobs.len; job++) {
        const char *name = path_below(sweep->store->paths.output, plan_result_dir(sweep->plan, job, sweep->arena));
        size_t known = scope->names.keys.len;
        if (map_add(&scope->names, name, strlen(name)) == known)
            scope->choices[known] = scope->choices[job];
    }
}

static bool has_undecided_jobs(const struct sweep *sweep)
{
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        if (plan_state(sweep->plan, job) == JOB_WAITING && !plan_outcomes(sweep->plan)[job].result)
            return true;
    return sweep->recipe->search && !search_has_ended(rounds_search(sweep->plan), &(struct cell){0}, 0);
}

/* Which result a job takes over is known only once the jobs before it are done. */
static bool spare_former_jobs(struct clean_scope *scope, struct error *error)
{
    const struct sweep *sweep = scope->sweep;
    if (!sweep->plan || !arguments_has(sweep->arguments, OPTION_OLD) || !has_undecided_jobs(sweep))
        return true;
    const struct former_jobs *jobs = plan_former_jobs(sweep->plan, error);
    for (size_t i = 0; jobs && i < jobs->len; i++)
        map_add(&scope->spared, jobs->items[i].name, strlen(jobs->items[i].name));
    return jobs != NULL;
}

/* After sweep_build; with --failed also after a survey. NULL on failure. */
static struct clean_scope *clean_scope_new(const struct sweep *sweep, struct error *error)
{
    struct clean_scope *scope = ARENA_NEW(sweep->arena, struct clean_scope);
    map_release_with(sweep->arena, &scope->names);
    map_release_with(sweep->arena, &scope->spared);
    scope->sweep = sweep;
    scope->choices = ARENA_ARRAY(sweep->arena, enum clean_choice, 2 * sweep->graph->jobs.len + sweep->graph->cells.len);
    /* Nothing is known of a job outside the graph but its name, so no other condition can be said to hold for it. */
    bool by_target_alone =
        !arguments_has(sweep->arguments, OPTION_FAILED) && (sweep->recalled || !sweep->settings.assignments.len);
    scope->takes_others = !sweep->selection.where && (arguments_has(sweep->arguments, OPTION_OLD) || by_target_alone);
    struct arena scratch = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < sweep->graph->jobs.len; job++) {
        const char *name = graph_job_name(sweep->graph, job, sweep->arena);
        uint32_t number = map_add(&scope->names, name, strlen(name));
        ok = choose_for_job(sweep, job, &scratch, &scope->choices[number], error);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    VEC_EACH (cell, &sweep->graph->cells) {
        const char *name = arena_printf(sweep->arena, "%s/", cell->name);
        map_add(&scope->names, name, strlen(name));
    }
    add_former_names(scope);
    return ok && spare_former_jobs(scope, error) ? scope : NULL;
}

struct cleaner {
    struct arena *arena;
    struct console *console;
    const struct arguments *arguments;
    bool dry_run;
    const char *root;
    VEC(struct store *) stores;
    struct clean_scope *scope; /* NULL to remove everything */
    struct cleaning done;
    bool declined;
};

static enum clean_choice choose(void *context, const char *job)
{
    const struct clean_scope *scope = ((struct cleaner *)context)->scope;
    uint32_t number = map_find(&scope->names, job, strlen(job));
    if (number != NO_ID)
        return scope->choices[number];
    if (map_find(&scope->spared, job, strlen(job)) != NO_ID)
        return CLEAN_EARLIER_RESULTS;
    return scope->takes_others && is_of_named_target(scope->sweep, path_basename(job)) ? CLEAN_JOB : CLEAN_NOTHING;
}

static void list_path(void *context, const char *path)
{
    struct console *console = ((struct cleaner *)context)->console;
    console_print_line(console, COLOR_NONE, path);
}

static bool clean_stores(struct cleaner *cleaner, struct cleaning *cleaning, struct error *error)
{
    cleaning->context = cleaner;
    cleaning->choose = cleaner->scope ? choose : NULL;
    cleaning->prunes_sets = arguments_has(cleaner->arguments, OPTION_OLD);
    VEC_EACH (store, &cleaner->stores)
        if (!clean_store(*store, cleaning, error))
            return false;
    return true;
}

static bool user_agrees(struct console *console, const struct cleaning *trial)
{
    struct buf question = {0};
    buf_printf(&question, "This removes %zu job%s that ran for %s. Go on? [y/N] ", trial->jobs, plural(trial->jobs),
               clock_format_duration(trial->work_seconds).text);
    console_tell(console, &question);
    buf_release(&question);
    char answer[LINE_MAX];
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    answer[strcspn(answer, "\r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

static bool ask_slurm(struct cleaner *cleaner, struct error *error)
{
    VEC_EACH (store, &cleaner->stores) {
        const struct queue_survey *queue = slurm_survey(*store, cleaner->arena, error);
        if (!queue)
            return false;
        if (queue->trouble)
            console_warn(cleaner->console, "Slurm's queue cannot be seen: %s", queue->trouble);
        if (queue->places.len)
            console_warn(
                cleaner->console,
                "Slurm has %zu job%s of %s, whose folders and what they need stay until they end or are cancelled",
                queue->places.len, plural(queue->places.len), console_path(cleaner->arena, (*store)->paths.output));
    }
    return true;
}

static bool ask_and_clean(struct cleaner *cleaner, struct error *error)
{
    struct console *console = cleaner->console;
    if (!cleaner->dry_run && !arguments_has(cleaner->arguments, OPTION_YES) && console->err.is_terminal &&
        isatty(STDIN_FILENO)) {
        struct cleaning trial = {.dry_run = true, .add_up_work = true};
        if (!clean_stores(cleaner, &trial, error))
            return false;
        cleaner->declined = trial.work_seconds > LONG_WORK_SECONDS && !user_agrees(console, &trial);
    }
    cleaner->done.dry_run = cleaner->dry_run;
    cleaner->done.removing = cleaner->dry_run || console->verbose ? list_path : NULL;
    return cleaner->declined || clean_stores(cleaner, &cleaner->done, error);
}

static bool remove_everything(struct cleaner *cleaner, struct error *error)
{
    if (!ask_slurm(cleaner, error) || !ask_and_clean(cleaner, error))
        return false;
    const char *usual = path_join(cleaner->arena, cleaner->root, USUAL_OUTPUTS);
    for (size_t i = 0; !cleaner->dry_run && !cleaner->declined && i < cleaner->stores.len; i++) {
        const char *output = cleaner->stores.items[i]->paths.output;
        if (!store_exists(output))
            project_forget(cleaner->root, PROJECT_OUTPUTS, output);
        /* The recipe that made this folder may not be the last to leave it. */
        if (path_below(usual, output))
            rmdir(usual);
    }
    return true;
}

/* The current folder, unless the default recipe puts the root elsewhere. */
static bool find_root(struct cleaner *cleaner, struct error *error)
{
    struct error ignored;
    const struct recipe *recipe = NULL;
    if (!file_exists(PROJECT_FOLDER) && file_exists(DEFAULT_RECIPE))
        recipe = recipe_load(cleaner->arena, DEFAULT_RECIPE, &ignored);
    char folder[PATH_MAX];
    if (!recipe && !getcwd(folder, sizeof folder))
        return FAIL_SYSTEM(error, "cannot find the current folder");
    cleaner->root = recipe ? recipe->root : arena_strdup(cleaner->arena, folder);
    return true;
}

/* The list may have been deleted, so the usual place is looked at too. */
static bool find_outputs(struct cleaner *cleaner, struct strings *outputs, struct error *error)
{
    struct arena *arena = cleaner->arena;
    struct strings paths = {0}, real_paths = {0};
    if (!project_paths(arena, cleaner->root, PROJECT_OUTPUTS, &paths, error))
        return false;
    const char *usual = path_join(arena, cleaner->root, USUAL_OUTPUTS);
    struct folder_entries entries;
    struct error ignored;
    folder_list(usual, arena, &entries, &ignored);
    VEC_EACH (entry, &entries)
        VEC_ADD(arena, &paths, path_join(arena, usual, entry->name));
    strings_sort_unique(&paths);
    /* One folder under two names would wait for its own lock. */
    VEC_EACH (path, &paths) {
        char real[PATH_MAX];
        if (store_exists(*path) && realpath(*path, real) && !strings_contain(&real_paths, real)) {
            VEC_ADD(arena, &real_paths, arena_strdup(arena, real));
            VEC_ADD(arena, outputs, *path);
        }
    }
    return true;
}

static bool remove_history(struct cleaner *cleaner, struct error *error)
{
    const char *folder = path_join(cleaner->arena, cleaner->root, PROJECT_FOLDER);
    if (cleaner->done.removing && file_exists(folder))
        list_path(cleaner, PROJECT_FOLDER);
    if (!cleaner->dry_run)
        return tree_remove(folder, &cleaner->done.bytes, error);
    cleaner->done.bytes += tree_size(folder);
    return true;
}

/* Every folder is locked before any is touched, so that a run in one of them stops all of it. */
static bool clean_root(struct cleaner *cleaner, struct error *error)
{
    struct strings outputs = {0};
    if (!find_root(cleaner, error) || !find_outputs(cleaner, &outputs, error))
        return false;
    VEC_EACH (output, &outputs) {
        struct store *store;
        if (!clean_open(cleaner->arena, cleaner->root, *output, cleaner->dry_run, &store, error))
            return false;
        if (store)
            VEC_ADD(cleaner->arena, &cleaner->stores, store);
    }
    return remove_everything(cleaner, error) &&
           (cleaner->declined || !arguments_has(cleaner->arguments, OPTION_HISTORY) || remove_history(cleaner, error));
}

/* What is old is judged by the last run in the output folder. A guess at its settings could remove current results. */
static bool recall_for_old(struct sweep *sweep, struct error *error)
{
    if (sweep->settings.assignments.len)
        return FAIL(error, "--old goes by the last run's settings, and takes no others but --output");
    const char *output = sweep->settings.output;
    char folder[PATH_MAX];
    if (output && getcwd(folder, sizeof folder)) {
        output = path_resolve(sweep->arena, folder, output);
        sweep_adopt(sweep, project_recall(sweep->arena, sweep->recipe->root, PROJECT_OUTPUTS, output));
        sweep->settings.output = output;
    }
    return true;
}

static bool survey_all(struct sweep *sweep, struct error *error)
{
    struct selection narrow = sweep->selection;
    sweep->selection = (struct selection){0};
    bool ok = sweep_plan(sweep, error) && plan_survey(sweep->plan, error) && plan_take_stale(sweep->plan, error);
    sweep->selection = narrow;
    return ok;
}

static bool remove_some(struct cleaner *cleaner, struct sweep *sweep, struct error *error)
{
    if (arguments_has(cleaner->arguments, OPTION_OLD) && !sweep->recalled)
        return FAIL(error, "--old needs the settings of the last run, which are no longer known; run the recipe first");
    bool needs_results = arguments_has(cleaner->arguments, OPTION_FAILED) || sweep->recipe->search;
    if (!sweep_build(sweep, error) || !ask_slurm(cleaner, error) || (needs_results && !survey_all(sweep, error)))
        return false;
    /* An edit says which cells are no longer wanted; but which an edited search wants, only its run shows. */
    bool is_edited = !folders_had_recipe(sweep->store, sweep->recipe);
    if (arguments_has(cleaner->arguments, OPTION_OLD) && (!is_edited || sweep->recipe->search) &&
        folders_had_other_cells(sweep->store, sweep->graph)) {
        error_set(error, "the recipe had other cells in its last run, so --old would remove current results");
        error_hint(error, "%s has changed%s, or run the recipe first",
                   is_edited ? "its search" : "a variable or a file that it reads",
                   sweep->recipe->search ? ", or the search has not ended: put any change back" : ": put that back");
        return false;
    }
    /* A recipe whose jobs cannot be decided takes nothing over, and can still be cleaned. */
    if (!needs_results && (is_edited || former_load_jobs(sweep->store, sweep->arena).len))
        survey_all(sweep, &(struct error){0});
    cleaner->scope = clean_scope_new(sweep, error);
    return cleaner->scope && ask_and_clean(cleaner, error) && store_save(sweep->store, error);
}

/* Settings that were given chose what to remove; the reports are still to be those of the folder's last run. The store
 * is opened anew, so that nothing that was seen before the removal is believed after it. */
static bool refresh_reports(struct sweep *sweep, struct error *error)
{
    const struct recipe *recipe = sweep->recipe;
    struct value last = project_recall(sweep->arena, recipe->root, PROJECT_OUTPUTS, recipe->output);
    sweep->selection = (struct selection){0};
    if (!sweep->recalled && last.kind != VALUE_NULL) {
        sweep->settings = settings_from_value(sweep->arena, last);
        sweep->settings.output = recipe->output;
        sweep->recipe = recipe_load(sweep->arena, recipe->path, error);
        if (!sweep->recipe || !sweep_finish(sweep, error) || !sweep_build_graph(sweep, error))
            return false;
    }
    return sweep_survey(sweep, STORE_CHANGE, error) && sweep_refresh(sweep, error);
}

static bool is_narrowed_by_option(const struct arguments *arguments)
{
    return arguments_has(arguments, OPTION_WHERE) || arguments_has(arguments, OPTION_FAILED) ||
           arguments_has(arguments, OPTION_OLD);
}

static bool clean_recipe(struct cleaner *cleaner, struct error *error)
{
    const struct arguments *arguments = cleaner->arguments;
    if (arguments_has(arguments, OPTION_HISTORY))
        return FAIL(error, "--history is about the whole root, and takes no recipe, target or setting");
    struct sweep *sweep = ARENA_NEW(cleaner->arena, struct sweep);
    if (!sweep_load(sweep, cleaner->arena, cleaner->console, arguments, error))
        return false;
    bool narrowed = is_narrowed_by_option(arguments) || sweep->operands.len || sweep->settings.assignments.len;
    if (arguments_has(arguments, OPTION_OLD) && !recall_for_old(sweep, error))
        return false;
    sweep_recall(sweep);
    if (!sweep_finish(sweep, error))
        return false;
    if (!store_exists(sweep->recipe->output))
        return true;
    cleaner->root = sweep->recipe->root;
    struct arena first = {0};
    bool ok = sweep_open(sweep, &first, cleaner->dry_run ? STORE_READ : STORE_CHANGE, error);
    VEC_ADD(cleaner->arena, &cleaner->stores, sweep->store);
    ok = ok && (narrowed ? remove_some(cleaner, sweep, error) : remove_everything(cleaner, error));
    arena_release(&first);
    if (!ok || !narrowed || cleaner->dry_run || !cleaner->done.jobs || !store_exists(sweep->recipe->output))
        return ok;
    return refresh_reports(sweep, error);
}

static void say_freed(const struct cleaner *cleaner)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    const struct cleaning *done = &cleaner->done;
    double size = (double)done->bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    if (!done->jobs && !done->bytes)
        console_note(cleaner->console, "nothing to remove");
    else
        console_note(cleaner->console, "%s %zu job%s and %s %.*f %s", cleaner->dry_run ? "would remove" : "removed",
                     done->jobs, plural(done->jobs), cleaner->dry_run ? "free" : "freed", unit > 0, size, units[unit]);
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct cleaner cleaner = {.arena = arena,
                              .console = console,
                              .arguments = arguments,
                              .dry_run = arguments_has(arguments, OPTION_DRY_RUN)};
    bool bare = !arguments->recipe && !arguments->words.len && !arguments_has(arguments, OPTION_OUTPUT) &&
                !arguments_has(arguments, OPTION_EXECUTOR) && !is_narrowed_by_option(arguments);
    struct error error;
    if (!(bare ? clean_root : clean_recipe)(&cleaner, &error))
        return console_fail(console, &error);
    if (cleaner.declined) {
        console_warn(console, "nothing was removed");
        return EXIT_FAILED;
    }
    say_freed(&cleaner);
    return EXIT_OK;
}

const struct subcommand cmd_clean = {
    .name = "clean",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "remove what xbench made",
    .details = "On its own, removes all that xbench made from this folder, for every recipe. A recipe, targets, "
               "settings and options narrow that down. Files that xbench did not make stay, unless they are in a "
               "job's folder.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(DRY_RUN) | OPTION_BIT(WHERE) | OPTION_BIT(FAILED) | OPTION_BIT(OLD) |
               OPTION_BIT(HISTORY) | OPTION_BIT(YES),
    .perform = perform,
};
