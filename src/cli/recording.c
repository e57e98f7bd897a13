#include "cli/recording.h"

#include "base/clock.h"
#include "base/file.h"
#include "git/working_tree.h"
#include "history/sources.h"
#include "history/tables.h"
#include "run/signals.h"
#include "store/index.h"
#include "worker/host.h"

#include <stdio.h>

/* The plan's digest when the history was last brought up to date. */
#define HISTORY_MEMO "history"

struct recording {
    const struct sweep *sweep;
    const struct run_summary *summary;
    double started;
    const struct hash *recipe_hashes;
};

static struct history_run describe_run(const struct recording *recording, struct arena *arena)
{
    const struct sweep *sweep = recording->sweep;
    struct host host;
    host_name(&host);
    struct history_run run = {.started = recording->started,
                              .host = arena_strdup(arena, host.name),
                              .settings = settings_describe(arena, &sweep->settings, sweep->recipe),
                              .label = sweep->arguments->options[OPTION_LABEL],
                              .where = sweep->arguments->options[OPTION_WHERE],
                              .commit = recording->summary->commit,
                              .dirty = recording->summary->dirty,
                              .interrupted = signals_received() != 0,
                              .ran = (int64_t)recording->summary->ran};
    if (!run.commit)
        run.commit = git_commit_of(sweep->recipe->root, arena, &run.dirty);
    return run;
}

static bool write_run(const struct recording *recording, struct evaluation *evaluation, struct history *history,
                      struct arena *arena, struct error *error)
{
    struct history_run run = describe_run(recording, arena);
    struct history_runs last;
    if (!history_open(history, arena, recording->sweep->recipe, true, error) ||
        !history_list(history, 1, &last, error) || !history_write_cells(history, evaluation, &run, error))
        return false;
    if (!run.label && last.len && hash_equal(last.items[0].cells_stream, run.cells_stream))
        return true;
    index_set_memo(recording->sweep->store->index, REPORT_HISTORY_MEMO, hash_bytes(&run.started, sizeof run.started));
    return history_write_reports(history, evaluation, &run, error) &&
           history_write_sources(history, evaluation->plan, recording->recipe_hashes, &run, error) &&
           history_commit(history, &run, error);
}

static bool try_to_write(const struct recording *recording, struct evaluation *evaluation, bool *damaged,
                         struct error *error)
{
    struct arena arena = {0};
    struct history history;
    bool ok = write_run(recording, evaluation, &history, &arena, error);
    *damaged = history.damaged;
    arena_release(&arena);
    return ok;
}

/* What SQLite's own tools can still save of it stays within reach. */
static bool set_aside(const struct sweep *sweep, const char *path, struct error *error)
{
    const char *aside = arena_printf(sweep->arena, "%s.damaged-%.0f", path, clock_wall());
    if (rename(path, aside) != 0)
        return FAIL_SYSTEM(error, "cannot move the damaged history %s away", path);
    console_warn(sweep->console, "the history was damaged, and starts anew; the old one is %s",
                 console_path(sweep->arena, aside));
    return true;
}

static bool has_news(const struct recording *recording, const char *path, struct hash digest)
{
    const struct run_summary *summary = recording->summary;
    if (recording->sweep->arguments->options[OPTION_LABEL])
        return true;
    if (signals_received() && !summary->ran && !summary->restored && !summary->reread)
        return false;
    return !hash_equal(index_memo(recording->sweep->store->index, HISTORY_MEMO), digest) || !file_exists(path);
}

static void record(void *context, struct evaluation *evaluation)
{
    const struct recording *recording = context;
    const struct sweep *sweep = recording->sweep;
    const char *path = history_path(sweep->arena, sweep->recipe);
    struct hash digest = plan_digest(sweep->plan);
    struct error error;
    bool damaged;
    if (!has_news(recording, path, digest))
        return;
    if (try_to_write(recording, evaluation, &damaged, &error) ||
        (damaged && set_aside(sweep, path, &error) && try_to_write(recording, evaluation, &damaged, &error)))
        index_set_memo(sweep->store->index, HISTORY_MEMO, digest);
    else
        console_warn(sweep->console, "this run is not in the history: %s", error.message);
}

void recording_start(struct sweep *sweep, const struct run_summary *summary)
{
    struct recording *recording = ARENA_NEW(sweep->arena, struct recording);
    *recording = (struct recording){sweep, summary, clock_wall(), history_hash_recipe(sweep->arena, sweep->recipe)};
    sweep->after_reports = (struct report_hook){record, recording};
}
