#include "plan/writers.h"

#include "base/text.h"

/* Writes are entered roughly in the order of their ends, so a clash is among the last few. */
enum { MOST_WRITES_APART = 64 };

struct writing_job {
    uint64_t result;
    struct hash run_key;
    double began, ended;
    uint32_t first, count; /* of its writes */
};

struct writers {
    struct arena *arena;
    const struct graph *graph;
    struct files *files;
    struct notes *notes;

    struct map job_numbers; /* the jobs that have or had writes */
    VEC(struct writing_job) jobs;
    VEC(struct write) writes;
    struct ids last_of_file;
    struct map pair_numbers; /* of a job and a file */
    struct ids write_of_pair;
    bool *target_writes;
    uint32_t version;
    bool clashed;
    bool has_result_files; /* some job reads its result from a file that it wrote */
    bool has_read_backs;

    uint32_t reader; /* whose `needed` it is, or NO_ID */
    struct ids needed;
    struct ids ungathered; /* the needed jobs, with or without writes, whose targets have some */
    struct ids visits;     /* for each job, the last walk that came by */
    uint32_t walk;
};

static void release(void *object)
{
    struct writers *writers = object;
    map_release(&writers->job_numbers);
    map_release(&writers->pair_numbers);
    VEC_RELEASE(&writers->jobs);
    VEC_RELEASE(&writers->writes);
    VEC_RELEASE(&writers->last_of_file);
    VEC_RELEASE(&writers->write_of_pair);
    VEC_RELEASE(&writers->needed);
    VEC_RELEASE(&writers->ungathered);
    VEC_RELEASE(&writers->visits);
}

struct writers *writers_new(struct arena *arena, const struct graph *graph, struct files *files, struct notes *notes)
{
    struct writers *writers = ARENA_NEW(arena, struct writers);
    *writers = (struct writers){.arena = arena, .graph = graph, .files = files, .notes = notes, .reader = NO_ID};
    writers->target_writes = ARENA_ARRAY(arena, bool, graph->recipe->targets.len);
    arena_defer(arena, release, writers);
    return writers;
}

static struct writing_job *writer_of(const struct writers *writers, uint32_t job)
{
    uint32_t number = writers->jobs.len ? map_find(&writers->job_numbers, (const char *)&job, sizeof job) : NO_ID;
    return number == NO_ID ? NULL : &writers->jobs.items[number];
}

static const struct write *write_of(const struct writers *writers, uint32_t job, uint32_t file)
{
    const uint32_t pair[] = {job, file};
    uint32_t number = map_find(&writers->pair_numbers, (const char *)pair, sizeof pair);
    const struct write *write = number == NO_ID ? NULL : &writers->writes.items[writers->write_of_pair.items[number]];
    return write && !write->replaced ? write : NULL;
}

static const struct write *write_at(const struct writers *writers, uint32_t number)
{
    while (number != NO_ID && writers->writes.items[number].replaced)
        number = writers->writes.items[number].previous;
    return number == NO_ID ? NULL : &writers->writes.items[number];
}

static const struct write *last_write(const struct writers *writers, uint32_t file)
{
    return file < writers->last_of_file.len ? write_at(writers, writers->last_of_file.items[file]) : NULL;
}

bool writers_have(const struct writers *writers, uint32_t file)
{
    return last_write(writers, file) != NULL;
}

const struct write *writers_taken_over(const struct writers *writers, const struct write *write, uint32_t reader)
{
    return write->left ? write_of(writers, reader, write->file) : NULL;
}

bool writers_is_sole(const struct writers *writers, const struct write *write, bool whole_only)
{
    for (const struct write *other = last_write(writers, write->file); other;
         other = write_at(writers, other->previous))
        if (other != write && (other->whole || !whole_only))
            return false;
    return true;
}

const struct write *writers_lost(const struct writers *writers, uint32_t file)
{
    struct error ignored;
    bool same = false;
    for (const struct write *write = last_write(writers, file); write; write = write_at(writers, write->previous))
        if (!write->whole || !files_has_hash(writers->files, file, write->hash, &same, &ignored) || same)
            return NULL;
    return last_write(writers, file);
}

const struct write *writers_creation(const struct writers *writers, uint32_t file)
{
    const struct write *only = NULL;
    for (const struct write *write = last_write(writers, file); write; write = write_at(writers, write->previous)) {
        if (write->left)
            continue;
        if (only || !write->whole || !write->created)
            return NULL;
        only = write;
    }
    return only;
}

bool writers_know(const struct writers *writers, uint32_t job, const struct index_entry *entry)
{
    const struct writing_job *writer = writer_of(writers, job);
    return writer ? writer->result == entry->result.id && writer->ended == entry->observation.ended
                  : entry->observation.ended == 0;
}

uint32_t writers_version(const struct writers *writers)
{
    return writers->version;
}

bool writers_clashed(const struct writers *writers)
{
    return writers->clashed;
}

uint64_t writers_note_key(const struct writers *writers, uint32_t file, double began)
{
    const char *name = files_name(writers->files, file);
    struct {
        uint64_t name;
        double began;
    } both = {hash_short(name, strlen(name)), began};
    return hash_short(&both, sizeof both);
}

bool writers_clashed_on(const struct writers *writers, uint32_t file, double began)
{
    return notes_have(writers->notes, writers_note_key(writers, file, began));
}

bool write_clashed(const struct writers *writers, const struct write *write)
{
    return hash_is_zero(write->hash) || writers_clashed_on(writers, write->file, writer_of(writers, write->job)->began);
}

static bool can_clash(const struct write *write)
{
    return write->read_back || (write->whole && !write->left);
}

static void note_clashes(struct writers *writers, const struct write *write)
{
    const struct writing_job *own = writer_of(writers, write->job);
    const struct write *other = can_clash(write) ? write_at(writers, write->previous) : NULL;
    for (int apart = 0; other && apart < MOST_WRITES_APART; other = write_at(writers, other->previous)) {
        const struct writing_job *theirs = writer_of(writers, other->job);
        bool overlaps = own->began < theirs->ended && theirs->began < own->ended;
        apart = overlaps ? 0 : apart + 1;
        if (!overlaps || !can_clash(other) || hash_equal(own->run_key, theirs->run_key))
            continue;
        writers->clashed = true;
        notes_add(writers->notes, writers_note_key(writers, write->file, own->began));
        notes_add(writers->notes, writers_note_key(writers, other->file, theirs->began));
    }
}

static void add_write(struct writers *writers, uint32_t job, const struct fact *fact)
{
    uint32_t file = files_id(writers->files, fact->name), number = (uint32_t)writers->writes.len;
    while (writers->last_of_file.len <= file)
        VEC_PUSH(&writers->last_of_file, NO_ID);
    writers->version += !writers_have(writers, file);
    VEC_PUSH(&writers->writes, {.job = job,
                                .file = file,
                                .previous = writers->last_of_file.items[file],
                                .whole = fact->kind == FACT_WROTE,
                                .left = text_equal(fact->subject, FACT_LEFT),
                                .created = strstr(fact->subject, FACT_CREATED),
                                .read_back = strstr(fact->subject, FACT_READ_BACK),
                                .updated = strstr(fact->subject, FACT_APPENDED) || strstr(fact->subject, FACT_IN_PLACE),
                                .temporary = text_equal(fact->subject, FACT_TEMPORARY),
                                .hash = fact->hash,
                                .earlier = *fact->value ? arena_strdup(writers->arena, fact->value) : ""});
    writers->last_of_file.items[file] = number;
    writers->has_read_backs |= writers->writes.items[number].read_back;
    const uint32_t pair[] = {job, file};
    uint32_t known = map_intern(&writers->pair_numbers, writers->arena, (const char *)pair, sizeof pair);
    if (known == writers->write_of_pair.len)
        VEC_PUSH(&writers->write_of_pair, number);
    writers->write_of_pair.items[known] = number;
}

bool writers_wrote(const struct writers *writers, uint32_t job, uint32_t file)
{
    return write_of(writers, job, file) != NULL;
}

static bool is_needed_target(const struct recipe *recipe, uint32_t target)
{
    VEC_EACH (other, &recipe->targets)
        VEC_EACH (need, &other->needs)
            if (need->target == target)
                return true;
    return false;
}

void writers_enter(struct writers *writers, uint32_t job, const struct index_entry *entry, const struct facts *facts)
{
    uint32_t number = map_intern(&writers->job_numbers, writers->arena, (const char *)&job, sizeof job);
    uint32_t target = writers->graph->jobs.items[job].target;
    if (number == writers->jobs.len)
        VEC_PUSH(&writers->jobs, {0});
    struct writing_job *writer = &writers->jobs.items[number];
    for (uint32_t i = 0; i < writer->count; i++)
        writers->writes.items[writer->first + i].replaced = true;
    *writer = (struct writing_job){entry->result.id,
                                   entry->run_key,
                                   entry->observation.began,
                                   entry->observation.ended,
                                   (uint32_t)writers->writes.len,
                                   0};
    VEC_EACH (fact, facts)
        if (fact_is_write(fact))
            add_write(writers, job, fact);
    writer->count = (uint32_t)writers->writes.len - writer->first;
    writers->target_writes[target] |= writer->count > 0;
    writers->reader = NO_ID;
    VEC_EACH (file, &entry->files)
        writers->has_result_files |= file->role == ROLE_WRITTEN;
    bool may_be_read = writer->count && (writers->has_result_files || writers->has_read_backs ||
                                         is_needed_target(writers->graph->recipe, target));
    for (uint32_t i = 0; may_be_read && i < writer->count; i++)
        note_clashes(writers, &writers->writes.items[writer->first + i]);
}

const struct write *writers_of_job(const struct writers *writers, uint32_t job, size_t *count)
{
    const struct writing_job *writer = writer_of(writers, job);
    *count = writer ? writer->count : 0;
    return *count ? &writers->writes.items[writer->first] : NULL;
}

/* Sets, for each target, whether it or one that it needs has a job with writes. */
static void find_leads(const struct writers *writers, bool *leads)
{
    const struct recipe *recipe = writers->graph->recipe;
    VEC_EACH (target, &recipe->target_order) {
        leads[*target] = writers->target_writes[*target];
        VEC_EACH (need, &recipe->targets.items[*target].needs)
            leads[*target] |= leads[need->target];
    }
}

static void walk_needs(struct writers *writers, uint32_t job, const bool *leads)
{
    const struct target *target = graph_target(writers->graph, job);
    for (size_t i = 0; i < target->needs.len; i++) {
        struct ids jobs = graph_group(writers->graph, graph_needed(writers->graph, job, i));
        for (size_t k = 0; leads[target->needs.items[i].target] && k < jobs.len; k++) {
            uint32_t needed = jobs.items[k];
            if (writers->visits.items[needed] == writers->walk)
                continue;
            writers->visits.items[needed] = writers->walk;
            walk_needs(writers, needed, leads);
            const struct writing_job *writer = writer_of(writers, needed);
            if (writer && writer->count)
                VEC_PUSH(&writers->needed, needed);
            if (jobs.len == 1 && writers->target_writes[target->needs.items[i].target] &&
                !target->needs.items[i].serves)
                VEC_PUSH(&writers->ungathered, needed);
        }
    }
}

/* Each job comes after all that it needs. */
struct ids writers_needed(struct writers *writers, uint32_t reader)
{
    if (writers->reader == reader || !writers->version)
        return writers->needed;
    writers->reader = reader;
    writers->needed.len = writers->ungathered.len = 0;
    writers->walk++;
    while (writers->visits.len < writers->graph->jobs.len)
        VEC_PUSH(&writers->visits, 0);
    bool *leads = xcalloc(writers->graph->recipe->targets.len, sizeof *leads);
    find_leads(writers, leads);
    walk_needs(writers, reader, leads);
    free(leads);
    return writers->needed;
}

bool writers_may_displace(struct writers *writers, uint32_t reader)
{
    writers_needed(writers, reader);
    return writers->ungathered.len > 0;
}

/* Of jobs that ran side by side, one may have made for all a file that the others then found. */
static bool came_after(const struct writers *writers, const struct write *write, uint32_t job,
                       const struct result *result)
{
    const struct writing_job *own = writer_of(writers, job), *other = writer_of(writers, write->job);
    if (!other || (own && hash_equal(own->run_key, other->run_key)))
        return false;
    return own && write_of(writers, job, write->file) ? other->ended > own->began
                                                      : other->began > result->started + result->seconds;
}

/* The job of the write's target that the reader of the last walk needs in place of the writer, or NO_ID. */
static uint32_t rival_of(const struct writers *writers, const struct write *write)
{
    const struct job *jobs = writers->graph->jobs.items;
    VEC_EACH (needed, &writers->ungathered)
        if (jobs[*needed].target == jobs[write->job].target && writers->visits.items[write->job] != writers->walk)
            return *needed;
    return NO_ID;
}

bool writers_have_rival(struct writers *writers, uint32_t reader, uint32_t file)
{
    writers_needed(writers, reader);
    for (const struct write *write = last_write(writers, file); write; write = write_at(writers, write->previous))
        if (rival_of(writers, write) != NO_ID)
            return true;
    return false;
}

uint32_t writers_displaced(struct writers *writers, uint32_t reader, uint32_t file, const struct outcome *outcomes)
{
    writers_needed(writers, reader);
    for (const struct write *write = last_write(writers, file); write; write = write_at(writers, write->previous)) {
        uint32_t job = write->left || write->updated ? NO_ID : rival_of(writers, write);
        const struct write *own = job == NO_ID ? NULL : write_of(writers, job, file);
        if (job != NO_ID && !(own && own->updated) &&
            (!outcomes || (outcomes[job].result && came_after(writers, write, job, outcomes[job].result))))
            return job;
    }
    return NO_ID;
}

/* A file that several gathered jobs wrote, or that was changed in place, is nobody's to put back. It is an input like
 * any other if all its writers come before the reader, which a service does not. */
enum file_role_for_reader writers_role(struct writers *writers, uint32_t reader, uint32_t file,
                                       const struct write **write)
{
    if (!writers_have(writers, file))
        return READ_FROM_DISK;
    const struct job *jobs = writers->graph->jobs.items;
    struct ids needed = writers_needed(writers, reader);
    bool gathered = false;
    *write = NULL;
    VEC_EACH (job, &needed) {
        const struct write *found = write_of(writers, *job, file);
        if (!found)
            continue;
        gathered = *write && jobs[(*write)->job].target == jobs[*job].target;
        *write = found;
    }
    if (*write && (*write)->whole && !gathered)
        return READ_AS_MADE;
    for (const struct write *other = last_write(writers, file); other; other = write_at(writers, other->previous))
        if (other->job != reader &&
            (writers->visits.items[other->job] != writers->walk || graph_target(writers->graph, other->job)->serves))
            return READ_SCRATCH;
    return READ_FROM_DISK;
}

struct hash write_key_hash(const struct write *write)
{
    struct hash first;
    struct hash_text text = {{0}};
    memcpy(text.text, write->earlier, strnlen(write->earlier, sizeof text.text - 1));
    return hash_parse(text.text, &first) ? first : write->hash;
}

bool write_stands_for(const struct write *write, struct hash hash)
{
    return hash_equal(write->hash, hash) || (*write->earlier && strstr(write->earlier, hash_format(hash).text));
}
