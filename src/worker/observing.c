#include "worker/observing.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "observer/handover.h"
#include "worker/fact_sharing.h"
#include "worker/footprint.h"
#include "worker/own_words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

extern const struct embedded observer_library[];

enum { LOG_WORTH_FREEING = 1024 * 1024 };

enum stage {
    STAGE_OFF,
    STAGE_LOGGING,
    STAGE_TIMING, /* the facts are a warm-up's */
};

struct observing {
    /* The library and the log, in a file that has no place on any disk: nothing is left behind, no mount can forbid
     * running it, and its path has neither a space nor a colon. */
    int fd;
    char path[64];
    struct observer observer;
    struct access_log *log;
    int failure; /* an errno, if that could not be made */
    struct hash_memo *memo;
    struct fact_sharing sharing;
    struct arena arena;
    const char *output, *real_output, *variables;

    const struct job_folder *folder;
    enum stage stage;
    int64_t start;
    double began;
    char *const *environment;
    struct facts facts;
    const char *escaped;
    struct strings own_words;

    /* Of a service. */
    struct service_reads snapshot;
    struct hash snapshot_basis;
};

long observer_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return syscall(number, a, b, c, d, e, f);
}

struct observing *observing_new(void)
{
    struct observing *observing = xcalloc(1, sizeof *observing);
    observing->fd = -1;
    return observing;
}

void observing_release(struct observing *observing)
{
    fact_sharing_release(&observing->sharing);
    arena_release(&observing->arena);
    free(observing);
}

/* Tries what a job's loader will: that prints an error where it fails. */
static bool can_be_loaded(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *code = fd < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    int number = errno;
    if (code != MAP_FAILED)
        munmap(code, 1);
    if (fd >= 0)
        close(fd);
    errno = number;
    return code != MAP_FAILED;
}

/* /proc knows this process's number in its own namespace, which getpid may not. */
static bool make_file(struct observing *observing)
{
    char self[16] = "";
    observing->fd = memfd_create("xbench-observer", MFD_CLOEXEC);
    if (observing->fd < 0 || readlink("/proc/self", self, sizeof self - 1) < 0 ||
        !file_write_all(observing->fd, observer_library[0].data, observer_library[0].len) ||
        ftruncate(observing->fd, ACCESS_LOG_OFFSET + ACCESS_LOG_SIZE) != 0)
        return false;
    (void)snprintf(observing->path, sizeof observing->path, "/proc/%s/fd/%d", self, observing->fd);
    observing->observer.file = observing->path;
    void *log = mmap(NULL, ACCESS_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, observing->fd, ACCESS_LOG_OFFSET);
    if (log == MAP_FAILED || !can_be_loaded(observing->path))
        return false;
    madvise(log, ACCESS_LOG_SIZE, MADV_DONTFORK);
    observing->log = log;
    for (size_t i = 0; i < ACCESS_LOG_VIEWS; i++)
        observing->observer.views[i] = log;
    return true;
}

static void set_up(struct observing *observing, const struct paths *paths)
{
    struct arena *arena = &observing->arena;
    if (!observing->memo) {
        observing->memo = hash_memo_new();
        observing->failure = make_file(observing) ? 0 : errno;
        observing->variables = fact_variables(arena);
    }
    if (observing->output && text_equal(observing->output, paths->output))
        return;
    observing->output = arena_strdup(arena, paths->output);
    observing->real_output = arena_strdup(arena, paths_real_output(paths, arena));
}

static void empty_log(const struct observing *observing)
{
    if (observing->log->used > LOG_WORTH_FREEING)
        madvise(observing->log, ACCESS_LOG_SIZE, MADV_REMOVE);
    memset(observing->log, 0, sizeof *observing->log);
}

void observing_begin(struct observing *observing, const struct job_folder *folder)
{
    const struct spec *spec = folder->spec;
    observing->folder = folder;
    observing->stage = STAGE_OFF;
    observing->start = folder->start;
    observing->facts = (struct facts){0};
    observing->own_words = (struct strings){0};
    observing->escaped = spec->observing.warmup.escaped;
    observing->began = clock_wall();
    if (spec->observing.mode == OBSERVE_NOTHING || !spec->argv.len)
        return;
    set_up(observing, &folder->paths);
    if (spec->observing.mode == OBSERVE_AS_WARMUP &&
        observation_load(spec->output, &spec->observing.warmup, folder->arena, &observing->facts, NULL)) {
        observing->stage = STAGE_TIMING;
        observing->own_words = spec->observing.earlier_own;
    } else if (observing->log) {
        observing->stage = STAGE_LOGGING;
        empty_log(observing);
    }
}

/* The hash that a fact about one file would have now. */
static struct hash hash_now(const struct observing *observing, const struct fact *fact)
{
    const char *path = paths_absolute(&observing->folder->paths, observing->folder->arena, fact->name);
    struct path_state state = path_state_take(AT_FDCWD, path);
    struct hash hash = {{0}};
    if (state.type && fact->kind == FACT_SIZE_TIME)
        return fact_hash_of_size_time(state.size, state.modified);
    if (state.type && !hash_memo_find(observing->memo, path, &state, &hash) &&
        !hash_memo_take(observing->memo, path, &state, &hash))
        return fact_hash_of_presence();
    return hash;
}

static void start_timing(struct observing *observing)
{
    VEC_EACH (fact, &observing->facts) {
        if (fact->kind == FACT_SPOILED)
            *fact = fact_of(FACT_CONTENT, fact->name);
        if (fact->kind == FACT_CONTENT || fact->kind == FACT_SIZE_TIME)
            fact->hash = hash_now(observing, fact);
    }
}

static void end_timing(struct observing *observing)
{
    VEC_EACH (fact, &observing->facts) {
        if (fact->kind == FACT_WROTE && !text_equal(fact->subject, FACT_LEFT))
            fact->hash = hash_now(observing, fact);
        else if ((fact->kind == FACT_CONTENT || fact->kind == FACT_SIZE_TIME) &&
                 !hash_equal(fact->hash, hash_now(observing, fact)))
            *fact = fact_of(FACT_SPOILED, fact->name);
    }
}

char *const *observing_launch(struct observing *observing, char *const *environment)
{
    const struct spec *spec = observing->folder->spec;
    observing->environment = environment;
    if (observing->stage == STAGE_TIMING)
        start_timing(observing);
    if (observing->stage != STAGE_LOGGING)
        return environment;
    struct arena *arena = observing->folder->arena;
    char **argv = ARENA_ARRAY(arena, char *, spec->argv.len + 1);
    memcpy((void *)argv, (const void *)spec->argv.items, spec->argv.len * sizeof *argv);
    observing->log->make_level = environment_make_level(environment);
    struct handover handover;
    handover_plan(&handover, &observing->observer, spec->program, argv, environment);
    return handover_environment(&handover, environment, arena_alloc(arena, handover.room));
}

static void read_log(struct observing *observing, struct files *table)
{
    const struct job_folder *folder = observing->folder;
    struct accesses accesses = accesses_read(observing->log, ACCESS_LOG_SIZE, folder->arena);
    observing->escaped = accesses.escaped;
    if (!accesses.escaped && accesses.incomplete)
        observing->escaped = "";
    struct footprint *footprint = ARENA_NEW(folder->arena, struct footprint);
    *footprint = (struct footprint){
        .folder = folder,
        .arena = folder->arena,
        .files = table,
        .memo = observing->memo,
        .searches = search_paths_of(folder->spec->env, folder->spec->cwd, folder->paths.dir, folder->arena),
        .start = observing->start,
        .partly = observing->escaped != NULL,
        .real_output = observing->real_output,
    };
    footprint_start(footprint, &accesses, observing->environment);
    file_facts_add(footprint);
    listing_facts_add(footprint);
    search_facts_add(footprint);
    build_facts_add(footprint, &accesses);
    struct fact variables = fact_of(FACT_VARIABLES, ".");
    variables.value = observing->variables;
    VEC_ADD(folder->arena, &footprint->facts, variables);
    observing->facts = footprint->facts;
    observing->own_words = footprint->own_words;
}

void observing_end_warmup(struct observing *observing)
{
    const struct job_folder *folder = observing->folder;
    if (observing->stage != STAGE_LOGGING || folder->spec->observing.mode != OBSERVE_WARMUP)
        return;
    read_log(observing, files_new(folder->arena, &folder->paths));
    observing->stage = STAGE_TIMING;
}

static int compare_files(const void *wanted, const void *other)
{
    struct fact fact = *(const struct fact *)other;
    fact.subject = "";
    return fact_compare(wanted, &fact);
}

static struct fact *find_fact(const struct facts *sorted, enum fact_kind kind, const char *name)
{
    struct fact wanted = fact_of(kind, name);
    return sorted->len ? bsearch(&wanted, sorted->items, sorted->len, sizeof wanted, compare_files) : NULL;
}

static bool was_found_in_place(const struct observing *observing, const struct facts *facts, const struct fact *old)
{
    struct fact content = fact_of(FACT_CONTENT, old->name);
    return (find_fact(facts, FACT_CONTENT, old->name) || find_fact(facts, FACT_SIZE_TIME, old->name)) &&
           !hash_is_zero(old->hash) && hash_equal(hash_now(observing, &content), old->hash);
}

/* A job still answers for a file of its last run that it found in place, as make does with an object. One that runs
 * only to put its files back answers for them all: each new file stands for the old one, and one that it has not
 * written again is still owed, so that no reader takes another job's for it. What a service has
 * ever changed stays listed, since the clients of its earlier starts have no other excuse for those files. */
static void add_earlier_writes(struct observing *observing, struct facts *facts)
{
    const struct observing_spec *spec = &observing->folder->spec->observing;
    struct arena *arena = observing->folder->arena;
    struct facts left = {0};
    VEC_EACH (old, &spec->earlier_writes) {
        struct fact *again = find_fact(facts, FACT_WROTE, old->name);
        if (old->kind == FACT_CHANGED) {
            VEC_ADD(arena, &left, *old);
        } else if (again && spec->puts_back) {
            bool same = hash_equal(again->hash, old->hash) || hash_is_zero(old->hash);
            again->value = same ? old->value : arena_printf(arena, "%s%s ", old->value, hash_format(old->hash).text);
        } else if (!again && !find_fact(facts, FACT_CHANGED, old->name) &&
                   (spec->puts_back || was_found_in_place(observing, facts, old))) {
            VEC_ADD(arena, &left, {FACT_WROTE, old->name, FACT_LEFT, old->value, old->hash});
            if (strings_contain(&spec->earlier_own, old->name) && !strings_contain(&observing->own_words, old->name))
                VEC_ADD(arena, &observing->own_words, old->name);
        }
    }
    VEC_EACH (fact, &left)
        VEC_ADD(arena, facts, *fact);
    if (left.len)
        facts_sort_unique(facts);
}

bool observing_conclude(struct observing *observing, struct files *table, struct record *record, const char **warning,
                        struct error *error)
{
    const struct spec *spec = observing->folder->spec;
    struct arena *arena = observing->folder->arena;
    record->made_as = spec->observing.made_as;
    if (observing->stage == STAGE_OFF) {
        if (spec->observing.mode != OBSERVE_NOTHING && spec->argv.len && !*warning)
            *warning = arena_printf(arena,
                                    "jobs run unobserved, so only declared inputs count: the library for that "
                                    "cannot be set up (%s)",
                                    strerror(observing->failure));
        own_words_leave_out(spec, &observing->own_words, arena, record);
        return true;
    }
    if (observing->stage == STAGE_LOGGING)
        read_log(observing, table);
    else
        end_timing(observing);
    struct facts facts = {0};
    VEC_EACH (fact, &observing->facts)
        VEC_ADD(arena, &facts, *fact);
    facts_sort_unique(&facts);
    add_earlier_writes(observing, &facts);
    own_words_leave_out(spec, &observing->own_words, arena, record);
    struct observation *observation = &record->observation;
    if (!fact_sharing_store(&observing->sharing, spec->output, spec->target, &facts, arena, observation, error))
        return false;
    record->result.observed = observing->escaped ? OBSERVED_PARTLY : OBSERVED_ALL;
    observation->escaped = observing->escaped;
    if (spec->observing.keeps_basis)
        observation->basis = spec->observing.basis;
    bool wrote = false;
    VEC_EACH (fact, &facts)
        wrote |= fact_is_write(fact);
    if (wrote) {
        observation->began = observing->began;
        observation->ended = clock_wall();
    }
    return true;
}

/* The job may have written it through a link, or in a folder that it then renamed. */
bool observing_rules_out_write(const struct observing *observing, const char *path)
{
    if (observing->stage != STAGE_LOGGING || observing->escaped || observing->folder->spec->services.len)
        return false;
    struct accesses accesses = accesses_read(observing->log, ACCESS_LOG_SIZE, observing->folder->arena);
    uint64_t inode = path_state_take(AT_FDCWD, path).inode;
    VEC_EACH (access, &accesses)
        if (access->kinds & (ACCESS_WRITE | ACCESS_REPLACE | ACCESS_MOVE | ACCESS_TOUCH) &&
            (text_equal(path_basename(access->path), path_basename(path)) ||
             path_state_take(AT_FDCWD, access->path).inode == inode))
            return false;
    return true;
}

/* It changes with what a new snapshot could add. An edit of a file that is outside the root and only read is left out:
 * the old hash then makes the clients stale all the same. */
static struct hash basis_of_snapshot(const struct observing *observing, struct arena *arena)
{
    struct accesses accesses = accesses_read(observing->log, ACCESS_LOG_SIZE, arena);
    struct buf all = {0};
    pack_number(&all, accesses.incomplete || accesses.escaped);
    VEC_EACH (access, &accesses) {
        struct path_state state = access->first;
        if (access->kinds & (ACCESS_WRITE | ACCESS_REPLACE | ACCESS_MOVE | ACCESS_TOUCH) ||
            text_starts(access->path, observing->folder->paths.root))
            state = path_state_take(AT_FDCWD, access->path);
        pack_number(&all, access->kinds);
        buf_add(&all, &state, sizeof state);
    }
    struct hash basis = hash_bytes(all.data, all.len);
    buf_release(&all);
    return basis;
}

bool observing_snapshot(struct observing *observing, struct arena *arena, struct service_reads *reads,
                        const char **spoiled, struct error *error)
{
    *reads = observing->snapshot;
    if (observing->stage != STAGE_LOGGING)
        return true;
    struct hash basis = basis_of_snapshot(observing, arena);
    if (hash_equal(basis, observing->snapshot_basis))
        return true;
    const struct job_folder *lasting = observing->folder;
    struct job_folder folder = *lasting;
    folder.arena = arena;
    observing->folder = &folder;
    read_log(observing, files_new(arena, &folder.paths));
    observing->folder = lasting;
    struct facts facts = {0};
    VEC_EACH (fact, &observing->facts) {
        if (fact->kind == FACT_SPOILED)
            *spoiled = paths_show(&folder.paths, lasting->arena, arena_strdup(lasting->arena, fact->name));
        if (!fact_is_write(fact) && fact->kind != FACT_BUILT)
            VEC_ADD(arena, &facts, *fact);
    }
    VEC_ADD(arena, &facts, {FACT_SERVICE, folder.spec->target, "", "", folder.spec->command_key});
    facts_sort_unique(&facts);
    reads->partly = observing->escaped != NULL;
    if (!fact_set_save(folder.spec->output, &facts, &reads->set, error))
        return false;
    observing->snapshot = *reads;
    observing->snapshot_basis = basis;
    return true;
}

void observing_add_service(struct record *record, struct service_reads reads, bool keeps_basis, struct arena *arena)
{
    struct observation *observation = &record->observation;
    if (record->result.observed == OBSERVED_ALL && (reads.partly || hash_is_zero(reads.set)))
        record->result.observed = OBSERVED_PARTLY;
    if (hash_is_zero(reads.set))
        return;
    if (record->result.observed == OBSERVED_NO)
        record->result.observed = OBSERVED_PARTLY;
    VEC_ADD(arena, &observation->sets, reads.set);
    const struct hash both[] = {observation->basis, reads.set};
    if (!keeps_basis)
        observation->basis = hash_bytes(both, sizeof both);
}
