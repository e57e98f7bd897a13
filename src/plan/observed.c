#include "plan/observed.h"

#include "base/text.h"
#include "plan/idle_builds.h"
#include "plan/judge.h"
#include "plan/notices.h"
#include "store/index.h"
#include "store/published.h"
#include "worker/host.h"

static void release(void *object)
{
    struct observed *observed = object;
    map_release(&observed->reads);
    map_release(&observed->updates);
    map_release(&observed->in_place);
    map_release(&observed->noticed);
}

struct observed *observed_new(struct plan *plan)
{
    struct observed *observed = ARENA_NEW(plan->arena, struct observed);
    struct host *host = ARENA_NEW(plan->arena, struct host);
    host_name(host);
    observed->host = host->name;
    observed->writers = writers_new(plan->arena, plan->graph, plan->store->files, plan->store->notes);
    observed->sets = fact_sets_new(plan->arena, plan->store->files, observed->writers);
    arena_defer(plan->arena, release, observed);
    return observed;
}

bool observed_add_key(const struct plan *plan, struct map *map, uint32_t target, const void *what, size_t len)
{
    const uint64_t key[] = {target, hash_short(what, len)};
    size_t known = map->keys.len;
    return map_intern(map, plan->arena, (const char *)key, sizeof key) == known;
}

static void enter_reads(const struct plan *plan, uint32_t target, const struct facts *facts)
{
    VEC_EACH (fact, facts) {
        bool updates = fact->kind == FACT_CHANGED && strstr(fact->subject, FACT_IN_PLACE);
        if (fact->kind != FACT_CONTENT && fact->kind != FACT_SPOILED && !updates)
            continue;
        uint32_t file = files_id(plan->store->files, fact->name);
        observed_add_key(plan, updates ? &plan->observed->updates : &plan->observed->reads, target, &file, sizeof file);
    }
}

static bool has_key(const struct plan *plan, const struct map *map, uint32_t job, uint32_t file)
{
    const uint64_t key[] = {plan->graph->jobs.items[job].target, hash_short(&file, sizeof file)};
    return map_find(map, (const char *)key, sizeof key) != NO_ID;
}

bool observed_is_read(const struct plan *plan, uint32_t job, uint32_t file)
{
    return has_key(plan, &plan->observed->reads, job, file);
}

bool observed_is_updated(const struct plan *plan, uint32_t job, uint32_t file)
{
    return has_key(plan, &plan->observed->updates, job, file);
}

void observed_enter(const struct plan *plan, uint32_t job, const struct index_entry *entry, bool is_new)
{
    struct observed *observed = plan->observed;
    const struct observation *observation = &entry->observation;
    uint32_t target = plan->graph->jobs.items[job].target;
    if (observed->all_entered && graph_target(plan->graph, job)->needs.len) {
        enter_reads(plan, target, &observation->facts);
        VEC_EACH (file, &entry->files)
            if (file->role == ROLE_DEPFILE || file->role == ROLE_READ)
                observed_add_key(plan, &observed->reads, target, &file->id, sizeof file->id);
        VEC_EACH (set, &observation->sets)
            if (observed_add_key(plan, &observed->reads, target, set, sizeof *set))
                enter_reads(plan, target, &fact_sets_get(observed->sets, *set)->facts);
    }
    bool matters = is_new || observed->all_entered || plan->targets[target].is_needed;
    if (!matters || !graph_target(plan->graph, job)->observe || writers_know(observed->writers, job, entry))
        return;
    struct facts writes = {0};
    for (size_t i = 0; i <= observation->sets.len; i++) {
        const struct facts *facts = &observation->facts;
        if (i < observation->sets.len)
            facts = &fact_sets_get(observed->sets, observation->sets.items[i])->facts;
        for (size_t k = facts->len; k && !fact_is_input(&facts->items[k - 1]); k--)
            VEC_PUSH(&writes, facts->items[k - 1]);
    }
    writers_enter(observed->writers, job, entry, &writes);
    observed->builds_ended += is_new && writes.len && plan->targets[target].is_needed;
    VEC_RELEASE(&writes);
}

/* The index still has the entry of a job that is running, whose record has been set aside. A record that cannot be read
 * is reported when its own job is decided. */
void observed_enter_all(const struct plan *plan)
{
    if (plan->observed->all_entered)
        return;
    plan->observed->all_entered = true;
    struct arena arena = {0};
    for (uint32_t job = 0; job < plan->graph->jobs.len; job++, arena_reset(&arena)) {
        const char *folder = plan->jobs[job].folder;
        struct index_entry entry;
        struct error ignored;
        folder = folder ? folder : graph_job_name(plan->graph, job, &arena);
        bool found = index_get(plan->store->index, folder, &arena, &entry);
        if ((found || judge_load(plan, folder, &arena, &entry, &found, &ignored)) && found)
            observed_enter(plan, job, &entry, false);
    }
    arena_release(&arena);
}

bool observed_is_report(const struct plan *plan, uint32_t file)
{
    const char *owner = published_owner(plan->store->published, files_name(plan->store->files, file));
    return owner && text_starts(owner, PUBLISHED_REPORT);
}

/* xbench writes its reports in every run, and what it publishes is made by a job. */
static bool is_xbenchs(const struct judging *judging, const struct suspect *suspect)
{
    const struct store *store = judging->plan->store;
    if (!observed_is_report(judging->plan, suspect->file))
        return published_owner(store->published, files_name(store->files, suspect->file)) &&
               (suspect->fact->kind == FACT_LISTING ||
                (suspect->fact->kind == FACT_CONTENT && hash_is_zero(suspect->fact->hash)));
    if (suspect->fact->kind == FACT_CONTENT)
        notice_report(judging, suspect->file);
    return true;
}

static enum cause_kind cause_of_failing(const struct fact *fact)
{
    if (fact->kind == FACT_SPOILED)
        return CAUSE_OBSERVED_SPOILED;
    if (fact->kind == FACT_IGNORED)
        return CAUSE_UNIGNORED;
    if (fact_is_search(fact))
        return CAUSE_SEARCH;
    bool was_absent = fact->kind == FACT_CONTENT && hash_is_zero(fact->hash);
    return was_absent || fact->kind == FACT_LISTING || fact->kind == FACT_IMPORTS ? CAUSE_APPEARED : CAUSE_OBSERVED;
}

enum cause_kind observed_cause_as_made(const struct writers *writers, const struct write *write, struct hash hash)
{
    if (write_clashed(writers, write))
        return CAUSE_CLASH;
    return write_stands_for(write, hash) ? CAUSE_NONE : CAUSE_NOT_AS_MADE;
}

static enum cause_kind cause_as_made(const struct writers *writers, const struct write *write, const struct fact *fact)
{
    if (fact->kind == FACT_SPOILED)
        return CAUSE_CLASH;
    return fact->kind == FACT_CONTENT ? observed_cause_as_made(writers, write, fact->hash) : CAUSE_NONE;
}

static bool is_own_version(struct plan *plan, uint32_t job, const struct suspect *suspect)
{
    const struct write *write, *own = NULL;
    observed_enter_all(plan);
    if (writers_role(plan->observed->writers, job, suspect->file, &write) == READ_AS_MADE)
        own = writers_taken_over(plan->observed->writers, write, job);
    return own && write_stands_for(own, suspect->fact->hash);
}

/* `make clean` costs no more after a build that found its objects in place than after one that wrote them. */
static bool is_own_and_gone(const struct plan *plan, uint32_t job, uint32_t file)
{
    return writers_wrote(plan->observed->writers, job, file) &&
           files_look(plan->store->files, file)->kind == FILE_ABSENT;
}

/* It was deleted after the reader had it, and the one job that makes it has made it otherwise. */
static bool was_made_anew(const struct writers *writers, const struct suspect *suspect)
{
    const struct write *creation = writers_creation(writers, suspect->file);
    return creation && suspect->fact->kind == FACT_CONTENT && !hash_is_zero(suspect->fact->hash) &&
           !write_stands_for(creation, suspect->fact->hash);
}

/* Whether the job read another cell's file. It is noted, since only the order of the runs shows it. */
static bool was_misread(const struct judging *judging, const struct suspect *suspect, bool as_made)
{
    struct plan *plan = judging->plan;
    struct writers *writers = plan->observed->writers;
    uint32_t job = judging->resolved->scope->job;
    bool spoiled = suspect->fact->kind == FACT_SPOILED;
    if (!(spoiled || fact_is_of_content(suspect->fact)) || !writers_may_displace(writers, job))
        return false;
    uint64_t key = writers_note_key(writers, suspect->file, judging->entry->result.started);
    uint32_t needed = judging->is_new && !as_made
                          ? writers_displaced(writers, job, suspect->file, spoiled ? NULL : plan->outcomes)
                          : NO_ID;
    if (needed != NO_ID && (!spoiled || writers_wrote(writers, needed, suspect->file))) {
        notes_add(plan->store->notes, key);
        VEC_ADD(plan->arena, &plan->targets[plan->graph->jobs.items[job].target].misread, suspect->file);
    }
    return notes_have(plan->store->notes, key);
}

static enum cause_kind judge_suspect(const struct judging *judging, const struct suspect *suspect)
{
    struct plan *plan = judging->plan;
    struct writers *writers = plan->observed->writers;
    const struct files *files = plan->store->files;
    uint32_t job = judging->resolved->scope->job;
    const struct write *write;
    if (resolve_ignores(plan, judging->reader, files_name(files, suspect->file), judging->arena) ||
        is_xbenchs(judging, suspect))
        return CAUSE_NONE;
    bool as_made = writers_role(writers, job, suspect->file, &write) == READ_AS_MADE;
    if (was_misread(judging, suspect, as_made))
        return CAUSE_NOT_AS_MADE;
    if (as_made) {
        enum cause_kind cause = cause_as_made(writers, write, suspect->fact);
        if (cause != CAUSE_NOT_AS_MADE || !is_own_version(plan, job, suspect))
            return cause;
    }
    if (!suspect->fails)
        return CAUSE_NONE;
    observed_enter_all(plan);
    if ((suspect->fact->kind == FACT_LISTING && writers_have(writers, suspect->file)) ||
        is_own_and_gone(plan, job, suspect->file))
        return CAUSE_NONE;
    if (text_equal(suspect->fact->subject, FACT_DOUBTED_FOLDERS)) {
        notice_first_folder(judging, suspect->file);
        return CAUSE_NONE;
    }
    if (writers_role(writers, job, suspect->file, &write) != READ_SCRATCH)
        return cause_of_failing(suspect->fact);
    if (was_made_anew(writers, suspect))
        return CAUSE_OBSERVED;
    /* A lock file, or what `make clean` removed, is no input that anyone would miss. */
    if (file_is_regular(&files->states.items[suspect->file]))
        notice_scratch(plan, judging->reader->scope->job, suspect->file);
    return CAUSE_NONE;
}

/* `fact` is NULL for the note that this host has met the set. */
static uint64_t host_key(const struct observed *observed, const struct fact_set *set, const struct fact *fact)
{
    const uint64_t parts[] = {hash_short(observed->host, strlen(observed->host)),
                              hash_short(&set->hash, sizeof set->hash),
                              fact ? (uint64_t)(fact - set->facts.items) : UINT64_MAX};
    return hash_short(parts, sizeof parts);
}

/* What differs when a host first meets another's result is taken to have differed all along; but not a file on a
 * network file system that was written after the job began. */
static void note_differences(const struct judging *judging, const struct fact_set *set, const struct suspects *suspects)
{
    struct plan *plan = judging->plan;
    VEC_EACH (suspect, suspects) {
        const char *name = files_name(plan->store->files, suspect->file);
        double changed = (double)files_look(plan->store->files, suspect->file)->stat.changed / 1e9;
        bool is_shared = name[0] != '/' || (changed > judging->entry->result.started && !file_stat_is_local(name));
        if (suspect->fails && fact_is_of_host(suspect->fact) && suspect->fact->kind != FACT_SPOILED && !is_shared)
            notes_add(plan->store->notes, host_key(plan->observed, set, suspect->fact));
    }
}

/* `set` is NULL unless the suspects are of a set from another host. */
static void judge_suspects(const struct judging *judging, const struct suspects *suspects, const struct fact_set *set,
                           struct cause *cause)
{
    struct plan *plan = judging->plan;
    for (size_t i = 0; i < suspects->len && cause->kind == CAUSE_NONE; i++) {
        const struct suspect *suspect = &suspects->items[i];
        if (set && notes_have(plan->store->notes, host_key(plan->observed, set, suspect->fact)))
            continue;
        cause->kind = judge_suspect(judging, suspect);
        cause->file = cause->kind == CAUSE_NONE ? NO_ID : suspect->file;
    }
}

static void judge_set(const struct judging *judging, const struct fact_set *set, struct cause *cause)
{
    struct plan *plan = judging->plan;
    bool foreign = !text_equal(judging->entry->result.host, plan->observed->host);
    if (foreign && !notes_have(plan->store->notes, host_key(plan->observed, set, NULL))) {
        note_differences(judging, set, &set->of_files);
        note_differences(judging, set, &set->of_searches);
        notes_add(plan->store->notes, host_key(plan->observed, set, NULL));
    }
    judge_suspects(judging, &set->of_files, foreign ? set : NULL, cause);
    judge_suspects(judging, &set->of_searches, foreign ? set : NULL, cause);
}

static struct search_paths searches_of(const struct resolved *resolved, struct arena *arena)
{
    return search_paths_of(resolved->command.env, resolved->command.cwd, resolved->scope->paths.dir, arena);
}

/* Whose facts these are: the job's, or those of one of its services. */
static const struct resolved *reader_of(const struct resolved *resolved, const struct facts *facts)
{
    const struct fact *mark = facts_service(facts);
    const struct resolved *reader = resolved;
    VEC_EACH (service, &resolved->services)
        if (mark && text_equal(service->scope->target->name, mark->name) &&
            (reader == resolved || hash_equal(service->command_hash, mark->hash)))
            reader = service;
    return reader;
}

static void find_clash(const struct resolved *resolved, struct cause *cause)
{
    VEC_EACH (file, &resolved->as_made)
        if (file->clashed)
            *cause = (struct cause){CAUSE_CLASH, file->id};
}

/* The job may have read another's file for the one that it had just written. A run may not have met that other yet. */
static void find_own_clash(const struct judging *judging, const struct facts *facts, struct cause *cause)
{
    struct plan *plan = judging->plan;
    for (size_t k = facts->len; k && !fact_is_input(&facts->items[k - 1]) && cause->kind == CAUSE_NONE; k--) {
        const struct fact *fact = &facts->items[k - 1];
        if (!strstr(fact->subject, FACT_READ_BACK) ||
            resolve_ignores(plan, judging->resolved, fact->name, judging->arena))
            continue;
        observed_enter_all(plan);
        uint32_t file = files_id(plan->store->files, fact->name);
        if (strstr(fact->subject, FACT_EDITED))
            notice_edited(judging, file);
        if (writers_clashed_on(plan->observed->writers, file, judging->entry->observation.began))
            *cause = (struct cause){CAUSE_CLASH, file};
    }
}

void observed_judge(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry, bool is_new,
                    struct arena *arena, struct cause *cause)
{
    struct judging judging = {plan, resolved, resolved, entry, arena, is_new};
    const struct observation *observation = &entry->observation;
    struct fact_sets *sets = plan->observed->sets;
    bool observes = resolved->scope->target->observe;
    if (is_new)
        notice_reports(&judging);
    if (entry->result.observed == OBSERVED_NO)
        return;
    if (is_new) {
        notice_own_word(&judging);
        notice_working_tree(&judging);
    }
    find_clash(resolved, cause);
    VEC_EACH (service, &resolved->services)
        find_clash(service, cause);
    if (!observes && !resolved->services.len)
        return;
    struct search_paths own = searches_of(resolved, arena);
    for (size_t i = 0; i < observation->sets.len && cause->kind == CAUSE_NONE; i++) {
        struct fact_set *set = fact_sets_get(sets, observation->sets.items[i]);
        if (set->lost) {
            *cause = (struct cause){CAUSE_FACTS_LOST, NO_ID};
            return;
        }
        judging.reader = reader_of(resolved, &set->facts);
        if (!judging.reader->scope->target->observe)
            continue;
        struct search_paths searches = judging.reader == resolved ? own : searches_of(judging.reader, arena);
        fact_sets_check(sets, set, &searches, is_new);
        find_own_clash(&judging, &set->facts, cause);
        judge_set(&judging, set, cause);
    }
    struct suspects loose = {0};
    judging.reader = resolved;
    if (cause->kind == CAUSE_NONE && observes)
        fact_sets_check_loose(sets, &observation->facts, &own, arena, &loose);
    if (observes)
        find_own_clash(&judging, &observation->facts, cause);
    judge_suspects(&judging, &loose, NULL, cause);
    for (size_t i = 0; i < observation->sets.len && cause->kind == CAUSE_NONE; i++) {
        const struct fact_set *set = fact_sets_get(sets, observation->sets.items[i]);
        judging.reader = reader_of(resolved, &set->facts);
        notice_variables(&judging, set);
        notice_idle_builds(&judging, &set->facts);
    }
    if (cause->kind == CAUSE_NONE)
        notice_idle_builds(&judging, &observation->facts);
}

static bool has_build(const struct facts *facts)
{
    return facts->len && facts->items[facts->len - 1].kind == FACT_BUILT;
}

void observed_compare(struct plan *plan, const struct observation *before, const struct index_entry *entry,
                      struct arena *arena)
{
    bool builds = has_build(&entry->observation.facts);
    VEC_EACH (set, &entry->observation.sets)
        builds |= has_build(&fact_sets_get(plan->observed->sets, *set)->facts);
    if (builds)
        idle_builds_compare(plan->store, before, &entry->observation, entry->run_key, arena);
}

static void renew(struct plan *plan, const struct resolved *resolved, struct arena *arena, struct facts *facts)
{
    struct files *files = plan->store->files;
    struct search_paths searches = searches_of(resolved, arena);
    VEC_EACH (fact, facts) {
        const struct write *write;
        if (fact->kind == FACT_IGNORED && !resolve_ignores(plan, resolved, fact->name, arena))
            fact->kind = FACT_CONTENT;
        if (fact->kind == FACT_SPOILED)
            *fact = fact_of(FACT_CONTENT, fact->name);
        if (fact_is_input(fact))
            fact_renew(files, &searches, fact, arena);
        if (fact->kind == FACT_CONTENT && writers_role(plan->observed->writers, resolved->scope->job,
                                                       files_id(files, fact->name), &write) == READ_AS_MADE)
            fact->hash = write->hash;
    }
    facts_sort_unique(facts);
}

/* The job's own facts come last. */
static bool load_lists(const struct plan *plan, const struct observation *observation, struct arena *arena,
                       struct fact_lists *lists)
{
    struct facts own = {0};
    bool ok = observation_load(plan->store->paths.output, observation, arena, &own, lists);
    if (own.len)
        VEC_ADD(arena, lists, own);
    return ok;
}

bool observed_renew(struct plan *plan, const struct resolved *resolved, const struct observation *observation,
                    struct arena *arena, struct fact_lists *lists)
{
    if (!load_lists(plan, observation, arena, lists))
        return false;
    VEC_EACH (facts, lists)
        renew(plan, reader_of(resolved, facts), arena, facts);
    return true;
}

void observed_list(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                   struct arena *arena, struct ids *files)
{
    struct fact_lists lists = {0};
    load_lists(plan, &entry->observation, arena, &lists);
    VEC_EACH (facts, &lists) {
        const struct resolved *reader = reader_of(resolved, facts);
        VEC_EACH (fact, facts) {
            bool was_there = fact->kind == FACT_SPOILED || fact_is_of_content(fact);
            if (was_there && reader->scope->target->observe && !resolve_ignores(plan, reader, fact->name, arena))
                VEC_ADD(arena, files, files_id(plan->store->files, fact->name));
        }
    }
}
