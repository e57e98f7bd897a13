#include "files/stat_ahead.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { BATCH = 64, WORTH_A_THREAD = 512 };

enum { SLOT_OPEN, SLOT_SEEN, SLOT_PASSED_OVER };

struct lookahead {
    const char **names;
    struct sighting *sightings;
    atomic_uchar *states;
    size_t count, cpus;
    struct sighting (*look)(const void *, const char *);
    const void *context;
    pthread_t thread;
    atomic_size_t next; /* the first file that no thread has taken on */
};

/* False if none is left. */
static bool look_at_next_batch(struct lookahead *lookahead)
{
    size_t first = atomic_fetch_add_explicit(&lookahead->next, BATCH, memory_order_relaxed);
    for (size_t i = first; i < first + BATCH && i < lookahead->count; i++) {
        if (atomic_load_explicit(&lookahead->states[i], memory_order_relaxed) != SLOT_OPEN)
            continue;
        lookahead->sightings[i] = lookahead->look(lookahead->context, lookahead->names[i]);
        atomic_store_explicit(&lookahead->states[i], SLOT_SEEN, memory_order_release);
    }
    return first < lookahead->count;
}

static void look_at_batches(void *lookahead, size_t thread)
{
    (void)thread;
    while (look_at_next_batch(lookahead))
        continue;
}

static void *look_on_other_cores(void *context)
{
    const struct lookahead *lookahead = context;
    size_t most = lookahead->count / WORTH_A_THREAD;
    parallel_for(lookahead->cpus - 1 < most ? lookahead->cpus - 1 : most, 1, look_at_batches, context);
    return NULL;
}

static void release(struct lookahead *lookahead)
{
    free((void *)lookahead->names);
    free(lookahead->sightings);
    free((void *)lookahead->states);
    free(lookahead);
}

struct lookahead *lookahead_start(const struct map *names,
                                  struct sighting (*look)(const void *context, const char *name), const void *context)
{
    size_t count = names->keys.len, cpus = count < WORTH_A_THREAD ? 1 : parallel_cpu_count();
    if (cpus < 2)
        return NULL;
    struct lookahead *lookahead = xmalloc(sizeof *lookahead);
    *lookahead = (struct lookahead){
        .names = xcalloc(count, sizeof(const char *)),
        .sightings = xcalloc(count, sizeof(struct sighting)),
        .states = xcalloc(count, 1),
        .count = count,
        .cpus = cpus,
        .look = look,
        .context = context,
    };
    for (size_t i = 0; i < count; i++)
        lookahead->names[i] = names->keys.items[i].data;
    if (pthread_create(&lookahead->thread, NULL, look_on_other_cores, lookahead) == 0)
        return lookahead;
    release(lookahead);
    return NULL;
}

static bool is_seen(struct lookahead *lookahead, size_t number)
{
    return atomic_load_explicit(&lookahead->states[number], memory_order_acquire) == SLOT_SEEN;
}

/* A caller who has caught up with the threads takes on a batch, so that they get ahead again. */
bool lookahead_take(struct lookahead *lookahead, size_t number, struct sighting *sighting)
{
    if (!lookahead || number >= lookahead->count)
        return false;
    if (!is_seen(lookahead, number) && number < atomic_load_explicit(&lookahead->next, memory_order_relaxed) + BATCH)
        look_at_next_batch(lookahead);
    if (is_seen(lookahead, number)) {
        *sighting = lookahead->sightings[number];
        return true;
    }
    atomic_store_explicit(&lookahead->states[number], SLOT_PASSED_OVER, memory_order_relaxed);
    return false;
}

void lookahead_stop(struct lookahead *lookahead)
{
    if (!lookahead)
        return;
    atomic_store(&lookahead->next, lookahead->count);
    pthread_join(lookahead->thread, NULL);
    release(lookahead);
}
