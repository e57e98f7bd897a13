#include "cli/sweep.h"
#include "console/causes.h"
#include "console/search_view.h"
#include "console/tally.h"
#include "format/json.h"
#include "slurm/survey.h"
#include "worker/service.h"

enum job_group {
    IS_FRESH,
    IS_RESTORABLE,
    IS_SKIPPED,
    IS_NEW,
    IS_STALE,
    IS_REREAD,
    IS_SUBMITTED,
    IS_WAITING,
    IS_BLOCKED,
    GROUP_COUNT
};

static const struct {
    const char *name;    /* in JSON */
    const char *phrase;  /* after a count */
    const char *heading; /* over its causes; NULL if it needs no explaining */
} groups[GROUP_COUNT] = {
    [IS_FRESH] = {"fresh", "fresh", NULL},
    [IS_RESTORABLE] = {"restore", "to restore", NULL},
    [IS_SKIPPED] = {"skipped", "skipped", NULL},
    [IS_NEW] = {"new", "new", NULL},
    [IS_STALE] = {"stale", "stale", "Stale, because:"},
    [IS_REREAD] = {"reread", "to read again", "To read again, because:"},
    [IS_SUBMITTED] = {"submitted", "in Slurm's queue", "In Slurm's queue:"},
    [IS_WAITING] = {"waiting", "waiting for others", NULL},
    [IS_BLOCKED] = {"blocked", "blocked", "Blocked, because:"},
};

struct survey {
    struct sweep *sweep;
    const struct queue_survey *queue;
    size_t total, counts[GROUP_COUNT];
    struct tally tally; /* of current results */
    struct causes causes[GROUP_COUNT];
    struct arena scratch;
};

/* NULL unless Slurm has the job. */
static const char *place_in_queue(const struct survey *survey, uint32_t job)
{
    if (!survey->queue->places.len || plan_state(survey->sweep->plan, job) == JOB_FRESH)
        return NULL;
    struct arena arena = {0};
    const char *place = slurm_survey_find(survey->queue, graph_job_name(survey->sweep->graph, job, &arena));
    arena_release(&arena);
    return place;
}

static enum job_group group_of(const struct survey *survey, uint32_t job)
{
    static const enum job_group of_state[] = {
        [JOB_WAITING] = IS_WAITING, [JOB_FRESH] = IS_FRESH,     [JOB_RESTORE] = IS_RESTORABLE, [JOB_REREAD] = IS_REREAD,
        [JOB_RUN] = IS_STALE,       [JOB_SKIPPED] = IS_SKIPPED, [JOB_BLOCKED] = IS_BLOCKED};
    const struct plan *plan = survey->sweep->plan;
    if (place_in_queue(survey, job))
        return IS_SUBMITTED;
    enum job_group group = of_state[plan_state(plan, job)];
    return group == IS_STALE && !plan_has_record(plan, job) ? IS_NEW : group;
}

static void count_jobs(struct survey *survey)
{
    const struct plan *plan = survey->sweep->plan;
    const struct outcome *outcomes = plan_outcomes(plan);
    for (uint32_t job = 0; job < survey->sweep->graph->jobs.len; job++) {
        if (!outcomes[job].selected)
            continue;
        survey->total++;
        survey->counts[group_of(survey, job)]++;
        if (outcomes[job].result)
            tally_add(&survey->tally, &outcomes[job]);
    }
}

static bool is_current(const struct survey *survey)
{
    return survey->counts[IS_FRESH] + survey->counts[IS_RESTORABLE] + survey->counts[IS_SKIPPED] == survey->total &&
           !search_view_more_follows(survey->sweep->plan);
}

/* The causes last until the next call. */
static bool explain(struct survey *survey, uint32_t job, struct strings *causes, struct error *error)
{
    struct plan *plan = survey->sweep->plan;
    enum job_group group = group_of(survey, job);
    const char *reason = plan_outcomes(plan)[job].reason;
    arena_reset(&survey->scratch);
    *causes = (struct strings){0};
    if (group == IS_SUBMITTED)
        VEC_ADD(&survey->scratch, causes, place_in_queue(survey, job));
    else if (group == IS_BLOCKED && reason)
        VEC_ADD(&survey->scratch, causes, reason);
    else if (groups[group].heading)
        return plan_explain(plan, job, &survey->scratch, causes, error);
    return true;
}

static void print_counts(const struct survey *survey)
{
    struct console *console = survey->sweep->console;
    const char *separator = ": ";
    console_print(console, "%zu job%s", survey->total, plural(survey->total));
    for (enum job_group group = 0; group < GROUP_COUNT; group++) {
        if (survey->counts[group]) {
            console_print(console, "%s%zu %s", separator, survey->counts[group], groups[group].phrase);
            separator = ", ";
        }
    }
    console_print(console, survey->tally.len ? "\nCurrent results: " : "");
    tally_print(&survey->tally, &console->out, &console->pending);
    console_print(console, "\n");
}

/* As a run that goes on now has it, or else whether the next would start it. NULL for neither, and for other jobs. */
static const char *service_state(struct survey *survey, uint32_t job)
{
    const struct sweep *sweep = survey->sweep;
    if (!graph_target(sweep->graph, job)->serves)
        return NULL;
    const char *state =
        service_state_in(graph_job_path(sweep->graph, job, sweep->recipe->output, &survey->scratch), &survey->scratch);
    return state || !plan_service_will_start(sweep->plan, job) ? state : "to start";
}

static void print_services(struct survey *survey)
{
    const struct sweep *sweep = survey->sweep;
    struct causes states = {0};
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++) {
        const char *state = service_state(survey, job);
        if (state)
            causes_add(&states, state, job);
    }
    if (states.jobs.len) {
        channel_add(&sweep->console->out, &sweep->console->pending, COLOR_BOLD, "Services:");
        buf_putc(&sweep->console->pending, '\n');
        causes_print(&states, sweep->graph, sweep->console->verbose, &sweep->console->pending);
    }
    causes_release(&states);
}

static bool print_text(struct survey *survey, struct error *error)
{
    const struct sweep *sweep = survey->sweep;
    struct console *console = sweep->console;
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++) {
        struct strings causes = {0};
        if (plan_outcomes(sweep->plan)[job].selected && !explain(survey, job, &causes, error))
            return false;
        VEC_EACH (cause, &causes)
            causes_add(&survey->causes[group_of(survey, job)], *cause, job);
    }
    print_counts(survey);
    if (search_view_more_follows(sweep->plan))
        console_print(console, "That is the search up to its next round; more cells will follow.\n");
    for (enum job_group group = 0; group < GROUP_COUNT; group++) {
        if (!survey->causes[group].jobs.len)
            continue;
        console_print_line(console, COLOR_BOLD, groups[group].heading);
        causes_print(&survey->causes[group], sweep->graph, console->verbose, &console->pending);
    }
    print_services(survey);
    if (survey->counts[IS_STALE] || survey->counts[IS_REREAD])
        console_note(console, "'%s --stale' shows the stale results", sweep_advice(sweep, "report"));
    return true;
}

static bool print_json_job(struct survey *survey, uint32_t job, struct error *error)
{
    const struct sweep *sweep = survey->sweep;
    const struct outcome *outcome = &plan_outcomes(sweep->plan)[job];
    struct strings causes;
    if (!explain(survey, job, &causes, error))
        return false;
    const struct field fields[] = {
        {"job", value_text(graph_job_name(sweep->graph, job, &survey->scratch))},
        {"cell", value_text(graph_cell(sweep->graph, job)->name)},
        {"target", value_text(graph_target(sweep->graph, job)->name)},
        {"rep", value_int(sweep->graph->jobs.items[job].rep)},
        {"state", value_text(groups[group_of(survey, job)].name)},
        {"status", value_text(outcome->status)},
        {"reason", value_text(outcome->reason)},
        {"causes", value_from_strings(&survey->scratch, &causes)},
        {"service", value_text(service_state(survey, job))},
    };
    json_write(&sweep->console->pending, value_map(fields, COUNT_OF(fields) - !graph_target(sweep->graph, job)->serves),
               JSON_LINE);
    return true;
}

/* A job to a line, written as they come, since there may be millions. */
static bool print_json(struct survey *survey, struct error *error)
{
    struct console *console = survey->sweep->console;
    console_print(console, "{\"current\": %s, \"counts\": {", is_current(survey) ? "true" : "false");
    for (enum job_group group = 0; group < GROUP_COUNT; group++)
        console_print(console, "%s\"%s\": %zu", group ? ", " : "", groups[group].name, survey->counts[group]);
    console_print(console, "}, \"jobs\": [");
    const char *separator = "";
    for (uint32_t job = 0; job < survey->sweep->graph->jobs.len; job++) {
        if (!plan_outcomes(survey->sweep->plan)[job].selected)
            continue;
        console_print(console, "%s\n", separator);
        separator = ",";
        if (!print_json_job(survey, job, error))
            return false;
    }
    console_print(console, "\n]}\n");
    return true;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    if (!sweep_prepare(&sweep, arena, console, arguments, &error) || !sweep_open(&sweep, arena, STORE_READ, &error))
        return console_fail(console, &error);
    sweep.looks_ahead = true;
    struct survey survey = {.sweep = &sweep, .queue = slurm_survey(sweep.store, arena, &error)};
    if (!survey.queue || !sweep_plan(&sweep, &error) || !plan_survey(sweep.plan, &error))
        return console_fail(console, &error);
    if (survey.queue->trouble)
        console_warn(console, "Slurm's queue cannot be seen: %s", survey.queue->trouble);
    count_jobs(&survey);
    bool ok = (arguments_has(arguments, OPTION_JSON) ? print_json : print_text)(&survey, &error);
    for (enum job_group group = 0; group < GROUP_COUNT; group++)
        causes_release(&survey.causes[group]);
    tally_release(&survey.tally);
    arena_release(&survey.scratch);
    if (!ok)
        return console_fail(console, &error);
    return is_current(&survey) ? EXIT_OK : EXIT_FAILED;
}

const struct subcommand cmd_status = {
    .name = "status",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "say what is stale, and why",
    .details = "Counts the jobs by their state, and names the file, argument, variable or stamp that made each stale "
               "one stale. Changes nothing. Exits with 1 if a run has work to do.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(WHERE) | OPTION_BIT(JSON),
    .perform = perform,
};
