#include "plan/in_tree.h"

#include "files/inputs.h"
#include "plan/judge.h"
#include "plan/needs.h"
#include "plan/notices.h"

static const struct write *write_for(struct plan *plan, uint32_t reader, uint32_t file)
{
    const struct write *write;
    bool as_made = graph_target(plan->graph, reader)->observe &&
                   writers_role(plan->observed->writers, reader, file, &write) == READ_AS_MADE;
    return as_made ? write : NULL;
}

bool in_tree_as_made(struct plan *plan, struct resolved *resolved, uint32_t file, struct arena *arena,
                     struct hash *hash)
{
    const struct write *write = write_for(plan, resolved->scope->job, file);
    if (!write)
        return false;
    *hash = write_key_hash(write);
    VEC_ADD(arena, &resolved->as_made, {file, *hash, write_clashed(plan->observed->writers, write)});
    return true;
}

void in_tree_hash(struct plan *plan, uint32_t reader, uint32_t file, struct hash *hash)
{
    const struct write *write = write_for(plan, reader, file);
    if (write)
        *hash = write->hash;
}

bool in_tree_judge(struct plan *plan, uint32_t reader, uint32_t file, struct hash hash, enum cause_kind *kind)
{
    const struct write *write = write_for(plan, reader, file);
    if (!write)
        return false;
    enum cause_kind cause = observed_cause_as_made(plan->observed->writers, write, hash);
    /* It is the reader's own version if the reader wrote the file too. */
    if (cause != CAUSE_NONE)
        observed_enter_all(plan);
    if (cause != CAUSE_NONE && writers_wrote(plan->observed->writers, reader, file))
        return false;
    *kind = cause;
    return true;
}

struct input_set *in_tree_input_set(struct plan *plan, struct resolved *resolved, struct input_set *set,
                                    struct arena *arena)
{
    const struct files *files = plan->store->files;
    if (!writers_needed(plan->observed->writers, resolved->scope->job).len)
        return set;
    struct input_set *copy = set;
    VEC_EACH (id, &set->files) {
        struct hash made, on_disk = files->states.items[*id].hash, undo = {{0}}, one = {{0}};
        if (!in_tree_as_made(plan, resolved, *id, arena, &made) || hash_equal(made, on_disk))
            continue;
        copy = copy == set ? arena_copy(arena, set, sizeof *set) : copy;
        /* The sum is a number: adding the complement and one takes a part away. */
        inputs_add(&undo, files_name(files, *id), on_disk);
        for (size_t i = 0; i < sizeof undo.bytes; i++)
            undo.bytes[i] ^= 0xff;
        one.bytes[sizeof one.bytes - 1] = 1;
        inputs_add_sum(&copy->sum, undo);
        inputs_add_sum(&copy->sum, one);
        inputs_add(&copy->sum, files_name(files, *id), made);
    }
    return copy;
}

static bool is_in_place(struct plan *plan, const struct write *write)
{
    struct error ignored;
    bool same = false;
    return files_has_hash(plan->store->files, write->file, write->hash, &same, &ignored) && same &&
           !write_clashed(plan->observed->writers, write);
}

static bool is_overwritten(struct plan *plan, const struct write *write)
{
    return write->whole && !writers_is_sole(plan->observed->writers, write, true) && !is_in_place(plan, write);
}

void in_tree_check_load(struct plan *plan, uint32_t reader, uint32_t file)
{
    const struct write *write;
    if (writers_role(plan->observed->writers, reader, file, &write) != READ_AS_MADE || is_in_place(plan, write))
        return;
    observed_enter_all(plan);
    if (writers_role(plan->observed->writers, reader, file, &write) == READ_AS_MADE && is_overwritten(plan, write))
        notice_other_build(plan, reader, write, "loads what is on disk");
}

static bool ignores(const struct plan *plan, const struct member *member, uint32_t file)
{
    struct arena arena = {0};
    bool ignored = resolve_ignores(plan, &member->resolved, files_name(plan->store->files, file), &arena);
    arena_release(&arena);
    return ignored;
}

static bool names_folder_of(struct plan *plan, const struct member *member, uint32_t job, struct arena *arena)
{
    const char *dir = store_path(plan->store, arena, graph_job_name(plan->graph, job, arena));
    VEC_EACH (word, &member->resolved.command.argv)
        if (strstr(*word, dir))
            return true;
    return false;
}

/* Nothing says whether it reads the file, which may be a log, so the build does not run again for it. A job
 * that is given the build's folder takes its files from there. */
static void check_unobserved(struct plan *plan, const struct member *member, uint32_t job)
{
    struct arena arena = {0};
    size_t count;
    for (const struct write *write = writers_of_job(plan->observed->writers, job, &count); count--; write++)
        if (is_overwritten(plan, write) && !names_folder_of(plan, member, job, &arena) &&
            !ignores(plan, member, write->file))
            notice_other_build(plan, member->job, write, "is not observed");
    arena_release(&arena);
}

static bool is_named(const struct resolved *resolved, uint32_t file)
{
    VEC_EACH (named, &resolved->as_made)
        if (named->id == file)
            return true;
    return false;
}

/* Later jobs need it, and it leaves them neither a file nor a value, so what it does for them is elsewhere. */
static bool is_build(const struct plan *plan, uint32_t job, const struct index_entry *entry)
{
    const struct target *target = graph_target(plan->graph, job);
    const struct target_plan *use = &plan->targets[plan->graph->jobs.items[job].target];
    VEC_EACH (file, &entry->files)
        if (file->role == ROLE_MADE || file->role == ROLE_OUTSIDE || file->role == ROLE_TREE)
            return false;
    return use->prepares && !use->log_is_named && entry->result.ran && !entry->result.reason && !target->serves &&
           !target->read->values.len && !target->read->rows;
}

bool in_tree_allows_restoring(const struct plan *plan, const struct member *member, const struct index_entry *kept)
{
    bool is_last_run = member->has_entry && member->entry.result.started == kept->result.started;
    return kept->result.observed == OBSERVED_ALL || is_last_run || !is_build(plan, member->job, kept);
}

static bool has_built(struct plan *plan, uint32_t job, struct arena *arena)
{
    struct index_entry entry;
    struct error ignored;
    bool found = false;
    return judge_load(plan, graph_job_name(plan->graph, job, arena), arena, &entry, &found, &ignored) && found &&
           is_build(plan, job, &entry);
}

/* A static program, `load()` or a rule of `extract` reads a build's files unseen. One that other jobs write too is left
 * out: that may be a log, for which the builds would take turns without end. There may be thousands, so they are looked
 * at again only when a build has run. */
static const struct write *find_replaced(struct plan *plan, const struct member *member, uint32_t job)
{
    struct observed *observed = plan->observed;
    const uint32_t key[] = {job, observed->builds_ended};
    if (plan->jobs[job].has_run || map_find(&observed->in_place, (const char *)key, sizeof key) != NO_ID)
        return NULL;
    struct arena arena = {0};
    size_t count = 0;
    const struct write *found = NULL, *write = NULL;
    if (has_built(plan, job, &arena))
        write = writers_of_job(observed->writers, job, &count);
    for (; !found && count--; write++)
        if (write->whole && writers_is_sole(observed->writers, write, true) && !is_in_place(plan, write) &&
            !ignores(plan, member, write->file))
            found = write;
    if (!found)
        map_intern(&observed->in_place, plan->arena, (const char *)key, sizeof key);
    arena_release(&arena);
    return found;
}

/* The job that the member needs, if another cell's has since made the file anew; else NO_ID. */
static uint32_t displaced_job(struct plan *plan, const struct member *member, uint32_t file)
{
    uint32_t job = writers_displaced(plan->observed->writers, member->job, file, plan->outcomes);
    return job == NO_ID || ignores(plan, member, file) ? NO_ID : job;
}

/* For a write that nothing can put back. */
static void warn_if_shared(struct plan *plan, const struct member *member, const struct write *write)
{
    struct writers *writers = plan->observed->writers;
    if (write->whole || writers_is_sole(writers, write, false))
        return;
    notice_shared_link(plan, write);
    if (write->temporary && displaced_job(plan, member, write->file) != NO_ID)
        notice_other_build(plan, member->job, write, "is not seen to read what lies there");
    if (write->updated && observed_is_read(plan, member->job, write->file) &&
        writers_have_rival(writers, member->job, write->file) && !ignores(plan, member, write->file))
        notice_scratch(plan, member->job, write->file);
}

static const struct write *find_known(struct plan *plan, const struct member *member, uint32_t job)
{
    struct writers *writers = plan->observed->writers;
    size_t count;
    for (const struct write *write = writers_of_job(writers, job, &count); count--; write++) {
        warn_if_shared(plan, member, write);
        /* A file that the reader changes is never in place once it has run, so the order of the runs decides. */
        if (observed_is_updated(plan, member->job, write->file) && displaced_job(plan, member, write->file) == job)
            return write;
        const struct write *own = writers_taken_over(writers, write, member->job);
        bool known = is_named(&member->resolved, write->file) ||
                     (observed_is_read(plan, member->job, write->file) && !(own && is_in_place(plan, own)));
        if (known && write_for(plan, member->job, write->file) == write && !is_in_place(plan, write))
            return write;
    }
    return NULL;
}

/* Among the files that no hash vouches for: the needed job did not write them, or they are too large. */
static bool find_displaced(struct plan *plan, const struct member *member, struct owed *owed)
{
    struct arena arena = {0};
    struct ids files = resolve_list_files(plan, &member->resolved, member->has_entry ? &member->entry : NULL, &arena);
    VEC_EACH (misread, &plan->targets[plan->graph->jobs.items[member->job].target].misread)
        VEC_ADD(&arena, &files, *misread);
    *owed = (struct owed){.writer = NO_ID};
    for (size_t i = 0; i < files.len && owed->writer == NO_ID; i++)
        if (!write_for(plan, member->job, files.items[i]))
            *owed = (struct owed){.writer = displaced_job(plan, member, files.items[i]), .file = files.items[i]};
    arena_release(&arena);
    return owed->writer != NO_ID;
}

bool plan_find_owed(struct plan *plan, const struct member *member, struct owed *owed)
{
    struct writers *writers = plan->observed->writers;
    if (member->state != JOB_RUN ||
        !(writers_needed(writers, member->job).len || writers_may_displace(writers, member->job)))
        return false;
    observed_enter_all(plan);
    struct ids needed = writers_needed(writers, member->job);
    VEC_EACH (job, &needed) {
        if (!graph_target(plan->graph, member->job)->observe)
            check_unobserved(plan, member, *job);
        const struct write *write = find_known(plan, member, *job);
        write = write ? write : find_replaced(plan, member, *job);
        if (write) {
            *owed = (struct owed){*job, write->file, write->whole && write_clashed(writers, write), write->left};
            return true;
        }
    }
    return graph_target(plan->graph, member->job)->observe && writers_may_displace(writers, member->job) &&
           find_displaced(plan, member, owed);
}

uint32_t plan_lost_writer(const struct plan *plan, const char *path, struct arena *arena)
{
    observed_enter_all(plan);
    const struct write *write =
        writers_lost(plan->observed->writers, files_id_of_path(plan->store->files, arena, path));
    return write ? write->job : NO_ID;
}

uint32_t plan_writer_for(struct plan *plan, uint32_t reader, uint32_t file)
{
    const struct write *write = write_for(plan, reader, file);
    return write ? write->job : NO_ID;
}

bool plan_needs_writes_of(struct plan *plan, uint32_t job, const struct target *target)
{
    struct ids writers = writers_needed(plan->observed->writers, job);
    VEC_EACH (writer, &writers)
        if (graph_target(plan->graph, *writer) == target)
            return true;
    return false;
}

bool plan_hands_on_writes(struct plan *plan, uint32_t job)
{
    size_t count;
    writers_of_job(plan->observed->writers, job, &count);
    return plan->targets[plan->graph->jobs.items[job].target].is_needed &&
           (count || writers_needed(plan->observed->writers, job).len);
}

void plan_put_back(struct plan *plan, uint32_t job)
{
    plan->jobs[job].puts_back = plan->observed->needs_recheck = true;
    needs_forget(plan);
}

static bool inputs_hold(struct cause cause)
{
    return !cause_is_stale(cause) || cause.kind >= CAUSE_LIMIT;
}

bool in_tree_describe(struct plan *plan, const struct member *member, struct arena *arena, struct observing_spec *spec,
                      struct error *error)
{
    spec->prepares =
        plan->targets[plan->graph->jobs.items[member->job].target].prepares && !member->resolved.scope->target->serves;
    if (!member->has_entry)
        return true;
    struct writers *writers = plan->observed->writers;
    size_t count;
    observed_enter(plan, member->job, &member->entry, true);
    const struct write *write = writers_of_job(writers, member->job, &count);
    for (; count--; write++)
        if (write->whole)
            VEC_ADD(arena, &spec->earlier_writes,
                    {FACT_WROTE, files_name(plan->store->files, write->file), "", write->earlier,
                     write_clashed(writers, write) ? (struct hash){{0}} : write->hash});
        else if (member->resolved.scope->target->serves)
            VEC_ADD(arena, &spec->earlier_writes, fact_of(FACT_CHANGED, files_name(plan->store->files, write->file)));
    spec->puts_back = member->cause.kind == CAUSE_PUT_BACK;
    if (spec->puts_back)
        spec->made_as = member->entry.made;
    if (!inputs_hold(member->cause))
        return true;
    struct record record;
    enum record_state state = record_load(arena, member->resolved.scope->paths.dir, &record, error);
    spec->keeps_basis = state == RECORD_WHOLE;
    if (spec->keeps_basis)
        spec->basis = record.observation.basis;
    return state != RECORD_REFUSED;
}
