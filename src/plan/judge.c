#include "plan/judge.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "worker/spec.h"
#include "store/index.h"

#include <errno.h>

void judge_learn(struct plan *plan, const char *folder, const struct record *record, struct arena *arena,
                 struct entry *entry)
{
    entry_from_record(plan->store->files, arena, folder, record, entry);
    entry_take_marks(plan->store->files, entry);
    index_put(plan->store->index, folder, entry);
}

bool judge_load(struct plan *plan, const char *folder, struct arena *arena, struct entry *entry, bool *found,
                struct error *error)
{
    *found = index_get(plan->store->index, folder, arena, entry) && entry_marks_hold(plan->store->files, entry);
    if (*found)
        return true;
    struct record record;
    enum record_state state = record_load(arena, store_path(plan->store, arena, folder), &record, error);
    *found = state == RECORD_WHOLE;
    if (*found)
        judge_learn(plan, folder, &record, arena, entry);
    return state != RECORD_REFUSED;
}

bool judge_dependency(struct plan *plan, const struct strings *ignore, uint32_t id, struct arena *arena,
                      struct hash *hash, struct error *error)
{
    struct files *files = plan->store->files;
    const char *name = files_name(files, id);
    *hash = (struct hash){{0}};
    if (text_ends(name, "/")) {
        const struct input_set *set =
            input_sets_get(plan->input_sets, places_path(&files->places, arena, name), ignore, error);
        *hash = set ? set->sum : *hash;
        return true;
    }
    return !file_is_regular(files_observe(files, id)) || files_hash(files, id, hash, error) ||
           error->number == ENOENT || error->number == EACCES;
}

/* The first of `ignore` is the job's folder, and an entry has no input in there. */
static bool is_ignored(const struct plan *plan, const struct strings *ignore, uint32_t id, struct arena *arena)
{
    const struct files *files = plan->store->files;
    return ignore->len > 1 && glob_any_covers(ignore, places_path(&files->places, arena, files_name(files, id)));
}

static bool judge_file(struct plan *plan, const struct strings *ignore, const struct entry_file *file,
                       struct arena *arena, enum cause_kind *kind, struct error *error)
{
    static const enum cause_kind kinds[] = {
        [ROLE_MADE] = CAUSE_MADE,      [ROLE_OUTSIDE] = CAUSE_MADE,    [ROLE_DEPFILE] = CAUSE_DEPFILE,
        [ROLE_READ] = CAUSE_READ_FILE, [ROLE_SPOILED] = CAUSE_SPOILED, [ROLE_RECORD] = CAUSE_NONE,
    };
    bool holds = false;
    struct hash now;
    if (file->role == ROLE_MADE) {
        if (!files_has_hash(plan->store->files, file->id, file->hash, &holds, error))
            return false;
    } else if (file->role == ROLE_SPOILED || file->role == ROLE_DEPFILE) {
        holds = is_ignored(plan, ignore, file->id, arena);
    }
    if (!holds && (file->role == ROLE_OUTSIDE || file->role == ROLE_DEPFILE || file->role == ROLE_READ)) {
        if (!judge_dependency(plan, ignore, file->id, arena, &now, error))
            return false;
        holds = hash_equal(now, file->hash);
    }
    *kind = holds ? CAUSE_NONE : kinds[file->role];
    return true;
}

static bool is_made(const struct entry_file *file)
{
    return file->role == ROLE_MADE || file->role == ROLE_OUTSIDE;
}

static bool judge_some(struct plan *plan, const struct strings *ignore, const struct entry *entry, bool made,
                       struct arena *arena, struct cause *cause, struct error *error)
{
    for (size_t i = 0; i < entry->files.len && cause->kind == CAUSE_NONE; i++) {
        const struct entry_file *file = &entry->files.items[i];
        if (is_made(file) == made && !judge_file(plan, ignore, file, arena, &cause->kind, error))
            return false;
        cause->file = cause->kind == CAUSE_NONE ? NO_ID : file->id;
    }
    return true;
}

bool judge_files(struct plan *plan, const struct strings *ignore, const struct entry *entry, bool made_only,
                 struct arena *arena, struct cause *cause, struct error *error)
{
    *cause = (struct cause){CAUSE_NONE, NO_ID};
    return (made_only || judge_some(plan, ignore, entry, false, arena, cause, error)) &&
           judge_some(plan, ignore, entry, true, arena, cause, error);
}

static bool limit_has_changed(const struct plan *plan, const struct resolved *resolved, const struct entry *entry,
                              struct arena *arena)
{
    if (text_equal(entry->ended_by, "rule")) {
        const struct read_plan *read = graph_target(plan->graph, resolved->scope->job)->read;
        const char *rule = entry->ended_limit[0] == '\n' ? NULL : entry->result.status;
        return !text_equal(entry->ended_limit, spec_kill_text(arena, read, rule));
    }
    struct limits limits;
    struct error ignored;
    struct value options;
    if (text_equal(entry->ended_by, "slurm"))
        return !expand_slurm(resolved->scope, arena, &options, &ignored) ||
               !text_equal(entry->ended_limit, expand_slurm_time(options));
    if (!expand_limits(resolved->scope, arena, &limits, &ignored))
        return true;
    double seconds = text_equal(entry->ended_by, "stall") ? limits.stall : limits.timeout;
    return !text_equal(entry->ended_limit, spec_limit_text(arena, seconds));
}

static bool is_retried(const struct selection *selection, const struct result *result)
{
    if (!selection->retry_failed || !result->reason)
        return false;
    return selection->retry_statuses.len ? strings_contain(&selection->retry_statuses, result->status)
                                         : !result->expected;
}

/* What makes a run repeat a job whose inputs have not changed. The result's own status counts only once it is read with
 * today's rules. */
static enum cause_kind cause_to_repeat(const struct plan *plan, uint32_t job, const struct entry *entry, bool is_read)
{
    if (plan->strictness != STRICT_RUN || !plan->outcomes[job].selected)
        return CAUSE_NONE;
    if (plan->jobs[job].forced)
        return CAUSE_FORCED;
    if (graph_target(plan->graph, job)->always)
        return CAUSE_ALWAYS;
    if (entry->depfile_missing)
        return CAUSE_NO_DEPFILE;
    if (is_read && entry->result.transient)
        return CAUSE_TRANSIENT;
    return is_read && is_retried(&plan->selection, &entry->result) ? CAUSE_RETRY : CAUSE_NONE;
}

static void judge_log(struct plan *plan, uint32_t job, const char *folder, struct arena *arena, struct cause *cause)
{
    if (!plan->targets[plan->graph->jobs.items[job].target].log_is_named ||
        !graph_target(plan->graph, job)->has_command)
        return;
    uint32_t id = files_id(plan->store->files, arena_printf(arena, "@/%s/" JOB_LOG, folder));
    if (files_look(plan->store->files, id)->kind == FILE_ABSENT)
        *cause = (struct cause){CAUSE_MADE, id};
}

bool judge_entry(struct plan *plan, const struct resolved *resolved, const struct entry *entry, const char *folder,
                 struct arena *arena, struct cause *cause, struct error *error)
{
    uint32_t job = resolved->scope->job;
    bool is_read = hash_equal(entry->read_key, resolved->read_key);
    *cause = (struct cause){hash_equal(entry->run_key, resolved->run_key) ? CAUSE_NONE : CAUSE_RUN_KEY, NO_ID};
    if (!judge_some(plan, &resolved->ignore, entry, false, arena, cause, error))
        return false;
    if (cause->kind == CAUSE_NONE && entry->ended_by && limit_has_changed(plan, resolved, entry, arena))
        cause->kind = CAUSE_LIMIT;
    if (cause->kind == CAUSE_NONE)
        cause->kind = cause_to_repeat(plan, job, entry, is_read);
    if (cause->kind == CAUSE_NONE)
        judge_log(plan, job, folder, arena, cause);
    if (cause->kind != CAUSE_NONE)
        return true;
    /* New `outputs` may no longer need a file that has gone, so with a new read key the worker looks at those. */
    if (!is_read)
        cause->kind = plan->jobs[job].must_run || !entry->result.ran ? CAUSE_UNREADABLE : CAUSE_READ_KEY;
    return judge_some(plan, &resolved->ignore, entry, true, arena, cause, error);
}
