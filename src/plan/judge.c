#include "plan/judge.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/in_tree.h"
#include "plan/keys.h"
#include "plan/observed.h"
#include "store/index.h"
#include "store/notes.h"
#include "store/written.h"
#include "worker/spec.h"

#include <errno.h>

static void judge_learn(const struct plan *plan, const char *folder, const struct record *record, struct arena *arena,
                        struct index_entry *entry)
{
    index_entry_from_record(plan->store->files, arena, folder, record, entry);
    index_entry_take_stats(plan->store->files, entry);
    index_put(plan->store->index, folder, entry);
}

bool judge_load(const struct plan *plan, const char *folder, struct arena *arena, struct index_entry *entry,
                bool *found, struct error *error)
{
    *found = index_get(plan->store->index, folder, arena, entry) && index_entry_stats_hold(plan->store->files, entry);
    if (*found)
        return true;
    struct record record;
    enum record_state state = record_load(arena, store_path(plan->store, arena, folder), &record, error);
    *found = state == RECORD_WHOLE;
    if (*found)
        judge_learn(plan, folder, &record, arena, entry);
    return state != RECORD_REFUSED;
}

/* The hash that a name from a depfile has now; zero if it is absent. */
static bool judge_dependency(struct plan *plan, const struct strings *ignore, uint32_t id, struct arena *arena,
                             struct hash *hash, struct error *error)
{
    struct files *files = plan->store->files;
    const char *name = files_name(files, id);
    *hash = (struct hash){{0}};
    if (text_ends(name, "/")) {
        const struct input_set *set =
            input_sets_get(plan->input_sets, paths_absolute(&files->paths, arena, name), ignore, error);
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
    return ignore->len > 1 && glob_any_covers(ignore, paths_absolute(&files->paths, arena, files_name(files, id)));
}

static bool judge_file(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                       const struct index_file *file, struct arena *arena, enum cause_kind *kind, struct error *error)
{
    static const enum cause_kind kinds[] = {
        [ROLE_MADE] = CAUSE_MADE,      [ROLE_OUTSIDE] = CAUSE_MADE,    [ROLE_DEPFILE] = CAUSE_DEPFILE,
        [ROLE_READ] = CAUSE_READ_FILE, [ROLE_SPOILED] = CAUSE_SPOILED, [ROLE_RECORD] = CAUSE_NONE,
        [ROLE_WRITTEN] = CAUSE_CLASH,  [ROLE_TREE] = CAUSE_MADE,       [ROLE_OWN] = CAUSE_NONE,
    };
    const struct strings *ignore = &resolved->ignore;
    bool holds = false, is_input = file->role == ROLE_DEPFILE || file->role == ROLE_READ;
    struct hash now;
    if (file->role == ROLE_MADE) {
        if (!files_has_hash(plan->store->files, file->id, file->hash, &holds, error))
            return false;
    } else if (file->role == ROLE_TREE) {
        holds = files_look(plan->store->files, file->id)->kind == FILE_FOLDER;
    } else if (file->role == ROLE_WRITTEN) {
        holds = !file_exists(paths_absolute(&plan->store->paths, arena, written_void_name(arena, entry->result.id))) &&
                !writers_clashed_on(plan->observed->writers, file->id, entry->observation.began);
        /* The job that it clashed with may be settled. */
        plan->observed->needs_recheck |= !holds;
    } else if (file->role == ROLE_SPOILED || file->role == ROLE_DEPFILE) {
        holds = is_ignored(plan, ignore, file->id, arena);
    }
    if (!holds && is_input && in_tree_judge(plan, resolved->scope->job, file->id, file->hash, kind))
        return true;
    if (!holds && (is_input || file->role == ROLE_OUTSIDE)) {
        if (!judge_dependency(plan, ignore, file->id, arena, &now, error))
            return false;
        holds = hash_equal(now, file->hash);
    }
    *kind = holds ? CAUSE_NONE : kinds[file->role];
    return true;
}

static bool is_made(const struct index_file *file)
{
    return file->role == ROLE_MADE || file->role == ROLE_OUTSIDE || file->role == ROLE_TREE;
}

static bool judge_some(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry, bool made,
                       struct arena *arena, struct cause *cause, struct error *error)
{
    for (size_t i = 0; i < entry->files.len && cause->kind == CAUSE_NONE; i++) {
        const struct index_file *file = &entry->files.items[i];
        if (is_made(file) == made && !judge_file(plan, resolved, entry, file, arena, &cause->kind, error))
            return false;
        cause->file = cause->kind == CAUSE_NONE ? NO_ID : file->id;
    }
    return true;
}

bool judge_files(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry, bool made_only,
                 struct arena *arena, struct cause *cause, struct error *error)
{
    *cause = (struct cause){CAUSE_NONE, NO_ID};
    return (made_only || judge_some(plan, resolved, entry, false, arena, cause, error)) &&
           judge_some(plan, resolved, entry, true, arena, cause, error);
}

static bool limit_has_changed(const struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                              struct arena *arena)
{
    if (text_equal(entry->ended_by, ENDED_BY_SERVICE) || text_equal(entry->ended_by, ENDED_BY_EXIT))
        return false;
    if (text_equal(entry->ended_by, "rule")) {
        const struct rules *read = graph_target(plan->graph, resolved->scope->job)->read;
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
    return !text_equal(entry->ended_limit, spec_limit_text(arena, seconds, resolved->serve.ready_text));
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
static enum cause_kind cause_to_repeat(const struct plan *plan, uint32_t job, const struct index_entry *entry,
                                       bool is_read)
{
    if (plan->strictness != STRICT_RUN || !plan->jobs[job].picked)
        return CAUSE_NONE;
    if (graph_target(plan->graph, job)->serves && !entry->result.reason)
        return CAUSE_NONE;
    if (plan->jobs[job].puts_back)
        return CAUSE_PUT_BACK;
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

/* A result from before units were converted has only bare numbers, which no unit changes; unless it failed for a unit.
 */
static bool is_read_as_now(const struct rules *rules, const struct resolved *resolved, const struct index_entry *entry)
{
    const char *reason = entry->result.reason;
    return hash_equal(entry->read_key, record_reading(resolved->read_key, rules->units)) ||
           (hash_equal(entry->read_key, resolved->read_key) && !(reason && text_ends(reason, "' is not a number")));
}

/* The entry of an earlier result, with the files that it would have if it were back in its place. */
static struct index_entry as_restored(struct plan *plan, const struct index_entry *entry, const char *job,
                                      const char *folder, struct arena *arena)
{
    struct files *files = plan->store->files;
    struct index_entry moved = *entry;
    moved.files.items = arena_copy(arena, entry->files.items, entry->files.len * sizeof *entry->files.items);
    VEC_EACH (file, &moved.files) {
        const char *name = path_below(path_join(arena, "@", folder), files_name(files, file->id));
        if (file->role == ROLE_MADE && name)
            file->id = files_id_of_path(files, arena, archive_locate(plan->store, arena, job, folder, name));
    }
    return moved;
}

/* Nobody has seen the large inputs since the job ended, so any write to them may have been made while it ran. */
static void judge_unchecked(struct plan *plan, const struct resolved *resolved, struct file_stat before,
                            struct arena *arena, struct cause *cause)
{
    bool same = resolve_large_inputs(resolved).body == before.body;
    VEC_EACH (set, &resolved->sets) {
        if ((*set)->large && (*set)->written > before.changed)
            *cause = (struct cause){CAUSE_SPOILED, (*set)->last_written};
        else if (!same && cause->kind == CAUSE_NONE)
            *cause = (struct cause){CAUSE_SPOILED, files_id_of_path(plan->store->files, arena, (*set)->pattern)};
    }
}

bool judge_entry(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                 const char *folder, struct arena *arena, struct cause *cause, struct error *error)
{
    uint32_t job = resolved->scope->job;
    bool is_read = is_read_as_now(graph_target(plan->graph, job)->read, resolved, entry);
    *cause = (struct cause){hash_equal(entry->run_key, resolved->run_key) ? CAUSE_NONE : CAUSE_RUN_KEY, NO_ID};
    if (entry->unchecked.changed)
        judge_unchecked(plan, resolved, entry->unchecked, arena, cause);
    if (!judge_some(plan, resolved, entry, false, arena, cause, error))
        return false;
    if (cause->kind == CAUSE_NONE)
        observed_judge(plan, resolved, entry, false, arena, cause);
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
    if (text_equal(folder, resolved->scope->name))
        return judge_some(plan, resolved, entry, true, arena, cause, error);
    struct index_entry restored = as_restored(plan, entry, resolved->scope->name, folder, arena);
    return judge_some(plan, resolved, &restored, true, arena, cause, error);
}

bool plan_take_record(struct plan *plan, struct member *member, const struct record *record, struct arena *arena,
                      struct cause *cause, struct error *error)
{
    struct job_plan *job = &plan->jobs[member->job];
    *cause = (struct cause){CAUSE_NONE, NO_ID};
    if (member->state == JOB_REREAD)
        files_expire_output(plan->store->files);
    else
        files_expire(plan->store->files);
    struct observation before = member->entry.observation;
    judge_learn(plan, member->resolved.scope->name, record, arena, &member->entry);
    if (member->state == JOB_REREAD) {
        job->must_run = true;
        return true;
    }
    job->cell_deleted = false;
    job->has_record = job->has_run = true;
    plan->targets[plan->graph->jobs.items[member->job].target].is_seen_whole = record->result.observed == OBSERVED_ALL;
    observed_enter(plan, member->job, &member->entry, true);
    if (member->has_entry)
        observed_compare(plan, &before, &member->entry, arena);
    if (!judge_files(plan, &member->resolved, &member->entry, false, arena, cause, error))
        return false;
    if (cause->kind == CAUSE_NONE)
        observed_judge(plan, &member->resolved, &member->entry, true, arena, cause);
    return true;
}

static bool renew_depfile(struct plan *plan, const struct resolved *resolved, struct arena *arena,
                          struct record *record, struct error *error)
{
    struct file_hashes present = {0};
    VEC_EACH (before, &record->depfile) {
        struct file_hash file = *before;
        if (!judge_dependency(plan, &resolved->ignore, files_id(plan->store->files, file.name), arena, &file.hash,
                              error))
            return false;
        in_tree_hash(plan, resolved->scope->job, files_id(plan->store->files, file.name), &file.hash);
        if (!hash_is_zero(file.hash))
            VEC_ADD(arena, &present, file);
    }
    record->depfile = present;
    return true;
}

uint64_t judge_accepted_note(const struct tree *tree)
{
    return hash_short(&tree->set.sum, sizeof tree->set.sum);
}

/* A target without a command costs nothing to make again, and its values would not match its files. */
bool plan_as_accepted(struct plan *plan, const struct member *member, struct arena *arena, bool *acceptable,
                      struct record *now, struct record *accepted, struct fact_lists *facts, struct error *error)
{
    const struct resolved *resolved = &member->resolved;
    enum cause_kind kind = member->cause.kind;
    *acceptable = false;
    if (kind < CAUSE_RUN_KEY || kind > CAUSE_NOT_AS_MADE || !member->entry.result.ran)
        return true;
    struct cause made;
    enum record_state state = record_load(arena, resolved->scope->paths.dir, now, error);
    if (state == RECORD_REFUSED || !judge_files(plan, resolved, &member->entry, true, arena, &made, error))
        return false;
    if (state != RECORD_WHOLE || made.kind != CAUSE_NONE || !hash_equal(now->command_key, resolved->command_hash))
        return true;
    if (!observed_renew(plan, resolved, &now->observation, arena, facts))
        return true;
    *acceptable = true;
    *accepted = *now;
    accepted->run_key = resolved->run_key;
    accepted->parts = keys_parts(plan, arena, resolved);
    accepted->spoiled.len = 0;
    accepted->unchecked = (struct file_stat){0};
    accepted->accepted = arena_strdup(arena, clock_format_moment(clock_wall()).text);
    accepted->result.id = record_new_id();
    if (resolved->tree && !hash_equal(now->tree, resolved->tree->set.sum))
        notes_add(plan->store->notes, judge_accepted_note(resolved->tree));
    return renew_depfile(plan, resolved, arena, accepted, error);
}
